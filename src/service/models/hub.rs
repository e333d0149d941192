//! Gets the SFace network: from the models folder, or from its makers on Hugging Face.

use std::io::{ErrorKind, Read, Write};
use std::path::Path;
use std::time::Duration;

use engine::model::{Model, sface};
use tokio::sync::mpsc;
use tokio::task::spawn_blocking;

use crate::service::config::Networks;
use crate::service::error::{Error, Result};
use crate::tls;

/// A download is given up when a piece of it takes this long, so that a first start is never held up for 5 s.
const LONGEST_STALL: Duration = Duration::from_millis(3500);
const PIECE_BYTES: u64 = 65_536;
/// Ends the thread of a download that was given up.
const LONGEST_DOWNLOAD: Duration = Duration::from_mins(10);

pub async fn sface_from(networks: &Networks) -> Result<Model> {
    let path = networks.folder.as_ref().map(|folder| folder.join(sface::FILE));
    let mut fault = format!("there is no models folder to hold {}; set EIGENGATE_MODELS", sface::FILE);
    if let Some(path) = path.clone() {
        match spawn_blocking(move || from_file(&path)).await? {
            Ok(model) => return Ok(model),
            Err(cause) => fault = cause,
        }
    }
    let Some(hub) = &networks.hub else { return Err(Error::NoNetwork(format!("{fault}, and downloads are off"))) };
    let url = format!("{}/{}/resolve/main/{}", hub.trim_end_matches('/'), sface::REPOSITORY, sface::FILE);
    let failed = |cause: String| Error::NoNetwork(format!("{fault}, and its download failed: {cause}"));
    let onnx = download(url).await.map_err(failed)?;
    let check_and_keep = move || {
        let model = sface::model(onnx.clone())?;
        // The database keeps the model too, so a folder that cannot be written costs nothing but another download.
        if let Some(Err(cause)) = path.map(|path| save(&path, &onnx)) {
            tracing::info!(%cause, "SFace was not kept in the models folder");
        }
        Ok::<_, sface::NotSface>(model)
    };
    spawn_blocking(check_and_keep).await?.map_err(|cause| failed(cause.to_string()))
}

fn from_file(path: &Path) -> Result<Model, String> {
    match std::fs::read(path) {
        Ok(onnx) => sface::model(onnx).map_err(|cause| format!("{} is damaged: {cause}", path.display())),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Err(format!("there is no {}", path.display())),
        Err(cause) => Err(format!("{} cannot be read: {cause}", path.display())),
    }
}

fn save(path: &Path, onnx: &[u8]) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    file.write_all(onnx)?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Logs each tenth.
async fn download(url: String) -> Result<Vec<u8>, String> {
    tracing::info!(megabytes = sface::BYTES.div_ceil(1_000_000), "downloading SFace from its makers");
    let (sender, mut pieces) = mpsc::unbounded_channel();
    // A thread of its own, since the runtime would wait for a blocking task before the process could end.
    std::thread::spawn(move || {
        if let Err(cause) = read_pieces(&url, &sender) {
            sender.send(Err(cause.to_string())).ok();
        }
    });
    let mut onnx = Vec::with_capacity(sface::BYTES as usize);
    let tenths = |onnx: &Vec<u8>| 10 * onnx.len() as u64 / sface::BYTES;
    while let Some(piece) =
        tokio::time::timeout(LONGEST_STALL, pieces.recv()).await.map_err(|_| "the hub is silent, or too slow")?
    {
        let before = tenths(&onnx);
        onnx.extend(piece?);
        if tenths(&onnx) > before {
            tracing::info!(percent = 10 * tenths(&onnx), "downloading SFace");
        }
    }
    if (onnx.len() as u64) < sface::BYTES {
        return Err(format!("it was cut short after {} of {} bytes", onnx.len(), sface::BYTES));
    }
    Ok(onnx)
}

/// Follows the hub's redirects, and goes through the proxy that the environment names.
fn read_pieces(url: &str, pieces: &mpsc::UnboundedSender<Result<Vec<u8>, String>>) -> Result<(), ureq::Error> {
    let config = ureq::Agent::config_builder().tls_config(tls::client_config(tls::system_roots()));
    let agent: ureq::Agent = config.timeout_global(Some(LONGEST_DOWNLOAD)).build().into();
    let mut body = agent.get(url).call()?.into_body().into_reader().take(sface::BYTES + 1);
    loop {
        let mut piece = Vec::new();
        body.by_ref().take(PIECE_BYTES).read_to_end(&mut piece)?;
        if piece.is_empty() || pieces.send(Ok(piece)).is_err() {
            return Ok(());
        }
    }
}
