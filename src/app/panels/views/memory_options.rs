//! The options of the Memory view: the place to go to, the width of a row, and the wrong values.

use egui::{Button, Ui};
use lanescope_core::base::error::{Error, Result};
use lanescope_core::figure::memory::{Options, Tables};
use lanescope_core::figure::{Scene, ViewOptions};

use crate::app::action::Show;
use crate::app::panels::widgets::{name_widget, tinted};
use crate::app::panels::{Panels, TextField};
use crate::app::style::color;

const PLACE_FIELD_WIDTH: f32 = 96.0;
const WIDTH_FIELD_WIDTH: f32 = 84.0;

impl Panels<'_> {
    /// They are added from right to left.
    pub(super) fn memory_options(&mut self, ui: &mut Ui, scene: &Scene, options: &mut ViewOptions) {
        // No option depends on what is lit, and finding that out is work.
        let scene = &Scene { origins: None, ..*scene };
        let tables = self.with_memory_cache(scene, |cache| Tables::new(scene, cache));

        ui.visuals_mut().text_edit_bg_color = Some(color(self.theme.control));
        ui.toggle_value(&mut options.at_end, "At the end");
        let banks = ui.toggle_value(&mut options.memory.shows_banks, "Banks");
        banks.on_hover_text("Draw each access over the banks of shared memory, or the cache lines of a buffer");
        if !scene.trace.verdict.mismatches.is_empty() {
            self.wrong_value_buttons(ui, &tables, options);
        }
        let follow = ui.add_enabled(!options.memory.follows_step(), Button::new("Follow"));
        if follow.on_hover_text("Show whatever the current step accesses again").clicked() {
            options.memory.forget_places();
        }
        for result in
            [self.row_width_field(ui, &tables, &mut options.memory), self.place_field(ui, &tables, &mut options.memory)]
        {
            if let Err(error) = result {
                self.queue(Show::Notice(Some(error.to_string())));
            }
        }
    }

    fn wrong_value_buttons(&mut self, ui: &mut Ui, tables: &Tables, options: &mut ViewOptions) {
        for (label, name, distance) in [("wrong ›", "Next wrong value", 1), ("‹", "Previous wrong value", -1)] {
            let response = ui.button(tinted(label, self.theme.bad)).on_hover_text(name);
            name_widget(&response, name);
            if response.clicked()
                && let Some(place) = tables.wrong_value_at(distance)
            {
                options.at_end = true;
                self.go_to_place(place, &mut options.memory);
            }
        }
    }

    fn go_to_place(&mut self, place: String, options: &mut Options) {
        self.state.memory.wanted = Some(place.clone());
        options.go_to(place);
    }

    fn place_field(&mut self, ui: &mut Ui, tables: &Tables, options: &mut Options) -> Result<()> {
        let field = TextField::new("Go to element", "");
        let Some(typed) = self.text_field(ui, field.hint("go to index").width(PLACE_FIELD_WIDTH)) else {
            return Ok(());
        };
        self.go_to_place(tables.find(&typed)?, options);
        self.queue(Show::Notice(None));
        Ok(())
    }

    /// An empty field leaves the width to the view.
    fn row_width_field(&mut self, ui: &mut Ui, tables: &Tables, options: &mut Options) -> Result<()> {
        let Some(array) = tables.current_array() else { return Ok(()) };
        let chosen = options.row_widths.get(array.name).map(usize::to_string).unwrap_or_default();
        let hint = array.row_width.map_or("row width".into(), |width| format!("{width} wide"));
        let field = TextField::new("Row width", &chosen).hint(&hint).width(WIDTH_FIELD_WIDTH);
        let scope = ui.add_enabled_ui(array.is_flat, |ui| self.text_field(ui, field));
        scope.response.on_hover_text(format!("The number of elements in a row of {}", array.name));
        let Some(typed) = scope.inner else { return Ok(()) };

        let typed = typed.trim();
        if typed.is_empty() {
            options.row_widths.remove(array.name);
        } else {
            let width = typed.parse().map_err(|_| Error::new(format!("`{typed}` is not a number of elements")))?;
            tables.check_row_width(array.name, width)?;
            options.row_widths.insert(array.name.into(), width);
        }
        self.queue(Show::Notice(None));
        Ok(())
    }
}
