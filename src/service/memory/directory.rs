//! Finds subjects by part of a name, and lists them in the order that people expect.
//!
//! It keeps no order, so loading a million costs little. A listing reads every name, which lie
//! side by side in blocks, and keeps the first few.

use std::collections::BTreeMap;

use memchr::memmem::Finder;

use crate::service::folding::{fold, sort_key};
use crate::service::names::{Labels, Name, SubjectId};

const BLOCK_ROWS: usize = 2048;
/// Ends each part of a row's text. No folded text holds it.
const END: u8 = 0;

#[derive(Default)]
pub struct Directory {
    blocks: Vec<Block>,
}

#[derive(Default)]
struct Block {
    /// For each row: its sort key, and then all that can be searched for.
    text: Vec<u8>,
    rows: Vec<Row>,
}

struct Row {
    id: SubjectId,
    name: Name,
    /// In the block's text.
    start: u32,
    key_length: u32,
}

/// A place in the order. Namesakes follow their unique names.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    key: Vec<u8>,
    name: Name,
}

/// The first few subjects that have been found so far.
pub struct Search {
    /// The longest first. A subject must have them all.
    words: Vec<Finder<'static>>,
    after: Option<Position>,
    limit: usize,
    found: BTreeMap<Position, SubjectId>,
}

impl Position {
    pub fn of(name: Name, display_name: Option<&str>) -> Self {
        Self { key: sort_key(display_name.unwrap_or(name.as_str())).into(), name }
    }

    fn as_parts(&self) -> (&[u8], &Name) {
        (&self.key, &self.name)
    }
}

impl Directory {
    /// Returns the number of its block.
    pub fn insert(&mut self, id: SubjectId, name: &Name, labels: &Labels) -> u32 {
        if self.blocks.last().is_none_or(|block| block.rows.len() == BLOCK_ROWS) {
            self.blocks.push(Block::default());
        }
        let number = self.blocks.len() - 1;
        let Block { text, rows } = &mut self.blocks[number];
        let key = sort_key(labels.display_name.as_deref().unwrap_or(name.as_str()));
        rows.push(Row { id, name: name.clone(), start: text.len() as u32, key_length: key.len() as u32 });
        let searched = [Some(name.as_str()), labels.display_name.as_deref(), labels.external_id.as_deref()];
        for part in [key].into_iter().chain(searched.into_iter().flatten().map(fold)) {
            text.extend(part.as_bytes());
            text.push(END);
        }
        number as u32
    }

    pub fn remove(&mut self, id: SubjectId, block: u32) {
        let block = &mut self.blocks[block as usize];
        let Some(place) = block.rows.iter().position(|row| row.id == id) else { return };
        let span = block.span(place);
        block.rows.remove(place);
        for later in &mut block.rows[place..] {
            later.start -= span.len() as u32;
        }
        block.text.drain(span);
        if block.rows.is_empty() {
            *block = Block::default();
        }
    }

    /// Goes on with a search in one block. False if there is no such block.
    pub fn search(&self, block: usize, search: &mut Search, is_wanted: impl Fn(SubjectId) -> bool) -> bool {
        let Some(block) = self.blocks.get(block) else { return false };
        if search.words.iter().any(|word| word.find(&block.text).is_none()) {
            return true;
        }
        let mut last = search.last().cloned();
        let mut next_hit = 0;
        for (place, row) in block.rows.iter().enumerate() {
            let span = block.span(place);
            let key = &block.text[span.start..][..row.key_length as usize];
            let is_on_page = next_hit < span.end
                && last.as_ref().is_none_or(|last| (key, &row.name) < last.as_parts())
                && search.after.as_ref().is_none_or(|after| (key, &row.name) > after.as_parts());
            if !is_on_page {
                continue;
            }
            if let Some(longest) = search.words.first() {
                next_hit = longest.find(&block.text[span.start..]).map_or(usize::MAX, |offset| span.start + offset);
            }
            let has = |word: &Finder| word.find(&block.text[span.clone()]).is_some();
            if next_hit < span.end && search.words.iter().skip(1).all(has) && is_wanted(row.id) {
                search.add(Position { key: key.into(), name: row.name.clone() }, row.id);
                last = search.last().cloned();
            }
        }
        true
    }
}

impl Block {
    fn span(&self, place: usize) -> std::ops::Range<usize> {
        self.rows[place].start as usize..self.rows.get(place + 1).map_or(self.text.len(), |next| next.start as usize)
    }
}

impl Search {
    /// For subjects whose names and external id have every word of `text` between them.
    pub fn new(text: &str, after: Option<Position>, limit: usize) -> Self {
        let mut words = Vec::from_iter(fold(text).split_whitespace().map(|word| Finder::new(word).into_owned()));
        words.sort_by_key(|word| std::cmp::Reverse(word.needle().len()));
        Self { words, after, limit, found: BTreeMap::new() }
    }

    /// In order.
    pub fn found(self) -> impl Iterator<Item = (Name, SubjectId)> {
        self.found.into_iter().map(|(position, id)| (position.name, id))
    }

    /// Once the page is full, what a subject must come before.
    fn last(&self) -> Option<&Position> {
        self.found.keys().next_back().filter(|_| self.found.len() == self.limit)
    }

    fn add(&mut self, position: Position, id: SubjectId) {
        self.found.insert(position, id);
        if self.found.len() > self.limit {
            self.found.pop_last();
        }
    }
}
