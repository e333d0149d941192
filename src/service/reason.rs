/// Why a face was let in, or was not.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Match,
    NoMatch,
    /// Another subject is nearly as close.
    Ambiguous,
    LowQuality,
    NoFace,
    /// The face matches, but the subject is disabled, outside its dates, or in none of the door's groups.
    NotAllowed,
    Locked,
    SeveralFaces,
}

impl Reason {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Match => "match",
            Self::NoMatch => "no_match",
            Self::Ambiguous => "ambiguous",
            Self::LowQuality => "low_quality",
            Self::NoFace => "no_face",
            Self::NotAllowed => "not_allowed",
            Self::Locked => "locked",
            Self::SeveralFaces => "several_faces",
        }
    }
}
