//! Finds which columns of a table hold the relation, the subject and the object.

use std::collections::HashSet;
use std::fmt;
use std::str::FromStr;

use crate::ingest::input::InCorpus;

const HEADER_NAMES: [&[&str]; 3] = [
    &["relation", "predicate", "property", "relationship", "rel", "pred", "prop", "r", "p"],
    &["subject", "head", "subj", "sbj", "sub", "entity1", "e1", "s", "h", "source", "from"],
    &["object", "tail", "obj", "entity2", "e2", "o", "t", "target", "to", "value"],
];

/// The places of the relation, the subject and the object among a table's columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ColumnOrder(pub(super) [usize; 3]);

impl ColumnOrder {
    /// The order that a row names, if it is a header. Where two columns could be meant, such as
    /// `subject` and `source`, the plainer name wins.
    pub(super) fn from_header(cells: &[impl AsRef<str>]) -> Option<Self> {
        let names: Vec<String> = cells.iter().map(|cell| simplified(cell.as_ref())).collect();
        let mut places = HEADER_NAMES.map(|known| {
            let find = |wanted: String| names.iter().position(|name| *name == wanted);
            let spellings =
                |word| ["id", "", "entity", "name", "type"].map(|end| format!("{word}{end}"));
            known.iter().flat_map(spellings).find_map(find)
        });
        // Of three columns, two names settle the third. One letter could be data.
        let is_word = |place: &&usize| names[**place].len() > 1;
        if names.len() == 3
            && places.iter().flatten().filter(is_word).count() == 2
            && places.contains(&None)
        {
            let rest = (0..3).find(|&place| !places.contains(&Some(place)));
            places = places.map(|place| place.or(rest));
        }
        let [relation, subject, object] = [places[0]?, places[1]?, places[2]?];
        // After the fact's own columns, `source` says where the fact came from.
        let is_provenance = names.len() > 3 && names[subject] == "source" && subject > object;
        (!is_provenance).then_some(Self([relation, subject, object]))
    }

    /// The order that the rows show: the relation column is the one that holds no entities, and
    /// the subject stands before the object.
    pub(super) fn from_data(rows: &[&[String]], in_corpus: InCorpus) -> Result<Self, &'static str> {
        let width = rows.iter().map(|row| row.len()).max().unwrap_or_default();
        let values = |column: usize| {
            rows.iter().filter_map(move |row| row.get(column)).filter(|c| !c.is_empty())
        };
        let used: Vec<usize> =
            (0..width).filter(|&column| values(column).count() * 2 > rows.len()).collect();
        let used: [usize; 3] =
            used.try_into().map_err(|_| "it does not have just three columns")?;
        let distinct = used.map(|column| values(column).collect::<HashSet<_>>());

        let linked = distinct
            .each_ref()
            .map(|values| values.iter().filter(|value| in_corpus(value)).count());
        // A relation may share its name with an entity, so a few hits prove nothing.
        let most_linked = linked.into_iter().max().unwrap_or_default();
        let is_shared = |a: usize, b: usize| {
            a != b && distinct[a].intersection(&distinct[b]).count() * 2 > distinct[a].len()
        };
        let mut candidates: Vec<usize> = (0..3)
            .filter(|&column| {
                linked[column] * 2 < distinct[column].len() && linked[column] * 4 <= most_linked
            })
            .filter(|&column| !(0..3).any(|other| is_shared(column, other)))
            .collect();
        candidates.sort_by_key(|&column| distinct[column].len());
        let relation = match candidates[..] {
            [only] => only,
            [fewest, next, ..] if distinct[fewest].len() * 2 <= distinct[next].len() => fewest,
            _ => return Err("its rows do not show which column holds the relations"),
        };
        let [subject, object] = [[1, 2], [0, 2], [0, 1]][relation];
        Ok(Self([used[relation], used[subject], used[object]]))
    }
}

pub(super) fn simplified(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl FromStr for ColumnOrder {
    type Err = String;

    fn from_str(names: &str) -> Result<Self, String> {
        Self::from_header(&names.split(',').collect::<Vec<_>>()).ok_or_else(|| {
            "name the columns in order, such as \"subject,relation,object\", with _ for any other".into()
        })
    }
}

impl TryFrom<String> for ColumnOrder {
    type Error = String;

    fn try_from(names: String) -> Result<Self, String> {
        names.parse()
    }
}

impl From<ColumnOrder> for String {
    fn from(ColumnOrder(places): ColumnOrder) -> String {
        let mut names = vec!["_"; places.into_iter().max().unwrap_or_default() + 1];
        for (place, known) in places.into_iter().zip(HEADER_NAMES) {
            names[place] = known[0];
        }
        names.join(",")
    }
}

impl fmt::Display for ColumnOrder {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&String::from(*self))
    }
}

crate::util::settings::parsed_items!(Word: ColumnOrder);
