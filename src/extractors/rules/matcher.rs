//! Matches a pattern around two given mentions.
//!
//! Each element maps the set of places that are reached so far to the next set, so nothing is ever
//! tried twice: the time is at most the pattern's size times the number of tokens.

use std::cell::OnceCell;
use std::ops::Range;

use super::lists::{Extent, Places, extent};
use super::pattern::{Element, Pattern, Step, Test};
use crate::ingest::corpus::Passage;
use crate::ingest::kb::{Kb, Typed};
use crate::text::structure::{Phrase, Role};
use crate::text::{Shape, Words, is_modifier};

/// The most tokens in one part.
pub const MAX_TOKENS: usize = Places::BITS as usize - 1;

/// A sentence to match.
pub struct Matcher<'a> {
    words: Words<'a>,
    mentions: [Typed<'a>; 2],
    /// Without one, types that only a KB can tell are taken to fit.
    kb: Option<&'a Kb>,
    /// Without one, tags are unknown and every word is taken at face value.
    passage: Option<&'a Passage<'a>>,
    /// A word that a cue withholds does not match, unless the cue is one of these. None heeds no cue.
    spelled: Option<Vec<usize>>,
    /// A token that only a gap may take.
    hidden: Option<usize>,
    tags: OnceCell<Vec<&'a str>>,
}

/// Where a match failed.
#[derive(Clone, Copy)]
pub struct Stop<'p> {
    pub wanted: Wanted<'p>,
    /// The token at which it was wanted.
    pub token: usize,
    /// How many steps had matched that cannot be skipped.
    pub progress: usize,
}

#[derive(Clone, Copy)]
pub enum Wanted<'p> {
    Step(&'p Step),
    SecondSlot,
    /// That of the slot with this place in the text.
    TypeOf(usize),
    /// A mention that is not a possessor, as "Bo" is in "married Bo's sister".
    WholePhrase,
}

impl<'a> Matcher<'a> {
    pub fn of(passage: &'a Passage<'a>, kb: &'a Kb) -> Self {
        let mentions = [0, 1].map(|side| passage.sentence.typed(side));
        Self {
            kb: Some(kb),
            passage: Some(passage),
            spelled: Some(Vec::new()),
            ..Self::bare(passage.words(), mentions)
        }
    }

