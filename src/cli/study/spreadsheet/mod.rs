//! Reads a CSV file of numbers, with perhaps a column of labels, as spreadsheets save it.

mod grid;
mod number;

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};
use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::sheet::Row;
use engine::report::survey::Specimen;
use grid::Grid;
use number::Decimal;

pub const MAX_BYTES: usize = 100_000_000;
const LABEL_NAMES: [&str; 5] = ["label", "class", "target", "group", "category"];
/// The most distinct whole numbers that are taken for labels without being named.
const MOST_CODES: usize = 12;
/// Squares must stay within single precision.
const LARGEST: f64 = 1e15;

#[derive(clap::Args, Default, PartialEq)]
#[group(id = "table")]
#[command(next_help_heading = "Tables")]
pub struct Options {
    /// The column of labels, by name or number [default: one that looks like it]
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,
    /// No column is a label
    #[arg(long, conflicts_with = "label")]
    no_label: bool,
    /// Columns to leave out, by name or number
    #[arg(long, value_delimiter = ',', value_name = "COLUMNS")]
    ignore: Vec<String>,
    /// The first row is a heading, although it holds numbers
    #[arg(long)]
    heading: bool,
    /// The decimal mark, where the file leaves it in doubt
    #[arg(long)]
    decimal: Option<Decimal>,
}

pub struct Spreadsheet {
    pub features: Vec<String>,
    pub label: Option<String>,
    pub specimens: Vec<Specimen>,
    /// One row of the file in each column.
    pub values: DMatrix<f64>,
    /// What was left out, for the user to check.
    pub notes: Vec<String>,
}

struct Column {
    index: usize,
    name: String,
    is_numeric: bool,
}

impl Spreadsheet {
    pub fn read(file: &[u8], options: &Options) -> Result<Self> {
        let grid = Grid::read(file, options.heading)?;
        ensure!(grid.rows.len() >= 2, "at least two rows of numbers are needed");
        let mut notes: Vec<_> =
            grid.left_out.iter().map(|row| format!("row {row} is not data, and is left out")).collect();
        let mut columns: Vec<_> = (0..grid.width()?).filter_map(|index| Column::of(&grid, index)).collect();
        let named = options.label.as_ref().map(|name| find(&columns, name)).transpose()?;
        let ignored = options.ignore.iter().map(|name| find(&columns, name)).collect::<Result<Vec<_>>>()?;
        columns.retain(|column| Some(column.index) == named || !ignored.contains(&column.index));
        let counters = columns.extract_if(.., |column| Some(column.index) != named && column.counts_rows(&grid));
        notes.extend(counters.map(|column| format!("{} only numbers the rows, and is left out", column.name)));
        let label = named.or_else(|| likely_label(&grid, &columns).filter(|_| !options.no_label));
        let label = columns.extract_if(.., |column| Some(column.index) == label).next();
        let texts = columns.extract_if(.., |column| !column.is_numeric);
        notes.extend(texts.map(|column| format!("{} does not hold numbers, and is left out", column.name)));
        ensure!(columns.len() >= 2, "at least two columns of numbers are needed, besides any label");
        let cells = grid.rows.iter().flat_map(|row| columns.iter().map(|column| (row.number, row.cell(column.index))));
        let decimal = options.decimal.map_or_else(|| Decimal::of(cells, grid.delimiter), Ok)?;
        let numbers = |row: &Row| columns.iter().map(|column| column.number(row, decimal)).collect::<Result<Vec<_>>>();
        let rows: Vec<_> = grid.rows.par_iter().map(numbers).collect();
        let values = rows.into_iter().collect::<Result<Vec<_>>>()?.concat();
        let specimen = |row: &Row| Specimen {
            name: format!("row {}", row.number),
            label: label.as_ref().map_or("", |label| code(row.cell(label.index))).into(),
        };
        Ok(Self {
            specimens: grid.rows.iter().map(specimen).collect(),
            values: DMatrix::from_vec(columns.len(), grid.rows.len(), values),
            features: columns.into_iter().map(|column| column.name).collect(),
            label: label.map(|label| label.name),
            notes,
        })
    }
}

