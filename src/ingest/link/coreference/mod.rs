//! Carries a document's links on to later names, surnames, short forms and clear pronouns.

mod pronouns;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bytes_of;
use super::names::{capitalised_runs, key_of, looks_personal, stands_alone, unqualified};
use crate::ingest::corpus::{Document, DocumentTokens, MarkedMention};
use crate::text::english::names::{
    AFTER_RELATIVES, LEGAL_FORMS, OF_RELATIVES, is_impersonal, is_title,
};
use crate::text::{Shape, Token, WordClass, tokens};
use crate::util::hash::mix;
use crate::util::{EntityId, literal_parts, readable};

const MAX_NAME_TOKENS: usize = 10;

struct Referent {
    id: String,
    kind: String,
    is_person: bool,
    /// The pronoun that has been used for it.
    pronoun: Option<u64>,
    /// The word before its first mention, or the first word of that, if it is a title such as "Mrs".
    title: Option<u64>,
}

#[derive(Clone, Copy)]
struct Alias {
    /// None if it could be either of two.
    referent: Option<usize>,
    /// The token from which it holds.
    from: usize,
    is_surname: bool,
}

struct Chains<'a> {
    text: &'a str,
    tokens: &'a DocumentTokens,
    referents: Vec<Referent>,
    places: FxHashMap<EntityId, usize>,
    /// Also has the starts of the aliases, with none.
    aliases: FxHashMap<u64, Option<Alias>>,
    /// For each token, the referent of the mention that it is in.
    owners: Vec<Option<usize>>,
    subject: Option<usize>,
    /// The words that follow "Mr" somewhere.
    with_mister: FxHashSet<u64>,
    found: Vec<MarkedMention>,
}

pub(super) fn carry_links(document: &mut Document, tokens: &DocumentTokens) {
    let (text, owners) = (document.text.as_str(), vec![None; tokens.all.len()]);
    let mut chains = Chains {
        text,
        tokens,
        owners,
        referents: Vec::new(),
        places: FxHashMap::default(),
        aliases: FxHashMap::default(),
        subject: None,
        with_mister: (0..tokens.all.len())
            .filter(|&at| {
                tokens.all[at].shape == Shape::Capital
                    && title_before(&tokens.all, at).is_some_and(|title| title.is("mr"))
            })
            .map(|at| tokens.all[at].word)
            .collect(),
        found: Vec::new(),
    };
    if let Some(id) = &document.subject {
        chains.enter_subject(id);
    }
    for mention in &document.mentions {
        chains.enter(mention);
    }
    chains.drop_places();
    chains.drop_shared_surnames();
    tokens.sentences().for_each(|(first, sentence)| chains.find_names(first, sentence));
    let mut before = 0..0;
    for (first, sentence) in tokens.sentences() {
        chains.find_pronouns(before, first..first + sentence.len());
        before = first..first + sentence.len();
    }
    let found = chains.found;
    document.mentions.extend(found);
    document.sort_mentions();
}

