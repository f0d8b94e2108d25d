//! Reads and writes lexicons: tables of words with scores, and Hu and Liu's lists.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

use super::Scores;
use crate::ingest::input::{
    Block, InputError, InputFile, Line, Rows, SEPARATORS, TableRows, TopRow, find_header,
    list_files, parse_number, read_whole,
};

const MAX_ENTRY_BYTES: usize = 200;
const WORD_COLUMNS: &[&str] = &["word", "term", "token", "phrase"];
const SCORE_COLUMNS: &[&str] = &["score", "polarity", "sentiment", "valence"];

/// A word that is listed twice gets the mean of its scores.
pub fn read_lexicons(paths: &[PathBuf]) -> Result<Scores, InputError> {
    let mut all: BTreeMap<String, Vec<f32>> = BTreeMap::new();
    for file in list_files(paths)? {
        for (word, score) in read(&file)? {
            all.entry(word.to_lowercase()).or_default().push(score);
        }
    }
    let mean = |(word, mut scores): (String, Vec<f32>)| {
        scores.sort_by(f32::total_cmp);
        (word, scores.iter().sum::<f32>() / scores.len() as f32)
    };
    Ok(all.into_iter().map(mean).collect())
}

pub fn write_lexicon(entries: &[(String, f32)], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "word\tscore")?;
    entries.iter().try_for_each(|(word, score)| writeln!(out, "{word}\t{score:.3}"))
}

fn score_of(cell: &str) -> Option<f32> {
    match cell.to_lowercase().as_str() {
        "positive" => Some(LISTED),
        "negative" => Some(-LISTED),
        _ => parse_number(&cell.replace('−', "-"))
            .map(|score| score as f32)
            .filter(|score| score.is_finite()),
    }
}

/// The score of a word in a list that gives none.
const LISTED: f32 = 0.6;

fn read(file: &InputFile) -> Result<Vec<(String, f32)>, InputError> {
    let block = Block::new(1, read_whole(file)?);
    let fault = |cause: &str| InputError::Layout { path: file.path.clone(), cause: cause.into() };
    let entries = if let Some((separator, places, first_line)) = layout(&block) {
        table(file, &block, separator, places, first_line)?
    } else if let Some(sign) = sign_of_list(file, &block) {
        // Hu and Liu's own download has one word in Latin-1.
        let word =
            |line: Line| (String::from_utf8_lossy(line.bytes).trim().to_owned(), sign * LISTED);
        block.lines().filter(|line| !is_comment(line)).map(word).collect()
    } else if let Some(line) = block.lines().find(|line| !is_comment(line)) {
        let cause = "expected a word and its score; a list without scores needs positive or negative in its file's name";
        return Err(InputError::Broken {
            path: file.path.clone(),
            line: line.number,
            cause: cause.into(),
        });
    } else {
        Vec::new()
    };
    if entries.is_empty() { Err(fault("the lexicon has no words")) } else { Ok(entries) }
}

/// VADER has ";)" among its words.
fn is_comment(line: &Line) -> bool {
    line.bytes.starts_with(b";") && !line.bytes.contains(&b'\t') || line.bytes.starts_with(b"# ")
}

/// The separator, the places of the word and the score, and the first line of words.
fn layout(block: &Block) -> Option<(u8, [usize; 2], u64)> {
    let named = |row: &TopRow| Some([row.column(WORD_COLUMNS)?, row.column(SCORE_COLUMNS)?]);
    if let Some((header, places)) = find_header(block, &SEPARATORS, named) {
        return Some((header.separator, places, header.line.number + 1));
    }
    // Without a header no line can be told to be a title, so each must be an entry.
    let score =
        |row: &TopRow| if is_comment(&row.line) { None } else { score_of(row.cells.get(1)?) };
    find_header(block, &SEPARATORS, score).map(|(entry, _)| (entry.separator, [0, 1], 1))
}

fn table(
    file: &InputFile,
    block: &Block,
    separator: u8,
    places: [usize; 2],
    first_line: u64,
) -> Result<Vec<(String, f32)>, InputError> {
    let (mut entries, mut rows) = (Vec::new(), Rows::default());
    for (line, cells) in
        TableRows::new(block, separator, &|_| false).filter(|(line, _)| line.number >= first_line)
    {
        let entry = cells.and_then(|cells| {
            let [word, score] = places.map(|place| cells.get(place).map_or("", String::as_str));
            let is_header = WORD_COLUMNS.contains(&word.to_lowercase().as_str())
                && SCORE_COLUMNS.contains(&score.to_lowercase().as_str());
            let is_split = separator == b','
                && cells.len() == 3
                && places == [0, 1]
                && !score.contains('.')
                && cells[2].parse::<u32>().is_ok();
            match score_of(score) {
                _ if is_header => Ok(None),
                _ if word.is_empty() || word.len() > MAX_ENTRY_BYTES || word.contains('\n') => {
                    Err(format!("a word must have 1 to {MAX_ENTRY_BYTES} bytes, on one line"))
                }
                _ if is_split => {
                    Err("a decimal comma splits this score in two; use a point".into())
                }
                Some(score) => Ok(Some((word.to_owned(), score, line.number))),
                None if score.is_empty() => Err(format!("{word:?} has no score")),
                None => Err(format!("the score of {word:?} must be a number, not {score:?}")),
            }
        });
        rows.record(line, entry.map(|entry| entries.extend(entry)));
    }
    rows.all_good(file)?;
    scaled(file, entries)
}

/// Scores from -4 to 4, as VADER has them, are brought down to our range. One slip must not do that to all.
fn scaled(
    file: &InputFile,
    entries: Vec<(String, f32, u64)>,
) -> Result<Vec<(String, f32)>, InputError> {
    let mut sizes: Vec<f32> = entries.iter().map(|&(_, score, _)| score.abs()).collect();
    sizes.sort_by(f32::total_cmp);
    let usual = sizes.get(sizes.len() * 2 / 3).copied().unwrap_or(1.0);
    let limit = if usual > 1.0 { 3.0 * usual } else { 1.0 };
    if let Some((word, score, line)) = entries.iter().find(|&&(_, score, _)| score.abs() > limit) {
        let cause =
            format!("the score of {word:?} is {score}, far beyond those of the other words");
        return Err(InputError::Broken { path: file.path.clone(), line: *line, cause });
    }
    let scale = sizes.last().map_or(1.0, |largest| largest.ceil().max(1.0));
    Ok(entries.into_iter().map(|(word, score, _)| (word, score / scale)).collect())
}

/// By the comments at its top, or else by its name.
fn sign_of_list(file: &InputFile, block: &Block) -> Option<f32> {
    let comments =
        block.lines().take_while(is_comment).map(|line| String::from_utf8_lossy(line.bytes));
    let name = file.path.file_name().map(|name| name.to_string_lossy());
    let is_list =
        block.lines().all(|line| is_comment(&line) || !line.bytes.trim_ascii().contains(&b'\t'));
    if !is_list {
        return None;
    }
    comments.chain(name).find_map(|text| {
        match ["negative", "positive"].map(|word| text.to_lowercase().contains(word)) {
            [true, false] => Some(-1.0),
            [false, true] => Some(1.0),
            _ => None,
        }
    })
}
