//! Clears the unused middle of SQLite's pages. `secure_delete` zeroes what is deleted, but a page
//! that is rebuilt keeps old copies of the rows that moved, and those outlive their erasure.
//!
//! The layout is that of <https://sqlite.org/fileformat.html>. SQLite never reads these bytes.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

const PAGE: usize = 4096;
const PAGES_AT_ONCE: usize = 256;
/// SQLite keeps its locks in this page, and nothing else.
const LOCK_PAGE: usize = (1 << 30) / PAGE;
/// Below this, no overflow or free-list page starts with a byte that marks a tree's page.
const MOST_PAGES: usize = 1 << 25;

/// The pages, from 0, that hold such bytes. Others may be writing meanwhile.
pub fn find(mut file: &File) -> io::Result<Vec<usize>> {
    let pages = file.metadata()?.len() as usize / PAGE;
    let mut buffer = vec![0; PAGE * PAGES_AT_ONCE];
    file.rewind()?;
    file.read_exact(&mut buffer[..100])?;
    // With auto-vacuum there are pages of another kind.
    if buffer[16..18] != (PAGE as u16).to_be_bytes() || buffer[52..56] != [0; 4] || pages >= MOST_PAGES {
        tracing::warn!(
            "erased data may stay in the database file until a VACUUM: it is over 137 GB, or has another layout"
        );
        return Ok(Vec::new());
    }
    let mut found = Vec::new();
    for batch in (0..pages).step_by(PAGES_AT_ONCE) {
        // The first page holds only the schema.
        let numbers = batch + usize::from([0, LOCK_PAGE].contains(&batch))..pages.min(batch + PAGES_AT_ONCE);
        let buffer = &mut buffer[..numbers.len() * PAGE];
        file.seek(SeekFrom::Start((numbers.start * PAGE) as u64))?;
        file.read_exact(buffer)?;
        found.extend(
            numbers.zip(buffer.as_chunks().0).filter(|(_, page)| leftovers(page).is_some()).map(|(number, _)| number),
        );
    }
    Ok(found)
}

/// The caller holds the write lock, and the log is empty.
pub fn clear(mut file: &File, pages: &[usize]) -> io::Result<()> {
    let mut page = [0; PAGE];
    for number in pages {
        file.seek(SeekFrom::Start((number * PAGE) as u64))?;
        file.read_exact(&mut page)?;
        if let Some(gap) = leftovers(&page) {
            file.seek(SeekFrom::Start((number * PAGE + gap.start) as u64))?;
            file.write_all(&[0; PAGE][gap])?;
        }
    }
    file.sync_data()
}

/// Between a tree page's cell pointers and its cells, unless that is all zeros.
fn leftovers(page: &[u8; PAGE]) -> Option<Range<usize>> {
    let header = match page[0] {
        2 | 5 => 12,
        10 | 13 => 8,
        _ => return None,
    };
    let number = |place: usize| usize::from(u16::from_be_bytes([page[place], page[place + 1]]));
    let gap = header + 2 * number(3)..number(5);
    (*page.get(gap.clone())? != [0; PAGE][gap.clone()]).then_some(gap)
}
