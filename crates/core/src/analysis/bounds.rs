//! Indices past the end.

use super::checks::{At, Checks, GroupChecks};
use super::findings::Draft;
use crate::base::error::counted;
use crate::kernel::{Access, Location, Space};
use crate::trace::{FindingKind, Severity};

impl Checks<'_> {
    /// The lanes of `at` are those out of bounds. `index` gives the run-time indices of the first, and `label` names
    /// a variable that has no name of its own.
    pub fn out_of_bounds(
        &mut self,
        group: &GroupChecks,
        at: At,
        place: Location,
        (access, label): (&Access, &str),
        writes: bool,
        index: impl Fn(usize) -> u32,
    ) {
        let key = self.key(FindingKind::OutOfBounds, access.variable.0, [place; 2]);
        if self.findings.repeat(&key) {
            return;
        }
        let variable = &self.debug_info.variables[access.variable];
        let lens = access.bounds.iter().map(|bound| bound.len.unwrap_or(self.tail_lens[access.variable.index()]));
        let len = lens.enumerate().find(|(nth, len)| index(*nth) >= *len).map_or(0, |(_, len)| len);
        // An index this large went below zero.
        let spelled = self.debug_info.spell(access, |nth| (index(nth) as i32).to_string());
        let (subject, spelled) = if variable.name.is_empty() {
            (label.into(), format!("{label}{spelled}"))
        } else {
            (variable.name.clone(), spelled)
        };
        let (severity, why) = match variable.space {
            Space::Buffer => (
                Severity::Warning,
                "Here such a read gives zero and such a write is dropped, but not every device is so kind.",
            ),
            Space::Shared => {
                (Severity::Error, "Outside its array, an access to shared memory may hit any other shared variable.")
            }
            Space::Local => (Severity::Error, "Outside its array, an access may hit any other variable of the thread."),
        };
        let larger =
            if variable.space == Space::Buffer { "give the buffer more elements" } else { "make the array larger" };
        let lanes = if at.active.count() > 1 { " and on" } else { "" };
        let draft = Draft {
            severity,
            subject,
            headline: format!("`{spelled}` is out of bounds: the array has {}", counted(len, "element")),
            message: None,
            why: why.into(),
            mend: format!("Guard the access with a test of the index, or {larger}."),
            witnesses: vec![self.witness(
                place,
                self.moment(group, at),
                if writes { "write" } else { "read" },
                &format!("`{spelled}`{lanes}"),
            )],
        };
        self.findings.add(key, draft);
    }
}
