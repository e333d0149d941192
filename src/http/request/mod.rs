//! Reads requests. Every refusal is a problem, and the key is checked before the body is touched.

mod auth;
mod body;
mod extract;
mod form;
mod precondition;
mod upload;

pub use auth::{
    Admin, Anyone, Auth, BackEnd, Door, DoorOrTrainer, Enroller, EnrollerOrTrainer, PictureTaker, Previewer, Reception,
    Trainer, Watcher, bearer_secret,
};
pub use body::Incoming;
pub use extract::{Json, NoQuery, Nothing, Path, Query, from_json, from_json_with_path, from_pairs};
pub use form::{Form, MAX_PICTURES, from_base64};
pub use precondition::IfMatch;
pub use upload::{Look, Upload};
