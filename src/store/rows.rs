//! Many rows in few statements.

use std::fmt::Write;

use sqlx::any::{AnyRow, AnyTypeInfoKind};
use sqlx::{AssertSqlSafe, Row, ValueRef};

use super::{Db, Result};

pub const ROWS_AT_ONCE: usize = 250;

pub enum Value {
    Null,
    Integer(i64),
    Text(String),
    Blob(Vec<u8>),
}

/// A row of values, in the order of its table's columns.
macro_rules! row {
    ($($value:expr),*) => { vec![$($crate::store::rows::Value::from($value)),*] };
}
pub(super) use row;

pub async fn insert(db: &mut Db, table: &'static str, rows: Vec<Vec<Value>>) -> Result<()> {
    insert_with(db, table, rows, "").await
}

/// `ending` is a conflict clause.
pub async fn insert_with(db: &mut Db, table: &'static str, rows: Vec<Vec<Value>>, ending: &'static str) -> Result<()> {
    // SQLite looks up numbered parameters in time that grows with their count.
    let is_numbered = db.backend_name() != "SQLite";
    let mut rows = rows.into_iter();
    while rows.len() > 0 {
        let chunk: Vec<_> = rows.by_ref().take(ROWS_AT_ONCE).collect();
        let (mut sql, mut number) = (format!("INSERT INTO {table} VALUES "), 0);
        for (place, row) in chunk.iter().enumerate() {
            sql.push_str(if place == 0 { "(" } else { "),(" });
            for value in row {
                number += usize::from(!matches!(value, Value::Null));
                // A bound null would need its column's type.
                match value {
                    Value::Null => sql.push_str("NULL,"),
                    _ if is_numbered => write!(sql, "${number},").expect("a string takes any text"),
                    _ => sql.push_str("?,"),
                }
            }
            sql.pop();
        }
        let query =
            sqlx::query(AssertSqlSafe(format!("{sql}) {ending}"))).persistent([1, ROWS_AT_ONCE].contains(&chunk.len()));
        let bound = chunk.into_iter().flatten().fold(query, |query, value| match value {
            Value::Null => query,
            Value::Integer(integer) => query.bind(integer),
            Value::Text(text) => query.bind(text),
            Value::Blob(bytes) => query.bind(bytes),
        });
        bound.execute(&mut *db).await?;
    }
    Ok(())
}

pub fn values(row: &AnyRow) -> Result<Vec<Value>> {
    let value = |column| {
        let raw = row.try_get_raw(column)?;
        Ok(match raw.type_info().kind() {
            _ if raw.is_null() => Value::Null,
            AnyTypeInfoKind::Text => Value::Text(row.try_get(column)?),
            AnyTypeInfoKind::Blob => Value::Blob(row.try_get(column)?),
            _ => Value::Integer(row.try_get(column)?),
        })
    };
    (0..row.len()).map(value).collect()
}

impl From<i64> for Value {
    fn from(integer: i64) -> Self {
        Self::Integer(integer)
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<Vec<u8>> for Value {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Blob(bytes)
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}
