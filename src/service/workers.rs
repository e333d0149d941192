//! CPU work, off the runtime and within bounds.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;

use super::{Error, Result};
use crate::imaging;

/// Jobs that may wait, for each core.
const QUEUE: usize = 128;
const LONGEST_WAIT: Duration = Duration::from_secs(10);
/// For all pictures being decoded at once. One that needs more runs alone.
const DECODING_MEGABYTES: u32 = 160;

#[derive(Clone)]
pub struct Workers {
    pub count: usize,
    places: Arc<Semaphore>,
    cores: Arc<Semaphore>,
    megabytes: Arc<Semaphore>,
}

impl Workers {
    pub fn new() -> Self {
        let count = std::thread::available_parallelism().map_or(1, usize::from);
        let [places, cores, megabytes] =
            [QUEUE * count, count, DECODING_MEGABYTES as usize].map(|permits| Arc::new(Semaphore::new(permits)));
        Self { count, places, cores, megabytes }
    }

    /// Refuses at once when the queue is full. A job whose caller has gone while it waited never runs.
    pub async fn run<T: Send + 'static>(&self, job: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        let place = self.places.clone().try_acquire_owned().map_err(|_| Error::Overloaded)?;
        let core = tokio::time::timeout(LONGEST_WAIT, self.cores.clone().acquire_owned())
            .await
            .map_err(|_| Error::Overloaded)?;
        let run = move || {
            let _held = (place, core);
            job()
        };
        tokio::task::spawn_blocking(run).await?
    }

    /// From a job: runs `decode` once there is memory for this picture.
    pub fn with_room_for<T>(&self, file: &[u8], decode: impl FnOnce() -> Result<T>) -> Result<T> {
        let needed = (imaging::memory_to_decode(file) >> 20).min(DECODING_MEGABYTES.into());
        let _room = (needed > 0)
            .then(|| tokio::runtime::Handle::current().block_on(self.megabytes.acquire_many(needed as u32)));
        decode()
    }
}
