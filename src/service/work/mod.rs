//! Processor time and memory, shared out so that doors come first and no caller starves another.

mod background;
mod budget;
mod queue;

use std::sync::Arc;

use engine::imaging;
use tokio::sync::Semaphore;

pub use background::{in_background, lower_priority_of_parallel_work};
pub use budget::{Budget, Lease};

use super::error::{Error, Result};
use super::memory::{Account, Caller};
use background::Priority;
use queue::Queue;

/// A device's frame that takes more memory than this to decode is no camera's, and waits with everything else.
const LARGEST_FRAME_MEGABYTES: u64 = 40;
/// A picture of up to this much is not counted, since the number of threads bounds those.
const SMALL_MEGABYTES: u64 = 8;
/// For all larger pictures being decoded at once. One that needs more runs alone.
const DECODING_MEGABYTES: u64 = 160;

pub struct Workers {
    cores: usize,
    doors: Queue,
    /// Its threads yield the processor to those of the doors.
    others: Queue,
    megabytes: Arc<Semaphore>,
}

impl Workers {
    pub fn new() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            cores,
            doors: Queue::new(cores, Priority::Door),
            others: Queue::new(cores, Priority::Request),
            megabytes: Arc::new(Semaphore::new(DECODING_MEGABYTES as usize)),
        }
    }

    /// How many of one caller's jobs run at once.
    pub fn cores(&self) -> usize {
        self.cores
    }

    /// Runs a job that decodes no picture.
    pub async fn run<T: Send + 'static>(
        &self,
        caller: &Caller,
        job: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.others.run(caller.account(), job).await
    }

    /// Runs a job that decodes these files, once there is memory for them.
    pub async fn run_on<T: Send + 'static>(
        &self,
        caller: &Caller,
        files: &[bytes::Bytes],
        job: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if caller.is_device() {
            self.run_for_door(caller.account(), files, job).await
        } else {
            self.run_with_room(caller.account(), files, job).await
        }
    }

    /// The same, before all other work.
    pub async fn run_for_door<T: Send + 'static>(
        &self,
        account: Account,
        files: &[bytes::Bytes],
        job: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if megabytes_to_decode(files) <= LARGEST_FRAME_MEGABYTES {
            self.doors.run(account, job).await
        } else {
            self.run_with_room(account, files, job).await
        }
    }

    async fn run_with_room<T: Send + 'static>(
        &self,
        account: Account,
        files: &[bytes::Bytes],
        job: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let megabytes = megabytes_to_decode(files);
        // Waiting is in turn, so a small picture would wait behind a large one for nothing.
        if megabytes <= SMALL_MEGABYTES {
            return self.others.run(account, job).await;
        }
        let room = self.megabytes.clone().acquire_many_owned(megabytes.min(DECODING_MEGABYTES) as u32);
        let room = tokio::time::timeout(queue::LONGEST_WAIT, room).await.map_err(|_| Error::Overloaded)?;
        // The job keeps the room, since it runs on when its caller goes.
        let with_room = move || {
            let _room = room;
            job()
        };
        self.others.run(account, with_room).await
    }
}

fn megabytes_to_decode(files: &[bytes::Bytes]) -> u64 {
    files.iter().map(|file| imaging::memory_to_decode(file)).sum::<u64>() >> 20
}
