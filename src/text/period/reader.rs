//! Reads when the link between two mentions began or ended.

use std::ops::Range;

use super::{Period, are_in_order};
use crate::text::english::time::{
    BEGINNINGS, ENDINGS, FORMER, LAST_EVENTS, MARRIAGE, NOT_PAST, OTHER_COUPLE, ROLES, SEPARATIONS,
    UNTIL,
};
use crate::text::{DATE_KIND, DecimalMark, Shape, WordClass, Words, values};
use crate::util::literal_parts;

/// A date is looked for within so many tokens after the second mention.
const MAX_TAIL: usize = 10;
/// "Former" reaches over so many tokens.
const MAX_DESCRIPTION: usize = 6;

struct Date {
    tokens: Range<usize>,
    value: String,
}

pub(super) struct Reader<'a> {
    words: Words<'a>,
    first: Range<usize>,
    second: Range<usize>,
    /// The tokens between the mentions that belong to the second one's clause.
    predicate: Range<usize>,
    /// Whether that clause is about the first mention.
    is_linked: bool,
    dates: Vec<Date>,
}

impl<'a> Reader<'a> {
    pub fn new(words: Words<'a>, first: Range<usize>, second: Range<usize>) -> Self {
        let dates = values(words.tokens, words.text, DecimalMark::Point)
            .into_iter()
            .filter(|value| value.kind == DATE_KIND);
        let dates = dates.filter_map(|value| {
            Some(Date { value: literal_parts(&value.id)?.0.into(), tokens: value.tokens })
        });
        let is_verb = |at: usize| words.is_verb(at) || words.is(at, BEGINNINGS);
        let middle = first.end..second.start;
        // The predicate starts at the last joint that a verb follows.
        let last_verb = middle.clone().rfind(|&at| is_verb(at)).unwrap_or(middle.start);
        let is_joint = |&at: &usize| {
            words.is(at, &[";", "and"])
                || words.plain(at).is_some_and(|token| {
                    matches!(token.class(), WordClass::Subordinator | WordClass::Relative)
                })
        };
        let joint = (middle.start..last_verb).rfind(is_joint);
        let predicate = joint.map_or(middle.start, |joint| joint + 1)..middle.end;
        let verb = predicate.clone().find(|&at| is_verb(at));
        let has_other_subject = joint.zip(verb).is_some_and(|(joint, verb)| {
            (joint + 1..verb).any(|at| {
                let token = words.tokens[at];
                token.shape != Shape::Number
                    && token.has_content()
                    && !token.is_adverb(words.text)
                    && !words.follows(at, &["in", "on"])
                    || token.is_any(&["they", "it"])
            })
        });
        let has_link = verb.is_some() || middle.clone().any(|at| words.is(at, &["of", "as", "to"]));
        let is_linked =
            has_link && !has_other_subject && !middle.clone().any(|at| words.is_full_stop(at));
        Self { words, first, second, predicate, is_linked, dates: dates.collect() }
    }

    fn is(&self, at: usize, words: &[&str]) -> bool {
        self.words.is(at, words)
    }

    fn date_at(&self, at: usize) -> Option<&Date> {
        self.dates.iter().find(|date| date.tokens.start == at && !self.words.in_mention(at))
    }

    fn period(
        &self,
        start: Option<&Date>,
        end: Option<&Date>,
        ended: bool,
        cue: Range<usize>,
    ) -> Option<Period> {
        let [start, end] = [start, end].map(|date| date.map(|date| date.value.clone()));
        let tokens = &self.words.tokens[cue];
        let cue = &self.words.text[tokens.first()?.start as usize..tokens.last()?.end as usize];
        are_in_order(start.as_deref(), end.as_deref()).then(|| Period {
            start,
            end,
            ended,
            cues: vec![cue.into()],
        })
    }

