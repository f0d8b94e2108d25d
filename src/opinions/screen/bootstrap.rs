//! Trains a subjectivity screen without labels, after Wiebe and Riloff (2005).

use super::trainer::Examples;
use super::{FeatureSettings, Screen, ScreenError};
use crate::opinions::lexicon::{Expression, Lexicon};
use crate::text::Analysis;
use crate::text::english::opinion_words::OpinionUse;
use crate::util::Progress;

const CLASSES: [&str; 2] = ["objective", "subjective"];
/// The lexicon is sure of a sentence whose judging words have this much strength together.
const SURE: f32 = 0.7;
const MIN_SENTENCES: usize = 30;
const MAX_PER_CLASS: usize = 20_000;
/// Most sentences without a known word are objective, and a first model tells which.
const CANDIDATES_PER_KEPT: usize = 3;

/// The sentence without its words of opinion, and whether it is subjective, if the lexicon is sure.
fn judged(text: &str, lexicon: &Lexicon) -> Option<(String, bool)> {
    let analysis = Analysis::of(text, &[]);
    let (all, found) = (&analysis.tokens, lexicon.expressions(analysis.words(), analysis.scopes()));
    let judges = |expression: &&Expression| {
        expression.usage.judges() && expression.usage != OpinionUse::Deed
    };
    let strength: f32 = found.iter().filter(judges).map(|expression| expression.prior.abs()).sum();
    let (mut rest, mut start) = (String::new(), 0);
    for expression in found.iter().filter(judges) {
        rest.push_str(&text[start..all[expression.tokens.start].start as usize]);
        start = all[expression.tokens.end - 1].end as usize;
    }
    (all.len() > 3 && (strength >= SURE || strength == 0.0))
        .then(|| (rest + &text[start..], strength > 0.0))
}

/// Also returns how many sentences of each class it learned from. The sentences must be in random order.
pub fn bootstrap(
    sentences: &[&str],
    feature_settings: FeatureSettings,
    seed: u64,
    progress: &dyn Progress,
) -> Result<(Screen, usize), ScreenError> {
    let (mut subjective, mut others) = (Vec::new(), Vec::new());
    for &text in sentences {
        match judged(text, &feature_settings.lexicon) {
            Some((rest, true)) if subjective.len() < MAX_PER_CLASS => subjective.push((text, rest)),
            Some((_, false)) if others.len() < CANDIDATES_PER_KEPT * MAX_PER_CLASS => {
                others.push(text)
            }
            _ => {}
        }
    }
    let count = subjective.len().min(others.len());
    if count < MIN_SENTENCES {
        return Err(ScreenError::Unfit(format!(
            "the lexicon is sure of {} subjective and {} objective sentences, and a screen needs {MIN_SENTENCES} of each; give more text, or a lexicon of its words",
            subjective.len(),
            others.len()
        )));
    }
    others.truncate(CANDIDATES_PER_KEPT * count);
    let examples = |objective: &[&str], subjective: Vec<&str>| {
        let targets = [vec![0.0; objective.len()], vec![1.0; subjective.len()]].concat();
        Examples::new(
            &[objective, &subjective].concat(),
            targets,
            CLASSES.len(),
            &feature_settings,
            seed,
            progress,
        )
    };
    // With the lexicon's words left in, a model would learn those and nothing else.
    let blanked = || subjective[..count].iter().map(|(_, blanked)| blanked.as_str());
    let first = examples(&others, blanked().collect())?.held_out();
    let mut ranked: Vec<(f32, &str)> = first.iter().map(|output| output.0[1]).zip(others).collect();
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    let ranked: Vec<&str> = ranked.into_iter().map(|(_, text)| text).collect();
    let whole = subjective[..count].iter().map(|&(text, _)| text);
    let both = whole
        .zip(blanked())
        .enumerate()
        .map(|(at, versions)| if at % 2 == 0 { versions.0 } else { versions.1 });
    let weights = examples(&ranked[..count], both.collect())?.fit(|_| true);
    Ok((Screen { feature_settings, classes: CLASSES.map(String::from).into(), weights }, count))
}
