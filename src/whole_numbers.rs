//! Many programs write the number 30 as `30.0`, and mean no fraction by it.

use serde::de::DeserializeOwned;
use serde_json::Value;

/// `30` for `30.0`, and `None` for any other kind of text.
pub fn without_point(text: &str) -> Option<&str> {
    let (whole, zeros) = text.split_once('.')?;
    (whole.parse::<i64>().is_ok() && zeros.bytes().all(|digit| digit == b'0')).then_some(whole)
}

/// For JSON that was refused as it stood.
pub fn from_json<T: DeserializeOwned>(text: &str) -> Option<T> {
    let mut value = serde_json::from_str(text).ok()?;
    let has_changed = make_whole(&mut value);
    serde_json::from_value(value).ok().filter(|_| has_changed)
}

/// Says whether there was such a number.
fn make_whole(value: &mut Value) -> bool {
    let any_of =
        |values: &mut dyn Iterator<Item = &mut Value>| values.map(make_whole).filter(|&found| found).count() > 0;
    match value {
        Value::Array(values) => any_of(&mut values.iter_mut()),
        Value::Object(fields) => any_of(&mut fields.values_mut()),
        Value::Number(number) => {
            let Some(whole) = without_point(&number.to_string()).and_then(|text| text.parse().ok()) else {
                return false;
            };
            *number = whole;
            true
        }
        _ => false,
    }
}
