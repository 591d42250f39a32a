//! The list of passes.

use egui::Ui;

use super::Panels;
use crate::app::shown::Shown;

impl Panels<'_> {
    pub(super) fn passes(&mut self, _ui: &mut Ui, _shown: &Shown) {}
}
