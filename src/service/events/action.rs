//! What the audit trail can say.

use serde::{Deserialize, Serialize};

use crate::service::names::SubjectId;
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
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    /// A device matched somebody, who should be let in.
    Door,
    /// Any answer of identify, verify or compare.
    Decision,
    Change,
}

/// An audit row that has no id or time yet.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub action: Action,
    /// `ok`, a decision's reason, or a refusal's code.
    pub result: &'static str,
    /// The caller's key. `None` for what the service does by itself.
    pub key: Option<&'a str>,
    pub collection: Option<&'a str>,
    pub subject: Option<SubjectId>,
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
        }
    }
}

impl EventKind {
    pub fn of(row: &EventRow) -> Self {
        let is = |action: Action| row.action == action.as_str();
        if is(Action::Door) {
            Self::Door
        } else if [Action::Identify, Action::Verify, Action::Compare].into_iter().any(is) {
            Self::Decision
        } else {
            Self::Change
        }
    }
}

impl<'a> Entry<'a> {
    /// Something that went well, and that nobody asked for.
    pub fn new(action: Action) -> Self {
        Self { action, result: "ok", key: None, collection: None, subject: None }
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

    pub fn with_result(self, result: &'static str) -> Self {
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
        }
    }
}
