//! The extent, ticks and numbering of a plot's axis.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use plotters::coord::types::RangedCoordf64;

#[derive(Clone, Default)]
pub struct Axis {
    pub(super) label: String,
    is_log: bool,
    is_percent: bool,
    is_whole: bool,
    /// Shown whether or not the data reaches them.
    anchors: Vec<f64>,
}

impl Axis {
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    /// Leaves out points at or below zero.
    pub fn log(self) -> Self {
        Self { is_log: true, ..self }
    }

    /// Numbers shares as percentages.
    pub fn percent(self) -> Self {
        Self { is_percent: true, ..self }
    }

    /// Ticks only whole numbers.
    pub fn whole(self) -> Self {
        Self { is_whole: true, ..self }
    }

    pub fn including(mut self, value: f64) -> Self {
        self.anchors.push(value);
        self
    }

    /// Where a value lies along the axis; not finite if it cannot be shown.
    pub(super) fn place(&self, value: f64) -> f64 {
        if self.is_log { value.log10() } else { value }
    }

    /// Wide enough for these places, with a little room.
    pub(super) fn spanning(&self, places: impl Iterator<Item = f64>) -> Span {
        let places = places.chain(self.anchors.iter().map(|&anchor| self.place(anchor))).filter(|at| at.is_finite());
        let (low, high) = places.map(|at| (at, at)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0));
        let is_point = high - low <= 1e-6 * high.abs();
        let room = if is_point { 0.05 * high.abs().max(1.0) } else { 0.03 * (high - low) };
        let start = if low == 0.0 && !self.is_log { 0.0 } else { low - room };
        Span { axis: self.clone(), range: start..high + room }
    }
}

/// An axis with its extent, in places.
pub(super) struct Span {
    axis: Axis,
    range: Range<f64>,
}

impl Ranged for Span {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, place: &f64, limit: (i32, i32)) -> i32 {
        RangedCoordf64::from(self.range()).map(place, limit)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let Range { start, end } = self.range();
        let most = hint.max_num_points();
        let even = |range: Range<f64>| RangedCoordf64::from(range).key_points(most);
        let is_whole = |value: f64| (value - value.round()).abs() < 1e-6;
        let mut ticks: Vec<_> = match end - start {
            _ if most == 0 => Vec::new(),
            _ if !self.axis.is_log => even(start..end),
            ..0.8 => even(10f64.powf(start)..10f64.powf(end)),
            ..2.5 => {
                (start.floor() as i32..=end as i32).flat_map(|n| [1.0, 2.0, 5.0].map(|m| m * 10f64.powi(n))).collect()
            }
            _ => even(start..end).into_iter().filter(|&n| is_whole(n)).map(|n| 10f64.powf(n)).collect(),
        };
        ticks.retain(|&value| !self.axis.is_whole || is_whole(value));
        ticks.into_iter().map(|value| self.axis.place(value)).filter(|at| (start..=end).contains(at)).collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Span {
    fn format_ext(&self, &place: &f64) -> String {
        let is_zero = place.abs() < 1e-9 * (self.range.end - self.range.start);
        let place = if is_zero { 0.0 } else { place };
        let value = if self.axis.is_log { 10f64.powf(place) } else { place };
        if self.axis.is_percent { format!("{}%", rounded(100.0 * value, 5)) } else { rounded(value, 5) }
    }
}

/// To this many significant digits, with an exponent only where it saves room.
pub fn rounded(value: f64, digits: usize) -> String {
    let value: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    if value == 0.0 || (1e-4..1e6).contains(&value.abs()) { value.to_string() } else { format!("{value:e}") }
}
