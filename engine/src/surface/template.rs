//! A mean face, and how it is laid on a scan.

use std::sync::LazyLock;

use nalgebra::{Matrix3, Matrix6, Rotation3, Vector3, Vector6};

use super::grid::{self, CELLS, WIDTH};
use super::{Point3, Pose, Scan};

/// A surface whose cosine with the line of sight is under this gives no useful reading.
pub(super) const GRAZING: f32 = 0.15;
/// Normals that vary less than this are those of a smooth surface, whose ripples mean nothing.
const SMOOTH: f32 = 0.01;
/// Places about a face where there is only air, each with its mirror image. A shoulder or a
/// hairstyle that passes for a face seldom has them free.
#[rustfmt::skip]
const AIR: [[f32; 3]; 14] = [
    [0.0, -170.0, -30.0], [0.0, -120.0, -115.0], [0.0, -60.0, -125.0], [0.0, 0.0, -135.0], [0.0, 50.0, -125.0],
    [0.0, 100.0, -100.0], [45.0, -40.0, -105.0], [45.0, 0.0, -105.0], [45.0, 50.0, -100.0], [40.0, 100.0, -75.0],
    [80.0, -140.0, -40.0], [85.0, -40.0, -75.0], [85.0, 0.0, -70.0], [75.0, 60.0, -60.0],
];

#[derive(Debug)]
pub struct Template {
    pub(super) radii: Vec<f32>,
    pub(super) nose_tip: Point3,
    /// Every fourth cell, every second and every one; twice as dense on the nose.
    pub(super) coarse: Probes,
    pub(super) medium: Probes,
    pub(super) fine: Probes,
}

#[derive(Debug)]
pub(super) struct Probes(Vec<Probe>);

#[derive(Debug)]
struct Probe {
    at: Point3,
    normal: Vector3<f32>,
    /// The normal of the same head with its features blurred away.
    blunt: Vector3<f32>,
    /// How far a small turn and shift of the head move it along its normal.
    slope: Vector6<f32>,
}

/// How well a template lies on a scan.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fit {
    pub pose: Pose,
    pub likeness: f32,
    pub seen: f32,
}

impl Template {
    /// Of nobody: it finds faces well enough for a better one to be learned from them.
    pub fn plain() -> &'static Self {
        static PLAIN: LazyLock<Template> = LazyLock::new(|| {
            Template::new((0..CELLS).map(grid::place).map(|(angle, y)| grid::plain_radius(angle, y)).collect())
        });
        &PLAIN
    }

    pub(super) fn new(radii: Vec<f32>) -> Self {
        let blunt = grid::blurred(&radii, 0..CELLS, 16.0);
        let point = |cell| grid::point(grid::place(cell), radii[cell]);
        let probes = |step: usize| {
            let is_chosen = |&cell: &usize| {
                let (angle, y) = grid::place(cell);
                let step = if angle.abs() < 0.3 && (-42.0..16.0).contains(&y) { step.div_ceil(2) } else { step };
                let from_middle = WIDTH / 2 - 1 - cell.min(grid::mirror_of(cell)) % WIDTH;
                from_middle.is_multiple_of(step)
                    && (cell / WIDTH).is_multiple_of(step)
                    && grid::is_within(cell, 62.0, [-75.0, 68.0])
            };
            let probe = |cell| {
                let at = point(cell);
                let normal = grid::normal(&radii, cell);
                let slope = Vector6::from_iterator(at.coords.cross(&normal).iter().chain(&normal).copied());
                Probe { at, normal, blunt: grid::normal(&blunt, cell), slope }
            };
            Probes((0..CELLS).filter(is_chosen).map(probe).collect())
        };
        let tip =
            (WIDTH / 2..CELLS).step_by(WIDTH).map(point).fold(Point3::origin(), |a, b| if b.z < a.z { b } else { a });
        Self { nose_tip: Point3::new(0.0, tip.y, tip.z), coarse: probes(4), medium: probes(2), fine: probes(1), radii }
    }
}

impl Probes {
    /// Iterative closest points, matched along the line of sight and measured along the normal. Each
    /// step ignores gaps well beyond its own tolerance, in millimetres. `None` if it leaves the surface, or all likely poses.
    pub fn settle(&self, scan: &Scan, start: Pose, tolerances: &[f32]) -> Option<Fit> {
        let pose = tolerances.iter().try_fold(start, |pose, &tolerance| self.step(scan, pose, tolerance))?;
        Some(self.judge(scan, pose))
    }

