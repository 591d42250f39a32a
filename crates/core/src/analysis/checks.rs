//! Watches the steps of one pass as they stream by. Both engines feed it.

use super::barriers::{Arrival, CLASSES, Meeting};
use super::claims::{Claims, SharedClaims};
use super::fences::Fences;
use super::findings::{Draft, Findings, Key, witness};
use super::footprint::{Footprint, cell_shift, footprints, for_each_buffer};
use super::handover::{Handover, Knowledge};
use super::races::Shadow;
use super::visibility::Visibility;
use crate::kernel::{DebugInfo, Location, SiteId, Space, Variable};
use crate::scenario::Dispatch;
use crate::scenario::Pass;
use crate::scenario::PassId;
use crate::trace::{FindingKind, Moment, Severity, Witness};
use crate::values::lanes::{Lane, LaneMask};

/// In place of the byte offset of a lane whose index is out of bounds.
pub const MISS: u32 = u32::MAX;

/// Which steps of a pass come by.
#[derive(Clone, Copy)]
pub enum Stream<'a> {
    /// All, in the order in which they ran.
    Whole,
    /// Those of some workgroups, while others run at the same time.
    Share(&'a Claims),
    /// Those of the recorded workgroups, in an order of our choosing.
    Captured,
}

pub struct Checks<'a> {
    pub(super) debug_info: &'a DebugInfo,
    pub(super) pass: &'a Pass,
    pub(super) pass_index: PassId,
    pub(super) findings: &'a mut Findings,
    /// For each variable, the length of its open-ended array.
    pub tail_lens: Vec<u32>,
    /// For each site that can race.
    pub(super) footprints: Vec<Option<Footprint>>,
    pub(super) buffers: Vec<Shadow>,
    /// In place of those, while other workgroups run at the same time.
    pub(super) claims: Option<&'a Claims>,
    pub(super) handover: Handover,
    pub(super) visibility: Visibility,
}

/// What the checks know of one running workgroup.
#[derive(Default)]
pub struct GroupChecks {
    pub(super) workgroup: u32,
    pub(super) waves: Vec<WaveChecks>,
    /// For each kind of memory, for each wave: its steps up to this one are ordered before all that the
    /// workgroup does now.
    pub(super) settled: [Vec<u32>; CLASSES],
    /// For each variable, one of the two.
    pub(super) shared: Vec<Shadow>,
    pub(super) claims: Vec<SharedClaims>,
    /// For each kind of memory: since the last barrier, a thread has run a fence for it with the device as its scope.
    pub(super) fenced_for_device: [bool; CLASSES],
}

#[derive(Default)]
pub(super) struct WaveChecks {
    /// As the device numbers it.
    pub number: u32,
    pub lanes: LaneMask,
    /// The wave barriers since its steps were last settled, earliest first.
    pub meetings: Vec<Meeting>,
    pub fences: Fences,
    pub waiting: Option<Arrival>,
    /// For each lane, where the kernel can hand data over by release and acquire.
    pub knowledge: Vec<Knowledge>,
}

/// A step.
#[derive(Clone, Copy)]
pub struct At {
    /// The wave's position in its workgroup.
    pub wave: usize,
    /// Among the steps of the wave, from 0.
    pub nth: u32,
    pub active: LaneMask,
}

impl<'a> Checks<'a> {
    pub fn new(dispatch: &Dispatch<'a>, findings: &'a mut Findings, stream: Stream<'a>) -> Self {
        let (debug_info, pass) = (&*dispatch.kernel().debug_info, dispatch.pass());
        let size = |id| pass.buffer(id).map_or(0, |buffer| dispatch.contents[buffer.index()].len());
        let tail_lens = debug_info.variables().map(|(id, variable)| variable.layout.tail_len(size(id))).collect();
        let (buffers, claims) = match stream {
            Stream::Share(claims) => (Vec::new(), Some(claims)),
            _ => (for_each_buffer(dispatch, |variables, size| Shadow::new(variables.iter().copied(), size)), None),
        };
        Self {
            debug_info,
            pass,
            pass_index: dispatch.index,
            findings,
            tail_lens,
            footprints: footprints(debug_info, pass),
            buffers,
            claims,
            handover: Handover::new(debug_info, !matches!(stream, Stream::Captured)),
            visibility: Visibility::default(),
        }
    }

