//! How a table spells its numbers, and the spellings that could mean two things.

use super::rows::Row;
use crate::base::error::{Error, Result};
use crate::files::SourceFile;
use crate::scenario::pattern;
use crate::values::scalar::Scalar;

const BRACKETS: [char; 4] = ['[', ']', '{', '}'];

/// Takes the suffix off a literal such as `2.5f` or `7u`. `1f` keeps it, as that could be hexadecimal.
fn without_suffix(cell: &str) -> &str {
    if !cell.ends_with(['f', 'F', 'h', 'H', 'l', 'L', 'u', 'U']) {
        return cell;
    }
    let float = pattern!(r"(?i)^([-+]?(?:[0-9]*\.[0-9]*(?:e[-+]?[0-9]+)?|[0-9]+e[-+][0-9]+))(?:f|h|hf|lf)$");
    let integer = pattern!(r"(?i)^([-+]?(?:[0-9]+|0x[0-9a-f]+))(?:u|u?ll?)$");
    let literal = float.captures(cell).or_else(|| integer.captures(cell));
    literal.and_then(|literal| literal.get(1)).map_or(cell, |number| number.as_str())
}

/// Whether the cell is meant as a number, even if as one that is then refused.
pub fn is_number(cell: &str) -> bool {
    Scalar::F64.parse(&without_suffix(cell).replace([',', ' ', '\u{a0}', '\u{202f}', '%', '$', '€'], "")).is_ok()
}

pub fn starts_as_number(cell: &str) -> bool {
    cell.trim_start_matches(['-', '+', '(', '.', '\'']).starts_with(char::is_numeric)
}

/// The cell's number as a scenario would spell it.
pub fn spelling(cell: &str) -> Result<String> {
    let number = without_suffix(cell).replace(',', ".");
    // `000001E5` would pass for 100000.
    let padded_with_letter = cell.len() >= 4 && cell.starts_with('0') && cell.contains(['e', 'E']);
    if Scalar::F64.parse(&number).is_err() || padded_with_letter && could_be_hexadecimal(cell) {
        return Err(not_a_number(cell));
    }
    Ok(number)
}

pub fn not_a_number(cell: &str) -> Error {
    if could_be_hexadecimal(cell) {
        return Error::new(format!("`{cell}` looks like hexadecimal")).help("write 0x before every number of the file");
    }
    let error = Error::new(format!("`{cell}` is not a number"));
    if cell.contains(BRACKETS) { error.help("remove the brackets, and leave only the numbers") } else { error }
}

pub fn could_be_hexadecimal(cell: &str) -> bool {
    cell.len() >= 2 && cell.bytes().all(|digit| digit.is_ascii_hexdigit())
}

/// Whether the cell is no word, but a number in a form that is not read: `DEADBEEF`, `1F` or `[1`.
pub fn is_unread_number(cell: &str) -> bool {
    let hexadecimal = could_be_hexadecimal(cell) && (cell.len() >= 8 || starts_as_number(cell));
    hexadecimal || is_number(cell.trim_matches(BRACKETS))
}

/// Whether the values have only decimal digits, but are padded with zeros as a dump in hexadecimal is.
pub fn padded_like_a_dump(values: &[&str]) -> bool {
    let Some(width @ (2 | 4 | 8 | 16)) = values.first().map(|value| value.len()) else { return false };
    values.iter().all(|value| value.len() == width && value.bytes().all(|digit| digit.is_ascii_digit()))
        && values.iter().any(|value| value.starts_with('0'))
        && values.iter().any(|value| value.trim_start_matches('0').len() > 1)
}

/// A line that starts with a missing value would pass for a comment or a heading.
pub fn check_missing(file: &SourceFile) -> Result<()> {
    let missing =
        pattern!(r#"(?m)^"?(#[A-Z/0]{2,}[!?]|#?N/?A|#NV|n/a|null|NULL|None|(?:""|[-–—?])$)"? *(?:[,;\t|]|$)"#);
    match missing.captures(&file.text).and_then(|found| found.get(1)) {
        Some(cell) => Err(Error::new(format!("`{}` is not a number", cell.as_str())).at_offset(file, cell.start())),
        None => Ok(()),
    }
}

/// Such as `1,000` for a comma.
pub fn could_part_thousands(cell: &str, mark: char) -> bool {
    let leads = |whole: &str| matches!(whole.parse::<i32>().map(i32::unsigned_abs), Ok(1..=999));
    cell.split_once(mark).is_some_and(|(whole, rest)| leads(whole) && rest.len() == 3 && rest.parse::<u32>().is_ok())
}

/// Such as the cells `1` and `050`, which are more likely one number.
pub fn splits_thousands(row: &Row, delimiter: u8) -> Option<String> {
    let mark = Some(char::from(delimiter)).filter(|mark| [',', ' '].contains(mark))?;
    let pairs = row.cells.windows(2).filter(|pair| !pair[0].starts_with('0') && pair[1].starts_with('0'));
    pairs.map(|pair| pair.join(&mark.to_string())).find(|joined| could_part_thousands(joined, mark))
}

/// The marks that the table does not show to be decimal marks. A point is one, unless the table is of the kind that
/// has decimal commas.
pub fn doubtful_marks(rows: &[Row], delimiter: u8) -> Vec<char> {
    let is_decimal = |mark: char| {
        let shows = |cell: &String| cell.matches(mark).count() == 1 && !could_part_thousands(cell, mark);
        let alone = |cell: &&String| !(cell.contains(',') && cell.contains('.'));
        rows.iter().flat_map(|row| &row.cells).filter(alone).any(|cell| shows(cell) && is_number(cell))
    };
    let comma = is_decimal(',');
    let point = !comma && delimiter != b';' || is_decimal('.');
    [(',', comma), ('.', point)].into_iter().filter(|(_, decimal)| !decimal).map(|(mark, _)| mark).collect()
}

/// One heading over two cells may stand over one number, which a mark has cut in two.
pub fn check_lone_heading(headings: &Row, rows: &[Row], delimiter: u8) -> Result<()> {
    let grouped = |row: &Row| row.cells.len() == 1 || could_part_thousands(&row.cells.join(" "), ' ');
    let (cause, mend) = match delimiter {
        _ if headings.cells.len() >= rows[0].cells.len() || rows.iter().any(|row| row.cells.len() > 2) => return Ok(()),
        b',' => ("the commas could be decimal commas", "write decimals with a point"),
        b' ' if rows.iter().all(grouped) => ("the spaces could part thousands", "save it with no thousands separators"),
        _ => return Ok(()),
    };
    let error = Error::new(format!("there is one heading over two cells: {cause}"));
    Err(error.help(format!("{mend}, or give every column a heading")))
}
