//! The space that a view may fill, and a way to pack boxes into it.

use super::drawing::MARGIN;
use super::geometry::Point;
use super::scene::Scene;

/// A picture has no pane to fill, so it is laid out for this height.
const PICTURE_HEIGHT: f32 = 920.0;
const MIN_PICTURE_WIDTH: f32 = 640.0;
const MIN_NARROW_WIDTH: f32 = 400.0;

/// The size of a pane. A view fills it as well as it can, and grows beyond it only if it must.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PaneSize {
    pub width: f32,
    pub height: f32,
}

/// Where [`PaneSize::shelve`] has put some boxes.
pub(super) struct Shelves {
    /// The top left corner of each box.
    pub corners: Vec<Point>,
    pub height: f32,
}

impl PaneSize {
    /// The size that an exported picture is laid out for.
    pub(super) fn of_picture(scene: &Scene) -> Self {
        let min_width = if scene.options.is_narrow { MIN_NARROW_WIDTH } else { MIN_PICTURE_WIDTH };
        Self { width: scene.grid.width().max(min_width), height: PICTURE_HEIGHT }
    }

    /// Puts boxes of these sizes side by side between the margins, and starts another shelf whenever one is full.
    pub(super) fn shelve(self, sizes: impl Iterator<Item = Point>, gap: f32) -> Shelves {
        let mut shelves = Shelves { corners: Vec::new(), height: 0.0 };
        let mut x = MARGIN;
        let mut y = 0.0;
        for [width, height] in sizes {
            if x > MARGIN && x + width > self.width - MARGIN {
                x = MARGIN;
                y = shelves.height;
            }
            shelves.corners.push([x, y]);
            shelves.height = shelves.height.max(y + height);
            x += width + gap;
        }
        shelves
    }
}
