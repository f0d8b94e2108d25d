//! How long steps tell the command layer where they are.

pub trait Progress: Sync {
    /// Starts a step of `total` units of work, and ends the one before it.
    fn step(&self, name: &str, total: u64);
    fn advance(&self, units: u64);
    /// Something that the user should know now.
    fn warn(&self, message: &str);
}

/// Reports nothing.
pub struct Silent;

impl Progress for Silent {
    fn step(&self, _name: &str, _total: u64) {}
    fn advance(&self, _units: u64) {}
    fn warn(&self, _message: &str) {}
}
