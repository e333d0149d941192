//! The time of day, and the time that has passed. They are not the same: someone may set the first.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// A leap forward of the time of day is believed once it has lasted this long.
const PROBATION: Duration = Duration::from_mins(10);
/// Steps up to this size are ordinary corrections.
const SMALL_STEP_MS: i64 = 60_000;

/// Where a [`Clock`] reads the time. Both are in milliseconds.
pub trait TimeSource: Send + Sync {
    /// Since 1970, by the machine's clock.
    fn wall(&self) -> i64;
    /// Since any fixed moment. It never steps.
    fn steady(&self) -> i64;
}

pub struct SystemTime(Instant);

/// The system's time plus two offsets, wall and steady, which a file holds. Tests move time by rewriting it.
pub struct ShiftedTime {
    system: SystemTime,
    offsets: PathBuf,
}

/// A reading of the steady time. It means nothing to another process, so it is never stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(i64);

pub struct Clock {
    source: Box<dyn TimeSource>,
    belief: Mutex<Belief>,
}

struct Belief {
    /// The time of day that is believed, less the steady time.
    offset: i64,
    /// Since when the machine's clock has been far ahead of that.
    ahead_since: Option<Moment>,
}

impl Clock {
    pub fn system() -> Self {
        Self::new(SystemTime(Instant::now()))
    }

    pub fn shifted_by(offsets: PathBuf) -> Self {
        Self::new(ShiftedTime { system: SystemTime(Instant::now()), offsets })
    }

    fn new(source: impl TimeSource + 'static) -> Self {
        let belief = Belief { offset: source.wall() - source.steady(), ahead_since: None };
        Self { source: Box::new(source), belief: Mutex::new(belief) }
    }

    /// The time of day, in milliseconds since 1970: for what is stored, shown, or compared with a date.
    pub fn now(&self) -> i64 {
        self.source.wall()
    }

    /// For measuring how long something lasts.
    pub fn moment(&self) -> Moment {
        Moment(self.source.steady())
    }

    pub fn elapsed(&self, since: Moment) -> Duration {
        self.moment().since(since)
    }

    /// The time of day, without a leap forward that is still new. Whatever erases by age goes by this.
    pub fn settled_now(&self) -> i64 {
        let wall = self.now();
        let moment = self.moment();
        let mut belief = self.belief.lock();
        let believed = moment.0 + belief.offset;
        if wall > believed + SMALL_STEP_MS {
            let ahead_since = *belief.ahead_since.get_or_insert(moment);
            if moment.since(ahead_since) < PROBATION {
                return believed;
            }
        }
        *belief = Belief { offset: wall - moment.0, ahead_since: None };
        wall
    }

    /// For a start with the clock already far ahead: any time beyond `latest` counts as a leap.
    pub fn doubt_beyond(&self, latest: i64) {
        let mut belief = self.belief.lock();
        belief.offset = belief.offset.min(latest - self.moment().0);
    }

    /// The time of day of a moment, as the clock stands now.
    pub fn to_wall(&self, moment: Moment) -> i64 {
        moment.0 + self.now() - self.moment().0
    }

    /// The inverse of [`Clock::to_wall`].
    pub fn to_moment(&self, wall: i64) -> Moment {
        Moment(wall - self.now() + self.moment().0)
    }
}

impl Moment {
    /// Zero if `earlier` is later.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis((self.0 - earlier.0).max(0) as u64)
    }
}

impl std::ops::Add<Duration> for Moment {
    type Output = Self;

    fn add(self, span: Duration) -> Self {
        Self(self.0 + millis(span))
    }
}

impl TimeSource for SystemTime {
    fn wall(&self) -> i64 {
        jiff::Timestamp::now().as_millisecond()
    }

    fn steady(&self) -> i64 {
        millis(self.0.elapsed())
    }
}

impl ShiftedTime {
    fn offset(&self, place: usize) -> i64 {
        let text = std::fs::read_to_string(&self.offsets).unwrap_or_default();
        text.split_whitespace().nth(place).and_then(|number| number.parse().ok()).unwrap_or(0)
    }
}

impl TimeSource for ShiftedTime {
    fn wall(&self) -> i64 {
        self.system.wall() + self.offset(0)
    }

    fn steady(&self) -> i64 {
        self.system.steady() + self.offset(1)
    }
}

pub fn millis(span: Duration) -> i64 {
    span.as_millis() as i64
}

/// From milliseconds since 1970.
pub fn timestamp(milliseconds: i64) -> jiff::Timestamp {
    jiff::Timestamp::from_millisecond(milliseconds).unwrap_or(jiff::Timestamp::MAX)
}
