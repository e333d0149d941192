//! Looks at a picture file no more closely than its faces need.

use std::sync::Arc;

use super::features::Sitter;
use super::{Crop, Embedding, Model, scanned};
use crate::face::{Bounds, Face, Finder, LEAST_FACE, Quality, Search, Shape};
use crate::imaging::{DecodeError, Detail, Picture, Point, upright};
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
    faces: Vec<Face>,
    is_cropped: bool,
    /// Of a range scan: the atlas that found the faces, and the head that each stands for.
    heads: Option<(Arc<Atlas>, Vec<Head>)>,
}

/// One face of an observation.
#[derive(Clone, Copy)]
pub struct Sighting<'a> {
    of: &'a Observation,
    face: &'a Face,
    head: Option<&'a Head>,
}

/// The face that a picture is of.
pub enum Choice<'a> {
    None,
    One(Sighting<'a>),
    /// The most prominent, which another rivals.
    Rivalled(Sighting<'a>),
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

    pub(super) fn of_scan(atlas: &Arc<Atlas>, scan: Scan, framing: Framing) -> Self {
        let picture = scanned::picture(&scan);
        let found = atlas.template().find(&Arc::new(scan)).into_iter().map(|head| (scanned::face(&head), head));
        let least = SLACK * framing.min_face.unwrap_or(0.0) / picture.shrink as f32;
        let most = if framing.cropped { 1 } else { usize::MAX };
        let mut found: Vec<_> = found.filter(|(face, _)| face.bounds().width >= least).take(most).collect();
        found.sort_by(|a, b| b.0.bounds().width.total_cmp(&a.0.bounds().width));
        let (faces, heads) = found.into_iter().unzip();
        Self { picture, faces, is_cropped: framing.cropped, heads: Some((atlas.clone(), heads)) }
    }

    /// For a range scan, its shaded surface.
    pub fn picture(&self) -> &Picture {
        &self.picture
    }

    pub fn faces(&self) -> impl ExactSizeIterator<Item = Sighting<'_>> {
        let head = |n: usize| self.heads.as_ref().map(|(_, heads)| &heads[n]);
        self.faces.iter().enumerate().map(move |(n, face)| Sighting { of: self, face, head: head(n) })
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

    /// The face whose box holds a point of the file; of several, the one centred nearest.
    pub fn at(&self, point: Point) -> Option<Sighting<'_>> {
        let distance = |face: &Sighting| (face.bounds().centre() - point).norm();
        self.faces().filter(|face| face.bounds().contains(point)).min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    fn search(finder: &Finder, picture: Picture, framing: Framing, share: f32) -> Self {
        let least = framing.min_face.unwrap_or((picture.size.0.min(picture.size.1) as f32 * share).max(32.0));
        let least = least.max(picture.size.0.min(picture.size.1) as f32 * FINEST_SHARE);
        let search =
            if framing.cropped { Search::Cropped } else { Search::From(SLACK * least / picture.shrink as f32) };
        Self { faces: finder.find(&picture.pixels, search), picture, is_cropped: framing.cropped, heads: None }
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
    pub fn face(&self) -> Option<Sighting<'a>> {
        match self {
            Self::None => None,
            Self::One(face) | Self::Rivalled(face) => Some(*face),
        }
    }
}

impl<'a> Sighting<'a> {
    /// In whole pixels of the upright file, and within it.
    pub fn bounds(&self) -> Bounds {
        self.face.bounds().scaled(self.shrink()).clipped(self.of.picture.size)
    }

    /// In pixels of the upright file.
    pub fn landmarks(&self) -> Shape {
        self.face.shape.mapped(&upright(0.0, 0.0, self.shrink()))
    }

    pub fn score(&self) -> f32 {
        self.face.score()
    }

    pub fn quality(&self) -> Quality {
        match self.head {
            Some(head) => scanned::quality(head, &self.of.picture, self.face),
            None => Quality::of(&self.of.picture.pixels, self.face, self.shrink()),
        }
    }

    pub fn sitter(&self, model: &Model) -> Sitter<'a> {
        match self.head {
            Some(head) => Sitter::Scan(head),
            None if self.is_whole(model) => Sitter::Whole(self.of.picture.grey()),
            None => Sitter::Fitted(&self.of.picture.pixels, &self.face.shape),
        }
    }

    pub fn embed(&self, model: &Model) -> Embedding {
        model.embed(self.sitter(model))
    }

    /// In pixels of the observation's picture.
    pub fn shape(&self) -> &'a Shape {
        &self.face.shape
    }

    pub fn crop(&self, model: &Model) -> Crop {
        self.head.map_or_else(|| Crop::cut(&self.of.picture.pixels, self.face, self.is_whole(model)), Crop::of_head)
    }

    /// How far two scanned faces are from being bendings of one surface, in millimetres, by generalised
    /// MDS. It takes a few tenths of a second. `None` for photos.
    pub fn surface_stress(&self, other: &Sighting) -> Option<f32> {
        let (atlas, _) = self.of.heads.as_ref()?;
        let [first, second] = [self.head?, other.head?].map(|head| atlas.relief(head).intrinsic());
        Some(first.stress(&second))
    }

    pub fn is_same(&self, other: &Self) -> bool {
        std::ptr::eq(self.face, other.face)
    }

    fn is_whole(&self, model: &Model) -> bool {
        self.of.is_cropped && model.recipe().resize_only
    }

    fn shrink(&self) -> f32 {
        self.of.picture.shrink as f32
    }

    fn prominence(&self) -> f32 {
        let (bounds, (width, height)) = (self.face.bounds().scaled(self.shrink()), self.of.picture.size);
        let centre = Point::new(width as f32, height as f32) / 2.0;
        bounds.width / (1.0 + 4.0 * (bounds.centre() - centre).norm_squared() / centre.coords.norm_squared())
    }
}
