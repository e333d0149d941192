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
pub type PictureTaker = Auth<{ ENROLL | TOKEN }>;
pub type Anyone = Auth<{ ENROLL | DEVICE | TOKEN }>;

impl<const OTHERS: u8> Auth<OTHERS> {
    /// Leaves the caller in the request, for whoever reads its body.
    pub async fn of(app: &App, secret: &str, parts: &mut Parts) -> Result<Self, Error> {
        let caller = app.service.keys.authenticate(secret).await?;
        let needed = match caller.role() {
            Some(Role::Admin) => 0,
            Some(Role::Enroll) => ENROLL,
            Some(Role::Device) => DEVICE,
            None => TOKEN,
        };
        if OTHERS & needed != needed {
            return Err(Error::Forbidden("use this route"));
        }
        parts.extensions.insert(caller.clone());
        Ok(Self(caller))
    }
}

impl<const OTHERS: u8> FromRequestParts<App> for Auth<OTHERS> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Problem> {
        let header = parts.headers.get(header::AUTHORIZATION).cloned().ok_or(Error::Unauthorised)?;
        match header.to_str().unwrap_or_default().split_once(' ') {
            Some((scheme, secret)) if scheme.eq_ignore_ascii_case("bearer") => {
                Ok(Self::of(app, secret.trim(), parts).await?)
            }
            _ => Err(Error::Unauthorised.into()),
        }
    }
}
