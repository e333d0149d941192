//! Reads a whole SQLite table on the caller's own thread.
//!
//! sqlx copies every value and hands it to another thread, which takes several times as long as reading it.

use std::path::PathBuf;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};

use super::error::Error;
use super::value::{Row, Value};

/// Each scan has a connection of its own, so it may see later commits than a snapshot does.
#[derive(Clone)]
pub struct Scanner(pub(super) PathBuf);

impl Scanner {
    pub(super) fn each<T: Row, E: From<Error>>(
        &self,
        select: &str,
        mut take: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        let failed = |error: rusqlite::Error| Error::Failed(error.to_string());
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(&self.0, flags).map_err(failed)?;
        let mut statement = connection.prepare(select).map_err(failed)?;
        let columns = statement.column_count();
        let mut rows = statement.query([]).map_err(failed)?;
        while let Some(row) = rows.next().map_err(failed)? {
            let mut values = Vec::with_capacity(columns);
            for column in 0..columns {
                values.push(row.get_ref(column).and_then(owned).map_err(failed)?);
            }
            take(T::from_values(values)?)?;
        }
        Ok(())
    }
}

fn owned(value: ValueRef) -> rusqlite::Result<Value> {
    Ok(match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => Value::Integer(number),
        ValueRef::Real(number) => Value::Real(number),
        ValueRef::Text(_) => Value::Text(value.as_str()?.into()),
        ValueRef::Blob(bytes) => Value::Blob(bytes.into()),
    })
}
