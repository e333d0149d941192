//! Doors, and the settings of the site as a whole.

use super::value::{params, record};
use super::{Db, Result, changes};

record! {
    pub struct DoorRow {
        pub id: String,
        pub name: String,
        pub collection: String,
        pub terms: String,
        pub created: i64,
    }
}

record! {
    pub struct SettingRow {
        pub name: String,
        pub value: String,
    }
}

pub async fn all(db: &mut Db) -> Result<Vec<DoorRow>> {
    db.select("doors", params![]).await
}

pub async fn put(db: &mut Db, door: DoorRow) -> Result<()> {
    let update = "ON CONFLICT (id) DO UPDATE SET collection = excluded.collection, terms = excluded.terms";
    db.insert("doors", vec![door], update).await
}

pub async fn delete(db: &mut Db, id: &str) -> Result<()> {
    db.execute("DELETE FROM doors WHERE id = $1", params![id]).await?;
    changes::record_erasure(db, id).await
}

pub async fn settings(db: &mut Db) -> Result<Vec<SettingRow>> {
    db.select("site_settings", params![]).await
}

pub async fn put_setting(db: &mut Db, name: &str, value: String) -> Result<()> {
    let row = SettingRow { name: name.into(), value };
    db.insert("site_settings", vec![row], "ON CONFLICT (name) DO UPDATE SET value = excluded.value").await
}
