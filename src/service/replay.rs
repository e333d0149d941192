//! Remembers the frames that it has been shown. A real camera never sends the same one twice.

use std::collections::HashSet;

/// At least this many are remembered: ten minutes of a face at ten frames a second.
const REMEMBERED: usize = 6000;

#[derive(Default)]
pub struct SeenFrames {
    newer: HashSet<[u8; 8]>,
    older: HashSet<[u8; 8]>,
}

impl SeenFrames {
    /// Remembers a frame, and says whether it is new.
    pub fn add(&mut self, file: &[u8]) -> bool {
        let hash = *blake3::hash(file).as_bytes().first_chunk().expect("a hash has 32 bytes");
        if self.newer.len() == REMEMBERED {
            self.older = std::mem::take(&mut self.newer);
        }
        let is_new = self.newer.insert(hash);
        is_new && !self.older.contains(&hash)
    }
}
