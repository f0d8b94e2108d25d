//! Gives a report the names of all that it mentions.

use super::Report;
use crate::ingest::kb::{Kb, Labels};

impl Report {
    #[must_use]
    pub fn labelled(self, kb: &Kb) -> Self {
        let mut labels = Labels::of_relations(kb);
        let examples = self.relations.iter().flat_map(|relation| &relation.examples);
        examples.chain(&self.conflicts.examples).for_each(|fact| fact.add_labels(kb, &mut labels));
        for relation in &self.relations {
            let illustrations = &relation.illustrations;
            for mistake in
                illustrations.false_positives.iter().chain(&illustrations.false_negatives)
            {
                mistake.sentence.add_labels([&mistake.subject, &mistake.object], kb, &mut labels);
            }
        }
        for opinion in self.opinions.iter().flat_map(|opinions| &opinions.examples) {
            opinion.add_labels(kb, &mut labels);
        }
        self.verdicts.add_labels(kb, &mut labels);
        Self { labels, ..self }
    }
}
