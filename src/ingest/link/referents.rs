//! Groups a document's names by whom or what they mean, before any is linked.

use rustc_hash::FxHashMap;

use super::gazetteer::{self, Gazetteer};
use super::names::{
    Agreement, Kind, KindScores, Name, NameFinder, PersonName, acronym_of, as_acronym,
    is_about_person, key_of, unqualified, without_legal_form,
};
use super::words::bytes_of;
use crate::ingest::corpus::{Document, DocumentTokens};
use crate::text::{Token, tokens};
use crate::util::hash::{self, mix};

/// A name is held against no more bearers of its surname, which keeps the work linear.
const MAX_RIVALS: usize = 16;
/// The log-odds that a page's pronouns give for its subject's being a person.
const ABOUT_PERSON: f32 = 6.0;
/// A name may be a person's unless another kind leads by so much.
const LEAST_PERSON_LEAD: f32 = -1.5;
const SURE_PERSON_LEAD: f32 = 3.0;

/// One entity as a document speaks of it.
pub struct Referent<'g> {
    /// Places among the document's names.
    pub names: Vec<usize>,
    /// The title, or else its first name in the text.
    pub label: String,
    pub known: Option<&'g gazetteer::Name>,
    /// The different forms of its name, if that could be a person's.
    pub spellings: Vec<PersonName>,
    pub scores: KindScores,
    pub is_subject: bool,
    pub year: Option<u16>,
    /// The place that it is said to lie in.
    pub region: String,
    /// The titles that stand before its names.
    pub titles: Vec<Token>,
}

impl Referent<'_> {
    pub fn kind(&self) -> Kind {
        self.scores.best()
    }
}

/// A surname or a first name of somebody who is named in full is in no referent. Coreference links those.
pub struct Referents<'a, 'g> {
    pub document: &'a Document,
    pub tokens: &'a DocumentTokens,
    pub names: Vec<Name<'g>>,
    pub all: Vec<Referent<'g>>,
    by_name: FxHashMap<u64, usize>,
    /// By each word of a person's name.
    by_part: FxHashMap<u64, Vec<usize>>,
    /// By an acronym, or by the first word of a firm's name. None if two share it.
    by_short_form: FxHashMap<u64, Option<usize>>,
}

impl<'a, 'g> Referents<'a, 'g> {
    pub fn of(
        document: &'a Document,
        tokens: &'a DocumentTokens,
        finder: &NameFinder,
        gazetteer: &'g Gazetteer,
    ) -> Self {
        let title = document.title();
        let title = unqualified(&title).0;
        let title_tokens = Vec::from_iter(self::tokens(title));
        let mut referents = Self {
            names: finder.find(document, tokens, &title_tokens, gazetteer),
            document,
            tokens,
            all: Vec::new(),
            by_name: FxHashMap::default(),
            by_part: FxHashMap::default(),
            by_short_form: FxHashMap::default(),
        };
        if !title_tokens.is_empty() {
            referents.add_subject(title, &title_tokens, gazetteer);
        }
        let mut one_word_names = Vec::new();
        for place in 0..referents.names.len() {
            let words = referents.words_of(place);
            match PersonName::of(words, &document.text) {
                None if referents.names[place].is_proper && !referents.opens_as_subject(place) => {
                    one_word_names.push(place)
                }
                spelling => referents.add_full_name(place, spelling),
            }
        }
        referents.index_short_forms();
        one_word_names.into_iter().for_each(|place| referents.add_one_word(place));
        referents.find_regions();
        referents.all.retain(|referent| !referent.names.is_empty());
        referents
    }