    /// The predicate's last verb, if it is one of these and is said of the first mention.
    fn verb_among(&self, verbs: &[&str]) -> Option<usize> {
        let is_main = |&at: &usize| {
            self.words.is_verb(at)
                || self.is(at, BEGINNINGS) && !self.words.follows(at, &["the", "a"])
        };
        let verb = self.predicate.clone().rfind(is_main).filter(|&at| self.is(at, verbs))?;
        // "Named after", "left for" and "retired to" begin and end nothing with what follows.
        let turns_away = (verb + 1..self.second.start).any(|at| {
            self.is(at, &["after", "for", "by", "in", "near", "with"])
                && self.date_at(at + 1).is_none()
        }) || self.is(verb, ENDINGS)
            && (verb + 1..self.second.start).any(|at| self.is(at, &["to"]));
        // In "married Ada, a student at Tarn", the verb is not about Tarn.
        let has_other_object = self.is(verb, MARRIAGE)
            && (verb + 1..self.second.start).any(|at| self.is(at, &["at", "of"]));
        (self.is_linked && !turns_away && !has_other_object).then_some(verb)
    }

    /// The times that follow the second mention, stand before it in its clause, or open the sentence.
    pub fn dated(&self) -> Option<Period> {
        if !self.is_linked {
            return None;
        }
        // Within the predicate, a time must lead straight to the mention, as in "from 1983 to 2001 to Ada".
        let leads_on = |&at: &usize| {
            let last_date = self
                .dates
                .iter()
                .rfind(|date| (at..self.second.start).contains(&date.tokens.start));
            let is_in_time = |at: usize| {
                self.is(at, UNTIL)
                    || self.is(at, &["and"])
                    || self.dates.iter().any(|date| date.tokens.contains(&at))
            };
            last_date.is_some_and(|date| {
                (at + 1..date.tokens.end).all(is_in_time)
                    && (date.tokens.end..self.second.start)
                        .all(|at| self.is(at, &["to", "at", "with", "for", "the"]))
            })
        };
        let mut places = self
            .tail()
            .into_iter()
            .chain(self.predicate.clone().filter(leads_on))
            .chain(self.fronted());
        places.find_map(|at| self.span_at(at).or_else(|| self.event_at(at)))
    }

    /// Where a time may start after the second mention: past the rest of its phrase, a bracket and a place.
    fn tail(&self) -> Vec<usize> {
        let (mut places, mut at) = (Vec::new(), self.second.end);
        let mut is_in_place = false;
        while let Some(&token) = self.words.tokens.get(at).filter(|_| places.len() < MAX_TAIL) {
            places.push(at);
            is_in_place |= self.is(at, &["in", "at"]);
            let is_passed =
                token.shape == Shape::Lower && token.has_content() && !self.words.is_verb(at)
                    || self.is(at, &["in", "at", "the", ","])
                    || is_in_place
                        && (token.shape == Shape::Capital
                            || self.is(at, &["."]) && !self.words.is_full_stop(at));
            let opens_aside = self.is(at, &[","])
                && !is_in_place
                && !self.is(at + 1, &["in", "on", "from", "until", "since"]);
            if self.is(at, &["("]) {
                let Some(close) = self.words.aside_end(at) else { break };
                places.extend(self.is(at + 1, &["since", "from", "until"]).then_some(at + 1));
                at = close;
            } else if !is_passed || opens_aside || self.date_at(at + 1).is_some() {
                break;
            }
            at += 1;
        }
        places
    }

    /// The start of the sentence, if a time there goes with the first mention's own verb.
    fn fronted(&self) -> Option<usize> {
        let start = (0..self.first.start)
            .rfind(|&at| self.words.is_full_stop(at))
            .map_or(0, |stop| stop + 1);
        let has_other_clause = (start..self.first.start)
            .any(|at| self.words.is_verb(at) || self.is(at, &["when", "after", "before"]));
        let is_first_verb = self.predicate.start == self.first.end;
        if self.is(self.predicate.start, &["in", "on", "from", "since"]) && !is_first_verb {
            return Some(self.predicate.start);
        }
        (!has_other_clause && is_first_verb).then_some(start)
    }

