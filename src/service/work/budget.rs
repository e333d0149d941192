//! Memory for the bodies of requests.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::service::error::{Error, Result};
use crate::service::memory::{Account, Caller, Role};

/// Camera frames and JSON are smaller than this.
const SMALL_BODY: usize = 1_000_000;
const SMALL_POOL_BYTES: usize = 64_000_000;
const LARGE_POOL_BYTES: usize = 100_000_000;
/// One caller may hold this many times less than a pool.
const SHARES_OF_A_POOL: usize = 2;

/// Doors, admins and everyone else each have a pool for small bodies and one for large ones.
#[derive(Clone, Default)]
pub struct Budget(Arc<Mutex<HashMap<PoolName, Pool>>>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct PoolName {
    class: Class,
    is_for_large: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Class {
    Doors,
    Admins,
    Others,
}

#[derive(Default)]
struct Pool {
    total: usize,
    by_caller: HashMap<Account, usize>,
}

/// The memory that one body holds, until this is dropped.
pub struct Lease {
    budget: Budget,
    account: Account,
    pool: PoolName,
    bytes: usize,
}

impl Budget {
    /// A lease of nothing, for a body that says that it has this length. A length that is only
    /// declared holds no memory, but one that could not be had now is refused at once.
    pub fn lease(&self, caller: &Caller, declared: usize) -> Result<Lease> {
        let class = match caller.role() {
            Some(Role::Device) => Class::Doors,
            Some(Role::Admin) => Class::Admins,
            _ => Class::Others,
        };
        let pool = PoolName { class, is_for_large: declared > SMALL_BODY };
        let mut lease = Lease { budget: self.clone(), account: caller.account(), pool, bytes: 0 };
        lease.grow_to(declared)?;
        lease.release();
        Ok(lease)
    }
}

impl Lease {
    /// A body that is alone may pass its caller's share, and the pool's size too.
    pub fn grow_to(&mut self, bytes: usize) -> Result<()> {
        // A body of no declared length may turn out to be large.
        if bytes > SMALL_BODY && !self.pool.is_for_large {
            self.release();
            self.pool.is_for_large = true;
        }
        let size = if self.pool.is_for_large { LARGE_POOL_BYTES } else { SMALL_POOL_BYTES };
        let mut pools = self.budget.0.lock();
        let pool = pools.entry(self.pool).or_default();
        let of_caller = pool.by_caller.get(&self.account).copied().unwrap_or(0);
        let fits = |held: usize, limit: usize| held == self.bytes || held - self.bytes + bytes <= limit;
        if !fits(of_caller, size / SHARES_OF_A_POOL) || !fits(pool.total, size) {
            return Err(Error::Overloaded);
        }
        pool.total += bytes - self.bytes;
        pool.by_caller.insert(self.account.clone(), of_caller + bytes - self.bytes);
        self.bytes = bytes;
        Ok(())
    }

    fn release(&mut self) {
        let mut pools = self.budget.0.lock();
        let pool = pools.entry(self.pool).or_default();
        let of_caller = pool.by_caller.remove(&self.account).unwrap_or(0) - self.bytes;
        if of_caller > 0 {
            pool.by_caller.insert(self.account.clone(), of_caller);
        }
        pool.total -= self.bytes;
        self.bytes = 0;
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.release();
    }
}
