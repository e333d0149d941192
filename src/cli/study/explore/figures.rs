//! A survey's figures, as JSON and as lines.

use serde_json::{Value, json};

use engine::report::survey::{OUTLIERS, Specimen, outlier_table, variance_table};
use engine::subspace::survey::{Distance, Spectrum, Survey};

pub fn of_spectrum(spectrum: &Spectrum) -> Value {
    json!({
        "singular_values": Vec::from_iter(spectrum.singular_values()),
        "explained_variance": spectrum.variances,
        "explained_variance_ratio": Vec::from_iter(spectrum.shares()),
    })
}

/// `axes` are those of the scatter.
pub fn of_survey(survey: &Survey, specimens: &[Specimen], axes: [usize; 2]) -> Value {
    let ranked = |by: fn(&Distance) -> f32| {
        let outlier = |&n: &usize| json!({ "name": specimens[n].name, "distance": by(&survey.distances[n]) });
        Value::from_iter(survey.ranked(by).iter().take(OUTLIERS).map(outlier))
    };
    let along = |k: usize| {
        (k < survey.coefficients.nrows()).then(|| Vec::from_iter(survey.coefficients.row(k).iter().copied()))
    };
    let mut figures = of_spectrum(&survey.spectrum);
    figures["subspace"] = survey.kept.into();
    figures["outliers"] = json!({ "from": ranked(|one| one.from), "within": ranked(|one| one.within) });
    figures["scatter"] = json!({ "x": along(axes[0]), "y": along(axes[1]) });
    figures
}

/// Each sample's name and label, in the order of the scatter.
pub fn of_specimens(specimens: &[Specimen]) -> Value {
    json!({
        "names": Vec::from_iter(specimens.iter().map(|one| &one.name)),
        "labels": Vec::from_iter(specimens.iter().map(|one| &one.label)),
    })
}

pub fn lines(headline: &str, survey: &Survey, specimens: &[Specimen]) -> Vec<String> {
    let paragraphs =
        [vec![headline.into()], variance_table(&survey.spectrum).lines(), outlier_table(survey, specimens).lines()];
    paragraphs.join(&String::new())
}
