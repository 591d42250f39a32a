//! Chooses the lines of the table of variables, and reads their values.

use super::masks::{ballot_cells, partition_cells};
use crate::debugger::{Expression, Value};
use crate::figure::cells::{Cell, State, local_cells, truth_letter};
use crate::figure::hit::Hit;
use crate::figure::scene::Scene;
use crate::kernel::{FrameId, VariableId};
use crate::trace::Local;

/// One line of the table.
pub struct Line {
    pub kind: LineKind,
    /// Such as `sum: u32`.
    pub label: String,
    pub content: Content,
    /// Whether the current step set the variable.
    pub is_fresh: bool,
}

#[derive(Clone, Copy)]
pub enum LineKind {
    /// A watch, by its index in the options.
    Watch(usize),
    /// A variable of one scalar.
    Scalar,
    /// A variable of several scalars, which has this line alone.
    Folded(VariableId),
    /// A variable of several scalars, which is followed by a line for each.
    Unfolded(VariableId),
    /// One of the lines that follow an unfolded variable.
    Member,
}

impl LineKind {
    /// What stands before the label: a sign for what a click does, or an indent.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Watch(_) => "× ",
            Self::Scalar => "  ",
            Self::Folded(_) => "▶ ",
            Self::Unfolded(_) => "▼ ",
            Self::Member => "    ",
        }
    }

    pub fn hit(self) -> Option<Hit> {
        match self {
            Self::Watch(index) => Some(Hit::Watch(index)),
            Self::Folded(variable) | Self::Unfolded(variable) => Some(Hit::Unfold(variable)),
            Self::Scalar | Self::Member => None,
        }
    }
}

/// What stands to the right of a line's label.
pub enum Content {
    /// A cell for each lane of the grid.
    Cells(Vec<Cell>),
    /// Why there are no cells, such as a mistake in a watch.
    Message(String),
    Nothing,
}

/// The watches, and then the locals that have been set. The newest local comes first, where a short panel shows it.
pub fn lines(scene: &Scene) -> Vec<Line> {
    let debug_info = scene.step.debug_info;
    let frame = shown_frame(scene);
    let chosen = &scene.options.variables;

    let mut lines = Vec::new();
    for (index, watch) in scene.options.watches.iter().enumerate() {
        let content = watch_content(scene, watch, frame);
        lines.push(Line { kind: LineKind::Watch(index), label: watch.clone(), content, is_fresh: false });
    }
    for variable in debug_info.locals(frame).into_iter().rev() {
        if chosen.is_empty() || chosen.contains(&debug_info.variables[variable].name) {
            push_variable(&mut lines, scene, variable);
        }
    }
    lines
}

/// The call that the reader has chosen, if the current step is inside it, or else the innermost call.
fn shown_frame(scene: &Scene) -> FrameId {
    let innermost = scene.step.site.frame;
    scene.step.debug_info.stack(innermost).find(|frame| scene.options.frame == Some(*frame)).unwrap_or(innermost)
}

fn watch_content(scene: &Scene, watch: &str, frame: FrameId) -> Content {
    let evaluate = |expression: Expression| expression.evaluate(scene.trace, &scene.step, frame);
    match watch.parse().and_then(evaluate) {
        Ok(values) => {
            let lane_values = scene.grid.lanes().map(|lane| values.get(lane.index()).copied().flatten());
            Content::Cells(lane_values.map(watch_cell).collect())
        }
        Err(message) => Content::Message(message),
    }
}

fn watch_cell(value: Option<Value>) -> Cell {
    match value {
        Some(Value::Bool(truth)) => Cell::with_text(truth_letter(truth)),
        Some(number) => Cell::with_text(number.to_string()),
        None => Cell::empty(State::Inactive),
    }
}

/// Adds a variable's line, and those of its scalars if it is unfolded. A variable that is not set yet has no line.
fn push_variable(lines: &mut Vec<Line>, scene: &Scene, id: VariableId) {
    let step = &scene.step;
    let variable = &step.debug_info.variables[id];
    let local = scene.trace.local(step.wave_id, id, step.index);
    let Some(last_set) = local.last_set() else { return };
    let is_fresh = last_set == step.index;

    let kind = if local.scalars.len() <= 1 {
        LineKind::Scalar
    } else if scene.options.unfolded.contains(&variable.name) {
        LineKind::Unfolded(id)
    } else {
        LineKind::Folded(id)
    };
    lines.push(Line { is_fresh, ..first_line(scene, id, &local, kind) });
    if !matches!(kind, LineKind::Unfolded(_)) {
        return;
    }

    for (index, placed) in local.scalars.iter().enumerate() {
        let label = format!("{}: {}", variable.layout.path_to(placed.offset), placed.scalar);
        let content = Content::Cells(local_cells(scene, step.wave, &local, index..index + 1));
        lines.push(Line { kind: LineKind::Member, label, content, is_fresh });
    }

    // The trace rebuilds only the first scalars of a large local.
    let omitted = variable.layout.fixed_scalar_count() - local.scalars.len() as u64;
    if omitted > 0 {
        let content = Content::Message(format!("and {omitted} more scalars"));
        lines.push(Line { kind: LineKind::Member, label: "…".into(), content, is_fresh: false });
    }
}

/// The line with a variable's name. It shows a mask as bits or parts, and of any other folded variable the first scalar.
fn first_line(scene: &Scene, id: VariableId, local: &Local, kind: LineKind) -> Line {
    let variable = &scene.step.debug_info.variables[id];
    let line =
        |suffix: &str, content| Line { kind, label: format!("{}{suffix}", variable.name), content, is_fresh: false };
    let type_suffix = format!(": {}", variable.layout);

    if let Some(cells) = ballot_cells(scene, id, local) {
        return line(&type_suffix, Content::Cells(cells));
    }
    if matches!(kind, LineKind::Unfolded(_)) {
        return line(&type_suffix, Content::Nothing);
    }
    if let Some(cells) = partition_cells(scene, local) {
        return line(" as parts", Content::Cells(cells));
    }

    let first_scalar = Content::Cells(local_cells(scene, scene.step.wave, local, 0..local.scalars.len().min(1)));
    match kind {
        LineKind::Folded(_) => line(&variable.layout.path_to(0), first_scalar),
        _ => line(&type_suffix, first_scalar),
    }
}
