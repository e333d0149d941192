//! Rows of cells, from files as spreadsheets save them.

mod workbook;

pub use workbook::{is_workbook, sheets_of};

/// Why a file holds no rows that can be read.
#[derive(Debug, thiserror::Error)]
pub enum SheetError {
    #[error("row {0} is not UTF-8 text; save the file as CSV UTF-8")]
    NotUtf8(usize),
    #[error(transparent)]
    Csv(#[from] csv::Error),
    #[error("this workbook cannot be read ({0}); save it again as XLSX, or as CSV UTF-8")]
    Workbook(String),
}

pub struct Row {
    /// From 1, as an editor counts lines.
    pub number: u64,
    cells: csv::StringRecord,
}

impl Row {
    /// Empty beyond the row's end.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or("").trim()
    }

    /// Up to its last cell that is not empty.
    pub fn width(&self) -> usize {
        (0..self.cells.len()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(str::trim).filter(|cell| !cell.is_empty())
    }
}

/// With a line feed at the end of each line, since the reader counts lines by those alone.
pub fn csv_text(file: &[u8]) -> Result<String, SheetError> {
    let Some(text) = engine::text::decode(file) else {
        let valid = file.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        return Err(SheetError::NotUtf8(valid.split('\n').count()));
    };
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// All that are not blank.
pub fn csv_rows(text: &str, delimiter: u8) -> impl Iterator<Item = Result<Row, SheetError>> {
    let mut reader = csv::ReaderBuilder::new();
    let records =
        reader.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes()).into_records();
    let row = |record: csv::Result<csv::StringRecord>| {
        let cells = record?;
        // A record's position is that of the blank lines before it.
        let line = |at: &csv::Position| {
            at.line() + text.as_bytes()[at.byte() as usize..].iter().take_while(|&&byte| byte == b'\n').count() as u64
        };
        Ok(Row { number: cells.position().map_or(0, line), cells })
    };
    records.map(row).filter(|row| !row.as_ref().is_ok_and(|row| row.width() == 0))
}
