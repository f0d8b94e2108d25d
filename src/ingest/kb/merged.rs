//! Facts that factmill published, and that the user has since added to the KB.
//!
//! They are the model's own output. As labels they would show the KB to have all of the surest
//! candidates, and silence every later night. So learning and scoring see the KB without them.

use rustc_hash::FxHashSet;

use super::Kb;
use crate::util::EntityId;

#[derive(Default)]
pub struct Merged {
    /// As relation, subject and object.
    pub facts: Vec<[String; 3]>,
    /// The KB with them, if there are any.
    whole_kb: Option<Kb>,
}

impl Merged {
    /// Takes those of the `published` facts out of `kb` that it has. A KB that has no others stays as it is.
    pub fn take_from<'a>(&mut self, kb: &mut Kb, published: impl Iterator<Item = [&'a str; 3]>) {
        let Some((rest, facts)) = kb.without(published) else { return };
        self.facts.extend(facts);
        self.whole_kb.get_or_insert(std::mem::replace(kb, rest));
    }

    /// `rest` is the KB that they were taken from.
    pub fn whole_kb<'a>(&'a self, rest: &'a Kb) -> &'a Kb {
        self.whole_kb.as_ref().unwrap_or(rest)
    }
}

impl Kb {
    /// The rest of the KB, and the facts that were left out. None if they are none of its facts, or all.
    pub fn without<'a>(
        &self,
        facts: impl Iterator<Item = [&'a str; 3]>,
    ) -> Option<(Kb, Vec<[String; 3]>)> {
        let key = |[relation, subject, object]: [&str; 3]| {
            (self.relation_id(relation), EntityId::of(subject), EntityId::of(object))
        };
        let left_out: FxHashSet<_> = facts.filter(|&fact| self.has_triple(fact)).map(key).collect();
        if left_out.is_empty() || left_out.len() == self.fact_count() {
            return None;
        }
        let (left_out, kept): (Vec<_>, Vec<_>) =
            self.sorted_facts().into_iter().partition(|&fact| left_out.contains(&key(fact)));
        let mut rest = Kb::from_facts(kept.iter().copied());
        rest.describe(self.descriptions().into_iter());
        Some((rest, left_out.into_iter().map(|fact| fact.map(String::from)).collect()))
    }
}
