//! Takes a depth camera's faults out of its readings.

use image::{ImageBuffer, Luma};

pub(super) type Readings = ImageBuffer<Luma<u16>, Vec<u16>>;

/// Neighbouring readings within this many millimetres are of one surface.
const NEAR: u16 = 20;

/// Each block's median reading, so that no depth is made up between two surfaces.
pub fn reduced(readings: &Readings, by: u32) -> Readings {
    let mut block = Vec::new();
    Readings::from_fn(readings.width() / by, readings.height() / by, |x, y| {
        block.clear();
        block.extend((0..by * by).map(|n| readings[(x * by + n % by, y * by + n / by)][0]));
        Luma([median(&mut block)])
    })
}

/// Drops readings that no two neighbours agree with, and fills a gap where most of its neighbours agree.
pub fn mended(readings: &Readings) -> Readings {
    Readings::from_fn(readings.width(), readings.height(), |x, y| {
        let mut around = around(readings, x, y);
        let agreeing = |around: &[u16; 9], with: u16| {
            around.iter().filter(|&&other| with > 0 && other > 0 && other.abs_diff(with) < NEAR).count()
        };
        if agreeing(&around, around[4]) >= 3 {
            return Luma([around[4]]);
        }
        let middle = median(&mut around);
        Luma([if agreeing(&around, middle) >= 5 { middle } else { 0 }])
    })
}

/// Evens out the steps that depths come in. Neighbours count in opposite pairs, so that a slope
/// stays where it is beside a gap.
pub fn smoothed(readings: &Readings) -> Vec<f32> {
    let smooth = |(x, y, &Luma([here])): (u32, u32, &Luma<u16>)| {
        if here == 0 {
            return 0.0;
        }
        let around = around(readings, x, y);
        let mut sum = 4.0 * f32::from(here);
        let mut total = 4.0;
        for (n, weight) in [1.0, 2.0, 1.0, 2.0].into_iter().enumerate() {
            if [n, 8 - n].iter().all(|&n| around[n] > 0 && around[n].abs_diff(here) <= NEAR + 4) {
                sum += weight * (f32::from(around[n]) + f32::from(around[8 - n]));
                total += 2.0 * weight;
            }
        }
        sum / total
    };
    readings.enumerate_pixels().map(smooth).collect()
}

/// The 3×3 block about a pixel, row by row.
fn around(readings: &Readings, x: u32, y: u32) -> [u16; 9] {
    let at = |n: u32| readings.get_pixel_checked((x + n % 3).wrapping_sub(1), (y + n / 3).wrapping_sub(1));
    std::array::from_fn(|n| at(n as u32).map_or(0, |reading| reading[0]))
}

/// Of the readings that are there; 0 if most are not.
fn median(readings: &mut [u16]) -> u16 {
    let missing = readings.iter().filter(|&&reading| reading == 0).count();
    if 2 * missing > readings.len() { 0 } else { *readings.select_nth_unstable(missing.midpoint(readings.len())).1 }
}
