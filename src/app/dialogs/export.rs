//! The Export dialog: a form, a preview, and the command that makes the same picture.

use egui::{Ui, vec2};

use crate::app::action::{Dialog, File, Purpose, Show};
use crate::app::paint::{Placement, paint};
use crate::app::panels::{Panels, tinted};
use crate::app::portrait;
use crate::app::style::color;
use crate::export::{Format, Picture, Subject, ThemeChoice};
use crate::run::{Recorded, saved_trace};
use lanescope_core::files::FilePath;
use lanescope_core::report;
use lanescope_core::trace::Trace;

const FORM: f32 = 290.0;

/// One word for a POSIX shell, whatever is in it.
fn quoted(word: &str) -> String {
    let plain = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:,=".contains(c));
    if plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

impl Panels<'_> {
    fn command(&self, picture: &Picture, trace: &Trace) -> String {
        let (origin, options) = (&self.app.document.draft.origin, &self.app.options);
        let file =
            if let FilePath::BuiltIn(name) = origin { name.trim_end_matches(".json").into() } else { origin.name() };
        let mut words: Vec<String> = ["lanescope", "render", &file, "-o", "picture.svg"].map(String::from).into();
        if saved_trace(origin).is_none() {
            words.extend(
                report::machine_options(&trace.machine).iter().flat_map(|option| option.split(' ')).map(String::from),
            );
            match &options.recorded {
                Recorded::At([0, 0, 0]) => {}
                Recorded::At([x, y, z]) => words.push(format!("--workgroup={x},{y},{z}")),
                Recorded::Indices(range) => words.push(format!("--workgroup={}..{}", range.start, range.end)),
            }
            words.extend(options.overrides.entry.iter().map(|entry| format!("--entry={entry}")));
            words.extend(
                options.overrides.defines.iter().map(|define| format!("-D{}={}", define.name(), define.value())),
            );
            words.extend(options.overrides.includes.iter().map(|folder| format!("-I{}", folder.display())));
        }
        words.into_iter().chain(picture.arguments()).map(|word| quoted(&word)).collect::<Vec<_>>().join(" ")
    }

    /// A field that may be left empty. What cannot be read leaves the value as it was.
    fn optional<T: std::str::FromStr + ToString>(
        &mut self,
        ui: &mut Ui,
        label: &str,
        hint: &str,
        value: &mut Option<T>,
    ) {
        ui.label(label);
        if let Some(typed) = self.field(
            ui,
            &format!("Picture {}", label.to_lowercase()),
            &value.as_ref().map(T::to_string).unwrap_or_default(),
            hint,
            170.0,
        ) {
            let typed = typed.trim();
            self.fields.caches.refusal = None;
            if typed.is_empty() {
                *value = None;
            } else if let Ok(read) = typed.parse() {
                *value = Some(read);
            } else {
                self.fields.caches.refusal = Some(format!("`{typed}` will not do for {label}."));
            }
        }
        ui.end_row();
    }

    fn export_form(&mut self, ui: &mut Ui, picture: &mut Picture) {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().button_padding.x = 6.0;
            for subject in [Subject::Flow, Subject::Lanes, Subject::Memory, Subject::Radix, Subject::Window] {
                ui.selectable_value(&mut picture.view, Some(subject), format!("{subject:?}"));
            }
        });
        let (mut variables, mut scale) =
            ((!picture.variables.is_empty()).then(|| picture.variables.join(", ")), Some(picture.scale));
        egui::Grid::new("export").min_col_width(130.0).show(ui, |ui| {
            self.optional(ui, "Step", "the last", &mut picture.step);
            self.optional(ui, "Steps", "such as 4..20", &mut picture.steps);
            self.optional(ui, "Lanes", "such as 0..8", &mut picture.lanes);
            self.optional(ui, "Variables", "all", &mut variables);
            self.optional(ui, "Origins of lane", "none", &mut picture.origins);
            self.optional(ui, "Caption", "none", &mut picture.caption);
            self.optional(ui, "Scale", "1", &mut scale);
        });
        if let Some(refusal) = &self.fields.caches.refusal {
            ui.label(tinted(refusal, self.theme.warning));
        }
        picture.variables = variables
            .iter()
            .flat_map(|names| names.split([',', ' ']))
            .filter(|name| !name.is_empty())
            .map(String::from)
            .collect();
        picture.scale = scale.unwrap_or(1.0);
        ui.horizontal(|ui| {
            [(ThemeChoice::Light, "Light"), (ThemeChoice::Dark, "Dark")]
                .map(|(theme, name)| ui.selectable_value(&mut picture.theme, theme, name))
        });
        ui.checkbox(&mut picture.transparent, "Transparent background");
        ui.checkbox(&mut picture.legend, "Legend");
        ui.checkbox(&mut picture.every_step, "Show every step");
        ui.separator();
        ui.horizontal_wrapped(|ui| {
            for (extension, _) in Format::ALL {
                self.button(
                    ui,
                    format!("Save {}…", extension.to_uppercase()),
                    File::Ask(Purpose::Export(picture.clone().into(), extension)),
                );
            }
            self.button(ui, "Copy image", File::CopyImage(picture.clone().into()));
            self.button(ui, "Copy Markdown table", File::CopyTable);
        });
    }

    pub(super) fn export(&mut self, ui: &mut Ui, before: &Picture, height: f32) {
        let Some(trace) = self.app.shown.as_ref().map(|shown| &shown.trace) else { return };
        let (mut picture, height) = (before.clone(), height - 70.0);
        ui.horizontal_top(|ui| {
            ui.allocate_ui_with_layout(vec2(FORM, height), egui::Layout::top_down(egui::Align::Min), |ui| {
                egui::ScrollArea::vertical().max_height(height).show(ui, |ui| self.export_form(ui, &mut picture));
            });
            let known = self.fields.caches.preview.take().filter(|(drawn, _)| drawn == before);
            let draw = || {
                before
                    .frames(trace, false, &mut portrait(trace.clone(), before))
                    .map(|mut frames| frames.pop().map(|(figure, _)| figure).unwrap_or_default())
            };
            let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), egui::Sense::hover());
            response.widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Image, true, "Preview"));
            ui.painter().rect_filled(rect, 6.0, color(self.theme.control));
            match &self.fields.caches.preview.insert(known.unwrap_or_else(|| (before.clone(), draw()))).1 {
                Ok(figure) => {
                    let size = vec2(figure.width, figure.height);
                    let scale = ((rect.size() - vec2(16.0, 16.0)) / size).min_elem().min(1.0);
                    paint(
                        &ui.painter_at(rect),
                        figure,
                        Placement { origin: rect.center() - size * scale / 2.0, scale },
                    );
                }
                Err(error) => _ = ui.put(rect, egui::Label::new(tinted(error.to_string(), self.theme.bad))),
            }
        });
        let command = self.command(&picture, trace);
        ui.horizontal_top(|ui| {
            if ui.button("Copy command").clicked() {
                ui.ctx().copy_text(command.clone());
            }
            ui.add(egui::Label::new(tinted(command, self.theme.text_dim).monospace()).selectable(true).wrap());
        });
        if !self.app.document.draft.edits.is_empty() {
            ui.label(tinted("The command reads the saved files, so save your edits first.", self.theme.warning));
        }
        if picture != *before {
            self.actions.insert(0, Show::Dialog(Some(Dialog::Export(picture.into()))).into());
        }
    }
}
