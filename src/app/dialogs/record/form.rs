//! The fields of the Record dialog.

use egui::{Key, Margin, Response, TextEdit, TextStyle, Ui, vec2};
use lanescope_core::base::limits::MIB;
use lanescope_record::DEFAULT_MAX_BYTES;

use crate::app::action::{File, Purpose, Record};
use crate::app::keys::Command;
use crate::app::panels::{Panels, align_left, align_right, name_widget};
use crate::app::recording::{Choice, PathField, RecordForm};

const LABEL_WIDTH: f32 = 96.0;
const NUMBER_WIDTH: f32 = 64.0;
const BROWSE_WIDTH: f32 = 80.0;
const SECTION_GAP: f32 = 8.0;
/// The space that the form leaves for its scroll bar.
const RIGHT_MARGIN: f32 = 10.0;

/// `is_new` says that the dialog has just been opened.
pub fn show(panels: &mut Panels, ui: &mut Ui, form: &mut RecordForm, is_new: bool) {
    ui.set_width(ui.available_width() - RIGHT_MARGIN);
    let program = path_row(panels, ui, form, PathField::Program, "a path, or a name on the PATH");
    if is_new {
        program.request_focus();
    }
    let arguments = row(ui, "Arguments", |ui| field(ui, "Arguments", &mut form.arguments, "none", f32::INFINITY))
        .on_hover_text("Quote them as in a shell. No shell runs, so $, *, ~ and > stay as they are.");
    if (program.lost_focus() || arguments.lost_focus())
        && ui.input(|input| input.key_pressed(Key::Enter))
        && form.recording_request(&panels.app.default_record_folder).is_ok()
    {
        panels.queue(Record::Start);
    }
    let current_folder = std::env::current_dir().unwrap_or_default();
    path_row(panels, ui, form, PathField::WorkingFolder, &current_folder.to_string_lossy());

    ui.add_space(SECTION_GAP);
    dispatches(panels, ui, form);

    ui.add_space(SECTION_GAP);
    let default_folder = panels.app.default_record_folder.to_string_lossy();
    path_row(panels, ui, form, PathField::Folder, &default_folder);
    row(ui, "Size limit", |ui| {
        field(ui, "Size limit in MiB", &mut form.max_mib, &(DEFAULT_MAX_BYTES / MIB).to_string(), NUMBER_WIDTH);
        ui.label(panels.dim("MiB"));
    });
}

fn dispatches(panels: &Panels, ui: &mut Ui, form: &mut RecordForm) {
    row(ui, "Dispatches", |ui| {
        ui.spacing_mut().item_spacing.x = 1.0;
        ui.selectable_value(&mut form.choice, Choice::All, "All");
        ui.selectable_value(&mut form.choice, Choice::Numbers, "Numbers");
        ui.selectable_value(&mut form.choice, Choice::Kernel, "Kernel");
        ui.selectable_value(&mut form.choice, Choice::Label, "Label");
    });
    row(ui, "", |ui| match form.choice {
        Choice::All => ui.label(panels.dim("Every dispatch, up to the size limit")),
        Choice::Numbers => field(ui, "Numbers to record", &mut form.numbers, "3,5..8 is 3, 5, 6 and 7", f32::INFINITY),
        Choice::Kernel => field(ui, "Kernel to record", &mut form.kernel, "part of its name or file", f32::INFINITY),
        Choice::Label => field(ui, "Label to record", &mut form.label, "part of a debug label", f32::INFINITY),
    });
    row(ui, "", |ui| {
        let key = panels.app.binding(Command::RecordOrPause).keys_text(ui.ctx());
        ui.checkbox(&mut form.starts_paused, format!("Start paused, until I press {key}"));
    });
    row(ui, "At most", |ui| {
        field(ui, "Most dispatches", &mut form.count, "all", NUMBER_WIDTH);
        ui.label(panels.dim(if form.starts_paused { "dispatches for each press" } else { "dispatches" }));
    });
}

fn path_row(panels: &mut Panels, ui: &mut Ui, form: &mut RecordForm, path: PathField, hint: &str) -> Response {
    let label = match path {
        PathField::Program => "Program",
        PathField::WorkingFolder => "Working folder",
        PathField::Folder => "Write to",
    };
    row(ui, label, |ui| {
        // The field comes first, so that Tab reaches it before its button.
        let response = field(ui, label, form.path_mut(path), hint, ui.available_width() - BROWSE_WIDTH);
        let browse = align_right(ui, |ui| panels.button(ui, "Browse…", File::Ask(Purpose::Record(path))));
        name_widget(&browse, format_args!("Browse: {label}"));
        response
    })
}

fn row<R>(ui: &mut Ui, label: &str, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let row = ui.horizontal(|ui| {
        ui.allocate_ui(vec2(LABEL_WIDTH, ui.spacing().interact_size.y), |ui| {
            ui.set_width(LABEL_WIDTH);
            align_left(ui, |ui| ui.label(label));
        });
        contents(ui)
    });
    row.inner
}

/// A field whose text counts as soon as it is typed.
pub fn field(ui: &mut Ui, name: &str, text: &mut String, hint: &str, width: f32) -> Response {
    let edit = TextEdit::singleline(text)
        .id_salt(name)
        .font(TextStyle::Monospace)
        .hint_text(hint)
        .desired_width(width)
        .margin(Margin::symmetric(6, 4));
    let response = ui.add(edit);
    name_widget(&response, name);
    response
}