    pub fn words_of(&self, name: usize) -> &'a [Token] {
        &self.tokens.all[self.names[name].tokens.clone()]
    }

    pub fn text_of(&self, name: usize) -> &'a str {
        &self.document.text[bytes_of(self.words_of(name))]
    }

    pub fn may_be_new(&self, referent: &Referent) -> bool {
        referent.names.iter().any(|&name| self.names[name].may_be_new)
    }

    fn key_of(&self, name: usize) -> u64 {
        mix(key_of(without_legal_form(self.words_of(name))), self.names[name].is_proper.into())
    }

    fn add_subject(&mut self, title: &str, words: &[Token], gazetteer: &'g Gazetteer) {
        let subject = self.add_referent(title, mix(key_of(without_legal_form(words)), 1));
        let referent = &mut self.all[subject];
        (referent.is_subject, referent.known) = (true, gazetteer.name(words, title));
        if is_about_person(words, title, self.tokens) {
            referent.scores.add(Kind::Person, ABOUT_PERSON);
        }
        if let Some(spelling) = PersonName::of(words, title) {
            self.add_spelling(subject, spelling);
        }
    }

    fn add_referent(&mut self, label: &str, key: u64) -> usize {
        self.by_name.insert(key, self.all.len());
        self.all.push(Referent {
            names: Vec::new(),
            label: label.into(),
            known: None,
            spellings: Vec::new(),
            scores: KindScores::default(),
            is_subject: false,
            year: None,
            region: String::new(),
            titles: Vec::new(),
        });
        self.all.len() - 1
    }

    fn add_spelling(&mut self, referent: usize, spelling: PersonName) {
        for part in spelling.parts() {
            let bearers = self.by_part.entry(part).or_default();
            if bearers.len() < MAX_RIVALS && !bearers.contains(&referent) {
                bearers.push(referent);
            }
        }
        let spellings = &mut self.all[referent].spellings;
        if spellings.len() < MAX_RIVALS {
            spellings.push(spelling);
        }
    }

    fn join(&mut self, place: usize, referent: usize) {
        let (name, referent) = (&self.names[place], &mut self.all[referent]);
        // A firm's first word may be known as something else.
        let is_acronym =
            as_acronym(&self.tokens.all[name.tokens.clone()], &self.document.text).is_some();
        if referent.known.is_none()
            && (referent.names.is_empty() || name.tokens.len() > 1 || is_acronym)
        {
            referent.known = name.known;
        }
        referent.names.push(place);
        referent.scores += name.scores.times(1.0 / (referent.names.len() as f32).sqrt());
        referent.year = referent.year.or(name.year);
        referent.titles.extend(name.title);
    }

    /// A biography opens with its subject's name and dates, whatever its title calls them.
    fn opens_as_subject(&self, place: usize) -> bool {
        let name = &self.names[place];
        let has_short_title = self
            .all
            .first()
            .is_some_and(|first| first.is_subject && first.label.split(' ').count() <= 6);
        place == 0
            && name.tokens.start <= 4
            && name.year.is_some()
            && name.link.is_none()
            && has_short_title
    }

    /// On the page about Nora Venn, "Nora Rusk was born" gives the name that she had then.
    fn is_birth_name(&self, place: usize, spelling: &PersonName) -> bool {
        let name = &self.names[place];
        let is_born = matches!(self.tokens.all[name.tokens.end..], [was, born, ..] if was.is("was") && born.is("born"));
        let Some(subject) = self.all.first().filter(|first| first.is_subject && is_born) else {
            return false;
        };
        let is_hers = |known: &PersonName| {
            known.first_name() == spelling.first_name() && known.surname != spelling.surname
        };
        !name.follows_relative
            && name.link.is_none()
            && subject.spellings.first().is_some_and(is_hers)
    }

    fn add_full_name(&mut self, place: usize, spelling: Option<PersonName>) {
        let (key, name) = (self.key_of(place), &self.names[place]);
        let spelling = spelling
            .filter(|_| name.is_proper && name.scores.lead(Kind::Person) > LEAST_PERSON_LEAD);
        let is_same_year = |&referent: &usize| !years_differ(self.all[referent].year, name.year);
        if let Some(referent) = self.by_name.get(&key).copied().filter(is_same_year) {
            return self.join(place, referent);
        }
        let is_birth_name =
            spelling.as_ref().is_some_and(|spelling| self.is_birth_name(place, spelling));
        let bearer = if is_birth_name || self.opens_as_subject(place) {
            Some(0)
        } else {
            spelling.as_ref().and_then(|spelling| self.bearer_of(place, spelling))
        };
        let referent = bearer.unwrap_or_else(|| self.add_referent(self.text_of(place), key));
        self.by_name.insert(key, referent);
        self.join(place, referent);
        if let Some(spelling) = spelling {
            self.add_spelling(referent, spelling);
        }
    }

    /// The one person so far whose name this is another form of.
    fn bearer_of(&self, place: usize, spelling: &PersonName) -> Option<usize> {
        let name = &self.names[place];
        let fits = |referent: &Referent| {
            let agrees = |other: &PersonName| match spelling.agreement(other) {
                Some(Agreement::Loose) => {
                    referent.names.is_empty() && place == 0
                        || !spelling.differs_in_generation(other)
                }
                Some(_) => true,
                None => spelling.is_maiden_name_of(other),
            };
            let is_other = |other: &PersonName| {
                other.key() == spelling.key() && spelling.agreement(other).is_none()
            };
            referent.spellings.iter().any(agrees)
                && !referent.spellings.iter().any(is_other)
                && !years_differ(referent.year, name.year)
        };
        let mut bearers = self
            .by_part
            .get(&spelling.surname)?
            .iter()
            .copied()
            .filter(|&referent| fits(&self.all[referent]));
        // "His father, Thomas Rusk" is not Tom Rusk, and a link says for itself whom it means.
        let is_apart = |&referent: &usize| {
            name.link.is_some() || name.follows_relative && self.all[referent].is_subject
        };
        bearers.next().filter(|referent| bearers.next().is_none() && !is_apart(referent))
    }

    fn index_short_forms(&mut self) {
        for (place, referent) in
            self.all.iter().enumerate().filter(|(_, referent)| referent.kind() != Kind::Person)
        {
            let Some(&first) = referent.names.first().filter(|&&name| self.names[name].is_proper)
            else {
                continue;
            };
            let words = self.words_of(first);
            let mut keys = vec![
                hash::text(&acronym_of(without_legal_form(words), &self.document.text)),
                hash::text(&acronym_of(words, &self.document.text)),
            ];
            keys.dedup();
            keys.extend((referent.kind() == Kind::Organisation).then(|| key_of(&words[..1])));
            for key in keys {
                self.by_short_form
                    .entry(key)
                    .and_modify(|only| *only = None)
                    .or_insert(Some(place));
            }
        }
    }

    fn add_one_word(&mut self, place: usize) {
        let (key, name, words) = (self.key_of(place), &self.names[place], self.words_of(place));
        let part = key_of(words);
        // A name that is known by itself is a short form only of who is surely a person.
        let least_lead = if name.known.is_some() { SURE_PERSON_LEAD } else { 0.0 };
        let is_person = |&referent: &usize| {
            self.all[referent].scores.lead(Kind::Person) > least_lead
                && !self.all[referent].names.is_empty()
        };
        let bearers: Vec<usize> =
            self.by_part.get(&part).into_iter().flatten().copied().filter(is_person).collect();
        let is_child =
            name.follows_relative && bearers.iter().all(|&referent| self.all[referent].is_subject);
        if !bearers.is_empty() && !name.is_placed && !is_child && name.link.is_none() {
            if let [only] = bearers[..] {
                self.all[only].titles.extend(name.title);
            }
            return;
        }
        let of_acronym = as_acronym(words, &self.document.text)
            .and_then(|letters| self.by_short_form.get(&hash::text(&letters)));
        let may_be_firm = !name.is_placed
            && name.may_be_new
            && name.known.is_none()
            && name.scores.lead(Kind::Place) < 1.0
            && name.scores.lead(Kind::Person) < 1.0;
        let in_full =
            of_acronym.or(self.by_short_form.get(&part).filter(|_| may_be_firm)).copied().flatten();
        let earlier = in_full.filter(|_| name.link.is_none()).or(self.by_name.get(&key).copied());
        let earlier = earlier.filter(|&referent| !years_differ(self.all[referent].year, name.year));
        let referent = earlier.unwrap_or_else(|| self.add_referent(self.text_of(place), key));
        self.join(place, referent);
    }

    /// "In Portland, Maine" gives one, and "in Spain, France and Italy" none.
    fn find_regions(&mut self) {
        let is = |at: usize, words: &[&str]| {
            self.tokens.all.get(at).is_some_and(|token| token.is_any(words))
        };
        let next_in_chain = |place: usize| {
            let end = self.names[place].tokens.end;
            let next = self.names.get(place + 1)?;
            (is(end, &[","]) && next.tokens.start == end + 1 && next.is_proper && next.is_placed)
                .then_some(place + 1)
        };
        let region_of = |&place: &usize| {
            let region = next_in_chain(place)
                .filter(|_| is(self.names[place].tokens.start.wrapping_sub(1), &["in", "near"]))?;
            let last = std::iter::successors(Some(region), |&place| next_in_chain(place))
                .take(4)
                .last()?;
            let after =
                self.names[last].tokens.end + usize::from(is(self.names[last].tokens.end, &[","]));
            let is_list = is(after, &["and", "or"])
                && self.names.get(last + 1).is_some_and(|next| next.tokens.start <= after + 2);
            (!is_list).then(|| self.text_of(region).to_owned())
        };
        let regions: Vec<Option<String>> = self
            .all
            .iter()
            .map(|referent| {
                referent.names.iter().find_map(region_of).filter(|_| referent.kind() == Kind::Place)
            })
            .collect();
        for (referent, region) in self.all.iter_mut().zip(regions) {
            referent.region = region.unwrap_or_default();
        }
    }
}

/// Sources often differ by one year.
pub fn years_differ(one: Option<u16>, other: Option<u16>) -> bool {
    one.zip(other).is_some_and(|(one, other)| one.abs_diff(other) > 1)
}
