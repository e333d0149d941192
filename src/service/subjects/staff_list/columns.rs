//! Finds a staff list's table in its file, and what each column means.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::service::error::{Error, Result};
use crate::service::folding::words;
use crate::sheet::{self, Row};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// The heading is among this many rows that are not blank.
const HEADING_WITHIN: usize = 30;
pub const MOST_ROWS: usize = 100_000;

/// What a column can mean.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, utoipa::ToSchema, clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Field {
    ExternalId,
    Name,
    FirstName,
    LastName,
    // One group, whatever it holds.
    Department,
    // Several groups.
    Groups,
    ValidFrom,
    ValidUntil,
    // Whether the person still works there.
    Status,
    // The name of a picture's file.
    Photo,
}

/// For each field that is given: a column's heading or its number from 1, or none for no column.
pub type Choices = BTreeMap<Field, Option<String>>;

/// The headings that each field is known by, as [`words`] gives them and with the surest first.
const HEADINGS: [(Field, &str); 10] = [
    (
        Field::ExternalId,
        "external id, employee id, employee number, employee no, staff id, staff number, staff no, personnel number, \
         emp id, emp no, employeeid, payroll number, personalnummer, personal nr, matricule, id",
    ),
    (Field::Name, "full name, display name, displayname, employee name, name, employee, person, nom, nombre, naam"),
    (Field::FirstName, "first name, firstname, given name, givenname, forename, first, vorname, prenom, voornaam"),
    (Field::LastName, "last name, lastname, surname, family name, last, nachname, apellido, apellidos, achternaam"),
    (Field::Department, "department, dept, team, abteilung, departement, departamento, afdeling"),
    (Field::Groups, "groups, group, access groups, access group, gruppen, gruppe, groupes, grupos"),
    (Field::ValidFrom, "valid from, start date, start, hire date, date of hire, hired, joined, from, eintritt"),
    (
        Field::ValidUntil,
        "valid until, valid to, end date, end, leaving date, leave date, termination date, last day, until, austritt",
    ),
    (Field::Status, "employment status, status, active, enabled, aktiv, actif"),
    (Field::Photo, "photo, photo file, picture, image, foto"),
];

pub struct Table {
    /// One for each column. A column with none is called by its number.
    pub headings: Vec<String>,
    pub columns: BTreeMap<Field, usize>,
    /// Those below the heading.
    pub rows: Vec<Row>,
}

impl Table {
    pub fn read(file: &[u8], choices: &Choices) -> Result<Self> {
        let mut rows = rows_of(file, choices).map_err(|fault| Error::invalid(fault.to_string()))?;
        Error::unless(rows.len() <= MOST_ROWS, "a staff list has at most 100,000 rows")?;
        let (place, _) = best_heading(&rows, choices).ok_or(Error::invalid("the list is empty"))?;
        let heading = rows.drain(..=place).next_back().expect("the heading is one of the rows");
        // A list that was printed has its heading on every page.
        rows.retain(|row| !row.filled().eq(heading.filled()));
        let title = |column: usize| match heading.cell(column) {
            "" => (column + 1).to_string(),
            title => title.into(),
        };
        let headings = Vec::from_iter((0..heading.width()).map(title));
        let mut columns = recognised(&heading);
        for (&field, choice) in choices {
            columns.remove(&field);
            if let Some(choice) = choice {
                let column = column_called(&headings, choice)?;
                columns.retain(|other, place| *place != column || choices.contains_key(other));
                columns.insert(field, column);
            }
        }
        Ok(Self { headings, columns, rows })
    }

    /// `None` if the list has no such column.
    pub fn cell<'a>(&self, row: &'a Row, field: Field) -> Option<&'a str> {
        self.columns.get(&field).map(|&column| row.cell(column))
    }
}

/// Of the sheet, or with the delimiter, that gives the best heading. Of equals, the first.
fn rows_of(file: &[u8], choices: &Choices) -> Result<Vec<Row>, sheet::SheetError> {
    let merit = |rows: &[Row]| best_heading(rows, choices).map(|(_, merit)| merit);
    if sheet::is_workbook(file) {
        return Ok(sheet::sheets_of(file)?.into_iter().rev().max_by_key(|rows| merit(rows)).unwrap_or_default());
    }
    let text = sheet::csv_text(file)?;
    let top_with = |delimiter: &u8| Vec::from_iter(sheet::csv_rows(&text, *delimiter).take(HEADING_WITHIN).flatten());
    let delimiter = DELIMITERS.into_iter().rev().max_by_key(|delimiter| merit(&top_with(delimiter))).unwrap_or(b',');
    sheet::csv_rows(&text, delimiter).take(MOST_ROWS + 1).collect()
}

/// The place of the first row with the most headings that are known, or else the most cells; and those two counts.
fn best_heading(rows: &[Row], choices: &Choices) -> Option<(usize, (usize, usize))> {
    let chosen = Vec::from_iter(choices.values().flatten().filter(|choice| choice.parse::<usize>().is_err()));
    let merit = |row: &Row| {
        let is_chosen = |cell: &&str| chosen.iter().any(|choice| words(choice) == words(cell));
        let known = recognised(row).len() + row.filled().filter(is_chosen).count();
        // One known word may be a title, or somebody's status.
        (if known > 1 || row.filled().count() == known { known } else { 0 }, row.filled().count())
    };
    let merits = rows.iter().take(HEADING_WITHIN).map(merit).enumerate();
    merits.rev().max_by_key(|&(_, merit)| merit)
}

fn recognised(heading: &Row) -> BTreeMap<Field, usize> {
    let titles = Vec::from_iter((0..heading.width()).map(|column| words(heading.cell(column))));
    let column_of = |known: &str| known.split(", ").find_map(|name| titles.iter().position(|title| title == name));
    let mut columns =
        BTreeMap::from_iter(HEADINGS.iter().filter_map(|(field, known)| Some((*field, column_of(known)?))));
    // Beside a first name, `Name` and `Nom` are the last name. Beside a surname, `Name` is the first.
    let missing_half = match (columns.contains_key(&Field::FirstName), columns.contains_key(&Field::LastName)) {
        (true, false) => Field::LastName,
        (false, true) => Field::FirstName,
        _ => return columns,
    };
    if let Some(column) = columns.get(&Field::Name).copied().filter(|&column| !titles[column].contains(' ')) {
        columns.remove(&Field::Name);
        columns.insert(missing_half, column);
    }
    columns
}

fn column_called(headings: &[String], choice: &str) -> Result<usize> {
    let by_heading = headings.iter().position(|heading| words(heading) == words(choice) && !words(choice).is_empty());
    let by_number =
        choice.parse().ok().filter(|number| (1..=headings.len()).contains(number)).map(|number: usize| number - 1);
    let missing = || Error::invalid(format!("the list has no column {choice}; it has {}", headings.join(", ")));
    by_number.or(by_heading).ok_or_else(missing)
}
