//! Says whose picture each file is, from its path.

use std::collections::HashMap;

use super::people::Person;
use crate::service::folding::{fold, words};

/// What the people of a list may be called in a path. A name that two share leads to `None`.
pub struct Owners {
    by_file: HashMap<String, Option<usize>>,
    by_name: HashMap<String, Option<usize>>,
}

impl Owners {
    pub fn new<'a>(people: impl Iterator<Item = &'a Person>) -> Self {
        let mut owners = Self { by_file: HashMap::new(), by_name: HashMap::new() };
        for (place, person) in people.enumerate() {
            let claim = |known: &mut HashMap<String, Option<usize>>, key: String| {
                let owner = known.entry(key).or_insert(Some(place));
                *owner = owner.filter(|&owner| owner == place);
            };
            if let Some(file) = &person.photo {
                claim(&mut owners.by_file, fold(parts(file).next_back().unwrap_or_default()));
            }
            claim(&mut owners.by_name, in_any_order(&person.name));
            if let Some(id) = &person.external_id {
                claim(&mut owners.by_name, in_any_order(id));
                claim(&mut owners.by_name, in_any_order(&format!("{} {id}", person.name)));
            }
        }
        owners
    }

    /// The person's place in the list: by the file that it names for them, or else by their id or name as a
    /// folder's name or the file's.
    pub fn of(&self, path: &str) -> Option<usize> {
        let mut folders = parts(path).rev();
        let file = folders.next()?;
        let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
        let listed = [file, stem].into_iter().find_map(|name| self.by_file.get(&fold(name)));
        let mut names = folders.chain([stem, without_counter(stem)]);
        *listed.or_else(|| names.find_map(|name| self.by_name.get(&in_any_order(name))))?
    }
}

fn parts(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split(['/', '\\'])
}

/// `Lovelace, Ada` and `ada_lovelace` give the same. Numbers keep their order, since `1-12` and `12-1` differ.
fn in_any_order(name: &str) -> String {
    let spelled = words(name);
    let (numbers, mut others): (Vec<_>, Vec<_>) =
        spelled.split(' ').partition(|word| word.contains(|c: char| c.is_ascii_digit()));
    others.sort_unstable();
    [others, numbers].concat().join(" ")
}

/// `ada-2` and `ada (2)` are of ada.
fn without_counter(stem: &str) -> &str {
    let name = stem.trim_end_matches(')').trim_end_matches(|c: char| c.is_ascii_digit());
    let is_counted = stem.trim_end_matches(')').len() - name.len() <= 2;
    name.strip_suffix(['-', '_', ' ', '(']).filter(|_| is_counted).unwrap_or(stem)
}
