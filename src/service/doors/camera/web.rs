//! Cameras that speak HTTP: an MJPEG stream, or a snapshot that is fetched again and again.

use std::convert::Infallible;

use axum::body::Body;
use axum::http::header;
use bytes::{Buf, BytesMut};
use engine::imaging::MAX_BYTES;
use futures_util::StreamExt;
use tokio::time::{Instant, sleep_until};

use super::{FRAME_TIME, Frames};
use crate::service::outbound::{Call, Client};

const START_OF_IMAGE: &[u8] = b"\xff\xd8\xff";
const END_OF_IMAGE: &[u8] = b"\xff\xd9";
const START_OF_SCAN: u8 = 0xda;

pub async fn read(url: &str, frames: &Frames) -> Result<Infallible, String> {
    let client = Client::trusting(None);
    loop {
        let began = Instant::now();
        let response = client.send_with_password(Call { method: "GET", url, headers: Vec::new(), body: "" }).await?;
        let kind = response.headers().get(header::CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
        if kind.is_some_and(|kind| kind.to_ascii_lowercase().starts_with("multipart/")) {
            return read_stream(response.into_body(), frames).await;
        }
        let snapshot = axum::body::to_bytes(response.into_body(), MAX_BYTES).await;
        frames.send_replace(snapshot.map_err(|_| "its picture is cut short, or over 25 MB")?);
        sleep_until(began + FRAME_TIME).await;
    }
}

/// It goes by the JPEG markers, since cameras get the boundaries and lengths of their parts wrong, and
/// since waiting for the next boundary would cost a frame.
async fn read_stream(body: Body, frames: &Frames) -> Result<Infallible, String> {
    let mut chunks = body.into_data_stream();
    let mut held = BytesMut::new();
    while let Some(Ok(chunk)) = chunks.next().await {
        let mut searched = held.len().saturating_sub(START_OF_IMAGE.len());
        held.extend_from_slice(&chunk);
        while let Some(start) = memchr::memmem::find(&held, START_OF_IMAGE) {
            held.advance(start);
            let Some(end) = end_of_picture(&held, searched.saturating_sub(start)) else { break };
            frames.send_replace(held.split_to(end).freeze());
            searched = 0;
        }
        if held.len() > MAX_BYTES {
            return Err("its stream holds no JPEG of at most 25 MB".into());
        }
    }
    Err("its stream has ended".into())
}

/// Of the JPEG that `bytes` start with, or where the next begins if it is cut short. Neither is before `searched`.
fn end_of_picture(bytes: &[u8], searched: usize) -> Option<usize> {
    // Segments are passed over by their lengths, since one may hold a thumbnail.
    let mut place = 2;
    while let [0xff, marker, high, low] = *bytes.get(place..)?.first_chunk()?
        && marker != START_OF_SCAN
    {
        place += 2 + usize::from(u16::from_be_bytes([high, low]));
    }
    let place = place.max(searched);
    let find = |marker: &[u8]| memchr::memmem::find(&bytes[place..], marker).map(|found| place + found);
    [find(END_OF_IMAGE).map(|end| end + END_OF_IMAGE.len()), find(START_OF_IMAGE)].into_iter().flatten().min()
}
