use axum::extract::FromRequestParts;
use axum::http::{header, request::Parts};

use crate::http::{App, Problem};
use crate::service::{Caller, Error, Role};

const ENROLL: u8 = 1;
const DEVICE: u8 = 2;
const TOKEN: u8 = 4;

/// A caller who is an admin, or one of `OTHERS`.
pub struct Auth<const OTHERS: u8>(pub Caller);

pub type Admin = Auth<0>;
pub type Door = Auth<DEVICE>;
pub type Enroller = Auth<ENROLL>;
/// Whoever takes enrolment pictures.
pub type Sitter = Auth<{ ENROLL | TOKEN }>;
pub type Anyone = Auth<{ ENROLL | DEVICE | TOKEN }>;

impl<const OTHERS: u8> Auth<OTHERS> {
    pub async fn of(app: &App, secret: &str) -> Result<Self, Error> {
        let caller = app.service.authenticate(secret).await?;
        let needed = match caller.role() {
            Some(Role::Admin) => 0,
            Some(Role::Enroll) => ENROLL,
            Some(Role::Device) => DEVICE,
            None => TOKEN,
        };
        (OTHERS & needed == needed).then_some(Self(caller)).ok_or(Error::Forbidden("use this route"))
    }
}

impl<const OTHERS: u8> FromRequestParts<App> for Auth<OTHERS> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Problem> {
        let credentials =
            parts.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let (_, secret) =
            credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).ok_or(Error::Unauthorised)?;
        Ok(Self::of(app, secret.trim()).await?)
    }
}
