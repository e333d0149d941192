//! Where a database is.

use std::path::{Path, PathBuf};

use sqlx::postgres::{PgConnectOptions, PgSslMode};
use sqlx::sqlite::SqliteConnectOptions;

use super::connection::Address;
use super::{Error, Folder, Result};

/// Has no `Debug`, since a URL may hold a password.
#[derive(Clone)]
pub enum Location {
    Sqlite(Folder),
    Postgres(String),
}

impl Location {
    pub(super) fn address(&self) -> Result<Address> {
        match self {
            Self::Sqlite(folder) => sqlite_address(&folder.database()),
            Self::Postgres(url) => Ok(Address::Postgres(postgres_options(url)?.into())),
        }
    }
}

pub(super) fn sqlite_address(file: &Path) -> Result<Address> {
    // A relative name that starts with "file:" would be read as a URI.
    Ok(Address::Sqlite(SqliteConnectOptions::new().filename(std::path::absolute(file)?).into()))
}

pub(super) fn postgres_options(url: &str) -> Result<PgConnectOptions> {
    let is_postgres = url.starts_with("postgres://") || url.starts_with("postgresql://");
    let options: PgConnectOptions = (url.parse().ok().filter(|_| is_postgres))
        .ok_or(Error::Refused("the database URL must look like postgres://user:password@host/database".into()))?;
    // As in libpq, naming an authority makes `require` check the certificate.
    if pinned_authority(url).is_some() && matches!(options.get_ssl_mode(), PgSslMode::Require) {
        return Ok(options.ssl_mode(PgSslMode::VerifyCa));
    }
    Ok(options)
}

/// The file that a PostgreSQL URL, or else `PGSSLROOTCERT`, names as the only authority to trust.
pub fn pinned_authority(url: &str) -> Option<PathBuf> {
    let query = url.split_once('?').map_or("", |(_, query)| query);
    let named = form_urlencoded::parse(query.as_bytes())
        .filter(|(name, _)| ["sslrootcert", "ssl-root-cert", "ssl-ca"].contains(&&**name))
        .last();
    named.map(|(_, path)| PathBuf::from(&*path)).or_else(|| std::env::var_os("PGSSLROOTCERT").map(PathBuf::from))
}
