//! Applies a scenario's policy to the findings of a run, and finds the allowances that match none of them.

use super::{EngineKind, Finding, FindingKind, Severity, Trace};
use crate::kernel::SiteKind;
use crate::scenario::policy::{Effect, Policy, Rule, RuleSource};

impl Finding {
    /// The rule of a policy that allows this finding or makes an error of it, if one does.
    pub fn rule_in(&self, policy: &Policy) -> Option<Rule> {
        let rule = policy.deciding_rule(|rule| self.is_matched_by(rule))?;
        let changes_nothing = rule.allowed_kind().is_none() && self.severity == Severity::Error;
        if changes_nothing { None } else { Some(rule.clone()) }
    }

    fn is_matched_by(&self, rule: &Rule) -> bool {
        let has_kind = match rule.effect {
            Effect::Allow(kind) | Effect::Deny(kind) => kind == self.kind,
            Effect::DenyWarnings => true,
        };
        match &rule.source {
            RuleSource::Comment(comment) => {
                has_kind && self.lines_in(&comment.file).any(|line| comment.covered_lines.contains(&line))
            }
            RuleSource::Option | RuleSource::Scenario { .. } => has_kind,
        }
    }

    /// The rule that made an error of this finding, which its check reported as a warning.
    pub fn denied_by(&self) -> Option<&Rule> {
        self.rule.as_ref().filter(|rule| rule.allowed_kind().is_none())
    }
}

impl Trace {
    /// Adds findings as the checks reported them. The policy sets some aside, and makes errors of others.
    pub fn add_findings(&mut self, findings: Vec<Finding>) {
        for mut finding in findings {
            finding.rule = finding.rule_in(&self.about.policy);
            if finding.denied_by().is_some() {
                finding.severity = Severity::Error;
                self.findings.push(finding);
            } else if finding.rule.is_some() {
                self.allowed.push(finding);
            } else {
                self.findings.push(finding);
            }
        }
        self.findings.sort_by_key(|finding| finding.severity);
    }

    /// Judges the findings of a saved trace again, with these values of `--allow` and `--deny` added to its policy.
    pub fn judge_again(&mut self, options: &[Effect]) {
        if options.is_empty() {
            return;
        }
        self.about.policy.add_options(options);
        let mut findings = std::mem::take(&mut self.findings);
        findings.append(&mut self.allowed);
        for finding in &mut findings {
            if finding.denied_by().is_some() {
                finding.severity = Severity::Warning;
            }
        }
        self.add_findings(findings);
    }

    /// The findings that count, and then those that are allowed.
    pub fn all_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().chain(&self.allowed)
    }

    /// Whether a loop that did not end cut the run short.
    pub fn was_stopped(&self) -> bool {
        self.all_findings().any(|finding| finding.kind == FindingKind::StepLimit)
    }

    /// Whether the checks were in a position to see every fault of this kind that the run had.
    fn could_show(&self, kind: FindingKind) -> bool {
        if matches!(kind, FindingKind::DeviceLimit | FindingKind::DataInPadding | FindingKind::StepLimit) {
            return true;
        }
        if self.was_stopped() {
            return false;
        }
        if self.machine.engine == EngineKind::Sim {
            return kind != FindingKind::CaptureChangedResult;
        }
        match kind {
            FindingKind::CaptureChangedResult => true,
            // A capture does not know which accesses the kernel's atomics put in order.
            FindingKind::DataRace => self.records_everything() && !self.has_atomics(),
            FindingKind::LockstepRace
            | FindingKind::OutOfBounds
            | FindingKind::DivergentBarrier
            | FindingKind::BadPartition => self.records_everything(),
            _ => false,
        }
    }

    fn records_everything(&self) -> bool {
        let recorded = self.steps.waves.iter().filter(|wave| wave.number == 0).count();
        let dispatched: usize = self.passes.iter().map(|pass| pass.workgroup_count() as usize).sum();
        self.cut.is_none() && recorded == dispatched
    }

    fn has_atomics(&self) -> bool {
        let mut sites = self.kernels.iter().flat_map(|debug_info| &debug_info.sites);
        sites.any(|site| matches!(site.kind, SiteKind::Atomic(..)))
    }
}

/// An allowance that has no effect, or a comment that was meant as one and has a mistake.
pub struct UnusedAllowance {
    pub source: RuleSource,
    /// It is `None` for a comment that has a mistake.
    pub kind: Option<FindingKind>,
    /// What is wrong, without the place.
    pub message: String,
}

/// The allowances that match no finding in any of these runs of one scenario.
///
/// An allowance is left out if it may well be needed: no run could show its kind, or it is in a function that the
/// kernels do not call.
pub fn unused_allowances(runs: &[&Trace]) -> Vec<UnusedAllowance> {
    let Some(first) = runs.first() else { return Vec::new() };
    let policy = &first.about.policy;
    let mut unused = Vec::new();
    for mistake in &policy.mistakes {
        let source = RuleSource::Comment(mistake.comment.clone());
        unused.push(UnusedAllowance { source, kind: None, message: mistake.message.clone() });
    }

    let scope = if runs.len() == 1 { "this run" } else { "any run" };
    for rule in &policy.rules {
        let Some(kind) = rule.allowed_kind() else { continue };
        let is_elsewhere = matches!(&rule.source, RuleSource::Comment(comment) if comment.is_in_unused_function);
        let is_used = runs.iter().flat_map(|run| run.all_findings()).any(|finding| finding.is_matched_by(rule));
        if !is_used && !is_elsewhere && runs.iter().any(|run| run.could_show(kind)) {
            let message = format!("`{}` matches no finding in {scope}", rule.as_written());
            unused.push(UnusedAllowance { source: rule.source.clone(), kind: Some(kind), message });
        }
    }
    unused
}
