//! Presents a face in a range scan as the rest of the crate expects one in a photo.

use crate::face::{Face, Quality, Shape};
use crate::imaging::Picture;
use crate::surface::{Head, Scan};

/// From temple to temple, in millimetres.
const FACE_WIDTH: f32 = 145.0;
/// The y, in face coordinates, that is level with the origin of head coordinates.
const NOSE_LEVEL: f32 = 0.04;
/// Seeing less than this share of a face adds doubt.
const WHOLE: f32 = 0.9;

/// The shaded surface.
pub fn picture(scan: &Scan) -> Picture {
    Picture::reduced(scan.shaded(), scan.shrink, scan.size)
}

/// In that picture. The landmarks are a mean face's, carried by the head's pose.
pub fn face(head: &Head) -> Face {
    let carried = Shape::mean().0.map(|at| head.carry(FACE_WIDTH * at.x, FACE_WIDTH * (at.y - NOSE_LEVEL)));
    // `Quality::flaw` asks odds of 3 of a probe and 6 to enroll: 55% and 80% of the face in view.
    let odds = (100.0 * (head.likeness - 0.135)).min(12.0 * (head.seen - 0.3));
    Face { shape: Shape(carried.map(|point| head.scan.lens().project(&point))), odds, is_masked: false }
}

/// A scan has no focus or exposure, so those are given as perfect.
pub fn quality(head: &Head, picture: &Picture, face: &Face) -> Quality {
    let mut quality = Quality::of(&picture.pixels, face, picture.shrink as f32);
    quality.size = FACE_WIDTH * head.scan.lens().focal_length * picture.shrink as f32 / head.carry(0.0, 0.0).z;
    (quality.yaw, quality.pitch) = head.turn();
    (quality.sharpness, quality.exposure) = (1.0, 0.5);
    quality.score = (2.0 * head.likeness).min(1.0) * head.seen;
    quality
}

/// What is missing is filled in from one model of faces, so two partial faces are a little more alike.
pub fn doubt(head: &Head) -> f32 {
    0.5 * (WHOLE - head.seen).max(0.0)
}
