//! Compares the output of a capture's reference run with that of its run with probes.

use super::findings::{Draft, Findings, Key};
use crate::engine::Work;
use crate::error::counted;
use crate::kernel::{Location, VariableId};
use crate::scenario::BufferId;
use crate::trace::{FindingKind, Reference, Severity};

/// One buffer, after each of the two runs of a pass.
pub struct Outputs<'a> {
    pub buffer: BufferId,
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

fn why(work: &Work, outputs: &Outputs) -> String {
    let judged = match outputs.reference {
        Reference::Untouched => "the untouched kernel",
        Reference::Rewritten => "the rewritten kernel without probes",
    };
    let mut why = format!("{CAUSES} The steps come from the run with probes, and the output from {judged}.");
    if let Some(variable) = outputs.overrun
        && outputs.reference == Reference::Untouched
    {
        let name = &work.kernel().outline.variables[variable].name;
        why += &format!(" The kernel also overruns `{name}`, and the two runs need not treat that alike.");
    }
    why
}

pub fn compare_builds(work: &Work, outputs: &Outputs, findings: &mut Findings) {
    // The probes change how a compiler fuses and orders float operations.
    const TOLERANCE: f64 = 1e-4;
    let Outputs { buffer, judged: plain, probed, .. } = *outputs;
    if plain == probed {
        return;
    }
    let declared = &work.scenario.buffers[buffer];
    let mut first = None;
    let mut count = 0;
    declared.shape.for_each_leaf(0, declared.shape.tail_len(plain.len()), &mut |(offset, scalar)| {
        let [without, with] = [plain, probed].map(|bytes| scalar.read(bytes, offset as usize));
        if !without.matches(with, TOLERANCE) {
            first.get_or_insert((offset, without, with));
            count += 1;
        }
    });
    let key = Key {
        kind: FindingKind::CaptureChangedResult,
        kernel: work.pass().kernel,
        subject: buffer.0,
        places: [Location::default(); 2],
    };
    let Some((offset, without, with)) = first else { return };
    if findings.repeat(&key) {
        return;
    }
    let entry = &work.kernel().outline.entry;
    let place = declared.shape.spell(&declared.name, offset);
    let values = counted(count, "value");
    let change = format!("`{place}` is {without} without probes, and {with} with them");
    let draft = Draft {
        severity: Severity::Warning,
        subject: String::new(),
        message: Some(format!("probes changed {values} that `{entry}` wrote in pass {}: {change}", work.index)),
        headline: change,
        why: why(work, outputs),
        mend: FIX.into(),
        witnesses: Vec::new(),
    };
    findings.add(key, draft);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::progress::Progress;
    use crate::run::{Options, Runner};
    use crate::source::{Files, Origin};

    /// Whether probes change a result is up to the driver, so the two builds' outputs are given here.
    fn compared(plain: [f32; 2], probed: [f32; 2]) -> Vec<crate::trace::Finding> {
        let shader = "@group(0) @binding(0) var<storage, read_write> a: array<f32, 2>;
            @group(0) @binding(1) var<storage, read_write> b: array<f32, 2>;
            @compute @workgroup_size(1) fn main() { a[0] = 1.0; b[0] = 1.0; }";
        let (origin, options, progress) = (Origin::Disk("k.wgsl".into()), Options::default(), &Progress::default());
        let files = Files::with_edits([(origin.clone(), shader.into())].into());
        let scenario = &Runner::new(None).load(&origin, &files, &options, progress).unwrap();
        let (contents, limits, mut findings) = (&mut scenario.contents.clone(), &options.limits, Findings::default());
        let work = Work { scenario, index: 0, contents, recorded: 0..1, room: 0, limits, progress };
        for buffer in [0, 1].map(BufferId) {
            let [judged, probed] = [&plain, &probed].map(|values| bytemuck::cast_slice(values));
            let outputs = Outputs { buffer, judged, probed, reference: Reference::Untouched, overrun: None };
            compare_builds(&work, &outputs, &mut findings);
        }
        findings.finish()
    }

    #[test]
    fn outputs_that_probes_changed_give_one_warning() {
        let [found] = compared([1.0, 2.0], [1.0, 3.0]).try_into().unwrap();
        assert_eq!(
            (found.kind, found.severity, found.count),
            (FindingKind::CaptureChangedResult, Severity::Warning, 2)
        );
        assert_eq!(found.headline, "`a[1]` is 2.0 without probes, and 3.0 with them");
        for cause in ["a race", "The driver", "Lanescope may"] {
            assert!(found.why.contains(cause), "{}", found.why);
        }
        assert!(compared([1.0, 2.0], [1.0, 2.000001]).is_empty());
    }
}
