use anyhow::{Context, Result};
use serde_json::json;

use super::{Args, Explored, read_at_most};
use crate::cli::study::title;
use engine::report::Page;
use engine::surface::{CanonicalForm, MAX_MESH_BYTES, Mesh, Point3};

const SAMPLES: usize = 1000;

pub(super) fn explore(args: &Args) -> Result<Explored> {
    let mesh =
        Mesh::read(&read_at_most(&args.input, MAX_MESH_BYTES)?).with_context(|| args.input.display().to_string())?;
    let form = CanonicalForm::of(&mesh, args.samples.unwrap_or(SAMPLES))?;
    let vertices = mesh.vertices().len();
    let triangles = mesh.triangles().len();
    let steps = form.stress.len() - 1;
    let headline = format!(
        "{vertices} vertices and {triangles} triangles. Among {} samples, stress went from {:.4} to {:.4} in {steps} steps.",
        form.before.len(),
        form.stress[0],
        form.stress[steps]
    );
    let mut page = Page::new(title(&args.input), &headline);
    page.canonical_form(&form);
    let listed = |points: &[Point3]| Vec::from_iter(points.iter().map(|at| [at.x, at.y, at.z]));
    let figures = json!({
        "vertices": vertices,
        "triangles": triangles,
        "stress": form.stress,
        "before": listed(&form.before),
        "after": listed(&form.after),
    });
    Ok(Explored { page, figures, lines: vec![headline] })
}
