//! Values as the store's text and blobs.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Error, Result};
use crate::model::{Crop, Embedding, Model};
use crate::store::samples::CropRow;

pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("these types have only string keys")
}

pub fn from_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text)
        .map_err(|_| Error::Internal(format!("the database holds a damaged {}", std::any::type_name::<T>())))
}

pub fn to_blob(embedding: &Embedding) -> Vec<u8> {
    let [yaw, pitch] = embedding.turn.unwrap_or([f32::NAN; 2]);
    let values = [embedding.doubt, yaw, pitch].into_iter().chain(embedding.coefficients.iter().copied());
    values.map(f32::to_le_bytes).collect::<Vec<_>>().into_flattened()
}

pub fn from_blob(blob: &[u8], model: &Model) -> Result<Embedding> {
    match blob.as_chunks() {
        ([doubt, yaw, pitch, values @ ..], []) if values.len() == model.dimensions() => {
            let [doubt, yaw, pitch] = [*doubt, *yaw, *pitch].map(f32::from_le_bytes);
            let coefficients = values.iter().map(|&value| f32::from_le_bytes(value)).collect();
            Ok(Embedding { coefficients, doubt, turn: (!yaw.is_nan()).then_some([yaw, pitch]) })
        }
        _ => Err(Error::Internal("the database holds a vector that does not fit its model".into())),
    }
}

pub fn to_crop_row(sample: &str, Crop { png, place, is_whole }: Crop) -> CropRow {
    CropRow { sample: sample.into(), place: to_json(&(place, is_whole)), png }
}

pub fn from_crop_row(row: CropRow) -> Result<Crop> {
    from_json(&row.place).map(|(place, is_whole)| Crop { png: row.png, place, is_whole })
}
