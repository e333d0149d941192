use super::{Grey, Pyramid};

/// How finely to decode.
#[derive(Clone, Copy, Debug)]
pub enum Detail {
    Full,
    /// A JPEG may be reduced while its shorter side keeps this many pixels.
    ShorterSide(usize),
    /// A JPEG may be reduced by up to this factor.
    Shrink(f32),
}

impl Detail {
    pub(super) fn allows(self, shrink: usize, shorter_side: usize) -> bool {
        match self {
            Self::Full => false,
            Self::ShorterSide(least) => shorter_side / shrink >= least,
            Self::Shrink(most) => shrink as f32 <= most,
        }
    }
}

/// An upright grey picture, perhaps smaller than its file says.
#[derive(Clone, Debug)]
pub struct Picture {
    pub pixels: Pyramid,
    /// The file's pixels to one of ours, each way.
    pub shrink: usize,
    /// The upright width and height in the file's pixels.
    pub size: (usize, usize),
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

    pub(super) fn reduced(grey: Grey, shrink: usize, size: (usize, usize)) -> Self {
        Self { pixels: Pyramid::new(grey), shrink, size }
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
