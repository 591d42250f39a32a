//! The faults that show in a scenario before it runs. They are the same on both engines, and at every wave size.

mod declarations;
mod device_limits;
mod padding;

use super::findings::{Description, FindingKey, Findings};
use crate::kernel::Location;
use crate::scenario::{PassId, Scenario};
use crate::trace::FindingKind;

/// Adds the findings about a scenario's kernels and data files.
pub fn check(scenario: &Scenario, findings: &mut Findings) {
    for (position, kernel) in scenario.kernels.iter().enumerate() {
        for key in add(findings, FindingKind::DeviceLimit, position, device_limits::check(kernel)) {
            for (index, _) in scenario.passes.iter().enumerate().filter(|(_, pass)| pass.kernel == position) {
                findings.add_pass(&key, PassId::new(index));
            }
        }
    }
    add(findings, FindingKind::DataInPadding, 0, padding::check(scenario));
    findings.skip_made_up_inputs();
}

/// Returns the keys of the findings. None of them repeats, so its place in the list tells its key from the others.
fn add(findings: &mut Findings, kind: FindingKind, kernel: usize, descriptions: Vec<Description>) -> Vec<FindingKey> {
    let mut keys = Vec::new();
    for (nth, description) in descriptions.into_iter().enumerate() {
        let key =
            FindingKey { kind, kernel, subject: Some(nth), locations: [Location::default(); 2], is_benign: false };
        findings.add(key, description);
        keys.push(key);
    }
    keys
}
