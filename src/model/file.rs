//! The model file: a signature, a format version, a length, a BLAKE3 checksum, then the body.

use super::Body;

const SIGNATURE: &[u8; 16] = b"eigengate model\n";
/// Covers the layout of the body and the features that the code computes for it.
const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum FileError {
    #[error("this is not an eigengate model file")]
    NotAModel,
    #[error("the model file has format {0}, newer than this release's {FORMAT}; upgrade eigengate")]
    Newer(u32),
    #[error("the model file is truncated; copy it again")]
    Truncated,
    #[error("the model file is damaged: {0}")]
    Damaged(&'static str),
}

pub(super) fn write(body: &Body) -> Vec<u8> {
    let body = postcard::to_stdvec(body).expect("a model holds nothing that cannot be written");
    let (length, checksum) = (body.len() as u64, blake3::hash(&body));
    [SIGNATURE, &FORMAT.to_le_bytes()[..], &length.to_le_bytes(), checksum.as_bytes(), &body].concat()
}

/// The model's id, which is the start of its checksum, and its body.
pub(super) fn read(file: &[u8]) -> Result<(String, Body), FileError> {
    let is_cut_short = !file.is_empty() && SIGNATURE.starts_with(file);
    let rest =
        file.strip_prefix(SIGNATURE).ok_or(if is_cut_short { FileError::Truncated } else { FileError::NotAModel })?;
    let (format, rest) = rest.split_first_chunk().ok_or(FileError::Truncated)?;
    match u32::from_le_bytes(*format) {
        0 => return Err(FileError::Damaged("its format number is 0")),
        FORMAT => {}
        newer => return Err(FileError::Newer(newer)),
    }
    let (length, rest) = rest.split_first_chunk().ok_or(FileError::Truncated)?;
    let (checksum, body) = rest.split_first_chunk::<32>().ok_or(FileError::Truncated)?;
    if (body.len() as u64) < u64::from_le_bytes(*length) {
        return Err(FileError::Truncated);
    }
    let hash = blake3::hash(body);
    if hash != *checksum || body.len() as u64 != u64::from_le_bytes(*length) {
        return Err(FileError::Damaged("its checksum does not match"));
    }
    let body = postcard::from_bytes(body).ok().filter(Body::is_consistent);
    Ok((hash.to_hex()[..32].to_owned(), body.ok_or(FileError::Damaged("its parts do not fit together"))?))
}
