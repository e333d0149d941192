use std::io::Cursor;

use engine::face::{Bounds, drawn};
use engine::imaging::{DecodeError, Detail, Grey, Picture};
use engine::model::{Embedding, Framing, Model};
use engine::subspace::dot;
use image::codecs::jpeg::{JpegEncoder, PixelDensity, PixelDensityUnit};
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

/// Pillow wrote each of these from a ramp of colours.
#[test]
fn the_rarer_kinds_of_tiff_are_read() {
    let files: [&[u8]; 3] =
        [include_bytes!("tiff/palette.tif"), include_bytes!("tiff/grey-alpha.tif"), include_bytes!("tiff/jpeg.tif")];
    let ramp = Grey::from_fn(31, 24, |x, y| (0.299 * (8 * x) as f32 + 0.587 * (10 * y) as f32 + 0.114 * 128.0) as u8);
    for (number, file) in files.into_iter().enumerate() {
        let picture = Picture::decode(file, Detail::Full).unwrap();
        let errors = picture.grey().pixels().iter().zip(ramp.pixels()).map(|(a, b)| a.abs_diff(*b));
        assert_eq!(picture.size, (31, 24));
        assert!(errors.max().unwrap() < 20, "file {number}");
    }
}

fn jpeg(grey: &Grey, [width, height]: [u16; 2]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut file, 92);
    encoder.set_pixel_density(PixelDensity { density: (width, height), unit: PixelDensityUnit::PixelAspectRatio });
    encoder.encode_image(&grey.clone().into_image()).unwrap();
    file
}

fn only_face(file: &[u8], framing: Framing) -> Result<(Bounds, Embedding), DecodeError> {
    let model = Model::built_in();
    let seen = model.observe(file, framing)?;
    let faces = Vec::from_iter(seen.faces());
    assert_eq!(faces.len(), 1);
    Ok((faces[0].bounds(), faces[0].embed(&model)))
}

#[test]
fn a_squeezed_picture_gives_the_same_face_with_a_box_in_its_own_pixels() {
    let face = drawn::portrait(1, 1);
    let (square, expected) = only_face(&jpeg(&face, [1, 1]), Framing::default()).unwrap();
    for (width, shape) in [(220, [16, 11]), (160, [2, 1]), (480, [2, 3])] {
        let (found, embedding) = only_face(&jpeg(&face.resized(width, 320), shape), Framing::default()).unwrap();
        let scale = width as f32 / 320.0;
        let errors = [found.x - scale * square.x, found.width - scale * square.width, found.height - square.height];
        assert!(errors.iter().all(|error| error.abs() < 8.0), "{found:?} for {square:?}");
        assert!(dot(&embedding.coefficients, &expected.coefficients) > 0.85);
    }
}

#[test]
fn a_jpeg_that_is_cut_short_is_a_probe_only_if_its_face_is_whole() {
    let file = jpeg(&drawn::scene(640, 480, &[(1, 320.0, 200.0, 150.0)], 1), [1, 1]);
    let whole = only_face(&file, Framing::default()).unwrap();
    let cut = &file[..file.len() - 20];
    assert!(dot(&only_face(cut, Framing::default()).unwrap().1.coefficients, &whole.1.coefficients) > 0.95);
    assert_eq!(only_face(cut, Framing { thorough: true, ..Framing::default() }).err(), Some(DecodeError::cut_short()));
    for share in [3, 4, 5] {
        assert_eq!(
            only_face(&file[..file.len() * share / 10], Framing::default()).err(),
            Some(DecodeError::cut_short())
        );
    }
}
