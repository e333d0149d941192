//! The grid that faces are compared on: a cylinder about the head's axis, with a radius in each
//! cell. Unlike a view from the front, it has room for the cheeks that a turned head shows.

use std::sync::LazyLock;

use nalgebra::Vector3;

use super::Point3;

pub const WIDTH: usize = 56;
pub const HEIGHT: usize = 52;
pub const CELLS: usize = WIDTH * HEIGHT;
/// Millimetres from row to row, and about as many from column to column.
pub const PITCH: f32 = 4.0;
const COLUMN_ANGLE: f32 = std::f32::consts::PI / 60.0;
const TOP: f32 = -112.0;
const MIDDLE: f32 = (WIDTH - 1) as f32 / 2.0;

/// The cells of the face, from hairline to chin and from ear to ear, in order.
pub static FACE: LazyLock<Vec<usize>> = LazyLock::new(|| {
    let is_above_jaw = |(angle, y)| plain_radius(angle, y) > 55.0;
    (0..CELLS).filter(|&cell| is_within(cell, 84.0, [-110.0, 90.0]) && is_above_jaw(place(cell))).collect()
});

/// A cell's angle to the right of the nose, and its y.
pub fn place(cell: usize) -> (f32, f32) {
    (((cell % WIDTH) as f32 - MIDDLE) * COLUMN_ANGLE, TOP + PITCH * (cell / WIDTH) as f32)
}

/// The column, row and radius of a point.
pub fn locate(point: &Point3) -> Point3 {
    let radius = point.coords.xz().norm();
    Point3::new(point.x.atan2(-point.z) / COLUMN_ANGLE + MIDDLE, (point.y - TOP) / PITCH, radius)
}

pub fn point((angle, y): (f32, f32), radius: f32) -> Point3 {
    Point3::new(radius * angle.sin(), y, -radius * angle.cos())
}

pub fn mirror_of(cell: usize) -> usize {
    cell + WIDTH - 1 - 2 * (cell % WIDTH)
}

/// In a rounded rectangle that reaches so many degrees to each side, and from one y to another.
pub fn is_within(cell: usize, degrees: f32, [top, bottom]: [f32; 2]) -> bool {
    let (angle, y) = place(cell);
    (angle.to_degrees() / degrees).powi(4) + ((2.0 * y - top - bottom) / (bottom - top)).powi(4) < 1.0
}

/// The cells to the left, right, above and below; at an edge, the cell itself.
pub fn neighbours(cell: usize) -> [usize; 4] {
    let x = cell % WIDTH;
    let y = cell / WIDTH;
    let steps = [(x > 0, -1), (x + 1 < WIDTH, 1), (y > 0, -(WIDTH as isize)), (y + 1 < HEIGHT, WIDTH as isize)];
    steps.map(|(is_there, step)| if is_there { cell.wrapping_add_signed(step) } else { cell })
}

/// Of unit length, outward.
pub fn normal(radii: &[f32], cell: usize) -> Vector3<f32> {
    let [left, right, above, below] = neighbours(cell).map(|cell| point(place(cell), radii[cell]));
    (below - above).cross(&(right - left)).normalize()
}

/// A Gaussian blur, `deviation` millimetres wide, of the values in `cells` alone.
pub fn blurred(values: &[f32], cells: impl IntoIterator<Item = usize>, deviation: f32) -> Vec<f32> {
    let reach = (3.0 * deviation / PITCH).ceil() as usize;
    let kernel: Vec<f32> = (0..=reach).map(|step| (-0.5 * (step as f32 * PITCH / deviation).powi(2)).exp()).collect();
    // Blurs down the columns, whole rows at a time, and hands them back as rows.
    let pass = |input: Vec<[f32; 2]>, width: usize| {
        let height = CELLS / width;
        let mut output = vec![[0.0; 2]; CELLS];
        for (y, out) in output.chunks_exact_mut(width).enumerate() {
            for near in y.saturating_sub(reach)..height.min(y + reach + 1) {
                let row = input[near * width..][..width].as_flattened();
                let weight = kernel[near.abs_diff(y)];
                out.as_flattened_mut().iter_mut().zip(row).for_each(|(sum, value)| *sum += weight * value);
            }
        }
        (0..width).flat_map(|x| output[x..].iter().step_by(width).copied()).collect::<Vec<_>>()
    };
    let mut weighted = vec![[0.0; 2]; CELLS];
    cells.into_iter().for_each(|cell| weighted[cell] = [values[cell], 1.0]);
    pass(pass(weighted, WIDTH), HEIGHT).iter().map(|[sum, weight]| sum / weight.max(1e-12)).collect()
}

/// A plain adult head: an egg, with a nose, eye sockets, brows, lips and a chin.
pub fn plain_radius(angle: f32, y: f32) -> f32 {
    let taper = |widest: f32, above: f32, below: f32| {
        (1.0 - ((y - widest) / if y < widest { above } else { below }).powi(2)).max(0.01).sqrt()
    };
    let side = 74.0 * taper(-35.0, 125.0, 150.0);
    let front = 82.0 * taper(-10.0, 180.0, 200.0);
    let egg = (angle.sin() / side).hypot(angle.cos() / front).recip();
    let x = egg * angle.sin().abs();
    let bump = |centre: [f32; 2], spread: [f32; 2]| {
        (-0.5 * (((x - centre[0]) / spread[0]).powi(2) + ((y - centre[1]) / spread[1]).powi(2))).exp()
    };
    let nose = 20.0 * bump([0.0, 0.0], [(11.0 + 0.1 * y).clamp(7.0, 12.0), if y < 0.0 { 21.0 } else { 9.0 }]);
    let eyes = 3.0 * bump([0.0, -52.0], [40.0, 10.0]) - 7.0 * bump([24.0, -30.0], [14.0, 11.0]);
    let lips = 6.0 * bump([0.0, 32.0], [20.0, 11.0]);
    let chin = 6.0 * bump([0.0, 65.0], [18.0, 11.0]);
    let under_jaw = 0.015 * (y - 70.0 + 0.012 * x * x).max(0.0).powi(2);
    (egg + nose + eyes + lips + chin - under_jaw).max(20.0)
}
