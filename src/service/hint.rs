//! What a person before a camera is asked to do.

use engine::face::Flaw;
use engine::visit::{Move, Prompt};

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Hint {
    LookAhead,
    TurnHead,
    TurnLeft,
    TurnRight,
    LookUp,
    LookDown,
    ShowCard,
    ComeCloser,
    AddLight,
    HoldStill,
    UncoverFace,
    OneAtATime,
}

impl Hint {
    /// As the API spells it.
    pub fn code(self) -> String {
        serde_json::to_value(self).ok().and_then(|value| value.as_str().map(String::from)).unwrap_or_default()
    }

    pub fn text(self) -> &'static str {
        match self {
            Self::LookAhead => "look at the camera",
            Self::TurnHead => "turn your head left and right",
            Self::TurnLeft => "turn your head to your left",
            Self::TurnRight => "turn your head to your right",
            Self::LookUp => "tilt your head up",
            Self::LookDown => "tilt your head down",
            Self::ShowCard => "show your card, or type your PIN",
            Self::ComeCloser => "come closer",
            Self::AddLight => "find more even light",
            Self::HoldStill => "hold still",
            Self::UncoverFace => "uncover your face",
            Self::OneAtATime => "only one person should be in view",
        }
    }
}

impl From<Prompt> for Hint {
    fn from(prompt: Prompt) -> Self {
        match prompt {
            Prompt::Make(Move::Left) => Self::TurnLeft,
            Prompt::Make(Move::Right) => Self::TurnRight,
            Prompt::Make(Move::Up) => Self::LookUp,
            Prompt::Make(Move::Down) => Self::LookDown,
            Prompt::LookAhead | Prompt::Passed | Prompt::Failed => Self::LookAhead,
        }
    }
}

impl From<Flaw> for Hint {
    fn from(flaw: Flaw) -> Self {
        match flaw {
            Flaw::TooSmall => Self::ComeCloser,
            Flaw::TooDark | Flaw::TooBright => Self::AddLight,
            Flaw::Blurred => Self::HoldStill,
            Flaw::Masked => Self::UncoverFace,
            _ => Self::LookAhead,
        }
    }
}
