//! Data folders that are damaged, full or oddly named.

use std::time::Duration;

use crate::harness::{Site, until, vector};

#[test]
fn a_database_cut_to_nothing_is_not_taken_for_a_new_site() {
    let site = Site::on_sqlite();
    site.serve().enroll("ada", vector(1, 0));
    site.succeed(&["backup", "b"]);
    site.write("data/eigengate.db", b"");
    let (code, said) = site.run(&[]);
    assert!(code == 2 && said.contains("restore a backup"), "{said}");
    site.succeed(&["restore", "b"]);
    assert_eq!(site.serve().names(), ["ada"]);
}

#[tokio::test]
async fn readiness_fails_while_the_audit_trail_is_damaged() {
    let server = Site::on_sqlite().serve();
    let mut db = server.site.sqlite().await;
    let is_ready = || server.call("GET /readyz", ()).status == 200;
    sqlx::query("ALTER TABLE events RENAME TO lost").execute(&mut db).await.unwrap();
    // Nobody need ask anything of it for it to notice.
    server.site.pass(Duration::from_secs(31));
    until("it is not ready", || !is_ready());
    sqlx::query("ALTER TABLE lost RENAME TO events").execute(&mut db).await.unwrap();
    server.enroll("ada", vector(1, 0));
    assert!(is_ready());
}

#[test]
fn any_name_can_be_a_data_folder() {
    for name in
        ["my%20data", "what?#", "file:x", "ü ñ"].into_iter().filter(|name| cfg!(unix) || !name.contains(['?', ':']))
    {
        let site = Site::on_sqlite().with("EIGENGATE_DATA", name);
        site.serve().enroll("ada", vector(1, 0));
        site.succeed(&["backup", "b%41"]);
        site.succeed(&["restore", "b%41"]);
        assert!(site.path(name).join("eigengate.db").exists());
    }
}

/// A limit on the size of files stands in for the disk, since it needs no privilege.
#[cfg(target_os = "linux")]
#[test]
fn on_a_full_disk_it_starts_and_a_backup_names_the_cause() {
    let site = Site::on_sqlite();
    site.serve().enroll("ada", vector(1, 0));
    let on_full_disk = || {
        let mut command = site.command("sh");
        command.args(["-c", "trap '' XFSZ; exec prlimit --fsize=65536: \"$@\"", "sh", env!("CARGO_BIN_EXE_eigengate")]);
        command
    };
    let server = site.serve_by(on_full_disk());
    assert_eq!(server.identify(vector(1, 1))["subject"], "ada");
    let said = String::from_utf8(on_full_disk().args(["backup", "b"]).output().unwrap().stderr).unwrap();
    assert!(said.contains("the disk is full"), "{said}");
}
