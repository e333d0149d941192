//! A mesh before and after its geodesic distances are made straight.

use image::{DynamicImage, RgbImage, imageops};
use nalgebra::{Matrix3, Vector3};

use super::Page;
use super::axis::Axis;
use super::plot::{Mark, Plot};
use super::tile::{Strip, Tile};
use crate::surface::{CanonicalForm, Point3};

/// Views are drawn at this size and then halved, so that they are smooth.
const SIDE: u32 = 1000;
/// The principal axes that lie across, up and into each view.
const VIEWS: [(&str, [usize; 3]); 3] = [("Widest view", [0, 1, 2]), ("From above", [0, 2, 1]), ("End on", [2, 1, 0])];

impl Page {
    pub fn canonical_form(&mut self, form: &CanonicalForm) -> &mut Self {
        let before = on_axes(&form.before);
        let after = on_axes(&form.after);
        let colour = |at: &Vector3<f32>| [at.x, at.y, -at.x].map(|place| (140.0 + 120.0 * place) as u8);
        let colours: Vec<_> = after.iter().map(colour).collect();
        let strips = [("Before", &before), ("After", &after)].map(|(label, points)| {
            Strip::new(label, VIEWS.map(|(caption, axes)| Tile::new(caption, view(points, &colours, axes))))
        });
        let note = "The same samples, in the same colours. Afterwards, straight lines between them are as near as can \
                    be to their distances along the surface, so that bending the shape changes little.";
        let stress = Plot::new("Stress", Axis::new("SMACOF step").whole(), Axis::new("Kruskal's stress")).with(
            "",
            Mark::Line,
            (0..).map(f64::from).zip(form.stress.iter().map(|&stress| stress.into())),
        );
        self.section("Canonical form", note)
            .sheet("Canonical form", strips)
            .section("Stress", "How far straight distances are from geodesic ones. Step 0 is classical scaling.")
            .plots([stress])
    }
}

/// Centred, turned to the principal axes from longest to shortest, and within −1 to 1.
fn on_axes(points: &[Point3]) -> Vec<Vector3<f32>> {
    let centre = points.iter().map(|at| at.coords).sum::<Vector3<f32>>() / points.len() as f32;
    let reach = points.iter().map(|at| (at.coords - centre).amax()).fold(f32::MIN_POSITIVE, f32::max);
    let offsets = || points.iter().map(|at| (at.coords - centre) / reach);
    let scatter: Matrix3<f32> = offsets().map(|at| at * at.transpose()).sum();
    let turn = scatter.svd(false, true).v_t.unwrap_or_else(Matrix3::identity);
    let extent = offsets().map(|at| (turn * at).amax()).fold(f32::MIN_POSITIVE, f32::max);
    offsets().map(|at| turn * at / extent).collect()
}

/// Each point is a shaded bead, and the nearer hide the farther.
fn view(points: &[Vector3<f32>], colours: &[[u8; 3]], [across, up, into]: [usize; 3]) -> DynamicImage {
    let mut image = RgbImage::from_pixel(SIDE, SIDE, [245; 3].into());
    let radius = (260.0 / (points.len() as f32).sqrt()).min(18.0) as i32;
    let mut beads: Vec<_> = points.iter().zip(colours).collect();
    beads.sort_by(|a, b| a.0[into].total_cmp(&b.0[into]));
    for (at, colour) in beads {
        let [x, y] = [at[across], -at[up]].map(|place| ((0.5 + 0.47 * place) * SIDE as f32) as i32);
        for (right, down) in (-radius..=radius).flat_map(|right| (-radius..=radius).map(move |down| (right, down))) {
            let reach = (right * right + down * down) as f32 / (radius * radius) as f32;
            if let Some(pixel) =
                image.get_pixel_mut_checked((x + right) as u32, (y + down) as u32).filter(|_| reach <= 1.0)
            {
                pixel.0 = colour.map(|level| (f32::from(level) * (1.0 - 0.45 * reach)) as u8);
            }
        }
    }
    imageops::thumbnail(&image, SIDE / 2, SIDE / 2).into()
}
