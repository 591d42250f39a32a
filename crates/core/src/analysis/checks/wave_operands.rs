//! Reports a wave operation whose operands its language does not allow, whatever becomes of the result.

use crate::analysis::findings::Description;
use crate::analysis::observer::{Context, LaneMasks, Observer, WaveOperation};
use crate::analysis::spans::wave_call_span;
use crate::kernel::{Group, QUAD_LANES, Shuffle, Standard, WaveOp};
use crate::trace::{FindingKind, Severity, Witness};
use crate::values::lanes::{Lane, LaneMask};

pub struct WaveOperandsCheck;

impl Observer for WaveOperandsCheck {
    type State = ();

    #[inline]
    fn wave_operation(&mut self, context: &mut Context, _: &mut (), event: &WaveOperation<impl LaneMasks>) {
        if let Some(fault) = find_fault(event, context.pass.debug_info.rules.standard) {
            let location = context.pass.debug_info.sites[event.site].at;
            let key = context.key(FindingKind::UndefinedWaveOperation, [location; 2]);
            context.report(key, |context| describe(context, event, fault));
        }
    }
}

#[derive(Clone, Copy)]
enum Fault {
    WideCluster {
        size: u32,
    },
    /// Two lanes differ in an operand that must be uniform. `operand` is what it is called.
    NotUniform {
        operand: &'static str,
        first: Lane,
        other: Lane,
    },
}

#[inline]
fn find_fault(event: &WaveOperation<impl LaneMasks>, standard: Standard) -> Option<Fault> {
    if let WaveOp::Arithmetic(_, _, Group::Cluster(size)) | WaveOp::Shuffle(Shuffle::Rotate { cluster: Some(size) }) =
        event.op
        && size > event.wave_size
    {
        return Some(Fault::WideCluster { size });
    }

    if event.has_uniform_argument {
        return None;
    }
    let operand = uniform_operand(event.op, standard)?;
    let is_per_quad = event.op == WaveOp::Shuffle(Shuffle::QuadBroadcast);
    let mut first = event.step.active.lowest()?;
    let mut expected = (event.mask)(first);
    for lane in event.step.active.lanes() {
        if is_per_quad && lane.0 / QUAD_LANES != first.0 / QUAD_LANES {
            first = lane;
            expected = (event.mask)(lane);
        } else if (event.mask)(lane) != expected {
            return Some(Fault::NotUniform { operand, first, other: lane });
        }
    }
    None
}

/// The operand that must be the same in all lanes, if the operation has one.
#[inline]
fn uniform_operand(op: WaveOp, standard: Standard) -> Option<&'static str> {
    match (op, standard) {
        // `WaveReadLaneAt` takes any lane, but some versions of DXC make a broadcast of it.
        (WaveOp::Shuffle(Shuffle::Broadcast), Standard::Hlsl) => None,
        (WaveOp::Shuffle(Shuffle::Broadcast | Shuffle::QuadBroadcast), _) => Some("lane"),
        (WaveOp::Shuffle(Shuffle::Rotate { .. }), _)
        | (WaveOp::Shuffle(Shuffle::Up | Shuffle::Down), Standard::Wgsl) => Some("delta"),
        (WaveOp::InverseBallot, _) | (WaveOp::Shuffle(Shuffle::Xor), Standard::Wgsl) => Some("mask"),
        _ => None,
    }
}

fn describe(context: &Context, event: &WaveOperation<impl LaneMasks>, fault: Fault) -> Description {
    let location = context.pass.debug_info.sites[event.site].at;
    let name = event.op.name();
    let (headline, witness, why, fix) = match fault {
        Fault::WideCluster { size } => (
            format!("{name} has a cluster of {size} lanes, in a wave of {}", event.wave_size),
            context.witness(location, event.step, "ask", &format!("for a cluster of {size}")),
            "A cluster that is wider than the wave is undefined.".into(),
            "Use a smaller cluster and combine the rest through shared memory, or require a wave size.",
        ),
        Fault::NotUniform { operand, first, other } => {
            let given = |lane| match event.op {
                WaveOp::InverseBallot => format!("{{{}}}", (event.mask)(lane)),
                _ => (event.mask)(lane).words()[0].to_string(),
            };
            let step = event.step.with_lanes(LaneMask::only(other));
            let rest = format!("{} as the {operand}, and lane {} passes {}", given(other), first.0, given(first));
            (
                format!("{name} is given a {operand} that differs among the lanes"),
                context.witness(location, step, "pass", &rest),
                format!("Its {operand} must be uniform. Many devices take that of one lane for all of them."),
                match event.op {
                    WaveOp::InverseBallot => "Test the lane's own bit of the mask, as `subgroupBallotBitExtract` does.",
                    _ => "Work out each lane's source, and use a plain shuffle, which takes any lane.",
                },
            )
        }
    };
    Description {
        severity: Severity::Error,
        subject: String::new(),
        headline,
        message: None,
        why,
        fix: fix.into(),
        witnesses: vec![Witness { span: wave_call_span(context.pass.debug_info, location), ..witness }],
    }
}
