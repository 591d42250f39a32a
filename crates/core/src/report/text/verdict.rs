//! Says how a run's outputs compare with what its scenario expects.

use crate::base::error::counted;
use crate::base::printable::printable;
use crate::scenario::{Mismatch, Outcome};
use crate::trace::Trace;

/// The number of wrong values that are listed.
const LISTED_MISMATCHES: usize = 3;

/// The `expect:` line of a report, followed by the first wrong values. It ends with a line break.
pub fn verdict(trace: &Trace) -> String {
    match trace.verdict.outcome {
        Outcome::None => "expect: none given\n".into(),
        Outcome::Pass => format!("expect: pass, in all {}\n", counted(trace.verdict.compared, "value")),
        Outcome::Fail => failure(trace),
    }
}

fn failure(trace: &Trace) -> String {
    let verdict = &trace.verdict;
    let values = counted(verdict.compared.max(verdict.wrong), "value");
    let mut text = format!("expect: FAIL, in {} of {values}", verdict.wrong);

    if trace.errors().next().is_none() {
        for wrong in verdict.mismatches.iter().take(LISTED_MISMATCHES) {
            text += &format!("\n  {}", mismatch(trace, wrong));
        }
    } else if let Some(wrong) = verdict.mismatches.first() {
        // An error most likely explains the wrong values, so one example is enough.
        text += &format!("; {}", mismatch(trace, wrong));
    }
    text + "\n"
}

/// One wrong value: "`sums[3]` is 6, expected 10".
pub fn mismatch(trace: &Trace, mismatch: &Mismatch) -> String {
    let resource = &trace.resources[mismatch.resource];
    let place = resource.layout.scalar_name(&resource.name, mismatch.offset);
    printable(&format!("`{place}` is {}, expected {}", mismatch.actual, mismatch.expected)).into_owned()
}

/// Why a run failed, in a few words. It is empty if the run passed.
pub fn summary(trace: &Trace) -> String {
    let mut reasons = Vec::new();
    if trace.verdict.outcome == Outcome::Fail {
        reasons.push("the output is not as expected".to_owned());
    }
    let errors = trace.errors().count();
    if errors > 0 {
        reasons.push(format!("the run has {}", counted(errors, "error")));
    }
    reasons.join(", and ")
}
