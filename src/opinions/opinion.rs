//! An opinion as it is published: one holder's view of one target, in one sentence.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use super::wording::Stance;
use crate::ingest::kb::{Kb, Labels};
use crate::model::prediction::Evidence;
use crate::opinions::RELATIONS;
use crate::util::inert_cell;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Opinion {
    /// None for the document's author.
    pub holder: Option<String>,
    pub target: String,
    /// From -1 to 1. Its size is the strength.
    pub polarity: f64,
    pub expression: String,
    /// What the holder says or believes.
    pub claim: Option<String>,
    pub probability: f64,
    /// Its subject is the holder, or for an author the expression.
    pub evidence: Evidence,
}

impl Opinion {
    /// Notes what to call its holder and its target.
    pub fn add_labels(&self, kb: &Kb, labels: &mut Labels) {
        match &self.holder {
            Some(holder) => self.evidence.add_labels([holder, &self.target], kb, labels),
            None => labels.add_entity(
                kb,
                &self.target,
                Some(&self.evidence.slice(self.evidence.object)),
            ),
        }
    }

    pub(super) fn new(
        holder: Option<&str>,
        target: &str,
        stance: Stance,
        probability: f64,
        evidence: Evidence,
    ) -> Self {
        Self {
            holder: holder.map(String::from),
            target: target.into(),
            polarity: (f64::from(stance.value) * 100.0)
                .round()
                .abs()
                .max(1.0)
                .copysign(stance.value.into())
                / 100.0,
            expression: evidence.text[stance.expression].trim().into(),
            claim: stance.claim.map(|(bytes, is_denied)| {
                [if is_denied { "it is not true that " } else { "" }, &evidence.text[bytes]]
                    .concat()
            }),
            probability,
            evidence,
        }
    }

    /// Takes the class for which a screen turns it into its opposite, if one does.
    pub(super) fn reversed_by(mut self, class: Option<&str>) -> Self {
        if let Some(class) = class {
            self.polarity = -self.polarity;
            self.evidence.found_by.push(format!("screen {class}"));
        }
        self
    }

    pub fn relation(&self) -> &'static str {
        RELATIONS[usize::from(self.polarity > 0.0)]
    }

    /// What tells the document from others, and so its author.
    pub fn document(&self) -> String {
        let source = &self.evidence.source;
        match [&source.url, &source.document] {
            [url, _] if !url.is_empty() => url.clone(),
            [_, id] if !id.is_empty() => format!("{}#{id}", source.file),
            _ => format!("{}:{}", source.file, source.line),
        }
    }

    pub fn holder_id(&self) -> String {
        self.holder
            .clone()
            .unwrap_or_else(|| format!("author:{}", self.document().replace(char::is_control, " ")))
    }

    /// From the surest down.
    pub fn sort(all: &mut [Self]) {
        all.sort_by(|a, b| {
            let [first, second] =
                [a, b].map(|opinion| (&opinion.holder, &opinion.target, &opinion.evidence.text));
            b.probability.total_cmp(&a.probability).then_with(|| first.cmp(&second))
        });
    }
}

/// Its first five columns are those of facts.
pub fn write_opinions(all: &[Opinion], out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "relation\tsubject\tobject\tprobability\taccepted\tstrength\texpression\tclaim\tsource\tsentence"
    )?;
    all.iter().try_for_each(|opinion| {
        let Opinion { target, probability, polarity, evidence, .. } = opinion;
        let source = format!("{}:{}", evidence.source.file, evidence.source.line);
        let texts = [
            &opinion.expression,
            opinion.claim.as_deref().unwrap_or_default(),
            &source,
            &evidence.text,
        ]
        .map(inert_cell);
        writeln!(
            out,
            "{}\t{}\t{target}\t{probability:.6}\ttrue\t{:.2}\t{}",
            opinion.relation(),
            opinion.holder_id(),
            polarity.abs(),
            texts.join("\t")
        )
    })
}
