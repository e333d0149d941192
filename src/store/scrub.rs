use std::fs::File;
use std::sync::Arc;

use tokio::task::spawn_blocking;

use super::value::params;
use super::{Db, Location, Result, Store, sweep};

impl Store {
    /// Clears deleted bytes from SQLite's files. False while a reader is in the way.
    pub async fn scrub(&self) -> Result<bool> {
        let Location::Sqlite(folder) = &self.location else { return Ok(true) };
        let mut held = self.file.lock().await;
        let open = || File::options().read(true).write(true).open(folder.database()).map(Arc::new);
        let file = held.clone().map_or_else(open, Ok)?;
        *held = Some(file.clone());
        if !empty_log(&mut self.writer.borrow().await?).await? {
            return Ok(false);
        }
        let searched = file.clone();
        let pages = spawn_blocking(move || sweep::find(&searched)).await.map_err(std::io::Error::from)??;
        if pages.is_empty() {
            return Ok(true);
        }
        // The connection must not be handed on before the sweep is over, even if this future is dropped.
        let mut db = self.writer.borrow().await?;
        let log = folder.log();
        let clear = async move {
            empty_log(&mut db).await?;
            db.begin("BEGIN IMMEDIATE").await?;
            let is_empty = log.metadata()?.len() == 0;
            if is_empty {
                spawn_blocking(move || sweep::clear(&file, &pages)).await.map_err(std::io::Error::from)??;
            }
            db.commit().await?;
            // Cached pages would bring the bytes back.
            db.script("PRAGMA shrink_memory").await?;
            Ok(is_empty)
        };
        tokio::spawn(clear).await.map_err(std::io::Error::from)?
    }
}

/// A checkpoint says in its first column that it was blocked, and not by an error.
async fn empty_log(db: &mut Db) -> Result<bool> {
    db.script("PRAGMA busy_timeout = 200").await?;
    let was_blocked = db.one::<i64>("PRAGMA wal_checkpoint(TRUNCATE)", params![]).await;
    db.script("PRAGMA busy_timeout = 10000").await?;
    Ok(was_blocked? == 0)
}
