//! Errors as RFC 9457 problems.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use super::wire::FaceBox;
use crate::service::{Error, Resource};
use crate::store;
use engine::imaging::DecodeError;

pub type Result<T, E = Problem> = std::result::Result<T, E>;

#[derive(Debug, Serialize, ToSchema)]
pub struct Problem {
    title: &'static str,
    pub status: u16,
    /// Stable, for programs.
    pub code: &'static str,
    /// What to do about it.
    pub detail: String,
    /// Which of several pictures, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    picture: Option<u16>,
    /// For `several_faces`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<FaceBox>>)]
    boxes: Option<Box<[FaceBox]>>,
    /// For `duplicate_face`, to admins: whom the face matches.
    #[serde(skip_serializing_if = "Option::is_none")]
    subject: Option<Box<str>>,
    #[serde(skip)]
    retry_after: Option<u32>,
    /// For `not_found`.
    #[serde(skip)]
    pub missing: Option<Resource>,
}

impl Problem {
    pub fn new(status: StatusCode, code: &'static str, detail: impl Into<String>) -> Self {
        let title = status.canonical_reason().unwrap_or_default();
        Self {
            title,
            status: status.as_u16(),
            code,
            detail: detail.into(),
            picture: None,
            boxes: None,
            subject: None,
            retry_after: None,
            missing: None,
        }
    }

    pub fn invalid(detail: impl Into<String>) -> Self {
        Error::invalid(detail).into()
    }

    pub fn with_detail(self, rewrite: impl FnOnce(String) -> String) -> Self {
        Self { detail: rewrite(self.detail), ..self }
    }

    /// Gives a response of any shape this problem's headers.
    pub fn respond(&self, status: u16, body: impl Serialize, content_type: &'static str) -> Response {
        let mut response = (StatusCode::from_u16(status).unwrap_or_default(), axum::Json(body)).into_response();
        let headers = response.headers_mut();
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
        if let Some(seconds) = self.retry_after {
            headers.insert(header::RETRY_AFTER, seconds.into());
        }
        if status == 401 {
            headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let mut problem = Self::new(status(&error), error.code(), error.to_string());
        match error {
            Error::InPicture(index, cause) => {
                problem = Self { picture: Some(index as u16), detail: problem.detail, ..Self::from(*cause) }
            }
            Error::SeveralFaces(boxes) => problem.boxes = Some(boxes.into_iter().map(FaceBox::from).collect()),
            Error::DuplicateFace(subject) => problem.subject = subject.map(Into::into),
            Error::NotFound(resource) => problem.missing = Some(resource),
            Error::Locked(seconds) | Error::TooManyRefusals(seconds) => problem.retry_after = Some(seconds as u32),
            Error::RateLimited | Error::Overloaded | Error::Offline => problem.retry_after = Some(1),
            Error::Store(store::Error::Unreachable(_)) => problem = Error::Offline.into(),
            _ if problem.status == 500 => {
                tracing::error!(cause = %error, "a request failed");
                problem.detail = "the service failed; its log has the cause".into();
            }
            _ => {}
        }
        problem
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        self.respond(self.status, &self, "application/problem+json")
    }
}

fn status(error: &Error) -> StatusCode {
    use {DecodeError as Picture, Error as E};
    match error {
        E::Invalid(_) | E::Picture(Picture::Empty | Picture::NotAPicture | Picture::Damaged(_)) => {
            StatusCode::BAD_REQUEST
        }
        E::Unauthorised => StatusCode::UNAUTHORIZED,
        E::Forbidden(_) => StatusCode::FORBIDDEN,
        E::NotFound(_) => StatusCode::NOT_FOUND,
        E::Picture(Picture::TooManyBytes | Picture::TooManyPixels | Picture::TooThin) => StatusCode::PAYLOAD_TOO_LARGE,
        E::Picture(Picture::Unsupported(_)) => StatusCode::UNSUPPORTED_MEDIA_TYPE,
        E::Picture(Picture::WrongKind(_))
        | E::ModelFile(_)
        | E::BadVector(_)
        | E::NoFace
        | E::SeveralFaces(_)
        | E::LowQuality(_) => StatusCode::UNPROCESSABLE_ENTITY,
        E::FaceMismatch
        | E::PicturesDisagree
        | E::DuplicateFace(_)
        | E::TooManySamples
        | E::SubjectExists
        | E::Stranded(_)
        | E::StaleThreshold
        | E::InUse(_) => StatusCode::CONFLICT,
        E::InPicture(_, cause) => status(cause),
        E::Changed => StatusCode::PRECONDITION_FAILED,
        E::NoNetwork(_) | E::Relay(_) | E::NoFrame => StatusCode::FAILED_DEPENDENCY,
        E::Locked(_) | E::RateLimited | E::TooManyRefusals(_) => StatusCode::TOO_MANY_REQUESTS,
        E::Overloaded | E::Offline | E::Damaged | E::Store(store::Error::Unreachable(_)) => {
            StatusCode::SERVICE_UNAVAILABLE
        }
        E::Store(store::Error::Full) => StatusCode::INSUFFICIENT_STORAGE,
        E::Store(_) | E::Internal(_) => StatusCode::INTERNAL_SERVER_ERROR,
    }
}
