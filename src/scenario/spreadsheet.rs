//! Numbers from a table in text, as spreadsheets and scripts save one.

use std::sync::Arc;

use super::data::{self, Laid};
use super::json::{Kind, Node};
use super::pattern;
use crate::error::{Error, Result, counted};
use crate::scalar::Scalar;
use crate::shape::Shape;
use crate::source::SourceFile;

struct Row {
    offset: usize,
    cells: Vec<String>,
}

fn is_number(cell: &str) -> bool {
    Scalar::F64.parse(&cell.replace([',', ' ', '\u{a0}', '\u{202f}', '%', '$', '€'], "")).is_ok()
}

fn drop_empty_columns(rows: &mut [Row]) {
    let mut filled = vec![false; rows.iter().map(|row| row.cells.len()).max().unwrap_or(0)];
    for row in &*rows {
        filled.iter_mut().zip(&row.cells).for_each(|(filled, cell)| *filled |= !cell.is_empty());
    }
    // In a single row, a gap is a missing value.
    if rows.len() > 1 {
        for row in rows {
            let mut filled = filled.iter();
            row.cells.retain(|_| filled.next() == Some(&true));
        }
    }
}

/// The rows that hold anything, and the character between their cells.
fn rows(file: &SourceFile) -> Result<(Vec<Row>, u8)> {
    let last = file
        .text
        .lines()
        .rfind(|line| line.contains(|c: char| c.is_ascii_digit()) && !line.starts_with('#'))
        .unwrap_or_default()
        .trim_end();
    let unquoted: String = last.split('"').step_by(2).collect();
    let delimiter =
        [b'\t', b';', b',', b'|', b' '].into_iter().find(|&c| unquoted.trim().contains(c as char)).unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).comment(Some(b'#')).trim(csv::Trim::All);
    let mut rows = Vec::new();
    for record in reader.from_reader(file.text.as_bytes()).records() {
        let record = record.map_err(|cause| Error::new(format!("cannot read {}: {cause}", file.name)))?;
        let mut cells: Vec<String> = record
            .iter()
            .filter(|cell| delimiter != b' ' || !cell.is_empty())
            .map(|cell| cell.trim_matches('"').into())
            .collect();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let offset = file.text.len() - file.text.get(start..).unwrap_or_default().trim_start_matches('\n').len();
        rows.extend((!cells.is_empty()).then_some(Row { offset, cells }));
    }
    drop_empty_columns(&mut rows);
    Ok((rows, delimiter))
}

fn element(shape: &Shape) -> &Shape {
    shape.array().map_or(shape.unwrapped(), |(_, list)| &list.element)
}

/// The column that is `wanted`, or else those of an element's fields, if the headings name them.
fn named_columns(headings: &[String], wanted: Option<&str>, shape: &Shape) -> Option<Vec<usize>> {
    let find = |name: &str| headings.iter().position(|heading| heading.eq_ignore_ascii_case(name));
    match (wanted, element(shape)) {
        (Some(name), _) => Some(vec![find(name)?]),
        (None, Shape::Struct { fields, .. }) => fields.iter().map(|field| find(&field.name)).collect(),
        _ => None,
    }
}

/// Which columns to take, in what order, given the headings.
fn pick_columns(headings: &[String], wanted: Option<&Node>, shape: &Shape) -> Result<Vec<usize>> {
    if let Some(columns) = named_columns(headings, wanted.map(Node::text).transpose()?, shape) {
        let repeated = |name: &&String| headings.iter().filter(|other| other.eq_ignore_ascii_case(name)).count() > 1;
        return match columns.iter().map(|&column| &headings[column]).find(repeated) {
            Some(name) => Err(Error::new(format!("the heading `{name}` is given twice")).help("rename one of them")),
            None => Ok(columns),
        };
    }
    if let Some(node) = wanted {
        return Err(node.error(format!("there is no column `{}`", node.key())).suggest(node.key(), headings));
    }
    let element = element(shape);
    // A column with no heading is an index, as pandas writes one.
    let named: Vec<usize> = (0..headings.len()).filter(|&index| !headings[index].is_empty()).collect();
    if named.len() != element.leaves(0).len() {
        let error =
            Error::new(format!("the table has {}, which do not make up a `{element}`", counted(named.len(), "column")));
        return Err(error.help("pick one with \"column\", or remove the headings to read the cells row by row"));
    }
    if let Shape::Struct { fields, .. } = element {
        data::check_order(named.iter().map(|&column| headings[column].as_str()), fields)?;
    }
    Ok(named)
}

