use std::io::Cursor;

use engine::face::drawn;
use engine::imaging::{Detail, Picture};
use image::codecs::webp::WebPEncoder;
use image::{ExtendedColorType, ImageBuffer, ImageEncoder, ImageFormat, Luma};

#[test]
fn grey_of_any_depth_in_a_16_bit_file_is_the_same_picture() {
    let grey = drawn::portrait(1, 1);
    for white in [1023, 4095, 16383, 65535] {
        let level = |x: u32, y: u32| Luma([(u32::from(grey.row(y as usize)[x as usize]) * white / 255) as u16]);
        let mut file = Cursor::new(Vec::new());
        ImageBuffer::from_fn(320, 320, level).write_to(&mut file, ImageFormat::Png).unwrap();
        assert!(Picture::decode(file.get_ref(), Detail::Full).unwrap().grey().pixels() == grey.pixels(), "{white}");
    }
}

#[test]
fn a_webp_is_turned_upright_with_or_without_a_prefix_to_its_exif() {
    const QUARTER_TURN: &[u8] = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    for prefix in [&b""[..], b"Exif\0\0"] {
        let mut file = Vec::new();
        let mut encoder = WebPEncoder::new_lossless(&mut file);
        encoder.set_exif_metadata([prefix, QUARTER_TURN].concat()).unwrap();
        encoder.write_image(&[0; 60 * 40], 60, 40, ExtendedColorType::L8).unwrap();
        assert_eq!(Picture::decode(&file, Detail::Full).unwrap().size, (40, 60));
    }
}
