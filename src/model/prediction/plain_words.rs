//! Says in plain sentences what the text, the verifier and the KB do for a fact.

use super::explanation::{Explanation, SentencePart};
use super::probability::Basis;

/// Longer wordings are not quoted.
const MAX_WORDS_QUOTED: usize = 8;
/// The log-odds from which the KB's hints are worth a mention.
const NOTABLE: f32 = 0.5;

impl Explanation {
    /// `relation` is its name, and `sentences` counts all that mention both entities.
    pub fn in_plain_words(&self, relation: &str, sentences: usize) -> Vec<String> {
        let Some(clearest) = self.sentences.first().filter(|part| !part.findings.is_empty()) else {
            return Vec::new();
        };
        let which = match sentences {
            0 | 1 => "The one sentence that mentions both".into(),
            count => format!("The clearest of the {count} sentences that mention both"),
        };
        let of_text = format!("{which} {}.", self.what_it_does(clearest, relation));
        [Some(of_text), self.of_verifier(), self.of_links(), self.of_kinds(), self.of_kb()]
            .into_iter()
            .flatten()
            .collect()
    }

    fn what_it_does(&self, clearest: &SentencePart, relation: &str) -> String {
        let matched = clearest.findings.iter().find(|finding| !finding.is_weighted);
        if let (Basis::Claimed { .. }, Some(reason)) =
            (self.prediction.basis, matched.and_then(|finding| finding.reasons.first()))
        {
            return format!("matches the {}", reason.text);
        }
        let surest =
            clearest.findings.iter().map(|finding| finding.probability).fold(0.0, f32::max);
        let how = match surest {
            ..0.3 => "only a little like",
            ..0.7 => "fairly like",
            _ => "much like",
        };
        let pieces = clearest.sentence.pieces();
        let between = pieces[2].trim();
        let likeness =
            format!("reads {how} the sentences that state “{relation}” for facts in the KB");
        if between.contains(char::is_alphabetic)
            && between.split_whitespace().count() <= MAX_WORDS_QUOTED
        {
            format!("joins them with “{between}”, and {likeness}")
        } else {
            likeness
        }
    }

    fn of_verifier(&self) -> Option<String> {
        let (hypothesis, chance) = self.implied.as_ref()?;
        let finds = match chance {
            ..0.3 => "does not find that the text implies",
            ..0.9 => "is unsure whether the text implies",
            _ => "finds that the text implies",
        };
        Some(format!("The verifier {finds} “{hypothesis}”"))
    }

    fn of_links(&self) -> Option<String> {
        (self.link_chance < 1.0).then(|| {
            format!(
                "The chance that both mentions are linked to the right entities is {:.2}.",
                self.link_chance
            )
        })
    }

    fn of_kinds(&self) -> Option<String> {
        (self.kinds_factor < 1.0 && self.prediction.basis == Basis::Stacked).then(|| format!("The KB's facts seldom have mentions of these types, which multiplies its chance by {:.2}.", self.kinds_factor))
    }

    fn of_kb(&self) -> Option<String> {
        let hints = match self.all_hints {
            Some(NOTABLE..) => "What else the KB knows of the two speaks for it",
            Some(adds) if adds <= -NOTABLE => "What else the KB knows of the two speaks against it",
            Some(_) => "What else the KB knows of the two changes little",
            None => {
                return Some(format!(
                    "The KB's lack of this fact {}.",
                    self.absence.as_ref()?.weight
                ));
            }
        };
        Some(match &self.absence {
            Some(absence) if !self.in_kb => {
                format!("{hints}, and its lack of this fact {}.", absence.weight)
            }
            _ => format!("{hints}."),
        })
    }
}
