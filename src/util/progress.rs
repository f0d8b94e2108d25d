//! How long steps tell the caller where they are.

pub trait Progress: Send + Sync {
    /// Starts a step of `total` units of work, and ends the one before it.
    fn step(&self, _name: &str, _total: u64) {}

    fn advance(&self, _units: u64) {}

    /// Ends the last step, so that something else can be printed.
    fn finish(&self) {}

    /// Something that the user should know now.
    fn warn(&self, _message: &str) {}

    /// The same, for what is no fault.
    fn tell(&self, _message: &str) {}

    /// What a user who asked for quiet does not need.
    fn note(&self, _message: &str) {}
}

/// Reports nothing.
pub struct Silent;

impl Progress for Silent {}

/// Reports as events of the crate `tracing`, which is what the library does.
pub struct Traced;

impl Progress for Traced {
    fn step(&self, name: &str, _total: u64) {
        tracing::info!("{name}");
    }

    fn warn(&self, message: &str) {
        tracing::warn!("{message}");
    }

    fn note(&self, message: &str) {
        tracing::info!("{message}");
    }

    fn tell(&self, message: &str) {
        tracing::info!("{message}");
    }
}
