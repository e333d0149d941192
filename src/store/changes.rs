//! The ordered log of what to read again, and the record of what was removed.

use super::rows::{self, row};
use super::{Db, Result, Site};

/// The log keeps this many entries. A replica that is further behind reloads.
const KEPT: i64 = 50_000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    /// Made, deleted or given another model.
    Collection(String),
    Settings(String),
    Subject {
        collection: String,
        id: String,
    },
    Lockout(String),
    Keys,
}

pub async fn append(db: &mut Db, site: &mut Site, changes: Vec<Change>) -> Result<()> {
    let before = site.last_change;
    let entry = |change| {
        site.last_change += 1;
        match change {
            Change::Collection(name) => row![site.last_change, "collection", name, ""],
            Change::Settings(name) => row![site.last_change, "settings", name, ""],
            Change::Subject { collection, id } => row![site.last_change, "subject", collection, id],
            Change::Lockout(id) => row![site.last_change, "lockout", "", id],
            Change::Keys => row![site.last_change, "keys", "", ""],
        }
    };
    rows::insert(db, "changes", changes.into_iter().map(entry).collect()).await?;
    if site.last_change / 1000 > before / 1000 {
        sqlx::query("DELETE FROM changes WHERE seq <= $1").bind(site.last_change - KEPT).execute(db).await?;
    }
    Ok(())
}

/// What followed `seen`, each once. `None` if the log no longer reaches back that far.
pub async fn since(db: &mut Db, site: &Site, seen: i64) -> Result<Option<Vec<Change>>> {
    let entries: Vec<(String, String, String)> =
        sqlx::query_as("SELECT kind, collection, target FROM changes WHERE seq > $1").bind(seen).fetch_all(db).await?;
    let is_whole = entries.len() as i64 == site.last_change - seen;
    let change = |(kind, collection, id): (String, String, String)| match kind.as_str() {
        "collection" => Some(Change::Collection(collection)),
        "settings" => Some(Change::Settings(collection)),
        "subject" => Some(Change::Subject { collection, id }),
        "lockout" => Some(Change::Lockout(id)),
        "keys" => Some(Change::Keys),
        _ => None,
    };
    let changes: Option<std::collections::BTreeSet<_>> = entries.into_iter().map(change).collect();
    Ok(changes.filter(|_| is_whole).map(Vec::from_iter))
}

pub(super) async fn record_erasure(db: &mut Db, id: &str) -> Result<()> {
    rows::insert_with(db, "erasures", vec![row![id]], "ON CONFLICT DO NOTHING").await
}
