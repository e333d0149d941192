//! An XLSX workbook's cells, as Excel shows them.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::{Row, SheetError};

/// A small archive can unpack to any size, and a shared string can fill any number of cells.
const MOST_BYTES: u64 = 200_000_000;
/// Cells further to the right are passed over.
const MOST_COLUMNS: usize = 256;

/// The second signature is that of Excel's older format, and of a workbook with a password.
pub fn is_workbook(file: &[u8]) -> bool {
    file.starts_with(b"PK\x03\x04") || file.starts_with(b"\xd0\xcf\x11\xe0")
}

/// The rows that are not blank, of each sheet that is not hidden.
pub fn sheets_of(file: &[u8]) -> Result<Vec<Vec<Row>>, SheetError> {
    read(file).map_err(|cause| SheetError::Workbook(cause.to_string()))
}

fn read(file: &[u8]) -> Result<Vec<Vec<Row>>, Box<dyn std::error::Error>> {
    const TOO_LARGE: &str = "it holds more than 200 MB";
    let mut archive = zip::ZipArchive::new(Cursor::new(file)).map_err(|_| "it is not XLSX, or has a password")?;
    let mut room = MOST_BYTES;
    for part in 0..archive.len() {
        let size = io::copy(&mut archive.by_index(part)?.take(room + 1), &mut io::sink())?;
        room = room.checked_sub(size).ok_or(TOO_LARGE)?;
    }
    let mut workbook = Xlsx::new(Cursor::new(file))?;
    let mut room = MOST_BYTES;
    let mut sheets = Vec::new();
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.typ != SheetType::WorkSheet || sheet.visible != SheetVisible::Visible {
            continue;
        }
        let mut reader = workbook.worksheet_cells_reader(&sheet.name)?;
        let mut rows = BTreeMap::<u32, Vec<String>>::new();
        while let Some((cell, style)) = reader.next_cell_with_style_id()? {
            let format = reader.styles().get(style).and_then(|style| style.number_format.as_ref());
            let text = shown(cell.get_value(), format.map_or("", |format| &format.format_code));
            let (row, column) = cell.get_position();
            let column = column as usize;
            if !text.trim().is_empty() && column < MOST_COLUMNS {
                let cells = rows.entry(row).or_default();
                let new_cells = (column + 1).saturating_sub(cells.len());
                room = room.checked_sub((text.len() + new_cells * size_of::<String>()) as u64).ok_or(TOO_LARGE)?;
                cells.resize(cells.len() + new_cells, String::new());
                cells[column] = text;
            }
        }
        sheets.push(
            rows.into_iter().map(|(row, cells)| Row { number: u64::from(row) + 1, cells: cells.into() }).collect(),
        );
    }
    Ok(sheets)
}

fn shown(value: &DataRef, format: &str) -> String {
    // The format `000` shows 7 as 007.
    let digits = if format.bytes().all(|sign| sign == b'0') { format.len().min(32) } else { 0 };
    match value {
        DataRef::Int(number) => format!("{number:0digits$}"),
        DataRef::Float(number) => format!("{number:0digits$}"),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::Bool(flag) => flag.to_string(),
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}
