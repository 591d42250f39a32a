//! The right half of the Record dialog: the program while it runs, and what came of it.

use egui::{Button, Frame, Label, RichText, ScrollArea, Ui};
use lanescope_core::base::error::Error;
use lanescope_core::files::FilePath;

use super::listing::Listing;
use crate::app::action::{File, Record};
use crate::app::keys::Command;
use crate::app::panels::{DETAIL_TEXT, Panels, bold, tinted};
use crate::app::recording::{Ending, ProgramRun, RecordForm};
use crate::app::style::color;

/// The share of the height that the report of a run may take. The rest is for the output or the list.
const MAX_REPORT_SHARE: f32 = 0.62;
const OUTPUT_TEXT: f32 = 11.0;

const INTRODUCTION: [&str; 3] = [
    "Lanescope runs the program, and keeps the kernel, the inputs and the results of each compute dispatch. When the \
     program ends, they open as a scenario.",
    "It works for anything that runs on Vulkan, wgpu included. For a script, the program is its interpreter.",
    "If the program makes many dispatches, list them first, and pick those to record.",
];
const IF_NOT_STARTED: &str = "Check the paths in the form. The program's arguments go in a field of their own, and a \
     script needs its interpreter as the program.";

pub fn show(panels: &mut Panels, ui: &mut Ui, listing: &mut Listing, form: &mut RecordForm) {
    let Some(run) = &panels.app.program else {
        for paragraph in INTRODUCTION {
            ui.label(panels.dim(paragraph));
        }
        return;
    };
    let report = ScrollArea::vertical().id_salt("report").max_height(ui.available_height() * MAX_REPORT_SHARE);
    report.auto_shrink([false, true]).show(ui, |ui| match &run.ending {
        None => progress(panels, ui, run),
        Some(Ok(ending)) => outcome(panels, ui, run, ending),
        Some(Err(error)) => failure(panels, ui, run, error),
    });
    match &run.ending {
        Some(Ok(ending)) if run.folder.is_none() && !ending.summary.dispatches.is_empty() => {
            listing.show(panels, ui, &ending.summary.dispatches, form);
        }
        _ if run.remote.is_some() => output(panels, ui, run),
        _ => {}
    }
}

fn progress(panels: &mut Panels, ui: &mut Ui, run: &ProgramRun) {
    let is_paused = run.is_paused();
    let tint = if is_paused == Some(false) { panels.theme.bad } else { panels.theme.text_faint };
    ui.horizontal(|ui| {
        ui.label(tinted("●", tint));
        ui.add(Label::new(bold(run.activity())).truncate());
    });
    ui.label(run.counts());
    ui.horizontal(|ui| {
        if let Some(is_paused) = is_paused {
            let key = panels.app.binding(Command::RecordOrPause).keys_text(ui.ctx());
            if ui.add(Button::new(if is_paused { "Record" } else { "Pause" }).shortcut_text(key)).clicked() {
                panels.queue(Record::Toggle);
            }
        }
        panels.button(ui, "Stop", Record::Stop).on_hover_text("End the program, and keep what there is so far");
    });
}

fn outcome(panels: &mut Panels, ui: &mut Ui, run: &ProgramRun, ending: &Ending) {
    let theme = panels.theme;
    let summary = &ending.summary;
    ui.label(bold(run.fate(ending)).color(color(if ending.has_failed() { theme.bad } else { theme.text })));
    ui.label(run.result(ending));
    if !summary.scenarios.is_empty() {
        ui.horizontal_wrapped(|ui| {
            for path in &summary.scenarios {
                let file = FilePath::Disk(path.clone());
                panels
                    .button(ui, format!("Open {}", file.short_name()), File::Open(file))
                    .on_hover_text(path.to_string_lossy());
            }
        });
    }
    let tint = if summary.scenarios.is_empty() { theme.warning } else { theme.text };
    for remark in &summary.remarks {
        ui.add(Label::new(panels.prose(&sentence(remark), DETAIL_TEXT, tint)).selectable(true));
    }
}

/// A remark is written to follow "note:" in a terminal.
fn sentence(remark: &str) -> String {
    let mut letters = remark.chars();
    let first = letters.next().unwrap_or_default();
    format!("{}{}.", first.to_uppercase(), letters.as_str())
}

fn failure(panels: &Panels, ui: &mut Ui, run: &ProgramRun, error: &Error) {
    ui.add(Label::new(tinted(error.to_string(), panels.theme.bad)).selectable(true));
    if run.remote.is_none() {
        ui.label(panels.dim(IF_NOT_STARTED));
    }
}

fn output(panels: &Panels, ui: &mut Ui, run: &ProgramRun) {
    let text = match run.output.as_str() {
        "" if run.is_running() => panels.dim("No output yet"),
        "" => panels.dim("No output"),
        output => RichText::new(output).monospace(),
    };
    pane(panels).show(ui, |ui| {
        let area = ScrollArea::vertical().id_salt("output").auto_shrink(false).min_scrolled_height(0.0);
        area.stick_to_bottom(true).show(ui, |ui| ui.add(Label::new(text.size(OUTPUT_TEXT)).selectable(true)));
    });
}

/// The frame of the output, or of the list of dispatches.
pub fn pane(panels: &Panels) -> Frame {
    Frame::new().fill(color(panels.theme.canvas)).corner_radius(5).inner_margin(6)
}
