use std::net::TcpListener;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::client::Client;
use super::models::NetworkSource;
use super::{files, recognise};
use crate::http;
use crate::service::{Config, ModelName, Networks, Service};
use crate::store::Folder;
use engine::face::drawn;
use engine::imaging::Grey;
use engine::model::Model;

/// Each is a name and a drawn person.
const MEMBERS: [(&str, u64); 3] = [("ada", 1), ("ben", 2), ("cho", 3)];
const STRANGER: u64 = 4;
/// The yaw and pitch that answer each prompt.
const POSES: [(&str, [f32; 2]); 5] = [
    ("look_ahead", [0.0, 0.0]),
    ("turn_left", [28.0, 0.0]),
    ("turn_right", [-28.0, 0.0]),
    ("look_up", [0.0, -24.0]),
    ("look_down", [0.0, 24.0]),
];

#[derive(clap::Args)]
pub struct Args {
    /// Also save the pictures here, to try the service with
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// [default: sface if its file is in the models folder, or else built-in]
    #[arg(long, env = "EIGENGATE_MODEL")]
    model: Option<ModelName>,
    #[command(flatten)]
    network_source: NetworkSource,
}

#[tokio::main]
pub async fn run(args: Args) -> Result<()> {
    let home = tempfile::tempdir()?;
    let folder = Folder::at(home.path());
    let mut networks = args.network_source.networks();
    if args.model != Some(ModelName::Sface) {
        networks = Networks { hub: None, ..networks };
    }
    let service = Service::start(Config { model: args.model, networks, ..Config::new(folder.clone()) }).await?;
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let client = Client::new(
        format!("http://{}", listener.local_addr()?),
        std::fs::read_to_string(folder.admin_key())?.trim().into(),
        crate::tls::client_config(&[]),
    );
    tokio::spawn(http::serve(listener, None, http::router(service.clone(), Vec::new()), std::future::pending()));
    let outcome = tokio::task::spawn_blocking(move || args.play(&client)).await;
    service.stop().await;
    outcome?
}

impl Args {
    fn play(&self, client: &Client) -> Result<()> {
        println!("The real service, in a temporary folder. These faces are drawn by code, and are of nobody.\n");
        for (name, person) in MEMBERS {
            client.call(
                "POST",
                "/v1/enroll",
                &[("subject", name.into())],
                &self.picture(&format!("{name}-1"), person, 1)?,
            )?;
            println!("enroll {name}: done");
        }
        let (name, person) = MEMBERS[0];
        let returning = self.picture(&format!("{name}-2"), person, 2)?;
        let stranger = self.picture("stranger", STRANGER, 3)?;
        for (who, picture, is_member) in
            [(format!("another picture of {name}"), returning, true), ("a stranger".into(), stranger, false)]
        {
            let identified = client.call("POST", "/v1/identify", &[], &picture)?;
            println!("\nidentify {who}\n  {}", recognise::identified(&identified).join("\n  "));
            let verified = client.call("POST", "/v1/verify", &[("subject", name.into())], &picture)?;
            println!("verify it as {name}\n  {}", recognise::verdict(&verified, &verified["mse"]));
            ensure!(verified["match"] == is_member, "the service gave the wrong answer");
        }
        self.visit(client)
    }

    fn visit(&self, admin: &Client) -> Result<()> {
        admin.call("PUT", "/v1/doors/front", &[], br#"{"prompts": true}"#)?;
        let key = admin.call("POST", "/v1/keys", &[], br#"{"name": "tablet", "role": "device", "door": "front"}"#)?;
        let tablet = admin.with_key(key["key"].as_str().unwrap_or_default());
        let (name, person) = MEMBERS[0];
        let model = Model::built_in();
        let head = |turn| drawn::turned(model.finder(), person, 2, turn);
        for (prompt, turn) in POSES {
            self.saved(&format!("{name}-{prompt}"), &head(turn))?;
        }
        println!("\n{name} comes to a door that asks for moves at random");
        let mut door = serde_json::Value::Null;
        for frame in 0..100 {
            let (_, [yaw, pitch]) = POSES.into_iter().find(|(prompt, _)| door["prompt"] == *prompt).unwrap_or(POSES[0]);
            // A head is never quite still, and a door ignores a frame that it has seen before.
            let picture = head([yaw + frame as f32 / 50.0, pitch]).to_png();
            let earlier =
                std::mem::replace(&mut door, tablet.call("POST", "/v1/identify", &[], &picture)?["door"].take());
            if door["opened"] == true {
                println!("  the door opens for {name}");
                return Ok(());
            }
            if let Some(advice) = door["advice"].as_str().filter(|&advice| earlier["advice"] != advice) {
                println!("  {advice}");
            }
        }
        bail!("the door stayed shut")
    }

    fn picture(&self, name: &str, person: u64, shot: u64) -> Result<Vec<u8>> {
        self.saved(name, &drawn::portrait(person, shot))
    }

    fn saved(&self, name: &str, picture: &Grey) -> Result<Vec<u8>> {
        let file = picture.to_png();
        self.save.iter().try_for_each(|folder| files::write(&folder.join(format!("{name}.png")), &file))?;
        Ok(file)
    }
}
