use serde_json::{Value, json};

use crate::bench::{Bench, assert_close};

const CLEAN: &str =
    "kind,length,mass,hue\na,1.5,1200,0.25\na,2.5,1100,0.5\nb,4,2050,0.1\nb,3.5,1900,0.75\nc,6,1000,0.3\n";

fn explored(file: impl AsRef<[u8]>, options: &str) -> Value {
    let bench = Bench::new();
    bench.write("t.csv", file);
    bench.json(&format!("explore t.csv{options}"))
}

#[test]
fn figures_equal_those_of_scikit_learn() {
    let result = explored(CLEAN, "");
    assert_eq!(result["features"], json!(["length", "mass", "hue"]));
    assert_close(&result["raw"]["singular_values"], &[974.67944, 3.3916, 0.49876]);
    assert_close(&result["standardised"]["explained_variance_ratio"], &[0.37508, 0.33517, 0.28975]);
    assert_close(&result["standardised"]["scatter"]["x"], &[0.30486, 0.60999, -0.75836, 1.434, -1.59049]);
}

#[test]
fn only_fits_on_the_chosen_labels() {
    let without_c = CLEAN.replace("c,6,1000,0.3\n", "");
    assert_eq!(explored(CLEAN, " --only a,b --scatter 2,3"), explored(without_c, " --scatter 2,3"));
}

#[test]
fn what_spreadsheets_save_reads_as_the_clean_file() {
    let numbered =
        (0..).zip(CLEAN.lines()).map(|(n, line)| if n == 0 { format!(",{line}\n") } else { format!("{n},{line}\n") });
    let texts = [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",,\n\n"),
        CLEAN.replace(',', " "),
        format!("sep=;\n{}", CLEAN.replace(',', ";").replace('.', ",").replace("1200", "1.200")),
        CLEAN.replace("1200", "\"$1,200.00\"").replace("0.25", "25%"),
        format!("Samples of 2024,,,\n,,,\n{CLEAN}Total,17.5,7250,1.9\nSource: the lab\n"),
        numbered.collect(),
    ];
    let utf16 = format!("\u{feff}{}", CLEAN.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let essence = |result: Value| json!([result["features"], result["samples"]["labels"], result["raw"]["scatter"]]);
    let clean = essence(explored(CLEAN, ""));
    for file in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(essence(explored(&file, "")), clean, "{}", String::from_utf8_lossy(&file));
    }
}

#[test]
fn labels_and_headings_may_be_numbers() {
    let rows = String::from_iter((0..8).map(|n| format!("{}.0,{},{},{}\n", n % 2, n * n, 9 - n, n * 7 % 11)));
    assert_eq!(explored(&rows, "")["samples"]["labels"][1], "1");
    assert_eq!(explored(&rows, " --no-label --ignore 4")["features"], json!(["column 1", "column 2", "column 3"]));
    assert_eq!(
        explored(format!("2020,2021,2022,2023\n{rows}"), " --label 2023")["features"],
        json!(["2020", "2021", "2022"])
    );
}

#[test]
fn labels_stay_text() {
    let bench = Bench::new();
    bench.write("t.csv", CLEAN.replace("\na,", "\n<script>\u{1b},").replace("hue", "<script>"));
    bench.run("explore t.csv --out out");
    for file in ["out/index.html", "out/scatter-raw.svg"].map(|name| bench.text(name)) {
        assert!(file.contains("&lt;script&gt;") && !file.contains("<script") && !file.contains('\u{1b}'));
    }
}

#[test]
fn a_fault_is_named_with_its_row() {
    let bench = Bench::new();
    let check = |file: &[u8], cause: &str| {
        bench.write("t.csv", file);
        bench.refuses("explore t.csv", cause);
    };
    check(CLEAN.replace("2050", "").as_bytes(), "row 4, mass: the cell is empty");
    check(CLEAN.replace("2050", "NaN").replace('\n', "\r\n\r\n").as_bytes(), "row 7, mass: NaN is not a number");
    check(CLEAN.replace("2050", "2,050").as_bytes(), "row 4 has 5 cells");
    check(CLEAN.replace("2050", "1e30").as_bytes(), "row 4, mass: 1e30 is beyond");
    check(b"k,x,y\nros\xe9,1,2\n", "row 2 is not UTF-8");
    check(b"PK\x03\x04", "save the sheet as CSV");
    check(b"", "a table of numbers is needed");
    check(b"x;y\n1,200;3\n2,500;4\n", "row 2: 1,200 could be thousands or a fraction");
    assert_close(&bench.json("explore t.csv --decimal comma")["mean"], &[1.85, 3.5]);
}
