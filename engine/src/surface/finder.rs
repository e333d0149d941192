//! Finds heads in a scan: what sticks out may be a nose, and the template is tried on each.

use std::sync::Arc;

use nalgebra::{Rotation3, Vector3};

use super::template::Fit;
use super::{Point3, Pose, Scan, Template, grid};

/// The likeness that the best fit needs to count as a face, and that any other needs.
const FACE: f32 = 0.15;
const SECOND_FACE: f32 = 0.27;
/// Noses are looked for between these depths.
const RANGE: std::ops::Range<f32> = 200.0..3000.0;
/// This many possible noses are tried, and up to twice as many in a large scan.
const NOSES: usize = 24;
/// Each is tried at these turns, in degrees.
const YAWS: [f32; 5] = [-70.0, -35.0, 0.0, 35.0, 70.0];
const PITCHES: [f32; 3] = [-30.0, 0.0, 30.0];
const FINALISTS: usize = 12;
/// Two fits whose axes are nearer than this are of one head.
const HEAD_ROOM: f32 = 140.0;

/// A face in a scan.
#[derive(Clone, Debug)]
pub struct Head {
    pub scan: Arc<Scan>,
    pub pose: Pose,
    /// To the template, from 0 to 1. A clear face has about 0.4.
    pub likeness: f32,
    /// Of the part of the face that is turned to the camera, the share that is neither missing nor covered.
    pub seen: f32,
}

impl Head {
    /// Where a place on a plain face lies before the camera.
    pub fn carry(&self, x: f32, y: f32) -> Point3 {
        let angle = (0..3).fold(0.0, |angle, _| (x / grid::plain_radius(angle, y)).clamp(-0.99, 0.99).asin());
        self.pose * grid::point((angle, y), grid::plain_radius(angle, y))
    }

    /// Degrees to the right of the camera, and below it, that the face points.
    pub fn turn(&self) -> (f32, f32) {
        let camera = self.pose.inverse_transform_point(&Point3::origin()).coords.normalize();
        ((-camera.x).atan2(-camera.z).to_degrees(), (-camera.y).asin().to_degrees())
    }

    /// Its scan as a PNG, less one of the four quarters that meet at the nose.
    pub fn quartered(&self, quarter: usize) -> Vec<u8> {
        let nose = self.scan.lens().project(&self.carry(0.0, 0.0));
        self.scan.without(|at| usize::from(at.x > nose.x) + 2 * usize::from(at.y > nose.y) == quarter % 4)
    }

    /// The middle of the head.
    pub fn centre(&self) -> Point3 {
        self.pose.translation.vector.into()
    }
}

impl Template {
    /// Likeliest first.
    pub fn find(&self, scan: &Arc<Scan>) -> Vec<Head> {
        let mut heads: Vec<Head> = Vec::new();
        for head in self.candidates(scan) {
            let is_new = heads.iter().all(|other| (other.centre() - head.centre()).norm() > HEAD_ROOM);
            if is_new && head.likeness >= if heads.is_empty() { FACE } else { SECOND_FACE } {
                heads.push(head);
            }
        }
        heads
    }

    /// The best fit, however poor, for a scan that is known to be of one face.
    pub fn find_best(&self, scan: &Arc<Scan>) -> Option<Head> {
        self.candidates(scan).next()
    }

    /// The same head, as this template finds it.
    pub fn find_again(&self, head: &Head) -> Head {
        let is_same = |found: &Head| (found.centre() - head.centre()).norm() < HEAD_ROOM;
        self.candidates(&head.scan).find(is_same).unwrap_or_else(|| head.clone())
    }

    fn candidates(&self, scan: &Arc<Scan>) -> impl Iterator<Item = Head> {
        let turns = YAWS
            .map(|yaw| PITCHES.map(|pitch| Rotation3::from_euler_angles(pitch.to_radians(), yaw.to_radians(), 0.0)));
        let starts = noses(scan).into_iter().flat_map(|nose| {
            let toward = Rotation3::rotation_between(&Vector3::z(), &nose.coords).unwrap_or_default();
            let turns = turns.as_flattened().iter().map(move |turn| toward * turn);
            turns.map(move |turn| Pose::from_parts((nose - turn * self.nose_tip).into(), turn))
        });
        let mut finalists: Vec<Pose> = Vec::new();
        for Fit { pose, .. } in ranked(starts.filter_map(|start| self.coarse.settle(scan, start, &[10.0, 7.0, 5.0]))) {
            let differs = |other: &Pose| {
                (pose * self.nose_tip - other * self.nose_tip).norm() > 6.0
                    || (pose.rotation.matrix() - other.rotation.matrix()).amax() > 0.15
            };
            if finalists.len() < FINALISTS && finalists.iter().all(differs) {
                finalists.push(pose);
            }
        }
        let settle = |pose| self.medium.settle(scan, pose, &[6.0, 5.0, 5.0, 4.0, 4.0, 4.0, 4.0, 4.0]);
        ranked(finalists.into_iter().filter_map(settle)).map(|Fit { pose, likeness, seen }| Head {
            scan: scan.clone(),
            pose,
            likeness,
            seen,
        })
    }
}

fn ranked(fits: impl Iterator<Item = Fit>) -> impl Iterator<Item = Fit> {
    let mut fits: Vec<_> = fits.collect();
    fits.sort_by(|a, b| b.likeness.total_cmp(&a.likeness));
    fits.into_iter()
}

/// The points that stand out most from a ring about them, no two close together.
fn noses(scan: &Scan) -> Vec<Point3> {
    let pixels = (0..scan.height() as isize).flat_map(|y| (0..scan.width() as isize).map(move |x| (x, y)));
    let mut peaks: Vec<_> =
        pixels.filter_map(|(x, y)| Some((protrusion(scan, x, y).filter(|&by| by > 4.0)?, scan.point(x, y)?))).collect();
    peaks.sort_by(|a, b| b.0.total_cmp(&a.0));
    let most = (scan.width() * scan.height() / 2000).clamp(NOSES, 2 * NOSES);
    let mut noses = Vec::<Point3>::new();
    for (_, peak) in peaks {
        if noses.iter().all(|nose| (nose - peak).xy().amax() > 14.0) {
            noses.push(peak);
        }
        if noses.len() == most {
            break;
        }
    }
    noses
}

/// In millimetres. Empty space counts as a modest drop: a turned head's nose has it on one side,
/// but so has every wisp of hair.
fn protrusion(scan: &Scan, x: isize, y: isize) -> Option<f32> {
    let depth = scan.depth(x, y).filter(|depth| RANGE.contains(depth))?;
    let [far, near] = [18.0, 12.7].map(|length| (length * scan.lens().focal_length / depth + 0.5) as isize);
    let mut least = f32::MAX;
    let mut total = 0.0;
    let mut readings = 0;
    for (across, down) in [(far, 0), (near, near), (0, far), (-near, near)] {
        let mut drop = |x, y| {
            let drop = scan.depth(x, y).map(|there| there - depth).filter(|&drop| drop < 60.0);
            readings += usize::from(drop.is_some());
            drop.map_or(12.0, |drop| drop.min(25.0))
        };
        let both_sides = drop(x - across, y - down) + drop(x + across, y + down);
        (least, total) = (least.min(both_sides), total + both_sides);
    }
    (readings >= 3).then_some(least / 2.0 + total / 4.0)
}
