//! Replaces a database with a backup, in one transaction, without bringing back what was removed since.

use std::path::Path;

use super::backup::{self, TABLES};
use super::value::{Value, params};
use super::{Db, Error, Folder, Location, Result, Site, Store};

/// What was decided since a backup, and is set aside in a table of its own so that it outlasts the restore.
struct Later {
    table: &'static str,
    columns: &'static str,
    /// What follows `FROM`.
    source: &'static str,
    on_conflict: &'static str,
}

const LATER: [Later; 3] = [
    Later {
        table: "later_access",
        columns: "id, access, expires, access_changed",
        source: "subjects WHERE access_changed > created",
        on_conflict: "ON CONFLICT (id) DO UPDATE
            SET access = excluded.access, expires = excluded.expires, access_changed = excluded.access_changed
            WHERE excluded.access_changed > later_access.access_changed",
    },
    Later {
        table: "later_keys",
        columns: "id, hash, terms",
        source: "keys",
        on_conflict: "ON CONFLICT (id) DO UPDATE SET hash = excluded.hash, terms = excluded.terms",
    },
    Later {
        table: "later_settings",
        columns: "name, created, model, false_match_rate, threshold, door_frames, revision",
        source: "collections",
        on_conflict: "ON CONFLICT (name, created) DO UPDATE
            SET model = excluded.model, false_match_rate = excluded.false_match_rate, threshold = excluded.threshold,
                door_frames = excluded.door_frames, revision = excluded.revision
            WHERE excluded.revision > later_settings.revision",
    },
];

const BEFORE_COPY: &str = "
    CREATE TEMPORARY TABLE later_owners AS SELECT id, subject FROM samples;
    DELETE FROM changes; DELETE FROM tokens; DELETE FROM checks; DELETE FROM trainings; DELETE FROM visit_crops";

/// The samples of a subject that was merged into another go with it. A purged model that a
/// collection still needs stays, and is listed as holding erased people.
const REPLAY_ERASURES: &str = "
    UPDATE samples SET subject = later.subject FROM later_owners AS later
        WHERE later.id = samples.id AND later.subject <> samples.subject AND later.subject IN (SELECT id FROM subjects);
    DROP TABLE later_owners;
    DELETE FROM collections WHERE 'collection ' || name || ' ' || created IN (SELECT id FROM erasures);
    UPDATE models SET trained_on = NULL WHERE trained_on NOT IN (SELECT name FROM collections);
    UPDATE collections SET keep_crops = 0 WHERE 'crops of ' || name IN (SELECT id FROM erasures);
    DELETE FROM subjects WHERE id IN (SELECT id FROM erasures);
    DELETE FROM samples WHERE id IN (SELECT id FROM erasures);
    DELETE FROM pending_samples WHERE id IN (SELECT id FROM erasures);
    DELETE FROM crops WHERE 'crop ' || sample IN (SELECT id FROM erasures);
    DELETE FROM keys WHERE id IN (SELECT id FROM erasures);
    DELETE FROM doors WHERE id IN (SELECT id FROM erasures) OR collection NOT IN (SELECT name FROM collections);
    DELETE FROM webhooks WHERE id IN (SELECT id FROM erasures);
    DELETE FROM models WHERE id IN (SELECT id FROM erasures) AND id NOT IN (SELECT model FROM collections);
    DELETE FROM later_access WHERE id IN (SELECT id FROM erasures)";

/// Of two values of a setting, the stricter holds. A fixed threshold belongs to its model, and one
/// that was cleared stays so.
const REPLAY_CHOICES: &str = "
    UPDATE subjects SET access = later.access, expires = later.expires, access_changed = later.access_changed
        FROM later_access AS later WHERE later.id = subjects.id AND later.access_changed > subjects.access_changed;
    UPDATE subjects SET made_by = NULL WHERE made_by IS NOT NULL;
    UPDATE keys SET hash = later.hash, terms = coalesce(later.terms, keys.terms)
        FROM later_keys AS later WHERE later.id = keys.id;
    UPDATE collections SET
        false_match_rate = CASE WHEN later.false_match_rate < collections.false_match_rate
            THEN later.false_match_rate ELSE collections.false_match_rate END,
        door_frames = CASE WHEN later.door_frames > collections.door_frames
            THEN later.door_frames ELSE collections.door_frames END,
        threshold = CASE WHEN later.threshold IS NULL THEN NULL
            WHEN later.model = collections.model AND later.threshold < collections.threshold THEN later.threshold
            ELSE collections.threshold END,
        revision = later.revision + 1
        FROM later_settings AS later
        WHERE later.name = collections.name AND later.created = collections.created
            AND later.revision > collections.revision;
    UPDATE webhooks SET last_change_sent = last, last_decision_sent = last, last_door_sent = last, last_notice_sent = last
        FROM (SELECT coalesce(max(seq), 0) AS last FROM events) AS trail";

