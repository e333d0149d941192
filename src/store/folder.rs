//! The data folder and the files in it.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Error, Result};

#[derive(Clone, Debug)]
pub struct Folder(PathBuf);

impl Folder {
    pub fn at(path: &Path) -> Self {
        Self(path.to_owned())
    }

    pub fn database(&self) -> PathBuf {
        self.0.join("eigengate.db")
    }

    pub(super) fn log(&self) -> PathBuf {
        self.0.join("eigengate.db-wal")
    }

    pub fn admin_key(&self) -> PathBuf {
        self.0.join("admin.key")
    }

    /// Makes the folder, for its owner alone, if there is none.
    pub fn create(&self) -> Result<()> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder
            .recursive(true)
            .create(&self.0)
            .map_err(|cause| Error::Refused(format!("cannot make {}: {cause}", self.0.display())))
    }

    /// Keeps other processes out for as long as the file is open, and clears what a killed one left.
    pub fn lock(&self) -> Result<File> {
        self.create()?;
        let file = File::create(self.0.join("lock"))?;
        file.try_lock().map_err(|_| Error::InUse(self.0.display().to_string()))?;
        self.remove_where(|name, _| name.starts_with(SCRATCH))?;
        Ok(file)
    }

    /// Replaces the file whole, for its owner alone.
    pub fn write_admin_key(&self, key: &str) -> Result<()> {
        self.create()?;
        let mut file = tempfile::Builder::new().prefix(SCRATCH).tempfile_in(&self.0)?;
        writeln!(file, "{key}")?;
        file.as_file().sync_all()?;
        file.persist(self.admin_key()).map_err(|failure| failure.error)?;
        Ok(())
    }

    /// A private folder inside this one, removed when it is dropped.
    pub(super) fn scratch(&self) -> Result<tempfile::TempDir> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        Ok(builder.prefix(SCRATCH).tempdir_in(&self.0)?)
    }

    pub(super) fn automatic_backup(&self, schema: i64) -> PathBuf {
        self.0.join(format!("{AUTOMATIC}{schema}.backup"))
    }

    pub fn expire_backups(&self, age: Duration) -> Result<()> {
        self.remove_where(|name, found_age| name.starts_with(AUTOMATIC) && found_age >= age)
    }

    fn remove_where(&self, is_unwanted: impl Fn(&str, Duration) -> bool) -> Result<()> {
        for entry in fs::read_dir(&self.0).into_iter().flatten().flatten() {
            let Ok(about) = entry.metadata() else { continue };
            if is_unwanted(&entry.file_name().to_string_lossy(), about.modified()?.elapsed().unwrap_or_default()) {
                if about.is_dir() { fs::remove_dir_all(entry.path())? } else { fs::remove_file(entry.path())? }
            }
        }
        Ok(())
    }
}

const SCRATCH: &str = ".eigengate-scratch-";
const AUTOMATIC: &str = "before-migration-from-";
