//! Reads bodies within limits of size, time and memory.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{BodyDataStream, Bytes};
use axum::extract::{FromRequest, Request};
use axum::http::{StatusCode, header};
use futures_util::StreamExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::Instant;

use crate::http::problem::Result;
use crate::http::{App, Problem};
use crate::service::Error;

/// A sender may pause this long, and must otherwise keep up this many bytes a second.
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
const SLOWEST_RATE: usize = 4000;
const LONGEST_UPLOAD: Duration = Duration::from_mins(5);
const SMALL_BODY: usize = 1_000_000;
/// For all small bodies, and for all large ones. A body beyond that takes the whole of it.
const POOL_BYTES: [usize; 2] = [64_000_000, 100_000_000];

/// Memory for bodies. Camera frames have a pool of their own, so that large uploads starve no door.
#[derive(Clone)]
pub struct Budget([Arc<Semaphore>; 2]);

/// Holds a body's share of the budget.
pub struct Lease(#[expect(dead_code, reason = "held for its drop")] Vec<OwnedSemaphorePermit>);

/// A body that has not been read yet.
pub struct Incoming {
    pub content_type: String,
    pub query: String,
    declared: Option<usize>,
    chunks: BodyDataStream,
    budget: Budget,
}

impl Budget {
    pub fn new() -> Self {
        Self(POOL_BYTES.map(|bytes| Arc::new(Semaphore::new(bytes))))
    }

    /// The pool for a body of this size, and the most of it that the body can hold.
    fn pool(&self, size: usize) -> (&Arc<Semaphore>, usize) {
        let pool = usize::from(size > SMALL_BODY);
        (&self.0[pool], size.min(POOL_BYTES[pool]))
    }

    /// For `arrived` bytes in all, of which `held` are paid for. A length that is only declared holds nothing.
    fn reserve(&self, held: usize, arrived: usize, declared: usize) -> Result<OwnedSemaphorePermit> {
        let (pool, most) = self.pool(arrived.max(declared));
        let bytes = arrived.min(most).saturating_sub(held);
        Ok(pool.clone().try_acquire_many_owned(bytes as u32).map_err(|_| Error::Overloaded)?)
    }
}

impl FromRequest<App> for Incoming {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &App) -> Result<Self> {
        let header = |name| request.headers().get(name).and_then(|value| value.to_str().ok());
        Ok(Self {
            content_type: header(header::CONTENT_TYPE).unwrap_or_default().into(),
            query: request.uri().query().unwrap_or_default().into(),
            declared: header(header::CONTENT_LENGTH).and_then(|length| length.parse().ok()),
            chunks: request.into_body().into_data_stream(),
            budget: app.budget.clone(),
        })
    }
}

impl Incoming {
    pub async fn read(&mut self, limit: usize) -> Result<(Bytes, Lease)> {
        let too_large = || {
            Problem::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                "body_too_large",
                format!("this route takes a body of at most {} MB, and a picture is at most 25 MB", limit / 1_000_000),
            )
        };
        let declared = self.declared.unwrap_or(0);
        if declared > limit {
            return Err(too_large());
        }
        let (pool, needed) = self.budget.pool(declared);
        if pool.available_permits() < needed {
            return Err(Error::Overloaded.into());
        }
        let (began, mut held, mut permits, mut body) = (Instant::now(), 0, Vec::new(), Vec::with_capacity(declared));
        let deadline = |arrived: usize| {
            began + (LONGEST_PAUSE + Duration::from_secs((arrived / SLOWEST_RATE) as u64)).min(LONGEST_UPLOAD)
        };
        while let Some(chunk) = self.chunk_by(deadline(body.len())).await? {
            let total = body.len() + chunk.len();
            if total > limit {
                return Err(too_large());
            }
            if total > held {
                let grown = total.next_multiple_of(1 << 16).min(self.declared.unwrap_or(limit));
                permits.push(self.budget.reserve(std::mem::replace(&mut held, grown), grown, declared)?);
            }
            body.extend_from_slice(&chunk);
        }
        Ok((body.into(), Lease(permits)))
    }

    pub async fn chunk(&mut self) -> Result<Option<Bytes>> {
        self.chunk_by(Instant::now() + LONGEST_PAUSE).await
    }

    async fn chunk_by(&mut self, deadline: Instant) -> Result<Option<Bytes>> {
        let chunk = tokio::time::timeout_at(deadline.min(Instant::now() + LONGEST_PAUSE), self.chunks.next()).await;
        let chunk = chunk.map_err(|_| {
            Problem::new(StatusCode::REQUEST_TIMEOUT, "too_slow", "the body came too slowly; send it again")
        })?;
        chunk.transpose().map_err(|_| Problem::invalid("the body was cut short"))
    }
}