/// A line that starts with a missing value would pass for a comment or a heading.
fn check_missing(file: &SourceFile) -> Result<()> {
    let missing =
        pattern!(r#"(?m)^"?(#[A-Z/0]{2,}[!?]|#?N/?A|#NV|n/a|null|NULL|None|(?:""|[-–—?])$)"? *(?:[,;\t|]|$)"#);
    match missing.captures(&file.text).and_then(|found| found.get(1)) {
        Some(cell) => Err(Error::new(format!("`{}` is not a number", cell.as_str())).at_offset(file, cell.start())),
        None => Ok(()),
    }
}

/// Such as `1,000` for a comma.
fn could_part_thousands(cell: &str, mark: char) -> bool {
    let leads = |whole: &str| matches!(whole.parse::<i32>().map(i32::unsigned_abs), Ok(1..=999));
    cell.split_once(mark).is_some_and(|(whole, rest)| leads(whole) && rest.len() == 3 && rest.parse::<u32>().is_ok())
}

/// Such as the cells `1` and `050`, which are more likely one number.
fn splits_thousands(row: &Row, delimiter: u8) -> Option<String> {
    let mark = Some(char::from(delimiter)).filter(|mark| [',', ' '].contains(mark))?;
    let pairs = row.cells.windows(2).filter(|pair| !pair[0].starts_with('0') && pair[1].starts_with('0'));
    pairs.map(|pair| pair.join(&mark.to_string())).find(|joined| could_part_thousands(joined, mark))
}

/// The marks that the table does not show to be decimal marks. A point is one, unless the table is of the kind that
/// has decimal commas.
fn doubtful_marks(rows: &[Row], delimiter: u8) -> Vec<char> {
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
fn check_lone_heading(headings: &Row, rows: &[Row], delimiter: u8) -> Result<()> {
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

pub fn read(file: SourceFile, column: Option<&Node>, shape: &Shape) -> Result<Laid> {
    check_missing(&file)?;
    let (rows, delimiter) = rows(&file)?;
    let file = Arc::new(file);
    let first = rows.iter().position(|row| row.cells.iter().any(|cell| is_number(cell)));
    let (above, rows) = rows.split_at(first.ok_or_else(|| Error::new(format!("{} holds no numbers", file.name)))?);
    let failed = |row: &Row, error: Error| error.at(&file, file.position(row.offset).0, None);
    let starts_as_number =
        |cell: &String| cell.trim_start_matches(['-', '+', '(', '.', '\'']).starts_with(char::is_numeric);
    if let Some(row) = above.last().filter(|row| column.is_none() && row.cells.iter().all(starts_as_number)) {
        let error = Error::new(format!("`{}` is not a number", row.cells[0]));
        return Err(failed(row, error.help("mend it, or if it is a heading, start it with a letter")));
    }
    // A row of units may stand under the headings.
    let names = |row: &&Row| named_columns(&row.cells, column.map(Node::key), shape).is_some();
    let headings = above.iter().rfind(names).or(above.last()).filter(|row| !row.cells[0].starts_with("sep="));
    headings.iter().try_for_each(|headings| {
        check_lone_heading(headings, rows, delimiter).map_err(|error| failed(headings, error))
    })?;
    let columns = match (headings.filter(|headings| headings.cells.len() >= rows[0].cells.len()), column) {
        (Some(headings), _) => {
            Some(pick_columns(&headings.cells, column, shape).map_err(|error| failed(headings, error))?)
        }
        (None, Some(column)) => return Err(column.error(format!("{} has no headings", file.name))),
        (None, None) => None,
    };
    if let Some((row, number)) =
        rows.iter().filter(|_| columns.is_none()).find_map(|row| Some((row, splits_thousands(row, delimiter)?)))
    {
        let error = Error::new(format!("`{number}` could be one number or two"));
        return Err(failed(row, error.help("save it with no thousands separators and no leading zeros")));
    }
    let width = rows[0].cells.len();
    let mend = |row: &Row, usual: &str| match row.cells.iter().find(|cell| !cell.is_empty() && !is_number(cell)) {
        Some(word) if columns.as_ref().is_none_or(|columns| columns.len() == width) => {
            format!("remove the row with `{word}`")
        }
        _ => usual.into(),
    };
    let uneven =
        |(index, row): &(usize, &Row)| row.cells.len() > width || row.cells.len() < width && index + 1 < rows.len();
    if let Some((_, row)) = rows.iter().enumerate().find(uneven).filter(|_| columns.is_none()) {
        let error = Error::new(format!("this row has {}, and the first has {width}", counted(row.cells.len(), "cell")));
        return Err(failed(row, error.help(mend(row, "fill every cell, and write decimals with a point"))));
    }
    let (mut items, doubtful) = (Vec::new(), doubtful_marks(rows, delimiter));
    for row in rows {
        if headings.is_some_and(|headings| columns.is_some() && row.cells.len() > headings.cells.len()) {
            return Err(failed(
                row,
                Error::new("this row has more cells than there are headings")
                    .help(mend(row, "write decimals with a point")),
            ));
        }
        for index in columns.clone().unwrap_or_else(|| (0..row.cells.len()).collect()) {
            let cell = row.cells.get(index).filter(|cell| !cell.is_empty());
            let cell = cell.ok_or_else(|| failed(row, Error::new("a cell of this row is empty")))?;
            if let Some(mark) = doubtful.iter().find(|mark| could_part_thousands(cell, **mark)) {
                let error = Error::new(format!("the `{mark}` in `{cell}` could mark decimals or thousands"));
                return Err(failed(
                    row,
                    error.help("save it with commas between cells, decimal points, and no thousands separators"),
                ));
            }
            let line = (row.cells.len() < 64).then(|| file.text[row.offset..].lines().next()).flatten();
            let within = line.and_then(|line| line.find(cell.as_str()));
            let number = Some(cell.replace(',', ".")).filter(|number| Scalar::F64.parse(number).is_ok());
            let kind = Kind::Number(number.unwrap_or_else(|| cell.clone()));
            items.push(Node::at(kind, &file, row.offset + within.unwrap_or(0)));
        }
    }
    data::lay(&Node::at(Kind::List(items.into()), &file, rows[rows.len() - 1].offset), shape, 0)
}
