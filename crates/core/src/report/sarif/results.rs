//! The results of a SARIF log: findings, wrong outputs, and allowances that have no effect.

use serde_json::{Value, json};

use super::locations::Locator;
use super::rules::SarifRule;
use crate::base::error::counted;
use crate::files::SourceFile;
use crate::files::syntax::{self, Dialect, TokenKind};
use crate::report::{machine_options, text};
use crate::run::output_difference;
use crate::scenario::policy::{Rule, RuleSource};
use crate::trace::{Explanation, Finding, FindingKind, Trace, UnusedAllowance};

/// The keys of a scenario that say what is expected. In a Slang test, the first `CHECK` does.
const EXPECTATION_KEYS: [&str; 2] = ["expect", "printout"];

pub struct SarifResult {
    pub rule: SarifRule,
    level: String,
    /// Its lines, in SARIF's plain text.
    message: Vec<String>,
    location: Value,
    related_locations: Vec<Value>,
    suppressions: Vec<Value>,
}

impl SarifResult {
    fn new(rule: SarifRule, level: &str, headline: &str, location: Value) -> Self {
        let message = vec![plain_text(headline)];
        Self { rule, level: level.into(), message, location, related_locations: Vec::new(), suppressions: Vec::new() }
    }

    /// It is placed at the last witness. All witnesses, and the lines of the finding's repeats, are related to it.
    pub fn of_finding(trace: &Trace, finding: &Finding, locator: &Locator) -> Self {
        let location = match finding.witnesses.last() {
            Some(witness) => locator.witness(trace, witness),
            None => locator.line(&trace.about.file, 1),
        };
        let level = finding.severity.to_string();
        let mut result =
            Self::new(SarifRule::Finding(finding.kind), &level, &format!("{}.", finding.message), location);
        for witness in &finding.witnesses {
            result.relate(locator.witness(trace, witness), witness.line, &witness.label);
        }
        for place in &finding.lines {
            if finding.witnesses.iter().all(|witness| witness.source_line() != *place) {
                result.relate(locator.line(&place.file, place.line), place.line, "it happens here too");
            }
        }

        if let Some(inputs) = text::made_up_inputs(finding) {
            result.say(&format!("This rests on made-up inputs: {inputs}."));
        }
        if let Some(rule) = finding.denied_by() {
            result.say(&format!("This is a warning, which {rule} makes an error."));
        } else if let Some(rule) = &finding.rule {
            result.suppressions.push(suppression(rule, locator));
        }
        result.say(&format!("Why: {}", finding.why));
        result.say(&format!("Fix: {}", finding.fix));
        result.say(&format!("Seen in {} with {}.", trace.about.file, options(trace)));
        result
    }

    /// It is placed where the file says what it expects.
    pub fn of_wrong_output(trace: &Trace, locator: &Locator) -> Self {
        let verdict = &trace.verdict;
        let values = counted(verdict.compared.max(verdict.wrong), "value");
        let mut headline = format!("The output is wrong in {} of {values}", verdict.wrong);
        let mut buffer = "";
        if let Some(wrong) = verdict.mismatches.first() {
            headline += &format!(": {}", text::mismatch(trace, wrong));
            buffer = &trace.resources[wrong.resource].name;
        }
        let location = locator.line(&trace.about.file, expectation_line(&trace.about.text, buffer));
        let mut result = Self::new(SarifRule::WrongOutput, "error", &format!("{headline}."), location);
        result.say(&format!("Seen with {}.", options(trace)));
        if let Some(explanation) = &trace.explanation {
            result.explain(trace, explanation, locator);
        }
        result
    }

    fn explain(&mut self, trace: &Trace, explanation: &Explanation, locator: &Locator) {
        if explanation.simulated {
            self.say(&format!("Note: {}.", text::SIMULATED_EXPLANATION));
        }
        if let Some(writer) = &explanation.writer {
            let wrong = text::mismatch(trace, &trace.verdict.mismatches[explanation.mismatch]);
            self.relate(locator.witness(trace, writer), writer.line, &format!("{wrong}; {}", writer.label));
        }
        if let Some(machine) = &explanation.right_run {
            self.say(&format!("It is right with {}.", machine_options(machine).join(" ")));
        }
        if let Some(parting) = &explanation.parting
            && let Some(step) = parting.main_witness()
        {
            self.relate(locator.witness(trace, step), step.line, &format!("the two runs part: {}", parting.summary));
        }
    }

