//! Says whether the output of a capture came from the user's own kernel, or from Lanescope's rewriting of it.
//!
//! A capture normally takes its output from the module as the user's compiler made it. Where that module cannot be
//! run, it falls back on the rewritten kernel, which is weaker evidence, so the window warns of it.

use egui::{Label, RichText, Ui};
use lanescope_core::base::error::counted;
use lanescope_core::trace::{Reference, Trace};

use super::Panels;
use super::widgets::{SMALL_TEXT, tinted};

const UNTOUCHED: &str = "The output is from your kernel, untouched. The steps are from a second run, with probes.";
const OLD_TRACE: &str = "An earlier Lanescope saved this trace. Its captures always ran a rewritten kernel.";
const MENU_WIDTH: f32 = 300.0;

/// Why the capture fell back on the rewritten kernel, if it did. Of several reasons it gives the first.
pub fn fallback_reason(trace: &Trace) -> Option<String> {
    if trace.reference() != Some(Reference::Rewritten) {
        return None;
    }
    let Some((first, others)) = trace.fallback_reasons().split_first() else { return Some(OLD_TRACE.into()) };
    let mut text = format!("{}.", capitalized(first));
    if !others.is_empty() {
        text += &format!(" The notes have {}.", counted(others.len(), "more such case"));
    }
    Some(text)
}

fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    match letters.next() {
        Some(first) => first.to_uppercase().chain(letters).collect(),
        None => String::new(),
    }
}

impl Panels<'_> {
    /// The word that follows the name of the engine. A simulation has none.
    pub(super) fn reference_badge(&self, trace: &Trace) -> Option<RichText> {
        match trace.reference()? {
            Reference::Untouched => Some(self.dim("· untouched")),
            Reference::Rewritten => Some(tinted("⚠ rewritten", self.theme.warning)),
        }
    }

    /// Explains the badge at the top of the engine's menu.
    pub(super) fn explain_reference(&self, ui: &mut Ui, trace: &Trace) {
        if trace.reference().is_none() {
            return;
        }
        let text = match fallback_reason(trace) {
            Some(reason) => tinted(reason, self.theme.warning),
            None => self.dim(UNTOUCHED),
        };
        ui.set_width(MENU_WIDTH);
        // A menu's own layout would justify the text.
        ui.vertical(|ui| ui.add(Label::new(text.size(SMALL_TEXT)).wrap()));
        ui.separator();
    }
}
