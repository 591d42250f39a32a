//! The warning that probes changed a result.

use crate::run::{Options, Runner};
use lanescope_core::analysis::{Findings, Outputs, compare_builds};
use lanescope_core::base::progress::Progress;
use lanescope_core::files::{FilePath, Files};
use lanescope_core::scenario::PassId;
use lanescope_core::scenario::{Dispatch, ResourceId};
use lanescope_core::trace::{FindingKind, Reference, Severity};

/// Whether probes change a result is up to the driver, so the two builds' outputs are given here.
fn compared(plain: [f32; 2], probed: [f32; 2]) -> Vec<lanescope_core::trace::Finding> {
    let shader = "@group(0) @binding(0) var<storage, read_write> a: array<f32, 2>;
            @group(0) @binding(1) var<storage, read_write> b: array<f32, 2>;
            @compute @workgroup_size(1) fn main() { a[0] = 1.0; b[0] = 1.0; }";
    let (origin, options, progress) = (FilePath::Disk("k.wgsl".into()), Options::default(), &Progress::default());
    let files = Files::with_edits([(origin.clone(), shader.into())].into());
    let scenario = &Runner::new(None).load(&origin, &files, &options, progress).unwrap();
    let (contents, limits, mut findings) = (&mut scenario.contents.clone(), &options.limits, Findings::default());
    let dispatch = Dispatch { scenario, index: PassId(0), contents, recorded: 0..1, room: 0, limits, progress };
    for buffer in [0, 1].map(ResourceId) {
        let [judged, probed] = [&plain, &probed].map(|values| bytemuck::cast_slice(values));
        let outputs = Outputs { buffer, judged, probed, reference: Reference::Untouched, overrun: None };
        compare_builds(&dispatch, &outputs, &mut findings);
    }
    findings.finish()
}

#[test]
fn outputs_that_probes_changed_give_one_warning() {
    let [found] = compared([1.0, 2.0], [1.0, 3.0]).try_into().unwrap();
    assert_eq!((found.kind, found.severity, found.count), (FindingKind::CaptureChangedResult, Severity::Warning, 2));
    assert_eq!(found.headline, "`a[1]` is 2.0 without probes, and 3.0 with them");
    for cause in ["a race", "The driver", "Lanescope may"] {
        assert!(found.why.contains(cause), "{}", found.why);
    }
    assert!(compared([1.0, 2.0], [1.0, 2.000001]).is_empty());
}
