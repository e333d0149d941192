//! The backup file: a signature, a format version, a BLAKE3 checksum, then a SQLite database.
//! It is the same whichever database it came from.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use futures_util::TryStreamExt;
use sqlx::AssertSqlSafe;

use super::rows::{self, ROWS_AT_ONCE};
use super::{Db, Error, Folder, Location, Result, Store};

const SIGNATURE: &[u8; 16] = b"eigengate backup";
const FORMAT: u32 = 1;

/// What a backup holds besides the site's row, each table after those that it refers to. The change
/// log, tokens and training jobs are of the moment, and are left out.
pub(super) const TABLES: [&str; 11] = [
    "models",
    "model_subjects",
    "collections",
    "subjects",
    "samples",
    "crops",
    "keys",
    "lockouts",
    "webhooks",
    "erasures",
    "events",
];

impl Store {
    /// Copies one moment of the database, while others go on writing. The file appears whole or not at all.
    pub async fn back_up(&self, path: &Path) -> Result<()> {
        let path = std::path::absolute(path)?;
        let beside = Folder::at(path.parent().unwrap_or(&path));
        beside.create()?;
        let scratch = beside.scratch()?;
        let folder = Folder::at(scratch.path());
        let copy = Self::connect(Location::Sqlite(folder.clone())).await?;
        copy.migrate(self.schema().await?).await?;
        let (mut from, (mut to, _)) = (self.snapshot().await?, copy.write().await?);
        let site = super::site(&mut from).await?;
        for table in TABLES {
            copy_table(&mut from, &mut to, table).await?;
        }
        drop(from);
        copy.commit(to, &site).await?;
        copy.scrub().await?;
        copy.close().await;
        let checksum = blake3::Hasher::new().update_reader(File::open(folder.database())?)?.finalize();
        let mut file = tempfile::NamedTempFile::new_in(&scratch)?;
        file.write_all(&[SIGNATURE, &FORMAT.to_le_bytes()[..], checksum.as_bytes()].concat())?;
        io::copy(&mut File::open(folder.database())?, &mut file)?;
        file.as_file().sync_all()?;
        file.persist(path).map_err(|failure| failure.error)?;
        Ok(())
    }
}

pub fn is_backup(path: &Path) -> bool {
    let mut start = [0; SIGNATURE.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *SIGNATURE
}

/// Checks a backup, and leaves the reader at the start of its database.
pub fn verify(file: &mut (impl Read + io::Seek)) -> Result<()> {
    let refuse = |cause: &str| Err(Error::Refused(cause.into()));
    let mut header = Vec::new();
    file.take(52).read_to_end(&mut header)?;
    let Some(rest) = header.strip_prefix(SIGNATURE) else { return refuse("this is not an eigengate backup") };
    match rest.split_first_chunk() {
        Some((format, _)) if u32::from_le_bytes(*format) > FORMAT => {
            refuse("the backup is from a newer release; upgrade eigengate")
        }
        Some((format, checksum))
            if *format == FORMAT.to_le_bytes()
                && blake3::Hasher::new().update_reader(&mut *file)?.finalize() == *checksum =>
        {
            Ok(file.seek(io::SeekFrom::Start(52)).map(drop)?)
        }
        _ => refuse("the backup is damaged or cut short: its checksum does not match"),
    }
}

/// Rows that `to` already has are kept.
pub(super) async fn copy_table(from: &mut Db, to: &mut Db, table: &'static str) -> Result<()> {
    copy_rows(from, &format!("SELECT * FROM {table}"), to, table, "ON CONFLICT DO NOTHING").await
}

pub(super) async fn copy_rows(
    from: &mut Db,
    select: &str,
    to: &mut Db,
    table: &'static str,
    on_conflict: &'static str,
) -> Result<()> {
    let at_once = if table == "models" { 1 } else { ROWS_AT_ONCE };
    let mut chunks = sqlx::query(AssertSqlSafe(select)).fetch(from).try_chunks(at_once);
    while let Some(chunk) = chunks.try_next().await.map_err(|failure| failure.1)? {
        rows::insert_with(to, table, chunk.iter().map(rows::values).collect::<Result<_>>()?, on_conflict).await?;
    }
    Ok(())
}
