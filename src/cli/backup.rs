use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::serve::Storage;
use crate::store::Store;

/// Copy the database to one checksummed file. The service may be running
#[derive(clap::Args)]
#[command(after_help = "Example:\n  eigengate backup site.backup --data /var/lib/eigengate")]
pub struct Backup {
    /// Where to write it. It holds faces, so keep it as safe as the database
    file: PathBuf,
    #[command(flatten)]
    storage: Storage,
}

/// Replace the database with a backup. Whoever was erased, disabled or revoked since stays so
#[derive(clap::Args)]
#[command(after_help = "Examples:
  eigengate restore site.backup --data /var/lib/eigengate
  eigengate restore site.backup --database-url postgres://eigengate@db/eigengate")]
pub struct Restore {
    file: PathBuf,
    /// Go on even though the database holds another site's subjects, and erase them
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    storage: Storage,
}

#[tokio::main]
pub async fn back_up(Backup { file, storage }: Backup) -> Result<()> {
    ensure!(
        !file.exists() || crate::store::backup::is_backup(&file),
        "{} exists and is not a backup; choose another name",
        file.display()
    );
    let store = Store::open_existing(storage.config().location()).await?;
    store.back_up(&file).await.with_context(|| format!("cannot back up to {}", file.display()))?;
    store.close().await;
    println!("backed up to {}", file.display());
    Ok(())
}

#[tokio::main]
pub async fn restore(Restore { file, replace, storage }: Restore) -> Result<()> {
    let config = storage.config();
    Store::restore(config.location(), &config.folder, &file, replace).await?;
    println!("restored {}", file.display());
    if config.database_url.is_none() && !config.folder.admin_key().exists() {
        eprintln!("the keys are those of the backup; `eigengate keys reset-admin` makes a new admin key");
    }
    Ok(())
}
