//! A picture at a lower rank in each colour channel, and a report on what each rank keeps.

use image::{DynamicImage, ImageBuffer, imageops::FilterType};
use rayon::prelude::*;

use super::axis::{Axis, rounded};
use super::plot::{Mark, Plot, numbered};
use super::tile::{Strip, Tile};
use super::{Page, Table};
use crate::evaluation::ladder;
use crate::imaging::Grey;
use crate::subspace::low_rank::LowRank;
use crate::subspace::{FitError, Matrix};

/// The longest side at which the report shows a picture.
const SHOWN: u32 = 512;
/// Up to this many pixels, the channels are decomposed at the same time; above it, memory matters more.
const SMALL_PICTURE: usize = 4_000_000;

pub struct Compression {
    /// At 8 bits a channel.
    original: DynamicImage,
    channels: Vec<LowRank>,
}

impl Compression {
    /// Grey has one channel, and colour three. Transparency is kept as it is.
    pub fn new(image: DynamicImage) -> Result<Self, FitError> {
        let colour = image.color();
        let width = image.width() as usize;
        let height = image.height() as usize;
        let original: DynamicImage = match (colour.has_color(), colour.has_alpha()) {
            (false, false) => image.into_luma8().into(),
            (false, true) => image.into_luma_alpha8().into(),
            (true, false) => image.into_rgb8().into(),
            (true, true) => image.into_rgba8().into(),
        };
        let decompose = |channel: usize| {
            let levels = original.as_bytes()[channel..].iter().step_by(colour.channel_count().into());
            LowRank::new(Matrix::from_iterator(width, height, levels.map(|&level| level.into())))
        };
        let channels = (0..if colour.has_color() { 3 } else { 1 }).into_par_iter();
        let together = if width * height <= SMALL_PICTURE { 1 } else { 3 };
        let channels = channels.with_min_len(together).map(decompose).collect::<Result<_, _>>()?;
        Ok(Self { original, channels })
    }

    pub fn channels(&self) -> &[LowRank] {
        &self.channels
    }

    /// The picture's count of numbers over the count stored: two vectors and a value for each rank.
    pub fn ratio(&self, ranks: &[usize]) -> f64 {
        let width = f64::from(self.original.width());
        let height = f64::from(self.original.height());
        width * height * ranks.len() as f64 / ((width + height + 1.0) * ranks.iter().sum::<usize>() as f64)
    }

    /// Rounded and clipped. There is one rank for each channel.
    pub fn picture(&self, ranks: &[usize]) -> DynamicImage {
        let width = self.original.width();
        let height = self.original.height();
        let stride = self.original.color().channel_count();
        let mut bytes = self.original.as_bytes().to_vec();
        for (index, (channel, &rank)) in self.channels.iter().zip(ranks).enumerate() {
            let plane = Grey::from_levels(width as usize, height as usize, channel.approximation(rank).as_slice());
            bytes[index..].iter_mut().step_by(stride.into()).zip(plane.pixels()).for_each(|(out, level)| *out = *level);
        }
        let image = match stride {
            1 => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageLuma8),
            2 => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageLumaA8),
            3 => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageRgb8),
            _ => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageRgba8),
        };
        image.expect("the bytes are laid out as the original's")
    }

    pub fn page(&self, name: &str, ranks: &[usize]) -> Page {
        let width = self.original.width();
        let height = self.original.height();
        let mut page = Page::new(format!("Compression of {name}"), format!("{width}×{height} pixels."));
        let names: &[&str] = if ranks.len() == 1 { &["Grey"] } else { &["Red", "Green", "Blue"] };
        let mut table = Table::new(["Channel", "Rank", "Quality"]);
        let mut values = Plot::new("Singular values", Axis::new("Rank").whole(), Axis::new("Singular value").log());
        let mut quality = Plot::new("Quality against rank", Axis::new("Rank").log().whole(), Axis::new("Quality"));
        // The plots' first colours are blue, orange and green.
        for index in [2, 0, 1].into_iter().filter(|&index| index < ranks.len()) {
            let channel = &self.channels[index];
            values = values.with(names[index], Mark::Line, numbered(channel.singular_values()));
            let qualities = (1..=width.min(height) as usize).map(|rank| channel.quality(rank));
            quality = quality.with(names[index], Mark::Line, numbered(qualities));
        }
        for ((name, channel), &rank) in names.iter().zip(&self.channels).zip(ranks) {
            table.row(name, [rank.to_string(), rounded(channel.quality(rank), 6)]);
        }
        let chosen = ranks.iter().max().map(|&rank| rank as f64);
        page.table(table);
        page.section("What each rank keeps", "Quality is the approximation's Frobenius norm over the original's.")
            .plots([values, quality].map(|plot| plot.ruled("chosen", chosen)));
        let tile = |title: &str, ranks: &[usize]| {
            Tile::new(format!("{title}, ratio {}", rounded(self.ratio(ranks), 3)), shown(&self.picture(ranks)))
        };
        let even = ladder(width.min(height) as usize).into_iter().map(|rank| vec![rank; ranks.len()]);
        let worthwhile = even.filter(|ranks| self.ratio(ranks) > 1.0).take(10);
        let tiles = worthwhile.map(|ranks| tile(&format!("Rank {}", ranks[0]), &ranks));
        let result = [Tile::new("Original", shown(&self.original)), tile("As chosen", ranks)];
        page.section("Ranks", "The ratio is the picture's count of numbers over the count that is stored.")
            .sheet("Ranks", [Strip::new("", result.into_iter().chain(tiles))]);
        page
    }
}

fn shown(image: &DynamicImage) -> DynamicImage {
    if image.width().max(image.height()) > SHOWN {
        image.thumbnail(SHOWN, SHOWN)
    } else {
        image.resize(SHOWN, SHOWN, FilterType::Nearest)
    }
}
