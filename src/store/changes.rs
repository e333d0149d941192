//! The ordered log of what to read again, and the record of what was removed.

use std::collections::BTreeSet;

use super::value::{params, record};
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
    /// The lockout counts of the claim with this id.
    Lockout(String),
    Keys,
    Webhooks,
    /// Any door, or the site's settings.
    Doors,
    /// A card or a PIN was presented. Unlike the others, this entry is the news itself.
    Credential {
        door: String,
        hash: String,
        time: i64,
    },
}

record! {
    pub struct ChangeRow {
        pub seq: i64,
        pub kind: String,
        pub collection: String,
        pub target: String,
    }
}

impl Change {
    fn into_row(self, seq: i64) -> ChangeRow {
        let (kind, collection, target) = match self {
            Self::Collection(name) => ("collection", name, String::new()),
            Self::Settings(name) => ("settings", name, String::new()),
            Self::Subject { collection, id } => ("subject", collection, id),
            Self::Lockout(claim) => ("lockout", String::new(), claim),
            Self::Doors => ("doors", String::new(), String::new()),
            Self::Credential { door, hash, time } => ("credential", String::new(), format!("{door} {hash} {time}")),
            Self::Keys => ("keys", String::new(), String::new()),
            Self::Webhooks => ("webhooks", String::new(), String::new()),
        };
        ChangeRow { seq, kind: kind.into(), collection, target }
    }

    fn from_row(row: ChangeRow) -> Option<Self> {
        match row.kind.as_str() {
            "collection" => Some(Self::Collection(row.collection)),
            "settings" => Some(Self::Settings(row.collection)),
            "subject" => Some(Self::Subject { collection: row.collection, id: row.target }),
            "lockout" => Some(Self::Lockout(row.target)),
            "doors" => Some(Self::Doors),
            "credential" => {
                let mut words = row.target.split(' ');
                Some(Self::Credential {
                    door: words.next()?.into(),
                    hash: words.next()?.into(),
                    time: words.next()?.parse().ok()?,
                })
            }
            "keys" => Some(Self::Keys),
            "webhooks" => Some(Self::Webhooks),
            _ => None,
        }
    }
}

pub async fn append(db: &mut Db, site: &mut Site, changes: Vec<Change>) -> Result<()> {
    let before = site.last_change;
    site.last_change += changes.len() as i64;
    let rows = changes.into_iter().zip(before + 1..).map(|(change, seq)| change.into_row(seq));
    db.insert("changes", rows.collect(), "").await?;
    if site.last_change / 1000 > before / 1000 {
        db.execute("DELETE FROM changes WHERE seq <= $1", params![site.last_change - KEPT]).await?;
    }
    Ok(())
}

/// What followed `seen`, each once. `None` if the log no longer reaches back that far.
pub async fn since(db: &mut Db, site: &Site, seen: i64) -> Result<Option<BTreeSet<Change>>> {
    let rows: Vec<ChangeRow> = db.select("changes WHERE seq > $1", params![seen]).await?;
    if rows.len() as i64 != site.last_change - seen {
        return Ok(None);
    }
    Ok(rows.into_iter().map(Change::from_row).collect())
}

pub(super) async fn record_erasure(db: &mut Db, id: &str) -> Result<()> {
    db.execute("INSERT INTO erasures (id) VALUES ($1) ON CONFLICT DO NOTHING", params![id]).await.map(drop)
}
