//! The kinds of features, and the group that each belongs to.

use super::group::FeatureGroup;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Length = 1,
    MiddleWord,
    MiddleStem,
    Bigram,
    Trigram,
    Skeleton,
    Pattern,
    AfterFirst,
    BeforeSecond,
    Edges,
    Left,
    Right,
    LeftWord,
    RightWord,
    Frame,
    MentionWord,
    MentionHead,
    MentionStem,
    MentionEnding,
    MentionShape,
    Types,
    Typed,
    Tags,
    HeadAndLink,
    EitherMention,
    Doubt,
    Role,
    Governor,
    Clauses,
}

impl Kind {
    pub fn group(self) -> FeatureGroup {
        use Kind::*;
        match self {
            MiddleWord | MiddleStem | AfterFirst | BeforeSecond | Doubt => FeatureGroup::Words,
            Bigram | Trigram | Skeleton | Pattern | Edges => FeatureGroup::Phrases,
            Length => FeatureGroup::Distance,
            Left | Right | LeftWord | RightWord | Frame => FeatureGroup::Context,
            MentionWord | MentionHead | MentionStem | MentionEnding | MentionShape
            | HeadAndLink | EitherMention => FeatureGroup::Mentions,
            Types | Typed => FeatureGroup::Types,
            Tags => FeatureGroup::Tags,
            Role | Governor | Clauses => FeatureGroup::Structure,
        }
    }
}
