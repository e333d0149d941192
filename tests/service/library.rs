use eigengate::model::Model;
use eigengate::{Error, Faces};

use crate::harness::{model, photo};

#[test]
fn it_enrolls_identifies_and_guards_as_the_service_does() {
    let mut faces = Faces::new(model());
    faces.enroll("ada", &photo(1, 1)).unwrap();
    assert!(matches!(faces.enroll("ada", &photo(2, 1)), Err(Error::FaceMismatch)));
    assert!(matches!(faces.enroll("twin", &photo(1, 2)), Err(Error::DuplicateFace(name)) if name == "ada"));
    assert!(matches!(faces.identify(b"words"), Err(Error::Picture(_))));
    assert_eq!([1, 4].map(|person| faces.identify(&photo(person, 2)).unwrap()), [Some("ada"), None]);
    assert!(faces.verify("ada", &photo(1, 2)).unwrap());
    faces.remove("ada");
    assert!(!faces.verify("ada", &photo(1, 2)).unwrap());
}

#[test]
fn coefficients_of_any_length_or_value_match_nobody_and_cause_no_panic() {
    use eigengate::gallery::{Gallery, Outcome, Policy};
    let mut gallery = Gallery::new(&Model::built_in());
    gallery.add("ada", &vec![0.0625; 256].into());
    for coefficients in [Vec::new(), vec![1.0; 3], vec![f32::NAN; 256], vec![f32::INFINITY; 256]] {
        let odd = coefficients.into();
        assert!(!gallery.add("ben", &odd));
        assert_eq!(gallery.identify(&odd, usize::MAX, &Policy::default()).outcome, Outcome::NoMatch);
        assert!(gallery.verify(&"ada", &odd, &Policy::default()).is_none());
        assert!(!gallery.compare(&odd, &odd, &Policy::default()).is_match());
    }
}
