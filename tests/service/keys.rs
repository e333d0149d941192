use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{Server, Site, column, photo, until, vector};

/// Who besides an admin gets past each route's check: `e`nroll, `d`evice, `t`oken, `v`iewer, `s`ign-in,
/// `r`eception, trai`n`er, or `*` for no key at all. `c` admits a check's token alone.
const ROUTES: &str = "
    GET /healthz *, GET /readyz *, GET /metrics, GET /v1/whoami edtvsrn, POST /v1/enroll et, POST /v1/enroll/bulk,
    POST /v1/identify d, POST /v1/verify d, POST /v1/compare, POST /v1/detect etr, POST /v1/project,
    GET /v1/subjects, POST /v1/subjects e, GET /v1/subjects/{subject}, PATCH /v1/subjects/{subject},
    DELETE /v1/subjects/{subject} s, DELETE /v1/subjects/{subject}/lock, GET /v1/subjects/{subject}/export,
    GET /v1/subjects/{subject}/samples, DELETE /v1/subjects/{subject}/samples/{sample},
    GET /v1/subjects/{subject}/samples/{sample}/crop, GET /v1/collections, GET /v1/collections/{name},
    PUT /v1/collections/{name}, DELETE /v1/collections/{name}, GET /v1/collections/{name}/health,
    GET /v1/collections/{name}/distances, POST /v1/collections/{name}/train, GET /v1/collections/{name}/train,
    DELETE /v1/collections/{name}/train, POST /v1/collections/{name}/purge, GET /v1/models, POST /v1/models,
    GET /v1/models/{id}, DELETE /v1/models/{id}, GET /v1/models/{id}/file, GET /v1/models/{id}/spectrum,
    GET /v1/models/{id}/components/{number}, POST /v1/models/{id}/face, GET /v1/keys, POST /v1/keys,
    GET /v1/keys/{id}, DELETE /v1/keys/{id}, POST /v1/keys/{id}/rotate, POST /v1/tokens e, GET /v1/audit,
    GET /v1/audit.csv, GET /v1/events, GET /v1/webhooks, POST /v1/webhooks, DELETE /v1/webhooks/{id},
    GET /v1/pending, GET /v1/pending/{id}/crop, POST /v1/pending/{id}/approve, DELETE /v1/pending/{id},
    GET /v1/doors v, GET /v1/doors/{name} v, PUT /v1/doors/{name}, GET /v1/doors/{name}/picture v,
    POST /v1/doors/{name}/unlock, PUT /v1/doors/{name}/state, POST /v1/doors/{name}/credential d,
    DELETE /v1/doors/{name}, GET /v1/site, PATCH /v1/site, GET /v1/groups, PATCH /v1/keys/{id}, POST /v1/checks s,
    GET /v1/checks/{id} s, POST /v1/qr s, GET /v1/subjects/{subject}/enrolled s, POST /v1/check/frame c,
    GET /.well-known/jwks.json *, POST /v1/enroll/each e, PATCH /v1/subjects, POST /v1/import, GET /v1/visitors r,
    POST /v1/visitors r, DELETE /v1/visitors/{subject} r, GET /v1/visits, GET /v1/visits/{id}/crop,
    POST /v1/visits/{id}/assign, DELETE /v1/visits/{id}, GET /v1/entries, GET /v1/entries.csv";

const COMPREFACE_ROUTES: &str = "
    GET /recognition/subjects n, POST /recognition/subjects en, DELETE /recognition/subjects, PUT /recognition/subjects/1,
    DELETE /recognition/subjects/1 n, GET /recognition/faces n, POST /recognition/faces en, DELETE /recognition/faces,
    DELETE /recognition/faces?subject=1 n, DELETE /recognition/faces/1 n, GET /recognition/faces/1/img n,
    POST /recognition/recognize dn, POST /recognition/faces/1/verify dn, POST /detection/detect en,
    POST /verification/verify, POST /recognition/faces/delete n, POST /recognition/embeddings/recognize,
    POST /recognition/embeddings/faces/1/verify, POST /verification/embeddings/verify";

fn table(text: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    text.split(',')
        .map(str::split_whitespace)
        .map(|mut words| (words.next().unwrap(), words.next().unwrap(), words.next().unwrap_or("")))
}

fn described_routes(server: &Server) -> Vec<String> {
    let description = String::from_utf8(server.call("GET /openapi.yaml", ()).bytes).unwrap();
    let mut path = "";
    let mut routes = Vec::new();
    for line in description.lines().map(|line| line.trim_end_matches(':')) {
        path = line.strip_prefix("  ").filter(|rest| rest.starts_with('/')).unwrap_or(path);
        let method = line.strip_prefix("    ").filter(|word| ["get", "post", "put", "patch", "delete"].contains(word));
        routes.extend(method.map(|method| format!("{} {path}", method.to_uppercase())));
    }
    routes
}

