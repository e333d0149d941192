//! Finds the model that a command names, and gives a collection another.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use clap::builder::BoolishValueParser;
use engine::model::{Model, sface};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

use super::client::Connection;
use super::output::Format;
use super::{files, logging};
use crate::service::Networks;
use crate::service::models::sface_from;

const HUB: &str = "https://huggingface.co";

/// Where pretrained networks come from.
#[derive(clap::Args)]
pub struct NetworkSource {
    /// Where networks are kept. A file put here under its makers' name needs no download [default: the user's cache folder]
    #[arg(long, env = "EIGENGATE_MODELS", value_name = "DIR")]
    models: Option<PathBuf>,
    /// false never connects to a model hub, and nor does HF_HUB_OFFLINE=1
    #[arg(long, env = "EIGENGATE_DOWNLOAD", default_value_t = true, action = clap::ArgAction::Set, value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    download: bool,
}

/// Give a collection of a running service another model. Nobody enrolls again
#[derive(clap::Args)]
#[command(after_help = "Example:\n  eigengate use-model sface")]
pub struct UseModel {
    /// sface, built-in, or the id of a model that the service holds
    model: String,
    #[arg(long, default_value = "default")]
    collection: String,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    format: Format,
}

impl NetworkSource {
    /// `HF_HUB_OFFLINE` and `HF_ENDPOINT` mean what they do to Hugging Face's own client.
    pub fn networks(&self) -> Networks {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let is_offline = variable("HF_HUB_OFFLINE")
            .is_some_and(|value| ["1", "ON", "YES", "TRUE"].contains(&&*value.to_uppercase()));
        Networks {
            folder: self.models.clone().or_else(|| Some(dirs::cache_dir()?.join("eigengate"))),
            hub: (self.download && !is_offline).then(|| variable("HF_ENDPOINT").unwrap_or(HUB.into())),
        }
    }

    /// A ready-made model by its name, or any other by its file.
    pub fn load(&self, name_or_file: &Path) -> Result<Arc<Model>> {
        if name_or_file == sface::NAME { Ok(Arc::new(self.sface()?)) } else { files::model(name_or_file) }
    }

    #[tokio::main(flavor = "current_thread")]
    async fn sface(&self) -> Result<Model> {
        logging::start(tracing::Level::INFO);
        Ok(sface_from(&self.networks()).await?)
    }
}

pub fn use_model(UseModel { model, collection, connection, format }: UseModel) -> Result<()> {
    let client = connection.client()?.without_timeout();
    let path = format!("/v1/collections/{}", utf8_percent_encode(&collection, NON_ALPHANUMERIC));
    // A name that is mistyped must not make a new collection.
    client.call("GET", &path, &[], &[])?;
    let reply = client.call("PUT", &path, &[], json!({"model": model}).to_string().as_bytes())?;
    if let Some(warning) = reply["warning"].as_str() {
        eprintln!("warning: {warning}");
    }
    format.print(&reply, |reply| vec![format!("{collection} uses {model}, with {} samples", reply["samples"])])
}