    /// "From 1977 to 1980", "since 2006" and "until her death in 2002".
    fn span_at(&self, at: usize) -> Option<Period> {
        // A term that someone was elected for may still be running.
        let is_past = !self
            .predicate
            .clone()
            .any(|at| self.is(at, NOT_PAST) || self.is(at, &["elected", "appointed"]));
        if self.is(at, &["until", "till"]) {
            let end = self.end_after(at);
            if let Some(date) = end {
                return self.period(None, end, is_past, at..date.tokens.end);
            }
            let event =
                (at + 1..at + 4).find(|&at| self.is(at, LAST_EVENTS)).filter(|_| is_past)?;
            return self.period(None, None, true, at..event + 1);
        }
        let start = self.date_at(at + 1).filter(|_| self.is(at, &["from", "between", "since"]))?;
        if self.is(at, &["since"]) && self.verb_among(ENDINGS).is_some() {
            return self.period(None, Some(start), true, at..start.tokens.end);
        }
        let joint = start.tokens.end + usize::from(self.is(start.tokens.end, &[","]));
        if self.is(at, &["between"]) {
            // A marriage between two years is one whose day is not known.
            let end = self.date_at(joint + 1).filter(|_| self.verb_among(BEGINNINGS).is_none())?;
            return self.period(Some(start), Some(end), is_past, at..end.tokens.end);
        }
        let has_end = self.is(joint, UNTIL)
            && self.is(at, &["from"])
            && !(joint + 1..joint + 3).any(|at| self.is(at, &["present", "now", "date", "today"]));
        let end = self.end_after(joint).filter(|_| has_end);
        if end.is_some_and(|end| {
            self.is(end.tokens.end, &["and"])
                && self.is(end.tokens.end + 1, &["from", "since", "again"])
        }) {
            // One period cannot hold two terms.
            return self.period(Some(start), None, false, at..start.tokens.end);
        }
        let last =
            end.map_or(if has_end { joint + 1 } else { start.tokens.end }, |end| end.tokens.end);
        self.period(Some(start), end, has_end && is_past, at..last)
    }

    /// The date right after "until", or that of the event there, as in "until they divorced in 2012".
    fn end_after(&self, until: usize) -> Option<&Date> {
        let preposition =
            (until + 2..until + 6).find(|&at| self.is(at, &["in", "on", ",", "and", ";"]));
        self.date_at(until + 1)
            .or_else(|| self.date_at(preposition.filter(|&at| self.is(at, &["in", "on"]))? + 1))
    }

    /// "Married in 1978" and "left in May 2012".
    fn event_at(&self, at: usize) -> Option<Period> {
        let date = self.date_at(at + 1).filter(|_| self.is(at, &["in", "on"]))?;
        // In "in 1997–98" or "in 1945 or 1946", the year is not known.
        if self.is(date.tokens.end, &["-", "–", "/", "or"]) {
            return None;
        }
        let cue = |verb: usize| verb.min(at)..date.tokens.end.max(verb + 1);
        if let Some(verb) = self.verb_among(BEGINNINGS) {
            return self.period(Some(date), None, false, cue(verb));
        }
        self.period(None, Some(date), true, cue(self.verb_among(ENDINGS)?))
    }

    /// "Divorced" and "resigned from", without a date.
    pub fn ending(&self) -> Option<Period> {
        let verb = self
            .verb_among(ENDINGS)
            .filter(|&verb| !self.is(verb, &["left"]) || verb + 2 >= self.second.start)?;
        self.period(None, None, true, verb..verb + 1)
    }

