//! The faults that show in a scenario before it runs. They are the same on both engines, and at every wave size.

mod declarations;
mod device_limits;
mod padding;

use super::findings::{Description, FindingKey, Findings};
use crate::kernel::Location;
use crate::scenario::Scenario;
use crate::trace::FindingKind;

/// Adds the findings about a scenario's kernels and data files.
pub fn check(scenario: &Scenario, findings: &mut Findings) {
    for (position, kernel) in scenario.kernels.iter().enumerate() {
        add(findings, FindingKind::DeviceLimit, position, device_limits::check(kernel));
    }
    add(findings, FindingKind::DataInPadding, 0, padding::check(scenario));
    findings.skip_made_up_inputs();
}

/// None of these findings repeats, so its place in the list is enough to tell its key from the others.
fn add(findings: &mut Findings, kind: FindingKind, kernel: usize, descriptions: Vec<Description>) {
    for (nth, description) in descriptions.into_iter().enumerate() {
        findings.add(
            FindingKey { kind, kernel, subject: Some(nth), locations: [Location::default(); 2], is_benign: false },
            description,
        );
    }
}
