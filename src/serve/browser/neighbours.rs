//! Lays out the picture of an entity's neighbours.

use serde::Serialize;

const MOST: usize = 14;

/// A fact as one of its entities sees it.
#[derive(Clone, Serialize)]
pub struct Link<'a> {
    pub relation: &'a str,
    pub other: &'a str,
    pub is_object: bool,
    pub is_new: bool,
}

#[derive(Serialize)]
pub struct Spoke<'a> {
    link: Link<'a>,
    /// To the right of the entity, or with -1 to its left, and so many rows below it.
    side: i8,
    row: f64,
}

/// Each relation has a turn with a new and a known fact before any has a second.
pub fn picture<'a>(links: impl Iterator<Item = Link<'a>>) -> Vec<Spoke<'a>> {
    let mut links: Vec<Link> = links.collect();
    links.sort_by_key(|link| (!link.is_new, link.relation, link.is_object));
    let turns = links
        .chunk_by(|a, b| (a.is_new, a.relation) == (b.is_new, b.relation))
        .flat_map(|same| same.iter().enumerate());
    let mut turns: Vec<(usize, &Link)> = turns.filter(|&(turn, _)| turn < MOST).collect();
    turns.sort_by_key(|&(turn, link)| (turn, !link.is_new));
    let mut chosen: Vec<&Link> = Vec::new();
    for (_, link) in turns {
        if chosen.len() < MOST && chosen.iter().all(|taken| taken.other != link.other) {
            chosen.push(link);
        }
    }
    chosen.sort_by_key(|link| link.relation);
    let rows = chosen.len().div_ceil(2);
    let place = |(index, link): (usize, &Link<'a>)| Spoke {
        link: link.clone(),
        side: if index < rows { 1 } else { -1 },
        row: (index % rows) as f64 - (rows - 1) as f64 / 2.0,
    };
    chosen.into_iter().enumerate().map(place).collect()
}
