//! Compares the output of a capture's reference run with that of its run with probes.

use super::findings::{Draft, Findings, Key};
use crate::base::error::counted;
use crate::kernel::{Location, VariableId};
use crate::scenario::Dispatch;
use crate::scenario::ResourceId;
use crate::trace::{FindingKind, Reference, Severity};

/// One buffer, after each of the two runs of a pass.
pub struct Outputs<'a> {
    pub buffer: ResourceId,
    pub judged: &'a [u8],
    pub probed: &'a [u8],
    pub reference: Reference,
    /// A variable that the run with probes indexed past its end.
    pub overrun: Option<VariableId>,
}

const CAUSES: &str = "There are three possible causes. The result may depend on a race, on the order of atomics or on \
    memory that nobody wrote, and probes change those. The driver may have compiled one of the two modules wrongly. Or \
    Lanescope may have changed what the kernel computes, and then the steps are wrong.";

const FIX: &str = "Look for races and undefined values with `lanescope check`. If only the order of atomics differs, \
    nothing is wrong. Otherwise try another driver: where every driver shows the same change, the fault is Lanescope's, \
    so please report it.";

fn why(dispatch: &Dispatch, outputs: &Outputs) -> String {
    let judged = match outputs.reference {
        Reference::Untouched => "the untouched kernel",
        Reference::Rewritten => "the rewritten kernel without probes",
    };
    let mut why = format!("{CAUSES} The steps come from the run with probes, and the output from {judged}.");
    if let Some(variable) = outputs.overrun
        && outputs.reference == Reference::Untouched
    {
        let name = &dispatch.kernel().debug_info.variables[variable].name;
        why += &format!(" The kernel also overruns `{name}`, and the two runs need not treat that alike.");
    }
    why
}

pub fn compare_builds(dispatch: &Dispatch, outputs: &Outputs, findings: &mut Findings) {
    // The probes change how a compiler fuses and orders float operations.
    const TOLERANCE: f64 = 1e-4;
    let Outputs { buffer, judged: plain, probed, .. } = *outputs;
    if plain == probed {
        return;
    }
    let declared = &dispatch.scenario.buffers[buffer];
    let mut first = None;
    let mut count = 0;
    declared.layout.for_each_leaf(0, declared.layout.tail_len(plain.len()), &mut |(offset, scalar)| {
        let [without, with] = [plain, probed].map(|bytes| scalar.read(bytes, offset as usize));
        if !without.matches(with, TOLERANCE) {
            first.get_or_insert((offset, without, with));
            count += 1;
        }
    });
    let key = Key {
        kind: FindingKind::CaptureChangedResult,
        kernel: dispatch.pass().kernel,
        subject: buffer.0,
        places: [Location::default(); 2],
    };
    let Some((offset, without, with)) = first else { return };
    if findings.repeat(&key) {
        return;
    }
    let entry = &dispatch.kernel().debug_info.entry;
    let place = declared.layout.spell(&declared.name, offset);
    let values = counted(count, "value");
    let change = format!("`{place}` is {without} without probes, and {with} with them");
    let draft = Draft {
        severity: Severity::Warning,
        subject: String::new(),
        message: Some(format!("probes changed {values} that `{entry}` wrote in pass {}: {change}", dispatch.index)),
        headline: change,
        why: why(dispatch, outputs),
        mend: FIX.into(),
        witnesses: Vec::new(),
    };
    findings.add(key, draft);
}
