//! Looks for the phone or the sheet that carries a face: long straight edges on both sides of it,
//! which have moved. The edges of a door frame or a curtain stay where they are.

use crate::face::Bounds;
use crate::imaging::{Patch, Picture, upright};

/// The surround is looked at with this many pixels to a face's width.
const UNIT: usize = 20;
const WIDTH: usize = 22 * UNIT / 5;
const HEIGHT: usize = 12 * UNIT / 5;
/// The face's centre is in this row. Its own outline is left out by looking only at the outer columns.
const FACE_ROW: usize = 8 * UNIT / 5;
const SIDE_COLUMNS: usize = 8 * UNIT / 5;
/// Lines lean by up to this many steps each way.
const LEANS: i32 = 8;
const LEAN_STEP: f32 = 0.04;
/// The two edges may differ by this many steps, as in perspective.
const PARALLEL: usize = 3;
/// In grey levels over two pixels.
const EDGE_CONTRAST: f32 = 14.0;
/// An edge runs through this share of the rows. Hair and cheeks reach about 0.65.
const STRAIGHT: f32 = 0.85;
/// A line that had half of the contrast in this share of its rows was there before.
const WAS_THERE: f32 = 0.5;
const FRAMES_NEEDED: usize = 2;

#[derive(Default)]
pub struct Carrier {
    first_picture: Option<Picture>,
    frames_seen_in: usize,
}

impl Carrier {
    pub fn is_seen(&self) -> bool {
        self.frames_seen_in >= FRAMES_NEEDED
    }

    /// `face` is in the pixels of the file.
    pub fn see(&mut self, picture: &Picture, face: Bounds) {
        if self.is_seen() {
            return;
        }
        let before = gradients(self.first_picture.get_or_insert_with(|| picture.clone()), face);
        let now = gradients(picture, face);
        let has_new_edge = |lean: i32, mut columns: std::ops::Range<usize>| {
            columns.any(|column| {
                [1.0, -1.0].into_iter().any(|sign| {
                    let line = Line { column, lean, sign };
                    line.share(&now, EDGE_CONTRAST) >= STRAIGHT && line.share(&before, EDGE_CONTRAST / 2.0) < WAS_THERE
                })
            })
        };
        let on_left = (-LEANS..=LEANS).filter(|&lean| has_new_edge(lean, 0..SIDE_COLUMNS));
        let mut partners = on_left.flat_map(|lean| lean - PARALLEL as i32..=lean + PARALLEL as i32);
        if partners.any(|lean| has_new_edge(lean, WIDTH - SIDE_COLUMNS..WIDTH)) {
            self.frames_seen_in += 1;
        }
    }
}

struct Line {
    /// At the middle row.
    column: usize,
    lean: i32,
    /// Whether the picture grows lighter or darker across it.
    sign: f32,
}

impl Line {
    /// Of the rows in which it has this contrast.
    fn share(&self, gradients: &[f32], contrast: f32) -> f32 {
        let has_contrast = |(y, row): &(usize, &[f32])| {
            let x = self.column as f32 + 0.5 + self.lean as f32 * LEAN_STEP * (*y as f32 - HEIGHT as f32 / 2.0);
            self.sign * row[(x as usize).min(WIDTH - 1)] > contrast
        };
        gradients.chunks_exact(WIDTH).enumerate().filter(has_contrast).count() as f32 / HEIGHT as f32
    }
}

/// From left to right, around a face.
fn gradients(picture: &Picture, face: Bounds) -> Vec<f32> {
    let face = face.scaled(1.0 / picture.shrink as f32);
    let step = face.width / UNIT as f32;
    let centre = face.centre();
    let to_picture = upright(centre.x - step * WIDTH as f32 / 2.0, centre.y - step * FACE_ROW as f32, step);
    let levels = Patch::warp(&picture.pixels, &to_picture, WIDTH, HEIGHT).levels;
    let gradient = |index: usize| match index % WIDTH {
        x if x == 0 || x == WIDTH - 1 => 0.0,
        _ => levels[index + 1] - levels[index - 1],
    };
    (0..levels.len()).map(gradient).collect()
}
