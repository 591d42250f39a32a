//! What one cell shows.

use super::numbers::brief;
use crate::figure::hit::Hit;
use crate::figure::text::text_width;
use crate::figure::theme::Color;
use crate::trace::{Base, Reading, Wave};
use crate::values::lanes::{Lane, LaneMask};
use crate::values::scalar::Scalar;

/// A cell shows a whole `vec4`. Of a larger value it shows the first three scalars and an ellipsis.
pub const MAX_LINES: usize = 4;

/// Whether a cell holds a value, and if not, why.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum State {
    /// There is nothing to draw, as in a lane that holds no thread.
    #[default]
    Absent,
    /// The lane does not take part in the step.
    Inactive,
    /// The lane does not take part, and its variable keeps the value that it had.
    Unchanged,
    Undefined,
    Set,
}

/// The value of one lane, or of one place in memory.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cell {
    pub state: State,
    /// A line of text for each scalar.
    pub lines: Vec<String>,
    /// The first scalar, if it is defined and finite. It gives the cell its shade.
    pub value: Option<f64>,
    /// Its part of a partition, or its digit in a sort. A cell in a group has the group's colour instead of a shade.
    pub group: Option<usize>,
    /// A fill that takes the place of its shade, and of its group's colour.
    pub fill: Option<Color>,
    /// Another fill for its right half.
    pub right_fill: Option<Color>,
    /// Whether one of its scalars is a NaN or an infinity.
    pub not_finite: bool,
    /// The number that the lens shows over it. Without one, that is the lane of its `hit`.
    pub index: Option<u32>,
    /// Whether the selected value was computed from it.
    pub lit: bool,
    /// Whether it is at fault in a finding, or differs from what it is compared with.
    pub marked: bool,
    /// Whether it is undefined and a finding says that it is used. Other undefined cells are faint.
    pub harmful: bool,
    pub hit: Option<Hit>,
}

impl Cell {
    /// The cell of a value with these scalars. It counts as undefined only if all of them are.
    pub fn of(scalars: &[Reading], base: Base) -> Self {
        let Some(first) = scalars.first() else { return Self::empty(State::Set) };
        if scalars.iter().all(|scalar| !scalar.defined) {
            return Self::undefined();
        }

        let mut lines: Vec<String> = scalars.iter().take(MAX_LINES).map(|scalar| brief(*scalar, base)).collect();
        if scalars.len() > MAX_LINES {
            lines[MAX_LINES - 1] = "…".into();
        }
        let number = first.number.to_f64();
        let value = if first.defined && number.is_finite() { Some(number) } else { None };
        let not_finite = scalars.iter().any(|scalar| scalar.defined && !scalar.number.to_f64().is_finite());
        Self { state: State::Set, lines, value, not_finite, ..Self::default() }
    }

    pub fn empty(state: State) -> Self {
        Self { state, ..Self::default() }
    }

    /// A cell that is set, and has no number to be shaded by.
    pub fn with_text(text: impl Into<String>) -> Self {
        Self { lines: vec![text.into()], ..Self::empty(State::Set) }
    }

    pub fn undefined() -> Self {
        Self { state: State::Undefined, ..Self::with_text("?") }
    }

    /// The cell of a lane that takes no part in a step.
    pub fn off(wave: &Wave, lane: Lane) -> Self {
        let state = if wave.lanes.has(lane) { State::Inactive } else { State::Absent };
        Self { index: Some(lane.0), ..Self::empty(state) }
    }

    /// One bit of a mask, to be shown under the lane that it stands for.
    pub fn bit(mask: LaneMask, lane: Lane) -> Self {
        let bit = Reading { number: Scalar::U32.with_bits(mask.has(lane).into()), defined: true };
        Self { index: Some(lane.0), ..Self::of(&[bit], Base::Decimal) }
    }

    pub fn has_text(&self) -> bool {
        !self.lines.is_empty()
    }

    /// The width of its longest line at a font size.
    pub fn text_width(&self, size: f32) -> f32 {
        self.lines.iter().map(|line| text_width(line, size)).fold(0.0, f32::max)
    }
}
