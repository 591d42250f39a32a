//! The JSON of the rules that allow and deny findings.

use serde_json::{Value, json};

use crate::scenario::policy::{Rule, RuleSource};
use crate::trace::UnusedAllowance;

pub fn rule(rule: &Rule) -> Value {
    let mut report = source(&rule.source);
    report["reason"] = json!(rule.reason());
    report
}

pub fn unused_allowance(unused: &UnusedAllowance) -> Value {
    let mut report = source(&unused.source);
    report["kind"] = json!(unused.kind);
    report["message"] = json!(unused.message);
    report
}

fn source(source: &RuleSource) -> Value {
    let name = match source {
        RuleSource::Comment(_) => "comment",
        RuleSource::Option => "option",
        RuleSource::Scenario { .. } => "scenario",
    };
    let (file, line) = source.place().unzip();
    json!({ "source": name, "file": file, "line": line })
}
