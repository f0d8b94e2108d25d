//! Counts how the corpus describes the entities that the KB lacks, and what its short forms stand for.

use std::collections::{BTreeMap, BTreeSet};

use super::description::{Description, is_office, office_name, spelled};
use super::merges::Example;
use crate::ingest::link::disambiguation::Choice;
use crate::ingest::link::names::{Kind, acronym_of, as_acronym};
use crate::ingest::link::referents::{Referent, Referents};
use crate::ingest::link::words::bytes_of;

/// Of more, those with the lowest hashes are kept, so that the order of the input does not matter.
const MAX_DESCRIPTIONS: usize = 1_000_000;
const MAX_ALIASES: usize = 8;
/// An example has so many bytes on each side of its name.
const CONTEXT_BYTES: usize = 120;

#[derive(Default)]
pub struct Census {
    /// By the group, so that those which may be one entity stand together.
    pub(super) sightings: BTreeMap<(u64, Description), Sightings>,
    /// For each short form, in how many documents it stands for each entity.
    pub(super) short_forms: BTreeMap<String, BTreeMap<Meaning, u32>>,
    /// The names that are taken for, or may be, another form of an entity of the KB.
    pub(super) variants: BTreeMap<(Description, u32), Variant>,
    /// The lowest group that did not fit.
    limit: Option<u64>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Meaning {
    Known(u32),
    New(Description),
}

pub(super) struct Sightings {
    pub documents: u32,
    pub is_title: bool,
    pub aliases: BTreeSet<String>,
    pub example: Example,
}

pub(super) struct Variant {
    pub chance: f32,
    pub is_linked: bool,
    pub example: Example,
}

fn example(referent: &Referent, referents: &Referents) -> Example {
    let (document, name) = (referents.document, bytes_of(referents.words_of(referent.names[0])));
    let text = &document.text;
    let start = text.ceil_char_boundary(name.start.saturating_sub(CONTEXT_BYTES));
    let start = if start == 0 {
        0
    } else {
        text[start..name.start].find(' ').map_or(name.start, |space| start + space + 1)
    };
    let end = text.floor_char_boundary(name.end + CONTEXT_BYTES);
    let end = if end == text.len() {
        end
    } else {
        name.end + text[name.end..end].rfind(' ').unwrap_or(0)
    };
    let mut source = document.source.clone();
    if document.has_own_lines {
        source.line += memchr::memchr_iter(b'\n', &text.as_bytes()[..name.start]).count() as u64;
    }
    Example {
        text: text[start..end].into(),
        start: name.start - start,
        end: name.end - start,
        source,
    }
}

impl Census {
    pub fn add_document(&mut self, referents: &Referents, choices: &[Choice]) {
        for (referent, &choice) in referents.all.iter().zip(choices) {
            let is_given = referent.names.iter().any(|&name| referents.names[name].link.is_some())
                || referent.is_subject && referents.document.subject.is_some();
            let meaning = match choice {
                Choice::Named(sense) | Choice::Variant(sense) => Meaning::Known(sense.entity),
                Choice::Proposal(_) | Choice::Unknown
                    if !is_given && referents.may_be_new(referent) =>
                {
                    Meaning::New(Description::of(referent, referents))
                }
                _ => continue,
            };
            self.add_short_forms(referent, referents, &meaning);
            if let Choice::Variant(sense) | Choice::Proposal(sense) = choice
                && !is_given
            {
                let variant = Variant {
                    chance: sense.chance,
                    is_linked: matches!(choice, Choice::Variant(_)),
                    example: example(referent, referents),
                };
                self.add_variant((Description::of(referent, referents), sense.entity), variant);
            }
            if let Meaning::New(description) = meaning {
                let aliases = referent
                    .names
                    .iter()
                    .map(|&name| referents.text_of(name))
                    .filter(|&alias| alias != description.name);
                let sightings = Sightings {
                    documents: 1,
                    is_title: referent.is_subject,
                    aliases: aliases.map(spelled).collect(),
                    example: example(referent, referents),
                };
                self.add_sightings((description.group(), description), sightings);
            }
        }
    }

    fn add_short_forms(&mut self, referent: &Referent, referents: &Referents, meaning: &Meaning) {
        if !referent.label.contains(' ') {
            return;
        }
        let (text, mut forms) = (&referents.document.text, BTreeSet::new());
        if referent.kind() == Kind::Person {
            let surname = referent.label.rsplit(' ').next().unwrap_or_default();
            let offices = referent.titles.iter().filter(|&&title| is_office(title));
            forms.extend(offices.map(|&title| format!("{} {surname}", office_name(title, text))));
        }
        let initials = acronym_of(referents.words_of(referent.names[0]), text);
        let acronyms =
            referent.names.iter().filter_map(|&name| as_acronym(referents.words_of(name), text));
        forms.extend(acronyms.filter(|letters| initials.starts_with(letters)));
        for form in forms {
            *self.short_forms.entry(form).or_default().entry(meaning.clone()).or_default() += 1;
        }
    }

    fn add_variant(&mut self, key: (Description, u32), variant: Variant) {
        let is_better =
            |kept: &Variant| (variant.chance, &variant.example) < (kept.chance, &kept.example);
        if self.variants.get(&key).is_none_or(is_better) {
            self.variants.insert(key, variant);
        }
    }

    fn add_sightings(&mut self, key: (u64, Description), more: Sightings) {
        if self.limit.is_some_and(|limit| key.0 >= limit) {
            return;
        }
        let all = self.sightings.entry(key).or_insert_with(|| Sightings {
            documents: 0,
            aliases: BTreeSet::new(),
            example: more.example.clone(),
            ..more
        });
        all.documents += more.documents;
        all.is_title |= more.is_title;
        all.aliases.extend(more.aliases);
        while all.aliases.len() > MAX_ALIASES {
            all.aliases.pop_last();
        }
        if more.example < all.example {
            all.example = more.example;
        }
        while let Some(last) = self.sightings.last_key_value().map(|((group, _), _)| *group)
            && (self.sightings.len() > MAX_DESCRIPTIONS || self.limit == Some(last))
        {
            self.limit = Some(last);
            self.sightings.pop_last();
        }
    }

    pub fn plus(mut self, other: Self) -> Self {
        self.limit = self.limit.into_iter().chain(other.limit).min();
        if let Some(limit) = other.limit {
            self.sightings.retain(|(group, _), _| *group < limit);
        }
        other.sightings.into_iter().for_each(|(key, sightings)| self.add_sightings(key, sightings));
        other.variants.into_iter().for_each(|(key, variant)| self.add_variant(key, variant));
        for (form, meanings) in other.short_forms {
            let all = self.short_forms.entry(form).or_default();
            meanings
                .into_iter()
                .for_each(|(meaning, documents)| *all.entry(meaning).or_default() += documents);
        }
        self
    }
}
