//! Reads a KB that is a table, as people save it.

use super::columns::simplified;
use super::{ColumnOrder, Facts};
use crate::ingest::input::{
    Block, InCorpus, Line, MAX_TITLE_ROWS, Reader, Rows, SEPARATORS, TableRows, checked_id,
    find_header, parse_truth, sniff_separator,
};

const ROWS_TO_SNIFF: usize = 5000;

pub struct TableReader<'a> {
    /// The user's word on tables that have no header.
    pub order: Option<ColumnOrder>,
    /// Shows what the columns of such a table hold.
    pub in_corpus: InCorpus<'a>,
    /// The relation of a table that has only two columns.
    pub relation: Option<&'a str>,
}

/// What a part of a table gave.
pub struct TableFacts {
    pub facts: Facts,
    /// Whether it has the columns of factmill's own output.
    pub is_export: bool,
}

#[derive(Debug)]
pub struct Layout {
    separator: u8,
    order: ColumnOrder,
    header: Option<Vec<String>>,
    /// The cells up to the last one that has text. A row with more has shifted.
    width: usize,
    first_line: u64,
    /// In the place of a column.
    relation: Option<String>,
}

impl Reader for TableReader<'_> {
    type Layout = Layout;
    type Output = TableFacts;

    fn layout(&self, head: &Block) -> Result<Layout, String> {
        if let Some(layout) = self.relation.and_then(|relation| Layout::of_pairs(head, relation)) {
            return Ok(layout);
        }
        let separator = sniff_separator(head, self.in_corpus);
        if let Some((row, order)) =
            find_header(head, &[separator], |row| ColumnOrder::from_header(&row.cells))
        {
            let (width, first_line) = (row.cells.len(), row.line.number + 1);
            return Ok(Layout {
                separator,
                order,
                header: Some(row.cells),
                width,
                first_line,
                relation: None,
            });
        }
        let rows: Vec<(Line, Vec<String>)> = TableRows::new(head, separator, self.in_corpus)
            .filter_map(|(line, cells)| Some((line, cells.ok()?)))
            .take(ROWS_TO_SNIFF)
            .collect();
        let top = || rows.iter().take(MAX_TITLE_ROWS + 1);
        let filled = |cells: &[String]| cells.iter().filter(|cell| !cell.is_empty()).count();
        // Prose has a space after its commas, and names no entity.
        let has_spaces = |line: &Line| line.bytes.windows(2).any(|two| two == [separator, b' ']);
        let is_prose = |line: &Line, cells: &[String]| {
            has_spaces(line)
                && !rows.last().is_some_and(|(last, _)| has_spaces(last))
                && !cells.iter().any(|cell| (self.in_corpus)(cell))
        };
        let is_fact = |(line, cells): &(Line, Vec<String>)| {
            filled(cells) >= 3 && !is_numbering(cells) && !is_prose(line, cells)
        };
        let Some(first) = top().position(is_fact) else {
            let line = head.lines().next().ok_or("it is empty")?;
            let cause = line.text().err().unwrap_or_else(|| {
                "expected a relation, a subject and an object, with tabs, commas or semicolons between them. For two columns of one relation, name that with --kb-relation".into()
            });
            return Err(format!("line {}: {cause}", line.number));
        };
        if self.relation.is_some() && self.order.is_none() {
            return Err(format!(
                "line {}: --kb-relation is for tables of two columns, and this one has more. Remove the others, or add a header that names relation, subject and object",
                rows[first].0.number
            ));
        }
        let data: Vec<&[String]> = rows[first..].iter().map(|(_, cells)| &cells[..]).collect();
        let order = self.order.map_or_else(|| ColumnOrder::from_data(&data, self.in_corpus), Ok);
        let order = order.map_err(|cause| {
            format!(
                "line {} is not a header, and {cause}. Add a header that names relation, subject and \
                 object, or give their order with --kb-columns or the setting kb_columns, such as \
                 \"subject,relation,object\"",
                rows[first].0.number
            )
        })?;
        let mut widths: Vec<usize> = data.iter().map(|cells| cells.len()).collect();
        widths.sort_unstable();
        // A title has one cell. A row with two is a broken fact, which must be reported.
        let titles =
            rows[..first].iter().take_while(|(_, cells)| filled(cells) != 2 || separator != b'\t');
        let first_line = rows[titles.count()].0.number;
        Ok(Layout {
            separator,
            order,
            header: None,
            width: widths[(widths.len() - 1) / 2],
            first_line,
            relation: None,
        })
    }

    fn parse(&self, layout: &Layout, block: &Block, rows: &mut Rows) -> TableFacts {
        let mut facts = Facts::default();
        let accepted = layout.column(&["probability"]).and(layout.column(&["accepted"]));
        self.each_row(layout, block, rows, |_, triple, cells| {
            // An export may list candidates that were not accepted, and those are no facts.
            let decision = accepted.and_then(|place| cells.get(place));
            if decision.is_none_or(|cell| parse_truth(cell, "") != Ok(false)) {
                facts.push(triple);
            }
            Ok(())
        });
        TableFacts { facts, is_export: accepted.is_some() }
    }
}

impl TableReader<'_> {
    /// Gives `take` each row's line, triple and cells.
    pub(super) fn each_row(
        &self,
        layout: &Layout,
        block: &Block,
        rows: &mut Rows,
        mut take: impl FnMut(u64, [&str; 3], &[String]) -> Result<(), String>,
    ) {
        let mut records = TableRows::new(block, layout.separator, self.in_corpus);
        while let Some((line, cells)) = records.next() {
            let header_order = cells.as_ref().ok().and_then(|cells| layout.order_if_header(cells));
            if line.number < layout.first_line || header_order == Some(layout.order) {
                continue;
            }
            if header_order.is_some() {
                rows.fail(line, "this header has its columns in another order than the rows above; keep the two tables in two files");
                break;
            }
            let outcome = cells.and_then(|cells| take(line.number, layout.triple(&cells)?, &cells));
            if outcome.is_err() {
                records.reread_swallowed_lines();
            }
            rows.record(line, outcome);
        }
    }
}

