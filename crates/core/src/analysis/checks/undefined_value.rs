//! Reports an undefined value that can change the result of the kernel.
//!
//! Making an undefined value is no fault: a scan shuffles from beyond the first lane, and then ignores what it read.
//! So the simulator follows each such value from its source, and reports it only when it reaches a sink. The finding
//! has two witnesses, one for the source and one for the sink.

use crate::analysis::findings::{Description, witness};
use crate::analysis::observer::{Context, Observer, TaintSink, UndefinedCause, UndefinedUse, UndefinedValue};
use crate::analysis::spans::{Mention, access_span, wave_call_span};
use crate::kernel::{VariableId, WaveOp};
use crate::trace::{FindingKind, Severity, Witness};

/// What a finding calls a variable that has no name.
const UNNAMED: &str = "a variable";

pub struct UndefinedValueCheck;

impl Observer for UndefinedValueCheck {
    type State = ();

    fn undefined_use(&mut self, context: &mut Context, _: &mut (), event: &UndefinedUse) {
        let kind = match event.value.cause {
            UndefinedCause::InactiveLane(_) => FindingKind::UndefinedLaneRead,
            UndefinedCause::Unwritten(_) => FindingKind::UninitializedRead,
            UndefinedCause::OversizedShift { .. } => FindingKind::OversizedShift,
        };
        let key = context.key(kind, [event.value.location, event.location]);
        context.report(key, |context| describe(context, event));
    }
}

fn describe(context: &Context, event: &UndefinedUse) -> Description {
    let source = describe_source(context, event);
    let headline = format!("{} {}", source.value, describe_effect(context, event.sink));
    Description {
        severity: Severity::Error,
        subject: String::new(),
        message: Some(format!("{headline} on line {}", event.location.line)),
        headline,
        why: source.why.into(),
        fix: source.fix.into(),
        witnesses: vec![source.witness, sink_witness(context, event)],
    }
}

/// The parts of a finding that depend on why the value is undefined.
struct SourceText {
    /// The first half of the headline, such as "an unwritten value from `tile`".
    value: String,
    witness: Witness,
    why: &'static str,
    fix: &'static str,
}

fn describe_source(context: &Context, event: &UndefinedUse) -> SourceText {
    let debug_info = context.pass.debug_info;
    let UndefinedValue { cause, location, step } = event.value;
    match cause {
        UndefinedCause::InactiveLane(shuffle) => {
            let lane = match event.wanted_lane {
                Some(lane) => format!("inactive lane {lane}"),
                None => "a lane outside the wave".into(),
            };
            SourceText {
                value: format!("a value that {} read from {lane}", WaveOp::Shuffle(shuffle).name()),
                witness: Witness {
                    span: wave_call_span(debug_info, location),
                    ..context.witness(location, step, "find", "no active lane to read from")
                },
                why: "A lane that is off or missing has no value to give: each device returns something else.",
                fix: "Use the result only where its source is active, or keep idle lanes active with a neutral value.",
            }
        }
        UndefinedCause::Unwritten(variable) => {
            let name = variable.map_or(UNNAMED.into(), |variable| quoted_name(context, variable));
            let span = variable.and_then(|variable| access_span(debug_info, location, variable, Mention::Read));
            SourceText {
                value: format!("an unwritten value from {name}"),
                witness: Witness {
                    span,
                    ..context.witness(location, step, "read", &format!("{name} before any write"))
                },
                why: "Shared memory and local variables start with whatever was left there.",
                fix: "Write it first, on every path; for shared memory, put a barrier after the write.",
            }
        }
        UndefinedCause::OversizedShift { bits } => SourceText {
            value: format!("the result of a shift by {bits} or more"),
            witness: context.witness(location, step, "shift", &format!("a {bits}-bit value by {bits} or more")),
            why: "Such a shift is undefined: some devices give zero, and others take the amount modulo the width.",
            fix: "Use a wider type or the four words of a ballot, or treat that amount apart.",
        },
    }
}

/// The second half of the headline, such as "decides a branch".
fn describe_effect(context: &Context, sink: TaintSink) -> String {
    match sink {
        TaintSink::Stored(buffer) => format!("is stored to {}", quoted_name(context, buffer)),
        TaintSink::Address(array) => format!("forms an index into {}", quoted_name(context, array)),
        TaintSink::Branch => "decides a branch".into(),
    }
}

fn sink_witness(context: &Context, event: &UndefinedUse) -> Witness {
    let moment = context.moment(event.step);
    let lanes = context.name_lanes(&moment);
    let label = match event.sink {
        TaintSink::Stored(buffer) => format!("it is stored to {} by {lanes}", quoted_name(context, buffer)),
        TaintSink::Address(array) => format!("it indexes {} in {lanes}", quoted_name(context, array)),
        TaintSink::Branch => format!("it decides the branch of {lanes}"),
    };
    witness(context.pass.debug_info, event.location, label, Some(moment))
}

fn quoted_name(context: &Context, variable: VariableId) -> String {
    let name = context.pass.variable_name(variable);
    if name.is_empty() { UNNAMED.into() } else { format!("`{name}`") }
}
