//! What a part of a figure says when it is pointed at, and what it says to a screen reader.

use super::flow::MaskColumn;
use super::fold::Fold;
use super::hit::Hit;
use super::scene::Scene;
use crate::kernel::{Role, SiteKind, WaveOp};
use crate::report;
use crate::trace::{Base, EngineKind, Reading, Region, Step, StepLane, Trace, format_value};
use crate::values::lanes::{Lane, LaneMask};

const BITS_PER_HEX_DIGIT: usize = 4;

/// The lines of a tooltip. The first says what the thing is, and any others add to that.
pub fn describe(scene: &Scene, hit: Hit) -> Vec<String> {
    let trace = scene.trace;
    match hit {
        Hit::Value(StepLane { step, lane }) => value_lines(trace, &trace.step(step), lane, Role::Value),
        Hit::Operand(StepLane { step, lane }) => value_lines(trace, &trace.step(step), lane, Role::Operand),
        Hit::Memory(region, offset) => memory_lines(scene, region, offset),
        Hit::Step(index) => {
            let step = trace.step(index);
            let source_line = step.file().line(step.site.at.line).trim();
            vec![format!("{}, step {index}", report::label(&step)), source_line.into()]
        }
        Hit::Lane(_) => Vec::new(),
        Hit::Fold(fold) => {
            let verb = if scene.options.folds.contains(&fold) { "Unfold" } else { "Fold" };
            let noun = match fold {
                Fold::Loop(_) => "loop",
                Fold::Call(_) => "call",
            };
            vec![format!("{verb} this {noun}")]
        }
        Hit::Unfold(variable) => {
            vec![format!("Show or hide the parts of {}", scene.step.debug_info.variables[variable].name)]
        }
        Hit::Watch(index) => vec![format!("Remove the watch {}", scene.options.watches[index])],
        Hit::DataflowPart(part) => part.describe(scene),
        Hit::VariablesPart(part) => part.describe(scene),
        Hit::MemoryPart(part) => part.describe(scene),
        Hit::RadixPart(part) => part.describe(scene),
    }
}

/// What the mouse can do with a part in the window, if its description does not say so.
pub fn mouse_hint(scene: &Scene, hit: Hit) -> Option<String> {
    match hit {
        Hit::Memory(..) => Some("Click to go to the step that wrote it. Right-click to break on writes.".into()),
        Hit::MemoryPart(part) => part.mouse_hint(scene),
        Hit::RadixPart(part) => Some(part.mouse_hint()),
        _ => None,
    }
}

/// One lane's value in a line, such as "sum = 14 in lane 3, line 10".
pub fn value_summary(trace: &Trace, spot: StepLane) -> String {
    format!("{} in lane {}, line {}", value_text(trace, spot), spot.lane, trace.step(spot.step).site.at.line)
}

/// One lane's value, such as "sum = 14". Of an atomic, it gives the operand.
fn value_text(trace: &Trace, StepLane { step: index, lane }: StepLane) -> String {
    let step = trace.step(index);
    if !step.active.has(lane) {
        return inactive_text(&step);
    }
    let has_atomic_operand = step.is_atomic() && step.site.column(Role::Operand).is_some();
    let role = if has_atomic_operand { Role::Operand } else { Role::Value };

    let mut text = if has_atomic_operand { report::label(&step) } else { value_name(&step, lane) };
    if let Some(lanes) = mask_as_lanes(&step, role, lane) {
        text += &format!(" = {lanes}");
    } else if let Some(column) = step.site.column(role) {
        text += &format!(" = {}", format_value(&column.layout, &step.readings(column, lane), Base::Decimal));
    }
    text
}

/// One scalar of a lane's value, such as "pair.key = 14".
///
/// It gives the whole value if `scalar_index` is `None`, or if the value has only one scalar.
pub fn scalar_text(trace: &Trace, StepLane { step: index, lane }: StepLane, scalar_index: Option<u32>) -> String {
    let step = trace.step(index);
    if let Some(scalar_index) = scalar_index
        && let Some(column) = step.site.column(Role::Value)
        && column.layout.fixed_scalar_count() > 1
        && let Some(placed) = column.layout.fixed_scalars().get(scalar_index as usize)
        && let Some(reading) = step.readings(column, lane).get(scalar_index as usize)
    {
        let name = column.layout.scalar_name(&value_name(&step, lane), placed.offset);
        let base = if MaskColumn::of(&step, Role::Value).is_some() { Base::Hexadecimal } else { Base::Decimal };
        return format!("{name} = {}", reading.text(base));
    }
    value_text(trace, StepLane { step: index, lane })
}

