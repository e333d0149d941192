//! One file for each resource, with its parameters, replies and handlers.

mod audit;
mod bulk;
mod checks;
mod collections;
mod doors;
mod enroll;
mod entries;
mod export;
mod health;
mod keys;
mod models;
mod pending;
mod pictures;
mod recognise;
mod samples;
mod site;
mod staff_list;
mod status;
mod subjects;
mod training;
mod visitors;
mod visits;
mod webhooks;

use utoipa_axum::router::OpenApiRouter;

pub use checks::FRAMES_PATH;

use super::App;

/// What every routes file needs.
mod prelude {
    pub use axum::Json as Reply;
    pub use axum::extract::State;
    pub use axum::http::{StatusCode, header};
    pub use axum::response::IntoResponse;
    pub use serde::{Deserialize, Serialize};
    pub use utoipa::{IntoParams, ToSchema};
    pub use utoipa_axum::routes;

    pub(in crate::http) use crate::http::App;
    pub use crate::http::problem::{Problem, Result};
    pub use crate::http::request::{Admin, Auth, Json, NoQuery, Path, Query};
    pub use crate::http::wire::{FaceBox, InCollection, Time};
    pub use crate::service::{Error, Name, When};

    pub(in crate::http) type Routes = utoipa_axum::router::OpenApiRouter<App>;
}

pub(super) fn all() -> OpenApiRouter<App> {
    let resources = [
        enroll::routes,
        bulk::routes,
        recognise::routes,
        pictures::routes,
        doors::routes,
        site::routes,
        checks::routes,
        subjects::routes,
        export::routes,
        staff_list::routes,
        visitors::routes,
        visits::routes,
        samples::routes,
        pending::routes,
        collections::routes,
        health::routes,
        training::routes,
        models::routes,
        keys::routes,
        audit::routes,
        entries::routes,
        webhooks::routes,
        status::routes,
    ];
    resources.into_iter().fold(OpenApiRouter::new(), |all, routes| all.merge(routes()))
}
