//! A made-up KB and corpus in which the truth is known.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use crate::support::{Scratch, Triple, triple};

/// In a wording, `S` is the subject and `O` the object.
const RELATIONS: [(&str, [&str; 2], &[&str]); 3] = [
    (
        "founded",
        ["Person", "Firm"],
        &["S founded O.", "O was started by S.", "In spring, S set up O alone."],
    ),
    (
        "born_in",
        ["Person", "Town"],
        &["S was born in O.", "Born in O, S left early.", "O is the birthplace of S."],
    ),
    (
        "mentor_of",
        ["Person", "Person"],
        &["S taught O.", "O was a pupil of S.", "For years S trained O."],
    ),
];
const UNRELATED: [([&str; 2], &str); 5] = [
    (["Person", "Firm"], "S bought a chair from O."),
    (["Person", "Town"], "S once visited O."),
    (["Person", "Person"], "S sat next to O."),
    (["Firm", "Town"], "S sells ink in O."),
    (["Town", "Person"], "In S, nobody knew O."),
];

#[derive(Clone, Default)]
pub struct World {
    /// Sentences with each mention as `[Id]`, `[name|Id]` or `[name|Id|TYPE]`.
    pub sentences: Vec<String>,
    pub kb: Vec<Triple>,
    /// The true facts that the KB lacks.
    pub hidden: BTreeSet<Triple>,
    entities: usize,
}

impl World {
    /// Sixty facts for each of three relations, of which the KB lacks every fifth.
    pub fn new() -> Self {
        Self::with(60, |_, index| index % 5 == 0)
    }

    pub fn with(facts: usize, is_hidden: impl Fn(&str, usize) -> bool) -> Self {
        let mut world = Self::default();
        for index in 0..facts {
            for (relation, kinds, wordings) in RELATIONS {
                let [subject, object] = world.state(kinds, wordings[index % wordings.len()]);
                world.add_fact(triple(relation, &subject, &object), is_hidden(relation, index));
            }
            for (kinds, wording) in UNRELATED.iter().cycle().skip(index * 2).take(2) {
                world.state(*kinds, wording);
            }
        }
        world
    }

    /// Adds a sentence about two new entities, and returns their ids.
    pub fn state(&mut self, kinds: [&str; 2], wording: &str) -> [String; 2] {
        let ids = kinds.map(|kind| {
            self.entities += 1;
            format!("{kind}_{}", name(self.entities))
        });
        self.say(&ids, wording);
        ids
    }

    pub fn say(&mut self, [subject, object]: &[String; 2], wording: &str) {
        let mention = |id: &str| format!("[{}|{id}]", id.rsplit('_').next().unwrap());
        let place = |c: char| match c {
            'S' => mention(subject),
            'O' => mention(object),
            other => other.into(),
        };
        self.sentences.push(wording.chars().map(place).collect());
    }

    pub fn add_fact(&mut self, fact: Triple, is_hidden: bool) {
        if is_hidden {
            self.hidden.insert(fact);
        } else {
            self.kb.push(fact);
        }
    }

    pub fn add(mut self, sentence: &str) -> Self {
        self.sentences.push(sentence.into());
        self
    }

    pub fn kb_tsv(&self) -> String {
        self.kb.iter().map(|fact| fact.join("\t") + "\n").collect()
    }

    pub fn jsonl(&self) -> String {
        self.sentences.iter().map(|sentence| format!("{}\n", document(sentence))).collect()
    }

    /// Each sentence must have two mentions.
    pub fn pair_tsv(&self) -> String {
        let row = |sentence: &String| {
            let [left, first, middle, second, right] =
                sentence.split(['[', ']']).collect::<Vec<_>>()[..]
            else {
                panic!("{sentence}");
            };
            let [(first, one), (second, other)] = [first, second].map(link);
            [one, other, left, first, middle, second, right].map(str::trim).join("\t") + "\n"
        };
        self.sentences.iter().map(row).collect()
    }

    /// A scratch folder with `kb/facts.tsv` and `corpus/text.jsonl`.
    pub fn scratch(&self) -> Scratch {
        let scratch = Scratch::new();
        scratch.write("kb/facts.tsv", self.kb_tsv());
        scratch.write("corpus/text.jsonl", self.jsonl());
        scratch
    }
}

pub fn document(marked: &str) -> Value {
    let (mut text, mut mentions) = (String::new(), Vec::new());
    for (index, piece) in marked.split(['[', ']']).enumerate() {
        let (name, entity) = if index % 2 == 1 { link(piece) } else { (piece, "") };
        if index % 2 == 1 {
            let start = text.chars().count();
            let (entity, kind) =
                entity.split_once('|').map_or((entity, None), |(id, kind)| (id, Some(kind)));
            mentions.push(json!({ "start": start, "end": start + name.chars().count(), "entity": entity, "type": kind }));
        }
        text.push_str(name);
    }
    json!({ "id": format!("d{}", xxh3_64(marked.as_bytes())), "text": text, "mentions": mentions })
}

pub fn link(mention: &str) -> (&str, &str) {
    mention.split_once('|').unwrap_or((mention, mention))
}

/// A different name for each number, which tells nothing about its bearer.
pub fn name(number: usize) -> String {
    let code = xxh3_64(number.to_string().as_bytes()).to_le_bytes();
    let letter = |(index, byte): (usize, u8)| {
        let letters: &[u8] = [b"BDFGKLMNPRTV".as_slice(), b"aeiou", b"bdfgklmnprstv"]
            [if index == 0 { 0 } else { 2 - index % 2 }];
        char::from(letters[usize::from(byte) % letters.len()])
    };
    code.into_iter().enumerate().map(letter).collect()
}
