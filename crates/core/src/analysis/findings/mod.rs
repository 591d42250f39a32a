//! Collects the findings of a run.
//!
//! A fault in a kernel usually shows in thousands of steps, and the user wants to read about it once. So findings are
//! merged in two stages. While the kernel runs, only the first finding with a [`FindingKey`] in each pass is
//! described, and the rest are counted. The words of the very first are kept, and the step of each later pass. When the
//! run ends, [`Findings::finish`] merges those that are likely to have one cause.

mod other_runs;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::leads::Leads;
use super::made_up::MadeUpInputs;
use crate::kernel::{DebugInfo, Location};
use crate::scenario::policy::Policy;
use crate::scenario::{Pass, PassId, ResourceId, Scenario};
use crate::trace::{Finding, FindingKind, Moment, Severity, Witness};

/// What makes a finding a repeat of an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct FindingKey {
    pub kind: FindingKind,
    /// The kernel's position in the scenario.
    pub kernel: usize,
    /// The index of the variable or memory that the finding is about, if it is about one.
    pub subject: Option<usize>,
    /// The lines involved, earlier first. A finding with one line has it twice.
    pub locations: [Location; 2],
    /// It is a race that does no harm as it is. A harmful one on the same lines is another finding.
    pub is_benign: bool,
}

impl FindingKey {
    fn is_data_race(&self) -> bool {
        matches!(self.kind, FindingKind::DataRace | FindingKind::LockstepRace)
    }

    /// Whether a benign race is not worth a word beside this one, whose fix is likely to end it too.
    fn outweighs(&self, benign: &Self) -> bool {
        (self.kernel, self.subject) == (benign.kernel, benign.subject)
            && benign.locations.iter().all(|location| self.locations.contains(location))
    }
}

/// What a check says about a finding, the first time that it happens.
pub(super) struct Description {
    pub severity: Severity,
    /// The name of the variable or memory that the finding is about, or else empty.
    pub subject: String,
    /// What happened, in few enough words for a list.
    pub headline: String,
    /// The same as a sentence that stands alone, if the headline is not one.
    pub message: Option<String>,
    /// Why this is a fault.
    pub why: String,
    /// What the author can do about it.
    pub fix: String,
    /// The steps that show it, earlier first.
    pub witnesses: Vec<Witness>,
}

/// Makes the witness for a line of a kernel.
pub(super) fn witness(debug_info: &DebugInfo, location: Location, label: String, moment: Option<Moment>) -> Witness {
    Witness { file: debug_info.files[location.file].name.clone(), line: location.line, span: None, label, moment }
}

/// The findings of a run so far.
#[derive(Default)]
pub struct Findings {
    /// In the order in which each first happened.
    entries: Vec<Entry>,
    /// Where in `entries` each key is.
    positions: HashMap<FindingKey, usize>,
    /// How many of the entries have been given their made-up inputs.
    marked: usize,
    /// What becomes [`Trace::needed_sizes`](crate::trace::Trace::needed_sizes).
    pub(crate) needed_sizes: BTreeMap<ResourceId, u64>,
    pub(crate) leads: Leads,
}

/// A finding, and what decides which others it is merged with.
struct Entry {
    key: FindingKey,
    subject: String,
    finding: Finding,
}

impl Findings {
    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(super) fn contains(&self, key: &FindingKey) -> bool {
        self.positions.contains_key(key)
    }

