//! The dispatches that a program was seen to make. Ticking them fills in the numbers to record.

use std::ops::{Range, RangeInclusive};

use egui::{Checkbox, ScrollArea, TextWrapMode, Ui};
use lanescope_record::{ListedDispatch, parse_numbers};

use super::form::field;
use super::status::pane;
use crate::app::panels::{Panels, name_widget, product};
use crate::app::recording::{Choice, RecordForm, numbers};

const ROW_HEIGHT: f32 = 20.0;

#[derive(Default)]
pub struct Listing {
    filter: String,
    /// The indices of the dispatches that the filter lets through. There can be too many to search on each frame.
    rows: Option<Vec<usize>>,
    /// The row that was clicked last, at which a click with Shift starts its range.
    anchor: Option<usize>,
}

impl Listing {
    pub fn show(&mut self, panels: &Panels, ui: &mut Ui, dispatches: &[ListedDispatch], form: &mut RecordForm) {
        ui.label(panels.dim("Tick those to record. Shift-click ticks a range."));
        if field(ui, "Filter the dispatches", &mut self.filter, "Filter", f32::INFINITY).changed() {
            self.rows = None;
            self.anchor = None;
        }
        let rows = self.rows.get_or_insert_with(|| matching(dispatches, &self.filter));
        let picked = match form.choice {
            Choice::Numbers => parse_numbers(&form.numbers).unwrap_or_default(),
            _ => Vec::new(),
        };

        let mut clicked = None;
        pane(panels).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.spacing_mut().interact_size.y = ROW_HEIGHT;
            ui.style_mut().wrap_mode = Some(TextWrapMode::Truncate);
            let area = ScrollArea::vertical().id_salt("dispatches").auto_shrink(false).min_scrolled_height(0.0);
            area.show_rows(ui, ROW_HEIGHT, rows.len(), |ui, in_sight| {
                for row in in_sight {
                    let dispatch = &dispatches[rows[row]];
                    if tick_box(panels, ui, dispatch, contains(&picked, dispatch.number)) {
                        clicked = Some(row);
                    }
                }
            });
        });

        let Some(row) = clicked else { return };
        let anchor = self.anchor.replace(row).unwrap_or(row);
        let has_shift = ui.input(|input| input.modifiers.shift);
        let span: RangeInclusive<usize> = if has_shift { anchor.min(row)..=anchor.max(row) } else { row..=row };
        let is_ticked = !contains(&picked, dispatches[rows[row]].number);
        let changed = &rows[span];
        let mut ticked = Vec::new();
        for (index, dispatch) in dispatches.iter().enumerate() {
            let is_changed = changed.binary_search(&index).is_ok();
            let is_wanted = if is_changed { is_ticked } else { contains(&picked, dispatch.number) };
            if is_wanted {
                ticked.push(dispatch.number);
            }
        }
        ticked.sort_unstable();
        form.numbers = numbers::write(&numbers::to_ranges(ticked));
        form.choice = Choice::Numbers;
    }
}

/// Returns whether the box was clicked.
fn tick_box(panels: &Panels, ui: &mut Ui, dispatch: &ListedDispatch, mut is_ticked: bool) -> bool {
    let mut job = egui::text::LayoutJob::default();
    let number = panels.dim(format!("{} ", dispatch.number)).monospace();
    for text in [number, dispatch.kernel.as_str().into(), panels.dim(format!("  {}", details(dispatch)))] {
        text.append_to(&mut job, ui.style(), egui::FontSelection::Default, egui::Align::Center);
    }
    let response = ui.add(Checkbox::new(&mut is_ticked, job));
    name_widget(&response, format_args!("Dispatch {}: {}, {}", dispatch.number, dispatch.kernel, details(dispatch)));
    response.clicked()
}

/// The dispatch's workgroups and its labels, such as "4×2 workgroups · frame › blur".
fn details(dispatch: &ListedDispatch) -> String {
    let size = match dispatch.workgroups {
        Some([1, 1, 1]) => "1 workgroup".into(),
        Some(counts) => format!("{} workgroups", product(counts)),
        None => "indirect".into(),
    };
    if dispatch.labels.is_empty() { size } else { format!("{size} · {}", dispatch.labels.join(" › ")) }
}

fn contains(ranges: &[Range<u64>], number: u64) -> bool {
    ranges.iter().any(|range| range.contains(&number))
}

fn matching(dispatches: &[ListedDispatch], filter: &str) -> Vec<usize> {
    let wanted = filter.trim().to_lowercase();
    let mut rows: Vec<usize> = (0..dispatches.len()).collect();
    if !wanted.is_empty() {
        rows.retain(|&index| {
            let dispatch = &dispatches[index];
            let text = format!("{} {} {}", dispatch.number, dispatch.kernel, dispatch.labels.join(" ")).to_lowercase();
            wanted.split_whitespace().all(|word| text.contains(word))
        });
    }
    rows
}
