//! People, by id and by name.

use std::collections::HashMap;

use super::pool::ROWS_AT_ONCE;
use super::value::{Record, Value, params, record};
use super::{Db, Error, Result, Rows, Scanner, changes, lockouts};

record! {
    pub struct SubjectRow {
        pub id: String,
        pub collection: String,
        pub name: String,
        pub access: Option<String>,
        pub expires: Option<i64>,
        pub created: i64,
        /// When `access` or `expires` last changed.
        pub access_changed: i64,
        pub metadata: String,
        /// The enroll key that made it, until an admin changes it in any way.
        pub made_by: Option<String>,
        pub display_name: Option<String>,
        pub external_id: Option<String>,
    }
}

record! {
    /// What memory holds of a subject.
    pub struct SubjectBrief {
        pub id: String,
        pub collection: String,
        pub name: String,
        pub access: Option<String>,
        pub expires: Option<i64>,
        pub display_name: Option<String>,
        pub external_id: Option<String>,
    }
}

/// Which subjects to read into memory.
#[derive(Clone, Copy)]
pub enum Among<'a> {
    /// In the order that they lie on disk, which is much the quickest.
    Everyone,
    Collection(&'a str),
    /// Those of a collection that the change log names after this entry.
    ChangedSince(&'a str, i64),
}

impl Among<'_> {
    /// A condition on a column of subjects' ids, and its parameters.
    pub(super) fn condition(self, column: &str) -> (String, Vec<Value>) {
        match self {
            Self::Everyone => ("true".into(), params![]),
            Self::Collection(name) => {
                (format!("{column} IN (SELECT id FROM subjects WHERE collection = $1)"), params![name])
            }
            Self::ChangedSince(name, seq) => (
                format!("{column} IN (SELECT target FROM changes WHERE collection = $1 AND seq > $2)"),
                params![name, seq],
            ),
        }
    }
}

/// As [`SubjectBrief`]s.
pub fn briefs<'a>(db: &'a mut Db, among: Among) -> Rows<'a> {
    let (condition, params) = among.condition("id");
    db.stream(&format!("SELECT {} FROM subjects WHERE {condition}", SubjectBrief::COLUMNS), params)
}

pub fn each_brief<E: From<Error>>(scanner: &Scanner, take: impl FnMut(SubjectBrief) -> Result<(), E>) -> Result<(), E> {
    scanner.each(&format!("SELECT {} FROM subjects", SubjectBrief::COLUMNS), take)
}

pub async fn find(db: &mut Db, collection: &str, name: &str) -> Result<Option<SubjectRow>> {
    Ok(db.select("subjects WHERE collection = $1 AND name = $2", params![collection, name]).await?.pop())
}

/// In the order given, without those that have gone.
pub async fn find_each(db: &mut Db, ids: impl Iterator<Item = String>) -> Result<Vec<SubjectRow>> {
    let ids = Vec::from_iter(ids);
    let mut found = HashMap::new();
    for some in ids.chunks(ROWS_AT_ONCE) {
        let places = Vec::from_iter((1..=some.len()).map(|place| format!("${place}"))).join(", ");
        let params = some.iter().map(|id| id.as_str().into()).collect();
        let rows: Vec<SubjectRow> = db.select(&format!("subjects WHERE id IN ({places})"), params).await?;
        found.extend(rows.into_iter().map(|row| (row.id.clone(), row)));
    }
    Ok(ids.iter().filter_map(|id| found.remove(id)).collect())
}

pub async fn of_collection(db: &mut Db, collection: &str) -> Result<Vec<SubjectRow>> {
    db.select("subjects WHERE collection = $1", params![collection]).await
}

/// The id of the subject that has it.
pub async fn with_external_id(db: &mut Db, collection: &str, external_id: &str) -> Result<Option<String>> {
    let select = "SELECT id FROM subjects WHERE collection = $1 AND external_id = $2";
    db.optional(select, params![collection, external_id]).await
}

pub async fn expired(db: &mut Db, now: i64) -> Result<Vec<SubjectBrief>> {
    db.select("subjects WHERE expires <= $1 LIMIT 500", params![now]).await
}

pub async fn insert(db: &mut Db, subjects: Vec<SubjectRow>) -> Result<()> {
    db.insert("subjects", subjects, "").await
}

pub async fn update(db: &mut Db, subject: SubjectRow) -> Result<()> {
    // A token for the old name would enroll a new subject, and outlive this one's erasure.
    for table in ["tokens", "checks"] {
        let stale = format!(
            "DELETE FROM {table} WHERE (collection, subject) IN (SELECT collection, name FROM subjects WHERE id = $1 AND name <> $2)"
        );
        db.execute(&stale, params![subject.id.as_str(), subject.name.as_str()]).await?;
    }
    put(db, vec![subject]).await
}

/// Makes subjects or changes them. To rename one, use [`update`].
pub async fn put(db: &mut Db, subjects: Vec<SubjectRow>) -> Result<()> {
    let update =
        "ON CONFLICT (id) DO UPDATE SET name = excluded.name, access = excluded.access, expires = excluded.expires,
        access_changed = excluded.access_changed, metadata = excluded.metadata, made_by = excluded.made_by,
        display_name = excluded.display_name, external_id = excluded.external_id";
    db.insert("subjects", subjects, update).await
}

/// From now on, the key that made the subject has no more say over it than any other.
pub async fn disown(db: &mut Db, id: &str) -> Result<()> {
    db.execute("UPDATE subjects SET made_by = NULL WHERE id = $1 AND made_by IS NOT NULL", params![id]).await.map(drop)
}

/// With its samples, crops, visit crops, tokens and lockout.
pub async fn erase(db: &mut Db, id: &str) -> Result<()> {
    let statements = [
        "DELETE FROM tokens WHERE (collection, subject) IN (SELECT collection, name FROM subjects WHERE id = $1)",
        "DELETE FROM checks WHERE (collection, subject) IN (SELECT collection, name FROM subjects WHERE id = $1)",
        "DELETE FROM subjects WHERE id = $1",
    ];
    db.execute_each(&statements, params![id]).await?;
    lockouts::replace(db, id, Vec::new()).await?;
    changes::record_erasure(db, id).await
}

/// Gives one subject's samples, and its place in trained models, to another.
pub async fn hand_over(db: &mut Db, from: &str, to: &str) -> Result<()> {
    let statements = [
        "UPDATE samples SET subject = $2 WHERE subject = $1",
        "UPDATE model_subjects SET subject = $2 WHERE subject = $1 AND model NOT IN (SELECT model FROM model_subjects WHERE subject = $2)",
        "DELETE FROM model_subjects WHERE subject = $1 AND subject <> $2",
    ];
    db.execute_each(&statements, params![from, to]).await?;
    disown(db, to).await
}