/// The names that pandas and R give to columns that have none: `0,1,2` and `V1,V2,V3`.
fn is_numbering(cells: &[String]) -> bool {
    let numbers = cells
        .iter()
        .filter(|cell| !cell.is_empty())
        .map(|cell| cell.trim_start_matches(['V', 'X']).parse().ok());
    [0, 1].into_iter().any(|first: usize| {
        numbers.clone().zip(first..).all(|(number, place)| number == Some(place))
    })
}

impl Layout {
    /// None unless most rows have just two cells.
    fn of_pairs(head: &Block, relation: &str) -> Option<Self> {
        SEPARATORS.into_iter().find_map(|separator| {
            let rows = TableRows::new(head, separator, &|_| false)
                .take(ROWS_TO_SNIFF)
                .filter_map(|(line, cells)| Some((line.number, cells.ok()?)));
            let filled = |cells: &[String]| {
                Vec::from_iter((0..cells.len()).filter(|&place| !cells[place].is_empty()))
            };
            let (pairs, others): (Vec<_>, Vec<_>) =
                rows.partition(|(_, cells)| filled(cells).len() == 2);
            let others = others
                .iter()
                .filter(|(line, cells)| *line > MAX_TITLE_ROWS as u64 || filled(cells).len() > 2);
            let (line, cells) = pairs.first()?;
            if others.count() > pairs.len() {
                return None;
            }
            let [first, second] = filled(cells)[..] else { return None };
            let named = ColumnOrder::from_header(&["relation", &cells[first], &cells[second]]);
            let is_reversed = named.is_some_and(|ColumnOrder(places)| places[1] > places[2]);
            let [subject, object] = if is_reversed { [second, first] } else { [first, second] };
            // "person1" and "person2"
            let stem = |place: usize| {
                cells[place]
                    .trim_end_matches(['1', '2', 'a', 'b', 'A', 'B', '_', ' '])
                    .to_lowercase()
            };
            // "person" and "partner", above rows of full names or ids
            let is_word = |cell: &String| {
                cell.chars().all(char::is_lowercase) || cell.chars().all(char::is_uppercase)
            };
            let has_only_words = |cells: &[String]| cells.iter().all(is_word);
            let stands_out = has_only_words(cells)
                && pairs.len() > 2
                && pairs[1..].iter().filter(|(_, cells)| has_only_words(cells)).count() * 20
                    < pairs.len();
            let has_header = named.is_some()
                || stands_out
                || is_numbering(cells)
                || stem(first) == stem(second)
                    && !stem(first).contains(char::is_numeric)
                    && stem(first).len() > 3;
            Some(Self {
                separator,
                order: ColumnOrder([subject, subject, object]),
                header: has_header.then(|| cells.clone()),
                width: second + 1,
                first_line: line + u64::from(has_header),
                relation: Some(relation.into()),
            })
        })
    }

    /// The order that a row names, if it is a header that came in by joining files.
    fn order_if_header(&self, cells: &[String]) -> Option<ColumnOrder> {
        if self.header.as_deref() == Some(cells) {
            return Some(self.order);
        }
        let is_name =
            |cell: &String| ["subject", "head"].iter().any(|name| cell.eq_ignore_ascii_case(name));
        cells.iter().any(is_name).then(|| ColumnOrder::from_header(cells)).flatten()
    }

    /// The first column with one of these names, besides those of the triple.
    pub(super) fn column(&self, names: &[&str]) -> Option<usize> {
        let header = self.header.as_ref()?;
        let others = || (0..header.len()).filter(|place| !self.order.0.contains(place));
        names.iter().find_map(|name| others().find(|&place| simplified(&header[place]) == *name))
    }

    /// A row's cells besides those of the triple, each with its column's name or number.
    pub(super) fn others<'c>(
        &self,
        cells: &'c [String],
    ) -> impl Iterator<Item = (String, &'c str)> {
        let name = |place: usize| {
            self.header
                .as_ref()
                .and_then(|header| header.get(place).cloned())
                .unwrap_or((place + 1).to_string())
        };
        let is_index = |place: usize| {
            place == 0
                && self.header.as_ref().is_some_and(|header| {
                    ["", "id", "index"].contains(&simplified(&header[0]).as_str())
                })
        };
        let others = cells
            .iter()
            .enumerate()
            .filter(move |&(place, _)| !self.order.0.contains(&place) && !is_index(place));
        others.map(move |(place, cell)| (name(place), cell.as_str()))
    }

    fn triple<'c>(&'c self, cells: &'c [String]) -> Result<[&'c str; 3], String> {
        let ColumnOrder(places) = self.order;
        let overflows = cells.iter().skip(self.width).any(|cell| !cell.is_empty());
        if overflows || places.iter().any(|&place| place >= cells.len()) {
            let expected = places.iter().map(|place| place + 1).fold(self.width, usize::max);
            return Err(format!("expected {expected} columns, found {}", cells.len()));
        }
        if places.iter().any(|&place| cells[place].contains('\n')) {
            return Err("a quote is not closed on its line".into());
        }
        let relation = checked_id(self.relation.as_ref().unwrap_or(&cells[places[0]]), "relation")?;
        let subject = checked_id(&cells[places[1]], "subject")?;
        let object = checked_id(&cells[places[2]], "object")?;
        Ok([relation, subject, object])
    }
}
