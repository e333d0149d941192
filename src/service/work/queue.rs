//! Threads that serve callers in turn.

use std::collections::{HashMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};
use tokio::sync::oneshot;

use super::background::Priority;
use crate::service::error::{Error, Result};
use crate::service::memory::Account;

/// Jobs of one caller that may wait, for each core.
const MOST_WAITING: usize = 128;
pub const LONGEST_WAIT: Duration = Duration::from_secs(10);

type Job = Box<dyn FnOnce() + Send>;

/// One caller runs at most one job for each core, and there is one thread more than that. So a
/// second caller never waits for the first.
pub struct Queue(Arc<Shared>);

struct Shared {
    cores: usize,
    /// Only the callers that have a job waiting or running.
    callers: Mutex<HashMap<Account, Line>>,
    has_job: Condvar,
}

#[derive(Default)]
struct Line {
    waiting: VecDeque<Job>,
    running: usize,
    /// The time that its jobs have taken. Whoever has had the least goes next.
    used: Duration,
}

impl Queue {
    pub fn new(cores: usize, priority: Priority) -> Self {
        let shared = Arc::new(Shared { cores, callers: Mutex::default(), has_job: Condvar::new() });
        for _ in 0..=cores {
            let shared = shared.clone();
            std::thread::spawn(move || {
                priority.apply_to_this_thread();
                shared.serve();
            });
        }
        Self(shared)
    }

    /// Refuses at once when the caller's line is full. A job whose caller has gone while it waited
    /// never runs, and one that panics fails alone.
    pub async fn run<T: Send + 'static>(
        &self,
        account: Account,
        job: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let queued = Instant::now();
        let (sender, outcome) = oneshot::channel();
        let run = move || {
            if !sender.is_closed() && queued.elapsed() < LONGEST_WAIT {
                let panicked = |_| Err(Error::Internal("a job panicked".into()));
                sender.send(catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(panicked)).ok();
            }
        };
        self.0.push(account, Box::new(run))?;
        outcome.await.unwrap_or(Err(Error::Overloaded))
    }
}

impl Shared {
    fn push(&self, account: Account, job: Job) -> Result<()> {
        let mut callers = self.callers.lock();
        // A newcomer starts level with the others, so that neither it nor they wait long.
        let used = callers.values().map(|line| line.used).min().unwrap_or_default();
        let line = callers.entry(account).or_insert_with(|| Line { used, ..Line::default() });
        if line.waiting.len() >= MOST_WAITING * self.cores {
            return Err(Error::Overloaded);
        }
        line.waiting.push_back(job);
        if line.running < self.cores {
            self.has_job.notify_one();
        }
        Ok(())
    }

    fn serve(&self) {
        let mut callers = self.callers.lock();
        loop {
            let ready = callers.iter_mut().filter(|(_, line)| !line.waiting.is_empty() && line.running < self.cores);
            let Some((account, line)) = ready.min_by_key(|(_, line)| (line.running, line.used)) else {
                self.has_job.wait(&mut callers);
                continue;
            };
            let account = account.clone();
            let job = line.waiting.pop_front().expect("only a line with a job is ready");
            line.running += 1;
            let began = Instant::now();
            MutexGuard::unlocked(&mut callers, job);
            let line = callers.get_mut(&account).expect("a line stays while its job runs");
            line.running -= 1;
            line.used += began.elapsed();
            if line.running == 0 && line.waiting.is_empty() {
                callers.remove(&account);
            }
        }
    }
}
