//! Says whether the output of a capture came from the user's own kernel, or from Lanescope's rewriting of it.

use egui::{RichText, Ui};

use super::{Panels, tinted};
use lanescope_core::base::error::counted;
use lanescope_core::trace::{Reference, Trace};

const UNTOUCHED: &str = "The output is from your kernel, untouched. The steps are from a second run, with probes.";
const OF_OLD_TRACE: &str = "An earlier Lanescope saved this trace. Its captures always ran a rewritten kernel.";
const WIDTH: f32 = 300.0;

/// Why the rewritten kernel stood in, if it did. Of several reasons it gives the first.
pub fn stand_in_reason(trace: &Trace) -> Option<String> {
    if trace.reference() != Some(Reference::Rewritten) {
        return None;
    }
    let Some((first, others)) = trace.stand_in_reasons().split_first() else { return Some(OF_OLD_TRACE.into()) };
    let mut letters = first.chars();
    let mut text: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    text += ".";
    if !others.is_empty() {
        text += &format!(" The notes have {}.", counted(others.len(), "more such case"));
    }
    Some(text)
}

impl Panels<'_> {
    /// The word that goes with the engine's name. A simulation has none.
    pub(super) fn reference_word(&self, trace: &Trace) -> Option<RichText> {
        Some(match trace.reference()? {
            Reference::Untouched => tinted("· untouched", self.theme.text_dim),
            Reference::Rewritten => tinted("⚠ rewritten", self.theme.warning),
        })
    }

    /// The head of the engine's menu, for a capture.
    pub(super) fn explain_reference(&self, ui: &mut Ui, trace: &Trace) {
        if trace.reference().is_none() {
            return;
        }
        let text = match stand_in_reason(trace) {
            Some(reason) => tinted(reason, self.theme.warning),
            None => tinted(UNTOUCHED, self.theme.text_dim),
        };
        ui.set_width(WIDTH);
        // A menu's own layout would justify the text.
        ui.vertical(|ui| ui.add(egui::Label::new(text.size(12.0)).wrap()));
        ui.separator();
    }
}
