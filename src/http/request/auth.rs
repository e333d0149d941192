use axum::extract::FromRequestParts;
use axum::http::{header, request::Parts};

use crate::http::{App, Problem};
use crate::service::{Caller, Error, Role};

const ENROLL: u8 = 1;
const DEVICE: u8 = 2;
const TOKEN: u8 = 4;
const VIEWER: u8 = 8;
const SIGN_IN: u8 = 16;
const RECEPTION: u8 = 32;
const TRAINER: u8 = 64;

/// A caller who is an admin, or one of `OTHERS`.
pub struct Auth<const OTHERS: u8>(pub Caller);

pub type Admin = Auth<0>;
pub type Door = Auth<DEVICE>;
pub type Enroller = Auth<ENROLL>;
/// Whoever takes enrolment pictures.
pub type PictureTaker = Auth<{ ENROLL | TOKEN }>;
pub type Watcher = Auth<VIEWER>;
/// An app that signs its users in.
pub type BackEnd = Auth<SIGN_IN>;
pub type Reception = Auth<RECEPTION>;
/// Whoever is shown whether a picture will do.
pub type Previewer = Auth<{ ENROLL | TOKEN | RECEPTION }>;
/// These three are for the CompreFace routes.
pub type Trainer = Auth<TRAINER>;
pub type DoorOrTrainer = Auth<{ DEVICE | TRAINER }>;
pub type EnrollerOrTrainer = Auth<{ ENROLL | TRAINER }>;
pub type Anyone = Auth<{ u8::MAX }>;

impl<const OTHERS: u8> Auth<OTHERS> {
    /// Leaves the caller in the request, for whoever reads its body.
    pub async fn of(app: &App, secret: &str, parts: &mut Parts) -> Result<Self, Error> {
        let caller = app.service.keys.authenticate(secret).await?;
        let needed = match caller.role() {
            Some(Role::Admin) => 0,
            Some(Role::Enroll) => ENROLL,
            Some(Role::Device) => DEVICE,
            Some(Role::Viewer) => VIEWER,
            Some(Role::SignIn) => SIGN_IN,
            Some(Role::Reception) => RECEPTION,
            Some(Role::Trainer) => TRAINER,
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
        Ok(Self::of(app, &bearer_secret(parts)?, parts).await?)
    }
}

pub fn bearer_secret(parts: &Parts) -> Result<String, Error> {
    match parts.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' ')) {
        Some((scheme, secret)) if scheme.eq_ignore_ascii_case("bearer") => Ok(secret.trim().into()),
        _ => Err(Error::Unauthorised),
    }
}
