//! The Export dialog's form, which has a control for each option of a [`Picture`], and the buttons that export it.

use std::str::FromStr;

use egui::{Grid, Ui};

use crate::app::action::{File, Purpose};
use crate::app::panels::{Panels, TextField, tinted};
use crate::export::{Format, Picture, Subject, ThemeChoice};

const LABEL_WIDTH: f32 = 130.0;

#[derive(Default)]
pub struct Form {
    /// Why the text that was typed last could not be read.
    error: Option<String>,
}

impl Form {
    pub fn show(&mut self, panels: &mut Panels, ui: &mut Ui, picture: &mut Picture) {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().button_padding.x = 6.0;
            ui.spacing_mut().item_spacing.x = 1.0;
            for subject in Subject::ALL {
                // Each view has its own ways of colouring.
                if ui.selectable_value(&mut picture.view, Some(subject), subject.title()).changed() {
                    picture.color = None;
                    picture.digit = None;
                }
            }
        });
        Grid::new("export").min_col_width(LABEL_WIDTH).show(ui, |ui| self.text_fields(panels, ui, picture));
        if let Some(error) = &self.error {
            ui.label(tinted(error, panels.theme.warning));
        }
        ui.horizontal(|ui| {
            ui.selectable_value(&mut picture.theme, ThemeChoice::Light, "Light");
            ui.selectable_value(&mut picture.theme, ThemeChoice::Dark, "Dark");
        });
        ui.checkbox(&mut picture.transparent, "Transparent background");
        ui.checkbox(&mut picture.legend, "Legend");
        ui.checkbox(&mut picture.every_step, "Show every step");
        ui.separator();
        ui.horizontal_wrapped(|ui| export_buttons(panels, ui, picture));
    }

    fn text_fields(&mut self, panels: &mut Panels, ui: &mut Ui, picture: &mut Picture) {
        self.row(panels, ui, "Step", "the last", &mut picture.step);
        self.row(panels, ui, "Steps", "such as 4..20", &mut picture.steps);
        self.row(panels, ui, "Lanes", "such as 0..8", &mut picture.lanes);

        let mut variables = Some(picture.variables.join(", "));
        self.row(panels, ui, "Variables", "all", &mut variables);
        let variables = variables.unwrap_or_default();
        picture.variables = variables.split([',', ' ']).filter(|name| !name.is_empty()).map(String::from).collect();

        self.row(panels, ui, "Origins of lane", "none", &mut picture.origins);
        self.row(panels, ui, "Caption", "none", &mut picture.caption);

        let mut scale = Some(picture.scale);
        self.row(panels, ui, "Scale", "1", &mut scale);
        picture.scale = scale.unwrap_or(1.0);
    }

    /// A label and a field that may be left empty. A text that cannot be read leaves the value as it was.
    fn row<T>(&mut self, panels: &mut Panels, ui: &mut Ui, label: &str, hint: &str, value: &mut Option<T>)
    where
        T: FromStr + ToString,
    {
        ui.label(label);
        let name = format!("Picture {}", label.to_lowercase());
        let text = value.as_ref().map(T::to_string).unwrap_or_default();
        let typed = panels.text_field(ui, TextField::new(&name, &text).hint(hint));
        ui.end_row();

        let Some(typed) = typed else { return };
        let typed = typed.trim();
        self.error = None;
        if typed.is_empty() {
            *value = None;
        } else if let Ok(parsed) = typed.parse() {
            *value = Some(parsed);
        } else {
            self.error = Some(format!("`{typed}` will not do for {label}."));
        }
    }
}

fn export_buttons(panels: &mut Panels, ui: &mut Ui, picture: &Picture) {
    for format in Format::all() {
        let extension = format.extension();
        let purpose = Purpose::Export(picture.clone().into(), extension);
        panels.button(ui, format!("Save {}…", extension.to_uppercase()), File::Ask(purpose));
    }
    panels.button(ui, "Copy image", File::CopyImage(picture.clone().into()));
    panels.button(ui, "Copy Markdown table", File::CopyTable);
}
