//! Reads a person from each row of a staff list.

use std::collections::HashMap;

use super::columns::{Field, Table};
use super::dates::{self, DateFault, DateOrder};
use crate::service::folding::words;
use crate::service::names;
use crate::service::when::When;
use crate::sheet::Row;

/// What a status may say, as [`words`] gives it.
const AT_WORK: &str = "active, employed, current, enabled, on leave, yes, y, true, 1, x, aktiv, actif, activo, ja, oui";
const GONE: &str = "inactive, left, leaver, terminated, former, resigned, retired, suspended, disabled, no, n, false, 0, \
    inaktiv, ausgeschieden, inactif, inactivo, nein, non";
const SUMS: [&str; 5] = ["total", "totals", "headcount", "summe", "gesamt"];

/// A field that the list has no column for is `None`, and stays as it is.
#[derive(Clone, PartialEq)]
pub struct Person {
    pub external_id: Option<String>,
    pub name: String,
    pub groups: Option<Vec<String>>,
    pub valid_from: Option<Option<When>>,
    pub valid_until: Option<Option<When>>,
    pub has_left: bool,
    pub photo: Option<String>,
}

#[derive(Default)]
pub struct Staff {
    /// Each with the number of its row.
    pub people: Vec<(u64, Person)>,
    /// What must be mended first. Each names its row.
    pub problems: Vec<String>,
    /// The rows that were passed over.
    pub notes: Vec<String>,
}

/// What is needed to read a row.
pub struct Reader<'a> {
    pub table: &'a Table,
    pub date_order: Option<DateOrder>,
    /// Whether somebody is in a group of this name already.
    pub is_group: &'a dyn Fn(&str) -> bool,
}

impl Reader<'_> {
    pub fn staff(&self) -> Staff {
        let Table { rows, columns, .. } = self.table;
        let mut staff = Staff::default();
        if ![Field::Name, Field::FirstName, Field::LastName].iter().any(|field| columns.contains_key(field)) {
            staff.problems.push("no column is known to hold the names; say which does".into());
            return staff;
        }
        let end = rows.iter().rposition(|row| !self.is_footer(row)).map_or(0, |last| last + 1);
        staff
            .notes
            .extend(rows[end..].iter().map(|row| format!("row {} is not a person, and is left out", row.number)));
        let mut places = HashMap::new();
        for row in &rows[..end] {
            let person = match self.person(row) {
                Ok(person) => person,
                Err(fault) => {
                    staff.problems.push(format!("row {}: {fault}", row.number));
                    continue;
                }
            };
            let identity = person.external_id.clone().unwrap_or_else(|| words(&person.name));
            let place = *places.entry(identity).or_insert(staff.people.len());
            match staff.people.get(place) {
                None => staff.people.push((row.number, person)),
                Some((first, same)) if *same == person && person.external_id.is_some() => {
                    staff.notes.push(format!("row {} repeats row {first}, and is left out", row.number));
                }
                Some((first, _)) => staff.problems.push(match &person.external_id {
                    Some(id) => format!("row {}: the id {id} is also in row {first}", row.number),
                    None => format!("row {}: {} is also in row {first}; add a column of ids", row.number, person.name),
                }),
            }
        }
        if staff.people.is_empty() && staff.problems.is_empty() {
            staff.problems.push("the list has nobody in it".into());
        }
        staff
    }

    /// A total, or a lone remark in a list whose people each have an id.
    fn is_footer(&self, row: &Row) -> bool {
        let first = words(row.filled().next().unwrap_or_default());
        let is_sum = first.split(' ').next().is_some_and(|word| SUMS.contains(&word));
        is_sum || (row.filled().count() == 1 && self.table.columns.contains_key(&Field::ExternalId))
    }

    fn person(&self, row: &Row) -> Result<Person, String> {
        let cell = |field| self.table.cell(row, field);
        if row.width() > self.table.headings.len() {
            return Err("it has more cells than the heading, so they may have shifted".into());
        }
        let parts = match cell(Field::Name).filter(|name| !name.is_empty()) {
            Some(name) => vec![name],
            None => [Field::FirstName, Field::LastName].into_iter().filter_map(cell).collect(),
        };
        let name = Vec::from_iter(parts.iter().flat_map(|part| part.split_whitespace())).join(" ");
        if name.is_empty() {
            return Err("it has no name".into());
        }
        let external_id = match cell(Field::ExternalId).map(plain_id) {
            Some("") => return Err(format!("{name} has no id")),
            Some(id) if id.contains("E+") => {
                return Err(format!("the spreadsheet has rounded the id to {id}; make its column text"));
            }
            id => id.map(|id| names::label(id, "an id")).transpose().map_err(|fault| fault.to_string())?,
        };
        let status = cell(Field::Status).unwrap_or_default();
        let says = |known: &str| known.split(", ").any(|word| word == words(status));
        if !(status.is_empty() || says(AT_WORK) || says(GONE)) {
            return Err(format!("the status {status} is not known; write active or left, or use no status column"));
        }
        Ok(Person {
            external_id,
            name: names::label(&name, "a name").map_err(|fault| fault.to_string())?,
            groups: self.groups(row),
            valid_from: cell(Field::ValidFrom).map(|cell| self.date(cell)).transpose()?,
            valid_until: cell(Field::ValidUntil).map(|cell| self.date(cell)).transpose()?,
            has_left: says(GONE),
            photo: cell(Field::Photo).filter(|name| !name.is_empty()).map(String::from),
        })
    }

    /// Commas part groups only where nothing else does, and no group has that whole name.
    fn groups(&self, row: &Row) -> Option<Vec<String>> {
        const SEPARATORS: [char; 3] = [';', '|', '\n'];
        let [department, listed] = [Field::Department, Field::Groups].map(|field| self.table.cell(row, field));
        department.or(listed)?;
        let listed = listed.unwrap_or_default();
        let keeps_commas = listed.contains(SEPARATORS) || (self.is_group)(listed);
        let groups = listed.split(if keeps_commas { &SEPARATORS[..] } else { &[','] }).chain(department);
        Some(groups.map(str::trim).filter(|group| !group.is_empty()).map(String::from).collect())
    }

    fn date(&self, cell: &str) -> Result<Option<When>, String> {
        dates::read(cell, self.date_order).map_err(|fault| match fault {
            DateFault::Unreadable => format!("{cell} is not a date; write it as 2027-01-31"),
            DateFault::Ambiguous { day_first, month_first } => {
                let [one, other] = [day_first, month_first].map(|date| date.strftime("%-d %B %Y").to_string());
                format!("{cell} could be {one} or {other}; say whether the day or the month comes first")
            }
        })
    }
}

/// Without what people put around an id to keep it text: `'007` and `="007"`.
fn plain_id(cell: &str) -> &str {
    let formula = cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
    formula.or(cell.strip_prefix('\'')).unwrap_or(cell)
}
