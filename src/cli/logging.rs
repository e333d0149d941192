//! The log, on standard error.

use std::io::IsTerminal;

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Lines are JSON, unless they go to a terminal. Only the first call counts.
pub fn start(level: Level) {
    // Libraries stay at warnings, since their debug lines may hold queries and addresses.
    let filter = Targets::new().with_default(level.min(Level::WARN)).with_target("eigengate", level);
    // A log on a full disk must not stop the service.
    let lines =
        tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false).log_internal_errors(false);
    let lines = if std::io::stderr().is_terminal() { lines.boxed() } else { lines.json().flatten_event(true).boxed() };
    tracing_subscriber::registry().with(lines).with(filter).try_init().ok();
}
