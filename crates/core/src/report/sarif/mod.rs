//! Writes findings as a SARIF 2.1.0 log, which code scanning services and editors read.
//!
//! All the files of one command go into one *run*, in SARIF's sense of that word. Each finding or wrong output is a
//! *result*, and its kind is a *rule*.

mod locations;
mod results;
mod rules;

use std::path::Path;

use serde_json::{Value, json};

use self::locations::{Locator, ROOT_ID};
use self::results::{SarifResult, plain_text};
use super::check::is_same_fault;
use crate::analysis::list_by_cause;
use crate::base::error::Error;
use crate::run::CheckResults;
use crate::scenario::Outcome;
use crate::scenario::policy::RuleSource;
use crate::trace::{Finding, FindingKind, Trace, UnusedAllowance, unused_allowances};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// The results of the files that a command has run so far.
pub struct Log {
    locator: Locator,
    results: Vec<SarifResult>,
    /// The allowances that some file had no use for.
    unused: Vec<UnusedAllowance>,
    /// The allowances that some file may need. Files share options and included files, so these may be in `unused` too.
    needed: Vec<AllowanceKey>,
    /// The errors of the files that could not run.
    errors: Vec<Value>,
}

/// What makes an allowance the same for two files.
#[derive(PartialEq)]
struct AllowanceKey {
    /// It is `None` for an option.
    location: Option<Value>,
    kind: Option<FindingKind>,
}

impl Log {
    /// The names of files are taken to be relative to `working_folder`.
    pub fn new(working_folder: &Path) -> Self {
        let locator = Locator::new(working_folder);
        Self { locator, results: Vec::new(), unused: Vec::new(), needed: Vec::new(), errors: Vec::new() }
    }

    pub fn add_run(&mut self, trace: &Trace) {
        self.add_faults(&[trace]);
        self.add_allowances(trace, unused_allowances(&[trace]));
    }

    /// The caller says whether the check `passed`, since options can ask for more than passing runs.
    pub fn add_check(&mut self, results: &CheckResults, passed: bool) {
        let needs_one_output = results.passed() && !passed;
        self.add_inputs(results, needs_one_output);
        for case in &results.cases {
            let known = self.results.len();
            self.add_inputs(&case.results, needs_one_output);
            for result in &mut self.results[known..] {
                result.say(&format!("The inputs are those of --case {}.", case.number));
            }
        }
        self.add_allowances(&results.runs[0].trace, results.unused_allowances());
    }

    /// Adds the faults of the claimed runs on one set of inputs.
    fn add_inputs(&mut self, results: &CheckResults, needs_one_output: bool) {
        let claimed: Vec<&Trace> = results.claimed_runs().map(|run| &run.trace).collect();
        self.add_faults(&claimed);
        if needs_one_output && results.own_outputs_differ() {
            self.add_result(SarifResult::of_differing_outputs(&claimed, &self.locator));
        }
    }

    /// Records that a file could not run.
    pub fn add_error(&mut self, file: &Path, error: &Error) {
        let location = match error.place() {
            Some((file, line)) => self.locator.line(file, line),
            None => self.locator.file(&file.to_string_lossy()),
        };
        let message = plain_text(error.message());
        self.errors.push(json!({ "level": "error", "message": { "text": message }, "locations": [location] }));
    }

    /// Adds each finding of these runs, and the first wrong output, as the first run that has it shows it.
    fn add_faults(&mut self, runs: &[&Trace]) {
        let mut added: Vec<&Finding> = Vec::new();
        for trace in runs {
            for finding in list_by_cause(trace).into_iter().map(|listed| listed.finding).chain(&trace.allowed) {
                if !added.iter().any(|earlier| is_same_fault(finding, earlier)) {
                    added.push(finding);
                    self.add_result(SarifResult::of_finding(trace, finding, &self.locator));
                }
            }
        }
        let explained = runs.iter().find(|trace| trace.explanation.is_some());
        if let Some(trace) = explained.or(runs.iter().find(|trace| trace.verdict.outcome == Outcome::Fail)) {
            self.add_result(SarifResult::of_wrong_output(trace, &self.locator));
        }
    }

    /// Two scenarios may run one shader, and a fault in it is still one result.
    fn add_result(&mut self, result: SarifResult) {
        if !self.results.iter().any(|earlier| earlier.is_same_as(&result)) {
            self.results.push(result);
        }
    }

    fn add_allowances(&mut self, trace: &Trace, unused: Vec<UnusedAllowance>) {
        for rule in &trace.about.policy.rules {
            let kind = rule.allowed_kind();
            if kind.is_some() && !unused.iter().any(|unused| unused.source == rule.source && unused.kind == kind) {
                self.needed.push(self.key(&rule.source, kind));
            }
        }
        self.unused.extend(unused);
    }

    fn key(&self, source: &RuleSource, kind: Option<FindingKind>) -> AllowanceKey {
        AllowanceKey { location: source.place().map(|(file, line)| self.locator.line(file, line)), kind }
    }

    /// The whole document.
    pub fn finish(mut self) -> Value {
        // A result needs a line, which an option does not have.
        let mut on_options = Vec::new();
        for unused in std::mem::take(&mut self.unused) {
            let key = self.key(&unused.source, unused.kind);
            if self.needed.contains(&key) {
                continue;
            }
            if let Some(location) = key.location {
                self.add_result(SarifResult::of_unused_allowance(&unused, location));
            } else {
                on_options.push(json!({ "level": "note", "message": { "text": plain_text(&unused.message) } }));
                self.needed.push(key);
            }
        }

        let mut rules = Vec::new();
        let mut results = Vec::new();
        for result in &self.results {
            let index = rules.iter().position(|&rule| rule == result.rule).unwrap_or(rules.len());
            if index == rules.len() {
                rules.push(result.rule);
            }
            results.push(result.to_json(index));
        }
        let rules: Value = rules.iter().map(|rule| rule.descriptor()).collect();
        json!({
            "$schema": SCHEMA,
            "version": "2.1.0",
            "runs": [{
                "tool": { "driver": { "name": "Lanescope", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": rules } },
                "invocations": [{
                    "executionSuccessful": self.errors.is_empty(),
                    "toolExecutionNotifications": self.errors,
                    "toolConfigurationNotifications": on_options,
                }],
                "originalUriBaseIds": { ROOT_ID: { "uri": self.locator.root_uri() } },
                "columnKind": "utf16CodeUnits",
                "results": results,
            }],
        })
    }
}
