//! The values of watches, as cells and as text.

use crate::debugger::{Expression, LaneValue, LaneValues, Unknown, Value};
use crate::figure::cells::{Cell, State, truth_letter};
use crate::figure::hit::Hit;
use crate::figure::scene::{Scene, ViewOptions};
use crate::kernel::FrameId;
use crate::trace::{Base, Step, Trace};
use crate::values::lanes::Lane;

use super::part::Part;

/// A cell that is narrower than this has a single character for a value that is unknown.
const MIN_WORD_WIDTH: f32 = 22.0;

/// The call that the reader has chosen, if the step is inside it, or else the innermost call.
pub(super) fn shown_frame(step: &Step, options: &ViewOptions) -> FrameId {
    let innermost = step.site.frame;
    step.debug_info.stack(innermost).find(|frame| options.frame == Some(*frame)).unwrap_or(innermost)
}

/// The values of a watch in the call whose variables are shown.
pub fn evaluate_watch(trace: &Trace, step: &Step, options: &ViewOptions, watch: &str) -> Result<LaneValues, String> {
    watch.parse::<Expression>()?.evaluate(trace, step, shown_frame(step, options))
}

/// A watch's value in one lane, or a sign for why it has none. A negative number has no width, and so stays decimal.
pub fn watch_text(value: LaneValue, base: Base) -> String {
    match (value, base) {
        (Ok(Value::Bool(truth)), _) => truth_letter(truth).into(),
        (Ok(Value::Integer(integer @ 0..)), Base::Hexadecimal) => format!("{integer:X}"),
        (Ok(Value::Integer(integer @ 0..)), Base::Binary) => format!("{integer:b}"),
        (Ok(number), _) => number.to_string(),
        (Err(Unknown::NoThread | Unknown::Unset), _) => "·".into(),
        (Err(Unknown::OutOfBounds { .. }), _) => "oob".into(),
        (Err(Unknown::NotRecorded | Unknown::OtherWorkgroup), _) => "n/a".into(),
        (Err(Unknown::Unwritten | Unknown::Undefined | Unknown::FloatIndex | Unknown::NoResult), _) => "?".into(),
    }
}

/// The cells of the watch that has this index in the options.
pub(super) fn watch_cells(scene: &Scene, watch: usize) -> Result<Vec<Cell>, String> {
    let values = evaluate_watch(scene.trace, &scene.step, scene.options, &scene.options.watches[watch])?;
    let cell = |lane: Lane| {
        let value = values.get(lane.index()).copied().unwrap_or(Err(Unknown::NoThread));
        let hit = Hit::VariablesPart(Part::WatchValue { watch, lane });
        Cell { hit: Some(hit), index: Some(lane.0), ..watch_cell(scene, value) }
    };
    Ok(scene.grid.lanes().map(cell).collect())
}

fn watch_cell(scene: &Scene, value: LaneValue) -> Cell {
    let mut text = watch_text(value, scene.options.base);
    match value {
        Ok(known) => {
            let number = Some(known.float()).filter(|number| number.is_finite());
            Cell { value: number, not_finite: number.is_none(), ..Cell::with_text(text) }
        }
        Err(Unknown::NoThread) => Cell::empty(State::Absent),
        Err(Unknown::Unset) => Cell::empty(State::Inactive),
        Err(unknown) => {
            let marked = matches!(unknown, Unknown::OutOfBounds { .. });
            if scene.grid.cell_width() < MIN_WORD_WIDTH {
                text = if marked { "!" } else { "?" }.into();
            }
            Cell { state: State::Undefined, marked, ..Cell::with_text(text) }
        }
    }
}
