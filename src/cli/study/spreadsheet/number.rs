//! Numbers as spreadsheets show them.

use anyhow::{Result, bail};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Decimal {
    Point,
    Comma,
}

impl Decimal {
    /// Takes grouped digits, a currency sign, a percentage and an accountant's brackets.
    pub fn read(self, cell: &str) -> Option<f64> {
        if let (Self::Point, Ok(value)) = (self, cell.parse::<f64>()) {
            return value.is_finite().then_some(value);
        }
        let (mark, separator) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let cell = cell.replace(['$', '€', '£', '¥'], "").replace('−', "-");
        let (cell, scale) =
            match (cell.strip_suffix('%'), cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'))) {
                (Some(cell), _) => (cell, 0.01),
                (_, Some(cell)) => (cell, -1.0),
                _ => (cell.as_str(), 1.0),
            };
        let (whole, fraction) = cell.trim().split_once(mark).unwrap_or((cell.trim(), ""));
        let groups: Vec<_> = whole.split([separator, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
        let first = groups[0].trim_start_matches(['-', '+']);
        let is_grouped = (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3);
        let point = if fraction.is_empty() { "" } else { "." };
        let value: f64 = format!("{}{point}{fraction}", groups.concat()).parse().ok()?;
        (value.is_finite() && (groups.len() == 1 || is_grouped)).then_some(value * scale)
    }

    pub fn either_reads(cell: &str) -> bool {
        Self::Point.read(cell).or_else(|| Self::Comma.read(cell)).is_some()
    }

    /// The mark that the cells show, each given with its row. `1,234` alone could be either.
    pub fn of<'a>(cells: impl Iterator<Item = (u64, &'a str)>, delimiter: u8) -> Result<Self> {
        let mut doubtful = None;
        for (row, cell) in cells.filter(|(_, cell)| cell.contains(['.', ','])) {
            match (Self::Point.read(cell), Self::Comma.read(cell)) {
                (Some(_), None) => return Ok(Self::Point),
                (None, Some(_)) => return Ok(Self::Comma),
                // Where commas part the cells, a point is the decimal mark.
                (Some(_), Some(_)) if delimiter != b',' || cell.contains(',') => {
                    doubtful = doubtful.or(Some((row, cell)))
                }
                _ => {}
            }
        }
        let Some((row, cell)) = doubtful else { return Ok(Self::Point) };
        bail!("row {row}: {cell} could be thousands or a fraction; add --decimal point or --decimal comma")
    }
}
