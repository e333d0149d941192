//! Long work, at a priority that leaves the processor to requests.

use tokio::sync::oneshot;

use crate::service::error::{Error, Result};

/// Each is a niceness, as Linux counts it: the higher, the sooner a thread gives way.
#[derive(Clone, Copy)]
pub enum Priority {
    Door = 0,
    Request = 5,
    Background = 12,
}

impl Priority {
    /// Only Linux gives each thread a niceness of its own.
    pub fn apply_to_this_thread(self) {
        #[cfg(target_os = "linux")]
        {
            use rustix::process::{getpriority_process, setpriority_process};
            let of_process = getpriority_process(Some(rustix::process::getpid())).unwrap_or(0);
            setpriority_process(Some(rustix::thread::gettid()), of_process + self as i32).ok();
        }
    }
}

/// Call it before any parallel work: the pool is set up once.
pub fn lower_priority_of_parallel_work() {
    rayon::ThreadPoolBuilder::new().start_handler(|_| Priority::Background.apply_to_this_thread()).build_global().ok();
}

/// Runs a job on a thread of its own.
pub async fn in_background<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let (sender, outcome) = oneshot::channel();
    std::thread::spawn(move || {
        Priority::Background.apply_to_this_thread();
        sender.send(job()).ok();
    });
    outcome.await.map_err(|_| Error::Internal("a job panicked".into()))
}
