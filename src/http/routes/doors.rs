use super::audit::AuditEntry;
use super::prelude::*;
use crate::http::request::{Door as Device, Watcher};
use crate::http::wire::{File, present};
use crate::service::doors::{self, DoorChange, DoorReport};
use crate::service::{Caller, DoorState, Needs, Period, Relay};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_doors))
        .routes(routes!(get_door, put_door, delete_door))
        .routes(routes!(get_picture))
        .routes(routes!(unlock_door))
        .routes(routes!(set_state))
        .routes(routes!(present_credential))
}

#[derive(Serialize, ToSchema)]
struct Door {
    name: String,
    collection: String,
    state: DoorState,
    /// With `***` for each password. Null to a viewer, like `relay`.
    camera: Option<String>,
    has_camera: bool,
    /// Null without a camera, or until it has been tried.
    camera_up: Option<bool>,
    min_face: Option<u32>,
    region: Option<Vec<f32>>,
    rotation: u16,
    aspect: Option<f32>,
    groups: Vec<String>,
    schedule: Vec<Period>,
    needs: Needs,
    liveness: bool,
    liveness_always: bool,
    prompts: bool,
    keep_visits_days: u16,
    relay: Option<Relay>,
    /// The latest five, newest first.
    visits: Vec<AuditEntry>,
    warnings: Vec<String>,
    created: Time,
}

#[derive(Serialize, ToSchema)]
struct Doors {
    doors: Vec<Door>,
}

/// What is left out is kept, and null clears.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct DoorFields {
    collection: Option<String>,
    /// An RTSP, MJPEG or snapshot address, with any user and password.
    #[serde(default, deserialize_with = "present")]
    camera: Option<Option<String>>,
    /// In pixels. By default the collection's, or else a sixth of the shorter side of what is watched and at most 180.
    #[serde(default, deserialize_with = "present")]
    min_face: Option<Option<u32>>,
    /// The part to watch: left, top, width and height, as shares of the upright picture.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<Vec<f32>>, min_items = 4, max_items = 4)]
    region: Option<Option<[f32; 4]>>,
    /// Degrees clockwise that make the picture upright.
    rotation: Option<u16>,
    /// The true width over the true height, for a stream that is squeezed.
    #[serde(default, deserialize_with = "present")]
    aspect: Option<Option<f32>>,
    /// Let in at any time. With no groups and no schedule, everybody is.
    groups: Option<Vec<String>>,
    schedule: Option<Vec<Period>>,
    needs: Option<Needs>,
    /// Whether the face alone must show life.
    #[schema(default = true)]
    liveness: Option<bool>,
    /// Whether a face with a card, or a verified claim, must too.
    liveness_always: Option<bool>,
    /// For a door with a screen: ask for moves at random, in place of any turn.
    prompts: Option<bool>,
    /// For this many days, keep the face of each visit for an admin to review.
    #[schema(default = 0, maximum = 30)]
    keep_visits_days: Option<u16>,
    #[serde(default, deserialize_with = "present")]
    relay: Option<Option<Relay>>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct StateFields {
    state: DoorState,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct CredentialFields {
    /// Of a card, or a PIN. It is text, so that leading zeros count.
    number: String,
}

fn reply(app: &App, caller: &Caller, report: DoorReport) -> Door {
    let terms = doors::without_passwords(&report.door.terms);
    Door {
        name: report.door.name.clone(),
        collection: report.door.collection.clone(),
        state: terms.state,
        has_camera: terms.camera.is_some(),
        camera: terms.camera.filter(|_| caller.is_admin()),
        camera_up: report.is_camera_up,
        min_face: terms.min_face,
        region: terms.region.map(Vec::from),
        rotation: terms.rotation,
        aspect: terms.aspect,
        groups: terms.groups,
        schedule: terms.schedule,
        needs: terms.needs,
        liveness: terms.liveness,
        liveness_always: terms.liveness_always,
        prompts: terms.prompts,
        keep_visits_days: terms.keep_visits_days,
        relay: terms.relay.filter(|_| caller.is_admin()),
        visits: report.latest.into_iter().map(|row| AuditEntry::of(app, row)).collect(),
        warnings: report.warnings,
        created: report.door.created.into(),
    }
}

/// List doors, with their state and latest visits
#[utoipa::path(get, path = "/v1/doors", tag = "doors", responses((status = 200, description = "All that the key sees", body = Doors)))]
async fn list_doors(State(app): State<App>, Auth(caller): Watcher, _: NoQuery) -> Result<Reply<Doors>> {
    let reports = app.service.doors.list(&caller).await?;
    Ok(Reply(Doors { doors: reports.into_iter().map(|report| reply(&app, &caller, report)).collect() }))
}

/// Show a door
#[utoipa::path(get, path = "/v1/doors/{name}", tag = "doors", params(("name" = String, Path)), responses((status = 200, description = "The door", body = Door)))]
async fn get_door(
    State(app): State<App>,
    Auth(caller): Watcher,
    Path(name): Path<String>,
    _: NoQuery,
) -> Result<Reply<Door>> {
    Ok(Reply(reply(&app, &caller, app.service.doors.get(&caller, &name).await?)))
}

/// Make a door, or change its settings
#[utoipa::path(put, path = "/v1/doors/{name}", tag = "doors", params(("name" = String, Path, pattern = "^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$")), request_body = DoorFields,
    responses((status = 200, description = "Changed", body = Door), (status = 201, description = "Made", body = Door)))]
