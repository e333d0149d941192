use std::sync::atomic::{AtomicU16, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use axum::http::{HeaderMap, StatusCode};
use serde_json::Value;

/// A webhook's receiver, which answers with `status`.
pub struct Receiver {
    pub url: String,
    pub status: Arc<AtomicU16>,
    pub calls: mpsc::Receiver<(HeaderMap, String)>,
}

impl Receiver {
    pub fn start(status: u16) -> Self {
        let (sender, calls) = mpsc::channel();
        let status = Arc::new(AtomicU16::new(status));
        let answer = status.clone();
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let url = format!("http://{}/hook", listener.local_addr().unwrap());
        let take = async move |headers: HeaderMap, body: String| {
            let status = StatusCode::from_u16(answer.load(Ordering::SeqCst)).unwrap();
            sender.send((headers, body)).ok();
            (status, [("location", "/elsewhere")])
        };
        let serve = async {
            axum::serve(tokio::net::TcpListener::from_std(listener)?, axum::Router::new().fallback(take)).await
        };
        std::thread::spawn(|| tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(serve));
        Self { url, status, calls }
    }

    pub fn next(&self) -> (HeaderMap, String, Value) {
        let (headers, body) = self.calls.recv_timeout(Duration::from_mins(2)).unwrap();
        let event = serde_json::from_str(&body).unwrap();
        (headers, body, event)
    }
}
