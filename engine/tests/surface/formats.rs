use engine::surface::{CanonicalForm, Mesh, MeshError};
use rand::{RngExt, SeedableRng, rngs::SmallRng};

const CORNERS: &str = "0 0 0\n1 0 0\n1 1 0\n0 1 0.5\n";

fn off() -> Vec<u8> {
    format!("# a square\nOFF\n4 1 0\n\n{CORNERS}4 0 1 2 3 255 0 0\n").into()
}

fn obj() -> Vec<u8> {
    let vertices: String = CORNERS.lines().map(|line| format!("v {line}\n")).collect();
    format!("mtllib absent.mtl\n{vertices}vn 0 0 1\nf 1//1 2//1 3//1 -1//1\n").into()
}

fn ply(format: &str, body: &[u8]) -> Vec<u8> {
    let vertex = "element vertex 4\nproperty float x\nproperty float y\nproperty float z";
    let face = "element face 1\nproperty list uchar int vertex_indices";
    [format!("ply\nformat {format} 1.0\n{vertex}\n{face}\nend_header\n").as_bytes(), body].concat()
}

fn squares() -> [Vec<u8>; 4] {
    let numbers = CORNERS.split_whitespace().flat_map(|word| word.parse::<f32>().unwrap().to_le_bytes());
    let binary: Vec<_> = numbers.chain([4]).chain((0..4).flat_map(i32::to_le_bytes)).collect();
    [off(), obj(), ply("ascii", format!("{CORNERS}4 0 1 2 3\n").as_bytes()), ply("binary_little_endian", &binary)]
}

#[test]
fn every_format_gives_the_same_mesh() {
    let windows = [b"\xef\xbb\xbf", String::from_utf8(off()).unwrap().replace('\n', "\r\n").as_bytes()].concat();
    let expected = Mesh::read(&windows).unwrap();
    assert_eq!((expected.vertices().len(), expected.triangles()), (4, &[[0, 1, 2], [0, 2, 3]][..]));
    squares().iter().for_each(|file| assert_eq!(Mesh::read(file).as_ref(), Ok(&expected)));
}

#[test]
fn faults_are_named() {
    let check = |file: &str, cause: &str| {
        let message = Mesh::read(file.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(cause), "{file}: {message}");
    };
    check("", "not a mesh");
    check("name,age\nAda,36\n", "not a mesh");
    check("OFF\n", "counts");
    check("OFF 4 1 0\n0 0 0\n", "vertex 1");
    check(&format!("OFF 4 2 0\n{CORNERS}3 0 1 2\n"), "face 1");
    check(&format!("OFF 4 1 0\n{CORNERS}3 0 1 9\n"), "vertex 9");
    check("OFF 3 1 0\n0 0 0\n1 nan 0\n0 1 0\n3 0 1 2\n", "not a number");
    check(&format!("OFF 4 0 0\n{CORNERS}"), "no triangles");
    check("v 0 0 0\nf 1 2 3\n", "damaged");
    assert_eq!(Mesh::read(b"OFF 4000000000 1 0\n"), Err(MeshError::TooLarge));
    assert!(matches!(Mesh::read(&ply("binary_little_endian", &[0; 20])), Err(MeshError::Damaged(_))));
}

#[test]
fn damage_never_panics() {
    let mut rng = SmallRng::seed_from_u64(1);
    for mut file in std::iter::repeat_n(squares(), 500).flatten() {
        let at = rng.random_range(0..file.len());
        match rng.random_range(0..3) {
            0 => file.truncate(at),
            1 => file[at] = rng.random(),
            _ => file[at] = b"0123456789- \n"[rng.random_range(0..13)],
        }
        if let Ok(form) = Mesh::read(&file).and_then(|mesh| CanonicalForm::of(&mesh, 4)) {
            assert!(form.stress.iter().all(|stress| stress.is_finite()));
        }
    }
}
