//! The luma of a sequential JPEG, at a whole, a half, a quarter or an eighth of its size.
//!
//! General decoders read every coefficient of every block, and that is most of a request's time.
//! This one passes over chroma, and over the detail that a reduced picture cannot show.

use std::f32::consts::PI;

use super::header::Header;
use super::huffman::{BROKEN, Bits, Table};
use crate::imaging::Grey;
use crate::simd::vectorised;

/// Of a scan that is cut short, it has only the rows that arrived whole. `None` if there are none, or the
/// scan is damaged, or needs tables that the file lacks.
pub fn decode(header: &Header, shrink: usize) -> Option<Grey> {
    // Each reads the coefficients, in zigzag order, up to the last that its size can show.
    match shrink {
        1 => luma::<8, 64, 64>(header),
        2 => luma::<4, 16, 25>(header),
        4 => luma::<2, 4, 5>(header),
        _ => luma::<1, 1, 1>(header),
    }
}

/// A block becomes `SIDE` × `SIDE` = `AREA` pixels.
fn luma<const SIDE: usize, const AREA: usize, const READ: usize>(header: &Header) -> Option<Grey> {
    let (luma, chroma) = header.components.split_first()?;
    let patterns = patterns::<SIDE, AREA, READ>(header.quantisers.get(luma.quantiser)?.first_chunk()?);
    let table = |class: usize, number: usize| Table::new(header.codes[class].get(number)?, class == 1);
    let tables = |codes: [usize; 2]| Some([table(0, codes[0])?, table(1, codes[1])?]);
    let [dc, ac] = tables(luma.codes)?;
    let chroma = chroma
        .iter()
        .map(|component| Some((component.across * component.down, tables(component.codes)?)))
        .collect::<Option<Vec<_>>>()?;
    let across = header.width.div_ceil(8 * luma.across);
    let down = header.height.div_ceil(8 * luma.down);
    let (bytes, ends) = unstuffed(header.scan);
    // No block takes less than two bits, so a header cannot claim memory that its file does not earn.
    if across * down > 4 * bytes.len() {
        return None;
    }
    let stride = across * luma.across * SIDE;
    let mut pixels = vec![0; stride * down * luma.down * SIDE];
    let interval = if header.restart_interval == 0 { across * down } else { header.restart_interval };
    let mut whole_rows = 0;
    for (number, first) in (0..across * down).step_by(interval).enumerate() {
        let Some(&end) = ends.get(number) else { break };
        let start = number.checked_sub(1).map_or(0, |before| ends[before]);
        let (used, furthest) = vectorised!(_ => {
            let mut bits = Bits::new(&bytes[start..]);
            let mut level = 0i32;
            let mut furthest = 0;
            let mut column = first % across;
            let mut row = first / across;
            for _ in 0..interval.min(across * down - first) {
                for number in 0..luma.down * luma.across {
                    // A unit is one or two blocks across.
                    let (y, x) = (number >> (luma.across - 1), number & (luma.across - 1));
                    let (mut place, change) = dc.read(&mut bits);
                    level = level.wrapping_add(change);
                    let mut block = [128.0 + level as f32 * patterns[0].0[0]; AREA];
                    while place < READ {
                        let (advance, value) = ac.read(&mut bits);
                        place += advance;
                        if let Some(pattern) = patterns.get(place - 1) {
                            block = std::array::from_fn(|pixel| block[pixel] + value as f32 * pattern.0[pixel]);
                        }
                    }
                    furthest = furthest.max(ac.skip(&mut bits, place));
                    let block: [u8; AREA] = std::array::from_fn(|pixel| to_byte(block[pixel]));
                    let corner = ((row * luma.down + y) * stride + column * luma.across + x) * SIDE;
                    for (line, levels) in block.as_chunks::<SIDE>().0.iter().enumerate() {
                        pixels[corner + line * stride..][..SIDE].copy_from_slice(levels);
                    }
                }
                for (blocks, [dc, ac]) in &chroma {
                    for _ in 0..*blocks {
                        let (place, _) = dc.read(&mut bits);
                        furthest = furthest.max(ac.skip(&mut bits, place));
                    }
                }
                column += 1;
                if column == across {
                    if bits.bytes_used() > end - start || furthest >= BROKEN {
                        break;
                    }
                    column = 0;
                    row += 1;
                    whole_rows = row;
                }
            }
            (bits.bytes_used(), furthest)
        });
        let has_run_out = used > end - start;
        if has_run_out && number + 1 == ends.len() {
            break;
        }
        if has_run_out || furthest >= BROKEN {
            return None;
        }
    }
    let width = (header.width * SIDE).div_ceil(8);
    let height = (header.height * SIDE).div_ceil(8).min(whole_rows * luma.down * SIDE);
    (1..height).filter(|_| width < stride).for_each(|y| pixels.copy_within(y * stride..y * stride + width, y * width));
    pixels.truncate(width * height);
    (height > 0).then(|| Grey::new(width, height, pixels))
}

/// Adding 2^23 leaves the rounded value in the low bits; unlike a cast, it vectorises.
#[inline(always)]
fn to_byte(level: f32) -> u8 {
    (level.clamp(0.0, 255.0) + 8_388_608.0).to_bits() as u8
}

#[repr(align(64))]
struct Pattern<const AREA: usize>([f32; AREA]);

/// What one unit of each coefficient adds to a block's pixels, each the mean of those that it stands for.
fn patterns<const SIDE: usize, const AREA: usize, const READ: usize>(quantiser: &[u8; READ]) -> [Pattern<AREA>; READ] {
    let wave = |frequency: usize, pixel: usize| {
        let cosines =
            (pixel * 8 / SIDE..(pixel + 1) * 8 / SIDE).map(|x| (((2 * x + 1) * frequency) as f32 * PI / 16.0).cos());
        cosines.sum::<f32>() * SIDE as f32 / 16.0 * if frequency == 0 { 0.5f32.sqrt() } else { 1.0 }
    };
    let waves: [[f32; SIDE]; 8] = std::array::from_fn(|frequency| std::array::from_fn(|pixel| wave(frequency, pixel)));
    let mut zigzag: [(usize, usize); 64] = std::array::from_fn(|place| (place % 8, place / 8));
    zigzag.sort_by_key(|&(u, v)| (u + v, if (u + v) % 2 == 0 { u } else { v }));
    std::array::from_fn(|place| {
        let (u, v) = zigzag[place];
        Pattern(std::array::from_fn(|pixel| {
            f32::from(quantiser[place]) * waves[u][pixel % SIDE] * waves[v][pixel / SIDE]
        }))
    })
}

/// The scan's bytes with the zero after each 0xFF taken out, and where each restart interval ends.
fn unstuffed(scan: &[u8]) -> (Vec<u8>, Vec<usize>) {
    let mut bytes = Vec::with_capacity(scan.len() + 16);
    let mut ends = Vec::new();
    let mut start = 0;
    for place in memchr::memchr_iter(0xff, scan).chain([scan.len()]) {
        bytes.extend(&scan[start.min(place)..place]);
        start = place + 2;
        match scan.get(place + 1) {
            Some(0) => bytes.push(0xff),
            Some(&marker) if marker == 0xd0 + ends.len() as u8 % 8 => ends.push(bytes.len()),
            _ => break,
        }
    }
    ends.push(bytes.len());
    bytes.extend([0; 16]);
    (bytes, ends)
}
