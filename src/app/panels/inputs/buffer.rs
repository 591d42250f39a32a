//! One buffer, or what is expected of it: its form of contents with that form's settings, and its length.

use egui::{Color32, ComboBox, Pos2, Shape, Stroke, Ui, vec2};
use lanescope_core::base::error::{Result, bail};
use lanescope_core::base::named::Named;
use lanescope_core::files::FilePath;
use lanescope_core::scenario::edit::{Change, Contents, ContentsKind, Entry, Section};
use lanescope_core::values::scalar::ScalarKind;

use super::field::Field;
use super::members::field_name;
use super::sizes;
use crate::app::action::{Edit, File, Purpose};
use crate::app::panels::Panels;
use crate::app::panels::widgets::{SMALL_TEXT, name_widget, tinted};
use crate::app::style::color;

const MENU_WIDTH: f32 = 92.0;
const TABLE_EXTENSIONS: [&str; 3] = ["csv", "tsv", "txt"];

impl Panels<'_> {
    pub(super) fn buffer(&mut self, ui: &mut Ui, entry: &Entry) {
        let needed_len = self.app.needed_len(entry).filter(|_| entry.section == Section::Buffers);
        let layout = if entry.is_plain_array() { entry.members[0].layout.unwrapped() } else { &entry.layout };
        let type_name = entry.texture().map_or_else(|| layout.to_string(), |texture| texture.to_string());
        let remark = match needed_len {
            Some(len) => tinted(format!("needs {len} elements"), self.theme.warning).size(SMALL_TEXT),
            // A block of HLSL or GLSL has a type of its own name.
            None => self.faint_remark(if type_name == entry.name { "" } else { &type_name }),
        };
        self.name_line(ui, &entry.name, remark);

        let file_field = field_name(entry, "File", &entry.name);
        if entry.contents.kind() == Some(ContentsKind::File) {
            self.state.inputs.awaiting_file.remove(&file_field);
        }
        let awaits_file = self.state.inputs.awaiting_file.contains(&file_field);
        self.kind_row(ui, entry, awaits_file);
        if awaits_file {
            self.file_fields(ui, entry, "", "");
        } else {
            self.settings(ui, entry);
            if shows_members(entry) {
                self.members(ui, entry);
            }
        }
        if let Some(fault) = &entry.fault {
            self.fault_message(ui, fault);
        }
    }

    /// The menu of forms, and beside it the length of a buffer or the button that removes an expectation.
    fn kind_row(&mut self, ui: &mut Ui, entry: &Entry, awaits_file: bool) {
        if entry.section == Section::Buffers
            && let Some(len) = entry.len
        {
            let app = self.app;
            let len = if entry.is_len_assumed() { String::new() } else { len.to_string() };
            let field = Field::new(format!("Length of {}", entry.name), &len).label("length");
            self.fields_after(
                ui,
                |panels, ui| panels.kind_menu(ui, entry, awaits_file),
                &[field],
                |typed| {
                    let changes = entry.set_len(sizes::evaluate(&typed[0], &app.form)?, &app.options.limits)?;
                    // The length of a buffer that is only written changes no result.
                    Ok(if entry.is_input { Edit::Inputs(changes) } else { Edit::Scenario(changes) })
                },
            );
        } else if has_menu(entry) {
            ui.horizontal(|ui| {
                self.kind_menu(ui, entry, awaits_file);
                if entry.section == Section::Expect && entry.contents != Contents::Nothing {
                    let response = self.button(ui, "Remove", Edit::Scenario(entry.remove()));
                    name_widget(&response, format_args!("Remove the expectation of {}", entry.name));
                }
            });
        }
    }

    fn kind_menu(&mut self, ui: &mut Ui, entry: &Entry, awaits_file: bool) {
        let current = if awaits_file { Some(ContentsKind::File) } else { entry.contents.kind() };
        let unnamed = if entry.contents == Contents::Nothing { "Anything" } else { "Other" };
        let name = field_name(entry, "Contents", &entry.name);
        let mut chosen = None;
        let menu = ComboBox::from_id_salt(&name).width(MENU_WIDTH).selected_text(current.map_or(unnamed, Named::name));
        let arrow = color(self.theme.text_dim);
        let shown = menu.icon(move |ui, rect, _, _| draw_arrow(ui, rect.center(), arrow)).show_ui(ui, |ui| {
            for kind in entry.kinds() {
                if ui.selectable_label(current == Some(kind), kind.name()).clicked() {
                    chosen = Some(kind);
                }
            }
        });
        name_widget(&shown.response, name);

        let Some(kind) = chosen else { return };
        let file_field = field_name(entry, "File", &entry.name);
        if kind == ContentsKind::File {
            self.state.inputs.awaiting_file.insert(file_field);
            return;
        }
        self.state.inputs.awaiting_file.remove(&file_field);
        if entry.contents.kind() != Some(kind) {
            self.queue(edit_of(entry, entry.set_kind(kind, self.app.form.unused_seed())));
        }
    }

    fn settings(&mut self, ui: &mut Ui, entry: &Entry) {
        let name = |what: &str| field_name(entry, what, &entry.name);
        let edit = |changes: Result<Vec<Change>>| Ok(edit_of(entry, changes?));
        match &entry.contents {
            Contents::Nothing | Contents::Values | Contents::Uninitialized => {}
            Contents::Constant(value) => {
                let field = Field::new(name("Constant"), value).label("every value").hint("0");
                self.fields(ui, &[field], |typed| edit(entry.set_constant(&typed[0])));
            }
            Contents::Range { start, step } => {
                let start = Field::new(name("Start"), start).label("start").hint("0");
                let step = Field::new(name("Step"), step).label("step").hint("1");
                self.fields(ui, &[start, step], |typed| edit(entry.set_range(&typed[0], &typed[1])));
            }
            Contents::Random { seed, min, max } => {
                let is_integer = entry.layout.any_scalar(&|scalar| scalar.kind != ScalarKind::Float);
                let fields = [
                    Field::new(name("Seed"), seed).label("seed").hint("0"),
                    Field::new(name("Minimum"), min).label("min").hint("0"),
                    Field::new(name("Maximum"), max).label("max").hint(if is_integer { "any" } else { "1" }),
                ];
                self.fields(ui, &fields, |typed| edit(entry.set_random(&typed[0], &typed[1], &typed[2])));
            }
            Contents::File { path, column } => self.file_fields(ui, entry, path, column),
            Contents::Mask(mask) => self.lanes_field(ui, entry, &mask.to_string()),
            Contents::Partition(parts) => {
                self.lanes_field(ui, entry, &parts.iter().map(ToString::to_string).collect::<Vec<_>>().join(" | "));
            }
            Contents::Other => {
                ui.label(self.caption("This entry cannot be shown here. It stays unless you choose another form."));
            }
        }
    }

    fn lanes_field(&mut self, ui: &mut Ui, entry: &Entry, lanes: &str) {
        let field = Field::new(field_name(entry, "Listed lanes", &entry.name), lanes).hint("0-7,12").list();
        self.fields(ui, &[field], |typed| Ok(edit_of(entry, entry.set_lanes(&typed[0])?)));
    }

    fn file_fields(&mut self, ui: &mut Ui, entry: &Entry, path: &str, column: &str) {
        let scenario = &self.app.document.draft.main_file;
        let browse = |panels: &mut Self, ui: &mut Ui| {
            let ask = File::Ask(Purpose::DataFile(entry.section, entry.name.clone()));
            name_widget(&panels.button(ui, "Browse…", ask), field_name(entry, "Choice of file", &entry.name));
        };
        let field = Field::new(field_name(entry, "File", &entry.name), path).hint(".csv, .npy or .bin");
        self.fields_after(ui, browse, &[field], |typed| {
            let path = typed_path(&typed[0]);
            let changes = entry.set_file(&path)?;
            match scenario.sibling(&path) {
                FilePath::Disk(file) if file.is_file() => Ok(edit_of(entry, changes)),
                FilePath::Disk(file) => bail!("there is no file {}", file.display()),
                FilePath::BuiltIn(_) => bail!("a lesson has no folder, so the path must be absolute"),
            }
        });

        if TABLE_EXTENSIONS.contains(&scenario.sibling(path).extension().as_str()) || !column.is_empty() {
            let field = Field::new(field_name(entry, "Column", &entry.name), column).label("column").hint("all");
            self.fields(ui, &[field], |typed| Ok(edit_of(entry, entry.set_column(&typed[0]))));
        }
    }
}