    /// `waves` gives each wave's number and lanes. Whatever `group` watched before is forgotten.
    pub fn begin(&mut self, group: &mut GroupChecks, workgroup: u32, waves: impl Iterator<Item = (u32, LaneMask)>) {
        let lanes = |lanes: LaneMask| {
            if self.handover.is_possible() { lanes.highest().map_or(0, |last| last.index() + 1) } else { 0 }
        };
        let wave = |(number, all)| WaveChecks {
            number,
            lanes: all,
            knowledge: vec![Knowledge::default(); lanes(all)],
            ..WaveChecks::default()
        };
        group.waves.clear();
        group.waves.extend(waves.map(wave));
        for settled in &mut group.settled {
            settled.clear();
            settled.resize(group.waves.len(), 0);
        }
        group.workgroup = workgroup;
        group.fenced_for_device = [false; CLASSES];
        // Marks that another workgroup left in shared memory never count, so they need no clearing.
        if group.shared.is_empty() {
            let on_shared = self.claims.is_some_and(|claims| claims.on_shared);
            let watch = |variable: &Variable| match (variable.space, variable.layout.size() as usize) {
                (Space::Shared, size) if on_shared && !variable.usage.atomic => {
                    (Shadow::default(), SharedClaims::new((size >> cell_shift([variable])) + 1))
                }
                (Space::Shared, size) => (Shadow::new([variable], size), SharedClaims::default()),
                _ => Default::default(),
            };
            (group.shared, group.claims) = self.debug_info.variables.iter().map(watch).unzip();
        }
        group.claims.iter_mut().for_each(SharedClaims::drop_all);
    }

    /// Whether the kernel writes the memory that a site accesses, by any of the variables that are bound to it.
    pub fn is_written(&self, site: SiteId) -> bool {
        self.footprints[site.index()].is_some()
    }

    pub fn findings(&mut self) -> &mut Findings {
        self.findings
    }

    pub(super) fn key(&self, kind: FindingKind, subject: u32, places: [Location; 2]) -> Key {
        Key { kind, kernel: self.pass.kernel, subject, places }
    }

    pub fn moment(&self, group: &GroupChecks, at: At) -> Moment {
        Moment {
            pass: self.pass_index,
            workgroup: group.workgroup,
            wave: group.waves[at.wave].number,
            nth: at.nth,
            lanes: at.active,
        }
    }

    /// "lane 3 of wave 1", with the workgroup unless it is the first, which is recorded by default.
    pub(super) fn who(&self, moment: &Moment) -> String {
        self.who_beside(moment, 0)
    }

    /// Names the first workgroup too, where the finding also involves an `other`.
    pub(super) fn who_beside(&self, moment: &Moment, other: u32) -> String {
        let workgroup = (moment.workgroup != 0 || other != 0)
            .then(|| format!(" in workgroup {}", self.pass.workgroup_name(moment.workgroup)));
        format!("{} of wave {}{}", moment.lanes.in_words(), moment.wave, workgroup.unwrap_or_default())
    }

    /// `verb` is in its plain form, and is made to agree with the lanes.
    pub(super) fn witness(&self, place: Location, moment: Moment, verb: &str, rest: &str) -> Witness {
        let ending = if moment.lanes.count() != 1 {
            ""
        } else if verb.ends_with(['s', 'h']) {
            "es"
        } else {
            "s"
        };
        witness(self.debug_info, place, format!("{} {verb}{ending} {rest}", self.who(&moment)), Some(moment))
    }

    /// A partitioned operation, with each lane's mask.
    pub fn partition(&mut self, group: &GroupChecks, at: At, site: SiteId, mask: impl Fn(Lane) -> LaneMask) {
        let part = |lane: Lane| mask(lane) & at.active;
        let (mut unchecked, mut fault) = (at.active, None);
        while let (Some(lane), None) = (unchecked.lowest(), fault) {
            let own = part(lane);
            fault = if own.has(lane) {
                own.lanes().find(|&other| part(other) != own).map(|other| (lane, other))
            } else {
                Some((lane, lane))
            };
            unchecked = unchecked & !own;
        }
        let place = self.debug_info.sites[site].at;
        let key = self.key(FindingKind::BadPartition, 0, [place; 2]);
        let Some((lane, other)) = fault.filter(|_| !self.findings.repeat(&key)) else { return };
        let names = |lane: Lane| if part(lane).is_empty() { "no active lane".into() } else { part(lane).in_words() };
        let headline = match lane == other {
            true => format!("the mask of lane {lane} names {}, and not that lane itself", names(lane)),
            false => format!(
                "the mask of lane {lane} names {}, but that of lane {other} names {}",
                names(lane),
                names(other)
            ),
        };
        let moment = self.moment(group, At { active: [lane, other].into_iter().collect(), ..at });
        let draft = Draft {
            severity: Severity::Error,
            subject: String::new(),
            headline,
            message: None,
            why: "The result is undefined unless each lane is in its own mask, and a part's lanes agree on it.".into(),
            mend: "Take the masks from a match operation, or make them cover every wave size.".into(),
            witnesses: vec![self.witness(
                place,
                moment,
                "pass",
                &format!("such a mask to {}", self.debug_info.site_name(&self.debug_info.sites[site])),
            )],
        };
        self.findings.add(key, draft);
    }
}
