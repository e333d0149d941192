//! Text files as editors and spreadsheets save them.

use std::borrow::Cow;

/// UTF-8, or what a byte-order mark says. `None` for anything else.
pub fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    (!is_malformed && !text.contains('\0')).then_some(text)
}
