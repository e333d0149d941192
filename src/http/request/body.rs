//! Reads bodies within limits of size, time and memory.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{BodyDataStream, Bytes};
use axum::extract::{FromRequest, Request};
use axum::http::{StatusCode, header};
use futures_util::StreamExt;
use futures_util::stream::Fuse;

use crate::http::problem::Result;
use crate::http::{App, Problem};
use crate::service::clock::Moment;
use crate::service::{Caller, Error, Lease, Service};

/// A sender may pause this long, and must otherwise keep up this many bytes a second.
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
const SLOWEST_RATE: usize = 4000;
const LONGEST_UPLOAD: Duration = Duration::from_mins(5);
/// How often a silent upload's key and deadline are checked.
const CHECK_EVERY: Duration = Duration::from_millis(200);

/// A body that has not been read yet. A handler names it after its `Auth`, since the caller pays for it.
pub struct Incoming {
    pub content_type: String,
    pub query: String,
    declared: Option<usize>,
    chunks: Fuse<BodyDataStream>,
    caller: Caller,
    service: Arc<Service>,
}

impl FromRequest<App> for Incoming {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &App) -> Result<Self> {
        let header = |name| request.headers().get(name).and_then(|value| value.to_str().ok());
        Ok(Self {
            content_type: header(header::CONTENT_TYPE).unwrap_or_default().into(),
            query: request.uri().query().unwrap_or_default().into(),
            declared: header(header::CONTENT_LENGTH).and_then(|length| length.parse().ok()),
            caller: request.extensions().get().cloned().ok_or(Error::Unauthorised)?,
            chunks: request.into_body().into_data_stream().fuse(),
            service: app.service.clone(),
        })
    }
}

impl Incoming {
    /// The whole body. Its memory counts against the caller until the lease is dropped.
    pub async fn read(&mut self, limit: usize) -> Result<(Bytes, Lease)> {
        let declared = self.declared.unwrap_or(0);
        if declared > limit {
            return Err(too_large(limit));
        }
        let mut lease = self.service.budget.lease(&self.caller, declared)?;
        let began = self.now();
        let deadline = |arrived: usize| {
            let earned = Duration::from_secs((arrived / SLOWEST_RATE) as u64);
            began + (LONGEST_PAUSE + earned).min(LONGEST_UPLOAD)
        };
        let mut body = Vec::with_capacity(declared);
        while let Some(chunk) = self.chunk_by(deadline(body.len())).await? {
            let total = body.len() + chunk.len();
            if total > limit {
                return Err(too_large(limit));
            }
            lease.grow_to(total)?;
            body.extend_from_slice(&chunk);
        }
        Ok((body.into(), lease))
    }

    /// For a body of any length, which the handler takes a piece at a time.
    pub async fn chunk(&mut self) -> Result<Option<Bytes>> {
        self.chunk_by(self.now() + LONGEST_PAUSE).await
    }

    async fn chunk_by(&mut self, deadline: Moment) -> Result<Option<Bytes>> {
        let deadline = deadline.min(self.now() + LONGEST_PAUSE);
        loop {
            self.service.keys.check_still_valid(&self.caller)?;
            if let Ok(chunk) = tokio::time::timeout(CHECK_EVERY, self.chunks.next()).await {
                return chunk.transpose().map_err(|_| Problem::invalid("the body was cut short"));
            }
            if self.now() > deadline {
                return Err(Problem::new(
                    StatusCode::REQUEST_TIMEOUT,
                    "too_slow",
                    "the body came too slowly; send it again",
                ));
            }
        }
    }

    fn now(&self) -> Moment {
        self.service.config.clock.moment()
    }
}

fn too_large(limit: usize) -> Problem {
    let detail = format!("this route takes a body of at most {} MB, and a picture is at most 25 MB", limit / 1_000_000);
    Problem::new(StatusCode::PAYLOAD_TOO_LARGE, "body_too_large", detail)
}