    /// "Married Bo, but they divorced in 2012".
    pub fn separation(&self) -> Option<Period> {
        (self.first.end..self.second.start).find(|&at| self.is(at, MARRIAGE))?;
        let is_same_couple =
            |&at: &usize| !self.is(at, OTHER_COUPLE) && !self.words.is_full_stop(at);
        let cue = (self.second.end..self.words.tokens.len())
            .take_while(is_same_couple)
            .find(|&at| self.is(at, SEPARATIONS))?;
        // Unlike "a divorced mother", "his parents divorced" and "never divorced".
        let is_of_couple = if self.is(cue, &["divorce"]) {
            self.words.follows(cue, &["their"])
                || self.words.follows(cue, &["in"])
                    && self.is(cue.wrapping_sub(2), &["ended", "ending"])
        } else {
            let is_filler = |&at: &usize| {
                self.is(
                    at,
                    &["were", "was", "got", "later", "then", "subsequently", "eventually", "soon"],
                )
            };
            let subject = (self.second.end..cue).rfind(|at| !is_filler(at));
            subject.is_some_and(|at| {
                self.is(
                    at,
                    &[
                        "they", "couple", "two", "pair", "marriage", "and", "but", "before", ";",
                        "(", ",",
                    ],
                )
            })
        };
        if !is_of_couple
            || self.is(cue + 1, &["from"])
            || self.is(cue - 1, &[","]) && self.is(cue + 1, &["mother", "father"])
        {
            return None;
        }
        let end = (cue + 1..cue + 4).find_map(|at| self.date_at(at));
        self.period(None, end, true, cue..end.map_or(cue + 1, |end| end.tokens.end))
    }

    /// "The former chairman of Quill", "his ex-wife Ada" and "former Quill chairman Ada".
    pub fn former(&self) -> Option<Period> {
        let is_description = |&at: &usize| {
            self.words.plain(at).is_some_and(|token| {
                token.has_content() && !self.words.is_verb(at) || token.is_any(&["-", "and"])
            })
        };
        let role_after = |from: usize| {
            (from..).take(MAX_DESCRIPTION).take_while(is_description).find(|&at| self.is(at, ROLES))
        };
        let cue_before = |mention: &Range<usize>| {
            mention
                .start
                .checked_sub(1 + usize::from(self.words.follows(mention.start, &["-"])))
                .filter(|&at| self.is(at, FORMER))
        };
        let is_plain = |from: usize| {
            (from..self.second.start).all(|at| {
                is_description(&at) || self.is(at, &[",", "of", "for", "at", "with", "the"])
            })
        };

        // The mention stands between the cue and the role.
        for mention in [&self.first, &self.second] {
            if let Some((cue, role)) = cue_before(mention).zip(role_after(mention.end))
                && (*mention == self.second && self.predicate.contains(&cue)
                    || is_plain(role) && role + 3 >= self.second.start && role < self.second.start)
            {
                return self.period(None, None, true, cue..role + 1);
            }
        }
        let cue = (self.first.end..self.second.start).rfind(|&at| self.is(at, FORMER))?;
        let prepositions = (cue..self.second.start)
            .filter(|&at| self.is(at, &["of", "for", "at", "with"]))
            .count();
        let has_role = role_after(cue + 1).is_some()
            || self.is(cue, &["formerly"]) && cue + 1 < self.second.start;
        // In "the former chairman and now president of", the cue does not reach the mention.
        let is_turned = (cue..self.second.start).any(|at| {
            self.is(at, &["current", "now", "present", "incumbent", "officio"])
                || self.is(at, &["and"]) && self.is(at + 1, &["the"])
        });
        let is_near = self.second.start - cue <= MAX_DESCRIPTION + 2;
        let is_owned = (self.first.end..cue).all(|at| {
            !self.is(at, &["of", "with", "by", "to", "from"])
                || self.is(cue + 1, &["-", "wife", "husband"])
        });
        let is_married_to_former = self.verb_among(BEGINNINGS).is_some();
        (has_role
            && is_near
            && is_plain(cue + 1)
            && prepositions <= 1
            && !is_turned
            && is_owned
            && !is_married_to_former)
            .then(|| {
                self.period(
                    None,
                    None,
                    true,
                    cue..self.second.start
                        - usize::from(self.words.follows(self.second.start, &[",", "the"])),
                )
            })?
    }
}