    pub(super) fn contains_in_pass(&self, key: &FindingKey, pass: PassId) -> bool {
        self.positions.get(key).is_some_and(|&position| self.entries[position].has_happened_in(pass))
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &FindingKey> {
        self.entries.iter().map(|entry| &entry.key)
    }

    pub(crate) fn has(&self, kind: FindingKind) -> bool {
        self.keys().any(|key| key.kind == kind)
    }

    /// Whether a race has been found in the kernel at this position in the scenario.
    pub fn has_race_in(&self, kernel: usize) -> bool {
        self.keys().any(|key| key.kernel == kernel && key.is_data_race())
    }

    /// Counts a repeat of a finding. Returns false if the pass has no such finding yet: the caller then
    /// [adds](Self::add) it.
    pub(super) fn count_repeat(&mut self, key: &FindingKey, pass: PassId) -> bool {
        let Some(&position) = self.positions.get(key) else {
            return false;
        };
        let entry = &mut self.entries[position];
        if !entry.has_happened_in(pass) {
            return false;
        }
        entry.finding.count += 1;
        true
    }

    /// Says that a finding concerns a pass, whether or not a witness names it.
    pub(super) fn add_pass(&mut self, key: &FindingKey, pass: PassId) {
        if let Some(&position) = self.positions.get(key) {
            self.entries[position].finding.passes.entry(pass).or_default();
        }
    }

    /// Adds a finding that has happened for the first time in the passes of its witnesses.
    pub(super) fn add(&mut self, key: FindingKey, description: Description) {
        let Description { severity, subject, headline, message, why, fix, witnesses } = description;
        let finding = Finding {
            kind: key.kind,
            severity,
            message: message.unwrap_or_else(|| headline.clone()),
            headline,
            why,
            fix,
            lines: witnesses.iter().map(Witness::source_line).collect(),
            passes: Finding::passes_of(&witnesses),
            witnesses,
            count: 1,
            simulated: false,
            made_up_inputs: BTreeSet::new(),
            rule: None,
        };
        self.push_or_repeat(Entry { key, subject, finding });
    }

    pub(super) fn add_needed_size(&mut self, buffer: ResourceId, size: u64) {
        let needed = self.needed_sizes.entry(buffer).or_default();
        *needed = size.max(*needed);
    }

    /// Gives each finding that is new in a pass the made-up inputs that it rests on.
    pub(crate) fn mark_made_up_inputs(&mut self, scenario: &Scenario, pass: &Pass) {
        if self.marked < self.entries.len() && !scenario.made_up.is_empty() {
            let inputs = MadeUpInputs::new(scenario, pass);
            for entry in &mut self.entries[self.marked..] {
                entry.finding.made_up_inputs = inputs.behind(&entry.key, &self.needed_sizes);
            }
        }
        self.marked = self.entries.len();
    }

    /// Says that the findings so far rest on no made-up inputs, since they were there before any pass ran.
    pub(super) fn skip_made_up_inputs(&mut self) {
        self.marked = self.entries.len();
    }

    /// Gives each finding the rule that decides it. Findings with different rules are not merged, so a comment that
    /// allows the fault on its line cannot hide one on another line.
    pub(crate) fn mark_rules(&mut self, policy: &Policy) {
        for entry in &mut self.entries {
            entry.finding.rule = entry.finding.rule_in(policy);
        }
    }

    /// Takes in the findings of later workgroups, as if they had been found here.
    pub(crate) fn append(&mut self, later: Self) {
        for (buffer, size) in later.needed_sizes {
            self.add_needed_size(buffer, size);
        }
        self.leads.append(later.leads);
        for entry in later.entries {
            self.push_or_repeat(entry);
        }
    }

    pub(super) fn retain(&mut self, keep: impl Fn(&FindingKey) -> bool) {
        self.marked = self.entries[..self.marked].iter().filter(|entry| keep(&entry.key)).count();
        self.entries.retain(|entry| keep(&entry.key));
        self.positions = self.keys().copied().zip(0..).collect();
    }

    fn push_or_repeat(&mut self, entry: Entry) {
        let Some(&position) = self.positions.get(&entry.key) else { return self.push(entry) };
        let known = &mut self.entries[position].finding;
        known.count += entry.finding.count;
        known.add_passes_of(&entry.finding);
    }

    fn push(&mut self, entry: Entry) {
        self.positions.insert(entry.key, self.entries.len());
        self.entries.push(entry);
    }

    /// Merges related findings, and returns them with the errors first, and otherwise in the order they happened.
    pub fn finish(mut self) -> Vec<Finding> {
        let harmful: Vec<FindingKey> =
            self.keys().filter(|key| key.is_data_race() && !key.is_benign).copied().collect();
        self.retain(|key| !key.is_benign || !harmful.iter().any(|race| race.outweighs(key)));

        let mut findings: Vec<Finding> = merge_related(self.entries).into_iter().map(|entry| entry.finding).collect();
        for finding in &mut findings {
            finding.lines.sort();
            finding.lines.dedup();
        }
        findings.sort_by_key(|finding| finding.severity);
        findings
    }
}

/// Merges each entry into the earliest that it is related to.
///
/// An entry can link two that were apart so far: races between lines 3 and 4 and between lines 7 and 8 become one
/// finding once there is a race between lines 4 and 7.
fn merge_related(entries: Vec<Entry>) -> Vec<Entry> {
    let mut merged: Vec<Entry> = Vec::new();
    for entry in entries {
        let Some(earliest) = merged.iter().position(|other| other.is_related_to(&entry)) else {
            merged.push(entry);
            continue;
        };

        let mut related: Vec<Entry> = merged.extract_if(earliest + 1.., |other| other.is_related_to(&entry)).collect();
        related.push(entry);

        let kept = &mut merged[earliest].finding;
        for later in related {
            kept.add_passes_of(&later.finding);
            kept.lines.extend(later.finding.lines);
            kept.count += later.finding.count;
            kept.made_up_inputs.extend(later.finding.made_up_inputs);
        }
    }
    merged
}

impl Entry {
    fn has_happened_in(&self, pass: PassId) -> bool {
        self.finding.passes.contains_key(&pass)
    }

    /// Whether two findings are likely to have one cause.
    fn is_related_to(&self, other: &Self) -> bool {
        let alike = self.subject == other.subject
            && self.finding.kind == other.finding.kind
            && self.finding.severity == other.finding.severity
            && self.finding.rule == other.finding.rule;
        if !alike {
            return false;
        }
        match self.finding.kind {
            FindingKind::OutOfBounds | FindingKind::CaptureChangedResult => true,
            // One array can have many races, each with a fix of its own, so these must also share a line.
            _ => self.finding.lines.iter().any(|line| other.finding.lines.contains(line)),
        }
    }
}
