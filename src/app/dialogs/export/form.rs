//! The Export dialog's form, which has a control for each option of a [`Picture`], and the buttons that export it.

use std::str::FromStr;

use egui::{Grid, Ui};

use crate::app::action::{Edit, File, Purpose};
use crate::app::panels::{Panels, TextField, tinted};
use crate::export::{Fit, Format, Picture, Style, Subject, ThemeChoice};

const LABEL_WIDTH: f32 = 110.0;
const DEFAULT_FIGURE_NAME: &str = "figure.svg";

#[derive(Default)]
pub struct Form {
    /// Why the text that was typed last could not be read.
    error: Option<String>,
    /// The file name under which the picture is kept in the scenario.
    figure_name: Option<String>,
}

impl Form {
    pub fn show(&mut self, panels: &mut Panels, ui: &mut Ui, picture: &mut Picture) {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().button_padding.x = 6.0;
            ui.spacing_mut().item_spacing.x = 1.0;
            for subject in Subject::ALL {
                // Each view has its own ways of colouring, and its own places.
                if ui.selectable_value(&mut picture.view, Some(subject), subject.title()).changed() {
                    picture.color = None;
                    picture.digit = None;
                    picture.highlight.clear();
                    picture.label.clear();
                }
            }
        });
        Grid::new("export").min_col_width(LABEL_WIDTH).show(ui, |ui| self.text_fields(panels, ui, picture));
        if let Some(error) = &self.error {
            ui.label(tinted(error, panels.theme.warning));
        }
        style_controls(ui, &mut picture.style);
        ui.checkbox(&mut picture.every_step, "Show every step");
        marks(panels, ui, picture);
        ui.separator();
        ui.horizontal(|ui| self.keep_in_scenario(panels, ui, picture));
    }

    fn keep_in_scenario(&mut self, panels: &mut Panels, ui: &mut Ui, picture: &Picture) {
        let name = self.figure_name.get_or_insert_with(|| DEFAULT_FIGURE_NAME.into());
        let button = ui.button("Keep in the scenario as");
        if let Some(typed) = panels.text_field(ui, TextField::new("Name of the figure", name).width(LABEL_WIDTH)) {
            *name = typed.trim().into();
        }
        if button.on_hover_text("`lanescope figures` then draws it again whenever you like").clicked() {
            match Format::of(name.as_ref()) {
                Ok(_) => panels.queue(Edit::SaveFigure(name.clone(), picture.clone().into())),
                Err(_) => self.error = Some("End the name in .svg, .pdf, .png, .gif or .html.".into()),
            }
        }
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
        self.row(panels, ui, "Caption", "none", &mut picture.style.caption);
        self.row(panels, ui, "Source lines", "such as 5..12", &mut picture.style.source_lines);
        self.row(panels, ui, "Scale", "1", &mut picture.style.scale);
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

fn style_controls(ui: &mut Ui, style: &mut Style) {
    ui.horizontal(|ui| {
        for (theme, name) in
            [(ThemeChoice::Light, "Light"), (ThemeChoice::Dark, "Dark"), (ThemeChoice::Print, "Grey print")]
        {
            ui.selectable_value(&mut style.theme, Some(theme), name);
        }
    });
    ui.horizontal(|ui| {
        ui.selectable_value(&mut style.fit, None, "Own size");
        ui.selectable_value(&mut style.fit, Some(Fit::Slide), "Slide").on_hover_text("1920 by 1080 pixels");
        ui.selectable_value(&mut style.fit, Some(Fit::Page), "Page").on_hover_text("170 mm wide");
        ui.selectable_value(&mut style.fit, Some(Fit::Column), "Column").on_hover_text("84 mm wide");
    });
    ui.horizontal_wrapped(|ui| {
        ui.checkbox(&mut style.clean, "Clean").on_hover_text("No frame around the current row, and no footer");
        ui.checkbox(&mut style.source, "Source beside it");
        ui.checkbox(&mut style.legend, "Legend");
        ui.checkbox(&mut style.transparent, "Transparent background");
        ui.checkbox(&mut style.outlines, "Letters as shapes")
            .on_hover_text("An SVG then looks the same without the fonts");
    });
}

/// A row for each highlight and label. A highlight that is given a text becomes a label.
fn marks(panels: &mut Panels, ui: &mut Ui, picture: &mut Picture) {
    let mut marks: Vec<[String; 2]> = picture.label.as_chunks().0.to_vec();
    marks.extend(picture.highlight.iter().map(|place| [place.to_string(), String::new()]));
    picture.label.clear();
    picture.highlight.clear();
    for (index, [place, mut text]) in marks.into_iter().enumerate() {
        let mut is_removed = false;
        ui.horizontal(|ui| {
            let name = format!("Label {}", index + 1);
            if let Some(typed) = panels.text_field(ui, TextField::new(&name, &text).hint("type a label")) {
                text = typed.trim().into();
            }
            is_removed = ui.button("Remove").clicked();
            ui.add(egui::Label::new(panels.dim(&place).monospace()).truncate());
        });
        if is_removed {
            continue;
        }
        if text.is_empty() {
            picture.highlight.extend(place.parse().ok());
        } else {
            picture.label.extend([place, text]);
        }
    }
}

pub fn export_buttons(panels: &mut Panels, ui: &mut Ui, picture: &Picture) {
    for format in Format::all() {
        let extension = format.extension();
        let purpose = Purpose::Export(picture.clone().into(), extension);
        panels.button(ui, format!("Save {}…", extension.to_uppercase()), File::Ask(purpose));
    }
    panels.button(ui, "Copy image", File::CopyImage(picture.clone().into()));
    panels.button(ui, "Copy Markdown table", File::CopyTable);
}
