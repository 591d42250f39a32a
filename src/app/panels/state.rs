//! What the panels remember from frame to frame, and the rest of the app has no use for.

use std::collections::HashMap;

use lanescope_core::values::lanes::Lane;

use super::dock::DockState;
use super::guide::GuideState;
use super::inputs::InputsState;
use super::passes::PassesState;
use super::radix::RadixState;
use super::source::SourceState;
use super::timeline::VisibleRange;
use super::value::ThreadVariables;
use super::views::{DataflowState, FlowState, MemoryState, OptionsRow};
use crate::app::arrangement::Tab;

#[derive(Default)]
pub struct PanelState {
    /// The text of each field that is being typed in, by the field's name.
    pub(super) typed: HashMap<String, String>,
    /// The lane that the pointer was over in the last frame. Every panel highlights it in this frame, including those
    /// that are drawn before the panel under the pointer.
    pub(super) hovered_lane: Option<Lane>,
    /// The lane that the pointer is over in this frame.
    pub(super) next_hovered_lane: Option<Lane>,
    /// How far Flow and the variables are scrolled sideways. They share it, so that their columns stay aligned.
    pub(super) lane_scroll: f32,
    pub(super) dock: DockState,
    pub(super) guide: GuideState,
    pub(super) thread: Option<ThreadVariables>,
    pub(super) options_row: OptionsRow,
    pub(super) flow: FlowState,
    pub(super) dataflow: DataflowState,
    pub(super) memory: MemoryState,
    pub radix: RadixState,
    pub(super) inputs: InputsState,
    pub(super) passes: PassesState,
    pub(super) source: SourceState,
    pub(super) timeline: VisibleRange,
}

impl PanelState {
    /// Drops what has been typed into fields but not yet entered.
    pub fn forget_typed_text(&mut self) {
        self.typed.clear();
        self.inputs = InputsState::default();
        self.passes = PassesState::default();
    }

    /// Whether bringing a tab forward would hide the one that the pointer is over.
    pub fn would_cover_pointed_tab(&self, tab: Tab) -> bool {
        self.dock.would_cover_pointed_tab(tab)
    }

    /// When editing starts, the source editor takes the keyboard on the next frame.
    pub fn set_editing(&mut self, editing: bool) {
        self.source.wants_focus = editing;
    }

    pub fn open_find_bar(&mut self) {
        self.source.open_find_bar();
    }

    pub fn is_typing_in_source(&self) -> bool {
        self.source.has_focus
    }

    /// The fraction of the track that the timeline shows.
    #[cfg(test)]
    pub fn timeline_span(&self) -> f64 {
        self.timeline.span
    }
}
