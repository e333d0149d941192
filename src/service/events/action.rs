//! What the audit trail can say.

use serde::{Deserialize, Serialize};

use crate::service::memory::Door;
use crate::service::names::SubjectId;
use crate::service::reason::Reason;
use crate::store::events::EventRow;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Door,
    Identify,
    Verify,
    Compare,
    Enroll,
    EnrollBulk,
    SampleApprove,
    SampleReject,
    SampleErase,
    SampleAssign,
    SampleLearn,
    VisitErase,
    VisitorCreate,
    SubjectCreate,
    SubjectChange,
    SubjectMerge,
    SubjectUnlock,
    SubjectExport,
    SubjectErase,
    CollectionCreate,
    CollectionChange,
    CollectionDelete,
    ModelAdd,
    ModelTrain,
    ModelDelete,
    TrainingStart,
    TrainingCancel,
    KeyCreate,
    KeyRotate,
    KeyRevoke,
    KeyReset,
    TokenCreate,
    WebhookCreate,
    WebhookDelete,
    Prompt,
    Alert,
    Camera,
    Relay,
    Check,
    CheckStart,
    DoorCreate,
    DoorChange,
    DoorDelete,
    DoorHoldOpen,
    DoorLockDown,
    DoorResume,
    SiteChange,
    KeyChange,
}

/// What a door went by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    Face,
    CardAndFace,
    /// A device's claim, and the face.
    Verify,
    Admin,
}

/// How a face showed that it was a live one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Liveness {
    Turn,
    Prompts,
    Depth,
    /// The door opened without asking.
    NotChecked,
    NotShown,
}

impl Method {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Face => "face",
            Self::CardAndFace => "card_and_face",
            Self::Verify => "verify",
            Self::Admin => "admin",
        }
    }
}

impl Liveness {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Turn => "turn",
            Self::Prompts => "prompts",
            Self::Depth => "depth",
            Self::NotChecked => "not_checked",
            Self::NotShown => "not_shown",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    /// A door opens.
    Door,
    /// Any answer of identify, verify, compare or a check.
    Decision,
    /// A visit that opened nothing, an alert, or news of a camera or a relay.
    Notice,
    /// What somebody at a door is asked to do. Only the stream has it.
    Prompt,
    Change,
}

/// An audit row that has no id or time yet.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub action: Action,
    /// `ok`, a decision's reason, or a refusal's code.
    pub result: &'a str,
    /// The caller's key. `None` for what the service does by itself.
    pub key: Option<&'a str>,
    pub collection: Option<&'a str>,
    pub subject: Option<SubjectId>,
    pub door: Option<&'a str>,
    pub method: Option<Method>,
    pub liveness: Option<Liveness>,
    /// Why it was refused or failed. It never holds a person's name.
    pub detail: Option<&'a str>,
    /// Of a visit that matched nobody: the subject that it nearly matched. Only the health report reads it.
    pub resembles: Option<SubjectId>,
}

impl Action {
    /// As it is stored and sent.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Door => "door",
            Self::Identify => "identify",
            Self::Verify => "verify",
            Self::Compare => "compare",
            Self::Enroll => "enroll",
            Self::EnrollBulk => "enroll.bulk",
            Self::SampleApprove => "sample.approve",
            Self::SampleReject => "sample.reject",
            Self::SampleErase => "sample.erase",
            Self::SampleAssign => "sample.assign",
            Self::SampleLearn => "sample.learn",
            Self::VisitErase => "visit.erase",
            Self::VisitorCreate => "visitor.create",
            Self::SubjectCreate => "subject.create",
            Self::SubjectChange => "subject.change",
            Self::SubjectMerge => "subject.merge",
            Self::SubjectUnlock => "subject.unlock",
            Self::SubjectExport => "subject.export",
            Self::SubjectErase => "subject.erase",
            Self::CollectionCreate => "collection.create",
            Self::CollectionChange => "collection.change",
            Self::CollectionDelete => "collection.delete",
            Self::ModelAdd => "model.add",
            Self::ModelTrain => "model.train",
            Self::ModelDelete => "model.delete",
            Self::TrainingStart => "training.start",
            Self::TrainingCancel => "training.cancel",
            Self::KeyCreate => "key.create",
            Self::KeyRotate => "key.rotate",
            Self::KeyRevoke => "key.revoke",
            Self::KeyReset => "key.reset",
            Self::TokenCreate => "token.create",
            Self::WebhookCreate => "webhook.create",
            Self::WebhookDelete => "webhook.delete",
            Self::Prompt => "prompt",
            Self::Alert => "alert",
            Self::Camera => "camera",
            Self::Relay => "relay",
            Self::Check => "check",
            Self::CheckStart => "check.start",
            Self::DoorCreate => "door.create",
            Self::DoorChange => "door.change",
            Self::DoorDelete => "door.delete",
            Self::DoorHoldOpen => "door.hold_open",
            Self::DoorLockDown => "door.lock_down",
            Self::DoorResume => "door.resume",
            Self::SiteChange => "site.change",
            Self::KeyChange => "key.change",
        }
    }
}

impl EventKind {
    pub fn of(row: &EventRow) -> Self {
        let is = |action: Action| row.action == action.as_str();
        if is(Action::Door) && row.result == Reason::Match.as_str() {
            Self::Door
        } else if [Action::Door, Action::Alert, Action::Camera, Action::Relay].into_iter().any(is) {
            Self::Notice
        } else if is(Action::Prompt) {
            Self::Prompt
        } else if [Action::Identify, Action::Verify, Action::Compare, Action::Check].into_iter().any(is) {
            Self::Decision
        } else {
            Self::Change
        }
    }
}

impl<'a> Entry<'a> {
    /// Something that went well, and that nobody asked for.
    pub fn new(action: Action) -> Self {
        Self {
            action,
            result: "ok",
            key: None,
            collection: None,
            subject: None,
            door: None,
            method: None,
            liveness: None,
            detail: None,
            resembles: None,
        }
    }

    /// Of a door that opens for no face.
    pub fn opening(method: Method) -> Self {
        Self {
            method: Some(method),
            liveness: Some(Liveness::NotChecked),
            ..Self::new(Action::Door).with_result(Reason::Match.as_str())
        }
    }

    pub fn at(self, door: &'a Door) -> Self {
        Self { door: Some(&door.name), ..self.within(&door.collection) }
    }

    pub fn by(self, key: &'a str) -> Self {
        Self { key: Some(key), ..self }
    }

    pub fn within(self, collection: &'a str) -> Self {
        Self { collection: Some(collection), ..self }
    }

    pub fn about(self, subject: impl Into<Option<SubjectId>>) -> Self {
        Self { subject: subject.into(), ..self }
    }

    pub fn with_result(self, result: &'a str) -> Self {
        Self { result, ..self }
    }

    pub fn into_row(self, time: i64) -> EventRow {
        EventRow {
            seq: 0,
            time,
            key: self.key.map(Into::into),
            collection: self.collection.map(Into::into),
            action: self.action.as_str().into(),
            result: self.result.into(),
            subject: self.subject.map(|id| id.to_string()),
            door: self.door.map(Into::into),
            method: self.method.map(|method| method.as_str().into()),
            liveness: self.liveness.map(|liveness| liveness.as_str().into()),
            detail: self.detail.map(Into::into),
            resembles: self.resembles.map(|id| id.to_string()),
        }
    }
}
