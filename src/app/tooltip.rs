//! What a part of a figure says when it is pointed at, and to a screen reader.

use lanescope_core::analysis::Spot;
use lanescope_core::figure::{Hit, Scene};
use lanescope_core::kernel::{Role, SiteKind};
use lanescope_core::report;
use lanescope_core::trace::{Base, Reading, StepIndex, Trace, spell};

fn in_full(reading: Reading, trace: &Trace) -> String {
    let number = reading.number;
    match reading.defined {
        true => format!(
            "{number}  ({}, 0x{:0width$x})",
            number.scalar,
            number.bits,
            width = usize::from(number.scalar.bits / 4)
        ),
        false => format!(
            "undefined; the {} gave {number}",
            if trace.machine.engine == lanescope_core::trace::EngineKind::Gpu { "device" } else { "simulator" }
        ),
    }
}

/// "sum = 14 in lane 3, line 10"
pub fn spot(trace: &Trace, (index, lane): Spot) -> String {
    let step = trace.step(index);
    let role = if matches!(step.site.kind, SiteKind::Atomic(..)) && step.site.column(Role::Operand).is_some() {
        Role::Operand
    } else {
        Role::Value
    };
    let value = step.site.column(role).map(|column| spell(&column.layout, &step.readings(column, lane), Base::Decimal));
    let name = step.place(lane).filter(|_| role == Role::Value).unwrap_or_else(|| report::label(&step));
    format!(
        "{name}{} in lane {lane}, line {}",
        value.map(|value| format!(" = {value}")).unwrap_or_default(),
        step.site.at.line
    )
}

/// The same for one scalar of a value that has several: "pair.key = 14 in lane 3, line 10".
pub fn scalar(trace: &Trace, (index, lane): Spot, scalar: Option<u32>) -> String {
    let step = trace.step(index);
    if let Some(scalar) = scalar
        && let Some(column) = step.site.column(Role::Value).filter(|column| column.layout.scalar_count(0) > 1)
        && let Some((offset, _)) = column.layout.leaves(0).get(scalar as usize)
        && let Some(reading) = step.readings(column, lane).get(scalar as usize)
    {
        let whole = step.place(lane).unwrap_or_else(|| report::label(&step));
        let part = column.layout.spell(&whole, *offset);
        return format!("{part} = {} in lane {lane}, line {}", reading.text(Base::Decimal), step.site.at.line);
    }
    spot(trace, (index, lane))
}

fn value(trace: &Trace, (index, lane): Spot, role: Role) -> Vec<String> {
    let step = trace.step(index);
    let (readings, name) = (step.values(role, lane), step.place(lane).unwrap_or_else(|| report::label(&step)));
    let name = if role == Role::Operand { "operand".into() } else { name };
    let mut lines = vec![match (&readings[..], step.site.column(role)) {
        (&[only], _) => format!("{name} = {}", in_full(only, trace)),
        (_, Some(column)) => {
            format!("{name} = {}  ({})", spell(&column.layout, &readings, Base::Decimal), column.layout)
        }
        (_, None) => name,
    }];
    let is_mask = readings.len() == 4
        && matches!(
            step.wave_op(),
            Some(lanescope_core::kernel::WaveOp::Ballot | lanescope_core::kernel::WaveOp::Match)
        )
        && role == Role::Value;
    lines.extend(is_mask.then(|| format!("bits set: {}", step.mask(role, lane))));
    match (step.shuffle().filter(|_| role == Role::Value && step.active.has(lane)), step.source(lane), &step.site.kind)
    {
        (Some(_), Some(source), _) => lines.push(format!("read from lane {source}")),
        (Some(shuffle), None, _) => lines.push(format!(
            "it asked for lane {}, which is off or not there",
            shuffle.wanted(lane, step.argument(lane), step.active, step.wave_size)
        )),
        (.., SiteKind::Wave(lanescope_core::kernel::WaveOp::Arithmetic(..))) if role == Role::Value => {
            lines.push(format!("made of lanes: {}", step.contributors(lane)))
        }
        (.., SiteKind::Atomic(..)) => lines.extend(
            step.values(Role::Operand, lane)
                .first()
                .map(|operand| format!("that is the old value; the operand was {}", operand.text(Base::Decimal))),
        ),
        _ => {}
    }
    lines.push(format!(
        "lane {lane}, thread {}, line {}, step {index}",
        step.wave.thread(lane).unwrap_or(0),
        step.site.at.line
    ));
    lines
}

/// The first line says what it is; the rest add to that.
pub fn describe(scene: &Scene, hit: Hit) -> Vec<String> {
    let (trace, now) = (scene.trace, &scene.step);
    match hit {
        Hit::Value(spot) => value(trace, spot, Role::Value),
        Hit::Operand(spot) => value(trace, spot, Role::Operand),
        Hit::Step(step) => vec![
            format!("{}, step {step}", report::label(&trace.step(step))),
            trace.step(step).file().line(trace.step(step).site.at.line).trim().into(),
        ],
        Hit::Lane(_) => Vec::new(),
        Hit::Fold(fold) => vec![format!(
            "{} this {}",
            if scene.look.folds.contains(&fold) { "Unfold" } else { "Fold" },
            if matches!(fold, lanescope_core::figure::Fold::Loop(_)) { "loop" } else { "call" }
        )],
        Hit::Unfold(variable) => vec![format!("Show or hide the parts of {}", now.debug_info.variables[variable].name)],
        Hit::Watch(index) => vec![format!("Remove the watch {}", scene.look.watches[index])],
        Hit::Page(_, start) => vec![format!("Show the values from {start} on")],
        Hit::Bucket(bucket) => vec![format!("Light the keys with the digit {bucket}")],
        Hit::Memory(region, offset) => {
            let ((name, layout, _), at_end) = (trace.describe(now.wave.pass, region), scene.look.at_end);
            let memory = if at_end {
                trace.at_start(region, trace.end())
            } else {
                trace.memory(region, now.wave_id, StepIndex(now.index.0 + 1))
            };
            let reading = layout.scalar_at(offset).and_then(|scalar| memory.read(offset, scalar));
            let mut lines = vec![format!(
                "{} = {}",
                layout.spell(name, offset),
                reading.map_or("not written yet".into(), |reading| in_full(reading, trace))
            )];
            if let lanescope_core::trace::Region::Buffer(buffer) = region {
                lines.extend(
                    trace
                        .verdict
                        .mismatch(buffer, offset)
                        .filter(|_| at_end)
                        .map(|wrong| format!("expected {}", wrong.expected)),
                );
            }
            lines.push("Click to go to the step that wrote it. Right-click to break on writes.".into());
            lines
        }
    }
}