async fn put_door(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(name): Path<String>,
    _: NoQuery,
    Json(fields): Json<DoorFields>,
) -> Result<impl IntoResponse> {
    let change = DoorChange {
        collection: fields.collection,
        camera: fields.camera,
        min_face: fields.min_face,
        region: fields.region,
        rotation: fields.rotation,
        aspect: fields.aspect,
        groups: fields.groups,
        schedule: fields.schedule,
        needs: fields.needs,
        liveness: fields.liveness,
        liveness_always: fields.liveness_always,
        prompts: fields.prompts,
        keep_visits_days: fields.keep_visits_days,
        relay: fields.relay,
    };
    let is_new = app.service.doors.put(&caller, &name, change).await?;
    let door = reply(&app, &caller, app.service.doors.get(&caller, &name).await?);
    Ok((if is_new { StatusCode::CREATED } else { StatusCode::OK }, Reply(door)))
}

/// Delete a door
///
/// Keys that name it then open nothing.
#[utoipa::path(delete, path = "/v1/doors/{name}", tag = "doors", params(("name" = String, Path)), responses((status = 204, description = "Deleted")))]
async fn delete_door(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(name): Path<String>,
    _: NoQuery,
) -> Result<StatusCode> {
    app.service.doors.delete(&caller, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Fetch the newest frame of a door's camera
#[utoipa::path(get, path = "/v1/doors/{name}/picture", tag = "doors", params(("name" = String, Path)), responses((status = 200, description = "Upright and grey", body = File, content_type = "image/png")))]
async fn get_picture(
    State(app): State<App>,
    Auth(caller): Watcher,
    Path(name): Path<String>,
    _: NoQuery,
) -> Result<impl IntoResponse> {
    Ok(([(header::CONTENT_TYPE, "image/png")], app.service.doors.picture(&caller, &name).await?))
}

/// Open a door once
///
/// It answers when the relay has, so it also tests the relay.
#[utoipa::path(post, path = "/v1/doors/{name}/unlock", tag = "doors", params(("name" = String, Path)), responses((status = 204, description = "Opened")))]
async fn unlock_door(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(name): Path<String>,
    _: NoQuery,
) -> Result<StatusCode> {
    app.service.doors.unlock(&caller, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Hold a door open, lock it down, or end either
#[utoipa::path(put, path = "/v1/doors/{name}/state", tag = "doors", params(("name" = String, Path)), request_body = StateFields, responses((status = 204, description = "Done")))]
async fn set_state(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(name): Path<String>,
    _: NoQuery,
    Json(fields): Json<StateFields>,
) -> Result<StatusCode> {
    app.service.doors.set_state(&caller, &name, fields.state).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Present a card or a PIN at a door
///
/// It waits 10 seconds for its holder's face. The answer does not say whether anybody holds it.
#[utoipa::path(post, path = "/v1/doors/{name}/credential", tag = "doors", params(("name" = String, Path)), request_body = CredentialFields, responses((status = 204, description = "Taken")))]
async fn present_credential(
    State(app): State<App>,
    Auth(caller): Device,
    Path(name): Path<String>,
    _: NoQuery,
    Json(fields): Json<CredentialFields>,
) -> Result<StatusCode> {
    app.service.doors.present(&caller, &name, &fields.number).await?;
    Ok(StatusCode::NO_CONTENT)
}
