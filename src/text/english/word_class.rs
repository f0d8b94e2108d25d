//! The closed classes of English words. They stand in for a tagger.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::forms::IRREGULAR_VERBS;
use crate::text::tokens::{Shape, Token, tokens, word_hash};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordClass {
    Determiner,
    Possessive,
    Pronoun,
    Preposition,
    Coordinator,
    Subordinator,
    Relative,
    /// A form of be, have or do, or a modal verb.
    Auxiliary,
    Adverb,
    /// The past of an irregular verb.
    Past,
    Mark,
    /// Any other word.
    Open,
}

const WORDS: [(WordClass, &str); 9] = [
    (
        WordClass::Determiner,
        "a an the this these those some any each every all both either neither no another other \
         such many several various few most more much numerous",
    ),
    (WordClass::Possessive, "my your his her its our their s"),
    (
        WordClass::Pronoun,
        "i you he she it we they me him us them there himself herself itself themselves \
         someone anyone everyone something anything everything nobody nothing none others",
    ),
    (
        WordClass::Preposition,
        "of in on at by for with from to into onto as about over under between among through \
         during without within against across along around near behind beyond towards toward \
         upon via per like than up out off down despite including",
    ),
    (WordClass::Coordinator, "and or nor"),
    (
        WordClass::Subordinator,
        "but because although though while whereas when after before since until till so if \
         unless whether once",
    ),
    (WordClass::Relative, "who whom whose which where that what why how"),
    (
        WordClass::Auxiliary,
        "be am is are was were been being have has had having do does did will would shall \
         should can cannot could may might must ca wo ll",
    ),
    (
        WordClass::Adverb,
        "not never ever also even just only still yet then later now soon already again once \
         always often too very quite really actually however indeed therefore thus here \
         especially eventually subsequently formally officially legally",
    ),
];

static CLASSES: LazyLock<FxHashMap<u64, WordClass>> = LazyLock::new(|| {
    let pasts = IRREGULAR_VERBS.split(", ").flat_map(|forms| forms.split(' ').skip(1));
    let closed = WORDS
        .into_iter()
        .flat_map(|(class, words)| words.split_whitespace().map(move |word| (word, class)));
    let all = pasts.map(|word| (word, WordClass::Past)).chain(closed);
    all.map(|(word, class)| (word_hash(word), class)).collect()
});

pub fn is_pronoun(mention: &str) -> bool {
    mention.contains(char::is_lowercase)
        && tokens(mention)
            .all(|token| matches!(token.class(), WordClass::Pronoun | WordClass::Possessive))
}

impl Token {
    pub fn class(self) -> WordClass {
        match self.shape {
            Shape::Mark => WordClass::Mark,
            Shape::Number => WordClass::Open,
            _ => CLASSES.get(&self.word).copied().unwrap_or(WordClass::Open),
        }
    }

    /// Whether a word, given by its hash, is in a good share of all sentences.
    pub fn is_commonplace(word: u64) -> bool {
        [",", ".", "the", "a", "an", "and", "or", "of", "in", "to", "as", "is", "was", "by"]
            .map(word_hash)
            .contains(&word)
    }

    /// Whether it is a word in lower case that means something by itself.
    pub fn is_content_word(self) -> bool {
        self.shape == Shape::Lower && self.has_content()
    }

    pub fn has_content(self) -> bool {
        matches!(self.class(), WordClass::Open | WordClass::Past)
    }

    /// Whether its form alone shows that it is a verb.
    pub fn is_verb(self, text: &str) -> bool {
        self.shape == Shape::Lower
            && match self.class() {
                WordClass::Auxiliary | WordClass::Past => true,
                WordClass::Open => {
                    let word = self.text(text);
                    word.len() > 3 && word.ends_with("ed") && !word.ends_with("eed")
                }
                _ => false,
            }
    }

    pub fn is_adverb(self, text: &str) -> bool {
        let word = self.text(text);
        self.class() == WordClass::Adverb
            || self.shape == Shape::Lower
                && word.len() > 4
                && word.ends_with("ly")
                && !self.is_any(&["family", "apply", "supply", "reply", "assembly", "rally"])
    }
}
