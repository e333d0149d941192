use super::{Grey, Point, Pyramid};

/// Pixels that are wider or higher than this are taken for a fault in the header.
const MOST_SQUEEZE: f32 = 4.0;
/// Nearer to square than this, they count as square.
const LEAST_SQUEEZE: f32 = 1.02;

/// How finely to decode.
#[derive(Clone, Copy, Debug)]
pub enum Detail {
    Full,
    /// A JPEG may be reduced while its shorter side keeps this many pixels.
    ShorterSide(usize),
    /// A JPEG may be reduced by up to this factor.
    Shrink(f32),
    /// A JPEG may be reduced as far as both of those allow.
    Both {
        shorter_side: usize,
        shrink: f32,
    },
}

impl Detail {
    pub(super) fn allows(self, shrink: usize, shorter_side: usize) -> bool {
        match self {
            Self::Full => false,
            Self::ShorterSide(least) => shorter_side / shrink >= least,
            Self::Shrink(most) => shrink as f32 <= most,
            Self::Both { shorter_side: least, shrink: most } => shorter_side / shrink >= least && shrink as f32 <= most,
        }
    }
}

/// An upright grey picture with square pixels, perhaps smaller than its file says.
#[derive(Clone, Debug)]
pub struct Picture {
    pub pixels: Pyramid,
    /// The file's pixels to one of ours, each way.
    pub shrink: usize,
    /// The upright width and height in the file's pixels, were they square.
    pub size: (usize, usize),
    /// The width of one of the file's pixels over its height.
    pixel_shape: f32,
    /// Whether the file ends before its last rows. `pixels` has only those that arrived.
    pub is_cut_short: bool,
}

impl Picture {
    /// A quarter turn clockwise.
    pub fn turned(&self) -> Self {
        Self::reduced(self.grey().turned(), self.shrink, (self.size.1, self.size.0))
    }

    /// Other pixels of the same scale, such as a part of these.
    pub fn with_pixels(&self, grey: Grey) -> Self {
        let size = (grey.width() * self.shrink, grey.height() * self.shrink);
        Self::reduced(grey, self.shrink, size)
    }

    pub(crate) fn reduced(grey: Grey, shrink: usize, size: (usize, usize)) -> Self {
        Self { pixels: Pyramid::new(grey), shrink, size, pixel_shape: 1.0, is_cut_short: false }
    }

    /// For a file whose pixels are this many times as wide as high.
    pub(super) fn unsqueezed(self, pixel_shape: f32) -> Self {
        if !(LEAST_SQUEEZE..=MOST_SQUEEZE).contains(&pixel_shape.max(1.0 / pixel_shape)) {
            return self;
        }
        let widened = |width: usize| ((width as f32 * pixel_shape).round() as usize).max(1);
        let pixels = Pyramid::new(self.grey().stretched(widened(self.grey().width())));
        Self { pixels, size: (widened(self.size.0), self.size.1), pixel_shape, ..self }
    }

    /// From square pixels to the file's own.
    pub fn to_file(&self, point: Point) -> Point {
        Point::new(point.x / self.pixel_shape, point.y)
    }

    /// How many of the file's rows there are pixels for.
    pub fn rows_arrived(&self) -> usize {
        (self.grey().height() * self.shrink).min(self.size.1)
    }

    pub fn grey(&self) -> &Grey {
        self.pixels.base()
    }
}

impl From<Grey> for Picture {
    fn from(grey: Grey) -> Self {
        let size = (grey.width(), grey.height());
        Self::reduced(grey, 1, size)
    }
}
