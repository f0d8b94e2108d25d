//! Keeps text from running as a formula in a spreadsheet.

pub fn starts_like_formula(text: &str) -> bool {
    text.trim_start().starts_with(['=', '+', '-', '@'])
}

/// Text on one line. A spreadsheet that is opened with the wrong separator cuts a cell at a comma
/// or a semicolon, so what follows those is guarded too.
pub fn inert_cell(text: &str) -> String {
    let line = text.split(char::is_control).collect::<Vec<_>>().join(" ");
    let guard = |(place, piece): (usize, &str)| {
        let is_formula = starts_like_formula(piece.trim_start_matches([' ', '"']));
        format!(
            "{}{piece}",
            if is_formula || place == 0 && piece.starts_with('"') { "'" } else { "" }
        )
    };
    line.trim().split_inclusive([',', ';']).enumerate().map(guard).collect()
}
