//! Rows of text, for a terminal or a page.

use maud::{Markup, Render, html};

#[derive(Clone)]
pub struct Table {
    /// The first is the heading.
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new<S: Into<String>>(heading: impl IntoIterator<Item = S>) -> Self {
        Self { rows: vec![heading.into_iter().map(Into::into).collect()] }
    }

    /// Adds a row: its name, then one cell for each other column.
    pub fn row(&mut self, name: impl ToString, cells: impl IntoIterator<Item = String>) {
        self.rows.push(std::iter::once(name.to_string()).chain(cells).collect());
    }

    /// In aligned columns.
    pub fn lines(&self) -> Vec<String> {
        let width = |column: usize| self.rows.iter().filter_map(|row| Some(row.get(column)?.chars().count())).max();
        let widths: Vec<_> = (0..).map_while(width).map(|width| width.min(100)).collect();
        let line = |row: &Vec<String>| {
            let cells: String = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}  ")).collect();
            cells.trim_end().to_owned()
        };
        self.rows.iter().map(line).collect()
    }
}

impl Render for Table {
    fn render(&self) -> Markup {
        html! {
            .scrolls { table {
                thead { tr { @for cell in &self.rows[0] { th scope="col" { (cell) } } } }
                tbody { @for row in &self.rows[1..] { tr { @for cell in row { td { (cell) } } } } }
            } }
        }
    }
}

pub(super) fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * share)
}