#[test]
fn every_route_admits_its_roles_and_no_other() {
    let server = Server::start();
    let mut known = Vec::from_iter(table(ROUTES).map(|(method, path, _)| format!("{method} {path}")));
    let mut described = described_routes(&server);
    known.sort();
    described.sort();
    assert_eq!(known, described, "a route is missing from the table of roles");
    let token = server.call("POST /v1/tokens", json!({"subject": "ada"})).expect(201)["token"].take();
    let enroll = server.as_role("enroll", json!({}));
    let device = server.as_role("device", json!({}));
    let callers = [
        ('a', server.clone()),
        ('e', enroll),
        ('d', device),
        ('v', server.as_role("viewer", json!({}))),
        ('s', server.as_role("sign_in", json!({"collection": "default"}))),
        ('r', server.as_role("reception", json!({"groups": ["guests"]}))),
        ('n', server.as_role("trainer", json!({"collection": "default"}))),
        ('t', server.with_key(token.as_str().unwrap())),
        ('-', server.with_key("wrong")),
    ];
    for (prefix, routes, unknown_key) in [("", ROUTES, 401), ("/api/v1", COMPREFACE_ROUTES, 404)] {
        for ((method, path, others), (role, caller)) in
            table(routes).flat_map(|route| callers.iter().map(move |caller| (route, caller)))
        {
            let path: Vec<_> = path.split('/').map(|part| if part.starts_with('{') { "1" } else { part }).collect();
            let status =
                caller.open(&format!("{method} {prefix}{}", path.join("/")), &[], ()).unwrap().status().as_u16();
            let is_right = match role {
                _ if others == "c" => status == 401,
                _ if *role == 'a' || others == "*" || others.contains(*role) => {
                    ![401, 403].contains(&status) && status < 500
                }
                '-' => status == unknown_key,
                _ => status == 403,
            };
            assert!(is_right, "{method} {path:?} as {role}: {status}");
        }
    }
}

#[test]
fn a_device_learns_the_decision_alone() {
    let server = Server::start();
    server.enroll("ada", photo(1, 1));
    let device = server.as_role("device", json!({}));
    assert_eq!(Vec::from_iter(device.identify(photo(1, 2)).as_object().unwrap().keys()), ["box", "reason", "subject"]);
    assert_eq!(device.verify("ada", photo(1, 2)).expect(200), json!({"match": true, "reason": "match"}));
    assert_eq!(device.verify("nobody", photo(4, 1)).expect(200), device.verify("ada", photo(4, 1)).expect(200));
    device.verify("ada", vector(1, 1)).refused(403, "forbidden");
}

#[test]
fn an_enroll_key_cannot_force_or_learn_a_name() {
    let server = Server::start();
    let enroll = server.as_role("enroll", json!({}));
    enroll.enroll("ada", photo(1, 1));
    assert!(
        !enroll
            .call("POST /v1/enroll?subject=x", photo(1, 2))
            .refused(409, "duplicate_face")
            .to_string()
            .contains("ada")
    );
    enroll.call("POST /v1/enroll?subject=x&force=true", photo(1, 2)).refused(403, "forbidden");
    enroll.call("POST /v1/enroll?subject=x", vector(1, 2)).refused(403, "forbidden");
    enroll.call("POST /v1/subjects", json!({"subject": "x", "groups": ["vault"]})).refused(403, "forbidden");
}

#[test]
fn a_bound_admin_sees_nothing_outside_and_makes_no_wider_key() {
    let server = Server::start();
    server.call("PUT /v1/collections/annex", ()).expect(201);
    server.enroll("ada", vector(1, 0));
    let outside = server.call("POST /v1/keys", json!({"name": "x", "role": "device"})).expect(201)["id"].take();
    let bound = server.as_role("admin", json!({"collection": "annex", "expires": "2999-01-01T00:00:00Z"}));
    bound.enroll("ben", vector(2, 0));
    assert_eq!([server.names(), bound.names()], [["ada"], ["ben"]]);
    assert_eq!(column(&bound.get("/v1/collections")["collections"], "name"), ["annex"]);
    assert!(
        [("/v1/audit", "entries"), ("/v1/keys", "keys")]
            .iter()
            .flat_map(|(path, rows)| column(&bound.get(path)[rows], "collection"))
            .all(|name| name == "annex")
    );
    for line in [
        "GET /v1/subjects?collection=default",
        "GET /v1/collections/default/health",
        "GET /v1/audit?collection=default",
        &format!("DELETE /v1/keys/{}", outside.as_str().unwrap()),
    ] {
        bound.call(line, ()).refused(404, "not_found");
    }
    for line in ["PUT /v1/collections/default", "PUT /v1/collections/new", "POST /v1/models", "GET /metrics"] {
        bound.call(line, ()).refused(403, "forbidden");
    }
    bound
        .call("POST /v1/keys", json!({"name": "x", "role": "admin", "collection": "default"}))
        .refused(403, "forbidden");
    bound
        .call("POST /v1/keys", json!({"name": "x", "role": "admin", "expires": "3000-01-01T00:00:00Z"}))
        .refused(403, "forbidden");
    assert_eq!(bound.as_role("admin", json!({})).get("/v1/whoami")["collection"], "annex");
}

