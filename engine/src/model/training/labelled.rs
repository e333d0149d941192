//! Reads the data that the finder is trained on.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::face::training::Example;
use crate::face::{LANDMARKS, Shape, landmark_name};
use crate::imaging::{Detail, Picture, Point, Pyramid};
use crate::model::sources::{self, Source};

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct LabelError {
    path: PathBuf,
    cause: Box<dyn std::error::Error + Send + Sync>,
}

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// The sources that have a row in `table`: a CSV file with a `file` column, relative to the table,
/// and `NAME_x` and `NAME_y` for each landmark.
pub fn examples(table: &Path, among: &[Source]) -> Result<Vec<Example>, LabelError> {
    let rows = read_table(table).map_err(|cause| LabelError { path: table.into(), cause })?;
    let wanted: HashSet<_> = among.iter().filter_map(|source| source.path.canonicalize().ok()).collect();
    let is_wanted = |(path, _): &(PathBuf, Shape)| path.canonicalize().is_ok_and(|path| wanted.contains(&path));
    rows.into_par_iter()
        .filter(is_wanted)
        .map(|(path, shape)| Ok(Example { picture: picture(&path)?, shape }))
        .collect()
}

pub fn scenes(sources: &[Source]) -> Result<Vec<Pyramid>, LabelError> {
    sources.par_iter().map(|source| picture(&source.path)).collect()
}

fn picture(path: &Path) -> Result<Pyramid, LabelError> {
    let read = || Ok::<_, Failure>(Picture::decode(&std::fs::read(path)?, Detail::Full)?.pixels);
    read().map_err(|cause| LabelError { path: path.into(), cause })
}

fn read_table(table: &Path) -> Result<Vec<(PathBuf, Shape)>, Failure> {
    let bytes = std::fs::read(table)?;
    let text = crate::text::decode(&bytes).ok_or("not UTF-8 or UTF-16 text")?;
    let mut reader = csv::ReaderBuilder::new().trim(csv::Trim::All).from_reader(text.as_bytes());
    let header = reader.headers()?.clone();
    let column = |name: String| {
        header.iter().position(|title| title == name).ok_or(format!("no column {name} in a comma-separated first row"))
    };
    let file = column("file".into())?;
    let places = (0..2 * LANDMARKS)
        .map(|k| column(format!("{}_{}", landmark_name(k / 2), ["x", "y"][k % 2])))
        .collect::<Result<Vec<_>, _>>()?;
    let parse = |(row, record): (usize, csv::Result<csv::StringRecord>)| {
        let record = record?;
        let number = |&place: &usize| {
            record[place]
                .parse()
                .ok()
                .filter(|value: &f32| value.is_finite())
                .ok_or(format!("row {row}: {} is not a number", &header[place]))
        };
        let values = places.iter().map(number).collect::<Result<Vec<f32>, _>>()?;
        let shape = Shape(std::array::from_fn(|k| Point::new(values[2 * k], values[2 * k + 1])));
        Ok((sources::locate(table.parent().unwrap_or(Path::new("")), &record[file]), shape))
    };
    (2..).zip(reader.records()).map(parse).collect()
}
