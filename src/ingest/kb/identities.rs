//! Which ids stand for other ids: redirects, `owl:sameAs`, and the titles of machine ids.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::statements::{KEY, REDIRECT, SAME, TITLE};
use crate::util::hash::{self, mix};
use crate::util::{Article, EntityId};

/// A longer chain of redirects is a loop.
const MAX_STEPS: usize = 10;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Identities {
    /// Each id as it was spelled, and the one that it ends at.
    targets: FxHashMap<EntityId, [Box<str>; 2]>,
}

impl Identities {
    /// Takes statements of any relation, in any order.
    pub fn new<'a>(statements: impl Iterator<Item = [&'a str; 3]>, language: &str) -> Self {
        let mut all: Vec<[&str; 3]> = statements
            .filter(|&[relation, ..]| [REDIRECT, TITLE, KEY, SAME].contains(&relation))
            .collect();
        all.sort_unstable();
        let of = |kind: &'static str| {
            all.iter()
                .filter(move |&&[relation, ..]| relation == kind)
                .map(|&[_, from, to]| [from, to])
        };
        let titles: FxHashSet<EntityId> = of(TITLE).map(|[_, title]| EntityId::of(title)).collect();
        let keys = of(KEY).filter(|[key, _]| !titles.contains(&EntityId::of(key)));
        let mut next: FxHashMap<EntityId, [&str; 2]> = FxHashMap::default();
        // A page that redirects to the article on somebody else, as a wife's may, is still her title.
        let redirects =
            of(REDIRECT).filter(|ends| !ends.iter().all(|id| titles.contains(&EntityId::of(id))));
        for step @ [from, to] in redirects.chain(of(TITLE)).chain(keys) {
            if EntityId::of(from) != EntityId::of(to) {
                next.entry(EntityId::of(from)).or_insert(step);
            }
        }
        let rank = |id: &'a str| {
            (
                !titles.contains(&EntityId::of(id))
                    && Article::at(id).is_none_or(|article| article.language != language),
                id,
            )
        };
        let same: Vec<[&str; 2]> =
            of(SAME).map(|both| both.map(|id| follow(&next, id).unwrap_or(id))).collect();
        for group in groups(&same) {
            let best = group.iter().map(|id| rank(id)).min().map_or("", |(_, id)| id);
            let others = group.into_iter().filter(|id| EntityId::of(id) != EntityId::of(best));
            next.extend(others.map(|id| (EntityId::of(id), [id, best])));
        }
        let ends = next.iter().filter_map(|(&id, &[from, _])| {
            Some((id, [from, follow(&next, from)?].map(Box::from)))
        });
        Self { targets: ends.collect() }
    }

    #[inline]
    pub fn resolve<'a>(&'a self, id: &'a str) -> &'a str {
        if self.targets.is_empty() {
            id
        } else {
            self.targets.get(&EntityId::of(id)).map_or(id, |[_, target]| target)
        }
    }

    /// Each id that stands for another, with that one.
    pub fn aliases(&self) -> impl Iterator<Item = [&str; 2]> {
        self.targets.values().map(|ids| ids.each_ref().map(|id| &**id))
    }

    pub fn digest(&self) -> u64 {
        self.aliases().fold(0, |sum, [from, to]| sum ^ mix(hash::text(from), hash::text(to)))
    }
}

fn follow<'a>(next: &FxHashMap<EntityId, [&'a str; 2]>, id: &'a str) -> Option<&'a str> {
    let steps = std::iter::successors(Some(id), |current| {
        next.get(&EntityId::of(current)).map(|step| step[1])
    });
    steps
        .take(MAX_STEPS + 1)
        .enumerate()
        .last()
        .filter(|&(steps_taken, _)| steps_taken < MAX_STEPS)
        .map(|(_, last)| last)
}

/// The sets of ids that some pairs join.
fn groups<'a>(pairs: &[[&'a str; 2]]) -> Vec<Vec<&'a str>> {
    let mut neighbours: BTreeMap<EntityId, Vec<&str>> = BTreeMap::new();
    for &[one, other] in pairs {
        neighbours.entry(EntityId::of(one)).or_default().push(other);
        neighbours.entry(EntityId::of(other)).or_default().push(one);
    }
    let mut groups = Vec::new();
    while let Some((_, mut group)) = neighbours.pop_first() {
        let mut done = 0;
        while let Some(id) = group.get(done) {
            group.extend(neighbours.remove(&EntityId::of(id)).unwrap_or_default());
            done += 1;
        }
        groups.push(group);
    }
    groups
}
