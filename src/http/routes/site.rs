use jiff::civil::Date;

use super::prelude::*;
use crate::http::wire::present;
use crate::service::Broker;
use crate::service::doors::{SiteChange, SiteReport};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(get_site, change_site)).routes(routes!(list_groups))
}

#[derive(Serialize, ToSchema)]
struct Site {
    time_zone: String,
    #[schema(value_type = Vec<String>)]
    holidays: Vec<Date>,
    /// With `***` for its password.
    mqtt: Option<Broker>,
    /// Why the service is not connected to the broker.
    mqtt_error: Option<String>,
}

/// What is left out is kept, and null clears.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct SiteFields {
    /// Such as `Europe/Berlin`. By default the machine's.
    #[serde(default, deserialize_with = "present")]
    time_zone: Option<Option<String>>,
    /// Dates, such as `2027-12-25`.
    #[schema(value_type = Option<Vec<String>>)]
    holidays: Option<Vec<Date>>,
    #[serde(default, deserialize_with = "present")]
    mqtt: Option<Option<Broker>>,
}

#[derive(Serialize, ToSchema)]
struct Groups {
    groups: Vec<String>,
}

impl From<SiteReport> for Site {
    fn from(SiteReport { time_zone, holidays, mqtt, mqtt_error }: SiteReport) -> Self {
        Self { time_zone, holidays, mqtt, mqtt_error }
    }
}

/// Show the time zone, the holidays and the MQTT broker
#[utoipa::path(get, path = "/v1/site", tag = "doors", responses((status = 200, description = "The settings", body = Site)))]
async fn get_site(State(app): State<App>, Auth(caller): Admin, _: NoQuery) -> Reply<Site> {
    Reply(app.service.doors.site(&caller).into())
}

/// Change the time zone, the holidays or the MQTT broker
#[utoipa::path(patch, path = "/v1/site", tag = "doors", request_body = SiteFields, responses((status = 200, description = "The settings", body = Site)))]
async fn change_site(
    State(app): State<App>,
    Auth(caller): Admin,
    _: NoQuery,
    Json(fields): Json<SiteFields>,
) -> Result<Reply<Site>> {
    let SiteFields { time_zone, holidays, mqtt } = fields;
    app.service.doors.change_site(&caller, SiteChange { time_zone, holidays, mqtt }).await?;
    Ok(Reply(app.service.doors.site(&caller).into()))
}

/// List the groups that anybody is in
#[utoipa::path(get, path = "/v1/groups", tag = "subjects", params(InCollection), responses((status = 200, description = "The groups", body = Groups)))]
async fn list_groups(
    State(app): State<App>,
    Auth(caller): Admin,
    Query(collection): Query<InCollection>,
) -> Result<Reply<Groups>> {
    Ok(Reply(Groups { groups: app.service.doors.groups(&caller, collection.name())? }))
}
