//! The table of variables as Markdown, to be pasted into a bug report or a review.

use super::lines::{Content, lines};
use crate::figure::scene::Scene;

/// Writes the lines that have values, with the oldest variable first, as in the source.
pub fn markdown(scene: &Scene) -> String {
    let mut table = row("lane", scene.grid.lanes().map(|lane| lane.to_string()));
    table += &row("---", scene.grid.lanes().map(|_| "---:".into()));

    for line in lines(scene).into_iter().rev() {
        if let Content::Cells(cells) = line.content {
            let label = format!("`{}`", line.label.trim_start());
            table += &row(&label, cells.iter().map(|cell| cell.lines.join(", ")));
        }
    }
    table
}

fn row(label: &str, cells: impl Iterator<Item = String>) -> String {
    // A watch such as `a | b` must not end its column.
    let label = label.replace('|', "\\|");
    let cells: Vec<String> = cells.collect();
    format!("| {label} | {} |\n", cells.join(" | "))
}
