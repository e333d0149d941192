//! Looks at a picture file no more closely than its faces need.

use std::sync::Arc;

use super::{Detection, scanned};
use crate::face::{Face, Finder, LEAST_FACE, Search};
use crate::imaging::{DecodeError, Detail, Picture, Point, Similarity, upright};
use crate::surface::{Atlas, Head, Scan};

/// By default the smallest face is this share of the frame's shorter side, and at least 32 pixels.
const DEFAULT_SHARE: f32 = 1.0 / 6.0;
/// The share for a second, finer look.
const FINE_SHARE: f32 = 1.0 / 24.0;
/// No search goes below this share, which bounds its time.
const FINEST_SHARE: f32 = 1.0 / 128.0;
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
    /// If nothing is found, look more finely and then with the picture turned.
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
        let look = |detail, share: f32| {
            Ok::<_, DecodeError>(Self::search(finder, Picture::decode(file, detail)?, framing, share))
        };
        let detail = match framing.min_face {
            _ if framing.cropped => Detail::ShorterSide(FIRST_LOOK),
            Some(least) => Detail::Shrink(SLACK * least / LEAST_FACE),
            None => Detail::ShorterSide(FIRST_LOOK),
        };
        let mut seen = look(detail, DEFAULT_SHARE)?;
        if seen.faces.is_empty() && framing.thorough && framing.min_face.is_none() && !framing.cropped {
            seen = look(Detail::ShorterSide(3 * FIRST_LOOK), FINE_SHARE)?;
        }
        let mut turns = 0;
        while seen.faces.is_empty() && framing.thorough && turns < 4 {
            turns += 1;
            seen = Self::search(finder, seen.picture.turned(), framing, DEFAULT_SHARE);
        }
        let narrowest = seen.faces.last().map_or(f32::MAX, |face| face.bounds().width);
        if narrowest < ENOUGH_WIDTH && seen.picture.shrink > 1 {
            let finer = Picture::decode(file, Detail::Shrink(seen.picture.shrink as f32 * narrowest / ENOUGH_WIDTH))?;
            seen.refit(finder, (0..turns).fold(finer, |picture, _| picture.turned()));
        }
        Ok(seen)
    }

    /// Of a picture that is already decoded, with no second look.
    pub fn of(finder: &Finder, picture: Picture, framing: Framing) -> Self {
        Self::search(finder, picture, framing, DEFAULT_SHARE)
    }

    /// Of a frame whose faces had these poses in the one before. `None` if any of them is lost.
    pub fn following(finder: &Finder, picture: &Picture, poses: &[Similarity]) -> Option<Self> {
        let faces = poses.iter().map(|pose| finder.follow(&picture.pixels, pose)).collect::<Option<_>>()?;
        Some(Self { picture: picture.clone(), faces, is_cropped: false, source: Source::Photo })
    }

    pub(super) fn of_scan(atlas: &Arc<Atlas>, scan: Scan, framing: Framing) -> Self {
        let picture = scanned::picture(&scan);
        let found = atlas.template().find(&Arc::new(scan)).into_iter().map(|head| (scanned::face(&head), head));
        let least = SLACK * framing.min_face.unwrap_or(0.0) / picture.shrink as f32;
        let most = if framing.cropped { 1 } else { usize::MAX };
        let mut found: Vec<_> = found.filter(|(face, _)| face.bounds().width >= least).take(most).collect();
        found.sort_by(|a, b| b.0.bounds().width.total_cmp(&a.0.bounds().width));
        let (faces, heads) = found.into_iter().unzip();
        Self { picture, faces, is_cropped: framing.cropped, source: Source::Scan { atlas: atlas.clone(), heads } }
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

    /// Whether a face is the dominant one, or rivals it.
    pub fn is_in_front(&self, face: &Detection) -> bool {
        self.faces().all(|other| face.prominence() >= RIVALRY * other.prominence())
    }

    /// The face whose box holds a point of the file; of several, the one centred nearest.
    pub fn at(&self, point: Point) -> Option<Detection<'_>> {
        let distance = |face: &Detection| (face.bounds().centre() - point).norm();
        self.faces().filter(|face| face.bounds().contains(point)).min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    fn search(finder: &Finder, picture: Picture, framing: Framing, share: f32) -> Self {
        let least = framing.min_face.unwrap_or((picture.size.0.min(picture.size.1) as f32 * share).max(32.0));
        let least = least.max(picture.size.0.min(picture.size.1) as f32 * FINEST_SHARE);
        let search =
            if framing.cropped { Search::Cropped } else { Search::From(SLACK * least / picture.shrink as f32) };
        Self {
            faces: finder.find(&picture.pixels, search),
            picture,
            is_cropped: framing.cropped,
            source: Source::Photo,
        }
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

impl<'a> Choice<'a> {
    /// Rivalled or not.
    pub fn face(&self) -> Option<Detection<'a>> {
        match self {
            Self::None => None,
            Self::One(face) | Self::Rivalled(face) => Some(*face),
        }
    }
}
