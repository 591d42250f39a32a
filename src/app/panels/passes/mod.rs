//! The list of passes, which in a recording are the program's dispatches, and the filter over it.

mod filter;
mod row;

use egui::{Frame, Margin, ScrollArea, TextEdit, Ui};
use lanescope_core::kernel::DebugInfo;
use lanescope_core::scenario::PassId;
use lanescope_core::trace::Trace;

use self::filter::{Filter, Matches};
pub use self::row::product;
use super::{Panels, RowList, align_right, name_widget};
use crate::app::shown::Shown;

const FILTER_MARGIN: Margin = Margin { left: 14, right: 14, top: 6, bottom: 0 };
const LIST_MARGIN: Margin = Margin { left: 8, right: 12, top: 0, bottom: 10 };

/// What the list remembers from frame to frame.
#[derive(Default)]
pub struct PassesState {
    /// The list scrolls only when the current pass changes, so that the user can scroll away from it.
    scrolled_to: Option<PassId>,
    filter: Filter,
    matches: Matches,
}

impl Panels<'_> {
    pub(super) fn passes(&mut self, ui: &mut Ui) {
        let Some(shown) = &self.app.shown else { return };
        if shown.trace.passes.len() > 1 {
            Frame::new().inner_margin(FILTER_MARGIN).show(ui, |ui| self.pass_filter(ui, shown));
        }
        let mut matches = std::mem::take(&mut self.state.passes.matches);
        matches.update(shown, &self.state.passes.filter);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            Frame::new().inner_margin(LIST_MARGIN).show(ui, |ui| self.pass_rows(ui, shown, &matches.passes));
        });
        self.state.passes.matches = matches;
    }

    fn pass_filter(&mut self, ui: &mut Ui, shown: &Shown) {
        let filter = &mut self.state.passes.filter;
        let marked = shown.pass_marks.pass_count();
        ui.horizontal(|ui| {
            align_right(ui, |ui| {
                if marked > 0 || filter.only_marked {
                    ui.checkbox(&mut filter.only_marked, format!("{marked} with findings"));
                }
                let field = TextEdit::singleline(&mut filter.text)
                    .id_salt("filter")
                    .hint_text(format!("Filter {} passes", shown.trace.passes.len()))
                    .desired_width(f32::INFINITY)
                    .margin(Margin::symmetric(6, 4));
                name_widget(&ui.add(field), "Filter the passes");
            });
        });
    }

    fn pass_rows(&mut self, ui: &mut Ui, shown: &Shown, passes: &[PassId]) {
        if passes.is_empty() {
            ui.vertical_centered(|ui| ui.label(self.caption("No pass matches.")));
            return;
        }
        let list = RowList::allocate(ui, passes.len(), row::height(shown));
        let current = shown.step().map(|step| step.wave.pass);
        if std::mem::replace(&mut self.state.passes.scrolled_to, current) != current
            && let Some(index) = current.and_then(|pass| passes.binary_search(&pass).ok())
        {
            ui.scroll_to_rect(list.rect(index), None);
        }
        for index in list.in_sight(ui) {
            self.pass_row(ui, list.rect(index), shown, passes[index]);
        }
    }
}

/// A pass's label, or else the name of its kernel.
pub fn pass_name(trace: &Trace, pass: PassId) -> &str {
    trace.passes[pass].label.as_deref().unwrap_or_else(|| kernel_name(trace.debug_info(pass)))
}

/// The name of a kernel's entry point, or that of its file if the entry point is only `main`.
fn kernel_name(kernel: &DebugInfo) -> &str {
    match kernel.sites.iter().find(|site| site.frame.index() == 0) {
        Some(site) if kernel.entry == "main" => kernel.files[site.at.file].short_name(),
        _ => &kernel.entry,
    }
}
