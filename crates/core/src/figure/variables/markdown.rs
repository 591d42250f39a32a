//! The table of variables as Markdown, to be pasted into a bug report or a review.

use super::content::{Content, LineReader, ReadLine};
use super::lines::{Line, LocalPart, hiding_names, lines, locals};
use super::uniforms::Group;
use crate::figure::grid::Grid;
use crate::figure::scene::Scene;

const WIDE_PITCH: f32 = 100.0;

/// Writes the lines that have values, with the oldest variable first, as in the source. The uniforms and constants
/// follow the table.
pub fn markdown(scene: &Scene) -> String {
    // Narrow cells would have signs in place of words.
    let scene = &scene.with_grid(Grid { pitch: WIDE_PITCH, ..scene.grid });
    let mut text = row("lane", scene.grid.lanes().map(|lane| lane.to_string()));
    text += &row("---", scene.grid.lanes().map(|_| "---:".into()));

    let mut reader = LineReader::new(scene);
    let mut owner = "";
    let mut rows = Vec::new();
    for line in &lines(scene) {
        if let Line::Local { variable, .. } = line {
            owner = &scene.step.debug_info.variables[*variable].name;
        }
        if let ReadLine { label, content: Content::Cells(cells) } = reader.read(line) {
            let is_member = matches!(line, Line::Local { part: LocalPart::Member(_), .. });
            let label = format!("`{}{}{}`", if is_member { owner } else { "" }, label.name, label.suffix);
            rows.push(row(&label, cells.iter().map(|cell| cell.lines.join(", "))));
        }
    }
    text.extend(rows.into_iter().rev());

    let hidden = hiding_names(scene, &locals(scene));
    for group in Group::ALL {
        let entries = group.entries(scene, &hidden);
        let entries: Vec<String> = entries.iter().map(|entry| format!("`{} = {}`", entry.name, entry.value)).collect();
        if !entries.is_empty() {
            text += &format!("\nThe {} are {}.\n", group.title(), entries.join(", "));
        }
    }
    text
}

fn row(label: &str, cells: impl Iterator<Item = String>) -> String {
    // A watch such as `a | b` must not end its column.
    let label = label.replace('|', "\\|");
    let cells: Vec<String> = cells.collect();
    format!("| {label} | {} |\n", cells.join(" | "))
}
