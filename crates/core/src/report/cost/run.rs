//! The costs of one run: its lines, the worst of them, and the sums.

use super::table::{Row, cells_of, table};
use super::wording::{DISCLAIMER, basis, grouped, place_of_access, totals};
use crate::analysis::cost::Costs;
use crate::base::diagnostic::Colour;
use crate::base::printable::printable;
use crate::report::text::notes;

/// The list of the worst lines has at most this many. The table marks them all.
const LISTED_WASTES: usize = 5;

pub fn describe(costs: &Costs, colour: Colour) -> String {
    let mut text = heading(costs);

    let mut rows = Vec::new();
    for line in &costs.lines {
        let cells = cells_of(line);
        let mark = if cells.iter().any(|cell| cell.is_loud) { '!' } else { ' ' };
        rows.push(Row { file: &line.file, mark, cells, text: &line.text });
    }
    text += &table(&rows, colour);
    text += &format!("\n{}\n", wastes(costs));

    for row in totals(&costs.totals) {
        text += &format!("{}: {}", row.name, grouped(row.count));
        if let Some(needed) = row.needed.filter(|&needed| needed < row.count) {
            text += &format!(", where {} would do", grouped(needed));
        }
        text += "\n";
    }
    text + DISCLAIMER + "\n"
}

/// A line that says what was counted, and the notes on it.
pub(super) fn heading(costs: &Costs) -> String {
    let mut parts = vec![costs.about.title.clone()];
    parts.extend(costs.about.compiler());
    parts.push(basis(costs));
    format!("{}\n{}", printable(&parts.join(" · ")), notes(costs.about.remarks.iter().chain(&costs.notes)))
}

fn wastes(costs: &Costs) -> String {
    if costs.wastes.is_empty() {
        return "No access has a bank conflict, or is scattered over cache lines.\n".into();
    }
    let mut text = String::from("Wasteful accesses (!), worst first:\n");
    for waste in costs.wastes.iter().take(LISTED_WASTES) {
        let line = &costs.lines[waste.line];
        let worst = &waste.traffic.worst;
        let extra = waste.traffic.extra();
        let noun = if extra == 1 { "transaction" } else { "transactions" };
        text += &format!("  {}:{}: {}: {}\n", line.file, line.line, costs.name_access(worst), worst.cost);
        text += &format!("    {} extra {noun}; the worst is in {}\n", grouped(extra), place_of_access(costs, worst));
    }
    if costs.wastes.len() > LISTED_WASTES {
        text += &format!("  and {} more\n", costs.wastes.len() - LISTED_WASTES);
    }
    printable(&text).into_owned()
}
