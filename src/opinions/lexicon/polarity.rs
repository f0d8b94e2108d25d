//! Reads a word's polarity in its context: negation, degree, and "but".

use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::degree::DEGREE;
use super::{Lexicon, spellings};
use crate::text::english::cues::NEGATORS;
use crate::text::english::opinion_words::{OpinionUse, PASS_NEGATION_ON, SHIFTERS};
use crate::text::factuality::Scope;
use crate::text::{Doubt, Shape, Words};

/// "Not good" is less bad than "bad", and "not bad" still less good than "good".
const NEGATED_PRAISE: f32 = -0.7;
const NEGATED_BLAME: f32 = -0.5;
/// What is left of a word that "but" follows or "although" leads.
const CONCEDED: f32 = 0.3;
/// The tokens that a negation reaches over, unless it takes in a whole clause.
const NEGATION_REACH: usize = 6;

static SHIFTER: LazyLock<FxHashSet<u64>> = LazyLock::new(|| {
    SHIFTERS.split(' ').flat_map(spellings).map(|spelling| spelling[0].word).collect()
});

/// An entry of the lexicon in a sentence.
#[derive(Clone, Debug)]
pub struct Expression {
    pub tokens: Range<usize>,
    /// Where it starts with its negation and its degree.
    pub start: usize,
    pub usage: OpinionUse,
    /// Its score in the lexicon, and in this context.
    pub prior: f32,
    pub value: f32,
    pub sureness: f32,
    pub is_conceded: bool,
    /// The cues over it that do not reverse it, each with its first token.
    pub hedges: Vec<(Doubt, usize)>,
}

impl Expression {
    pub fn is_reversed(&self) -> bool {
        self.prior * self.value < 0.0
    }

    fn weight(&self) -> f32 {
        if self.is_conceded { CONCEDED * self.value } else { self.value }
    }
}

/// What several expressions come to, from -1 to 1, and the one that weighs most on that side.
pub fn balance<'a>(
    all: impl Iterator<Item = &'a Expression> + Clone,
) -> Option<(f32, &'a Expression)> {
    let scale = if all.clone().all(|expression| expression.is_conceded) { CONCEDED } else { 1.0 };
    let sum = all.clone().map(Expression::weight).sum::<f32>() / scale;
    let agreeing = all.filter(|expression| expression.value * sum > 0.0);
    let leading = agreeing.max_by(|a, b| a.weight().abs().total_cmp(&b.weight().abs()))?;
    Some((sum.clamp(-1.0, 1.0), leading))
}

impl Lexicon {
    /// In the order of the text. Those in a mention or a name are left out. `scopes` are those of the words.
    pub fn expressions(&self, words: Words, scopes: &[Scope]) -> Vec<Expression> {
        let (mut found, mut index) = (Vec::new(), 0);
        while index < words.tokens.len() {
            let entry = self.entry_at(&words.tokens[index..], words.text).filter(|entry| {
                (index..index + entry.words.len()).all(|at| !words.in_mention(at))
                    && !is_in_name(words, index)
            });
            let end = index + entry.map_or(1, |entry| entry.words.len());
            found.extend(entry.map(|entry| Expression {
                tokens: index..end,
                start: index,
                usage: entry.usage,
                prior: entry.score,
                value: entry.score,
                sureness: entry.sureness,
                is_conceded: false,
                hedges: Vec::new(),
            }));
            index = end;
        }
        if !found.is_empty() {
            found.iter_mut().for_each(|expression| grade(expression, words));
            scopes.iter().for_each(|scope| govern(scope, &mut found, words));
            concede(&mut found, words);
        }
        found
    }
}

/// As "Great" is in "Great Lakes". A headline has capitals throughout, and a shout has only those.
fn is_in_name(words: Words, index: usize) -> bool {
    let token = words.tokens[index];
    let is_headline = || {
        let mut near = words.tokens[index.saturating_sub(8)..].iter().take(16);
        near.all(|token| token.shape != Shape::Lower || token.end - token.start < 4)
            && words.mentions.iter().any(|mention| mention.end == index)
    };
    token.shape == Shape::Capital
        && token.text(words.text).contains(char::is_lowercase)
        && (!words.opens(index) || words.plain(index + 1).is_some() && words.is_name(index + 1))
        && !words.is(index + 1, &["-"])
        && !is_headline()
}

