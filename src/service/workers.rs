//! CPU work, off the runtime and within bounds.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::{Semaphore, oneshot};

use super::{Error, Result};
use crate::imaging;

/// Jobs that may wait, for each core.
const QUEUE: usize = 128;
const LONGEST_WAIT: Duration = Duration::from_secs(10);
/// For all pictures being decoded at once. One that needs more runs alone.
const DECODING_MEGABYTES: u32 = 160;

type Job = Box<dyn FnOnce() + Send>;

/// One thread for each core. The runtime's own pool would start more, and each keeps memory of its own.
pub struct Workers {
    pub count: usize,
    queue: mpsc::SyncSender<Job>,
    megabytes: Semaphore,
    runtime: tokio::runtime::Handle,
}

impl Workers {
    pub fn new() -> Self {
        let count = std::thread::available_parallelism().map_or(1, usize::from);
        let (queue, jobs) = mpsc::sync_channel::<Job>(QUEUE * count);
        for jobs in std::iter::repeat_n(Arc::new(Mutex::new(jobs)), count) {
            std::thread::spawn(move || std::iter::from_fn(|| jobs.lock().recv().ok()).for_each(|job| job()));
        }
        Self {
            count,
            queue,
            megabytes: Semaphore::new(DECODING_MEGABYTES as usize),
            runtime: tokio::runtime::Handle::current(),
        }
    }

    /// Refuses at once when the queue is full. A job whose caller has gone while it waited never
    /// runs, and one that panics fails alone.
    pub async fn run<T: Send + 'static>(&self, job: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        let (queued, (sender, outcome)) = (Instant::now(), oneshot::channel());
        let run = move || {
            let is_wanted = !sender.is_closed() && queued.elapsed() < LONGEST_WAIT;
            let attempt = || {
                catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|_| Err(Error::Internal("a job panicked".into())))
            };
            sender.send(if is_wanted { attempt() } else { Err(Error::Overloaded) }).ok();
        };
        self.queue.try_send(Box::new(run)).map_err(|_| Error::Overloaded)?;
        outcome.await.unwrap_or(Err(Error::Overloaded))
    }

    /// From a job: runs `decode` once there is memory for this picture.
    pub fn with_room_for<T>(&self, file: &[u8], decode: impl FnOnce() -> Result<T>) -> Result<T> {
        let needed = (imaging::memory_to_decode(file) >> 20).min(DECODING_MEGABYTES.into());
        let _room = (needed > 0).then(|| self.runtime.block_on(self.megabytes.acquire_many(needed as u32)));
        decode()
    }
}
