//! Finds labelled pictures on disk: a folder per person, a flat folder, or a list file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::text;

const EXTENSIONS: [&str; 19] = [
    "jpg", "jpeg", "jpe", "jfif", "mpo", "png", "pgm", "ppm", "pbm", "pnm", "bmp", "tga", "tif", "tiff", "gif", "webp",
    "heic", "heif", "qoi",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub path: PathBuf,
    pub person: String,
}

#[derive(Debug, thiserror::Error)]
pub enum SourceError {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: std::io::Error },
    #[error("{} holds no pictures", .0.display())]
    Empty(PathBuf),
    #[error("{} is neither a folder nor a list of pictures in UTF-8 or UTF-16", .0.display())]
    NotAList(PathBuf),
}

/// In a folder, by name; in a list, as listed. A picture's person is the label that its line gives, or else
/// its folder under `root`, or its own name in a flat folder. Listed files that do not exist are kept, so
/// that they get named.
pub fn find(root: &Path) -> Result<Vec<Source>, SourceError> {
    let (paths, labels): (Vec<_>, Vec<_>) = if root.is_dir() {
        walk(root)?.into_iter().map(|path| (path, None)).unzip()
    } else {
        listed(root)?.into_iter().unzip()
    };
    let first = paths.first().ok_or_else(|| SourceError::Empty(root.into()))?;
    let holds_all = |folder: &&Path| paths.iter().all(|path| path.starts_with(folder));
    let top = if root.is_dir() { root } else { first.ancestors().skip(1).find(holds_all).unwrap_or(Path::new("")) };
    let source = |(path, label): (&PathBuf, Option<String>)| {
        let below = path.strip_prefix(top).unwrap_or(path);
        let name = if below.parent() == Some(Path::new("")) { below.file_stem() } else { below.iter().next() };
        Source {
            path: path.clone(),
            person: label.unwrap_or_else(|| name.unwrap_or_default().to_string_lossy().into()),
        }
    };
    Ok(paths.iter().zip(labels).map(source).collect())
}

/// For each picture, how many of the same person came before it.
pub fn turns(sources: &[Source]) -> impl Iterator<Item = usize> {
    let mut seen = HashMap::new();
    sources.iter().map(move |source| *seen.entry(&source.person).and_modify(|count| *count += 1).or_insert(0))
}

/// The folders directly in `root`, whatever they hold.
pub fn folders(root: &Path) -> std::io::Result<Vec<PathBuf>> {
    let entries = root.read_dir()?.flatten().filter(|entry| !is_litter(&entry.file_name().to_string_lossy()));
    Ok(entries.map(|entry| entry.path()).filter(|path| path.is_dir()).collect())
}

/// Numbers people from 0, in order of appearance.
pub fn labels<'a>(people: impl IntoIterator<Item = &'a str>) -> Vec<usize> {
    let mut numbers = HashMap::new();
    let number = |person| {
        let next = numbers.len();
        *numbers.entry(person).or_insert(next)
    };
    people.into_iter().map(number).collect()
}

fn walk(root: &Path) -> Result<Vec<PathBuf>, SourceError> {
    let entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    let mut paths = Vec::new();
    for entry in entries.filter_entry(|entry| entry.depth() == 0 || !is_litter(&entry.file_name().to_string_lossy())) {
        let entry = entry.map_err(|error| SourceError::Unreadable {
            path: error.path().unwrap_or(root).into(),
            cause: error.into(),
        })?;
        if entry.file_type().is_file() {
            paths.push(entry.into_path());
        }
    }
    Ok(paths)
}

/// What operating systems and downloads leave among pictures.
fn is_litter(name: &str) -> bool {
    let name = name.to_lowercase();
    name.starts_with('.')
        || ["thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "@eadir", "icon\r", "readme", "license"]
            .contains(&name.as_str())
        || [".txt", ".md", ".csv", ".json", ".xmp", ".aae"].iter().any(|ending| name.ends_with(ending))
}

/// Each line is a path, or `path;label` as OpenCV's samples have it.
fn listed(list: &Path) -> Result<Vec<(PathBuf, Option<String>)>, SourceError> {
    let bytes = std::fs::read(list).map_err(|cause| SourceError::Unreadable { path: list.into(), cause })?;
    let lines = text::decode(&bytes).ok_or_else(|| SourceError::NotAList(list.into()))?;
    let folder = list.parent().unwrap_or(Path::new(""));
    let bare = |text: &str| text.trim().trim_matches('"').to_owned();
    let entry = |line: &str| {
        let whole = locate(folder, &bare(line));
        match line.rsplit_once([';', ',', '\t']).filter(|_| !whole.is_file()) {
            Some((name, label)) => (locate(folder, &bare(name)), Some(bare(label)).filter(|label| !label.is_empty())),
            None => (whole, None),
        }
    };
    let lines = lines.split(['\n', '\r']).map(str::trim);
    Ok(lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(entry).collect())
}

/// A relative path starts at the list's folder or else at the working one, and may leave out its extension.
pub(super) fn locate(folder: &Path, name: &str) -> PathBuf {
    let path = folder.join(name.replace('\\', "/"));
    let endings = EXTENSIONS.iter().flat_map(|ending| [(*ending).to_owned(), ending.to_uppercase()]);
    let mut guesses = std::iter::once(path.clone()).chain(endings.map(|ending| path.with_added_extension(ending)));
    let from_here = || Some(PathBuf::from(name)).filter(|path| path.is_file());
    guesses.find(|guess| guess.is_file()).or_else(from_here).unwrap_or(path)
}
