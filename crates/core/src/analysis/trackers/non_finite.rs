//! Reports a NaN or an infinity that is stored, and names the line where it arose.
//!
//! One that only passes through the kernel is no finding, and nor is one that never reaches memory: a softmax starts its
//! maximum at minus infinity. A NaN among the inputs is named only if it makes an output wrong.

use crate::analysis::checks::sink_witness;
use crate::analysis::findings::Description;
use crate::analysis::observer::{
    Computation, Context, LoadedScalar, TaintCause, TaintSink, TaintSource, TaintedUse, Tracker, Tracking, WaveStep,
};
use crate::analysis::spans::{Mention, access_span};
use crate::kernel::{Location, Space, VariableId};
use crate::trace::{FindingKind, Severity, Witness};
use crate::values::scalar::ScalarKind;

pub struct NonFiniteCheck;

impl Tracker for NonFiniteCheck {
    fn tracking(&self) -> Tracking {
        Tracking::NonFinite
    }

    fn tainted_use(&mut self, context: &mut Context, event: &TaintedUse) {
        if let TaintSink::Stored { buffer, .. } = event.sink {
            let key = context.key(FindingKind::NonFinite, [event.source.location, event.location]);
            context.report(key, |context| describe(context, event, buffer));
        }
    }
}

/// Follows the NaNs that are read from buffers too.
pub struct InputNans;

impl Tracker for InputNans {
    fn tracking(&self) -> Tracking {
        Tracking::NonFinite
    }

    fn pick_load(&mut self, context: &Context, load: &LoadedScalar) -> Option<usize> {
        let is_buffer = context.pass.debug_info.variables[load.variable].space == Space::Buffer;
        (is_buffer && load.value.to_f64().is_nan()).then_some(load.variable.index())
    }

    fn tainted_use(&mut self, context: &mut Context, event: &TaintedUse) {
        // Later passes only hand on what the first has stored.
        if !context.has_reported_in_other_kernel(FindingKind::NonFinite) {
            NonFiniteCheck.tainted_use(context, event);
        }
    }
}

fn describe(context: &Context, event: &TaintedUse, buffer: VariableId) -> Description {
    let TaintSource { location, step, .. } = *event.source;
    let buffer = context.pass.quoted_name(buffer);
    let mut witnesses = Vec::new();
    let (origin, why, fix) = match &event.source.cause {
        TaintCause::NonFinite { computation, infinity } => {
            witnesses.push(arising_witness(context, computation, location, step));
            if let Some(infinity) = infinity {
                witnesses.push(arising_witness(context, &infinity.computation, infinity.location, infinity.step));
            }
            (format!("{} from {computation}", name_of_result(computation)), explain(computation), advise(computation))
        }
        &TaintCause::Loaded(variable) => {
            let variable = VariableId::new(variable);
            let name = context.pass.quoted_name(variable);
            let span = access_span(context.pass.debug_info, location, variable, Mention::Read);
            witnesses.push(Witness { span, ..context.witness(location, step, "read", &format!("a NaN from {name}")) });
            let why = "The kernel did not make this NaN: it was in the input.";
            (format!("a NaN from {name}"), why, "Check what fills that buffer, and whether its layout is the shader's.")
        }
        _ => unreachable!("only NaNs and infinities are followed"),
    };
    witnesses.push(sink_witness(context, event));

    let headline = format!("{origin} is stored to {buffer}");
    Description {
        severity: Severity::Warning,
        subject: String::new(),
        message: Some(format!(
            "{origin} on line {} is stored to {buffer} on line {}",
            location.line, event.location.line
        )),
        headline,
        why: why.into(),
        fix: fix.into(),
        witnesses,
    }
}

fn arising_witness(context: &Context, computation: &Computation, location: Location, step: WaveStep) -> Witness {
    let rest = format!("{} from {computation}", name_of_result(computation));
    context.witness(location, step.in_first_lane(), "get", &rest)
}

fn is_nan(computation: &Computation) -> bool {
    computation.result.to_f64().is_nan()
}

fn name_of_result(computation: &Computation) -> &'static str {
    if is_nan(computation) { "a NaN" } else { "an infinity" }
}

/// Whether the result is a 16-bit float, or two that are packed into a word.
fn is_half(computation: &Computation) -> bool {
    let scalar = computation.result.scalar;
    scalar.bits == 16 || scalar.kind != ScalarKind::Float
}

fn has_operand(computation: &Computation, is_wanted: fn(f64) -> bool) -> bool {
    computation.operands.iter().any(|operand| is_wanted(operand.to_f64()))
}

fn explain(computation: &Computation) -> &'static str {
    if is_nan(computation) {
        "A NaN spreads to all that is computed from it, and compilers may assume that there is none."
    } else if is_half(computation) {
        "A 16-bit float ends at 65504, and anything larger becomes an infinity."
    } else {
        "An infinity soon turns into a NaN, and compilers may assume that there is neither."
    }
}

fn advise(computation: &Computation) -> &'static str {
    if has_operand(computation, f64::is_infinite) {
        "Treat the infinite case apart, or use a large finite number in place of the infinity."
    } else if has_operand(computation, |value| value == 0.0) {
        "Treat zero apart, or keep the operand away from it, as in `max(x, 1e-20)`."
    } else if is_nan(computation) {
        "Clamp the operand to the range in which the function is defined."
    } else if is_half(computation) {
        "Compute in 32 bits, or scale the values down first."
    } else {
        "Scale the values down first. Before `exp`, subtract their maximum."
    }
}
