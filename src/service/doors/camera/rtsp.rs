//! Cameras that speak RTSP. ffmpeg, from 5.1 on, does the protocol and the codecs.

use std::convert::Infallible;
use std::io;
use std::process::Stdio;

use engine::imaging::MAX_BYTES;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;

use super::Frames;

/// The address goes in on standard input, as a playlist, so that no list of processes shows its password.
const INPUT: &str = "-nostdin -hide_banner -loglevel error -protocol_whitelist fd,pipe,rtsp,rtsps,rtp,tcp,tls \
    -fflags discardcorrupt -flags low_delay -threads 1 -f concat -safe 0 -i pipe:0";
/// At most ten frames a second, in grey and with square pixels, each as a PGM file.
const OUTPUT: &str = "-an -vf select='not(between(t-prev_selected_t,0,0.09))',scale=iw*sar:ih,format=gray \
    -fps_mode passthrough -threads 1 -c:v pgm -f image2pipe -flush_packets 1 pipe:1";
const PLAYLIST_OPTIONS: &str = "option rtsp_transport tcp\noption allowed_media_types video\noption timeout 5000000\n\
    option analyzeduration 100000\noption fflags nobuffer\n";
/// What ffmpeg may say, and what to make of it. Its own words are not passed on, since they repeat the address.
const CAUSES: [(&str, &str); 6] = [
    ("401", "it refuses the user or the password"),
    ("404", "it has no stream at that path"),
    ("Connection refused", "nothing listens at that address"),
    ("timed out", "it does not answer"),
    ("Failed to resolve", "its name is not known"),
    ("fps_mode", "RTSP needs ffmpeg 5.1 or later"),
];

pub async fn read(url: &str, frames: &Frames) -> Result<Infallible, String> {
    let mut command = Command::new("ffmpeg");
    command.args(INPUT.split_whitespace()).args(OUTPUT.split_whitespace()).kill_on_drop(true);
    let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut ffmpeg =
        started.map_err(|cause| format!("RTSP needs the program ffmpeg, which cannot be started: {cause}"))?;
    let (Some(mut input), Some(output), Some(messages)) =
        (ffmpeg.stdin.take(), ffmpeg.stdout.take(), ffmpeg.stderr.take())
    else {
        return Err("ffmpeg has no pipes".into());
    };
    let playlist = format!("ffconcat version 1.0\nfile '{}'\n{PLAYLIST_OPTIONS}", url.replace('\'', r"'\''"));
    input.write_all(playlist.as_bytes()).await.ok();
    drop(input);
    let mut output = BufReader::new(output);
    let pictures = async {
        while let Ok(picture) = read_picture(&mut output).await {
            frames.send_replace(picture.into());
        }
    };
    let ((), cause) = tokio::join!(pictures, first_cause(messages));
    Err(cause.unwrap_or("its stream has ended").into())
}

/// The header is three lines: `P5`, the width and height, and the greatest level.
async fn read_picture(output: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Vec<u8>> {
    let mut header = String::new();
    for _ in 0..3 {
        output.read_line(&mut header).await?;
    }
    let side = |place: usize| header.split_whitespace().nth(place)?.parse::<usize>().ok();
    let pixels = side(1).zip(side(2)).and_then(|(width, height)| width.checked_mul(height));
    let pixels = pixels.filter(|&pixels| pixels < MAX_BYTES).ok_or(io::ErrorKind::InvalidData)?;
    let start = header.len();
    let mut file = header.into_bytes();
    file.resize(start + pixels, 0);
    output.read_exact(&mut file[start..]).await?;
    Ok(file)
}

/// Reads to the end, so that ffmpeg never waits to write.
async fn first_cause(messages: impl AsyncRead + Unpin) -> Option<&'static str> {
    let mut lines = BufReader::new(messages).split(b'\n');
    let mut cause = None;
    while let Ok(Some(line)) = lines.next_segment().await {
        let line = String::from_utf8_lossy(&line);
        // The part in brackets is a memory address, which may hold any digits.
        let words = line.rsplit("] ").next().unwrap_or_default();
        cause = cause.or(CAUSES
            .iter()
            .find(|(sign, _)| !words.contains("://") && words.contains(sign))
            .map(|(_, cause)| *cause));
    }
    cause
}