impl Chains<'_> {
    fn referent(&mut self, id: &str, kind: &str) -> usize {
        let place = *self.places.entry(EntityId::of(id)).or_insert(self.referents.len());
        if place == self.referents.len() {
            self.referents.push(Referent {
                id: id.into(),
                kind: kind.into(),
                is_person: false,
                pronoun: None,
                title: None,
            });
        }
        place
    }

    /// A page's subject is a person if the page says "he" or "she" much more than "it".
    fn enter_subject(&mut self, id: &str) {
        let (subject, title) = (self.referent(id, ""), readable(id));
        self.subject = Some(subject);
        let name = unqualified(&title).0;
        let all: Vec<Token> = tokens(name).collect();
        let count = |word: &str| {
            self.tokens
                .sentences()
                .filter(|&(_, sentence)| sentence.first().is_some_and(|token| token.is(word)))
                .count()
        };
        let [he, she, it] = ["he", "she", "it"].map(count);
        let lead = &self.tokens.all[..self.tokens.all.len().min(40)];
        let is_person = (he.max(she) > it || lead.iter().any(|token| token.is("born")))
            && (all.len() == 1 || looks_personal(&all, name));
        self.add_aliases(&all, subject, 0, is_person);
        let opening = self.tokens.sentences().take(2).filter_map(|(_, sentence)| {
            Some(
                &sentence
                    [capitalised_runs(sentence, self.text).next().filter(|run| run.start == 0)?],
            )
        });
        let full_names: Vec<&[Token]> = opening
            .filter(|name| {
                is_person
                    && name.last().map(|token| token.word) == all.last().map(|token| token.word)
            })
            .collect();
        full_names.into_iter().for_each(|name| self.add_alias(name, subject, 0, false));
    }

    fn enter(&mut self, mention: &MarkedMention) {
        let (span, referent) =
            (self.tokens.within(&mention.bytes), self.referent(&mention.entity, &mention.kind));
        let name = &self.tokens.all[span.clone()];
        self.owners[span.clone()].fill(Some(referent));
        let is_name = name
            .iter()
            .any(|token| token.shape == Shape::Capital && token.class() == WordClass::Open);
        if !is_name || literal_parts(&mention.entity).is_some() {
            return;
        }
        let title = title_before(&self.tokens.all, span.start)
            .into_iter()
            .chain(name.first().copied())
            .find(|title| title.is_any(OF_RELATIVES));
        self.referents[referent].title =
            self.referents[referent].title.or(title.map(|title| title.word));
        let is_person = match mention.kind.get(..3) {
            Some(kind) => kind.eq_ignore_ascii_case("per"),
            None => {
                looks_personal(name, self.text)
                    && !span
                        .start
                        .checked_sub(1)
                        .is_some_and(|before| self.tokens.all[before].is_any(&["the", "in", "at"]))
            }
        };
        self.add_aliases(name, referent, span.end, is_person && self.subject != Some(referent));
        if let [open, short, close, ..] = self.tokens.all[span.end..]
            && open.is("(")
            && close.is(")")
            && is_acronym(short.text(self.text), &self.text[mention.bytes.clone()])
        {
            self.add_alias(&[short], referent, span.end + 3, false);
        }
    }

    fn add_aliases(&mut self, name: &[Token], referent: usize, from: usize, is_person: bool) {
        self.add_alias(name, referent, from, false);
        self.referents[referent].is_person |= is_person;
        let short =
            name.len() - name.iter().rev().take_while(|token| token.is_any(LEGAL_FORMS)).count();
        if is_person && name.len() > 1 {
            self.add_alias(&name[name.len() - 1..], referent, from, true);
        } else if short < name.len()
            && name[..short]
                .iter()
                .any(|&token| token.class() == WordClass::Open && !is_impersonal(token))
        {
            self.add_alias(&name[..short], referent, from, false);
        }
    }

    /// The page's subject comes first and keeps its names. A whole name beats a surname.
    fn add_alias(&mut self, name: &[Token], referent: usize, from: usize, is_surname: bool) {
        if name.is_empty() || name.len() > MAX_NAME_TOKENS {
            return;
        }
        for length in 1..name.len() {
            self.aliases.entry(key_of(&name[..length])).or_default();
        }
        let alias = self.aliases.entry(key_of(name)).or_default().get_or_insert(Alias {
            referent: Some(referent),
            from,
            is_surname,
        });
        if alias.referent != Some(referent)
            && (alias.referent != self.subject || self.subject.is_none())
        {
            alias.referent = None;
        }
    }

    /// What follows "the" or "in" is no surname, and who bears it is no person.
    fn drop_places(&mut self) {
        for (place, three) in self.tokens.all.windows(3).enumerate() {
            if three[1].shape == Shape::Capital
                && three[0].is_any(&["the", "in"])
                && self.owners[place + 1].is_none()
                && !three[2].is("'")
                && !three[2].has_content() | three[2].is_verb(self.text)
                && let Some(Some(alias)) = self.aliases.get_mut(&key_of(&three[1..2]))
                && let Some(referent) = alias.referent.filter(|&referent| {
                    alias.is_surname
                        && Some(referent) != self.subject
                        && self.referents[referent].kind.is_empty()
                })
            {
                (self.referents[referent].is_person, alias.referent) = (false, None);
            }
        }
    }

    /// Someone else who bears it need not be linked. A page's subject keeps it.
    fn drop_shared_surnames(&mut self) {
        for (first, sentence) in self.tokens.sentences() {
            for run in capitalised_runs(sentence, self.text)
                .filter(|run| self.owners[first + run.end - 1].is_none())
            {
                let name = &sentence[run];
                let is_other = !is_title(name[0])
                    && looks_personal(name, self.text)
                    && (0..name.len() - 1).all(|start| {
                        !matches!(self.aliases.get(&key_of(&name[start..])), Some(Some(_)))
                    })
                    && (name[0].start != sentence[0].start || name.len() > 2);
                if is_other
                    && let Some(Some(alias)) =
                        self.aliases.get_mut(&key_of(&name[name.len() - 1..]))
                {
                    alias
                        .referent
                        .take_if(|referent| alias.is_surname && Some(*referent) != self.subject);
                }
            }
        }
    }

    fn mark(&mut self, span: Range<usize>, referent: usize) {
        let Referent { id, kind, .. } = &self.referents[referent];
        self.found.push(MarkedMention::new(bytes_of(&self.tokens.all[span.clone()]), id, kind));
        self.owners[span].fill(Some(referent));
    }

    /// Whether a surname's title shows another of the family, as in "Mrs. Rusk" and "Rusk Jr." after "Bo Rusk".
    fn is_namesake(&self, sentence: &[Token], surname: Range<usize>, referent: usize) -> bool {
        let title = title_before(sentence, surname.start);
        let is_marked = title.is_some_and(|title| title.is_any(OF_RELATIVES))
            || sentence.get(surname.end).is_some_and(|next| next.is_any(AFTER_RELATIVES));
        // "Ms. Rusk" mostly repeats a woman's name, unless the text has a "Mr. Rusk" too.
        let has_husband = || self.with_mister.contains(&sentence[surname.start].word);
        (is_marked || title.is_some_and(|title| title.is("ms")) && has_husband())
            && title
                .map(|title| title.word)
                .is_none_or(|title| self.referents[referent].title != Some(title))
    }

    fn find_names(&mut self, first: usize, sentence: &[Token]) {
        for start in (0..sentence.len()).filter(|&at| sentence[at].shape != Shape::Mark) {
            let (mut key, mut longest) = (0, None);
            for end in (start..sentence.len()).take_while(|&at| self.owners[first + at].is_none()) {
                key = mix(key, sentence[end].word);
                let Some(alias) = self.aliases.get(&key) else { break };
                longest = alias.map(|alias| (start..end + 1, alias)).or(longest);
            }
            let Some((span, Alias { referent: Some(referent), from, is_surname })) = longest else {
                continue;
            };
            let is_name = sentence[span.clone()].iter().any(|token| token.shape == Shape::Capital);
            let is_topic = Some(referent) == self.subject
                && !self.referents[referent].is_person
                && !self.referents[referent].id.chars().skip(1).any(char::is_uppercase)
                && span.len() > 1;
            let is_opener = |token: Token| {
                token.class() != WordClass::Open
                    || token.is_adverb(self.text)
                    || token.text(self.text).ends_with("ly")
            };
            // As in "Stone tools were found".
            let is_another = is_surname
                && (matches!(sentence, [_, noun, verb, ..] if start == 0 && noun.is_content_word() && !noun.is_verb(self.text) && !noun.is_adverb(self.text) && verb.class() == WordClass::Auxiliary)
                    || self.is_namesake(sentence, span.clone(), referent));
            if first + start >= from
                && !is_another
                && (is_name && stands_alone(sentence, span.clone(), is_opener) || is_topic)
            {
                self.mark(first + span.start..first + span.end, referent);
            }
        }
    }
}

/// The word before a name, without its full stop.
fn title_before(tokens: &[Token], name: usize) -> Option<Token> {
    tokens[..name].iter().rev().take(2).find(|token| !token.is(".")).copied()
}

fn is_acronym(short: &str, name: &str) -> bool {
    let mut letters = name.chars().flat_map(char::to_uppercase);
    short.len() > 1
        && short
            .chars()
            .all(|character| character.is_uppercase() && letters.any(|other| other == character))
}
