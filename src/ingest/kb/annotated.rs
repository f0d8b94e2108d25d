//! Reads a table whose rows say something about their triples in further columns.

use std::sync::Mutex;

use super::table::Layout;
use super::{TableReader, is_table};
use crate::ingest::input::{
    self, Block, Format, InputError, InputFile, Reader, Rows, parse_number, parse_truth,
};
use crate::util::Silent;

pub struct AnnotatedRow<T> {
    pub line: u64,
    pub triple: [String; 3],
    pub value: T,
}

struct Annotated<'a, const N: usize, F> {
    table: &'a TableReader<'a>,
    columns: [&'a [&'a str]; N],
    parse: F,
}

impl TableReader<'_> {
    /// Each of the `columns` has the names that it may go by, in lower case and without marks. `parse`
    /// gets the cells of those that the table has. Any bad row is an error.
    pub fn read_annotated<T: Send, const N: usize>(
        &self,
        file: &InputFile,
        columns: [&[&str]; N],
        parse: impl Fn([Option<&str>; N]) -> Result<T, String> + Sync,
    ) -> Result<Vec<AnnotatedRow<T>>, InputError> {
        let format = Format::of_file(file)?;
        if !is_table(format) {
            let cause = format!("it is {}, and only a table can be read here", format.name());
            return Err(InputError::Layout { path: file.path.clone(), cause });
        }
        let (reader, all) = (Annotated { table: self, columns, parse }, Mutex::new(Vec::new()));
        let summary =
            input::read(&reader, file, &Silent, |rows| all.lock().expect("no panic").extend(rows))?;
        if !summary.rejects.is_empty() {
            return Err(InputError::BadRows(Box::new(summary)));
        }
        let mut all = all.into_inner().expect("no panic");
        all.sort_unstable_by_key(|row| row.line);
        Ok(all)
    }
}

impl<T: Send, const N: usize, F> Reader for Annotated<'_, N, F>
where
    F: Fn([Option<&str>; N]) -> Result<T, String> + Sync,
{
    type Layout = Layout;
    type Output = Vec<AnnotatedRow<T>>;

    fn layout(&self, head: &Block) -> Result<Layout, String> {
        self.table.layout(head)
    }

    fn parse(&self, layout: &Layout, block: &Block, rows: &mut Rows) -> Self::Output {
        let (places, mut found) = (self.columns.map(|names| layout.column(names)), Vec::new());
        self.table.each_row(layout, block, rows, |line, triple, cells| {
            let cell = |place: usize| cells.get(place).map_or("", String::as_str);
            // A score or a label under an unknown name must not pass for none.
            let is_judgement = |cell: &str| {
                parse_truth(cell, "").is_ok()
                    || parse_number(cell).is_some_and(|number| number.fract() != 0.0)
            };
            if let Some((name, _)) =
                layout.others(cells).find(|&(_, cell)| places == [None; N] && is_judgement(cell))
            {
                let names = self.columns.map(|spellings| spellings[0]).join(" or ");
                return Err(format!(
                    "the column {name} is not understood; remove it, or name it {names} in a header"
                ));
            }
            let value = (self.parse)(places.map(|place| place.map(cell)))?;
            found.push(AnnotatedRow { line, triple: triple.map(String::from), value });
            Ok(())
        });
        found
    }
}
