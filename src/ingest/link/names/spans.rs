//! Finds where the names of a sentence start and end, by their capitals and the words inside them.

use std::ops::Range;

use super::shape::{is_in_capitals, is_initial};
use crate::ingest::link::WordStats;
use crate::text::english::given_names::given_name;
use crate::text::english::name_words::{NameWord, NameWords, looks_like_demonym};
use crate::text::english::names::is_impersonal;
use crate::text::english::structure::is_adverbial;
use crate::text::{Shape, Token, WordClass};

const MAX_TOKENS: usize = 16;
const QUOTES: &[&str] = &["\"", "“", "”", "'"];

pub(super) struct SentenceNames<'a> {
    pub tokens: &'a [Token],
    pub text: &'a str,
    pub words: &'a WordStats,
}

impl SentenceNames<'_> {
    /// Whole names, without the titles before them and the honours after them.
    pub fn find(&self) -> Vec<Range<usize>> {
        let (mut names, mut start) = (Vec::new(), 0);
        while start < self.tokens.len() {
            if !self.can_start(start) {
                start += 1;
                continue;
            }
            let mut end = start + 1;
            while let step @ 1.. = self.continuation(start, end)
                && end - start < MAX_TOKENS
            {
                end += step;
            }
            if self.owes_its_capital(start..end) {
                start += 1;
                continue;
            }
            self.split(start..end, &mut names);
            start = end;
        }
        names
    }

    /// Whether it is a headline or a caption, whose capitals say nothing.
    pub fn is_headline(&self) -> bool {
        let is_prose = |token: &Token| {
            token.shape == Shape::Lower
                && (token.has_content() || token.class() == WordClass::Auxiliary)
        };
        !self.tokens.iter().any(is_prose)
    }

    pub(super) fn is(&self, at: usize, words: &[&str]) -> bool {
        self.tokens.get(at).is_some_and(|token| token.is_any(words))
    }

    pub(super) fn lists(&self, at: usize) -> NameWords {
        self.tokens.get(at).map_or_else(NameWords::default, |&token| NameWords::of(token))
    }

    pub(super) fn is_given_name(&self, at: usize) -> bool {
        given_name(self.tokens[at]).is_some()
    }

    pub(super) fn is_common(&self, at: usize) -> bool {
        self.words.is_common(self.tokens[at]) && !self.is_given_name(at)
    }

    fn has_shape(&self, at: usize, shape: Shape) -> bool {
        self.tokens.get(at).is_some_and(|token| token.shape == shape)
    }

    /// Whether no space stands before a token.
    pub(super) fn is_glued(&self, at: usize) -> bool {
        at > 0 && self.tokens.get(at).is_some_and(|token| self.tokens[at - 1].end == token.start)
    }

    /// Whether it has a capital, and is no part of a date or a time.
    pub(super) fn is_name_word(&self, at: usize) -> bool {
        let Some(&token) = self.tokens.get(at) else { return false };
        let has_capital = match token.shape {
            Shape::Capital => true,
            Shape::Lower => self.text.as_bytes()[token.start as usize + 1..token.end as usize]
                .first()
                .is_some_and(u8::is_ascii_uppercase),
            Shape::Number | Shape::Mark => false,
        };
        if !has_capital {
            return false;
        }
        let (lists, follows_number) =
            (self.lists(at), self.has_shape(at.wrapping_sub(1), Shape::Number));
        let precedes_number =
            self.has_shape(at + 1 + usize::from(self.is(at + 1, &[".", ","])), Shape::Number);
        let is_time = lists.has(NameWord::Weekday)
            || lists.has(NameWord::Month) && (follows_number || precedes_number)
            || follows_number
                && (lists.has(NameWord::AfterNumber)
                    || token.is_any(&["a", "b", "p"])
                        && self.is(at + 1, &["."])
                        && self.is_glued(at + 2));
        !is_time
    }

    /// A name's word that is no "The" or "He" after a missing full stop.
    fn is_inner_word(&self, at: usize) -> bool {
        self.is_name_word(at) && {
            let token = self.tokens[at];
            token.has_content()
                || token.class() == WordClass::Auxiliary
                || is_in_capitals(token, self.text)
                || is_initial(token, self.text) && self.is(at + 1, &["."])
        }
    }

    fn can_start(&self, at: usize) -> bool {
        self.is_inner_word(at)
            && (self.tokens[at].class() != WordClass::Auxiliary
                || self.is_given_name(at) && self.is_name_word(at + 1))
    }

    /// How many more tokens belong to a name that has got so far.
    fn continuation(&self, start: usize, end: usize) -> usize {
        let (last, Some(&next)) = (self.tokens[end - 1], self.tokens.get(end)) else { return 0 };
        let lists = self.lists(end - 1);
        let gap = &self.text[last.end as usize..next.start as usize];
        if gap.contains('\t') || gap.len() > 2 && !gap.contains('\n') {
            return 0;
        }
        let is_regnal_first =
            next.is("i") && (self.is_given_name(end - 1) || last.is("war")) && end - start < 3;
        if self.is_inner_word(end) || is_regnal_first && next.shape == Shape::Capital {
            // "Quill Inc Ada Venn" is two names.
            return usize::from(
                !lists.has(NameWord::LegalForm)
                    || self.lists(end).has(NameWord::LegalForm)
                    || end - start == 1,
            );
        }
        match next.shape {
            Shape::Mark => self.past_mark(start, end),
            Shape::Lower => self.past_small_words(start, end),
            // As in "Apollo 11 landed", and not in "gave Ada 11 books".
            Shape::Number => {
                let ends_phrase = self.tokens.get(end + 1).is_none_or(|after| {
                    after.is_verb(self.text)
                        || !after.has_content()
                            && !self.has_shape(end + 2, Shape::Number)
                            && !after.is("%")
                });
                usize::from(
                    end - start == 1
                        && next.end - next.start <= 2
                        && ends_phrase
                        && !lists.has(NameWord::Month),
                )
            }
            Shape::Capital => 0,
        }
    }

    fn past_mark(&self, start: usize, end: usize) -> usize {
        let (last, mark, after) = (self.tokens[end - 1], self.tokens[end], end + 1);
        let is_tight = self.is_glued(end) && self.is_glued(after);
        let length = if mark.is("-") {
            let is_syllable = self.has_shape(after, Shape::Lower)
                && self.tokens[after].end - self.tokens[after].start <= 5
                && !self.tokens[after].is_verb(self.text)
                && !self.lists(after).has(NameWord::Compound)
                && (!self.is_common(after)
                    || last.end - last.start <= 3
                    || self.is(after + 1, &["-"]));
            (is_tight
                && (self.has_shape(after, Shape::Capital)
                    || self.has_shape(after, Shape::Number)
                    || is_syllable))
                .then_some(2)
        } else if mark.is("'") && is_tight && self.is(after, &["s"]) {
            // "St Mary's College" is one name, and "the League's Tarn Ravens" two.
            let owned = (after + 1..).take(4).take_while(|&at| self.is_inner_word(at)).last();
            let is_short = end - start == 1 || self.lists(start).has(NameWord::Abbreviation);
            let is_namesake = self.is_common(start)
                || self.is_given_name(end - 1)
                || self.lists(start).has(NameWord::Abbreviation);
            owned.filter(|&head| is_short && is_namesake && self.lists(head).is_head()).map(|_| 3)
        } else if mark.is("'") && is_tight {
            (self.has_shape(after, Shape::Capital)
                || !self.is(after, &["ll", "d", "ve", "re", "m"])
                    && self.has_shape(after, Shape::Lower))
            .then_some(2)
        } else if mark.is(".") {
            let is_short = is_initial(last, self.text)
                || self.lists(end - 1).has(NameWord::Abbreviation)
                    && !self.lists(end - 1).has(NameWord::Generation);
            let is_domain = is_tight && self.is(after, &["com", "org", "net"]);
            let goes_on = self.is_inner_word(after)
                || self.is_glued(after) && self.has_shape(after, Shape::Capital);
            if is_short && self.is(after, &["\"", "“"]) {
                self.nickname_at(after).map(|length| 1 + length)
            } else if is_initial(last, self.text)
                && self.has_shape(after, Shape::Lower)
                && self.lists(after).has(NameWord::Particle)
            {
                Some(self.past_small_words(start, after))
                    .filter(|&length| length > 0)
                    .map(|length| 1 + length)
            } else {
                (is_short && goes_on || is_domain).then_some(2)
            }
        } else if mark.is(",") {
            let is_suffix = self.is(after, &["jr", "sr"])
                || self.lists(after).has(NameWord::LegalForm)
                    && !self.is(after, &["co", "corporation", "limited"]);
            (is_suffix && self.has_shape(after, Shape::Capital)).then_some(2)
        } else if mark.is("&") {
            (self.is_name_word(after) && !self.lists(end - 1).has(NameWord::Title)).then_some(2)
        } else {
            self.nickname_at(end)
        };
        length.unwrap_or(0)
    }

    /// The tokens of `"Dick" Cass`.
    fn nickname_at(&self, open: usize) -> Option<usize> {
        let is_quoted = self.is(open, QUOTES) && self.is(open + 2, QUOTES) && !self.is_glued(open);
        let is_bracketed =
            self.is(open, &["("]) && self.is(open + 2, &[")"]) && self.is_given_name(open - 1);
        ((is_quoted || is_bracketed) && self.is_name_word(open + 1) && self.is_inner_word(open + 3))
            .then_some(4)
    }

    fn past_small_words(&self, start: usize, end: usize) -> usize {
        let (word, lists) = (self.tokens[end], self.lists(end - 1));
        let particles = (end..)
            .take(2)
            .take_while(|&at| {
                self.has_shape(at, Shape::Lower) && self.lists(at).has(NameWord::Particle)
            })
            .count();
        if particles > 0 || word.is("d") {
            let mut next = end + particles.max(1);
            next += usize::from(self.is(next, &["-", "'"]) && self.is_glued(next));
            return if self.is_name_word(next) { next + 1 - end } else { 0 };
        }
        let next = end + 1 + usize::from(self.is(end + 1, &["the"]));
        if !self.is_inner_word(next) {
            return 0;
        }
        let is_surname =
            lists.has(NameWord::AlsoSurname) && end - start > 1 && self.is_given_name(start);
        let goes_on = if word.is("of") {
            let is_phrase = self.is_common(end - 1)
                && !lists.has(NameWord::Title)
                && !lists.has(NameWord::Relative)
                && !self.opens(end - 1);
            let takes_of = lists.is_head()
                || lists.has(NameWord::Nobility)
                || lists.has(NameWord::Generation) && !self.is(end - 1, &["jr", "sr"]);
            (takes_of || is_phrase)
                && !is_surname
                && !lists.has(NameWord::Settlement)
                && !lists.has(NameWord::LegalForm)
        } else if word.is_any(&["for", "on"]) {
            lists.is_head()
                && !is_surname
                && self.is_common(next)
                && !self.lists(next).has(NameWord::Title)
        } else if word.is("and") {
            // "Department of Health and Human Services"
            next == end + 1
                && self.is_common(end - 1)
                && self.is_common(next)
                && (start..end).any(|at| self.is(at, &["of", "for", "on"]))
                && !self.lists(next).has(NameWord::Title)
                && !self.lists(next).is_head()
        } else {
            // "Ada the Great"
            word.is("the") && end - start == 1 && self.is_given_name(start) && self.is_common(next)
        };
        if goes_on { next + 1 - end } else { 0 }
    }

    /// Whether any word would have a capital here.
    pub(super) fn opens(&self, at: usize) -> bool {
        let is_opening_quote = || {
            self.is(at - 1, QUOTES)
                && self.is_glued(at)
                && (at == 1 || self.is(at - 2, &[",", ":"]))
        };
        at == 0
            || self.is(at - 1, QUOTES) && self.is(at.wrapping_sub(2), &["."])
            || self.is(at - 1, &[":", ".", "!", "?", "•", "*", "|"])
            || is_opening_quote()
    }

    /// Whether a word has a capital only where it opens a sentence.
    pub(super) fn is_unproven(&self, at: usize) -> bool {
        self.opens(at) && self.words.cases(self.tokens[at])[1] == 0 && !self.is_given_name(at)
    }

    /// Whether the first word of a run is an ordinary one that opens the sentence.
    fn owes_its_capital(&self, run: Range<usize>) -> bool {
        let first = self.tokens[run.start];
        if !self.opens(run.start)
            || self.is_given_name(run.start)
            || is_in_capitals(first, self.text)
            || is_initial(first, self.text)
        {
            return false;
        }
        let word = first.text(self.text);
        let [lower, capitalised] = self.words.cases(first);
        let has_verb_ending =
            word.len() > 5 && ["ing", "ly", "ed"].iter().any(|ending| word.ends_with(ending));
        if (has_verb_ending || first.class() == WordClass::Past) && capitalised <= lower
            || is_adverbial(first)
        {
            return true;
        }
        let is_usual_start = is_impersonal(first)
            || self.lists(run.start).has(NameWord::Title)
            || self.lists(run.start).has(NameWord::TitleModifier);
        let is_quoted =
            run.start > 0 && self.is(run.end + usize::from(self.is(run.end, &[","])), QUOTES);
        let is_part = run.len() > 1
            && (is_usual_start
                || is_quoted
                || self.lists(run.end - 1).is_head()
                || self.is_glued(run.start + 1));
        // A surname such as "Stone" is in lower case more often, but not by far.
        !is_part && lower > capitalised * if run.len() > 1 { 4 } else { 1 }
    }

    /// Whether a word describes the name that follows it, as in "Italian Ada Venn".
    pub(super) fn describes(&self, at: usize) -> bool {
        let token = self.tokens[at];
        !self.is_given_name(at)
            && (self.lists(at).is_sure_head()
                || self.is_common(at)
                    && !self.lists(at).has(NameWord::Abbreviation)
                    && !self.lists(at).has(NameWord::PlaceOpener)
                    && !is_initial(token, self.text)
                    && token.shape == Shape::Capital
                || looks_like_demonym(token, self.text))
    }
}