impl Column {
    /// `None` if it is blank. One that is half numbers is numeric, so that its other cells get named.
    fn of(grid: &Grid, index: usize) -> Option<Self> {
        let filled = || grid.rows.iter().map(|row| row.cell(index)).filter(|cell| !cell.is_empty()).take(1000);
        let title = grid.heading.as_ref().map(|row| row.cell(index)).filter(|title| !title.is_empty());
        filled().next().or(title).map(|_| Self {
            index,
            name: title.map_or_else(|| format!("column {}", index + 1), String::from),
            is_numeric: 2 * filled().filter(|cell| Decimal::either_reads(cell)).count() >= filled().count().max(1),
        })
    }

    fn number(&self, row: &Row, decimal: Decimal) -> Result<f64> {
        let cell = row.cell(self.index);
        let Self { name, .. } = self;
        let row = row.number;
        match decimal.read(cell) {
            Some(value) if value.abs() <= LARGEST => Ok(value),
            Some(_) => bail!("row {row}, {name}: {cell} is beyond the limit of 1e15; use a larger unit"),
            None if cell.is_empty() => {
                bail!("row {row}, {name}: the cell is empty; fill it, remove the row, or --ignore the column")
            }
            None if Decimal::either_reads(cell) => {
                bail!("row {row}, {name}: {cell} has another decimal mark than the rest")
            }
            None => bail!(
                "row {row}, {name}: {cell:.40} is not a number; correct it, remove the row, or --ignore the column"
            ),
        }
    }

    /// An index, as R and pandas write it.
    fn counts_rows(&self, grid: &Grid) -> bool {
        let title = grid.heading.as_ref().map(|row| row.cell(self.index).to_lowercase());
        let counts_from =
            |first: usize| (first..).zip(&grid.rows).all(|(n, row)| row.cell(self.index).parse() == Ok(n));
        title.is_some_and(|title| ["", "id", "index", "#", "no", "row"].contains(&title.as_str()))
            && (counts_from(0) || counts_from(1))
    }
}

/// A whole number without the `.0` that pandas gives it; any other cell as it is.
fn code(cell: &str) -> &str {
    let is_whole =
        |(whole, zeros): &(&str, &str)| whole.parse::<i32>().is_ok() && zeros.bytes().all(|digit| digit == b'0');
    cell.split_once(['.', ',']).filter(is_whole).map_or(cell, |(whole, _)| whole)
}

fn find(columns: &[Column], name: &str) -> Result<usize> {
    let by_name = columns.iter().find(|column| column.name.to_lowercase() == name.trim().to_lowercase());
    let found = by_name.or_else(|| columns.iter().find(|column| name.parse() == Ok(column.index + 1)));
    let names = || Vec::from_iter(columns.iter().take(30).map(|column| column.name.as_str())).join(", ");
    found.map(|column| column.index).with_context(|| format!("there is no column {name}; there are {}", names()))
}

/// One named as such; else text that repeats; else the only column of a few whole numbers; else any text.
fn likely_label(grid: &Grid, columns: &[Column]) -> Option<usize> {
    let cells = |column: &Column| HashSet::<_>::from_iter(grid.rows.iter().map(|row| row.cell(column.index)));
    let named = columns.iter().find(|column| LABEL_NAMES.contains(&column.name.to_lowercase().as_str()));
    let texts = columns.iter().filter(|column| !column.is_numeric).map(|column| (column, cells(column).len()));
    let text = texts.min_by_key(|&(_, distinct)| (distinct == 1, distinct));
    let repeating = text.filter(|&(_, distinct)| (2..grid.rows.len()).contains(&distinct)).map(|(column, _)| column);
    let is_coded = |column: &&Column| {
        let is_whole = grid.rows.iter().all(|row| code(row.cell(column.index)).parse::<i32>().is_ok());
        is_whole && (2..=MOST_CODES.min(grid.rows.len() / 4)).contains(&cells(column).len())
    };
    let coded = || match Vec::from_iter(columns.iter().filter(is_coded).take(2))[..] {
        [only] if columns.len() > 2 => Some(only),
        _ => None,
    };
    named.or(repeating).or_else(coded).or(text.map(|(column, _)| column)).map(|column| column.index)
}
