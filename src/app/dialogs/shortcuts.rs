//! The sheet of shortcuts: every key binding, and what only the mouse can do.

use egui::{Grid, ScrollArea, Ui};

use crate::app::panels::Panels;

pub const MAX_WIDTH: f32 = 780.0;
const COLUMNS: usize = 2;
const ROW_HEIGHT: f32 = 18.0;
const MIN_CELL_WIDTH: f32 = 175.0;

struct Row {
    name: &'static str,
    input: String,
}

pub fn show(panels: &Panels, ui: &mut Ui, height: f32) {
    let mut rows = Vec::new();
    for binding in panels.app.bindings.iter().filter(|binding| !binding.keys.is_empty()) {
        rows.push(Row { name: binding.name, input: binding.keys_text(ui.ctx()) });
    }
    rows.push(Row { name: "Run to a line", input: "Double-click it".into() });
    rows.push(Row { name: "Zoom the timeline", input: "Wheel".into() });
    rows.push(Row { name: "Zoom the window", input: "Ctrl+Plus, Ctrl+Minus".into() });

    ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
        ui.spacing_mut().interact_size.y = ROW_HEIGHT;
        ui.columns(COLUMNS, |columns| {
            let rows_per_column = rows.len().div_ceil(COLUMNS);
            for (ui, rows) in columns.iter_mut().zip(rows.chunks(rows_per_column)) {
                column(panels, ui, rows);
            }
        });
    });
}

fn column(panels: &Panels, ui: &mut Ui, rows: &[Row]) {
    Grid::new(rows[0].name).min_col_width(MIN_CELL_WIDTH).show(ui, |ui| {
        for row in rows {
            ui.label(row.name);
            ui.label(panels.dim(&row.input));
            ui.end_row();
        }
    });
}
