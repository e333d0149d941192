//! Values and rows, in one form for both databases.

use super::error::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Integer(i64),
    Real(f64),
    Text(String),
    Blob(Vec<u8>),
}

/// The parameters of a statement, from `$1` on.
macro_rules! params {
    ($($value:expr),*) => { vec![$($crate::store::value::Value::from($value)),*] };
}
pub(super) use params;

/// What one column can be read as.
pub trait Column: Sized {
    fn from_value(value: Value) -> Option<Self>;
}

/// What a row can be read as.
pub trait Row: Sized {
    fn from_values(values: Vec<Value>) -> Result<Self>;
}

/// A row whose fields are named as its columns are. See [`record!`].
pub trait Record: Row {
    /// Separated by commas.
    const COLUMNS: &str;

    fn into_values(self) -> Vec<Value>;
}

/// Declares a struct that is read and written by the names of its fields.
macro_rules! record {
    ($(#[$about:meta])* pub struct $name:ident {
        $(#[$first_about:meta])* pub $first:ident: $first_kind:ty,
        $($(#[$field_about:meta])* pub $field:ident: $kind:ty,)*
    }) => {
        $(#[$about])*
        #[derive(Clone, Debug)]
        pub struct $name {
            $(#[$first_about])* pub $first: $first_kind,
            $($(#[$field_about])* pub $field: $kind,)*
        }

        impl $crate::store::value::Row for $name {
            fn from_values(values: Vec<$crate::store::value::Value>) -> $crate::store::Result<Self> {
                let mut values = values.into_iter();
                Ok(Self {
                    $first: $crate::store::value::next(&mut values)?,
                    $($field: $crate::store::value::next(&mut values)?,)*
                })
            }
        }

        impl $crate::store::value::Record for $name {
            const COLUMNS: &str = concat!(stringify!($first) $(, ", ", stringify!($field))*);

            fn into_values(self) -> Vec<$crate::store::value::Value> {
                vec![self.$first.into() $(, self.$field.into())*]
            }
        }
    };
}
pub(super) use record;

pub fn next<T: Column>(values: &mut impl Iterator<Item = Value>) -> Result<T> {
    values
        .next()
        .and_then(T::from_value)
        .ok_or_else(|| Error::Failed("a column holds a value of the wrong type".into()))
}

impl Row for Vec<Value> {
    fn from_values(values: Vec<Value>) -> Result<Self> {
        Ok(values)
    }
}

/// Makes a type a value, a column, and a row of one column.
macro_rules! plain_column {
    ($($kind:ty => $variant:ident),*) => {$(
        impl From<$kind> for Value {
            fn from(value: $kind) -> Self {
                Self::$variant(value)
            }
        }

        impl Column for $kind {
            fn from_value(value: Value) -> Option<Self> {
                if let Value::$variant(value) = value { Some(value) } else { None }
            }
        }

        impl Row for $kind {
            fn from_values(values: Vec<Value>) -> Result<Self> {
                next(&mut values.into_iter())
            }
        }
    )*};
}
plain_column!(i64 => Integer, f64 => Real, String => Text, Vec<u8> => Blob);

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

/// SQLite has no such type, so both databases hold 0 or 1.
impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Integer(flag.into())
    }
}

impl Column for bool {
    fn from_value(value: Value) -> Option<Self> {
        i64::from_value(value).map(|flag| flag != 0)
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<T: Column> Column for Option<T> {
    fn from_value(value: Value) -> Option<Self> {
        if value == Value::Null { Some(None) } else { T::from_value(value).map(Some) }
    }
}
