//! Says where a query goes wrong, and why, in one plain sentence.

use std::fmt;
use std::ops::Range;

use crate::util::toml_file::nearest;

/// The parser reports a keyword that does not match at the keyword's end. With this much space after
/// each token, longer than any keyword, that place still tells which token it was.
const PADDING: &str = "                ";
const PUNCTUATION: &[char] = &['{', '}', '(', ')', '[', ']', ',', ';'];
/// So many characters of a long line are shown on each side of the place.
const SHOWN: usize = 50;

#[derive(Debug)]
pub struct SyntaxError {
    line: usize,
    column: usize,
    /// The line before the place, and from it on.
    around: [String; 2],
    cause: String,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { line, column, around: [before, after], cause } = self;
        let indent = " ".repeat(before.chars().count());
        write!(
            out,
            "the query has an error at line {line}, column {column}:\n  {before}{after}\n  {indent}^\n{cause}"
        )
    }
}

impl std::error::Error for SyntaxError {}

impl SyntaxError {
    /// `parse` gives the parser's own message for a text, if it refuses it.
    pub(super) fn find(
        text: &str,
        prefixes: &[&str],
        parse: impl Fn(&str) -> Option<String>,
    ) -> Self {
        let tokens = tokens(text);
        let words: Vec<&str> = tokens.iter().map(|token| &text[token.clone()]).collect();
        let (place, cause) =
            match unclosed_string(&words).or_else(|| unknown_prefix(&words, prefixes)) {
                Some(found) => found,
                None => by_parser(text, &tokens, parse),
            };
        let at =
            tokens.get(place).map_or(tokens.last().map_or(0, |last| last.end), |token| token.start);
        let before = text[..at].rsplit('\n').next().unwrap_or_default();
        let column = before.chars().count();
        let plain = |c: char| if c.is_control() { ' ' } else { c };
        Self {
            line: text[..at].matches('\n').count() + 1,
            column: column + 1,
            around: [
                before.chars().skip(column.saturating_sub(SHOWN)).map(plain).collect(),
                text[at..]
                    .lines()
                    .next()
                    .unwrap_or_default()
                    .chars()
                    .take(SHOWN)
                    .map(plain)
                    .collect(),
            ],
            cause,
        }
    }
}

/// Splits at white space and at punctuation, outside strings and IRIs, and leaves out comments.
fn tokens(text: &str) -> Vec<Range<usize>> {
    let (mut tokens, mut start, mut at) = (Vec::new(), 0, 0);
    while let Some(c) = text[at..].chars().next() {
        let rest = &text[at..];
        let length = match c {
            '"' | '\'' => string_length(rest).unwrap_or(rest.len()),
            '<' => iri_length(rest).unwrap_or(1),
            '#' => rest.find('\n').unwrap_or(rest.len()),
            '\\' => rest.chars().take(2).map(char::len_utf8).sum(),
            _ => c.len_utf8(),
        };
        if c.is_whitespace() || c == '#' || PUNCTUATION.contains(&c) {
            tokens.push(start..at);
            tokens.extend(PUNCTUATION.contains(&c).then_some(at..at + 1));
            start = at + length;
        }
        at += length;
    }
    tokens.push(start..at);
    tokens.retain(|token| !token.is_empty());
    tokens
}

/// None if it is never closed.
fn string_length(text: &str) -> Option<usize> {
    let quote =
        ["\"\"\"", "'''"].into_iter().find(|long| text.starts_with(long)).unwrap_or(&text[..1]);
    let mut characters = text.char_indices().skip(quote.len());
    while let Some((at, c)) = characters.next() {
        match c {
            '\\' => drop(characters.next()),
            '\n' if quote.len() == 1 => return None,
            _ if text[at..].starts_with(quote) => return Some(at + quote.len()),
            _ => {}
        }
    }
    None
}

/// None for a "less than".
fn iri_length(text: &str) -> Option<usize> {
    let end = 1 + text[1..].find(|c: char| c.is_whitespace() || "<>\"{}".contains(c))?;
    text[end..].starts_with('>').then_some(end + 1)
}

