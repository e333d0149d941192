use std::path::{Path, PathBuf};

use age::secrecy::SecretString;
use anyhow::{Context, Result, ensure};

use super::files;
use super::storage::Storage;
use crate::store::backup::{self, Protection};
use crate::store::{Store, restore};

/// Copy the database to one checksummed file. The service may be running
#[derive(clap::Args)]
#[command(after_help = "Examples:
  eigengate backup site.backup --data /var/lib/eigengate
  eigengate backup site.backup --passphrase-file /etc/eigengate/backup.passphrase")]
pub struct Backup {
    /// Where to write it. It holds faces, so encrypt it or keep it as safe as the database
    file: PathBuf,
    /// Encrypt it, as age does, with the passphrase on this file's first line
    #[arg(long, value_name = "FILE", conflicts_with = "recipient")]
    passphrase_file: Option<PathBuf>,
    /// Encrypt it to this age public key; give several for several readers
    #[arg(long, value_name = "age1...")]
    recipient: Vec<String>,
    #[command(flatten)]
    storage: Storage,
}

/// Replace the database with a backup. Whatever was erased, disabled, revoked or tightened since stays so
#[derive(clap::Args)]
#[command(after_help = "Examples:
  eigengate restore site.backup --data /var/lib/eigengate
  eigengate restore site.backup --identity key.txt --database-url postgres://eigengate@db/eigengate")]
pub struct Restore {
    file: PathBuf,
    /// Go on even though the database holds another site's subjects, and erase them
    #[arg(long)]
    replace: bool,
    /// For a backup that was made with a passphrase
    #[arg(long, value_name = "FILE")]
    passphrase_file: Option<PathBuf>,
    /// For a backup that was made for a recipient: the file of secret keys that age-keygen wrote
    #[arg(long, value_name = "FILE")]
    identity: Option<PathBuf>,
    #[command(flatten)]
    storage: Storage,
}

pub fn back_up(Backup { file, passphrase_file, recipient, storage }: Backup) -> Result<()> {
    ensure!(
        !file.exists() || backup::is_backup(&file),
        "{} exists and is not a backup; choose another name",
        file.display()
    );
    let mut recipients = recipient.iter().map(|key| public_key(key)).collect::<Result<Vec<_>>>()?;
    if let Some(path) = passphrase_file {
        recipients.push(Box::new(age::scrypt::Recipient::new(passphrase(&path)?)));
    }
    let protection = if recipients.is_empty() { Protection::None } else { Protection::Age(recipients) };
    storage.run(async |config| {
        let store = Store::open_existing(config.location()).await?;
        store.back_up(&file, &protection).await.with_context(|| format!("cannot back up to {}", file.display()))?;
        store.close().await;
        println!("backed up to {}", file.display());
        Ok(())
    })
}

pub fn restore(Restore { file, replace, passphrase_file, identity, storage }: Restore) -> Result<()> {
    let mut identities: Vec<Box<dyn age::Identity>> = Vec::new();
    if let Some(path) = passphrase_file {
        let mut identity = age::scrypt::Identity::new(passphrase(&path)?);
        // The default limit follows this machine's speed, and a faster one may have made the backup.
        identity.set_max_work_factor(22);
        identities.push(Box::new(identity));
    }
    if let Some(path) = identity {
        let keys = age::IdentityFile::from_buffer(files::read_text(&path)?.as_bytes());
        let keys = keys.with_context(|| format!("{} is not a file of age's secret keys", path.display()))?;
        identities.extend(keys.into_identities()?.into_iter().map(|key| key as Box<dyn age::Identity>));
    }
    storage.run(async |config| {
        restore::Restore { backup: &file, identities, may_replace: replace }
            .run(config.location(), &config.folder)
            .await?;
        println!("restored {}", file.display());
        if config.database_url.is_none() && !config.folder.admin_key().exists() {
            eprintln!("the keys are those of the backup; `eigengate keys reset-admin` makes a new admin key");
        }
        Ok(())
    })
}

/// Post-quantum or classic.
fn public_key(text: &str) -> Result<Box<dyn age::Recipient>> {
    if let Ok(key) = text.trim().parse::<age::pq::Recipient>() {
        return Ok(Box::new(key));
    }
    #[expect(deprecated, reason = "most keys that people already have are of this kind")]
    let classic = text.trim().parse::<age::x25519::Recipient>();
    Ok(Box::new(
        classic.ok().context("--recipient must be a public key that starts with age1, as age-keygen prints it")?,
    ))
}

fn passphrase(path: &Path) -> Result<SecretString> {
    let text = files::read_text(path)?;
    let line = text.lines().next().unwrap_or_default();
    ensure!(!line.trim().is_empty(), "the first line of {} is empty", path.display());
    Ok(line.to_owned().into())
}
