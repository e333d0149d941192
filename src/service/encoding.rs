//! Values as the store's text and blobs.

use engine::face::{Bounds, Light};
use engine::model::{Crop, Embedding, Model, PhotoCrop, ScanCrop};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::error::{Error, Result};

/// Where a PNG file says how many bits a value has. A scan's crop has 16, and a photo's 8.
const PNG_BITS: usize = 24;

pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("these types have only string keys")
}

pub fn from_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text)
        .map_err(|_| Error::Internal(format!("the database holds a damaged {}", std::any::type_name::<T>())))
}

/// The doubt, the yaw and pitch (NaN if unknown) and the coefficients as little-endian floats, then any light.
pub fn to_blob(embedding: &Embedding) -> Vec<u8> {
    let [yaw, pitch] = embedding.turn.unwrap_or([f32::NAN; 2]);
    let values = [embedding.doubt, yaw, pitch].into_iter().chain(embedding.coefficients.iter().copied());
    let mut blob = values.map(f32::to_le_bytes).collect::<Vec<_>>().into_flattened();
    blob.extend(embedding.light.iter().flat_map(|light| light.0.map(i8::cast_unsigned)));
    blob
}

pub fn from_blob(blob: &[u8], model: &Model) -> Result<Embedding> {
    let misfit = || Error::Internal("the database holds a vector that does not fit its model".into());
    let (floats, rest) = blob.split_at_checked(4 * (3 + model.dimensions())).ok_or_else(misfit)?;
    let [doubt, yaw, pitch, values @ ..] = floats.as_chunks().0 else { return Err(misfit()) };
    let [doubt, yaw, pitch] = [*doubt, *yaw, *pitch].map(f32::from_le_bytes);
    let light = match rest {
        [] => None,
        bytes => Some(Light(<[u8; _]>::try_from(bytes).map_err(|_| misfit())?.map(u8::cast_signed))),
    };
    let coefficients = values.iter().map(|&value| f32::from_le_bytes(value)).collect();
    Ok(Embedding { coefficients, doubt, turn: (!yaw.is_nan()).then_some([yaw, pitch]), light })
}

pub fn bounds_to_json(Bounds { x, y, width, height }: Bounds) -> String {
    to_json(&[x, y, width, height])
}

pub fn bounds_from_json(text: Option<&str>) -> Result<Option<Bounds>> {
    let numbers: Option<[f32; 4]> = text.map(from_json).transpose()?;
    Ok(numbers.map(|[x, y, width, height]| Bounds { x, y, width, height }))
}

/// A crop, as the store holds it.
pub struct StoredCrop {
    pub place: String,
    pub png: Vec<u8>,
}

impl StoredCrop {
    pub fn of(crop: Crop) -> Self {
        match crop {
            Crop::Photo(PhotoCrop { png, place, is_whole }) => Self { place: to_json(&(place, is_whole)), png },
            Crop::Scan(ScanCrop { png, centre: [x, y], focal_length }) => {
                Self { place: to_json(&([x, y, focal_length, 0.0], false)), png }
            }
        }
    }

    pub fn decode(self) -> Result<Crop> {
        let (place, is_whole): ([f32; 4], bool) = from_json(&self.place)?;
        if self.png.get(PNG_BITS) == Some(&16) {
            return Ok(Crop::Scan(ScanCrop { png: self.png, centre: [place[0], place[1]], focal_length: place[2] }));
        }
        Ok(Crop::Photo(PhotoCrop { png: self.png, place, is_whole }))
    }
}
