//! The list of the views.

use super::dataflow;
use super::drawing::Figure;
use super::flow::{Extent, flow};
use super::lanes::lanes;
use super::memory::memory;
use super::radix::radix_with_histogram;
use super::scene::Scene;
use crate::scenario::PictureView;

/// A way to look at a step. Each has a tab in the window.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum View {
    /// One wave over time.
    #[default]
    Flow,
    /// How values pass through shared memory and buffers.
    Dataflow,
    /// One value in all waves of the workgroup.
    Lanes,
    /// Shared memory and buffers.
    Memory,
    /// The keys and the histogram of a radix sort.
    Radix,
}

impl View {
    /// Every view, in the order of the window's tabs.
    pub const ALL: [Self; 5] = [Self::Flow, Self::Dataflow, Self::Lanes, Self::Memory, Self::Radix];

    /// The text of its tab.
    pub fn title(self) -> &'static str {
        match self {
            Self::Flow => "Flow",
            Self::Dataflow => "Dataflow",
            Self::Lanes => "Lanes",
            Self::Memory => "Memory",
            Self::Radix => "Radix",
        }
    }

    /// Draws the view as one figure. Only Flow uses `extent`. Radix is empty if the scenario names no keys.
    pub fn draw(self, scene: &Scene, extent: &Extent) -> Figure {
        match self {
            Self::Flow => flow(scene, extent),
            Self::Dataflow => dataflow::picture(scene),
            Self::Lanes => lanes(scene),
            Self::Memory => memory(scene),
            Self::Radix => radix_with_histogram(scene),
        }
    }
}

impl From<PictureView> for View {
    fn from(view: PictureView) -> Self {
        match view {
            PictureView::Flow => Self::Flow,
            PictureView::Dataflow => Self::Dataflow,
            PictureView::Lanes => Self::Lanes,
            PictureView::Memory => Self::Memory,
            PictureView::Radix => Self::Radix,
        }
    }
}
