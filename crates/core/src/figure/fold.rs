//! The loops and calls whose steps the reader can fold into one row of the Flow view.

use std::ops::Range;

use crate::kernel::{DebugInfo, FrameId, LoopId, Site, SiteId};
use crate::trace::Step;

/// The frame of the entry point. Every other frame is a call.
pub const ENTRY_FRAME: FrameId = FrameId(0);

/// A loop or a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fold {
    Loop(LoopId),
    Call(FrameId),
}

impl Fold {
    /// The loops and calls that a step is in, outermost first.
    pub(super) fn around(step: &Step) -> Vec<Self> {
        let debug_info = step.debug_info;
        let loops = debug_info.enclosing_loops(step.site_id).map(Self::Loop);
        let calls = debug_info.stack(step.site.frame).filter(|frame| *frame != ENTRY_FRAME).map(Self::Call);

        // They nest, so the one with the most sites is the outermost.
        let mut folds: Vec<Self> = loops.chain(calls).collect();
        folds.sort_by_cached_key(|fold| {
            let sites = fold.sites(debug_info);
            sites.end.index() - sites.start.index()
        });
        folds.reverse();
        folds
    }

    /// The sites inside it, including those of the functions that it calls.
    pub(super) fn sites(self, debug_info: &DebugInfo) -> Range<SiteId> {
        match self {
            Self::Loop(id) => debug_info.loops[id].sites.clone(),
            Self::Call(frame) => {
                let is_inside = |site: &Site| debug_info.stack(site.frame).any(|caller| caller == frame);
                let start = debug_info.sites.iter().position(is_inside).unwrap_or(0);
                let end = debug_info.sites.iter().rposition(is_inside).map_or(0, |last| last + 1);
                SiteId::new(start)..SiteId::new(end)
            }
        }
    }
}
