//! Tests the warning that probes changed a result. That is up to the driver, so the outputs of both runs are made up.

use lanescope_core::analysis::{Findings, Outputs, compare_builds};
use lanescope_core::base::progress::Progress;
use lanescope_core::files::{FilePath, Files};
use lanescope_core::run::Options;
use lanescope_core::scenario::{Dispatch, PassId, ResourceId};
use lanescope_core::trace::{Finding, FindingKind, Reference, Severity};

use crate::run::Runner;

const KERNEL: &str = "@group(0) @binding(0) var<storage, read_write> a: array<f32, 2>;
@group(0) @binding(1) var<storage, read_write> b: array<f32, 2>;
@compute @workgroup_size(1) fn main() { a[0] = 1.0; b[0] = 1.0; }";

/// The findings of a pass that left `unprobed` in each buffer without probes, and `probed` with them.
fn findings(unprobed: [f32; 2], probed: [f32; 2]) -> Vec<Finding> {
    let file = FilePath::Disk("k.wgsl".into());
    let files = Files::with_edits([(file.clone(), KERNEL.into())].into());
    let options = Options::default();
    let progress = Progress::default();
    let scenario = Runner::new(None).load(&file, &files, &options, &progress).unwrap();
    let dispatch = Dispatch {
        scenario: &scenario,
        pass_id: PassId(0),
        pass: &scenario.passes[0],
        contents: &mut scenario.contents.clone(),
        recorded: 0..1,
        max_step_bytes: 0,
        limits: &options.limits,
        progress: &progress,
    };

    let mut findings = Findings::default();
    for buffer in [0, 1].map(ResourceId) {
        let outputs = Outputs {
            buffer,
            unprobed: bytemuck::cast_slice(&unprobed),
            probed: bytemuck::cast_slice(&probed),
            reference: Reference::Untouched,
            overrun: None,
        };
        compare_builds(&dispatch, &outputs, &mut findings);
    }
    findings.finish()
}

#[test]
fn outputs_that_probes_changed_give_one_warning() {
    let [finding] = findings([1.0, 2.0], [1.0, 3.0]).try_into().unwrap();
    assert_eq!(finding.kind, FindingKind::CaptureChangedResult);
    assert_eq!(finding.severity, Severity::Warning);
    assert_eq!(finding.count, 2);
    assert_eq!(finding.headline, "`a[1]` is 2.0 without probes, and 3.0 with them");
    for cause in ["a race", "The driver", "Lanescope may"] {
        assert!(finding.why.contains(cause), "{}", finding.why);
    }
}

#[test]
fn a_difference_in_rounding_gives_no_warning() {
    assert!(findings([1.0, 2.0], [1.0, 2.000001]).is_empty());
}
