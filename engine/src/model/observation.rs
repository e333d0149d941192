//! Looks at a picture file no more closely than its faces need.

use std::sync::Arc;

use super::{Detection, scanned};
use crate::face::{Face, Finder, LEAST_FACE, Search};
use crate::imaging::{DecodeError, Detail, Picture, Point, Similarity, upright};
use crate::surface::{Atlas, Head, Scan};

/// A face is near from this share of the picture's shorter side, or from `NEAR_WIDTH` pixels.
const NEAR_SHARE: f32 = 1.0 / 6.0;
pub const NEAR_WIDTH: f32 = 180.0;
/// No smaller face can be recognised.
const RECOGNISABLE_WIDTH: f32 = 32.0;
/// A search for every face stops at the first of these shares, and one for a given size at the second.
/// That bounds their time.
const FINE_SHARE: f32 = 1.0 / 68.0;
const FINEST_SHARE: f32 = 1.0 / 128.0;
/// A picture whose one near face is this share of its shorter side is a portrait, and is searched no further.
const PORTRAIT_SHARE: f32 = 1.0 / 5.0;
/// Of a JPEG that is cut short and shows no face, this share must have arrived to call it empty.
const MOSTLY: f32 = 0.75;
/// People measure a face with its hair or without, so the search starts below the size asked for.
const SLACK: f32 = 0.7;
/// A first look keeps this many pixels on the shorter side.
const FIRST_LOOK: usize = 256;
/// A face narrower than this in a reduced picture is read again, to at least twice as wide.
const ENOUGH_WIDTH: f32 = 80.0;
/// A face rivals the dominant one from this share of its prominence.
const RIVALRY: f32 = 0.7;

#[derive(Clone, Copy, Debug, Default)]
pub struct Framing {
    /// The picture is one face, however tight.
    pub cropped: bool,
    /// The smallest face to look for, in the file's pixels.
    pub min_face: Option<f32>,
    /// Look for small faces even in a portrait.
    pub every_face: bool,
    /// For an enrolment: the file must be whole, and if it shows nothing it is tried turned.
    pub thorough: bool,
    /// Of a depth camera, in pixels, in place of the model's. Photos do not need it.
    pub focal_length: Option<f32>,
}

/// A picture and the faces in it, largest first.
pub struct Observation {
    picture: Picture,
    pub(super) faces: Vec<Face>,
    pub(super) is_cropped: bool,
    pub(super) source: Source,
    /// In the file's pixels. A smaller face is in the background.
    near_width: f32,
}

/// What kind of file was looked at.
pub(super) enum Source {
    Photo,
    /// With the atlas that found the faces, and the head that each stands for.
    Scan {
        atlas: Arc<Atlas>,
        heads: Vec<Head>,
    },
}

