use anyhow::Result;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::client::{Connection, items, text};
use super::output::{Format, columns};
use super::storage::Storage;
use crate::service::{self, Role};

/// Manage the keys of a running service
#[derive(clap::Args)]
#[command(after_help = "Examples:
  eigengate keys create --name \"front door\" --role device --groups staff
  eigengate keys list
  eigengate keys reset-admin --data /var/lib/eigengate")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List keys
    List(Call),
    /// Make a key, and print its secret
    Create {
        #[arg(long)]
        name: String,
        #[arg(long)]
        role: Role,
        /// The only collection that it sees
        #[arg(long)]
        collection: Option<String>,
        /// A device lets in only members of these groups; reception puts visitors in them
        #[arg(long, value_delimiter = ',')]
        groups: Vec<String>,
        /// For a device: follow this door's rule, and work its relay
        #[arg(long)]
        door: Option<String>,
        /// Its last day, such as 2030-01-31, or a time, such as 2030-01-31T18:00:00Z
        #[arg(long, value_name = "TIME")]
        expires: Option<String>,
        /// Requests a second [default: 60 for a device]
        #[arg(long)]
        rate_limit: Option<u32>,
        #[command(flatten)]
        call: Call,
    },
    /// Give a key a new secret, and print it
    Rotate(Target),
    /// End a key at once
    Revoke(Target),
    /// Replace a lost admin key. Run it on the host; the service may be running
    ResetAdmin(Storage),
}

#[derive(clap::Args)]
struct Call {
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Args)]
struct Target {
    id: String,
    #[command(flatten)]
    call: Call,
}

pub fn run(Args { action }: Args) -> Result<()> {
    let secret = |reply: &Value| vec![text(&reply["key"])];
    match action {
        Action::List(call) => call.send("GET", "", None, table),
        Action::Create { name, role, collection, groups, door, expires, rate_limit, call } => {
            let fields = json!({"name": name, "role": role, "collection": collection, "groups": groups, "door": door, "expires": expires, "rate_limit": rate_limit});
            call.send("POST", "", Some(fields), secret)
        }
        Action::Rotate(target) => target.call.send("POST", &format!("{}/rotate", target.path()), None, secret),
        Action::Revoke(target) => target.call.send("DELETE", &target.path(), None, |_| vec!["revoked".into()]),
        Action::ResetAdmin(storage) => reset_admin(&storage),
    }
}

fn reset_admin(storage: &Storage) -> Result<()> {
    storage.run(async |config| Ok(service::keys::replace_first_key(&config).await?))?;
    println!("the new admin key is in {}", storage.folder().admin_key().display());
    Ok(())
}

impl Call {
    fn send(
        &self,
        method: &str,
        rest: &str,
        fields: Option<Value>,
        for_people: impl FnOnce(&Value) -> Vec<String>,
    ) -> Result<()> {
        let body = fields.map(|fields| fields.to_string()).unwrap_or_default();
        self.format.print(
            &self.connection.client()?.call(method, &format!("/v1/keys{rest}"), &[], body.as_bytes())?,
            for_people,
        )
    }
}

impl Target {
    fn path(&self) -> String {
        format!("/{}", utf8_percent_encode(&self.id, NON_ALPHANUMERIC))
    }
}

fn table(reply: &Value) -> Vec<String> {
    let fields = ["id", "role", "collection", "door", "groups", "expires", "last_used", "name"];
    let rows = items(&reply["keys"]).map(|key| fields.map(|field| text(&key[field])));
    columns(["Id", "Role", "Collection", "Door", "Groups", "Expires", "Last used", "Name"], rows)
}
