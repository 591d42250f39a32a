//! Shows a long section of the form one page at a time. A recording can have thousands of passes and buffers.

use std::ops::Range;

use egui::{Button, DragValue, Ui};

use crate::app::panels::{Panels, name_widget};

const PAGE_LEN: usize = 24;

impl Panels<'_> {
    /// Returns which of a section's `len` items to draw. If they are not all, it draws the controls that choose them.
    pub(super) fn page(&mut self, ui: &mut Ui, items: &'static str, len: usize) -> Range<usize> {
        if len <= PAGE_LEN {
            return 0..len;
        }
        let mut first = self.state.inputs.page_starts.get(items).map_or(0, |&first| first.min(len - 1));
        ui.horizontal(|ui| {
            let earlier = ui.add_enabled(first > 0, Button::new("‹"));
            name_widget(&earlier, format_args!("Earlier {items}"));
            if earlier.clicked() {
                first = first.saturating_sub(PAGE_LEN);
            }
            let later = ui.add_enabled(first + PAGE_LEN < len, Button::new("›"));
            name_widget(&later, format_args!("Later {items}"));
            if later.clicked() {
                first += PAGE_LEN;
            }
            name_widget(&ui.add(DragValue::new(&mut first).range(0..=len - 1)), format_args!("First of the {items}"));
            ui.label(self.caption(format!("to {} of {len} {items}", len.min(first + PAGE_LEN) - 1)));
        });
        self.state.inputs.page_starts.insert(items, first);
        first..len.min(first + PAGE_LEN)
    }
}
