//! What all the verdicts on one fact come to.

use serde::{Deserialize, Serialize};

use super::verdict::{Answer, Flaw, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Right,
    Wrong,
    Unsure,
    /// One reviewer says right, and another wrong.
    Disputed,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Right => "right",
            Self::Wrong => "wrong",
            Self::Unsure => "unsure",
            Self::Disputed => "disputed",
        }
    }
}

/// The verdicts on a fact that were not taken back, oldest first.
#[derive(Default)]
pub struct Consensus<'a>(pub(super) Vec<&'a Verdict>);

impl<'a> Consensus<'a> {
    pub(super) fn add(&mut self, verdict: &'a Verdict) {
        if verdict.answer != Answer::Undone {
            self.0.retain(|earlier| earlier.id.is_empty() || earlier.id != verdict.id);
            self.0.push(verdict);
        } else if let Some(place) =
            self.0.iter().rposition(|earlier| earlier.reviewer == verdict.reviewer)
        {
            self.0.remove(place);
        }
    }

    /// Each reviewer's last right or wrong since the fact was last settled. A later "unsure" undoes nothing.
    pub fn deciding(&self) -> Vec<&'a Verdict> {
        let settled = self.0.iter().rposition(|verdict| verdict.settles()).unwrap_or(0);
        let mut deciding: Vec<&Verdict> = Vec::new();
        for &verdict in self.0[settled..].iter().filter(|verdict| verdict.is_decisive()) {
            deciding.retain(|earlier| earlier.reviewer != verdict.reviewer);
            deciding.push(verdict);
        }
        deciding
    }

    pub fn status(&self) -> Status {
        let deciding = self.deciding();
        let has = |answer| deciding.iter().any(|verdict| verdict.answer == answer);
        match (has(Answer::Right), has(Answer::Wrong)) {
            (true, true) => Status::Disputed,
            (true, false) => Status::Right,
            (false, true) => Status::Wrong,
            (false, false) => Status::Unsure,
        }
    }

    /// The verdict that stands for them all.
    pub fn last(&self) -> &'a Verdict {
        self.deciding().pop().or(self.0.last().copied()).expect("a consensus has a verdict")
    }

    pub(super) fn blames_link(&self) -> bool {
        self.deciding().iter().any(|verdict| verdict.reason == Some(Flaw::Link))
    }

    /// Such as "Ada says right, and Bo says wrong".
    pub fn positions(&self) -> String {
        let position = |verdict: &Verdict| {
            let reviewer = match verdict.reviewer.as_str() {
                "" => "a nameless reviewer",
                name => name,
            };
            let answer = match (verdict.answer, verdict.reason) {
                (Answer::Right, _) => "right",
                (_, Some(Flaw::Link)) => "a link is wrong",
                _ => "wrong",
            };
            format!("{reviewer} says {answer}")
        };
        Vec::from_iter(self.deciding().into_iter().map(position)).join(", and ")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn verdict(reviewer: u8, answer: Answer) -> Verdict {
        let item = r#"{"relation": "r", "subject": "s", "object": "o"}"#;
        Verdict::now(serde_json::from_str(item).unwrap(), answer, reviewer.to_string())
    }

    proptest! {
        #![proptest_config(crate::util::testing::seeded(256))]

        #[test]
        fn nobody_else_can_make_a_fact_right_that_one_reviewer_marks_wrong(
            others in prop::collection::vec((1..4u8, 0..4usize), 0..12),
            place in 0..12usize,
        ) {
            let answers = [Answer::Right, Answer::Wrong, Answer::Unsure, Answer::Undone];
            let mut all: Vec<Verdict> =
                others.into_iter().map(|(reviewer, answer)| verdict(reviewer, answers[answer])).collect();
            all.insert(place.min(all.len()), verdict(0, Answer::Wrong));
            let mut consensus = Consensus::default();
            all.iter().for_each(|verdict| consensus.add(verdict));
            prop_assert!(matches!(consensus.status(), Status::Wrong | Status::Disputed));
        }
    }
}
