//! What has happened, until it is stored: the audit rows that wait, and the latest door events.

mod action;
mod log;

pub use action::{Action, Entry, EventKind, Liveness, Method};
pub use log::{EventLog, GAP, STALE_AFTER, Waiting, is_same_event, is_same_visit};
