//! People, by id and by name.

use super::value::{Record, Value, params, record};
use super::{Db, Result, Rows, changes, lockouts};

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
    }
}

record! {
    /// What a decision needs of a subject.
    pub struct SubjectBrief {
        pub id: String,
        pub collection: String,
        pub name: String,
        pub access: Option<String>,
        pub expires: Option<i64>,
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

pub async fn find(db: &mut Db, collection: &str, name: &str) -> Result<Option<SubjectRow>> {
    Ok(db.select("subjects WHERE collection = $1 AND name = $2", params![collection, name]).await?.pop())
}

/// By name. `search` is part of a name, with no regard to the case of ASCII letters.
pub async fn page(db: &mut Db, collection: &str, after: &str, search: &str, limit: usize) -> Result<Vec<SubjectRow>> {
    let source =
        "subjects WHERE collection = $1 AND name > $2 AND lower(name) LIKE $3 ESCAPE '!' ORDER BY name LIMIT $4";
    let literal = search.to_ascii_lowercase().replace('!', "!!").replace('%', "!%").replace('_', "!_");
    db.select(source, params![collection, after, format!("%{literal}%"), limit as i64]).await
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
    let update =
        "ON CONFLICT (id) DO UPDATE SET name = excluded.name, access = excluded.access, expires = excluded.expires,
        access_changed = excluded.access_changed, metadata = excluded.metadata, made_by = excluded.made_by";
    db.insert("subjects", vec![subject], update).await
}

/// From now on, the key that made the subject has no more say over it than any other.
pub async fn disown(db: &mut Db, id: &str) -> Result<()> {
    db.execute("UPDATE subjects SET made_by = NULL WHERE id = $1 AND made_by IS NOT NULL", params![id]).await.map(drop)
}

/// With its samples, crops, tokens and lockout.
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
