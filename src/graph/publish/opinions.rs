//! Describes opinions in the Marl vocabulary.

use std::io::{self, Write};

use oxigraph::model::vocab::{rdf, rdfs, xsd};
use oxigraph::model::{Literal, NamedNode};

use super::graphs::Quads;
use super::vocabulary::{fm, marl, prov};
use crate::opinions::Opinion;

impl<W: Write> Quads<'_, W> {
    pub(super) fn opinion(&mut self, opinion: &Opinion) -> io::Result<()> {
        let (iris, activity) = (self.run.iris, self.activity.clone());
        let Opinion { target, polarity, probability, evidence, .. } = opinion;
        let node = iris
            .hashed("opinion", &[opinion.relation(), &opinion.holder_id(), target, &evidence.text]);
        let holder = match &opinion.holder {
            Some(id) => iris.entity(id),
            None => {
                let author = iris.hashed("author", &[&opinion.document()]);
                self.add(&author, rdf::TYPE, fm::AUTHOR)?;
                self.add_text(
                    &author,
                    rdfs::LABEL,
                    &format!("the author of {}", opinion.document()),
                )?;
                author
            }
        };
        self.add(&node, rdf::TYPE, marl::OPINION)?;
        self.add(&node, fm::HOLDER, &holder)?;
        self.add(&node, marl::DESCRIBES_OBJECT, &iris.entity(target))?;
        self.add(
            &node,
            marl::HAS_POLARITY,
            if *polarity > 0.0 { marl::POSITIVE } else { marl::NEGATIVE },
        )?;
        for (predicate, number) in [
            (marl::POLARITY_VALUE, format!("{polarity:.2}")),
            (fm::STRENGTH, format!("{:.2}", polarity.abs())),
            (marl::ALGORITHM_CONFIDENCE, format!("{probability:.6}")),
        ] {
            self.add(&node, predicate, &Literal::new_typed_literal(number, xsd::DECIMAL))?;
        }
        self.add_text(&node, marl::OPINION_TEXT, &evidence.text)?;
        self.add_text(&node, fm::EXPRESSION, &opinion.expression)?;
        self.add_text(&node, fm::CLAIM, opinion.claim.as_deref().unwrap_or_default())?;
        self.add(&node, prov::WAS_GENERATED_BY, &activity)?;
        let sentence = NamedNode::new_unchecked(format!("{}-1", node.as_str()));
        self.add(&node, marl::EXTRACTED_FROM, &sentence)?;
        self.add(&node, prov::WAS_DERIVED_FROM, &sentence)?;
        self.add(&sentence, rdf::TYPE, fm::EVIDENCE)?;
        self.evidence(&sentence, evidence, 1)
    }
}
