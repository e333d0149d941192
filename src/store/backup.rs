//! The backup file: a signature, a format version, a BLAKE3 checksum, then a SQLite database.
//! It is the same whichever database it came from, and the whole of it may be encrypted with age.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use super::folder::{self, Folder};
use super::location::sqlite_address;
use super::pool::{Pool, ROWS_AT_ONCE};
use super::schema::{self, Dialect};
use super::value::{Value, params};
use super::{Db, Error, Result, Store};

const SIGNATURE: &[u8; 16] = b"eigengate backup";
const AGE_SIGNATURE: &[u8; 16] = b"age-encryption.o";
const FORMAT: u32 = 1;
const HEADER_LEN: u64 = 52;

/// What a backup holds besides the site's row, each table after those that it refers to. The change
/// log, tokens, checks, visit crops and training jobs are of the moment, and are left out.
pub(super) const TABLES: [&str; 16] = [
    "models",
    "model_subjects",
    "collections",
    "subjects",
    "samples",
    "crops",
    "staged_vectors",
    "pending_samples",
    "keys",
    "revoked_keys",
    "lockouts",
    "webhooks",
    "doors",
    "site_settings",
    "erasures",
    "events",
];

/// Who can read a backup.
pub enum Protection {
    None,
    /// Whoever has the identity of any of these.
    Age(Vec<Box<dyn age::Recipient>>),
}

impl Store {
    /// Copies one moment of the database, while others go on writing. The file appears whole or not at all.
    pub async fn back_up(&self, path: &Path, protection: &Protection) -> Result<()> {
        let path = std::path::absolute(path)?;
        let beside = Folder::at(path.parent().unwrap_or(&path));
        beside.create()?;
        beside.remove_abandoned_scratch()?;
        let (mut copy, name) = beside.scratch_file()?.into_parts();
        // The lock that marks it as in use would keep SQLite out on Windows.
        copy.unlock()?;
        let pool = Pool::new(sqlite_address(&name)?, 1, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
        let mut to = pool.borrow().await?;
        // Both handles outlive the name, so a backup that is killed leaves no names or faces behind.
        #[cfg(unix)]
        drop(name);
        schema::migrate(&mut to, Dialect::Sqlite, self.schema().await?).await?;
        self.copy_to(&mut to).await?;
        drop(to);
        pool.close().await;

        let mut file = beside.scratch_file()?;
        match protection {
            Protection::None => write_backup(&mut copy, &mut file)?,
            Protection::Age(recipients) => {
                let recipients = recipients.iter().map(AsRef::as_ref);
                let encryptor =
                    age::Encryptor::with_recipients(recipients).map_err(|cause| Error::Refused(cause.to_string()))?;
                let mut encrypted = encryptor.wrap_output(&mut file)?;
                write_backup(&mut copy, &mut encrypted)?;
                encrypted.finish()?;
            }
        }
        folder::persist(file, &path)
    }

    async fn copy_to(&self, to: &mut Db) -> Result<()> {
        let mut from = self.snapshot().await?;
        from.be_patient().await?;
        to.begin("BEGIN; DELETE FROM site").await?;
        for table in ["site"].into_iter().chain(TABLES) {
            let columns = columns(to, table).await?;
            // An earlier schema lacks some of the tables.
            if !columns.is_empty() {
                copy_rows(&mut from, to, table, &columns).await?;
            }
        }
        to.commit().await
    }
}

fn write_backup(database: &mut File, out: &mut impl Write) -> io::Result<()> {
    database.rewind()?;
    let checksum = blake3::Hasher::new().update_reader(&*database)?.finalize();
    out.write_all(&[SIGNATURE, &FORMAT.to_le_bytes()[..], checksum.as_bytes()].concat())?;
    database.rewind()?;
    io::copy(database, out).map(drop)
}

/// Whether a file starts as a backup does, encrypted or not.
pub fn is_backup(path: &Path) -> bool {
    first_bytes(path).is_ok_and(|start| [SIGNATURE, AGE_SIGNATURE].contains(&&start))
}

fn first_bytes(path: &Path) -> io::Result<[u8; 16]> {
    let mut start = [0; 16];
    File::open(path)?.read_exact(&mut start)?;
    Ok(start)
}

/// Checks a backup, and writes its database to `database`. `identities` may open an encrypted one.
pub(super) fn unpack(path: &Path, identities: &[Box<dyn age::Identity>], database: &Path) -> Result<()> {
    let file = File::open(path).map_err(|cause| Error::Refused(format!("cannot read {}: {cause}", path.display())))?;
    if first_bytes(path).ok().as_ref() != Some(AGE_SIGNATURE) {
        return unpack_plain(file, database);
    }
    if identities.is_empty() {
        return Err(Error::Refused("the backup is encrypted; give --passphrase-file or --identity".into()));
    }
    let decrypt = || age::Decryptor::new(file)?.decrypt(identities.iter().map(AsRef::as_ref));
    let plain = decrypt().map_err(|cause| Error::Refused(format!("cannot decrypt the backup: {cause}")))?;
    unpack_plain(plain, database).map_err(|error| match error {
        Error::Io(cause) => Error::Refused(format!("the backup is damaged or cut short: {cause}")),
        error => error,
    })
}

fn unpack_plain(mut backup: impl Read, database: &Path) -> Result<()> {
    let refuse = |cause: &str| Err(Error::Refused(cause.into()));
    const DAMAGED: &str = "the backup is damaged or cut short: its checksum does not match";
    let mut header = Vec::new();
    backup.by_ref().take(HEADER_LEN).read_to_end(&mut header)?;
    let Some(rest) = header.strip_prefix(SIGNATURE) else { return refuse("this is not an eigengate backup") };
    let Some((format, checksum)) = rest.split_first_chunk() else { return refuse(DAMAGED) };
    match u32::from_le_bytes(*format) {
        0 => return refuse(DAMAGED),
        1..=FORMAT => {}
        _ => return refuse("the backup is from a newer release; upgrade eigengate"),
    }
    io::copy(&mut backup, &mut File::create(database)?)?;
    if blake3::Hasher::new().update_reader(File::open(database)?)?.finalize() != *checksum {
        return refuse(DAMAGED);
    }
    Ok(())
}

/// The names of a SQLite table's columns, separated by commas.
pub(super) async fn columns(sqlite: &mut Db, table: &str) -> Result<String> {
    let names: Vec<String> = sqlite.all("SELECT name FROM pragma_table_info($1)", params![table]).await?;
    // A backup's names go into statements, and anyone can make a file with a right checksum.
    if !names.iter().all(|name| name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')) {
        return Err(Error::Refused("the backup is damaged: it has a column that no release made".into()));
    }
    Ok(names.join(", "))
}

/// Rows that `to` already has are kept.
pub(super) async fn copy_rows(from: &mut Db, to: &mut Db, table: &str, columns: &str) -> Result<()> {
    let at_once = if table == "models" { 1 } else { ROWS_AT_ONCE };
    let mut rows = from.stream(&format!("SELECT {columns} FROM {table}"), params![]);
    let mut chunk: Vec<Vec<Value>> = Vec::new();
    while let Some(row) = rows.next().await? {
        chunk.push(row);
        if chunk.len() == at_once {
            to.insert_values(table, columns, std::mem::take(&mut chunk), "ON CONFLICT DO NOTHING").await?;
        }
    }
    to.insert_values(table, columns, chunk, "ON CONFLICT DO NOTHING").await
}
