//! The costs of two runs, side by side. A count that differs is written as `32 → 1`.

use super::run::heading;
use super::table::{Row, cells_of, table};
use super::wording::{DISCLAIMER, change, grouped, totals};
use crate::analysis::cost::{Costs, FilePair, LinePair};
use crate::base::diagnostic::Colour;

/// `files` has the matched lines of the two runs.
pub fn compare(runs: [&Costs; 2], files: &[FilePair], colour: Colour) -> String {
    let [first, second] = runs;
    let mut text = format!("A: {}B: {}", heading(first), heading(second));
    let mut rows = Vec::new();
    for file in files {
        rows.extend(file.lines.iter().filter_map(|&pair| row(runs, &file.title, pair)));
    }
    text += &table(&rows, colour);

    let differing = rows.iter().filter(|row| row.mark != ' ').count();
    text += &match differing {
        0 => "\nEvery line costs the same.\n".into(),
        _ => format!("\nLines that differ: {differing} of {} (* other counts, - only in A, + only in B)\n", rows.len()),
    };
    text += "\n";
    for (a, b) in totals(&first.totals).into_iter().zip(totals(&second.totals)) {
        text += &format!("{}: {}\n", a.name, change(&grouped(a.count), &grouped(b.count)));
    }
    text + DISCLAIMER + "\n"
}

fn row<'c>(runs: [&'c Costs; 2], file: &'c str, pair: LinePair) -> Option<Row<'c>> {
    match pair.lines(runs) {
        [Some(a), Some(b)] => {
            let mut cells = cells_of(b);
            for (cell, before) in cells.iter_mut().zip(cells_of(a)) {
                cell.text = change(&before.text, &cell.text);
            }
            Some(Row { file, mark: if pair.differs(runs) { '*' } else { ' ' }, cells, text: &b.text })
        }
        [Some(a), None] => Some(Row { file, mark: '-', cells: cells_of(a), text: &a.text }),
        [None, Some(b)] => Some(Row { file, mark: '+', cells: cells_of(b), text: &b.text }),
        [None, None] => None,
    }
}
