//! Components as pictures: alone, walked along, and added up.

use image::DynamicImage;

use super::axis::rounded;
use super::survey::{MEASURES, OUTLIERS, Specimen};
use super::tile::{self, Strip, Tile};
use super::{Canvas, Page};
use crate::model::Likeness;
use crate::subspace::survey::Survey;
use crate::subspace::{Matrix, Pca, column};

/// Components that are shown beside a mean.
const SHOWN: usize = 9;
/// The stops of a walk, in standard deviations.
const STOPS: [f32; 5] = [-3.0, -1.5, 0.0, 1.5, 3.0];
const REBUILT_SAMPLES: usize = 4;

/// A mean picture and the ways in which it varies.
pub struct Modes {
    canvas: Canvas,
    mean: Vec<f32>,
    /// The change for each unit of a coefficient, one in each column.
    axes: Matrix,
    variances: Vec<f32>,
}

/// Which components to show. They count from 0, and any that do not exist are passed over.
pub struct Choices {
    pub walks: Vec<usize>,
    /// Rebuilds from this many leading components.
    pub counts: Vec<usize>,
    /// Rebuilds from these components alone.
    pub chosen: Vec<usize>,
}

impl Modes {
    /// The PCA must be plain: neither standardised nor whitened.
    pub fn of(pca: &Pca, canvas: Canvas) -> Self {
        Self { canvas, mean: pca.mean().into(), axes: pca.components().clone(), variances: pca.variances().into() }
    }

    pub fn of_model(likeness: &Likeness) -> Self {
        let map = &likeness.map;
        Self {
            canvas: Canvas { size: likeness.size, is_colour: false },
            mean: map.apply(&vec![0.0; map.inputs()]),
            axes: Matrix::from_row_iterator(
                map.outputs(),
                map.inputs(),
                (0..map.outputs()).flat_map(|n| map.weights(n)),
            ),
            variances: likeness.variances[..map.inputs()].into(),
        }
    }

    pub fn count(&self) -> usize {
        self.variances.len()
    }

    /// The mean plus these amounts of these components.
    pub(super) fn levels(&self, terms: impl IntoIterator<Item = (usize, f32)>) -> Vec<f32> {
        let mut levels = self.mean.clone();
        for (k, amount) in terms.into_iter().filter(|&(k, _)| k < self.count()) {
            levels.iter_mut().zip(column(&self.axes, k)).for_each(|(level, step)| *level += amount * step);
        }
        levels
    }

    pub(super) fn picture(&self, terms: impl IntoIterator<Item = (usize, f32)>) -> DynamicImage {
        self.canvas.picture(&self.levels(terms))
    }

    fn strip(&self, label: &str, most: usize) -> Strip {
        let component =
            |k: usize| Tile::new((k + 1).to_string(), self.canvas.picture(&tile::signed(column(&self.axes, k))));
        Strip::new(
            label,
            [Tile::new("Mean", self.picture([]))].into_iter().chain((0..self.count().min(most)).map(component)),
        )
    }
}

/// Pictures from the mean along one component, both ways. `draw` takes the coefficient.
pub(super) fn walk(label: String, variance: f32, draw: impl Fn(f32) -> DynamicImage) -> Strip {
    let caption = |stop: f32| if stop == 0.0 { "Mean".into() } else { format!("{stop:+}σ") };
    Strip::new(label, STOPS.map(|stop| Tile::new(caption(stop), draw(stop * variance.sqrt()))))
}

impl Page {
    pub fn components(&mut self, modes: &Modes, choices: &Choices) -> &mut Self {
        let along = |&k: &usize| {
            Some(walk(format!("Component {}", k + 1), *modes.variances.get(k)?, |amount| modes.picture([(k, amount)])))
        };
        self.section("Mean and components", "In a component, mid-grey is zero.")
            .sheet("Components", [modes.strip("", 2 * SHOWN + 1)])
            .section("Walks", "From the mean along one component, in standard deviations.")
            .sheet("Walks", choices.walks.iter().filter_map(along))
    }

    pub fn groups(&mut self, groups: &[(String, Modes)]) -> &mut Self {
        self.section("By folder", "Each folder's own mean and components.")
            .sheet("By folder", groups.iter().map(|(label, modes)| modes.strip(label, SHOWN)))
    }

    /// Rebuilds a few samples, spread through the survey. `original` draws one.
    pub fn rebuilds(
        &mut self,
        modes: &Modes,
        choices: &Choices,
        survey: &Survey,
        specimens: &[Specimen],
        original: impl Fn(usize) -> DynamicImage,
    ) -> &mut Self {
        let strip = |n: usize| {
            let from = |caption: String, components: &[usize]| {
                let known = components.iter().filter_map(|&k| Some((k, *column(&survey.coefficients, n).get(k)?)));
                Tile::new(caption, modes.picture(known))
            };
            let counts = choices.counts.iter().filter(|&&count| count <= modes.count());
            let leading = counts.map(|&count| from(format!("First {count}"), &Vec::from_iter(0..count)));
            let numbers: Vec<_> = choices.chosen.iter().map(|k| (k + 1).to_string()).collect();
            let chosen = (!numbers.is_empty()).then(|| from(format!("Only {}", numbers.join(", ")), &choices.chosen));
            Strip::new(
                &specimens[n].name,
                [Tile::new("Original", original(n))].into_iter().chain(leading).chain(chosen),
            )
        };
        let spread = (0..specimens.len()).step_by(specimens.len().div_ceil(REBUILT_SAMPLES));
        self.section("Reconstructions", "The mean, plus a picture's own amount of each component.")
            .sheet("Reconstructions", spread.map(strip))
    }

    pub fn outlier_pictures(
        &mut self,
        survey: &Survey,
        specimens: &[Specimen],
        original: impl Fn(usize) -> DynamicImage,
    ) -> &mut Self {
        let strips = MEASURES.map(|(title, by)| {
            let tile = |n: usize| {
                Tile::new(
                    format!("{}\n{}", specimens[n].name, rounded(by(&survey.distances[n]).into(), 3)),
                    original(n),
                )
            };
            Strip::new(title, survey.ranked(by).into_iter().take(OUTLIERS).map(tile))
        });
        self.sheet("Outliers", strips)
    }
}
