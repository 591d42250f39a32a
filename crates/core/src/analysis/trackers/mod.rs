//! The checks that take a run of their own, one to a file. [`Tracker`] says why they do.

mod discarded_loads;
mod non_finite;
mod overflow;

use self::discarded_loads::DiscardedLoads;
use self::non_finite::{InputNans, NonFiniteCheck};
use self::overflow::OverflowCheck;
use super::checks::UndefinedValueCheck;
use super::findings::Findings;
use super::observer::{Context, Observer, TaintedUse, Tracker, Tracking};
use crate::base::error::Result;
use crate::scenario::{Outcome, Scenario, Verdict};
use crate::trace::FindingKind;

/// Runs a scenario again for a tracker, and returns the findings of that run.
pub trait Rerun: FnMut(&mut (dyn Tracker + 'static)) -> Result<Findings> {}

impl<F: FnMut(&mut (dyn Tracker + 'static)) -> Result<Findings>> Rerun for F {}

/// Follows up the leads of a simulated run, and changes its findings by what comes of them.
pub fn follow_leads(
    findings: &mut Findings,
    scenario: &Scenario,
    verdict: &Verdict,
    mut rerun: impl Rerun,
) -> Result<()> {
    let leads = std::mem::take(&mut findings.leads);
    // A run that was stopped would take as long again, and shows only a part of what the kernel does.
    if findings.has(FindingKind::StepLimit) {
        return Ok(());
    }

    let mut loads = DiscardedLoads::new(leads.doubts);
    while loads.needs_run() {
        rerun(&mut loads)?;
    }
    loads.soften(findings);

    if leads.questionable || !leads.branches.is_empty() {
        let found = rerun(&mut DomainCheck)?;
        findings.retain(|key| !leads.branches.contains(key) || found.contains(key));
        findings.adopt(found, |_| true);
    }
    if leads.non_finite {
        findings.adopt(rerun(&mut NonFiniteCheck)?, |_| true);
        let has_wrong_nan = verdict.mismatches.iter().any(|mismatch| mismatch.actual == "nan");
        if has_wrong_nan && !findings.has(FindingKind::NonFinite) {
            findings.adopt(rerun(&mut InputNans)?, |_| true);
        }
    }
    if leads.bad_index || verdict.outcome == Outcome::Fail {
        let mut overflow = OverflowCheck::default();
        findings.adopt(rerun(&mut overflow)?, |_| true);
        overflow.report_wrong_outputs(findings, scenario, verdict);
    }
    Ok(())
}

/// Reports a result from outside a domain in the same words as an ordinary run does.
struct DomainCheck;

impl Tracker for DomainCheck {
    fn tracking(&self) -> Tracking {
        Tracking::OutsideDomain
    }

    fn tainted_use(&mut self, context: &mut Context, event: &TaintedUse) {
        UndefinedValueCheck.tainted_use(context, &mut (), event);
    }
}
