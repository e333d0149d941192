use anyhow::{Context, Result};
use serde_json::json;

use super::{Args, Explored, check_size, figures, read_at_most};
use crate::cli::output::printable;
use crate::cli::study::spreadsheet::{self, Spreadsheet};
use crate::cli::study::title;
use engine::report::Page;
use engine::subspace::survey::Survey;
use engine::subspace::{Pca, column};

pub(super) fn explore(args: &Args) -> Result<Explored> {
    let file = read_at_most(&args.input, spreadsheet::MAX_BYTES)?;
    let sheet = Spreadsheet::read(&file, &args.table).with_context(|| args.input.display().to_string())?;
    sheet.notes.iter().for_each(|note| eprintln!("{}", printable(note)));
    let chosen = args.chosen(sheet.specimens.iter().map(|specimen| specimen.label.as_str()))?;
    let specimens: Vec<_> = chosen.iter().map(|&n| sheet.specimens[n].clone()).collect();
    check_size(chosen.len(), sheet.features.len(), "use fewer rows or columns")?;
    // Centring first keeps single precision enough for large numbers that differ little.
    let values = sheet.values.select_columns(&chosen);
    let mean = values.column_mean();
    let data = values.map_with_location(|feature, _, value| (value - mean[feature]) as f32);
    let (standard_pca, standard) = Survey::fit(&data, true, args.components.map(usize::from))?;
    let (raw_pca, raw) = Survey::fit(&data, false, None)?;
    let axes = args.scatter(standard.coefficients.nrows())?;
    let labelled = sheet.label.as_ref().map_or(String::new(), |label| format!(", labelled by {label}"));
    let headline = format!("{} rows of {} numbers{labelled}.", chosen.len(), sheet.features.len());
    let mut page = Page::new(title(&args.input), &headline);
    page.scatter(&[("raw", &raw), ("standardised", &standard)], &specimens, axes)
        .spectrum("standardised", &standard.spectrum)
        .loadings("standardised", &standard_pca, &sheet.features)
        .outliers(("standardised", &standard), &specimens)
        .spectrum("raw", &raw.spectrum)
        .loadings("raw", &raw_pca, &sheet.features);
    let figures_of = |pca: &Pca, survey: &Survey| {
        let mut figures = figures::of_survey(survey, &specimens, axes);
        figures["components"] = (0..pca.variances().len()).map(|k| column(pca.components(), k)).collect();
        figures
    };
    let figures = json!({
        "features": sheet.features,
        "label": sheet.label,
        "samples": figures::of_specimens(&specimens),
        "mean": mean.as_slice(),
        "raw": figures_of(&raw_pca, &raw),
        "standardised": figures_of(&standard_pca, &standard),
    });
    Ok(Explored { page, figures, lines: figures::lines(&format!("{headline} Standardised:"), &standard, &specimens) })
}
