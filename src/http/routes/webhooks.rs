use super::prelude::*;
use crate::service::{self, EventKind, WebhookTerms};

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
}

impl From<service::Webhook> for Webhook {
    fn from(service::Webhook { id, collection, terms, created }: service::Webhook) -> Self {
        let WebhookTerms { url, kinds, keys, .. } = terms;
        Self { id, collection, url, kinds, keys, secret: None, created: created.into() }
    }
}

/// List webhooks
#[utoipa::path(get, path = "/v1/webhooks", tag = "audit", responses((status = 200, description = "All that the key sees", body = Webhooks)))]
async fn list_webhooks(State(app): State<App>, Auth(caller): Admin, _: NoQuery) -> Result<Reply<Webhooks>> {
    Ok(Reply(Webhooks { webhooks: app.service.webhooks(&caller).await?.into_iter().map(Into::into).collect() }))
}

/// Send a collection's events to an address
#[utoipa::path(post, path = "/v1/webhooks", tag = "audit", request_body = WebhookFields, responses((status = 201, description = "The webhook, with its secret", body = Webhook)))]
async fn create_webhook(
    State(app): State<App>,
    Auth(caller): Admin,
    _: NoQuery,
    Json(fields): Json<WebhookFields>,
) -> Result<impl IntoResponse> {
    let made = app
        .service
        .create_webhook(
            &caller,
            fields.collection.as_deref(),
            fields.url,
            fields.kinds.unwrap_or(vec![EventKind::Door]),
            fields.keys,
        )
        .await?;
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
    app.service.delete_webhook(&caller, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}
