//! The data folder and the files in it.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use tempfile::{NamedTempFile, TempDir};

use super::{Error, Result};

/// The starts of the names of scratch files and folders, and of automatic backups.
const SCRATCH: &str = ".eigengate-scratch-";
const AUTOMATIC: &str = "before-migration-from-";
/// Exists while a new database has no schema yet. Without it, an empty database has lost its data.
const SETTING_UP: &str = "setting-up";
/// Holds some room on the disk, which is given up to open the database when there is no other.
const RESERVE: &str = "reserve";
const RESERVE_BYTES: usize = 256 * 1024;
/// A scratch folder has no lock to show that it is in use, so it counts as abandoned at this age.
const SCRATCH_FOLDER_LIFE: Duration = Duration::from_hours(1);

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
        self.remove_where(SCRATCH, |path, _| !is_locked(path))?;
        Ok(file)
    }

    /// Whether there is a database file with anything in it.
    pub(super) fn has_database(&self) -> bool {
        self.database().metadata().is_ok_and(|file| file.len() > 0)
    }

    /// Makes an empty database file, unless there is one.
    pub(super) fn create_database(&self) -> Result<()> {
        if self.database().exists() {
            return Ok(());
        }
        if self.admin_key().exists() {
            tracing::warn!(file = %self.database().display(), "there is an admin key and no database, so a new site begins");
        }
        self.begin_set_up()?;
        // SQLite gives its log the database's permissions, so both are private even in an open folder.
        let mut private = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut private, 0o600);
        private.write(true).create_new(true).open(self.database())?;
        Ok(())
    }

    pub(super) fn begin_set_up(&self) -> Result<()> {
        Ok(File::create(self.0.join(SETTING_UP))?.sync_all()?)
    }

    pub(super) fn is_being_set_up(&self) -> bool {
        self.0.join(SETTING_UP).exists()
    }

    pub(super) fn finish_set_up(&self) -> Result<()> {
        self.remove_where(SETTING_UP, |_, _| true)
    }

    /// Takes the reserve, if there is room for it.
    pub fn keep_reserve(&self) {
        let path = self.0.join(RESERVE);
        if !path.exists() && fs::write(&path, vec![1; RESERVE_BYTES]).is_err() {
            self.release_reserve();
        }
    }

    pub(super) fn release_reserve(&self) {
        fs::remove_file(self.0.join(RESERVE)).ok();
    }

    /// Replaces the file whole, for its owner alone.
    pub fn write_admin_key(&self, key: &str) -> Result<()> {
        self.create()?;
        let mut file = self.scratch_file()?;
        writeln!(file, "{key}")?;
        persist(file, &self.admin_key())
    }

    /// A private file in this folder, removed when it is dropped. It is locked, to show that it is in use.
    pub(super) fn scratch_file(&self) -> Result<NamedTempFile> {
        let file = tempfile::Builder::new().prefix(SCRATCH).tempfile_in(&self.0)?;
        file.as_file().lock()?;
        Ok(file)
    }

    /// A private folder inside this one, removed when it is dropped.
    pub(super) fn scratch_folder(&self) -> Result<TempDir> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        Ok(builder.prefix(SCRATCH).tempdir_in(&self.0)?)
    }

    /// Removes what a killed backup or restore left, since it may hold names and faces.
    pub fn remove_abandoned_scratch(&self) -> Result<()> {
        self.remove_where(SCRATCH, |path, about| {
            if about.is_dir() {
                about.modified().is_ok_and(|time| time + SCRATCH_FOLDER_LIFE < SystemTime::now())
            } else {
                // An empty one holds nothing, and may be about to be locked.
                about.len() > 0 && !is_locked(path)
            }
        })
    }

    pub(super) fn automatic_backup(&self, schema: i64) -> PathBuf {
        self.0.join(format!("{AUTOMATIC}{schema}.backup"))
    }

    /// Removes the automatic backups that were made before this time, or all of them.
    pub fn remove_automatic_backups(&self, before: Option<SystemTime>) -> Result<()> {
        self.remove_where(AUTOMATIC, |_, about| {
            before.is_none_or(|before| about.modified().is_ok_and(|time| time < before))
        })
    }

    fn remove_where(&self, prefix: &str, is_unwanted: impl Fn(&Path, &fs::Metadata) -> bool) -> Result<()> {
        for entry in fs::read_dir(&self.0).into_iter().flatten().flatten() {
            let Ok(about) = entry.metadata() else { continue };
            let path = entry.path();
            if entry.file_name().to_string_lossy().starts_with(prefix) && is_unwanted(&path, &about) {
                if about.is_dir() { fs::remove_dir_all(path)? } else { fs::remove_file(path)? }
            }
        }
        Ok(())
    }
}

/// Gives a scratch file its final name, once it is on the disk.
pub(super) fn persist(file: NamedTempFile, path: &Path) -> Result<()> {
    file.as_file().sync_all()?;
    file.persist(path).map_err(|failure| failure.error)?;
    Ok(())
}

fn is_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| file.try_lock().is_err())
}
