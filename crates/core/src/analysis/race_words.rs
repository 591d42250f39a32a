//! Puts a race into words.

use super::barriers::{IMAGES, SHARED};
use super::checks::{Checks, GroupChecks};
use super::conflicts::Flaw;
use super::findings::{Draft, witness};
use super::footprint::enclosing_vector;
use super::races::{Stamp, Suspect};
use crate::kernel::SiteKind;
use crate::trace::{FindingKind, Moment, Severity};
use crate::values::lanes::LaneMask;

impl Checks<'_> {
    pub(super) fn describe_race(&self, group: &GroupChecks, suspect: &Suspect, kind: FindingKind, flaw: Flaw) -> Draft {
        let stamps = [suspect.earlier, suspect.now];
        let sites = stamps.map(|stamp| &self.debug_info.sites[stamp.site()]);
        // Two declarations of one binding have two names for the place.
        let variables = sites.map(|site| {
            let access = site.kind.access().expect("only an access leaves a stamp");
            &self.debug_info.variables[access.variable]
        });
        let places = variables.map(|variable| format!("`{}`", variable.layout.spell(&variable.name, suspect.offset)));
        let place = &places[0];
        let verbs = [suspect.earlier_writes, suspect.now_writes].map(|writes| if writes { "writes" } else { "reads" });
        let [first, second] = [0, 1].map(|side| {
            let (site, moment) = (sites[side], self.moment_of(group, stamps[side]));
            let who = self.who_beside(&moment, stamps[1 - side].workgroup());
            let how = if matches!(site.kind, SiteKind::Atomic(..)) { " atomically" } else { "" };
            witness(self.debug_info, site.at, format!("{who} {} {}{how}", verbs[side], places[side]), Some(moment))
        });
        let it = if places[0] == places[1] { "it".into() } else { format!("it as {}", places[1]) };
        let class = self.class_of(suspect.now);
        let widened = self.debug_info.rules.whole_vector_writes
            && (sites.iter().filter_map(|site| site.kind.writes()))
                .any(|access| enclosing_vector(&self.debug_info.variables[access.variable], access).is_some());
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
            (_, true, IMAGES) => (
                "wave",
                "Waves run at their own pace. A typed buffer is an image, so a barrier for other memory does not order it.",
                "Put DeviceMemoryBarrierWithGroupSync, or memoryBarrierImage and a barrier, between the accesses.",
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
        let (why, mend) = match flaw {
            Flaw::Unordered if widened => (
                "In WGSL a write to one component may read and write the whole vector.",
                "Give each thread a scalar of its own, or put a barrier between the accesses.",
            ),
            Flaw::Unordered => (why, mend),
            Flaw::NarrowAtomics => (
                "An access is atomic only among the threads in its scope, and the other thread is outside it.",
                "Give both atomics a scope that holds both threads.",
            ),
            Flaw::UnequalAtomics => (
                "Atomics of different sizes are not atomic with respect to each other.",
                "Use one size for both, or put a barrier between them.",
            ),
            Flaw::Private => (
                "Under the Vulkan memory model, nothing orders an access that lacks the NonPrivate operand.",
                "Declare the memory coherent or nonprivate, or compile without the Vulkan memory model.",
            ),
            Flaw::NotAvailable => (
                "Under the Vulkan memory model, a write must be made available in a scope that holds both threads.",
                "Declare the memory coherent in that scope, or add MakeAvailable to the release.",
            ),
            Flaw::NotVisible => (
                "Under the Vulkan memory model, a write must be made visible in a scope that holds both threads.",
                "Declare the memory coherent in that scope, or add MakeVisible to the acquire.",
            ),
        };
        let headline = match verbs[0] == verbs[1] && places[0] == places[1] {
            true => format!("two {racer}s write {place}, in no set order"),
            false => format!("one {racer} {} {place} and another {} {it}, in no set order", verbs[0], verbs[1]),
        };
        let message = format!(
            "{} on line {}, and {} on line {}, with no order between them",
            first.label,
            first.line,
            second.label.replace(&places[1], &it),
            second.line
        );
        Draft {
            severity: Severity::Error,
            subject: self.debug_info.variables[self.shadow_of(suspect.now)].name.clone(),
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
