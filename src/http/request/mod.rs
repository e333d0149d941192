//! Reads requests. Every refusal is a problem, and the key is checked before the body is touched.

mod auth;
mod body;
mod extract;
mod form;
mod upload;

pub use auth::{Admin, Anyone, Auth, Door, Enroller, Sitter};
pub use body::{Budget, Incoming};
pub use extract::{Json, NoQuery, Nothing, Path, Query, from_json, from_pairs};
pub use form::{Form, MAX_PICTURES};
pub use upload::{Look, Upload};