/// What stands for the value of a lane that took no part in a step.
fn inactive_text(step: &Step) -> String {
    format!("{}: inactive", report::label(step))
}

/// A lane's value, if it is a mask and is defined.
fn defined_mask(step: &Step, role: Role, lane: Lane) -> Option<LaneMask> {
    let column = MaskColumn::of(step, role)?;
    let is_defined = step.active.has(lane) && step.values(role, lane).iter().all(|word| word.defined);
    is_defined.then(|| column.mask(lane))
}

/// A lane's value as `{0-3,6}`, if it is a mask and is defined. Bits beyond the wave stand for no lane.
pub fn mask_as_lanes(step: &Step, role: Role, lane: Lane) -> Option<String> {
    Some(format!("{{{}}}", defined_mask(step, role, lane)? & LaneMask::first(step.wave_size)))
}

/// The place that a lane accesses, such as `tile[3]`, or else what the step does.
fn value_name(step: &Step, lane: Lane) -> String {
    step.place(lane).unwrap_or_else(|| report::label(step))
}

/// The tooltip of a lane's value or operand.
fn value_lines(trace: &Trace, step: &Step, lane: Lane, role: Role) -> Vec<String> {
    let name = if role == Role::Operand { "operand".into() } else { value_name(step, lane) };
    let readings = step.values(role, lane);

    let mut lines = Vec::new();
    if !step.active.has(lane) {
        lines.push(inactive_text(step));
    } else if let Some(text) = mask_text(step, role, lane) {
        lines.push(format!("{name} = {text}"));
    } else if let [only] = readings[..] {
        lines.push(format!("{name} = {}", in_full(trace, only)));
    } else if let Some(column) = step.site.column(role) {
        lines.push(format!("{name} = {}  ({})", format_value(&column.layout, &readings, Base::Decimal), column.layout));
    } else {
        lines.push(name);
    }

    if role == Role::Value && step.active.has(lane) {
        lines.extend(provenance(step, lane));
    }

    let thread = step.wave.thread(lane).unwrap_or(0);
    lines.push(format!("lane {lane}, thread {thread}, line {}, step {}", step.site.at.line, step.index));
    lines
}

/// A lane's value as "lanes 0-3,8  (0x10F)", if it is a mask and is defined.
fn mask_text(step: &Step, role: Role, lane: Lane) -> Option<String> {
    let mask = defined_mask(step, role, lane)?;
    Some(if mask.is_empty() { "no lanes".into() } else { format!("lanes {mask}  (0x{:X})", mask.0) })
}

/// Says where the result of a shuffle, a scan, a reduction or an atomic came from.
fn provenance(step: &Step, lane: Lane) -> Option<String> {
    match step.site.kind {
        SiteKind::Wave(WaveOp::Shuffle(shuffle)) => match step.source_lane(lane) {
            Some(source) => Some(format!("read from lane {source}")),
            None => {
                let requested = shuffle.requested_lane(lane, step.argument(lane), step.active, step.wave_size);
                Some(format!("it asked for lane {requested}, which is off or not there"))
            }
        },
        SiteKind::Wave(WaveOp::Arithmetic(..)) => Some(format!("made of lanes: {}", step.contributors(lane))),
        SiteKind::Atomic(..) => {
            let operand = *step.values(Role::Operand, lane).first()?;
            Some(format!("that is the old value; the operand was {}", operand.text(Base::Decimal)))
        }
        _ => None,
    }
}

/// The tooltip of the scalar at a byte offset of a buffer or a shared array.
fn memory_lines(scene: &Scene, region: Region, offset: u32) -> Vec<String> {
    let info = scene.region_info(region);
    let reading = info.layout.scalar_at(offset).and_then(|scalar| scene.shown_memory(region).read(offset, scalar));
    let value = match reading {
        Some(reading) => in_full(scene.trace, reading),
        None => "not written yet".into(),
    };

    let mut lines = vec![format!("{} = {value}", info.layout.scalar_name(info.name, offset))];
    if let Some(expected) = scene.expected_instead(region, offset) {
        lines.push(format!("expected {expected}"));
    }
    lines
}

/// A scalar with every digit, its type and its bits, such as "-1  (i32, 0xffffffff)".
fn in_full(trace: &Trace, reading: Reading) -> String {
    let number = reading.number;
    if !reading.defined {
        let engine = if trace.machine.engine == EngineKind::Gpu { "device" } else { "simulator" };
        return format!("undefined; the {engine} gave {number}");
    }
    let hex_digits = usize::from(number.scalar.bits) / BITS_PER_HEX_DIGIT;
    format!("{number}  ({}, 0x{:0hex_digits$x})", number.scalar, number.bits)
}
