//! The opinions of a document's author, which are found while the document is read.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::wording::Stance;
use super::wording::claims::is_reporting;
use super::wording::judgements::{Judgement, is_own_act};
use crate::ingest::corpus::{AnalysedDocument, DocumentStage, Excerpt, LinkContext, StageOutput};
use crate::opinions::lexicon::Lexicon;
use crate::opinions::wording::judgements;
use crate::text::english::opinion_grammar::SPEAKERS;
use crate::text::english::opinion_words::OpinionUse;
use crate::text::{Analysis, Shape, Token, Words, tokens_at};
use crate::util::packing::pack;
use crate::util::{hash, literal_parts};

/// Reference works use the milder words without meaning to judge.
const UNATTRIBUTED: f32 = 1.05;
/// An opinion is published from these log-odds up, as a claim is.
const SURE_ENOUGH: f32 = 0.0;

/// The finding of an excerpt.
#[derive(Serialize, Deserialize)]
pub(super) struct AuthorStance {
    pub stance: Stance,
    /// The bytes of the word that weighs most.
    pub leading: Range<usize>,
}

/// Whether the sentence gives someone else's words.
fn is_reported(words: Words, target: &Range<usize>) -> bool {
    let count = |marks: &[&str], end: usize| (0..end).filter(|&at| words.is(at, marks)).count();
    let [before, all] = [target.start, words.tokens.len()].map(|end| count(&["\"", "“", "”"], end));
    let is_quoted = before % 2 == 1 || all % 2 == 1 || count(&["`", ":"], target.start) > 0;
    let reports = |at: usize| {
        (is_reporting(words, at)
            || words.is(
                at,
                &[
                    "quoted",
                    "commented",
                    "called",
                    "ruled",
                    "pointed",
                    "noted",
                    "opinion",
                    "view",
                    "felt",
                ],
            ))
            && !words.follows(at, &["i", "we", "my", "our"])
            && !(words.follows(at, &["not"])
                && words.before(at, 3).is_some_and(|token| token.is_any(SPEAKERS)))
    };
    // "That B is a fraud" hangs on some verb or noun, whose subject holds it.
    let is_embedded = (target.start.saturating_sub(3)..target.start).any(|at| {
        words.is(at, &["that"])
            && at > 0
            && !is_reporting(words, at - 1)
            && words.tokens[at - 1].has_content()
            && at + 1 == target.start
    });
    let is_for_other = words.is(0, &["for", "to"]) && words.is_name(1) && target.start > 1;
    is_quoted || is_embedded || is_for_other || (0..words.tokens.len()).any(reports)
}

/// The author's opinion of one mention.
fn stance(lexicon: &Lexicon, analysis: &Analysis, target: Range<usize>) -> Option<AuthorStance> {
    let (text, all) = (analysis.text, &analysis.tokens);
    let target = &tokens_at(all, target);
    let words = Words { text, tokens: all, mentions: std::slice::from_ref(target) };
    let expressions = lexicon.expressions(words, analysis.scopes());
    let own_act = expressions.iter().find(|expression| is_own_act(words, target, expression));
    let Judgement { value, leading } = own_act
        .and_then(|expression| Judgement::of(&[expression]))
        .or_else(|| judgements::about(words, target, &expressions))?;
    let is_name = all[target.clone()].iter().any(|token| token.shape == Shape::Capital)
        || !text.contains(char::is_uppercase);
    // "A great power" describes more than it judges.
    let next = [0, 1].map(|places| words.plain(leading.tokens.end + places));
    let describes = next[0].is_some_and(Token::has_content);
    let is_mild = own_act.is_none()
        && match leading.usage {
            OpinionUse::Unknown if describes => leading.sureness < 0.8,
            _ if leading.sureness < 0.6 => next[0].is_some_and(|token| token.shape != Shape::Mark),
            _ => {
                describes
                    && (0.0..0.8).contains(&leading.value)
                    && next[1].is_some_and(|token| token.shape != Shape::Mark)
            }
        };
    let doubts = 1 + u8::from(!is_name) + u8::from(is_mild);
    let cost = UNATTRIBUTED * f32::from(doubts - u8::from(own_act.is_some()));
    let bytes = all[leading.tokens.start].start as usize..all[leading.tokens.end - 1].end as usize;
    (!is_reported(words, target)).then(|| AuthorStance {
        stance: Stance::of(words, leading, value, cost, None),
        leading: bytes,
    })
}

/// Keeps an excerpt for each mention that the author judges.
pub struct AuthorOpinions(pub Lexicon);

impl AuthorOpinions {
    /// A quick test, which most sentences fail.
    fn may_judge(&self, Analysis { text, tokens, .. }: &Analysis) -> bool {
        let mut uses = self.0.uses(tokens, text).peekable();
        uses.peek().is_some()
            && (uses.any(OpinionUse::judges) || tokens.iter().any(|token| token.is_any(SPEAKERS)))
    }
}

impl DocumentStage for AuthorOpinions {
    fn fingerprint(&self) -> String {
        format!("opinions {:016x}", hash::bytes(&pack(&self.0)))
    }

    fn read(&self, document: &AnalysedDocument, output: &mut StageOutput) {
        for sentence in &document.sentences {
            if sentence.links.is_empty() || !self.may_judge(&sentence.analysis) {
                continue;
            }
            for &link in sentence.links.iter().filter(|link| literal_parts(link.entity).is_none()) {
                let LinkContext { analysis, link, offset } = sentence.context_of(link);
                let found = stance(&self.0, &analysis, link.bytes());
                if let Some(found) = found.filter(|found| found.stance.log_odds >= SURE_ENOUGH) {
                    output.excerpts.push(Excerpt {
                        text: analysis.text.into(),
                        offset,
                        mention: link.map(String::from),
                        source: sentence.source.map(String::from),
                        finding: pack(&found),
                    });
                }
            }
        }
    }
}