fn grade(expression: &mut Expression, words: Words) {
    while let Some(factor) =
        words.before(expression.start, 1).and_then(|token| DEGREE.get(&token.word))
        && expression.tokens.start - expression.start < 3
    {
        (expression.value, expression.start) =
            ((expression.value * factor).clamp(-1.0, 1.0), expression.start - 1);
    }
    let is_shifter = |&places: &usize| {
        words.before(expression.start, places).is_some_and(|token| SHIFTER.contains(&token.word))
            && !words.follows(expression.start - places, NEGATORS)
    };
    if let Some(places) = (1..=2).find(is_shifter)
        && !expression.usage.judges()
    {
        reverse(expression, expression.start - places);
    } else if expression.start > 1 && is_denial(words, expression.start - 2) {
        reverse(expression, expression.start - 2);
    }
}

/// Whether "far from" or "anything but" starts here.
pub fn is_denial(words: Words, at: usize) -> bool {
    [["far", "from"], ["anything", "but"]]
        .iter()
        .any(|phrase| words.is(at, &phrase[..1]) && words.is(at + 1, &phrase[1..]))
}

fn reverse(expression: &mut Expression, cue: usize) {
    let factor = if expression.prior > 0.0 { NEGATED_PRAISE } else { NEGATED_BLAME };
    expression.value = expression.prior * if expression.is_reversed() { -factor } else { factor };
    expression.start = expression.start.min(cue);
}

/// A negation takes the first expression in its scope, and those that "or" joins to it.
fn govern(scope: &Scope, all: &mut [Expression], words: Words) {
    // "Never failed to" is a yes.
    let is_refusal = |at: usize| words.is(at, &["fail", "fails", "failed"]);
    if is_refusal(scope.cue.start) && words.follows(scope.cue.start, NEGATORS)
        || words.is(scope.cue.start, NEGATORS) && is_refusal(scope.cue.end)
    {
        return;
    }
    let mut last = None;
    let first = all.partition_point(|expression| expression.tokens.end <= scope.reach().start);
    for expression in
        all[first..].iter_mut().take_while(|expression| expression.tokens.start < scope.reach().end)
    {
        let (start, word) = (expression.tokens.start, expression.tokens.end - 1);
        // "To back" and "not like" start with their cue.
        if !(scope.covers(start) || scope.cue.contains(&start) && scope.covers(word)) {
            continue;
        }
        let is_near = scope.clausal || start < scope.cue.end + NEGATION_REACH;
        // In "did not send troops to support", the support is neither given nor refused.
        let is_other = |at: usize| {
            words.plain(at).is_some_and(|token| {
                token.is_content_word()
                    && !token.is_adverb(words.text)
                    && !token.is_any(PASS_NEGATION_ON)
            })
        };
        let is_indirect = expression.usage == OpinionUse::Act
            && !scope.clausal
            && last.is_none()
            && (scope.cue.end..expression.start).any(is_other);
        if !scope.doubt.reverses() || is_indirect {
            expression.hedges.push((scope.doubt, scope.cue.start));
        } else if last.map_or(is_near, |end| start <= end + 3 && words.is(end, &["or"])) {
            reverse(expression, if is_near && !scope.clausal { scope.cue.start } else { start });
            last = Some(expression.tokens.end);
        }
    }
}

fn concede(all: &mut [Expression], words: Words) {
    let is_contrast =
        |&at: &usize| words.is(at, &["but", "yet"]) && !words.follows(at, &["anything"]);
    let last_but = (0..all[all.len() - 1].tokens.start).rfind(is_contrast);
    let (mut in_concession, mut next) = (false, 0);
    for expression in all {
        for at in next..expression.tokens.start {
            in_concession = words.is(at, &["although", "though", "despite"])
                || in_concession && !words.is(at, &[",", ";", "."]);
        }
        next = expression.tokens.start;
        expression.is_conceded = in_concession || last_but.is_some_and(|but| next < but);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Analysis;

    fn polarity(text: &str) -> f32 {
        let analysis = Analysis::of(text, &[]);
        let all = Lexicon::default().expressions(analysis.words(), analysis.scopes());
        balance(all.iter()).map_or(0.0, |(score, _)| score)
    }

    #[test]
    fn context_orders_the_polarity() {
        let ascending = [
            "it is very bad",
            "it is bad",
            "it is not good",
            "it is by the Great Lakes",
            "it is not bad",
            "it is somewhat good",
            "it is good",
            "it is really good",
        ];
        assert!(
            ascending.map(polarity).is_sorted_by(|a, b| a < b),
            "{:?}",
            ascending.map(polarity)
        );
    }

    #[test]
    fn negation_has_a_scope_and_but_has_the_last_word() {
        for text in [
            "it is not cheap, and it is wonderful",
            "it is not only good",
            "it is awful to look at but good",
            "although it is ugly, it is nice",
            "it is neither dull nor silly",
        ] {
            assert!(polarity(text) > 0.0, "{text}");
        }
        for text in
            ["it is brilliant but dull", "i do not think that it is good", "never good or wise"]
        {
            assert!(polarity(text) < 0.0, "{text}");
        }
    }
}