    /// `runs` are those of one check, and did not all give the same output.
    pub fn of_differing_outputs(runs: &[&Trace], locator: &Locator) -> Self {
        let first = runs[0];
        let location = locator.line(&first.about.file, 1);
        let mut result = Self::new(SarifRule::OutputsDiffer, "error", "The outputs of the runs differ.", location);
        if let Some((other, difference)) = runs.iter().find_map(|run| Some((run, output_difference(first, run)?))) {
            let resource = &first.resources[difference.resource];
            result.say(&format!(
                "`{}` is {} with {}, and {} with {}.",
                resource.layout.scalar_name(&resource.name, difference.offset),
                difference.in_first,
                options(first),
                difference.in_second,
                options(other)
            ));
        }
        result
    }

    pub fn of_unused_allowance(unused: &UnusedAllowance, location: Value) -> Self {
        Self::new(SarifRule::UnusedAllowance, "note", &unused.message, location)
    }

    pub fn say(&mut self, line: &str) {
        self.message.push(plain_text(line));
    }

    /// The message links to each related location, since GitHub shows no others.
    fn relate(&mut self, mut location: Value, line: u32, label: &str) {
        let id = self.related_locations.len() + 1;
        location["id"] = json!(id);
        location["message"] = json!({ "text": plain_text(label) });
        self.related_locations.push(location);
        self.message.push(format!("[Line {line}]({id}): {}.", plain_text(label)));
    }

    /// Whether two results are about the same thing at the same places, whatever the values in their words.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let places = |result: &Self| -> Vec<Value> {
            result.related_locations.iter().map(|location| location["physicalLocation"].clone()).collect()
        };
        let is_told_apart_by_words =
            matches!(self.rule, SarifRule::UnusedAllowance | SarifRule::Finding(FindingKind::DataInPadding));
        self.rule == other.rule
            && self.level == other.level
            && self.location == other.location
            && self.suppressions == other.suppressions
            && places(self) == places(other)
            && (!is_told_apart_by_words || self.message[0] == other.message[0])
    }

    /// `rule_index` is the place of its rule among those of the log.
    pub fn to_json(&self, rule_index: usize) -> Value {
        json!({
            "ruleId": self.rule.id(),
            "ruleIndex": rule_index,
            "level": self.level,
            "message": { "text": self.message.join("\n") },
            "locations": [self.location],
            "relatedLocations": self.related_locations,
            "suppressions": self.suppressions,
        })
    }
}

/// Escapes what SARIF would take for a placeholder or for the end of a link.
pub fn plain_text(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}").replace("](", "] (")
}

fn options(trace: &Trace) -> String {
    machine_options(&trace.machine).join(" ")
}

fn suppression(rule: &Rule, locator: &Locator) -> Value {
    let kind = if matches!(rule.source, RuleSource::Comment(_)) { "inSource" } else { "external" };
    let justification = rule.reason().map_or_else(|| format!("Allowed by {rule}."), String::from);
    let mut suppression = json!({ "kind": kind, "status": "accepted", "justification": justification });
    if let Some((file, line)) = rule.source.place() {
        suppression["location"] = locator.line(file, line);
    }
    suppression
}

/// The line of a scenario or a Slang test that says what a buffer is expected to hold, or else its first line.
fn expectation_line(text: &str, buffer: &str) -> u32 {
    let tokens = syntax::code(text, Dialect::C);
    let mut keys = tokens.windows(2).filter(|pair| pair[0].kind != TokenKind::Symbol && pair[1].text == ":");
    let mut find_key = |names: &[&str]| {
        let pair = keys.find(|pair| names.contains(&pair[0].text.trim_matches('"')))?;
        Some(pair[0].span.start)
    };
    let offset = match find_key(&EXPECTATION_KEYS) {
        Some(expectation) => find_key(&[buffer]).unwrap_or(expectation),
        None => text.find("CHECK:").unwrap_or(0),
    };
    SourceFile { name: String::new(), text: text.into() }.line_number(offset)
}
