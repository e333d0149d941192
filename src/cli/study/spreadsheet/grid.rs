//! Finds the table in a CSV file: its delimiter, its heading, and where its data starts and ends.

use anyhow::{Context, Result, bail, ensure};

use super::Decimal;
use crate::sheet::{self, Row, csv_rows};

const DELIMITERS: [u8; 5] = *b",;\t| ";
/// The rows that decide the delimiter and the layout.
const SAMPLED: usize = 100;
const SUMMARIES: [&str; 7] = ["total", "totals", "grand total", "subtotal", "sum", "mean", "average"];

pub struct Grid {
    pub delimiter: u8,
    pub heading: Option<Row>,
    pub rows: Vec<Row>,
    /// The numbers of the titles, totals and footnotes around the data.
    pub left_out: Vec<u64>,
}

impl Grid {
    /// With `has_heading`, the first row is a heading even if it is all numbers.
    pub fn read(file: &[u8], has_heading: bool) -> Result<Self> {
        ensure!(!sheet::is_workbook(file), "this is a workbook or an archive; save the sheet as CSV");
        let text = sheet::csv_text(file)?;
        let numbers_with = |delimiter: &u8| -> usize {
            csv_rows(&text, *delimiter)
                .take(SAMPLED)
                .flatten()
                .map(|row| row.numbers().count())
                .filter(|&count| count > 1)
                .sum()
        };
        let delimiter = DELIMITERS.into_iter().rev().max_by_key(numbers_with).unwrap_or(b',');
        let mut rows: Vec<Row> = csv_rows(&text, delimiter).collect::<Result<_, _>>()?;
        let usual = rows.iter().take(SAMPLED).map(|row| row.numbers().count()).max().unwrap_or(0);
        let is_data = |row: &Row| row.numbers().count() >= usual.div_ceil(2).max(2);
        let first =
            rows.iter().position(is_data).context("no row has two numbers or more; a table of numbers is needed")?;
        let is_counted = rows[first].counts_up() && !rows.get(first + 1).is_some_and(Row::counts_up);
        let is_named = rows[..first].iter().any(|row| row.filled().count() >= usual);
        let start = first + usize::from(!is_named && (has_heading || is_counted));
        let end = rows.iter().rposition(|row| !row.is_footer()).map_or(0, |last| last + 1).max(start);
        let below = rows.split_off(end);
        let mut above: Vec<_> = rows.drain(..start).collect();
        let widest = (0..above.len()).rev().max_by_key(|&n| above[n].filled().count());
        let heading = widest.filter(|&n| above[n].filled().count() > 1).map(|n| above.remove(n));
        Ok(Self { delimiter, heading, rows, left_out: above.iter().chain(&below).map(|row| row.number).collect() })
    }

    /// Refuses a row that reaches beyond the others, since its cells may have shifted.
    pub fn width(&self) -> Result<usize> {
        let mut widths: Vec<_> = self.rows.iter().map(Row::width).collect();
        widths.sort_unstable();
        let width = widths.get(widths.len() / 2).copied().max(self.heading.as_ref().map(Row::width)).unwrap_or(0);
        match self.rows.iter().find(|row| row.width() > width) {
            Some(row) => bail!("row {} has {} cells, but the table has {width} columns", row.number, row.width()),
            None => Ok(width),
        }
    }
}

impl Row {
    fn numbers(&self) -> impl Iterator<Item = &str> {
        self.filled().filter(|cell| Decimal::either_reads(cell))
    }

    /// Years, wavelengths or column numbers, which head many tables.
    fn counts_up(&self) -> bool {
        let numbers: Vec<i64> = self.numbers().map_while(|cell| cell.parse::<i32>().ok().map(i64::from)).collect();
        let is_even = |step: i64| step > 0 && numbers.windows(2).all(|pair| pair[1] - pair[0] == step);
        numbers.len() >= 4 && numbers.len() == self.numbers().count() && is_even(numbers[1] - numbers[0])
    }

    fn is_footer(&self) -> bool {
        let first = self.filled().next().unwrap_or("").trim_end_matches(':').to_lowercase();
        SUMMARIES.contains(&first.as_str()) || (self.filled().count() == 1 && self.numbers().count() == 0)
    }
}
