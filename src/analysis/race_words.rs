//! Puts a race into words.

use super::barriers::SHARED;
use super::checks::{Checks, GroupChecks};
use super::findings::{Draft, witness};
use super::footprint::enclosing_vector;
use super::races::{Stamp, Suspect};
use crate::kernel::{SiteKind, VariableId};
use crate::lanes::LaneMask;
use crate::trace::{FindingKind, Moment, Severity};

impl Checks<'_> {
    pub(super) fn describe_race(
        &self,
        group: &GroupChecks,
        suspect: &Suspect,
        kind: FindingKind,
        variable: VariableId,
        class: usize,
    ) -> Draft {
        let (variable, stamps) = (&self.outline.variables[variable], [suspect.earlier, suspect.now]);
        let place = format!("`{}`", variable.shape.spell(&variable.name, suspect.offset));
        let sites = stamps.map(|stamp| &self.outline.sites[stamp.site()]);
        let verbs = sites.map(|site| if site.kind.writes().is_some() { "writes" } else { "reads" });
        let [first, second] = [0, 1].map(|side| {
            let (site, moment) = (sites[side], self.moment_of(group, stamps[side]));
            let who = self.who_beside(&moment, stamps[1 - side].workgroup());
            let how = if matches!(site.kind, SiteKind::Atomic(..)) { " atomically" } else { "" };
            witness(self.outline, site.at, format!("{who} {} {place}{how}", verbs[side]), Some(moment))
        });
        let widened = self.outline.rules.whole_vector_writes
            && (sites.iter().filter_map(|site| site.kind.writes()))
                .any(|access| enclosing_vector(&self.outline.variables[access.variable], access).is_some());
        let (racer, why, mend) = match (kind, stamps[0].workgroup() == stamps[1].workgroup(), class) {
            (FindingKind::LockstepRace, ..) => (
                "lane",
                "A wave's lanes need not run in step, and compilers move accesses that no barrier orders.",
                "Put a barrier between the accesses, pass the value by a shuffle, or let only one lane write.",
            ),
            (_, true, SHARED) => (
                "wave",
                "Waves run at their own pace, so either access may come first.",
                "Put a workgroup barrier between the accesses, or make both atomic.",
            ),
            (_, true, _) => (
                "wave",
                "Waves run at their own pace, and a barrier for shared memory does not order buffers.",
                "Put a storage barrier (DeviceMemoryBarrierWithGroupSync) between them, or make both atomic.",
            ),
            _ => (
                "workgroup",
                "Workgroups run in any order, and no barrier holds between them.",
                "Use two passes, make both accesses atomic, or hand the data over by release and acquire.",
            ),
        };
        let (why, mend) = match widened {
            true => (
                "In WGSL a write to one component may read and write the whole vector.",
                "Give each thread a scalar of its own, or put a barrier between the accesses.",
            ),
            false => (why, mend),
        };
        let headline = match verbs[0] == verbs[1] {
            true => format!("two {racer}s write {place}, in no set order"),
            false => format!("one {racer} {} {place} and another {} it, in no set order", verbs[0], verbs[1]),
        };
        let message = format!(
            "{} on line {}, and {} on line {}, with no order between them",
            first.label,
            first.line,
            second.label.replace(&place, "it"),
            second.line
        );
        Draft {
            severity: Severity::Error,
            subject: variable.name.clone(),
            headline,
            message: Some(message),
            why: why.into(),
            mend: mend.into(),
            witnesses: vec![first, second],
        }
    }

    fn moment_of(&self, group: &GroupChecks, stamp: Stamp) -> Moment {
        Moment {
            pass: self.pass_index,
            workgroup: stamp.workgroup(),
            wave: group.waves.get(stamp.wave()).map_or(stamp.wave() as u32, |wave| wave.number),
            nth: stamp.steps - 1,
            lanes: LaneMask::only(stamp.lane()),
        }
    }
}
