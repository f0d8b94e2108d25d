//! Carries a document's links on to later names, surnames, first names, short forms and clear pronouns.

mod pronouns;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bytes_of;
use super::names::{
    PersonName, capitalised_runs, extend_key, is_about_person, key_of, looks_personal,
    stands_alone, unqualified,
};
use crate::ingest::corpus::{Document, DocumentTokens, MarkedMention};
use crate::text::english::given_names::{Gender, gender_of_word, given_name};
use crate::text::english::names::{
    AFTER_RELATIVES, LEGAL_FORMS, OF_RELATIVES, is_impersonal, is_title,
};
use crate::text::{Shape, Token, WordClass, tokens};
use crate::util::{EntityId, literal_parts};

const MAX_NAME_TOKENS: usize = 10;
/// The chance that a surname or a first name alone means the one person with it whom the document has named.
const PARTIAL_NAME: f32 = 0.98;

struct Referent {
    id: String,
    kind: String,
    is_person: bool,
    /// By its name or its title, or by the pronoun that has been used for it.
    gender: Option<Gender>,
    /// Whether a pronoun has stood for it.
    has_pronoun: bool,
    /// That of its surest link. None for a page's subject that has no link.
    chance: Option<f32>,
    /// The word before its first mention, or the first word of that, if it is a title such as "Mrs".
    title: Option<u64>,
}

#[derive(Clone, Copy)]
struct Alias {
    /// None if it could be either of two.
    referent: Option<usize>,
    /// The token from which it holds.
    from: usize,
    /// Whether it is a surname or a first name alone.
    is_partial: bool,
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
        chains.enter_subject(id, &document.title());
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
                gender: None,
                has_pronoun: false,
                chance: None,
                title: None,
            });
        }
        place
    }

    fn enter_subject(&mut self, id: &str, title: &str) {
        let subject = self.referent(id, "");
        self.subject = Some(subject);
        let name = unqualified(title).0;
        let all: Vec<Token> = tokens(name).collect();
        let is_person = is_about_person(&all, name, self.tokens);
        self.add_aliases(&all, name, subject, 0, is_person);
        self.referents[subject].gender = self.usual_gender().filter(|_| is_person);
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
        let entered = &mut self.referents[referent];
        entered.chance =
            Some(entered.chance.map_or(mention.chance, |chance| chance.max(mention.chance)));
        if entered.kind.is_empty() {
            entered.kind.clone_from(&mention.kind);
        }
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
        let is_typed = !mention.kind.is_empty();
        self.add_aliases(
            name,
            self.text,
            referent,
            span.end,
            is_person && (is_typed || self.subject != Some(referent)),
        );
        if is_person && self.referents[referent].gender.is_none() {
            let by_title = title_before(&self.tokens.all, span.start).and_then(gender_of_word);
            self.referents[referent].gender = by_title.or_else(|| given_name(name[0])?.gender);
        }
        if let [open, short, close, ..] = self.tokens.all[span.end..]
            && open.is("(")
            && close.is(")")
            && is_acronym(short.text(self.text), &self.text[mention.bytes.clone()])
        {
            self.add_alias(&[short], referent, span.end + 3, false);
        }
    }

    fn add_aliases(
        &mut self,
        name: &[Token],
        text: &str,
        referent: usize,
        from: usize,
        is_person: bool,
    ) {
        self.add_alias(name, referent, from, false);
        self.referents[referent].is_person |= is_person;
        let short =
            name.len() - name.iter().rev().take_while(|token| token.is_any(LEGAL_FORMS)).count();
        if is_person && let Some(person) = PersonName::of(name, text) {
            // Of "Ferdinand of Castile", only the first word names him.
            if !name.iter().any(|token| token.is("of")) {
                self.add_alias(&name[person.surname_tokens], referent, from, true);
            }
            let first_name = &name[person.first_name_tokens];
            let is_word = first_name[0].end - first_name[0].start > 2 && !is_title(first_name[0]);
            if is_word
                && (!self.referents[referent].kind.is_empty()
                    || given_name(first_name[0]).is_some())
            {
                self.add_alias(first_name, referent, from, true);
            }
        } else if short < name.len()
            && name[..short]
                .iter()
                .any(|&token| token.class() == WordClass::Open && !is_impersonal(token))
        {
            self.add_alias(&name[..short], referent, from, false);
        }
    }

    /// The page's subject comes first and keeps its names. A whole name beats a surname.
    fn add_alias(&mut self, name: &[Token], referent: usize, from: usize, is_partial: bool) {
        if name.is_empty() || name.len() > MAX_NAME_TOKENS {
            return;
        }
        for length in 1..name.len() {
            self.aliases.entry(key_of(&name[..length])).or_default();
        }
        let alias = self.aliases.entry(key_of(name)).or_default().get_or_insert(Alias {
            referent: Some(referent),
            from,
            is_partial,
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
                    alias.is_partial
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
                        .take_if(|referent| alias.is_partial && Some(*referent) != self.subject);
                }
            }
        }
    }

    /// `chance` is that the words stand for the referent.
    fn mark(&mut self, span: Range<usize>, referent: usize, chance: f32) {
        let Referent { id, kind, chance: of_link, .. } = &self.referents[referent];
        let mention = MarkedMention::new(bytes_of(&self.tokens.all[span.clone()]), id, kind);
        self.found.push(MarkedMention { chance: chance * of_link.unwrap_or(1.0), ..mention });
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
                if sentence[end].is(".") {
                    continue;
                }
                key = extend_key(key, sentence[end]);
                let Some(alias) = self.aliases.get(&key) else { break };
                longest = alias.map(|alias| (start..end + 1, alias)).or(longest);
            }
            let Some((span, Alias { referent: Some(referent), from, is_partial })) = longest else {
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
            let is_another = is_partial
                && (matches!(sentence, [_, noun, verb, ..] if start == 0 && noun.is_content_word() && !noun.is_verb(self.text) && !noun.is_adverb(self.text) && verb.class() == WordClass::Auxiliary)
                    || self.is_namesake(sentence, span.clone(), referent)
                    || sentence.get(span.end).is_some_and(|next| next.is_any(&["of"]))
                        && self.referents[referent].is_person
                        && given_name(sentence[start]).is_some());
            if first + start >= from
                && !is_another
                && (is_name && stands_alone(sentence, span.clone(), is_opener) || is_topic)
            {
                self.mark(
                    first + span.start..first + span.end,
                    referent,
                    if is_partial { PARTIAL_NAME } else { 1.0 },
                );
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
