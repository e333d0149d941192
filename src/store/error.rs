pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the disk is full; free some space")]
    Full,
    #[error("the database cannot be reached: {0}")]
    Unreachable(String),
    /// It answered, with an error that trying again will not mend.
    #[error("the database failed: {0}")]
    Failed(String),
    #[error("the database has schema {0}, from a newer release; upgrade eigengate")]
    Newer(i64),
    #[error("another eigengate process is using {0}")]
    InUse(String),
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Io(std::io::Error),
}

/// SQLITE_FULL, SQLITE_IOERR_WRITE (a quota), SQLITE_IOERR_SHMSIZE, and PostgreSQL's disk_full.
const FULL_CODES: [&str; 4] = ["13", "778", "4874", "53100"];
/// SQLITE_BUSY. Then PostgreSQL stopping, crashing, starting, out of connections, read-only after a
/// failover, timing out a lock, and ending an idle transaction or session.
const PASSING_CODES: [&str; 9] = ["5", "57P01", "57P02", "57P03", "53300", "25006", "55P03", "25P03", "57P05"];

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        let code = error.as_database_error().and_then(|error| error.code()).unwrap_or_default();
        let is_network = matches!(error, sqlx::Error::Io(_) | sqlx::Error::Tls(_) | sqlx::Error::PoolTimedOut);
        if FULL_CODES.contains(&&*code) {
            Self::Full
        } else if is_network || PASSING_CODES.contains(&&*code) {
            Self::Unreachable(error.to_string())
        } else {
            Self::Failed(error.to_string())
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        use std::io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
        if matches!(error.kind(), StorageFull | QuotaExceeded | FileTooLarge) { Self::Full } else { Self::Io(error) }
    }
}