    pub fn bare(words: Words<'a>, mentions: [Typed<'a>; 2]) -> Self {
        Self {
            words,
            mentions,
            kb: None,
            passage: None,
            spelled: None,
            hidden: None,
            tags: OnceCell::new(),
        }
    }

    pub fn matches(&self, pattern: &Pattern) -> bool {
        let middle = &self.words.tokens[self.words.mentions[0].end..self.words.mentions[1].start];
        let has_trigger =
            |words: &Vec<u64>| middle.iter().any(|token| words.binary_search(&token.word).is_ok());
        middle.len() <= MAX_TOKENS
            && pattern.triggers.as_ref().is_none_or(has_trigger)
            && self.run(pattern).is_ok()
    }

    /// None if it does not match, and else whether it spells every cue that governs the link. It
    /// spells a cue if it cannot match without that token, and then the cue withholds nothing from it.
    pub fn read(&mut self, pattern: &Pattern) -> Option<bool> {
        let spelled = self.spelled.take();
        if !self.matches(pattern) {
            self.spelled = spelled;
            return None;
        }
        let mut cues = self.passage.map(Passage::cues).unwrap_or_default();
        cues.retain(|&cue| {
            self.hidden = Some(cue);
            !self.matches(pattern)
        });
        let link = self.passage.and_then(|passage| passage.link.as_ref());
        let spells = link.is_some_and(|link| link.cues.iter().all(|(_, cue)| cues.contains(cue)));
        (self.spelled, self.hidden) = (Some(cues), None);
        let matches = self.matches(pattern);
        self.spelled = spelled;
        matches.then_some(spells)
    }

    /// The middle comes first, since it rules out the most.
    pub fn run<'p>(&self, pattern: &'p Pattern) -> Result<(), Stop<'p>> {
        let [first, second] = self.words.mentions else { unreachable!("a scene has two mentions") };
        let (middle, total) = (first.end..second.start, self.words.tokens.len());
        let mut progress = 0;
        if middle.len() > MAX_TOKENS {
            return Err(Stop { wanted: Wanted::SecondSlot, token: middle.start, progress });
        }
        let left = first.start.saturating_sub(MAX_TOKENS)..first.start;
        let right = second.end..total.min(second.end + MAX_TOKENS);
        let extent_of = |side: usize| {
            let [before, after] = [[&left, &middle], [&middle, &right]][side];
            extent(self.words, [before.clone(), after.clone()], pattern.slots[side].is_list)
        };
        let first_extent = extent_of(0);
        let reached = self.walk(&pattern.parts[1], &middle, first_extent.ends, &mut progress)?;
        let Extent { starts, ends } = extent_of(1);
        let stop = |wanted, token, progress| Err(Stop { wanted, token, progress });
        if reached & starts == 0 {
            return stop(Wanted::SecondSlot, middle.start + reached.ilog2() as usize, progress);
        }
        let anywhere = Places::MAX >> (MAX_TOKENS - left.len());
        let reached = self.walk(&pattern.parts[0], &left, anywhere, &mut progress)?;
        if reached & first_extent.starts == 0 {
            let last = pattern.parts[0].last().expect("without a step, every place is reached");
            return stop(Wanted::Step(last), first.start.saturating_sub(1), progress);
        }
        self.walk(&pattern.parts[2], &right, ends, &mut progress)?;
        let wants_role =
            pattern.slots[1].types.iter().any(|wanted| Role::named(&wanted.0).is_some());
        if pattern.parts[2].is_empty()
            && !wants_role
            && is_modifier(&self.words.tokens[second.end..])
        {
            return stop(Wanted::WholePhrase, second.end, progress);
        }
        match (0..2).find(|&side| !self.has_type(pattern, side)) {
            Some(side) => stop(Wanted::TypeOf(side), self.words.mentions[side].start, progress + 1),
            None => Ok(()),
        }
    }

    fn has_type(&self, pattern: &Pattern, side: usize) -> bool {
        let types = &pattern.slots[side].types;
        let has_role = |role: Role| {
            let mention = &self.words.mentions[side];
            !mention.is_empty() && Phrase::around(self.words, mention).role == role
        };
        types.is_empty()
            || types.iter().any(|wanted| match self.kb {
                _ if Role::named(&wanted.0).is_some_and(has_role) => true,
                Some(kb) => wanted.fits(self.mentions[side], kb) == Some(true),
                None => {
                    wanted.role().is_some()
                        || wanted.fits(self.mentions[side], &Kb::default()) == Some(true)
                }
            })
    }

    fn walk<'p>(
        &self,
        steps: &'p [Step],
        part: &Range<usize>,
        mut places: Places,
        progress: &mut usize,
    ) -> Result<Places, Stop<'p>> {
        for step in steps {
            let next = self.advance(&step.element, part, places);
            if next == 0 {
                let token = part.start + places.ilog2() as usize;
                return Err(Stop { wanted: Wanted::Step(step), token, progress: *progress });
            }
            *progress += usize::from(next & places != places);
            places = next;
        }
        Ok(places)
    }

    fn advance(&self, element: &Element, part: &Range<usize>, places: Places) -> Places {
        let end: Places = 1 << part.len();
        let passing = |test: &Test, places: Places| {
            each(places & (end - 1))
                .filter(|&place| self.passes(test, part.start + place))
                .fold(0, |all, place| all | 2 << place)
        };
        let at_start = places & Places::from(part.start == 0);
        let at_end = if part.end == self.words.tokens.len() { places & end } else { 0 };
        match element {
            Element::One(test) => passing(test, places),
            Element::Run(test) => {
                let (mut all, mut newest) = (0, passing(test, places));
                while newest != 0 {
                    all |= newest;
                    newest = passing(test, newest) & !all;
                }
                all
            }
            Element::Not(inner) => {
                let others = each(places & (end - 1))
                    .filter(|&place| self.advance(inner, part, 1 << place) == 0);
                others.fold(at_start | at_end, |all, place| all | 2 << place)
            }
            Element::Gap(most) => (0..*most).fold(places, |all, _| all | (all & (end - 1)) << 1),
            Element::Either(all) => all.iter().fold(0, |reached, sequence| {
                let step = |places, element| {
                    Some(self.advance(element, part, places)).filter(|&next| next != 0)
                };
                reached | sequence.iter().try_fold(places, step).unwrap_or(0)
            }),
            Element::Start => at_start,
            Element::End if part.end == self.words.tokens.len() => {
                let is_mark = |&index: &usize| self.words.tokens[index].shape == Shape::Mark;
                let closing_marks = part.clone().rev().take_while(is_mark).count();
                places & !((end >> closing_marks) - 1)
            }
            Element::End => 0,
        }
    }

    fn passes(&self, test: &Test, index: usize) -> bool {
        let token = self.words.tokens[index];
        let is_meant = || {
            let cue = self.passage.and_then(|passage| passage.cue_over(index));
            cue.zip(self.spelled.as_ref()).is_none_or(|(cue, spelled)| spelled.contains(&cue))
        };
        match test {
            _ if self.hidden == Some(index) => false,
            Test::Words(words) => words.binary_search(&token.word).is_ok() && is_meant(),
            Test::Prefix(start) => {
                let mut letters = token.text(self.words.text).chars().flat_map(char::to_lowercase);
                start.chars().all(|wanted| letters.next() == Some(wanted)) && is_meant()
            }
            Test::Tag { name, is_prefix } => self.passage.is_some_and(|passage| {
                let tag = self.tags.get_or_init(|| passage.tags())[index];
                if *is_prefix { tag.starts_with(name) } else { tag == name }
            }),
            Test::Capitalised => token.shape == Shape::Capital,
            Test::Number => token.shape == Shape::Number,
            Test::Word => token.shape != Shape::Mark,
        }
    }
}

fn each(mut places: Places) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (places != 0).then(|| places.trailing_zeros() as usize);
        places &= places.wrapping_sub(1);
        place
    })
}
