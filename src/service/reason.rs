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
    /// The face matches, but the subject is disabled, outside its dates, or barred by the door's rule.
    NotAllowed,
    Locked,
    SeveralFaces,
    /// Of a visit: the face matches, and has not shown that it is a live one.
    NotLive,
}

/// Why somebody who is recognised is not allowed.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Bar {
    Disabled,
    Dates,
    Group,
    Schedule,
    LockedDown,
    NoCard,
    WrongCard,
}

impl Bar {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Disabled => "disabled",
            Self::Dates => "dates",
            Self::Group => "group",
            Self::Schedule => "schedule",
            Self::LockedDown => "locked_down",
            Self::NoCard => "no_card",
            Self::WrongCard => "wrong_card",
        }
    }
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
            Self::NotLive => "not_live",
            Self::Locked => "locked",
            Self::SeveralFaces => "several_faces",
        }
    }
}
