//! Reports an undefined value that can change the result of the kernel.
//!
//! Making an undefined value is no fault: a scan shuffles from beyond the first lane, and then ignores what it read.
//! So the simulator follows each such value from its source, and reports it only when it reaches a sink. The finding
//! has two witnesses, one for the source and one for the sink.

use super::domain_advice::advise;
use crate::analysis::findings::{Description, witness};
use crate::analysis::observer::{Context, Observer, TaintCause, TaintSink, TaintSource, TaintedUse, UNNAMED};
use crate::analysis::spans::{Mention, access_span, wave_call_span};
use crate::kernel::{DomainFault, Ruling, Space, VariableId, WaveOp};
use crate::trace::{FindingKind, Severity, Witness};

pub struct UndefinedValueCheck;

impl Observer for UndefinedValueCheck {
    type State = ();

    fn tainted_use(&mut self, context: &mut Context, _: &mut (), event: &TaintedUse) {
        let kind = match event.source.cause {
            TaintCause::InactiveLane(_) => FindingKind::UndefinedLaneRead,
            TaintCause::Unwritten(_) => FindingKind::UninitializedRead,
            TaintCause::EmptyBallot => FindingKind::UndefinedWaveOperation,
            TaintCause::OutsideDomain(DomainFault::OversizedShift, _) => FindingKind::OversizedShift,
            TaintCause::OutsideDomain(..) => FindingKind::UndefinedArithmetic,
            _ => return,
        };
        let key = context.key(kind, [event.source.location, event.location]);
        context.report(key, |context| describe(context, event));
        if let (TaintCause::OutsideDomain(..) | TaintCause::EmptyBallot, TaintSink::Branch) =
            (&event.source.cause, event.sink)
        {
            context.leads().branches.insert(key);
        }
    }
}

fn describe(context: &Context, event: &TaintedUse) -> Description {
    let source = describe_source(context, event);
    let headline = format!("{} {}", source.value, describe_effect(context, event.sink));
    let standard = context.pass.debug_info.rules.standard;
    let is_defined = matches!(event.source.cause, TaintCause::OutsideDomain(fault, _) if fault.ruling(standard) != Ruling::Undefined);
    Description {
        severity: if is_defined { Severity::Warning } else { Severity::Error },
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

fn describe_source(context: &Context, event: &TaintedUse) -> SourceText {
    let debug_info = context.pass.debug_info;
    let TaintSource { location, step, .. } = *event.source;
    match event.source.cause {
        TaintCause::InactiveLane(shuffle) => {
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
        TaintCause::Unwritten(variable) => describe_unwritten(context, event.source, variable),
        TaintCause::EmptyBallot => SourceText {
            value: "the result of a search in an empty ballot".into(),
            witness: Witness {
                span: wave_call_span(debug_info, location),
                ..context.witness(location, step, "search", "a ballot that has no bit set")
            },
            why: "An empty ballot has no first or last lane, and devices give different numbers for it.",
            fix: "Test whether any lane voted, and use the result only if one did.",
        },
        TaintCause::OutsideDomain(fault, ref computation) => {
            let advice = advise(fault, debug_info.rules.standard);
            let (value, witness) = if fault == DomainFault::OversizedShift {
                let bits = computation.result.scalar.bits;
                let witness =
                    context.witness(location, step, "shift", &format!("a {bits}-bit value by {bits} or more"));
                (format!("the result of a shift by {bits} or more"), witness)
            } else {
                let witness = context.witness(location, step.in_first_lane(), "compute", &computation.to_string());
                (format!("the result of {}", advice.name), witness)
            };
            SourceText { value, witness, why: advice.why, fix: advice.fix }
        }
        _ => unreachable!("a tracker follows the other causes"),
    }
}

fn describe_unwritten(context: &Context, source: &TaintSource, variable: Option<VariableId>) -> SourceText {
    let debug_info = context.pass.debug_info;
    let name = variable.map_or(UNNAMED.into(), |variable| context.pass.quoted_name(variable));
    let span = variable.and_then(|variable| access_span(debug_info, source.location, variable, Mention::Read));
    let witness = context.witness(source.location, source.step, "read", &format!("{name} before any write"));
    let text = SourceText {
        value: format!("an unwritten value from {name}"),
        witness: Witness { span, ..witness },
        why: "Shared memory and local variables start with whatever was left there.",
        fix: "Write it first, on every path; for shared memory, put a barrier after the write.",
    };
    if variable.is_none_or(|variable| debug_info.variables[variable].space != Space::Buffer) {
        return text;
    }
    SourceText {
        why: "The scenario marks this buffer as uninitialized, so it holds whatever was left there.",
        fix: "Write it before it is read, or clear it in an earlier pass or on the host.",
        ..text
    }
}

/// The second half of the headline, such as "decides a branch".
fn describe_effect(context: &Context, sink: TaintSink) -> String {
    match sink {
        TaintSink::Stored { buffer, .. } => format!("is stored to {}", context.pass.quoted_name(buffer)),
        TaintSink::Address(array) | TaintSink::BadAddress(array) => {
            format!("forms an index into {}", context.pass.quoted_name(array))
        }
        TaintSink::Branch => "decides a branch".into(),
    }
}

/// The witness for the place where a tainted value is used.
pub fn sink_witness(context: &Context, event: &TaintedUse) -> Witness {
    let moment = context.moment(event.step);
    let lanes = context.name_lanes(&moment);
    let label = match event.sink {
        TaintSink::Stored { buffer, .. } => format!("it is stored to {} by {lanes}", context.pass.quoted_name(buffer)),
        TaintSink::Address(array) | TaintSink::BadAddress(array) => {
            format!("it indexes {} in {lanes}", context.pass.quoted_name(array))
        }
        TaintSink::Branch => format!("it decides the branch of {lanes}"),
    };
    witness(context.pass.debug_info, event.location, label, Some(moment))
}
