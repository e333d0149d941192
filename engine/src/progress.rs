//! How long jobs tell their caller where they are.

pub trait Progress: Sync {
    /// Starts a stage of this many steps.
    fn begin(&self, _stage: &str, _steps: usize) {}

    fn advance(&self) {}

    /// Jobs that can stop early ask this between steps.
    fn is_cancelled(&self) -> bool {
        false
    }
}

/// Reports nothing.
impl Progress for () {}
