//! Puts a feature into words.

use super::kind::Kind;
use crate::ingest::corpus::Passage;
use crate::text::Shape;

/// What a description is for.
#[derive(Clone, Copy)]
pub enum Naming {
    /// One sentence, whose mentions and names it quotes.
    AsWritten,
    /// Every sentence with the feature. `reversed` means that the later mention is the subject.
    ByRole { reversed: bool },
}

impl Kind {
    fn description(self) -> &'static str {
        use Kind::*;
        match self {
            Length => "the distance between the mentions",
            MiddleWord | MiddleStem | AfterFirst | BeforeSecond => "between the mentions",
            Bigram | Trigram | Pattern | Edges | Frame => "the phrase",
            Skeleton => "the build of the words between the mentions",
            Left | LeftWord => "before the mentions,",
            Right | RightWord => "after the mentions,",
            MentionWord | MentionHead | MentionStem | EitherMention => "a mention's word",
            MentionEnding => "the ending of",
            MentionShape => "a mention's capitals and digits",
            HeadAndLink => "a mention's word with its link",
            Types => "the mentions' types",
            Typed => "the mentions' types with",
            Tags => "the parts of speech",
            Doubt => "the cue",
            Role => "the parts that the mentions play in their phrases",
            Governor => "a mention's phrase, with the words that it hangs on",

            Clauses => "the verbs, clauses and names between the mentions",
        }
    }

    fn is_about_a_mention(self) -> bool {
        use Kind::*;
        matches!(
            self,
            MentionWord | MentionHead | MentionStem | EitherMention | MentionEnding | HeadAndLink
        )
    }

    /// Whether any name or number gives the same feature.
    fn takes_shapes(self) -> bool {
        use Kind::*;
        !matches!(self, MiddleWord | LeftWord | RightWord)
    }
}

/// `tokens` are those that the feature was made of. One past the last stands for the sentence's edge.
pub(super) fn describe(
    kind: Kind,
    mut tokens: Vec<usize>,
    passage: &Passage,
    naming: Naming,
) -> String {
    let is_at_edge = tokens.iter().any(|&token| token >= passage.tokens.len());
    tokens.retain(|&token| token < passage.tokens.len());
    tokens.sort_unstable();
    tokens.dedup();
    let side_of =
        |token: usize| passage.mentions.iter().position(|mention| mention.contains(&token));
    let role = |side: usize| match naming {
        Naming::AsWritten => None,
        Naming::ByRole { reversed } => Some(["subject", "object"][side ^ usize::from(reversed)]),
    };
    let mut words = Vec::new();
    for (place, &token) in tokens.iter().enumerate() {
        let end_of =
            |start: usize| side_of(start).map_or(start + 1, |side| passage.mentions[side].end);
        if place > 0 && end_of(tokens[place - 1]) < token {
            words.push("…".into());
        }
        let stands_for_all = role(0).is_some() && kind.takes_shapes();
        words.push(match (side_of(token), passage.tokens[token].shape) {
            (Some(side), _) if !kind.is_about_a_mention() => {
                format!(
                    "[{}]",
                    role(side).unwrap_or(passage.text_of(passage.mentions[side].clone()))
                )
            }
            (None, Shape::Capital) if stands_for_all => "[a name]".into(),
            (None, Shape::Number) if stands_for_all => "[a number]".into(),
            _ => passage.text_of(token..token + 1).to_owned(),
        });
    }
    let owner = tokens.iter().find_map(|&token| side_of(token)).and_then(role);
    let what = match owner {
        Some(role) if kind == Kind::HeadAndLink => format!("the {role}'s word with its link"),
        Some(role) if kind.is_about_a_mention() => format!("the {role}'s word"),
        _ => kind.description().into(),
    };
    match (words.is_empty(), is_at_edge) {
        (true, false) => what,
        (true, true) => format!("{what} the sentence's edge"),
        (false, false) => format!("{what} \"{}\"", words.join(" ")),
        (false, true) => format!("{what} \"{}\" and the sentence's edge", words.join(" ")),
    }
}
