//! What the reader has chosen to see in the Memory view.

use std::collections::BTreeMap;

use super::table::Slot;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// The number of elements in a row, for each flat array that the reader has given one, by name.
    pub row_widths: BTreeMap<String, usize>,
    /// The scalar that the reader has gone to, as source code: `pairs[3].key`.
    pub focus: Option<String>,
    /// For each array that the reader has scrolled, by name, the scalar in its top left corner.
    pub corners: BTreeMap<String, Slot>,
    /// The corners were last set by a click on the focus, so it stays in sight even if fewer lines come to fit.
    pub keeps_focus_in_sight: bool,
    /// The current access is drawn first, over the banks or the cache lines, and not over the elements.
    pub shows_banks: bool,
}

impl Options {
    /// Frames a scalar, and scrolls to it.
    pub fn go_to(&mut self, scalar_name: String) {
        self.focus = Some(scalar_name);
        self.corners.clear();
    }

    pub fn scroll(&mut self, array: &str, corner: Slot) {
        self.corners.insert(array.into(), corner);
        self.keeps_focus_in_sight = false;
    }

    /// Whether the view shows whatever the current step accesses, rather than a place that the reader has chosen.
    pub fn follows_step(&self) -> bool {
        self.focus.is_none() && self.corners.is_empty()
    }

    /// Lets the view follow the current step again.
    pub fn forget_places(&mut self) {
        self.focus = None;
        self.corners.clear();
        self.keeps_focus_in_sight = false;
    }
}