#[test]
fn keys_expire_rotate_and_are_revoked_at_once() {
    let server = Server::start();
    let status = |key: &Value| server.with_key(key["key"].as_str().unwrap()).call("GET /v1/whoami", ()).status;
    let until =
        |expires: &str| server.call("POST /v1/keys", json!({"name": "brief", "role": "device", "expires": expires}));
    until("2020-01-01").refused(400, "invalid_request");
    let brief = until(&(server.site.now() + Duration::from_secs(60)).to_string()).expect(201);
    assert_eq!(status(&brief), 200);
    server.pass(Duration::from_secs(61));
    assert_eq!(status(&brief), 401);
    let first = server.call("POST /v1/keys", json!({"name": "door", "role": "device"})).expect(201);
    let path = format!("/v1/keys/{}", first["id"].as_str().unwrap());
    assert_eq!(
        (server.get(&path)["last_used"].is_null(), status(&first), server.get(&path)["last_used"].is_null()),
        (true, 200, false)
    );
    let second = server.call(&format!("POST {path}/rotate"), ()).expect(200);
    assert_eq!((status(&first), status(&second)), (401, 200));
    assert!(!server.site.holds(second["key"].as_str().unwrap().as_bytes()));
    server.call(&format!("DELETE {path}"), ()).expect(204);
    assert_eq!(status(&second), 401);
}

#[test]
fn a_token_enrolls_its_subject_once_and_is_spent_only_by_success() {
    let server = Server::start();
    let issuer = server.as_role("enroll", json!({}));
    let token = |seconds: u32| {
        server.with_key(
            issuer.call("POST /v1/tokens", json!({"subject": "ada", "seconds": seconds})).expect(201)["token"]
                .as_str()
                .unwrap(),
        )
    };
    let phone = token(600);
    phone.call("POST /v1/enroll?subject=ben", photo(1, 1)).refused(403, "forbidden");
    phone.call("POST /v1/enroll", b"words".to_vec()).refused(400, "not_a_picture");
    assert_eq!(phone.call("POST /v1/enroll", photo(1, 1)).expect(201)["subject"], "ada");
    phone.call("POST /v1/enroll", photo(1, 2)).refused(401, "unauthorized");
    let brief = token(1);
    let unspent = token(600);
    unspent.call("POST /v1/enroll", photo(2, 1)).refused(409, "face_mismatch");
    server.pass(Duration::from_secs(2));
    brief.call("GET /v1/whoami", ()).refused(401, "unauthorized");
    unspent.get("/v1/whoami");
    server.call("DELETE /v1/subjects/ada", ()).expect(204);
    unspent.call("POST /v1/enroll", photo(1, 2)).refused(401, "unauthorized");
}

#[test]
fn the_first_key_is_made_once_never_printed_and_replaced_on_the_host() {
    let site = Site::new().without("EIGENGATE_ADMIN_KEY");
    let stored = || std::fs::read_to_string(site.path("data/admin.key")).unwrap().trim().to_owned();
    let server = site.serve();
    let first = stored();
    assert!(server.log().contains("admin.key") && !server.log().contains(&first));
    #[cfg(unix)]
    for (name, mode) in [("data", 0o700), ("data/admin.key", 0o600)] {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&site.path(name).metadata().unwrap()) & 0o777, mode);
    }
    let server = server.restart();
    server.with_key(&first).get("/v1/keys");
    site.succeed(&["keys", "reset-admin"]);
    until("the old key ends", || server.with_key(&first).call("GET /v1/keys", ()).status == 401);
    server.with_key(&stored()).get("/v1/keys");
    let (code, said) = Site::on_sqlite().with("EIGENGATE_ADMIN_KEY", "short").run(&[]);
    assert!(code == 2 && said.contains("16 characters"), "{said}");
}

#[test]
fn only_listed_origins_may_read_replies() {
    let server = Site::new().with("EIGENGATE_CORS_ORIGINS", "https://kiosk.example/").serve();
    let allowed = |line: &str, origin: &str| {
        let answer = server
            .with_key("")
            .try_call(line, &[("origin", origin), ("access-control-request-method", "POST")], ())
            .unwrap();
        (answer.status, answer.headers.contains_key("access-control-allow-origin"))
    };
    assert_eq!(allowed("OPTIONS /v1/enroll", "https://kiosk.example"), (200, true));
    assert_eq!(allowed("POST /v1/enroll", "https://kiosk.example"), (401, true));
    assert!(!allowed("OPTIONS /v1/enroll", "https://other.example").1);
}
