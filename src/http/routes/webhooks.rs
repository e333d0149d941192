use super::prelude::*;
use crate::service::delivery::WebhookRequest;
use crate::service::{self, EventKind};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_webhooks, create_webhook)).routes(routes!(delete_webhook))
}

#[derive(Serialize, ToSchema)]
struct Webhook {
    id: String,
    collection: String,
    url: String,
    kinds: Vec<EventKind>,
    keys: Vec<String>,
    /// Signs each delivery. It is shown only when the webhook is made.
    #[serde(skip_serializing_if = "Option::is_none")]
    secret: Option<String>,
    /// The only authority that is trusted for it, in place of the system's.
    ca: Option<String>,
    /// Why the latest delivery failed. Null once one succeeds.
    last_error: Option<String>,
    last_error_time: Option<Time>,
    created: Time,
}

#[derive(Serialize, ToSchema)]
struct Webhooks {
    webhooks: Vec<Webhook>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct WebhookFields {
    url: String,
    collection: Option<String>,
    /// By default, `door` alone.
    kinds: Option<Vec<EventKind>>,
    /// Only the events of these keys, by id.
    #[serde(default)]
    keys: Vec<String>,
    /// A certificate in PEM: the only authority to trust for this receiver, in place of the system's.
    ca: Option<String>,
}

impl From<service::Webhook> for Webhook {
    fn from(service::Webhook { terms, row }: service::Webhook) -> Self {
        Self {
            id: row.id,
            collection: row.collection,
            url: terms.url,
            kinds: terms.kinds,
            keys: terms.keys,
            secret: None,
            ca: terms.ca,
            last_error: row.last_error,
            last_error_time: row.last_error_time.map(Time::from),
            created: row.created.into(),
        }
    }
}

/// List webhooks
#[utoipa::path(get, path = "/v1/webhooks", tag = "audit", responses((status = 200, description = "All that the key sees", body = Webhooks)))]
async fn list_webhooks(State(app): State<App>, Auth(caller): Admin, _: NoQuery) -> Result<Reply<Webhooks>> {
    Ok(Reply(Webhooks { webhooks: app.service.webhooks.list(&caller).await?.into_iter().map(Into::into).collect() }))
}

/// Send a collection's events to an address
#[utoipa::path(post, path = "/v1/webhooks", tag = "audit", request_body = WebhookFields, responses((status = 201, description = "The webhook, with its secret", body = Webhook)))]
async fn create_webhook(
    State(app): State<App>,
    Auth(caller): Admin,
    _: NoQuery,
    Json(fields): Json<WebhookFields>,
) -> Result<impl IntoResponse> {
    let WebhookFields { url, collection, kinds, keys, ca } = fields;
    let request = WebhookRequest { url, kinds: kinds.unwrap_or(vec![EventKind::Door]), keys, ca };
    let made = app.service.webhooks.create(&caller, collection.as_deref(), request).await?;
    Ok((StatusCode::CREATED, Reply(Webhook { secret: Some(made.terms.secret.clone()), ..made.into() })))
}

/// Delete a webhook
#[utoipa::path(delete, path = "/v1/webhooks/{id}", tag = "audit", params(("id" = String, Path)), responses((status = 204, description = "Deleted")))]
async fn delete_webhook(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(id): Path<String>,
    _: NoQuery,
) -> Result<StatusCode> {
    app.service.webhooks.delete(&caller, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}
