use super::prelude::*;
use crate::http::request::{Anyone, Enroller};
use crate::http::wire::zone_name;
use crate::service::keys::IssuedKey;
use crate::service::{self, Role, Terms};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_keys, create_key))
        .routes(routes!(get_key, change_key, revoke_key))
        .routes(routes!(rotate_key))
        .routes(routes!(create_token))
        .routes(routes!(whoami))
}

#[derive(Serialize, ToSchema)]
struct Key {
    id: String,
    /// The secret. It is shown only when it is made.
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
    name: String,
    role: Role,
    collection: Option<String>,
    groups: Vec<String>,
    door: Option<String>,
    rate_limit: Option<u32>,
    expires: Option<Time>,
    last_used: Option<Time>,
    created: Time,
}

#[derive(Serialize, ToSchema)]
struct Keys {
    keys: Vec<Key>,
    /// Those that the audit trail may still name, the latest first.
    revoked: Vec<RevokedKey>,
}

#[derive(Serialize, ToSchema)]
struct RevokedKey {
    id: String,
    name: String,
    role: Role,
    revoked: Time,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct KeyFields {
    name: String,
    role: Role,
    /// The only collection that it sees. By default the maker's, if that is bound.
    collection: Option<String>,
    /// A device lets in only members of these groups. Reception puts visitors in them.
    #[serde(default)]
    groups: Vec<String>,
    /// For a device: it follows this door's rule, and works its relay.
    door: Option<String>,
    /// Requests a second. By default 60 for a device, and no limit otherwise.
    #[schema(minimum = 1)]
    rate_limit: Option<u32>,
    expires: Option<When>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct TokenFields {
    subject: String,
    collection: Option<String>,
    /// How long it lasts.
    #[schema(default = 600, minimum = 1, maximum = 86_400)]
    seconds: Option<u32>,
}

#[derive(Serialize, ToSchema)]
struct Token {
    /// Goes where a key does. It can detect, and enroll its subject once.
    token: String,
    expires: Time,
}

#[derive(Serialize, ToSchema)]
struct Identity {
    /// Null for an enrolment token.
    role: Option<Role>,
    collection: Option<String>,
    /// Whom a token enrolls.
    subject: Option<String>,
    groups: Vec<String>,
    /// The site's, in which plain dates are read.
    time_zone: String,
}

impl From<&service::Key> for Key {
    fn from(key: &service::Key) -> Self {
        let Terms { name, role, groups, door, expires, rate_limit } = key.terms.clone();
        Self {
            id: key.id.clone(),
            key: None,
            name,
            role,
            collection: key.collection.clone(),
            groups,
            door,
            rate_limit,
            expires: expires.map(Time::from),
            last_used: key.last_used().map(Time::from),
            created: key.created.into(),
        }
    }
}

impl From<service::RevokedKey> for RevokedKey {
    fn from(key: service::RevokedKey) -> Self {
        Self { id: key.id, name: key.terms.name, role: key.terms.role, revoked: key.revoked.into() }
    }
}

impl From<IssuedKey> for Key {
    fn from(issued: IssuedKey) -> Self {
        Self { key: Some(issued.secret), ..Self::from(&*issued.key) }
    }
}

/// List keys
#[utoipa::path(get, path = "/v1/keys", tag = "keys", responses((status = 200, description = "All that the key sees", body = Keys)))]
async fn list_keys(State(app): State<App>, Auth(caller): Admin, _: NoQuery) -> Reply<Keys> {
    Reply(Keys {
        keys: app.service.keys.list(&caller).iter().map(|key| Key::from(&**key)).collect(),
        revoked: app.service.keys.revoked(&caller).into_iter().map(Into::into).collect(),
    })
}

/// Make a key
#[utoipa::path(post, path = "/v1/keys", tag = "keys", request_body = KeyFields, responses((status = 201, description = "The key, with its secret", body = Key)))]
async fn create_key(
    State(app): State<App>,
    Auth(caller): Admin,
    _: NoQuery,
    Json(fields): Json<KeyFields>,
) -> Result<impl IntoResponse> {
    let KeyFields { name, role, collection, groups, door, rate_limit, expires } = fields;
    let expires = expires.map(|time| time.as_end(&app.service.zone()));
    let terms = Terms { name, role, groups, door, expires, rate_limit };
    let issued = app.service.keys.create(&caller, collection.as_deref(), terms).await?;
    Ok((StatusCode::CREATED, Reply(Key::from(issued))))
}

/// Show a key
#[utoipa::path(get, path = "/v1/keys/{id}", tag = "keys", params(("id" = String, Path)), responses((status = 200, description = "The key", body = Key)))]
async fn get_key(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(id): Path<String>,
    _: NoQuery,
) -> Result<Reply<Key>> {
    Ok(Reply(Key::from(&*app.service.keys.get(&caller, &id)?)))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct KeyChange {
    /// Null gives it the default rule again.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schema(required)]
    door: Option<String>,
}

/// Give a device key another door, and keep its secret
#[utoipa::path(patch, path = "/v1/keys/{id}", tag = "keys", params(("id" = String, Path)), request_body = KeyChange, responses((status = 200, description = "The key", body = Key)))]
async fn change_key(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(id): Path<String>,
    _: NoQuery,
    Json(change): Json<KeyChange>,
) -> Result<Reply<Key>> {
    Ok(Reply(Key::from(&*app.service.keys.set_door(&caller, &id, change.door).await?)))
}

/// Revoke a key, and the tokens that it made
#[utoipa::path(delete, path = "/v1/keys/{id}", tag = "keys", params(("id" = String, Path)), responses((status = 204, description = "Revoked")))]
async fn revoke_key(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(id): Path<String>,
    _: NoQuery,
) -> Result<StatusCode> {
    app.service.keys.revoke(&caller, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Give a key a new secret, and end the old one
#[utoipa::path(post, path = "/v1/keys/{id}/rotate", tag = "keys", params(("id" = String, Path)), responses((status = 200, description = "The key, with its secret", body = Key)))]
async fn rotate_key(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(id): Path<String>,
    _: NoQuery,
) -> Result<Reply<Key>> {
    Ok(Reply(app.service.keys.rotate(&caller, &id).await?.into()))
}

/// Make a single-use enrolment token
#[utoipa::path(post, path = "/v1/tokens", tag = "keys", request_body = TokenFields, responses((status = 201, description = "The token", body = Token)))]
async fn create_token(
    State(app): State<App>,
    Auth(caller): Enroller,
    _: NoQuery,
    Json(fields): Json<TokenFields>,
) -> Result<impl IntoResponse> {
    let subject = Name::parse(&fields.subject)?;
    let seconds = fields.seconds.unwrap_or(600);
    let issued = app.service.keys.create_token(&caller, fields.collection.as_deref(), &subject, seconds).await?;
    Ok((StatusCode::CREATED, Reply(Token { token: issued.secret, expires: issued.expires.into() })))
}

/// Say what the caller's key or token is for
#[utoipa::path(get, path = "/v1/whoami", tag = "keys", responses((status = 200, description = "Its terms", body = Identity)))]
async fn whoami(State(app): State<App>, Auth(caller): Anyone, _: NoQuery) -> Reply<Identity> {
    Reply(Identity {
        role: caller.role(),
        collection: caller.collection().map(Into::into),
        subject: caller.subject().map(|name| name.as_str().into()),
        groups: caller.key.terms.groups.clone(),
        time_zone: zone_name(&app.service.zone()),
    })
}
