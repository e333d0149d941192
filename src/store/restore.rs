//! Replaces a database with a backup, in one transaction, without bringing back what was removed since.

use std::fs::File;
use std::path::Path;

use sqlx::AssertSqlSafe;

use super::backup::{self, TABLES};
use super::{Db, Error, Folder, Location, Result, Site, Store};

const SET_ASIDE: &str = "
    CREATE TEMPORARY TABLE later_access AS SELECT id, access, expires, access_changed FROM subjects WHERE access_changed > created;
    CREATE UNIQUE INDEX later_access_by_id ON later_access (id);
    CREATE TEMPORARY TABLE later_keys AS SELECT id, hash FROM keys;
    DELETE FROM changes; DELETE FROM tokens; DELETE FROM trainings";

/// A purged model that a collection still needs stays, and is listed as holding erased people.
const REPLAY: &str = "
    DELETE FROM subjects WHERE id IN (SELECT id FROM erasures);
    DELETE FROM samples WHERE id IN (SELECT id FROM erasures);
    DELETE FROM crops WHERE 'crop ' || sample IN (SELECT id FROM erasures);
    DELETE FROM keys WHERE id IN (SELECT id FROM erasures);
    DELETE FROM webhooks WHERE id IN (SELECT id FROM erasures);
    DELETE FROM models WHERE id IN (SELECT id FROM erasures) AND id NOT IN (SELECT model FROM collections);
    UPDATE subjects SET access = later.access, expires = later.expires, access_changed = later.access_changed
        FROM later_access AS later WHERE later.id = subjects.id AND later.access_changed > subjects.access_changed;
    UPDATE keys SET hash = later.hash FROM later_keys AS later WHERE later.id = keys.id;
    UPDATE webhooks SET last_change_sent = last, last_decision_sent = last
        FROM (SELECT coalesce(max(seq), 0) AS last FROM events) AS trail;
    DROP TABLE later_access; DROP TABLE later_keys";

impl Store {
    /// Touches nothing unless the backup is sound. Another site's subjects are replaced only with `replace`.
    pub async fn restore(location: Location, folder: &Folder, path: &Path, replace: bool) -> Result<()> {
        let mut file =
            File::open(path).map_err(|cause| Error::Refused(format!("cannot read {}: {cause}", path.display())))?;
        backup::verify(&mut file)?;
        folder.create()?;
        let _lock = matches!(location, Location::Sqlite(_)).then(|| folder.lock()).transpose()?;
        let scratch = folder.scratch()?;
        let unpacked = Folder::at(scratch.path());
        std::io::copy(&mut file, &mut File::create(unpacked.database())?)?;
        let source = Self::connect(Location::Sqlite(unpacked)).await?;
        source.schema().await?;
        source.migrate(source.latest_schema()).await?;
        let target = Self::open(location, folder).await?;
        let outcome = target.replace_with(&mut *source.snapshot().await?, replace).await;
        source.close().await;
        target.scrub().await?;
        target.close().await;
        outcome
    }

    async fn replace_with(&self, source: &mut Db, replace: bool) -> Result<()> {
        let (saved, (mut db, present)) = (super::site(source).await?, self.write().await?);
        let is_same_site = saved.id == present.id;
        let subjects: i64 = sqlx::query_scalar("SELECT count(*) FROM subjects").fetch_one(&mut *db).await?;
        if !is_same_site && subjects > 0 && !replace {
            return Err(Error::Refused(format!(
                "the database holds {subjects} subjects of another site; pass --replace to erase them"
            )));
        }
        sqlx::raw_sql(SET_ASIDE).execute(&mut *db).await?;
        let outlasts = |table: &str| table == "erasures" || (is_same_site && ["events", "lockouts"].contains(&table));
        for table in TABLES.into_iter().rev().filter(|table| !outlasts(table)) {
            sqlx::query(AssertSqlSafe(format!("DELETE FROM {table}"))).execute(&mut *db).await?;
        }
        for table in TABLES {
            backup::copy_table(source, &mut db, table).await?;
        }
        sqlx::raw_sql(REPLAY).execute(&mut *db).await?;
        // The gap in the change log makes running replicas reload.
        let site = Site {
            id: saved.id,
            last_change: present.last_change + 1,
            last_event: present.last_event.max(saved.last_event),
        };
        self.commit(db, &site).await
    }
}
