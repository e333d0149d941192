//! Reads OFF, PLY and OBJ files. The format is told from the bytes alone.

use ply_rs_bw::parser::Parser;
use ply_rs_bw::ply::DefaultElement;

use super::{MAX_TRIANGLES, Mesh, MeshError, Point3};

pub const MAX_MESH_BYTES: usize = 100_000_000;

type Parts = (Vec<Point3>, Vec<[usize; 3]>);

impl Mesh {
    /// Polygons are cut into triangles. Colours, normals and materials are ignored.
    pub fn read(file: &[u8]) -> Result<Self, MeshError> {
        if file.len() > MAX_MESH_BYTES {
            return Err(MeshError::TooLarge);
        }
        let file = file.strip_prefix(b"\xef\xbb\xbf").unwrap_or(file);
        let (vertices, triangles) = if file.starts_with(b"ply") { ply(file)? } else { textual(file)? };
        Self::new(vertices, triangles)
    }
}

fn textual(file: &[u8]) -> Result<Parts, MeshError> {
    let text = String::from_utf8_lossy(file);
    let mut lines =
        text.lines().filter_map(|line| line.split('#').next()).map(str::trim).filter(|line| !line.is_empty());
    let header = lines.clone().next().and_then(|first| first.split_once("OFF"));
    match header.filter(|(kind, _)| kind.chars().all(|letter| "STCN".contains(letter))) {
        Some((_, counts)) => off(std::iter::once(counts).filter(|counts| !counts.is_empty()).chain(lines.skip(1))),
        None if lines.any(|line| line.starts_with("v ") || line.starts_with("v\t")) => obj(&text),
        None => Err(MeshError::NotAMesh),
    }
}

/// From the line of counts on.
fn off<'a>(mut lines: impl Iterator<Item = &'a str>) -> Result<Parts, MeshError> {
    let counts = leading(lines.next(), 2).ok_or_else(|| damaged("the counts of vertices and faces are missing"))?;
    check_counts(counts.iter().copied())?;
    let vertex = |n| leading(lines.next(), 3).ok_or_else(|| damaged(format!("vertex {n} lacks three numbers")));
    let vertices = (0..counts[0]).map(vertex).map(|xyz| Ok(Point3::from_slice(&xyz?))).collect::<Result<_, _>>()?;
    let mut triangles = Vec::new();
    for n in 0..counts[1] {
        let line = lines.next();
        let numbers = leading::<usize>(line, 1).and_then(|corners| leading(line, corners[0].checked_add(1)?));
        triangles.extend(fan(&numbers.ok_or_else(|| damaged(format!("face {n} lacks its corners")))?[1..]));
    }
    Ok((vertices, triangles))
}

fn ply(mut file: &[u8]) -> Result<Parts, MeshError> {
    let parser = Parser::<DefaultElement>::new();
    let header = parser.read_ply_header(&mut &*file).map_err(damaged)?;
    check_counts(header.elements.values().map(|element| element.count))?;
    let payload = parser.read_ply(&mut file).map_err(damaged)?.payload;
    let elements = |name: &str| payload.get(name).into_iter().flatten();
    let vertex = |element: &DefaultElement| {
        let [x, y, z] = ["x", "y", "z"].map(|axis| element.get(axis)?.to_f32_lossy());
        Some(Point3::new(x?, y?, z?))
    };
    let vertices = elements("vertex").map(vertex).collect::<Option<_>>();
    let mut triangles = Vec::new();
    for face in elements("face") {
        let corners = ["vertex_indices", "vertex_index"].iter().find_map(|&name| face.get(name)?.to_u32_list());
        let corners = corners.ok_or_else(|| damaged("a face lacks its corners"))?;
        triangles.extend(fan(&Vec::from_iter(corners.iter().map(|&index| index as usize))));
    }
    Ok((vertices.ok_or_else(|| damaged("a vertex lacks x, y or z"))?, triangles))
}

fn obj(text: &str) -> Result<Parts, MeshError> {
    check_counts([text.lines().filter(|line| line.starts_with('f')).count()])?;
    let options = tobj::LoadOptions { triangulate: true, ignore_points: true, ignore_lines: true, single_index: false };
    let no_materials = |_: &std::path::Path| Ok(Default::default());
    let (models, _) = tobj::load_obj_buf(&mut text.as_bytes(), &options, no_materials).map_err(damaged)?;
    let (mut vertices, mut triangles) = Parts::default();
    for tobj::Model { mesh, .. } in models {
        let corners = mesh.indices.as_chunks::<3>().0.iter();
        triangles.extend(corners.map(|corners| corners.map(|index| vertices.len() + index as usize)));
        vertices.extend(mesh.positions.chunks_exact(3).map(Point3::from_slice));
    }
    Ok((vertices, triangles))
}

/// Refuses a large mesh before it is parsed.
fn check_counts(counts: impl IntoIterator<Item = usize>) -> Result<(), MeshError> {
    if counts.into_iter().all(|count| count <= 3 * MAX_TRIANGLES) { Ok(()) } else { Err(MeshError::TooLarge) }
}

/// The first `count` numbers of a line.
fn leading<T: std::str::FromStr>(line: Option<&str>, count: usize) -> Option<Vec<T>> {
    let numbers: Vec<T> = line?.split_whitespace().take(count).map_while(|word| word.parse().ok()).collect();
    (numbers.len() == count).then_some(numbers)
}

fn fan(corners: &[usize]) -> impl Iterator<Item = [usize; 3]> {
    corners.windows(2).skip(1).map(|edge| [corners[0], edge[0], edge[1]])
}

fn damaged(cause: impl ToString) -> MeshError {
    MeshError::Damaged(cause.to_string())
}
