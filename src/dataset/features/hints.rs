//! What the KB says of a pair's entities, leaving out the pair's own facts.

use crate::ingest::kb::{Kb, Node, Role, entity_name, relation_name};
use crate::util::hash::mix;
use crate::util::{EntityId, Pair};

/// Shared neighbours are sought among this many facts, which bounds the cost of two hubs.
const MAX_EDGES_SEARCHED: usize = 500;
const MAX_PATHS: usize = 200;
const MAX_TYPES: usize = 16;

/// A set of a pair's two entities.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sides(u8);

impl Sides {
    pub const NONE: Self = Self(0);
    pub const FIRST: Self = Self(1);
    pub const SECOND: Self = Self(2);
    pub const BOTH: Self = Self(3);

    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn within(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn count(self) -> usize {
        self.0.count_ones() as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hint {
    /// The feature when the pair's first entity is the subject, and when its second is.
    pub features: [u32; 2],
    pub value: f32,
    /// The entities that it tells of.
    pub about: Sides,
}

impl Hint {
    /// The entities that these hints tell of. The KB knows nothing of the others.
    pub fn sides(hints: &[Hint]) -> Sides {
        Sides(hints.iter().fold(0, |sides, hint| sides | hint.about.0))
    }
}

/// What a hint tells.
#[derive(Clone, Copy)]
enum Topic {
    Degree { side: usize, facts: usize },
    Role { side: usize, role: Role },
    Path([Role; 2]),
    Shared(usize),
    Type { side: usize, class: u64 },
}

#[derive(Clone, Copy)]
enum Kind {
    Degree = 1,
    Role,
    RoleShare,
    Path,
    Shared,
    Type,
}

pub struct Hinter<'a> {
    kb: &'a Kb,
    has_degrees: bool,
}

impl<'a> Hinter<'a> {
    pub fn new(kb: &'a Kb) -> Self {
        Self { kb, has_degrees: true }
    }

    /// In a KB with gaps, the number of an entity's facts tells of its coverage more than of the truth.
    pub fn without_degrees(self) -> Self {
        Self { has_degrees: false, ..self }
    }

    /// Replaces `hints` with those of a pair.
    pub fn hints(&self, pair: Pair, hints: &mut Vec<Hint>) {
        hints.clear();
        self.visit(pair, |hint, _| hints.push(hint));
    }

    /// A pair's hints, each with its meaning in words. `names` are in the pair's order.
    pub fn described(&self, pair: Pair, names: [&str; 2]) -> Vec<(Hint, String)> {
        let kb = self.kb;
        let fact = |role: Role, entity: &str, other: &str| {
            let relation = relation_name(kb, &kb.relations()[role.relation.index()]);
            let [subject, object] = if role.is_object { [other, entity] } else { [entity, other] };
            format!("{relation}({subject}, {object})")
        };
        let mut hints = Vec::new();
        self.visit(pair, |hint, topic| {
            let text = match topic {
                Topic::Degree { side, facts } => {
                    format!("the KB's other facts about {}: {facts}", names[side])
                }
                Topic::Role { side, role } => {
                    format!("the KB has other facts like {}", fact(role, names[side], "…"))
                }
                Topic::Path(roles) => {
                    let third = self.third_entity(pair, roles).and_then(|third| kb.name(third));
                    let third = third.map_or("…".into(), |id| entity_name(kb, id, None));
                    let [first, second] = [0, 1].map(|side| fact(roles[side], names[side], &third));
                    format!("the KB has {first} and {second}")
                }
                Topic::Type { side, class } => {
                    format!(
                        "{} has the type {}",
                        names[side],
                        entity_name(kb, kb.type_name(class), None)
                    )
                }
                Topic::Shared(0) => "the KB ties no third entity to both".into(),
                Topic::Shared(_) => "the KB ties some third entity to both".into(),
            };
            hints.push((hint, text));
        });
        hints
    }

    /// One to which the pair's entities are tied in these roles.
    fn third_entity(&self, pair: Pair, roles: [Role; 2]) -> Option<EntityId> {
        let [first, second] = pair.entities().map(|entity| self.kb.node(entity));
        let mut thirds =
            first.edges.iter().filter(|edge| edge.role == roles[0]).map(|edge| edge.other);
        thirds.find(|&third| second.edges_to(third).iter().any(|edge| edge.role == roles[1]))
    }

    fn visit(&self, pair: Pair, mut sink: impl FnMut(Hint, Topic)) {
        let mut known = Sides::NONE;
        let entities = pair.entities();
        let nodes = entities.map(|entity| self.kb.node(entity));
        for (side, about) in [Sides::FIRST, Sides::SECOND].into_iter().enumerate() {
            let mut add = |kind: Kind, what: u64, value: f32, topic: Topic| {
                let features =
                    [side, 1 - side].map(|place| mix(mix(kind as u64, place as u64), what) as u32);
                sink(Hint { features, value, about }, topic);
            };
            let edges = nodes[side].edges_to(entities[1 - side]);
            let degree = nodes[side].edges.len() - edges.len();
            for &class in nodes[side].types.iter().take(MAX_TYPES) {
                add(Kind::Type, class, 1.0, Topic::Type { side, class });
            }
            if degree == 0 {
                continue;
            }
            known.0 |= about.0;
            if self.has_degrees {
                let size = u64::from((degree + 1).next_power_of_two().ilog2().min(8));
                add(Kind::Degree, size, 1.0, Topic::Degree { side, facts: degree });
            }
            for &(role, count) in nodes[side].roles {
                let others = count - edges.iter().filter(|edge| edge.role == role).count() as u32;
                if others > 0 {
                    add(
                        Kind::Role,
                        self.kb.role_hash(role),
                        strength(others as usize),
                        Topic::Role { side, role },
                    );
                    add(
                        Kind::RoleShare,
                        self.kb.role_hash(role),
                        others as f32 / degree as f32,
                        Topic::Role { side, role },
                    );
                }
            }
        }
        if known == Sides::BOTH {
            self.paths(pair, nodes, sink);
        }
    }

    /// The ways from one entity to the other through a third.
    fn paths(&self, pair: Pair, nodes: [Node; 2], mut sink: impl FnMut(Hint, Topic)) {
        let smaller = usize::from(nodes[1].edges.len() < nodes[0].edges.len());
        let mut paths = Vec::new();
        for near in nodes[smaller].edges.iter().take(MAX_EDGES_SEARCHED) {
            if paths.len() < MAX_PATHS && !pair.entities().contains(&near.other) {
                let far = nodes[1 - smaller].edges_to(near.other).iter();
                paths.extend(far.map(|far| {
                    if smaller == 0 { [near.role, far.role] } else { [far.role, near.role] }
                }));
            }
        }
        paths.sort_unstable();
        for same in paths.chunk_by(|a, b| a == b) {
            let [first, second] = same[0].map(|role| self.kb.role_hash(role));
            let features = [mix(first, second), mix(second, first)]
                .map(|path| mix(Kind::Path as u64, path) as u32);
            sink(
                Hint { features, value: strength(same.len()), about: Sides::BOTH },
                Topic::Path(same[0]),
            );
        }
        let shared = mix(Kind::Shared as u64, paths.len().min(3) as u64) as u32;
        sink(
            Hint { features: [shared; 2], value: 1.0, about: Sides::BOTH },
            Topic::Shared(paths.len()),
        );
    }
}

fn strength(count: usize) -> f32 {
    0.7 + 0.15 * count.ilog2() as f32
}
