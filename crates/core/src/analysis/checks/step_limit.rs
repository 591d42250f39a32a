//! Reports a loop that did not end within its budget of iterations, or that is sure never to end.
//!
//! This is not an observer. An engine stops the run by itself, and then adds the finding.

use crate::analysis::findings::{Description, FindingKey, Findings, witness};
use crate::kernel::{DebugInfo, Location};
use crate::trace::{FindingKind, Moment, Severity};

/// A loop that was stopped.
#[derive(Clone, Copy)]
pub struct StepLimit {
    pub location: Location,
    /// The step at which it was stopped, if the engine knows.
    pub moment: Option<Moment>,
    /// The iterations that it was allowed.
    pub budget: u32,
    pub set_by: BudgetSource,
}

/// Who chose a budget of iterations, which decides how the user can get a larger one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BudgetSource {
    /// It is the value of `--max-iterations`.
    User,
    /// The driver cannot run loops as long as the user allows.
    Driver,
}

impl Findings {
    /// Adds the finding for a loop that was stopped. That ends the run, so there is never a repeat.
    pub fn add_step_limit(&mut self, debug_info: &DebugInfo, limit: StepLimit) {
        let StepLimit { location, moment, budget, set_by } = limit;
        let entry = &debug_info.entry;
        let raise = match set_by {
            BudgetSource::User => "raise --max-iterations",
            BudgetSource::Driver => "lavapipe silently ends longer loops, so run it with --engine sim",
        };

        let description = Description {
            severity: Severity::Error,
            subject: String::new(),
            headline: format!("`{entry}` did not end within {budget} loop iterations, and the run stopped"),
            message: None,
            why: "A loop's condition never turns false, or it waits for something that never happens.".into(),
            fix: format!("Check what ends the loop. If it really needs that long, {raise}."),
            witnesses: vec![witness(debug_info, location, "this loop was running".into(), moment)],
        };
        self.add_stop(location, description);
    }

    /// The same for a loop that has come back to a state that it was in before.
    pub fn add_endless_loop(&mut self, debug_info: &DebugInfo, location: Location, moment: Moment) {
        let description = Description {
            severity: Severity::Error,
            subject: String::new(),
            headline: format!("`{}` can never end, and the run stopped", debug_info.entry),
            message: None,
            why: "The loop repeats itself exactly, and no thread is left that could change what it reads.".into(),
            fix: "Check what ends the loop. If it waits, check that some other wave writes what it waits for.".into(),
            witnesses: vec![witness(debug_info, location, "this loop was running".into(), Some(moment))],
        };
        self.add_stop(location, description);
    }

    fn add_stop(&mut self, location: Location, description: Description) {
        // That a wait may hang on some devices is no news if it hangs on all.
        self.retain(|key| key.kind != FindingKind::CrossWorkgroupWait || key.locations[0] != location);

        // With no repeat to tell apart, the key need not name the kernel.
        let key = FindingKey {
            kind: FindingKind::StepLimit,
            kernel: 0,
            subject: None,
            locations: [location; 2],
            is_benign: false,
        };
        self.add(key, description);
    }
}