fn unclosed_string(words: &[&str]) -> Option<(usize, String)> {
    let (place, last) = (words.len().checked_sub(1)?, *words.last()?);
    let start = last.find(['"', '\'']).filter(|&start| !last[..start].contains(['<', '\\']))?;
    let advice = if start > 0 && last[..start].contains(':') {
        " In a name, write it with a backslash before it."
    } else {
        ""
    };
    string_length(&last[start..])
        .is_none()
        .then(|| (place, format!("This quotation mark is never closed.{advice}")))
}

fn unknown_prefix(words: &[&str], known: &[&str]) -> Option<(usize, String)> {
    let declared = words.windows(2).filter(|two| two[0].eq_ignore_ascii_case("prefix"));
    let declared: Vec<&str> = declared.filter_map(|two| Some(two[1].split_once(':')?.0)).collect();
    words.iter().enumerate().find_map(|(place, word)| {
        let unquoted =
            if word.starts_with(['"', '\'']) { &word[string_length(word)?..] } else { word };
        // A path or an expression may hold several names.
        let names = unquoted.split('<').next()?.split(['/', '|', '^', '!', '=']);
        let mut prefixes = names.filter_map(|name| Some(name.split_once(':')?.0));
        let is_name = |prefix: &&str| {
            prefix.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c)) && *prefix != "_"
        };
        let prefix = prefixes.find(|prefix| {
            is_name(prefix) && !known.contains(prefix) && !declared.contains(prefix)
        })?;
        let advice = match nearest(prefix, known.iter().chain(&declared).copied()) {
            _ if ["http", "https"].contains(&prefix) => "Put a whole IRI between < and >.".into(),
            Some(near) => format!("Did you mean {near}:?"),
            None => format!("Declare it with PREFIX {prefix}: <…>."),
        };
        Some((place, format!("The prefix {prefix}: is not declared. {advice}")))
    })
}

/// The token at which the parser stops, which is one past the last if the query ends too soon.
fn by_parser(
    text: &str,
    tokens: &[Range<usize>],
    parse: impl Fn(&str) -> Option<String>,
) -> (usize, String) {
    let (mut padded, mut starts, mut length) = (String::new(), Vec::new(), 0);
    for token in tokens {
        // The same length on one line. A string is as good with a space.
        let word = text[token.clone()].replace(['\n', '\r'], " ");
        starts.push(length);
        length += word.chars().count() + PADDING.len();
        padded.extend([&word, PADDING]);
    }
    starts.push(length);
    let message = parse(&padded).unwrap_or_default();
    let located =
        message.strip_prefix("error at 1:").and_then(|rest| rest.split_once(": expected "));
    let Some((column, expected)) =
        located.and_then(|(column, expected)| Some((column.parse::<usize>().ok()?, expected)))
    else {
        return (0, format!("{message}."));
    };
    let place = starts.partition_point(|&start| start < column) - 1;
    let words: Vec<&str> = tokens.iter().map(|token| &text[token.clone()]).collect();
    // "entity:Tarn_(city)" and "entity:Tarn,_Velland" stop the parser at the mark or just after it.
    let is_in_name = |&mark: &usize| {
        let touches = |at: usize| {
            at > 0 && tokens.get(at).is_some_and(|token| token.start == tokens[at - 1].end)
        };
        touches(mark)
            && touches(mark + 1)
            && words[mark - 1].contains(':')
            && ["(", ","].contains(&words[mark])
            && words[mark + 1].starts_with(|c: char| c.is_alphanumeric() || c == '_')
    };
    if let Some(mark) = (place.saturating_sub(1)..=place).find(is_in_name) {
        return (mark, format!("In a name, {} needs a backslash before it.", words[mark]));
    }
    let cause = match words.get(place) {
        _ if words.is_empty() => "The query is empty.".into(),
        Some(_) if place == 0 => "A query starts with SELECT, ASK, CONSTRUCT or DESCRIBE.".into(),
        _ if let Some(rule) = broken_rule(expected) => rule.into(),
        Some(word) => misplaced(word, &words[..place]),
        None => match unclosed_bracket(&words) {
            Some(bracket) => format!("The query ends here, and a {bracket} is still open."),
            None => "The query ends too soon.".into(),
        },
    };
    (place, cause)
}

