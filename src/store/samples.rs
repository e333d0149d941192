//! Enrolled samples and their crops.

use super::subjects::Among;
use super::value::{params, record};
use super::{Db, Error, Result, Rows, Scanner, changes};

record! {
    pub struct SampleRow {
        pub id: String,
        pub subject: String,
        /// Of what was sent, so that sending it again adds nothing.
        pub digest: String,
        pub bounds: Option<String>,
        pub created: i64,
        /// Of one that was learned from a visit: the enrolled sample that it matched.
        pub learned_from: Option<String>,
        pub vector: Vec<u8>,
    }
}

record! {
    pub struct VectorRow {
        pub collection: String,
        pub subject: String,
        pub learned_from: Option<String>,
        pub vector: Vec<u8>,
    }
}

record! {
    pub struct DigestRow {
        pub id: String,
        pub digest: String,
    }
}

record! {
    /// A sample's id, with its subject's name.
    pub struct NamedSample {
        pub id: String,
        pub name: String,
    }
}

record! {
    pub struct CropRow {
        pub sample: String,
        pub place: String,
        pub png: Vec<u8>,
    }
}

record! {
    /// A crop, with what its sample says of it.
    pub struct OwnedCrop {
        pub sample: String,
        pub subject: String,
        pub digest: String,
        pub place: String,
        pub png: Vec<u8>,
    }
}

/// To SQLite, `CROSS` says to read the samples in the order that they lie on disk.
const VECTORS: &str = "SELECT collection, subject, learned_from, vector
    FROM current_samples CROSS JOIN subjects WHERE subjects.id = subject";

/// As [`VectorRow`]s.
pub fn vectors<'a>(db: &'a mut Db, among: Among) -> Rows<'a> {
    let (condition, params) = among.condition("subject");
    db.stream(&format!("{VECTORS} AND {condition}"), params)
}

pub fn each_vector<E: From<Error>>(scanner: &Scanner, take: impl FnMut(VectorRow) -> Result<(), E>) -> Result<(), E> {
    scanner.each(VECTORS, take)
}

/// Oldest first.
pub async fn of_subject(db: &mut Db, subject: &str) -> Result<Vec<SampleRow>> {
    db.select("current_samples WHERE subject = $1 ORDER BY id", params![subject]).await
}

pub async fn digests(db: &mut Db, subject: &str) -> Result<Vec<DigestRow>> {
    db.select("samples WHERE subject = $1", params![subject]).await
}

/// The id of the subject that a sample is of.
pub async fn owner(db: &mut Db, id: &str) -> Result<Option<String>> {
    db.optional("SELECT subject FROM samples WHERE id = $1", params![id]).await
}

/// In the order of their subjects' names.
pub async fn page(db: &mut Db, collection: &str, skip: usize, limit: usize) -> Result<Vec<NamedSample>> {
    let select = "SELECT samples.id, name FROM subjects JOIN samples ON subject = subjects.id
        WHERE collection = $1 ORDER BY name, samples.id LIMIT $2 OFFSET $3";
    db.all(select, params![collection, limit as i64, skip as i64]).await
}

pub async fn insert(db: &mut Db, samples: Vec<SampleRow>, crops: Vec<CropRow>) -> Result<()> {
    db.insert("samples", samples, "").await?;
    db.insert("crops", crops, "").await
}

/// With those that were learned from it.
pub async fn erase(db: &mut Db, id: &str) -> Result<()> {
    let select = "SELECT id FROM samples WHERE subject = (SELECT subject FROM samples WHERE id = $1)
        AND (id = $1 OR learned_from = $1)";
    for id in db.all::<String>(select, params![id]).await? {
        db.execute("DELETE FROM samples WHERE id = $1", params![id.as_str()]).await?;
        changes::record_erasure(db, &id).await?;
    }
    Ok(())
}

pub async fn crop(db: &mut Db, sample: &str) -> Result<Option<OwnedCrop>> {
    Ok(db.select("crops JOIN samples ON sample = samples.id WHERE sample = $1", params![sample]).await?.pop())
}

/// Leaves out those that have been erased.
pub async fn crops(db: &mut Db, samples: &[String]) -> Result<Vec<OwnedCrop>> {
    let mut crops = Vec::new();
    for sample in samples {
        crops.extend(crop(db, sample).await?);
    }
    Ok(crops)
}

/// The first samples of a collection that have a crop, by subject.
pub async fn with_crops(db: &mut Db, collection: &str, limit: usize) -> Result<Vec<String>> {
    let select = "SELECT sample FROM subjects JOIN samples ON subject = subjects.id JOIN crops ON sample = samples.id
        WHERE collection = $1 ORDER BY subject, sample LIMIT $2";
    db.all(select, params![collection, limit as i64]).await
}

/// How many subjects have a sample with no crop.
pub async fn stranded(db: &mut Db, collection: &str) -> Result<i64> {
    let select = "SELECT count(DISTINCT subject) FROM subjects JOIN samples ON subject = subjects.id
        WHERE collection = $1 AND NOT EXISTS (SELECT 1 FROM crops WHERE sample = samples.id)";
    db.one(select, params![collection]).await
}

pub async fn erase_crops(db: &mut Db, collection: &str) -> Result<()> {
    let statements = [
        "INSERT INTO erasures (id) SELECT 'crop ' || sample FROM subjects JOIN samples ON subject = subjects.id
         JOIN crops ON sample = samples.id WHERE collection = $1",
        "INSERT INTO erasures (id) VALUES ('crops of ' || $1) ON CONFLICT DO NOTHING",
        "DELETE FROM crops WHERE sample IN (SELECT samples.id FROM subjects JOIN samples ON subject = subjects.id WHERE collection = $1)",
    ];
    db.execute_each(&statements, params![collection]).await
}

/// Undoes what `erase_crops` tells a restore about crops to come.
pub async fn allow_crops(db: &mut Db, collection: &str) -> Result<()> {
    db.execute("DELETE FROM erasures WHERE id = 'crops of ' || $1", params![collection]).await.map(drop)
}
