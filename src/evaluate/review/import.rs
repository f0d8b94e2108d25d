//! Decides which rows of a filled sheet are new verdicts.

use rustc_hash::FxHashMap;

use super::log::Log;
use super::verdict::Verdict;

#[derive(Default)]
pub struct Import {
    pub new: Vec<Verdict>,
    /// The places in `new` of those that reverse the same reviewer's earlier verdict.
    pub reversals: Vec<usize>,
    /// The rows that were imported before.
    pub repeats: Vec<Verdict>,
}

impl Import {
    /// Unless the reviewer `is_named`, a row that anyone has imported is a repeat, since the sheet may have been moved.
    pub fn of(rows: Vec<Verdict>, log: &Log, is_named: bool) -> Self {
        // Each reviewer's last verdict on each row of any sheet.
        let mut earlier: FxHashMap<_, Vec<&Verdict>> = FxHashMap::default();
        for verdict in &log.verdicts {
            let on_row = earlier.entry((&verdict.as_written, &verdict.item.run_id)).or_default();
            on_row.retain(|older| {
                (&older.reviewer, older.item.mode) != (&verdict.reviewer, verdict.item.mode)
            });
            on_row.push(verdict);
        }
        let mut import = Self::default();
        for row in rows {
            let on_row = earlier.get(&(&row.as_written, &row.item.run_id)).into_iter().flatten();
            let (mut is_repeat, mut is_reversal) = (false, false);
            for old in on_row.filter(|old| old.item.mode == row.item.mode) {
                let is_same_reviewer = old.reviewer == row.reviewer;
                is_repeat |= (is_same_reviewer || !is_named)
                    && (old.answer, old.reason, &old.note) == (row.answer, row.reason, &row.note);
                is_reversal |= is_same_reviewer
                    && old.is_decisive()
                    && row.is_decisive()
                    && old.answer != row.answer;
            }
            if is_repeat && !is_reversal {
                import.repeats.push(row);
                continue;
            }
            import.reversals.extend(is_reversal.then_some(import.new.len()));
            import.new.push(row);
        }
        import
    }
}
