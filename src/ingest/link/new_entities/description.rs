//! What one document tells of an entity that the KB lacks.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::ingest::link::names::{
    Kind, PersonName, as_acronym, key_of, unqualified, without_legal_form,
};
use crate::ingest::link::referents::{Referent, Referents};
use crate::text::english::name_words::{NameWord, NameWords};
use crate::text::{Token, tokens};
use crate::util::NEW_PREFIX;
use crate::util::hash::{self, mix};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Description {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    /// What sets it apart from all its namesakes. For a lone first name, that is the relative whom it stands with.
    pub qualifier: String,
    /// That of its birth or its release.
    pub year: Option<u16>,
    pub region: String,
}

/// An entity as a run keeps it for the next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NewEntity {
    pub id: String,
    pub label: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub aliases: BTreeSet<String>,
    /// There is at least one.
    pub descriptions: BTreeSet<Description>,
}

/// With single spaces, and the same full stops wherever it stood in its sentence.
pub fn spelled(name: &str) -> String {
    let mut name = name
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .replace('’', "'")
        .replace(", Jr", " Jr")
        .replace(", Sr", " Sr");
    let ends_in_initials = name.rsplit_once('.').is_some_and(|(_, last)| last.chars().count() == 1);
    if ends_in_initials || name.ends_with(" Jr") || name.ends_with(" Sr") {
        name.push('.');
    }
    name
}

/// "Richard "Dick" Cass" is Richard Cass.
fn without_nickname(name: &str) -> String {
    let mut words: Vec<&str> = name.split(' ').collect();
    if words.len() > 2 {
        words
            .retain(|word| !(word.starts_with(['"', '“', '(']) && word.ends_with(['"', '”', ')'])));
    }
    words.join(" ")
}

/// Unlike "Mr", such a title tells its bearers apart.
pub fn is_office(title: Token) -> bool {
    !NameWords::of(title).has(NameWord::Courtesy)
}

/// A title as ids and short forms spell it.
pub fn office_name(title: Token, text: &str) -> String {
    let mut letters = title.text(text).chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

impl Description {
    pub fn of(referent: &Referent, referents: &Referents) -> Self {
        let (kind, document) = (referent.kind(), referents.document);
        let qualifier = if referent.is_subject {
            unqualified(&document.title()).1.into()
        } else if kind == Kind::Person && !referent.label.contains(char::is_whitespace) {
            Self::of_lone_name(referent, referents)
        } else {
            String::new()
        };
        Self {
            name: as_acronym(&Vec::from_iter(tokens(&referent.label)), &referent.label)
                .unwrap_or_else(|| without_nickname(&spelled(&referent.label))),
            kind,
            qualifier: spelled(&qualifier),
            year: referent.year,
            region: spelled(&referent.region),
        }
    }

    /// One word is too little to tell a person from others of that name.
    fn of_lone_name(referent: &Referent, referents: &Referents) -> String {
        let (document, first) = (referents.document, referent.names[0]);
        if let Some(&title) = referent.titles.iter().find(|&&title| is_office(title)) {
            return office_name(title, &document.text);
        }
        let is_relative = referent.names.iter().any(|&name| referents.names[name].follows_relative);
        let is_introducer = |other: &&Referent| {
            other.kind() == Kind::Person && !other.spellings.is_empty() && other.names[0] < first
        };
        let subject = referents.all.first().filter(|other| other.is_subject);
        match subject.or_else(|| referents.all.iter().rfind(is_introducer).filter(|_| is_relative))
        {
            Some(other) => other.label.clone(),
            None => {
                let source = &document.source;
                let name = [&source.url, &source.document, &document.text]
                    .into_iter()
                    .find(|name| !name.is_empty());
                format!("{:08x}", hash::text(name.map_or("", String::as_str)) as u32)
            }
        }
    }

    /// The id of an entity that has no namesake.
    pub fn plain_id(&self) -> String {
        id_of(&self.name, &[&self.qualifier])
    }

    /// With all that the document tells of it.
    pub fn full_id(&self) -> String {
        id_of(
            &self.name,
            &[
                &self.qualifier,
                &self.year.map(|year| year.to_string()).unwrap_or_default(),
                &self.region,
            ],
        )
    }

    pub fn key(&self) -> u64 {
        mix(hash::text(&self.full_id()), self.kind as u64)
    }

    pub fn words(&self) -> Vec<Token> {
        tokens(&self.name).collect()
    }

    pub fn person_name(&self) -> Option<PersonName> {
        PersonName::of(&self.words(), &self.name).filter(|_| self.kind == Kind::Person)
    }

    /// The same for all descriptions that may be of one entity, whatever kind they were taken for.
    pub fn group(&self) -> u64 {
        let words = self.words();
        let words = without_legal_form(&words);
        let name = PersonName::of(words, &self.name).map_or(key_of(words), |name| name.key());
        mix(name, hash::text(&self.qualifier))
    }

    /// What it is if another document may give it in full, as for "President Obama" and "WHO".
    pub fn short_form(&self) -> Option<String> {
        let (words, mut qualifier) = (self.words(), tokens(&self.qualifier));
        match (qualifier.next(), qualifier.next()) {
            (None, _) => as_acronym(&words, &self.name),
            (Some(title), None)
                if words.len() == 1 && NameWords::of(title).has(NameWord::Title) =>
            {
                Some(format!("{} {}", self.qualifier, self.name))
            }
            _ => None,
        }
    }
}

fn id_of(name: &str, qualifiers: &[&str]) -> String {
    let given: Vec<&str> =
        qualifiers.iter().copied().filter(|qualifier| !qualifier.is_empty()).collect();
    let qualified =
        if given.is_empty() { name.into() } else { format!("{name} ({})", given.join(", ")) };
    format!("{NEW_PREFIX}{}", qualified.replace(' ', "_"))
}
