//! Redraws a scanned face on the grid.

use super::grid::{self, CELLS, HEIGHT, WIDTH};
use super::template::GRAZING;
use super::{Head, Point3, Template, grid_triangles};

/// What lies further than this from the template is a hand, a collar or the like.
const MOST_OFFSET: f32 = 28.0;
/// The grid lies within this distance of the head's centre.
const REACH: f32 = 150.0;

/// A value for each cell of the grid, which is 0 where nothing was seen.
pub struct Unrolled {
    /// Outward from the template, in millimetres.
    pub offsets: Vec<f32>,
    /// Up to 1, for a surface that squarely faces the camera.
    pub weights: Vec<f32>,
    /// As [`Head::turn`] gives it.
    pub turn: (f32, f32),
}

impl Unrolled {
    /// Aligns the head finely, and draws the triangles between neighbouring readings.
    pub fn of(head: &Head, template: &Template) -> Self {
        let pose = template.fine.settle(&head.scan, head.pose, &[4.0; 8]).map_or(head.pose, |fit| fit.pose);
        let [columns, rows] = head.scan.window(&head.centre(), REACH);
        let corner = |x, y| {
            let point = head.scan.point(x, y)?;
            let place = grid::locate(&pose.inverse_transform_point(&point));
            (20.0..REACH).contains(&place.z).then_some((point, place))
        };
        let corners: Vec<_> = rows.clone().flat_map(|y| columns.clone().map(move |x| corner(x, y))).collect();
        let mut unrolled = Self { offsets: vec![0.0; CELLS], weights: vec![0.0; CELLS], turn: head.turn() };
        for triangle in grid_triangles(columns.len(), rows.len()) {
            let [Some(a), Some(b), Some(c)] = triangle.map(|n| corners[n]) else { continue };
            let facing = (b.0 - a.0).cross(&(c.0 - a.0)).normalize().dot(&a.0.coords.normalize());
            if facing > GRAZING {
                unrolled.draw([a.1, b.1, c.1], facing * facing, &template.radii);
            }
        }
        unrolled
    }

    pub fn mirrored(&self) -> Self {
        let flip = |values: &[f32]| (0..CELLS).map(|cell| values[grid::mirror_of(cell)]).collect();
        Self { offsets: flip(&self.offsets), weights: flip(&self.weights), turn: (-self.turn.0, self.turn.1) }
    }

    /// Where triangles overlap, the one nearest the template wins.
    fn draw(&mut self, [a, b, c]: [Point3; 3], weight: f32, radii: &[f32]) {
        let first = b - a;
        let second = c - a;
        let least = a.inf(&b).inf(&c);
        let most = a.sup(&b).sup(&c);
        let area = first.xy().perp(&second.xy());
        if area < 1e-6 {
            return;
        }
        let span = |axis: usize, len: usize| least[axis].ceil() as usize..len.min((most[axis] + 1.0) as usize);
        for (x, y) in span(1, HEIGHT).flat_map(|y| span(0, WIDTH).map(move |x| (x, y))) {
            let from_a = nalgebra::Vector2::new(x as f32 - a.x, y as f32 - a.y);
            let cell = y * WIDTH + x;
            let of_b = from_a.perp(&second.xy()) / area;
            let of_c = first.xy().perp(&from_a) / area;
            let offset = a.z + of_b * first.z + of_c * second.z - radii[cell];
            let to_beat = if self.weights[cell] > 0.0 { self.offsets[cell].abs() } else { MOST_OFFSET };
            if of_b >= 0.0 && of_c >= 0.0 && of_b + of_c <= 1.0 && offset.abs() < to_beat {
                (self.offsets[cell], self.weights[cell]) = (offset, weight);
            }
        }
    }
}
