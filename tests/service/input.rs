use std::io::Cursor;

use engine::face::drawn;
use image::{DynamicImage, ImageEncoder, ImageFormat};
use serde_json::json;

use crate::harness::{Server, photo};

fn saved(image: &DynamicImage, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, format).unwrap();
    file.into_inner()
}

fn face() -> DynamicImage {
    DynamicImage::from(drawn::portrait(1, 2).into_image()).into_rgb8().into()
}

/// Stored a quarter turn anticlockwise, with the EXIF tag that says so.
fn sideways(mut encoder: impl ImageEncoder) {
    encoder.set_exif_metadata(b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0".to_vec()).unwrap();
    face().rotate270().write_with_encoder(encoder).unwrap();
}

/// As cameras stream it: with the standard Huffman tables left out.
fn without_tables(mut jpeg: Vec<u8>) -> Vec<u8> {
    while let Some(start) = memchr::memmem::find(&jpeg, b"\xff\xc4") {
        jpeg.drain(start..start + 2 + usize::from(u16::from_be_bytes([jpeg[start + 2], jpeg[start + 3]])));
    }
    jpeg
}

#[test]
fn every_ordinary_form_is_the_same_person() {
    use ImageFormat::{Bmp, Gif, Jpeg, Png, Pnm, Tga, Tiff, WebP};
    let server = Server::start();
    server.enroll("ada", photo(1, 1));
    let jpeg = saved(&face(), Jpeg);
    let mut turned = [Vec::new(), Vec::new(), Vec::new()];
    sideways(image::codecs::jpeg::JpegEncoder::new(&mut turned[0]));
    sideways(image::codecs::png::PngEncoder::new(&mut turned[1]));
    sideways(image::codecs::webp::WebPEncoder::new_lossless(&mut turned[2]));
    let text = base64_simd::STANDARD.encode_to_string(&jpeg);
    let in_lines = text.as_bytes().chunks(76).map(String::from_utf8_lossy).collect::<Vec<_>>().join("\r\n");
    let large = face().resize(2400, 2400, image::imageops::FilterType::Triangle);
    let forms =
        [Png, WebP, Bmp, Tiff, Gif, Tga, Pnm].map(|format| saved(&face(), format)).into_iter().chain(turned).chain([
            saved(&face().into_luma16().into(), Png),
            saved(&face().into_rgba8().into(), Png),
            saved(&large, Jpeg),
            without_tables(jpeg.clone()),
            [&jpeg[..], &[0; 999]].concat(),
            json!({"image": format!("data:image/jpeg;base64,{text}")}).to_string().into(),
            json!({"images": [in_lines], "top": 1, "cropped": false}).to_string().into(),
            format!("\u{feff} {}", json!({"image": base64_simd::URL_SAFE_NO_PAD.encode_to_string(&jpeg)})).into(),
        ]);
    for (index, form) in forms.enumerate() {
        assert_eq!(server.identify(form)["subject"], "ada", "form {index}");
    }
    let head = b"--edge\r\nContent-Disposition: form-data; name=\"subject\"\r\n\r\nada\r\n--edge\r\nContent-Disposition: form-data; name=\"image\"; filename=\"a\"\r\n\r\n";
    let parts = server.try_call(
        "POST /v1/verify",
        &[("content-type", "multipart/form-data; boundary=edge")],
        [head, &jpeg[..], b"\r\n--edge--\r\n"].concat(),
    );
    assert_eq!(parts.unwrap().expect(200)["match"], true);
}

#[test]
fn bad_bodies_get_a_problem_that_names_the_cause_and_store_nothing() {
    let server = Server::start();
    let jpeg = saved(&face(), ImageFormat::Jpeg);
    let png = photo(1, 1);
    let mut huge = jpeg.clone();
    huge[memchr::memmem::find(&jpeg, b"\xff\xc0").unwrap() + 5..][..4].fill(0x75);
    let cases: [(Vec<u8>, u16, &str); 12] = [
        (Vec::new(), 400, "no_picture"),
        (b"{}".into(), 400, "no_picture"),
        (b"just some words".into(), 400, "not_a_picture"),
        (jpeg[..jpeg.len() / 2].into(), 400, "damaged_picture"),
        ([&jpeg[..jpeg.len() / 2], b"\xff\xd9"].concat(), 400, "damaged_picture"),
        (png[..png.len() / 2].into(), 400, "damaged_picture"),
        (huge, 413, "picture_too_large"),
        (vec![1; 25_000_001], 413, "picture_too_large"),
        (b"\0\0\0\x1cftypavif\0\0\0\0".into(), 415, "unsupported_format"),
        (json!({"image": "http://camera/a.jpg"}).to_string().into(), 400, "invalid_request"),
        (json!({"images": vec!["AAAA"; 33]}).to_string().into(), 413, "too_many_pictures"),
        (format!("{{\"image\": {}", "[".repeat(100_000)).into(), 400, "invalid_request"),
    ];
    for (body, status, code) in cases {
        server.call("POST /v1/enroll?subject=ada", body).refused(status, code);
    }
    assert!(server.names().is_empty());
}

#[test]
fn a_misspelt_option_or_unknown_collection_is_an_error() {
    let server = Server::start();
    for line in [
        "POST /v1/identify?croped=true",
        "POST /v1/identify?top=0",
        "POST /v1/identify?top=1&top=2",
        "POST /v1/detect?min_face=x",
        "POST /v1/verify",
    ] {
        server.call(line, photo(1, 1)).refused(400, "invalid_request");
    }
    server.call("GET /v1/keys?limit=1", ()).refused(400, "invalid_request");
    server.call("PUT /v1/collections/a", json!({"treshold": 1})).refused(400, "invalid_request");
    server.call("POST /v1/identify?collection=absent", photo(1, 1)).refused(404, "not_found");
    server.call("GET /v1/identify", ()).refused(405, "method_not_allowed");
}

#[test]
fn the_checked_in_description_is_the_served_one_and_its_page_loads_nothing_from_outside() {
    let server = Server::start();
    let served = String::from_utf8(server.call("GET /openapi.yaml", ()).bytes).unwrap();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/openapi.yaml");
    if std::env::var_os("UPDATE_OPENAPI").is_some() {
        std::fs::write(path, &served).unwrap();
    }
    assert!(
        served == std::fs::read_to_string(path).unwrap(),
        "run UPDATE_OPENAPI=1 cargo test --test service description"
    );
    let page = String::from_utf8(server.with_key("").call("GET /docs", ()).bytes).unwrap();
    let assets: Vec<_> = page.split('"').filter(|text| text.starts_with("docs/")).collect();
    assert!(assets.len() == 4 && !page.contains("//"));
    assets.iter().for_each(|asset| drop(server.get(&format!("/{asset}"))));
}
