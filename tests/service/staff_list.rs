use std::io::{Cursor, Write};

use serde_json::{Value, json};

use crate::harness::{Server, Site, column, photo, vector};

const CLEAN: &str = "Employee ID,Name,Department,Start date,End date
007,Émile Zola,\"Sales, EMEA\",2020-03-04,2099-01-31
12,John Smith,Lab,2021-12-25,
13,John Smith,Lab,,
";

fn import(server: &Server, file: impl AsRef<[u8]>, mut options: Value) -> Value {
    options["file"] = base64_simd::STANDARD.encode_to_string(file).into();
    server.call("POST /v1/import", options).expect(200)
}

fn apply(server: &Server, file: impl AsRef<[u8]>) -> String {
    column(&import(server, file, json!({"apply": true}))["people"], "effect").join(" ")
}

/// One sheet, whose ids are numbers shown as `000`, and whose dates are counts of days.
fn workbook() -> Vec<u8> {
    let text = |cell: &str, text: &str| format!(r#"<c r="{cell}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    let number = |cell: &str, style: u8, value: u32| format!(r#"<c r="{cell}" s="{style}"><v>{value}</v></c>"#);
    let headings = [("B3", "Staff no."), ("C3", "Full name"), ("D3", "Team"), ("E3", "From"), ("F3", "Until")];
    let rows = [
        text("B1", "Staff, January"),
        headings.map(|(cell, heading)| text(cell, heading)).concat(),
        [
            number("B4", 1, 7),
            text("C4", "Émile Zola"),
            text("D4", "Sales, EMEA"),
            number("E4", 2, 43894),
            number("F4", 2, 72716),
        ]
        .concat(),
        [number("B5", 0, 12), text("C5", "John Smith"), text("D5", "Lab"), number("E5", 2, 44555)].concat(),
        [number("B7", 0, 13), text("C7", "John Smith"), text("D7", "Lab")].concat(),
    ];
    let sheet = format!("<worksheet><sheetData><row>{}</row></sheetData></worksheet>", rows.join("</row><row>"));
    let relation = |kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationships><Relationship Id="one" Type="{kind}" Target="{target}"/></Relationships>"#)
    };
    let styles = r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="000"/></numFmts>
        <cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="14"/></cellXfs></styleSheet>"#;
    let parts = [
        ("_rels/.rels", relation("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", relation("worksheet", "sheet.xml")),
        ("xl/workbook.xml", r#"<workbook><sheets><sheet name="Staff" r:id="one"/></sheets></workbook>"#.into()),
        ("xl/styles.xml", styles.into()),
        ("xl/sheet.xml", sheet),
    ];
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, part) in parts {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(part.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_preview_changes_nothing_and_neither_does_the_same_list_however_it_is_saved() {
    let server = Server::start();
    server.call("PATCH /v1/site", json!({"time_zone": "Europe/Berlin"})).expect(200);
    assert_eq!(column(&import(&server, CLEAN, json!({}))["people"], "effect"), ["added"; 3]);
    assert!(server.names().is_empty());
    assert_eq!(apply(&server, CLEAN), "added added added");
    assert_eq!(server.names(), ["Émile Zola", "John Smith", "John Smith (13)"]);
    let emile = server.get("/v1/subjects?search=007")["subjects"][0].take();
    assert_eq!(
        ["external_id", "groups", "valid_from", "valid_until"].map(|field| emile[field].clone()),
        [json!("007"), json!(["Sales, EMEA"]), json!("2020-03-03T23:00:00Z"), json!("2099-01-31T23:00:00Z")]
    );
    let entries = server.get("/v1/audit")["entries"].take();
    let others = [
        "\u{feff}Staff list;;;;;\r\n;;;;;\r\nPersonalnummer;Name;Vorname;Abteilung;Eintritt;Austritt\r\n\
         007; Zola ;E\u{301}mile;Sales, EMEA;04.03.2020;31.01.2099\r\n\r\n12;Smith;John;Lab;25.12.21;31.12.9999\r\n\
         13;Smith;John;Lab;;-\r\nTotal: 3;;;;;\r\n",
        "sep=\t\nid\tname\tdept\tstart\tend\n'007\tÉmile  Zola\tSales, EMEA\t3/4/2020\t1/31/2099 12:00:00 AM\n\
         12\tJohn Smith\tLab\tDec 25, 2021\tN/A\nid\tname\tdept\tstart\tend\n13\tJohn Smith\tLab\n",
        "ID,Name,Team,From,Until\r7,Émile Zola,\"Sales, EMEA\",4-Mar-20,31/01/2099\r12,John Smith,Lab,44555,\r13,John Smith,Lab,,",
    ];
    for file in others.map(Vec::from).into_iter().chain([CLEAN.into(), workbook()]) {
        assert_eq!(apply(&server, &file), "unchanged unchanged unchanged", "{}", String::from_utf8_lossy(&file));
    }
    assert_eq!(server.get("/v1/audit")["entries"], entries);
    assert_eq!(import(&Server::start(), workbook(), json!({}))["people"][0]["external_id"], "007");
}

#[test]
fn leavers_are_disabled_and_come_back_but_an_admins_word_holds() {
    let server = Server::start();
    server.enroll("ada", vector(1, 0));
    server.enroll("cleaner", vector(2, 0));
    let all = "id,name,status\n1,Ada,active\n2,Ben,Active\n3,Cho,\n4,Dan,terminated";
    assert_eq!(apply(&server, all), "changed added added skipped");
    server.call("PATCH /v1/subjects/Cho", json!({"disabled": true})).expect(200);
    assert_eq!(column(&import(&server, "id,name\n2,Ben", json!({"partial": true}))["people"], "effect"), ["unchanged"]);
    assert_eq!(apply(&server, "id,name,status\n2,Ben,left"), "disabled disabled");
    assert_eq!(["not_allowed", "match"], [1, 2].map(|person| server.identify(vector(person, 1))["reason"].take()));
    assert_eq!(apply(&server, all), "changed changed unchanged skipped");
    assert_eq!(column(&server.get("/v1/subjects?state=disabled")["subjects"], "subject"), ["Cho"]);
    assert_eq!(server.identify(vector(1, 1))["subject"], "ada");
}

#[test]
fn what_is_unclear_is_named_and_nothing_is_imported() {
    let server = Server::start();
    server.enroll("Kim", vector(1, 0));
    for (list, named) in [
        ("id,name,end\n1,Ada,\n2,Ben,03/04/2027", "row 3: 03/04/2027 could be 3 April 2027 or 4 March 2027"),
        ("id,name,end\n1,Ada,31/02/2027", "row 2: 31/02/2027 is not a date"),
        ("id,name\n1,Ada\n1,Ben", "row 3: the id 1 is also in row 2"),
        ("name\nAda\nada", "add a column of ids"),
        ("id,name\n1,Kim\n2,Kim", "not clear which is enrolled"),
        ("id,name\n1,Lovelace, Ada\n2,Ben", "row 2: it has more cells"),
        ("id,name\n1.2E+17,Ada", "rounded the id"),
        ("id,name,status\n1,Ada,maybe", "the status maybe"),
        ("Badge,Who\n1,Ada", "no column is known to hold the names"),
        ("id,name\n", "nobody in it"),
    ] {
        let request = json!({"file": base64_simd::STANDARD.encode_to_string(list), "apply": true});
        let refusal = server.call("POST /v1/import", request).refused(400, "invalid_request");
        assert!(refusal["detail"].as_str().unwrap().contains(named), "{refusal}");
    }
    assert_eq!(server.names(), ["Kim"]);
    let chosen = json!({"columns": {"external_id": "badge", "name": "2"}, "dates": "day_first"});
    let changes = import(&server, "Badge,Who,end\n1,Ada,03/04/2027", chosen)["people"][0]["changes"].take();
    assert_eq!(changes, json!(["id: 1", "last day: 3 Apr 2027"]));
}

#[test]
fn photos_are_matched_by_id_or_name_and_never_guessed() {
    let paths = [
        "007.jpg",
        "Zola, Emile/photos/12.jpg",
        "emile_zola (2).png",
        "12/1.jpg",
        "john-smith-13.jpg",
        "John Smith.jpg",
        "7.jpg",
    ];
    let preview = import(&Server::start(), CLEAN, json!({"photos": paths}));
    let photos = [0, 1, 2].map(|place| preview["people"][place]["photos"].clone());
    assert_eq!(photos, [json!(paths[..3]), json!([paths[3]]), json!([paths[4]])]);
    assert_eq!(preview["unmatched_photos"], json!(paths[5..]));
}

#[test]
fn the_command_line_imports_lists_and_changes() {
    let server = Site::new().serve();
    let site = server.site.clone().with("EIGENGATE_LISTEN", &server.address);
    site.write("staff.csv", CLEAN.as_bytes());
    site.write("photos/007.jfif", &photo(1, 1));
    site.write("photos/12/scan.pdf", b"%PDF-1.4");
    let preview = site.succeed(&["import", "staff.csv", "--photos", "photos"]);
    assert!(preview.contains("added: 3") && preview.contains("no photo: John Smith (13)"), "{preview}");
    let (code, said) = site.run(&["import", "staff.csv", "--photos", "photos", "--apply"]);
    assert!(code == 1 && said.contains("scan.pdf") && said.contains("no photo: John Smith\n"), "{said}");
    assert_eq!(server.identify(photo(1, 2))["subject"], "Émile Zola");
    site.succeed(&["people", "change", "John Smith", "--disable", "--add-group", "Night"]);
    let listed = site.succeed(&["people", "list", "--state", "disabled"]);
    assert!(listed.starts_with("Subject") && listed.ends_with("disabled  Lab; Night\n"), "{listed}");
}