    fn step(&self, scan: &Scan, mut pose: Pose, tolerance: f32) -> Option<Pose> {
        let mut curvature = Matrix6::from_diagonal(&Vector6::new(30.0, 30.0, 30.0, 0.01, 0.01, 0.01));
        let mut pull = Vector6::zeros();
        let mut visible = 0;
        let mut met = 0;
        for (probe, at, facing) in self.visible(pose) {
            visible += 1;
            let Some(gap) = scan.depth_toward(&at).map(|depth| at.z - depth).filter(|gap| gap.abs() < 60.0) else {
                continue;
            };
            let slope = probe.slope;
            let gap = gap * facing;
            let weighted = slope * (trust(facing) / (1.0 + (gap / tolerance).powi(2)).powi(2));
            curvature += weighted * slope.transpose();
            pull += weighted * gap;
            met += 1;
        }
        let motion = curvature.cholesky()?.solve(&pull);
        pose *= Pose::from_parts([motion[3], motion[4], motion[5]].into(), Rotation3::new(motion.xyz()));
        let is_upright = pose.rotation[(1, 1)] > 0.55 && pose.rotation[(1, 0)].abs() < 0.6;
        (3 * met > visible && is_upright && pose.rotation[(2, 2)] > -0.1 && pose.translation.z > 200.0).then_some(pose)
    }

    /// Any egg lies close to a face, so closeness is multiplied by the correlation of the scan's normals
    /// with the template's, less what a blunt head explains of both. A plane or a ball has none.
    fn judge(&self, scan: &Scan, pose: Pose) -> Fit {
        let [mut visible, mut seen, mut close] = [1e-6; 3];
        let mut sums = Matrix3::zeros();
        let mut products = Matrix3::zeros();
        for (probe, at, facing) in self.visible(pose) {
            let (x, y) = scan.pixel_of(&at);
            let weight = trust(facing);
            visible += weight;
            let Some(gap) = scan.depth(x, y).map(|depth| depth - at.z).filter(|gap| gap.abs() < 25.0) else { continue };
            let Some(normal) = scan.normal(x, y) else { continue };
            let normals = Matrix3::from_columns(&[probe.normal, pose.inverse_transform_vector(&normal), probe.blunt]);
            seen += weight;
            close += weight / (1.0 + (gap * facing / 5.0).powi(2));
            sums += normals * weight;
            products += normals.transpose() * normals * weight;
        }
        let is_taken = |at: &Point3| {
            let (x, y) = scan.pixel_of(at);
            scan.depth(x, y).is_some_and(|depth| (-40.0..5.0).contains(&(depth - at.z)))
        };
        let air = AIR.iter().flat_map(|&[x, y, z]| [[x, y, z], [-x, y, z]].into_iter().take(1 + usize::from(x > 0.0)));
        let crowding = 0.9f32.powi(air.map(|at| pose * Point3::from(at)).filter(is_taken).count() as i32);
        // A view that is judged on few probes fits by chance more easily.
        let extent = (seen / (trust(1.0) * self.0.len() as f32)).powf(0.6);
        let spread = (products - sums.transpose() * sums / seen) / seen;
        let rest = |a: usize, b: usize| spread[(a, b)] - spread[(a, 2)] * spread[(b, 2)] / (spread[(2, 2)] + 1e-6);
        let correlation = (rest(0, 1) / ((rest(0, 0) + SMOOTH) * (rest(1, 1) + SMOOTH)).sqrt()).max(0.0);
        Fit { pose, likeness: close / seen * correlation * crowding * extent, seen: seen / visible }
    }

    /// The probes that face the camera, with their place before it and how squarely they face it.
    fn visible(&self, pose: Pose) -> impl Iterator<Item = (&Probe, Point3, f32)> {
        let camera = pose.inverse_transform_point(&Point3::origin());
        self.0.iter().filter_map(move |probe| {
            let at = pose * probe.at;
            let facing = probe.normal.dot(&(camera - probe.at)) / at.z;
            (facing > GRAZING).then_some((probe, at, facing))
        })
    }
}

fn trust(facing: f32) -> f32 {
    facing.min(0.6)
}