pub struct Restore<'a> {
    pub backup: &'a Path,
    /// For an encrypted backup.
    pub identities: Vec<Box<dyn age::Identity>>,
    /// Whether another site's subjects may be erased.
    pub may_replace: bool,
}

impl Restore<'_> {
    /// Touches nothing unless the backup is sound.
    pub async fn run(&self, location: Location, folder: &Folder) -> Result<()> {
        folder.create()?;
        let _lock = matches!(location, Location::Sqlite(_)).then(|| folder.lock()).transpose()?;
        let scratch = folder.scratch_folder()?;
        let unpacked = Folder::at(scratch.path());
        backup::unpack(self.backup, &self.identities, &unpacked.database())?;
        let source = Store::connect(Location::Sqlite(unpacked))?;
        source.schema().await?;
        source.migrate().await?;
        // A site that moves to PostgreSQL leaves its latest erasures behind in the folder.
        let former = match location {
            Location::Postgres(_) if folder.has_database() => {
                Some(Store::open(Location::Sqlite(folder.clone()), folder).await?)
            }
            _ => None,
        };
        if matches!(location, Location::Sqlite(_)) && !folder.has_database() {
            folder.begin_set_up()?;
        }
        let target = Store::open(location, folder).await.map_err(|error| match error {
            Error::Failed(cause) => Error::Refused(format!(
                "the present database is damaged ({cause}); restore into an empty one, then erase again whoever was erased since the backup"
            )),
            error => error,
        })?;
        let outcome = self.replace(&target, source.snapshot().await?, former.as_ref()).await;
        source.close().await;
        target.scrub().await?;
        target.close().await;
        outcome
    }

    async fn replace(&self, target: &Store, mut source: Db, former: Option<&Store>) -> Result<()> {
        let saved = super::site(&mut source).await?;
        let (mut db, present) = target.write().await?;
        db.be_patient().await?;
        let is_same_site = saved.id == present.id;
        let subjects: i64 = db.one("SELECT count(*) FROM subjects", params![]).await?;
        if !is_same_site && subjects > 0 && !self.may_replace {
            return Err(Error::Refused(format!(
                "the database holds {subjects} subjects of another site; pass --replace to erase them"
            )));
        }
        if let Some(former) = former {
            inherit(&mut former.snapshot().await?, &mut db, &saved).await?;
        }
        for later in &LATER {
            let rows = later.read(&mut db).await?;
            db.insert_values(later.table, later.columns, rows, later.on_conflict).await?;
        }
        db.script(BEFORE_COPY).await?;
        let outlasts = |table: &str| {
            table == "erasures"
                || (is_same_site && ["events", "revoked_keys", "lockouts", "doors", "site_settings"].contains(&table))
        };
        for table in TABLES.into_iter().rev().filter(|table| !outlasts(table)) {
            db.execute(&format!("DELETE FROM {table}"), params![]).await?;
        }
        for table in TABLES {
            let columns = backup::columns(&mut source, table).await?;
            backup::copy_rows(&mut source, &mut db, table, &columns).await?;
        }
        db.script(REPLAY_ERASURES).await?;
        db.script(REPLAY_CHOICES).await?;
        // The gap in the change log makes running replicas reload.
        let last_change = present.last_change + 1;
        target
            .commit(db, &Site { id: saved.id, last_change, last_event: present.last_event.max(saved.last_event) })
            .await
    }
}

impl Later {
    async fn read(&self, db: &mut Db) -> Result<Vec<Vec<Value>>> {
        db.all(&format!("SELECT {} FROM {}", self.columns, self.source), params![]).await
    }
}

/// Takes over what the same site decided in another database, unless this one knows better.
async fn inherit(from: &mut Db, to: &mut Db, site: &Site) -> Result<()> {
    if super::site(from).await?.id != site.id {
        return Ok(());
    }
    backup::copy_rows(from, to, "erasures", "id").await?;
    for later in &LATER {
        let on_conflict = if later.table == "later_keys" { "ON CONFLICT DO NOTHING" } else { later.on_conflict };
        to.insert_values(later.table, later.columns, later.read(from).await?, on_conflict).await?;
    }
    Ok(())
}
