//! Chooses vector instructions once, at run time.

use std::sync::LazyLock;

use fearless_simd::Level;

/// `EIGENGATE_SIMD=baseline` keeps to what every processor of this architecture has, so that the
/// paths can be compared on one machine.
pub(crate) static LEVEL: LazyLock<Level> = LazyLock::new(|| match std::env::var("EIGENGATE_SIMD").as_deref() {
    Ok("baseline") => Level::baseline(),
    _ => Level::new(),
});

/// Compiles an expression for each instruction set and runs the best. What it calls must be
/// `#[inline(always)]` to gain from that.
macro_rules! vectorised {
    ($simd:pat => $kernel:expr) => {
        fearless_simd::dispatch!(*$crate::simd::LEVEL, $simd => $kernel)
    };
}
pub(crate) use vectorised;
