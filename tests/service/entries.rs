//! Who came in.

use std::time::Duration;

use jiff::ToSpan;
use jiff::tz::TimeZone;
use serde_json::json;

use crate::harness::{Server, column, photo};

fn text(server: &Server, path: &str) -> String {
    String::from_utf8(server.call(&format!("GET {path}"), ()).bytes).unwrap()
}

#[test]
fn the_report_gives_each_days_first_and_last_entry_on_the_sites_clock() {
    let server = Server::start();
    server.call("PATCH /v1/site", json!({"time_zone": "Asia/Tokyo"})).expect(200);
    server.enroll("ada", photo(1, 1));
    server.enroll("ben", photo(2, 1));
    server.call("PATCH /v1/subjects/ada", json!({"display_name": "=Ada()", "external_id": "007"})).expect(200);
    let [front, back] = ["front", "back"].map(|door| {
        server.call(&format!("PUT /v1/doors/{door}"), ()).expect(201);
        server.as_role("device", json!({"door": door}))
    });
    let day =
        server.site.now().to_zoned(TimeZone::get("Asia/Tokyo").unwrap()).tomorrow().unwrap().start_of_day().unwrap();
    for (hour, device, name, person) in
        [(1, &front, "ada", 1), (8, &back, "ben", 2), (23, &back, "ada", 1), (25, &front, "ada", 1)]
    {
        server.pass(server.site.now().duration_until(day.timestamp() + hour.hours() + 1.minute()).unsigned_abs());
        assert_eq!(device.verify(name, photo(person, 2)).expect(200)["match"], true);
    }
    server.call("DELETE /v1/subjects/ben", ()).expect(204);
    let date = day.date();
    let sheet = text(&server, &format!("/v1/entries.csv?from={date}&until={date}"));
    let rows = Vec::from_iter(sheet.lines().skip(1).map(|line| Vec::from_iter(line.split(','))));
    assert_eq!(rows.len(), 2, "{sheet}");
    assert_eq!(rows[0][..4], [&date.to_string(), "'=Ada()", "'007", "back; front"]);
    assert_eq!([&rows[0][4][..5], &rows[0][5][..5], rows[0][6], rows[0][7]], ["01:01", "23:01", "2", "Asia/Tokyo"]);
    assert_eq!(rows[1][1], "Erased person");
    assert_eq!(column(&server.get("/v1/entries?by=door")["rows"], "subject"), ["", "ada", "ada", "ada"]);
    assert_eq!(
        server.get(&format!("/v1/audit?action=door&from={date}&until={date}"))["entries"].as_array().unwrap().len(),
        3
    );
    assert!(text(&server, "/v1/audit.csv?action=door").contains("'=Ada(),'007,device,front"));

    server.pass(Duration::from_hours(24 * 62));
    let site = server.site.clone().with("EIGENGATE_LISTEN", &server.address);
    let printed = site.succeed(&["entries", "--subject", "ada", "--door", "back"]);
    assert!(printed.contains("23:01  23:01") && printed.contains("Asia/Tokyo"), "{printed}");
}

#[test]
fn a_revoked_key_keeps_its_name_and_a_change_says_which_key() {
    let server = Server::start();
    let key = server.call("POST /v1/keys", json!({"name": "Back door", "role": "device"})).expect(201);
    server.with_key(key["key"].as_str().unwrap()).identify(photo(1, 1));
    server.call(&format!("DELETE /v1/keys/{}", key["id"].as_str().unwrap()), ()).expect(204);
    let server = server.restart();
    assert_eq!(column(&server.get("/v1/keys")["revoked"], "name"), ["Back door"]);
    assert_eq!(server.get("/v1/audit?action=identify")["entries"][0]["key_name"], "Back door");
    assert_eq!(server.get("/v1/audit?action=key.revoke")["entries"][0]["changed_key"], "Back door");
}
