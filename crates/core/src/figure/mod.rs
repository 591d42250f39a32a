//! Turns one step of a trace into a figure: plain data made of cells, arrows, bars and labels.
//!
//! A view is a function from a [`Scene`], which says what to show, to a [`Figure`], which lists shapes and the areas
//! that can be clicked. The window paints a figure with egui, and the exporter writes it to a file. This module
//! knows nothing of either, or of the engines.
//!
//! Lengths are in points, and y runs down. Text is measured by the fixed advance of the monospaced font, so the same
//! trace gives the same figure on every machine.

// Shapes, colours and text.
mod dashes;
mod drawing;
mod geometry;
mod syntax_colors;
mod text;
mod theme;

// What the views share.
mod arrays;
mod backdrop;
mod cells;
mod digit;
mod fold;
mod grid;
mod hit;
mod lens;
mod notes;
mod pane_size;
mod scene;

// The views, and the figures that go with them.
pub mod dataflow;
mod excerpt;
pub mod flow;
pub mod lanes;
mod legend;
pub mod marks;
pub mod memory;
pub mod radix;
pub mod threads;
pub mod tooltip;
pub mod variables;
mod view;

pub use self::cells::{State, brief, longest_number, part_letter};
pub use self::dashes::{DASH_GAP, DASH_LENGTH, Pen};
pub use self::digit::Digit;
pub use self::drawing::{Block, Figure, Item, Stroke};
pub use self::excerpt::excerpt;
pub use self::flow::{Extent, flow, row_steps};
pub use self::fold::Fold;
pub use self::geometry::{Point, Rect};
pub use self::grid::Grid;
pub use self::hit::{Hit, Target};
pub use self::lanes::lanes;
pub use self::legend::{LEGEND_LINE_HEIGHT, LegendEntry, Swatch, caption, legend};
pub use self::lens::{Lens, LensCell};
pub use self::memory::memory;
pub use self::notes::Notes;
pub use self::pane_size::PaneSize;
pub use self::scene::{Scene, ViewOptions};
pub use self::syntax_colors::{ColorRun, ColoredText, color_runs, colored_lines};
pub use self::text::{Align, Font, Text, text_width};
pub use self::theme::{Color, Theme};
pub use self::variables::{markdown, variables};
pub use self::view::View;
