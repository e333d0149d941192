//! Replaces a database with a backup, in one transaction, without bringing back what was removed since.

use std::fs::File;
use std::path::Path;

use sqlx::AssertSqlSafe;

use super::backup::{self, TABLES};
use super::{Db, Error, Folder, Location, Result, Site, Store};

const CHANGED_ACCESS: &str = "SELECT id, access, expires, access_changed FROM subjects WHERE access_changed > created";
const NEWER_ACCESS: &str = "ON CONFLICT (id) DO UPDATE
    SET access = excluded.access, expires = excluded.expires, access_changed = excluded.access_changed
    WHERE excluded.access_changed > later_access.access_changed";

const SET_ASIDE: &str = "
    INSERT INTO later_keys SELECT id, hash FROM keys WHERE true ON CONFLICT (id) DO UPDATE SET hash = excluded.hash;
    CREATE TEMPORARY TABLE later_owners AS SELECT id, subject FROM samples;
    DELETE FROM changes; DELETE FROM tokens; DELETE FROM trainings";

/// A purged model that a collection still needs stays, and is listed as holding erased people.
/// The samples of a subject that was merged into another go with it.
const REPLAY: &str = r#"
    UPDATE samples SET subject = later.subject FROM later_owners AS later
        WHERE later.id = samples.id AND later.subject <> samples.subject AND later.subject IN (SELECT id FROM subjects);
    UPDATE collections SET settings = replace(settings, '"keep_crops":true', '"keep_crops":false')
        WHERE 'crops of ' || name IN (SELECT id FROM erasures);
    DELETE FROM subjects WHERE id IN (SELECT id FROM erasures);
    DELETE FROM samples WHERE id IN (SELECT id FROM erasures);
    DELETE FROM crops WHERE 'crop ' || sample IN (SELECT id FROM erasures);
    DELETE FROM keys WHERE id IN (SELECT id FROM erasures);
    DELETE FROM webhooks WHERE id IN (SELECT id FROM erasures);
    DELETE FROM models WHERE id IN (SELECT id FROM erasures) AND id NOT IN (SELECT model FROM collections);
    UPDATE subjects SET access = later.access, expires = later.expires, access_changed = later.access_changed
        FROM later_access AS later WHERE later.id = subjects.id AND later.access_changed > subjects.access_changed;
    UPDATE keys SET hash = later.hash FROM later_keys AS later WHERE later.id = keys.id;
    UPDATE webhooks SET last_change_sent = last, last_decision_sent = last, last_door_sent = last
        FROM (SELECT coalesce(max(seq), 0) AS last FROM events) AS trail;
    DELETE FROM later_access WHERE id IN (SELECT id FROM erasures);
    DROP TABLE later_owners"#;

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
        // A site that moves to PostgreSQL leaves its latest erasures behind in the folder.
        let former = match location {
            Location::Postgres(_) if folder.database().is_file() => {
                Some(Self::open(Location::Sqlite(folder.clone()), folder).await?)
            }
            _ => None,
        };
        let target = Self::open(location, folder).await.map_err(|error| match error {
            Error::Failed(cause) => Error::Refused(format!(
                "the present database is damaged ({cause}); restore into an empty one, then erase again whoever was erased since the backup"
            )),
            error => error,
        })?;
        let outcome = target.replace_with(&mut *source.snapshot().await?, former.as_ref(), replace).await;
        source.close().await;
        target.scrub().await?;
        target.close().await;
        outcome
    }

    async fn replace_with(&self, source: &mut Db, former: Option<&Self>, replace: bool) -> Result<()> {
        let (saved, (mut db, present)) = (super::site(source).await?, self.write().await?);
        let is_same_site = saved.id == present.id;
        let subjects: i64 = sqlx::query_scalar("SELECT count(*) FROM subjects").fetch_one(&mut *db).await?;
        if !is_same_site && subjects > 0 && !replace {
            return Err(Error::Refused(format!(
                "the database holds {subjects} subjects of another site; pass --replace to erase them"
            )));
        }
        if let Some(former) = former {
            inherit(&mut *former.snapshot().await?, &mut db, &saved).await?;
        }
        sqlx::query(AssertSqlSafe(format!("INSERT INTO later_access {CHANGED_ACCESS} {NEWER_ACCESS}")))
            .execute(&mut *db)
            .await?;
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

async fn inherit(from: &mut Db, to: &mut Db, site: &Site) -> Result<()> {
    if super::site(from).await?.id == site.id {
        backup::copy_table(from, to, "erasures").await?;
        backup::copy_rows(from, CHANGED_ACCESS, to, "later_access", NEWER_ACCESS).await?;
        backup::copy_rows(from, "SELECT id, hash FROM keys", to, "later_keys", "ON CONFLICT DO NOTHING").await?;
    }
    Ok(())
}