/// The parser lists what it expected, and among that any rule beyond the grammar that was broken.
fn broken_rule(expected: &str) -> Option<&'static str> {
    let rules = [
        (
            "variable that is unbound",
            "The SELECT has a variable that is neither grouped nor aggregated.",
        ),
        ("not authorized with GROUP BY", "With GROUP BY, name the variables in place of SELECT *."),
        ("Duplicated variable", "The SELECT has a variable twice."),
        ("BIND is overriding", "A BIND gives a value to a variable that has one already."),
        ("VALUES clause rows", "Each row of VALUES needs one value for each variable."),
        ("Repeated variables", "VALUES has a variable twice."),
    ];
    rules.into_iter().find(|(sign, _)| expected.contains(sign)).map(|(_, cause)| cause)
}

fn misplaced(word: &str, before: &[&str]) -> String {
    let shown: String = word.chars().take(SHOWN).collect();
    let advice = match (word, unclosed_bracket(before)) {
        ("}", Some("{")) | (".", Some("{")) => "; the pattern before it is not complete".into(),
        ("}" | ")" | "]", None) => ", since nothing is open".into(),
        ("}" | ")" | "]", Some(open))
            if !["()", "[]"].contains(&format!("{open}{word}").as_str()) =>
        {
            format!(", since a {open} is still open")
        }
        ("{", None) if before.last().is_some_and(|last| last.eq_ignore_ascii_case("select")) => {
            "; SELECT needs variables or *".into()
        }
        (_, Some("{")) if word.starts_with('?') => "; is a dot missing before it?".into(),
        _ => String::new(),
    };
    let stop = if advice.ends_with('?') { "" } else { "." };
    format!("SPARQL does not allow {shown} here{advice}{stop}")
}

fn unclosed_bracket<'a>(words: &[&'a str]) -> Option<&'a str> {
    let mut open = Vec::new();
    for &word in words {
        match word {
            "{" | "(" | "[" => open.push(word),
            "}" | ")" | "]" => drop(open.pop()),
            _ => {}
        }
    }
    open.pop()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::graph::publish::Iris;
    use crate::graph::query::parse;

    #[test]
    fn an_error_has_its_place_and_a_plain_cause() {
        for (query, place, cause) in [
            ("SELECT * {\n  ?s ?p\n}", "line 3, column 1", "not complete"),
            ("SELECT * { ?s ?p ?o ?a ?b ?c }", "line 1, column 21", "dot missing"),
            ("SELECT * { ?s ?p ?o } LIMT 5", "line 1, column 23", "allow LIMT"),
            (
                "SELECT * { ?s relaton:x ?o }",
                "line 1, column 15",
                "relaton: is not declared. Did you mean relation:?",
            ),
            ("SELECT * { ?s ?p 'a:b', <x:y> # z:\n", "line 1, column 30", "{ is still open"),
            ("SELECT * { ?s ?p \"é }", "line 1, column 18", "never closed"),
            ("SELECT * { entity:Tarn_(city) ?p ?o }", "line 1, column 24", "backslash"),
            ("SELECT ?s (COUNT(*) AS ?n) { ?s ?p ?o }", "line 1", "neither grouped"),
            ("SELEC * {}", "line 1, column 1", "starts with SELECT"),
        ] {
            let message = parse(&Iris::default(), query).unwrap_err().to_string();
            assert!(message.contains(place) && message.contains(cause), "{query}\n{message}");
            assert_eq!(message.lines().count(), 4, "{message}");
        }
    }

    proptest! {
        #![proptest_config(crate::util::testing::seeded(512))]

        #[test]
        fn any_text_gets_a_short_message(text in "(SELECT |\\?s |[{}()<>'\"#\\\\:é\n ]|a){0,24}") {
            if let Err(error) = parse(&Iris::default(), &text) {
                prop_assert!(error.to_string().lines().count() <= 4);
            }
        }
    }
}
