//! The model file: a signature, a format version, a length, a BLAKE3 checksum, then the body.
//!
//! A format covers the layout of the body and the features that the code computes for it. To change
//! either, freeze the present body beside `v1`, raise [`FORMAT`], and add a file to the tests' fixtures.

use super::input::FrontEnd;
use super::v1::BodyV1;
use super::{Body, Input};

const SIGNATURE: &[u8; 16] = b"eigengate model\n";
const HEADER_LEN: usize = 60;
/// The format that is written.
pub const FORMAT: u32 = 2;

/// Why some bytes are not a usable model.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum FileError {
    /// They are something else.
    #[error("this is not an eigengate model file")]
    NotAModel,
    /// A later release wrote them, in this format.
    #[error("the model file has format {0}, newer than this release's {FORMAT}; upgrade eigengate")]
    Newer(u32),
    /// Their end is missing.
    #[error("the model file is truncated; copy it again")]
    Truncated,
    /// They were changed, in the way that this says.
    #[error("the model file is damaged: {0}")]
    Damaged(&'static str),
}

pub(super) struct Contents {
    /// The start of the checksum.
    pub id: String,
    pub format: u32,
    pub body: Body,
}

pub(super) fn write(body: &Body) -> Vec<u8> {
    let mut file =
        postcard::to_extend(body, vec![0; HEADER_LEN]).expect("a model holds nothing that cannot be written");
    let (header, body) = file.split_at_mut(HEADER_LEN);
    let length = body.len() as u64;
    header.copy_from_slice(
        &[SIGNATURE, &FORMAT.to_le_bytes()[..], &length.to_le_bytes(), blake3::hash(body).as_bytes()].concat(),
    );
    file
}

/// The id that a body's file has.
pub(super) fn id_of(body: &Body) -> String {
    let hasher = postcard::to_io(body, blake3::Hasher::new()).expect("a model holds nothing that cannot be written");
    id(&hasher.finalize())
}

/// The id that a sound file claims.
pub(super) fn id_in_header(file: &[u8]) -> String {
    id(&blake3::Hash::from_bytes(file[..HEADER_LEN].last_chunk().copied().unwrap_or_default()))
}

pub(super) fn read(file: &[u8]) -> Result<Contents, FileError> {
    let is_cut_short = !file.is_empty() && SIGNATURE.starts_with(file);
    let rest =
        file.strip_prefix(SIGNATURE).ok_or(if is_cut_short { FileError::Truncated } else { FileError::NotAModel })?;
    let (format, rest) = rest.split_first_chunk().ok_or(FileError::Truncated)?;
    let format = match u32::from_le_bytes(*format) {
        0 => return Err(FileError::Damaged("its format number is 0")),
        known @ ..=FORMAT => known,
        newer => return Err(FileError::Newer(newer)),
    };
    let (length, rest) = rest.split_first_chunk().ok_or(FileError::Truncated)?;
    let (checksum, body) = rest.split_first_chunk::<32>().ok_or(FileError::Truncated)?;
    if (body.len() as u64) < u64::from_le_bytes(*length) {
        return Err(FileError::Truncated);
    }
    let hash = blake3::hash(body);
    if hash != *checksum || body.len() as u64 != u64::from_le_bytes(*length) {
        return Err(FileError::Damaged("its checksum does not match"));
    }
    let body = match format {
        1 => postcard::from_bytes::<BodyV1>(body).map(Body::from),
        _ => postcard::from_bytes::<Body>(body).map(with_network_in_recipe),
    };
    let body = body.ok().filter(Body::is_consistent).ok_or(FileError::Damaged("its parts do not fit together"))?;
    Ok(Contents { id: id(&hash), format, body })
}

fn with_network_in_recipe(mut body: Body) -> Body {
    if let FrontEnd::Network { network, .. } = &body.front_end {
        body.recipe.input = Input::Network(network.clone());
    }
    body
}

fn id(checksum: &blake3::Hash) -> String {
    checksum.to_hex()[..32].to_owned()
}
