use engine::surface::{CanonicalForm, Geodesics, Host, Mesh, MeshError, Point3, shape_distance};

use crate::shapes::{rolled, sheet, sphere};

/// The greatest error, as a share of the true distance.
fn worst_error(mesh: &Mesh, source: usize, truth: impl Fn(&Point3, &Point3) -> f32) -> f32 {
    let found = Geodesics::new(mesh).from(source);
    let from = mesh.vertices()[source];
    let others = mesh.vertices().iter().zip(found).filter(|(to, _)| **to != from);
    others.map(|(to, found)| (found / truth(&from, to) - 1.0).abs()).fold(0.0, f32::max)
}

#[test]
fn on_a_plane_they_are_straight() {
    let square = sheet(21, |u, v| [u, v, 0.0]);
    let obtuse = sheet(21, |u, v| [u - 0.4 * v, v, 0.0]);
    for source in [0, 20, 220, 333] {
        for (mesh, most) in [(&square, 0.002), (&obtuse, 0.02)] {
            let error = worst_error(mesh, source, |a, b| (a - b).norm());
            assert!(error < most, "{error} from {source}");
        }
    }
}

#[test]
fn on_a_sphere_they_are_arcs() {
    for source in [0, 100, 777] {
        let error = worst_error(&sphere(), source, |a, b| a.coords.angle(&b.coords));
        assert!(error < 0.03, "{error} from {source}");
    }
}

#[test]
fn samples_spread_over_the_largest_piece() {
    let large = sheet(11, |u, v| [u, v, 0.0]);
    let stray = [[5.0, 0.0, 0.0], [6.0, 0.0, 0.0], [5.0, 1.0, 0.0]].map(Point3::from);
    let mesh =
        Mesh::new([large.vertices(), &stray].concat(), [large.triangles(), &[[121, 122, 123]]].concat()).unwrap();
    let geodesics = Geodesics::new(&mesh);
    assert_eq!(geodesics.from(0)[122], f32::INFINITY);
    assert_eq!(geodesics.farthest_samples(500).vertices.len(), 121);
    let few = geodesics.farthest_samples(5).distances;
    assert!(few.iter().all(|&distance| distance == 0.0 || distance > 0.45));
    assert_eq!(Host::new(mesh).err(), Some(MeshError::NoHost));
}

#[test]
fn bendings_share_a_canonical_form() {
    let [flat, bent] = [0.01, 4.0].map(|angle| CanonicalForm::of(&rolled(25, angle), 150).unwrap());
    assert!(shape_distance(&flat.after, &bent.after) < 0.2 * shape_distance(&flat.before, &bent.before));
}

#[test]
fn stress_falls_and_never_rises() {
    let stress = CanonicalForm::of(&sphere(), 80).unwrap().stress;
    assert!(stress.is_sorted_by(|before, after| after <= before) && stress[stress.len() - 1] < 0.95 * stress[0]);
    assert_eq!(CanonicalForm::of(&sphere(), 2001).err(), Some(MeshError::SampleCount));
}

#[test]
fn part_of_a_sheet_fits_on_its_bending_but_not_on_a_dome() {
    let part = sheet(12, |u, v| [1.2 * u - 0.6, 0.7 * v + 0.15, 0.0]);
    let samples = Geodesics::new(&part).farthest_samples(20);
    let starts: Vec<_> = samples.vertices.iter().map(|&vertex| part.vertices()[vertex]).collect();
    let dome = sheet(20, |u, v| [2.0 * u - 1.0, v, 0.8 * (-16.0 * (u - 0.5).powi(2) - 9.0 * (v - 0.5).powi(2)).exp()]);
    let [bent, dome] = [rolled(20, 2.5), dome].map(|mesh| Host::new(mesh).unwrap().place(&starts, &samples.distances));
    assert!(bent.stress < 0.006 && dome.stress > 4.0 * bent.stress, "{} and {}", bent.stress, dome.stress);
    assert!(bent.places.iter().all(|(_, shares)| shares.min() >= 0.0 && (shares.sum() - 1.0).abs() < 1e-5));
}
