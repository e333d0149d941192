//! Reads and writes the files that a command names, and names them when that fails.

use std::io::Write;
use std::path::Path;

use std::sync::Arc;

use anyhow::{Context, Result};
use engine::imaging::{DecodeError, MAX_BYTES};
use engine::model::Model;

pub const BUILT_IN: &str = "built-in";

pub fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Refuses a file that is too large without reading it. The error does not name it.
pub fn picture(path: &Path) -> Result<Vec<u8>> {
    anyhow::ensure!(path.metadata()?.len() <= MAX_BYTES as u64, DecodeError::TooManyBytes);
    Ok(std::fs::read(path)?)
}

/// Replaces the file whole or not at all, and makes its folder.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let replace = || {
        let path = std::path::absolute(path)?;
        let folder = path.parent().unwrap_or(&path);
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        file.write_all(bytes)?;
        file.persist(&path).map_err(|failure| failure.error)
    };
    replace().map(drop).with_context(|| format!("cannot write {}", path.display()))
}

/// The built-in model by its name, or any other by its file.
pub fn model(name_or_file: &Path) -> Result<Arc<Model>> {
    if name_or_file == BUILT_IN {
        return Ok(Model::built_in());
    }
    Ok(Arc::new(Model::from_bytes(&read(name_or_file)?).with_context(|| name_or_file.display().to_string())?))
}

/// UTF-8, or UTF-16 with a byte-order mark.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = read(path)?;
    Ok(engine::text::decode(&bytes).with_context(|| format!("{} is not UTF-8 or UTF-16 text", path.display()))?.into())
}
