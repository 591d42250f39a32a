//! Translates line numbers between the text that a trace was made from and the text in the panel.
//!
//! The two differ from an edit until the next good run. If the user types a new line above line 10, for example, a
//! breakpoint on the trace's line 10 is drawn on the panel's line 11, and a click there removes it.

use crate::app::line_map::LineMap;

#[derive(Default)]
pub struct LineNumbering {
    /// There is none while the texts are the same.
    diff: Option<Diff>,
}

/// Comparing two texts line by line is too slow for every frame, so the result is kept with the texts.
struct Diff {
    traced_text: String,
    panel_text: String,
    to_panel: LineMap,
    to_trace: LineMap,
}

impl LineNumbering {
    pub fn update(&mut self, traced_text: &str, panel_text: &str) {
        if traced_text == panel_text {
            self.diff = None;
            return;
        }
        if self.diff.as_ref().is_some_and(|diff| diff.traced_text == traced_text && diff.panel_text == panel_text) {
            return;
        }
        self.diff = Some(Diff {
            traced_text: traced_text.into(),
            panel_text: panel_text.into(),
            to_panel: LineMap::new(traced_text, panel_text),
            to_trace: LineMap::new(panel_text, traced_text),
        });
    }

    pub fn in_panel(&self, traced_line: u32) -> u32 {
        self.diff.as_ref().map_or(traced_line, |diff| diff.to_panel.map(traced_line))
    }

    pub fn in_trace(&self, panel_line: u32) -> u32 {
        self.diff.as_ref().map_or(panel_line, |diff| diff.to_trace.map(panel_line))
    }
}
