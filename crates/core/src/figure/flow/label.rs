//! The label at the left of a row, such as `below ← shuffle up 1`, and how it is squeezed into its space.

use super::entries::{Entry, EntryKind};
use crate::base::error::counted;
use crate::figure::drawing::Figure;
use crate::figure::fold::Fold;
use crate::figure::grid::Grid;
use crate::figure::text::{Align, NORMAL_SIZE, SMALL_SIZE, TextStyle, shorten_to_width, text_width};
use crate::figure::theme::Color;
use crate::kernel::{Group, SiteKind, WaveOp};
use crate::report;
use crate::trace::Step;

/// Where labels start. The line number stands before them.
pub const LABEL_X: f32 = 58.0;
/// The space between a label and the first column.
const GAP_AFTER: f32 = 8.0;
/// How far each line of a two-line label is from the middle of the row.
const HALF_LINE: f32 = 6.0;

/// The text of a label. Its form says what can be done if it is too wide.
pub enum Label {
    Plain(String),
    /// `destination ← source`, which can be broken before the arrow.
    Assignment {
        destination: String,
        source: String,
    },
    /// A partitioned operation, such as `partitioned add`. Colours show the parts, so the first word can be dropped.
    Partitioned {
        full: String,
        short: String,
    },
}

impl Label {
    pub fn of(entry: &Entry) -> Self {
        let step = &entry.step;
        match &entry.kind {
            EntryKind::Single => Self::of_step(step),
            EntryKind::Named { by } => {
                // The arrow already says that a load is one.
                let is_load = matches!(step.site.kind, SiteKind::Load(_));
                let source = if is_load { report::place(step) } else { report::label(step) };
                Self::Assignment { destination: report::place(by), source }
            }
            EntryKind::Folded(fold) => {
                let name = match *fold {
                    Fold::Loop(_) => "loop",
                    Fold::Call(frame) => &step.debug_info.frames[frame].function,
                };
                Self::Plain(format!("▶ {name}, {}", counted(entry.positions.len(), "step")))
            }
        }
    }

    fn of_step(step: &Step) -> Self {
        let full = report::label(step);
        let Some(WaveOp::Arithmetic(operator, scan, Group::Partition)) = step.wave_op() else {
            return Self::Plain(full);
        };
        let short = WaveOp::Arithmetic(operator, scan, Group::Wave).name().replace('_', " ");
        Self::Partitioned { full, short }
    }

    /// Draws the label with its middle at `y`. One that is too wide first gets a smaller font, then its shorter form or
    /// a second line, and at last loses its middle.
    pub fn draw(&self, figure: &mut Figure, grid: &Grid, y: f32, color: Color) {
        let space = grid.left - LABEL_X - GAP_AFTER;
        let one_line = match self {
            Self::Plain(text) => text,
            Self::Assignment { destination, source } => &format!("{destination} ← {source}"),
            Self::Partitioned { full, short } if text_width(full, SMALL_SIZE) > space => short,
            Self::Partitioned { full, .. } => full,
        };
        let size = if text_width(one_line, NORMAL_SIZE) > space { SMALL_SIZE } else { NORMAL_SIZE };

        let mut draw_line = |text: &str, y: f32| {
            let text = shorten_to_width(text, size, space);
            figure.text([LABEL_X, y], Align::Start, text, TextStyle::mono(size, color));
        };
        match self {
            Self::Assignment { destination, source } if text_width(one_line, size) > space => {
                draw_line(destination, y - HALF_LINE);
                draw_line(&format!("← {source}"), y + HALF_LINE);
            }
            _ => draw_line(one_line, y),
        }
    }
}
