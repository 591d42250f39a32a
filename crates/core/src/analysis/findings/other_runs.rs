//! Changes the findings of a run by what another run of the same scenario has shown.

use super::{FindingKey, Findings};
use crate::trace::{FindingKind, Severity};

impl Findings {
    /// Takes those findings of another run that are of a wanted kind. A known one gains only their passes.
    pub(crate) fn adopt(&mut self, other: Self, is_wanted: impl Fn(FindingKind) -> bool) {
        for entry in other.entries.into_iter().filter(|entry| is_wanted(entry.key.kind)) {
            match self.positions.get(&entry.key) {
                Some(&position) => self.entries[position].finding.add_passes_of(&entry.finding),
                None => self.push(entry),
            }
        }
    }

    /// Makes a warning of an error that has turned out to do no harm.
    pub(in crate::analysis) fn soften(&mut self, key: &FindingKey, why: &str) {
        if let Some(&position) = self.positions.get(key) {
            let finding = &mut self.entries[position].finding;
            finding.severity = Severity::Warning;
            finding.why = why.into();
        }
    }

    /// Whether there is an error that a simulation of the same pass may show to do no harm.
    pub(crate) fn has_doubtful_error(&self) -> bool {
        self.entries.iter().any(|entry| {
            entry.finding.severity == Severity::Error
                && (entry.key.is_data_race() || entry.key.kind == FindingKind::OutOfBounds)
        })
    }

    /// Makes a warning of each error of a capture that is only a warning in a simulation, and takes some kinds of finding
    /// from that.
    pub(crate) fn consult(&mut self, mut simulated: Self, is_wanted: impl Fn(FindingKind) -> bool) {
        for entry in self.entries.iter_mut().filter(|entry| entry.finding.severity == Severity::Error) {
            let alike = simulated.entries.iter().filter(|other| other.key.is_same_fault(&entry.key));
            if let Some(worst) = alike.map(|other| &other.finding).min_by_key(|finding| finding.severity)
                && worst.severity == Severity::Warning
            {
                entry.finding.severity = Severity::Warning;
                entry.finding.why = format!("{} A simulation showed that.", worst.why);
            }
        }
        for entry in &mut simulated.entries {
            entry.finding.simulated = true;
        }
        self.adopt(simulated, is_wanted);
    }
}

impl FindingKey {
    /// Whether both are about one fault, as two runs may see it: which of two racing accesses comes first can differ.
    fn is_same_fault(&self, other: &Self) -> bool {
        let [first, second] = other.locations;
        (self.kind == other.kind || self.is_data_race() && other.is_data_race())
            && (self.kernel, self.subject) == (other.kernel, other.subject)
            && (self.locations == [first, second] || self.locations == [second, first])
    }
}