/// The arrow of a menu, which is quieter than egui's own.
fn draw_arrow(ui: &Ui, center: Pos2, fill: Color32) {
    let corners = [vec2(-3.5, -1.5), vec2(3.5, -1.5), vec2(0.0, 2.5)].map(|corner| center + corner);
    ui.painter().add(Shape::convex_polygon(corners.into(), fill, Stroke::NONE));
}

/// A plain struct of parameters needs only its fields.
fn has_menu(entry: &Entry) -> bool {
    let has_array = entry.members.iter().any(|member| member.array().is_some());
    let could_be_mask = entry.layout.fixed_scalar_count() > 1 && entry.kinds().contains(&ContentsKind::Mask);
    !entry.is_parameters() || entry.contents != Contents::Values || has_array || could_be_mask
}

/// The values are left out where they would only repeat a setting, and where an expectation has none to show.
fn shows_members(entry: &Entry) -> bool {
    match entry.contents {
        Contents::Nothing | Contents::Values => true,
        Contents::Mask(_) | Contents::Partition(_) | Contents::Uninitialized => false,
        Contents::Constant(_) if entry.is_plain_array() => false,
        _ => entry.section == Section::Buffers,
    }
}

pub(super) fn edit_of(entry: &Entry, changes: Vec<Change>) -> Edit {
    match entry.section {
        Section::Buffers => Edit::Inputs(changes),
        Section::Expect => Edit::Scenario(changes),
    }
}

/// A path may be pasted with quotes around it, or start from the home folder as in a shell.
fn typed_path(typed: &str) -> String {
    let path = typed.trim().trim_matches(['"', '\'']);
    match (path.strip_prefix("~/"), dirs::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest).to_string_lossy().into(),
        _ => path.into(),
    }
}
