use serde_json::Value;

use crate::harness::{Site, column, photo};

#[test]
fn the_demo_needs_nothing_and_leaves_nothing() {
    let site = Site::on_sqlite();
    let said = site.succeed(&["demo"]);
    assert!(
        said.contains("drawn by code")
            && said.contains("the door opens for ada")
            && said.contains("ada: match")
            && said.contains("nobody: no match"),
        "{said}"
    );
    assert_eq!(site.path("").read_dir().unwrap().count(), 0);
}

#[test]
fn the_clients_find_the_local_key_and_exit_by_the_answer() {
    let server = Site::new().without("EIGENGATE_ADMIN_KEY").serve();
    let site = server.site.clone().with("EIGENGATE_LISTEN", &server.address);
    let files = [
        ("staff/ada/1.png", photo(1, 1)),
        ("staff/ben/photos/1.png", photo(4, 1)),
        ("staff/ben/photos/2.png", photo(2, 1)),
        ("staff/ben/photos/3.png", photo(2, 2)),
        ("staff/cho/notes.txt", vec![0]),
        ("staff/ben/.DS_Store", vec![0]),
        ("ada.png", photo(1, 2)),
    ];
    files.iter().for_each(|(name, file)| site.write(name, file));
    let (code, said) = site.run(&["enroll", "staff"]);
    assert!(
        code == 1 && said.contains("1.png") && said.contains("face_mismatch") && said.contains("people: 2"),
        "{said}"
    );
    assert!(said.contains("no photo was taken of cho"), "{said}");
    assert!(site.succeed(&["identify", "ada.png", "--top", "3.0"]).starts_with("ada: match"));
    assert_eq!(["ada", "ben", "nobody"].map(|name| site.run(&["verify", "--subject", name, "ada.png"]).0), [0, 1, 2]);
    let key = site.succeed(&["keys", "create", "--name", "front", "--role", "device"]);
    assert_eq!(site.succeed(&["verify", "--subject", "ada", "ada.png", "--key", key.trim()]), "match\n");
    assert!(site.succeed(&["keys", "list"]).lines().next().unwrap().contains("Groups"));
    let listed: Value = serde_json::from_str(&site.succeed(&["keys", "list", "--json"])).unwrap();
    site.succeed(&["keys", "revoke", &column(&listed["keys"], "id")[1]]);
    assert_eq!(site.run(&["identify", "ada.png", "--key", key.trim()]).0, 2);
    site.succeed(&["ready"]);
    assert!(site.succeed(&["completions", "bash"]).contains("reset-admin"));
}

#[test]
fn training_reads_lists_as_people_write_them_and_names_what_it_skips() {
    let site = Site::on_sqlite();
    (0..6).for_each(|person| site.write(&format!("set/p{person}/a.png"), &photo(person, 1)));
    let train = |source: &str, more: &[&str]| {
        site.run(
            &[&["train", source, "--recipe", "textbook", "--cropped", "--size", "20x20", "--out", "m", "--json"], more]
                .concat(),
        )
    };
    let id = |said: &str| serde_json::from_str::<Value>(said.lines().next().unwrap()).unwrap()["id"].take();
    site.write(
        "set/list.txt",
        "\u{feff}p0\\a.png\r\n\r\np1/a\r\n  p2\\a\r\np3/a.png\r\np4/a\r\np5/a\r\np6/absent\r\n".as_bytes(),
    );
    let (_, from_folder) = train("set", &[]);
    let (_, from_list) = train("set/list.txt", &[]);
    assert_eq!(id(&from_folder), id(&from_list));
    assert!(from_list.contains("skipped") && from_list.contains("absent"));
    let (code, said) = train("set", &["--components", "6"]);
    assert!(code == 2 && said.contains("at most 5"), "{said}");
}

/// With every component kept, PCA only turns the space, so squared distances are those of the pixels.
#[test]
fn textbook_coefficients_keep_the_distances_between_pictures() {
    let site = Site::on_sqlite();
    let pictures = [0, 1, 2, 3]
        .map(|seed| engine::imaging::Grey::from_fn(9, 7, |x, y| ((x * 37 + y * 91 + 5) * (seed + 2) % 256) as u8));
    (0..4).for_each(|n| site.write(&format!("set/{n}.png"), &pictures[n].to_png()));
    site.succeed(&["train", "set", "--recipe", "textbook", "--cropped", "--out", "m"]);
    let projected: Value = serde_json::from_str(&site.succeed(&[
        "project",
        "--model",
        "m",
        "--cropped",
        "--json",
        "set/0.png",
        "set/3.png",
    ]))
    .unwrap();
    let [a, b] = [0, 1].map(|n| serde_json::from_value::<Vec<f64>>(projected[n]["coefficients"].clone()).unwrap());
    let of_pixels: f64 =
        pictures[0].pixels().iter().zip(pictures[3].pixels()).map(|(&a, &b)| f64::from(a.abs_diff(b)).powi(2)).sum();
    assert!((a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>() / of_pixels - 1.0).abs() < 1e-3);
}

#[test]
fn a_labelled_list_is_split_alike_for_training_and_evaluation() {
    let site = Site::on_sqlite();
    let mut list = String::new();
    for (person, shot) in (0..6).flat_map(|person| (1..4).map(move |shot| (person, shot))) {
        site.write(&format!("set/{person}-{shot}.png"), &photo(person, shot));
        list += &format!("{person}-{shot}.png;{person}\r\n");
    }
    site.write("set/list.csv", list.as_bytes());
    let options = ["--recipe", "textbook", "--cropped", "--size", "20x20", "--components", "3", "--out", "m"];
    let trained = site.succeed(&[&["train", "set/list.csv", "--first", "2"][..], &options].concat());
    assert!(trained.contains("12 pictures of 6 people"), "{trained}");
    let (_, said) = site.run(&["evaluate", "set/list.csv", "--enroll", "2", "--model", "m", "--cropped"]);
    assert!(said.contains("and 6 probes") && !said.contains("warning") && said.lines().count() < 25, "{said}");
    let explored: Value = serde_json::from_str(&site.succeed(&["explore", "m", "--json"])).unwrap();
    let shares = explored["raw"]["explained_variance_ratio"].as_array().unwrap();
    assert!((0.3..0.95).contains(&shares.iter().flat_map(Value::as_f64).sum::<f64>()), "{shares:?}");
}
