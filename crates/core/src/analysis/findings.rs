//! Collects findings, and folds their repeats.

use std::collections::HashMap;

use crate::kernel::{DebugInfo, Location};
use crate::trace::{Finding, FindingKind, Moment, Severity, Witness};

/// Findings with one key are repeats of each other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    pub kind: FindingKind,
    pub kernel: usize,
    /// The variable or buffer, where there is one.
    pub subject: u32,
    pub places: [Location; 2],
}

/// The words of a finding.
pub struct Draft {
    pub severity: Severity,
    /// Only findings of one kind about one subject fold together.
    pub subject: String,
    pub headline: String,
    /// Where it has more to say than the headline.
    pub message: Option<String>,
    pub why: String,
    pub mend: String,
    pub witnesses: Vec<Witness>,
}

#[derive(Default)]
pub struct Findings {
    found: Vec<(String, Finding)>,
    positions: HashMap<Key, usize>,
}

pub fn witness(debug_info: &DebugInfo, at: Location, label: String, moment: Option<Moment>) -> Witness {
    Witness { file: debug_info.files[at.file].name.clone(), line: at.line, label, moment }
}

impl Findings {
    pub(super) fn has(&self, key: &Key) -> bool {
        self.positions.contains_key(key)
    }

    pub fn has_race_in(&self, kernel: usize) -> bool {
        let is_race = |kind| matches!(kind, FindingKind::DataRace | FindingKind::LockstepRace);
        self.positions.keys().any(|key| key.kernel == kernel && is_race(key.kind))
    }

    /// Counts a repeat. Returns false if this is the first time, which the caller then describes with [`Self::add`].
    pub(super) fn repeat(&mut self, key: &Key) -> bool {
        self.positions.get(key).map(|&position| self.found[position].1.count += 1).is_some()
    }

    pub(super) fn add(&mut self, key: Key, draft: Draft) {
        let Draft { severity, subject, headline, message, why, mend, witnesses } = draft;
        let (kind, message) = (key.kind, message.unwrap_or_else(|| headline.clone()));
        let lines = witnesses.iter().map(|witness| (witness.file.clone(), witness.line)).collect();
        self.positions.insert(key, self.found.len());
        self.found.push((
            subject,
            Finding { kind, severity, headline, message, why, mend, witnesses, lines, count: 1, simulated: false },
        ));
    }

    /// Takes in those of later workgroups, as if they had been found here.
    pub fn append(&mut self, later: Self) {
        let mut keys: Vec<(Key, usize)> = later.positions.into_iter().collect();
        keys.sort_by_key(|(_, position)| *position);
        for ((key, _), entry) in keys.into_iter().zip(later.found) {
            match *self.positions.entry(key).or_insert(self.found.len()) {
                known if known < self.found.len() => self.found[known].1.count += entry.1.count,
                _ => self.found.push(entry),
            }
        }
    }

    /// `capped` says that the budget was the driver's, and not the user's.
    pub fn step_limit(
        &mut self,
        debug_info: &DebugInfo,
        at: Location,
        moment: Option<Moment>,
        budget: u32,
        capped: bool,
    ) {
        let raise = if capped {
            "lavapipe silently ends longer loops, so run it with --engine sim"
        } else {
            "raise --max-iterations"
        };
        let draft = Draft {
            severity: Severity::Error,
            subject: String::new(),
            headline: format!(
                "`{}` did not end within {budget} loop iterations, and the run stopped",
                debug_info.entry
            ),
            message: None,
            why: "A loop's condition never turns false, or it waits for something that never happens.".into(),
            mend: format!("Check what ends the loop. If it really needs that long, {raise}."),
            witnesses: vec![witness(debug_info, at, "this loop was running".into(), moment)],
        };
        self.add(Key { kind: FindingKind::StepLimit, kernel: 0, subject: 0, places: [at; 2] }, draft);
    }

    /// Errors first, and then in the order in which they happened.
    pub fn finish(self) -> Vec<Finding> {
        let mut folded: Vec<(String, Finding)> = Vec::new();
        for entry in self.found {
            let (subject, class, lines) = (entry.0.clone(), (entry.1.kind, entry.1.severity), entry.1.lines.clone());
            // One array can have many races, each with its own mend, so those fold only if they share a line.
            let anywhere = matches!(class.0, FindingKind::OutOfBounds | FindingKind::CaptureChangedResult);
            let related = |(other, finding): &(String, Finding)| {
                *other == subject
                    && (finding.kind, finding.severity) == class
                    && (anywhere || finding.lines.iter().any(|line| lines.contains(line)))
            };
            let position = folded.iter().position(related).unwrap_or(folded.len());
            let together = folded.extract_if(.., |entry| related(entry)).collect::<Vec<_>>().into_iter().chain([entry]);
            let merged = together.reduce(|mut first, (_, later)| {
                first.1.lines.extend(later.lines);
                first.1.count += later.count;
                first
            });
            folded.splice(position..position, merged);
        }
        let mut findings: Vec<Finding> = folded.into_iter().map(|(_, finding)| finding).collect();
        for finding in &mut findings {
            finding.lines.sort();
            finding.lines.dedup();
        }
        findings.sort_by_key(|finding| finding.severity);
        findings
    }
}
