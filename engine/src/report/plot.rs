//! Plots as SVG. They have no background and use only middle tones, so they suit light and dark pages.

use std::collections::HashSet;

use plotters::coord::Shift;
use plotters::prelude::*;

use super::axis::Axis;

const WIDTH: u32 = 560;
const HEIGHT: u32 = 340;
const INK: RGBColor = RGBColor(122, 128, 138);
/// The first two stay apart in every kind of colour blindness.
const COLOURS: [RGBColor; 8] = [
    RGBColor(46, 134, 222),
    RGBColor(224, 118, 24),
    RGBColor(26, 160, 112),
    RGBColor(204, 84, 160),
    RGBColor(138, 108, 230),
    RGBColor(176, 150, 20),
    RGBColor(222, 70, 70),
    RGBColor(30, 166, 186),
];
/// Beyond this many names, a legend says less than it hides.
const LEGEND_NAMES: usize = 2 * COLOURS.len();

type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Line,
    Dots,
    /// A line, filled down to zero.
    Area,
}

pub struct Plot {
    pub(super) title: String,
    x: Axis,
    y: Axis,
    series: Vec<Series>,
    rule: Option<(String, f64)>,
}

struct Series {
    name: String,
    mark: Mark,
    places: Vec<(f64, f64)>,
}

impl Plot {
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self { title: title.into(), x, y, series: Vec::new(), rule: None }
    }

    /// Adds a series in the next colour. An empty name stays out of the legend.
    pub fn with(mut self, name: &str, mark: Mark, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let places = points.into_iter().map(|(x, y)| (self.x.place(x), self.y.place(y)));
        let places = places.filter(|(x, y)| x.is_finite() && y.is_finite()).collect();
        self.series.push(Series { name: legible(name, 32), mark, places });
        self
    }

    /// Marks one value of x with a dashed line.
    pub fn ruled(self, name: &str, x: Option<f64>) -> Self {
        let place = x.map(|x| self.x.place(x)).filter(|place| place.is_finite());
        Self { rule: place.map(|place| (name.to_owned(), place)), ..self }
    }

    pub fn to_svg(&self) -> String {
        let legend = self.legend();
        let mut svg = String::new();
        let top = legend.last().map_or(30, |&((_, y), ..)| y as u32 + 14);
        let root = SVGBackend::with_string(&mut svg, (WIDTH, HEIGHT + top - 30)).into_drawing_area();
        let draw = || -> Drawn {
            root.draw(&Text::new(legible(&self.title, 64), (8, 6), font(19).style(FontStyle::Bold).color(&INK)))?;
            for ((x, y), name, style) in legend {
                root.draw(&Circle::new((x + 5, y + 5), 5, style))?;
                root.draw(&Text::new(name, (x + 15, y), font(16).color(&INK)))?;
            }
            self.draw(&root.margin(top, 0, 0, 0))?;
            root.present()
        };
        draw().expect("drawing to memory cannot fail");
        drop(root);
        svg
    }

    /// Names in rows under the title, where they hide no data.
    fn legend(&self) -> Vec<((i32, i32), &str, ShapeStyle)> {
        let named: Vec<_> = self.series.iter().enumerate().filter(|(_, series)| !series.name.is_empty()).collect();
        let mut x = 8;
        let mut y = 32;
        let mut entries = Vec::new();
        for &(index, series) in named.iter().filter(|_| named.len() <= LEGEND_NAMES) {
            let width = 32 + series.name.chars().map(|c| if c < '\u{1100}' { 7 } else { 14 }).sum::<i32>();
            if x + width > WIDTH as i32 {
                (x, y) = (8, y + 18);
            }
            entries.push(((x, y), series.name.as_str(), dot_style(index)));
            x += width;
        }
        entries
    }

    fn draw(&self, area: &DrawingArea<SVGBackend, Shift>) -> Drawn {
        let places = || self.series.iter().flat_map(|series| &series.places);
        let x = self.x.spanning(places().map(|at| at.0).chain(self.rule.as_ref().map(|rule| rule.1)));
        let y = self.y.spanning(places().map(|at| at.1));
        let heights = y.range();
        let mut builder = ChartBuilder::on(area);
        builder
            .margin_top(if self.rule.is_some() { 18 } else { 8 })
            .margin_right(22)
            .margin_left(4)
            .x_label_area_size(44)
            .y_label_area_size(70);
        let mut chart = builder.build_cartesian_2d(x, y)?;
        let mut mesh = chart.configure_mesh();
        mesh.x_labels(8).y_labels(8).max_light_lines(0).bold_line_style(INK.mix(0.18)).axis_style(INK.mix(0.6));
        mesh.x_desc(legible(&self.x.label, 64)).y_desc(legible(&self.y.label, 40));
        mesh.label_style(font(15).color(&INK)).axis_desc_style(font(16).color(&INK)).draw()?;
        for (index, Series { mark, places, .. }) in self.series.iter().enumerate() {
            let colour = COLOURS[index % COLOURS.len()];
            // One mark for each cell of a fine grid keeps the file small, however many points there are.
            let mut taken = HashSet::new();
            let cell = if places.len() > 200 { 2 } else { 1 };
            let mut is_new = |(x, y): (i32, i32)| taken.insert((x / cell, y / cell));
            let distinct: Vec<_> = places.iter().copied().filter(|at| is_new(chart.backend_coord(at))).collect();
            match mark {
                Mark::Area => {
                    let area = AreaSeries::new(places.clone(), heights.start, colour.mix(0.3));
                    chart.draw_series(area.border_style(colour.stroke_width(2)))?
                }
                Mark::Line => {
                    let size = if distinct.len() <= 20 { 3 } else { 0 };
                    chart.draw_series(LineSeries::new(distinct, colour.filled().stroke_width(2)).point_size(size))?
                }
                Mark::Dots => {
                    let size = if places.len() > 1000 { 2 } else { 3 };
                    chart.draw_series(distinct.into_iter().map(|at| Circle::new(at, size, dot_style(index))))?
                }
            };
        }
        if let Some((name, x)) = &self.rule {
            let ends = [(*x, heights.start), (*x, heights.end)];
            chart.draw_series(DashedLineSeries::new(ends, 6, 4, INK.stroke_width(2)))?;
            let above = (-3 * name.len() as i32, -14);
            let label = EmptyElement::at(ends[1]) + Text::new(name.clone(), above, font(15).color(&INK));
            chart.plotting_area().draw(&label)?;
        }
        Ok(())
    }
}

/// Numbers values from 1, as the x of a series.
pub fn numbered(values: impl IntoIterator<Item = f64>) -> impl Iterator<Item = (f64, f64)> {
    (1..).map(f64::from).zip(values)
}

/// When the colours run out, they come again as rings.
fn dot_style(index: usize) -> ShapeStyle {
    let colour = COLOURS[index % COLOURS.len()].mix(0.85);
    if (index / COLOURS.len()).is_multiple_of(2) { colour.filled() } else { colour.stroke_width(1) }
}

fn font(size: u32) -> FontDesc<'static> {
    ("sans-serif", size).into_font()
}

/// Short enough to fit, and without the characters that XML cannot hold.
fn legible(text: &str, most: usize) -> String {
    let is_barred = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    let kept = text.chars().take(most).map(|c| if is_barred(c) { '\u{fffd}' } else { c });
    kept.chain(text.chars().nth(most).map(|_| '…')).collect()
}