/// The face that a picture is of.
pub enum Choice<'a> {
    None,
    One(Detection<'a>),
    /// The most prominent, which another rivals.
    Rivalled(Detection<'a>),
}

impl Observation {
    pub fn new(finder: &Finder, file: &[u8], framing: Framing) -> Result<Self, DecodeError> {
        let decode = if framing.thorough { Picture::decode } else { Picture::decode_what_arrived };
        let for_faces_from = |least: f32| Detail::Shrink(SLACK * least / LEAST_FACE);
        let first_look = match framing.min_face {
            Some(least) if !framing.cropped => for_faces_from(least),
            _ => Detail::ShorterSide(FIRST_LOOK),
        };
        let picture = decode(file, first_look)?;
        let side = shorter_side(&picture);
        let mut seen = Self::search(finder, picture, framing, NEAR_SHARE * side);
        let finest = (FINE_SHARE * side).max(RECOGNISABLE_WIDTH);
        let is_left_open = framing.min_face.is_none() && !framing.cropped && finest < NEAR_SHARE * side;
        if is_left_open && (framing.every_face || !seen.is_portrait()) {
            let picture =
                if seen.picture.shrink > 1 { decode(file, for_faces_from(finest))? } else { seen.picture.clone() };
            seen = Self::search(finder, picture, framing, finest).with_those_of(&seen, finder);
        }
        let mut turns = 0;
        while seen.faces.is_empty() && framing.thorough && turns < 4 {
            turns += 1;
            seen = Self::search(finder, seen.picture.turned(), framing, NEAR_SHARE * side);
        }
        seen.check_arrived()?;
        let narrowest = seen.faces.last().map_or(f32::MAX, |face| face.bounds().width);
        if narrowest < ENOUGH_WIDTH && seen.picture.shrink > 1 {
            let finer = decode(file, Detail::Shrink(seen.picture.shrink as f32 * narrowest / ENOUGH_WIDTH))?;
            seen.refit(finder, (0..turns).fold(finer, |picture, _| picture.turned()));
        }
        Ok(seen)
    }

    /// The near faces of a picture that is already decoded.
    pub fn of(finder: &Finder, picture: Picture, framing: Framing) -> Self {
        let least = near_width(&picture, framing);
        Self::search(finder, picture, framing, least)
    }

    /// Of a frame whose faces had these poses in the one before. `None` if any of them is lost.
    pub fn following(finder: &Finder, picture: &Picture, poses: &[Similarity]) -> Option<Self> {
        let faces = poses.iter().map(|pose| finder.follow(&picture.pixels, pose)).collect::<Option<_>>()?;
        Some(Self { picture: picture.clone(), faces, is_cropped: false, source: Source::Photo, near_width: 0.0 })
    }

    pub(super) fn of_scan(atlas: &Arc<Atlas>, scan: Scan, framing: Framing) -> Self {
        let picture = scanned::picture(&scan);
        let found = atlas.template().find(&Arc::new(scan)).into_iter().map(|head| (scanned::face(&head), head));
        let least = SLACK * framing.min_face.unwrap_or(0.0) / picture.shrink as f32;
        let most = if framing.cropped { 1 } else { usize::MAX };
        let mut found: Vec<_> = found.filter(|(face, _)| face.bounds().width >= least).take(most).collect();
        found.sort_by(|a, b| b.0.bounds().width.total_cmp(&a.0.bounds().width));
        let (faces, heads) = found.into_iter().unzip();
        let source = Source::Scan { atlas: atlas.clone(), heads };
        Self { picture, faces, is_cropped: framing.cropped, source, near_width: 0.0 }
    }

    /// For a range scan, its shaded surface.
    pub fn picture(&self) -> &Picture {
        &self.picture
    }

    pub fn faces(&self) -> impl ExactSizeIterator<Item = Detection<'_>> {
        (0..self.faces.len()).map(|number| Detection { of: self, number })
    }

    /// By size and nearness to the centre.
    pub fn dominant(&self) -> Choice<'_> {
        let mut ranked: Vec<_> = self.faces().collect();
        ranked.sort_by(|a, b| b.prominence().total_cmp(&a.prominence()));
        match ranked[..] {
            [] => Choice::None,
            [first, second, ..] if second.prominence() >= RIVALRY * first.prominence() => Choice::Rivalled(first),
            [first, ..] => Choice::One(first),
        }
    }

    /// Whether a face is near, and is the dominant one or rivals it.
    pub fn is_in_front(&self, face: &Detection) -> bool {
        let is_near = self.is_cropped || face.square_bounds().width >= SLACK * SLACK * self.near_width;
        is_near && self.faces().all(|other| face.prominence() >= RIVALRY * other.prominence())
    }

    /// The face whose box holds a point of the file; of several, the one centred nearest.
    pub fn at(&self, point: Point) -> Option<Detection<'_>> {
        let distance = |face: &Detection| (face.bounds().centre() - point).norm();
        self.faces().filter(|face| face.bounds().contains(point)).min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// `least` is the smallest face, unless the framing has its own.
    fn search(finder: &Finder, picture: Picture, framing: Framing, least: f32) -> Self {
        let least =
            framing.min_face.unwrap_or(least.max(RECOGNISABLE_WIDTH)).max(FINEST_SHARE * shorter_side(&picture));
        let search =
            if framing.cropped { Search::Cropped } else { Search::From(SLACK * least / picture.shrink as f32) };
        Self {
            faces: finder.find(&picture.pixels, search),
            near_width: near_width(&picture, framing),
            picture,
            is_cropped: framing.cropped,
            source: Source::Photo,
        }
    }

    fn is_portrait(&self) -> bool {
        let side = shorter_side(&self.picture);
        let mut shares = self.faces().map(|face| face.square_bounds().width / side);
        shares.next().is_some_and(|largest| largest >= PORTRAIT_SHARE) && shares.all(|other| other < NEAR_SHARE)
    }

    /// A finer search tries other sizes, and may miss a face that a coarser one found.
    fn with_those_of(mut self, coarser: &Self, finder: &Finder) -> Self {
        let growth = upright(0.0, 0.0, coarser.picture.shrink as f32 / self.picture.shrink as f32);
        for face in coarser.faces.iter().map(|face| face.mapped(&growth)) {
            if self.faces.iter().all(|other| !other.is_same_as(&face)) {
                self.faces.push(finder.fit(&self.picture.pixels, &face.shape.pose()));
            }
        }
        self.faces.sort_by(|a, b| b.bounds().width.total_cmp(&a.bounds().width));
        self
    }

    /// A file that is cut short will do if every face in it is whole.
    fn check_arrived(&self) -> Result<(), DecodeError> {
        let rows = self.picture.rows_arrived() as f32;
        let is_whole = |face: Detection| face.bounds().y + face.bounds().height < rows;
        let is_enough = match self.faces.len() {
            0 => rows >= MOSTLY * self.picture.size.1 as f32,
            _ => self.faces().all(is_whole),
        };
        if self.picture.is_cut_short && !is_enough { Err(DecodeError::cut_short()) } else { Ok(()) }
    }

    fn refit(&mut self, finder: &Finder, finer: Picture) {
        let growth = upright(0.0, 0.0, self.picture.shrink as f32 / finer.shrink as f32);
        for face in &mut self.faces {
            *face = finder.fit(&finer.pixels, &(growth * face.shape.pose()));
        }
        self.faces.sort_by(|a, b| b.bounds().width.total_cmp(&a.bounds().width));
        self.picture = finer;
    }
}

fn shorter_side(picture: &Picture) -> f32 {
    picture.size.0.min(picture.size.1) as f32
}

fn near_width(picture: &Picture, framing: Framing) -> f32 {
    framing.min_face.unwrap_or((NEAR_SHARE * shorter_side(picture)).min(NEAR_WIDTH))
}

impl<'a> Choice<'a> {
    /// Rivalled or not.
    pub fn face(&self) -> Option<Detection<'a>> {
        match self {
            Self::None => None,
            Self::One(face) | Self::Rivalled(face) => Some(*face),
        }
    }
}
