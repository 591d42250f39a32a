//! Numbers the parts into which a step divides a wave. A part has a colour and a letter.

use super::masks::MaskColumn;
use crate::kernel::{Group, Role, SiteId, SiteKind, WaveOp};
use crate::trace::{Step, Trace};
use crate::values::lanes::{Lane, LaneMask};

/// The parts of a wave, in the order of their first lanes.
#[derive(Clone, Default)]
pub struct Parts {
    pub masks: Vec<LaneMask>,
    /// The lanes that are in some part. In a bad partition, a lane can be in the masks of others too.
    members: Vec<LaneMask>,
}

impl Parts {
    /// The parts of a match or a partitioned operation. Any other step has none.
    pub fn of(step: &Step) -> Self {
        match step.wave_op() {
            Some(WaveOp::Match) => Self::by_mask(step.active, |lane| step.mask(Role::Value, lane)),
            Some(WaveOp::Arithmetic(_, _, Group::Partition)) => {
                Self::by_mask(step.active, |lane| step.mask(Role::Argument, lane))
            }
            _ => Self::default(),
        }
    }

    /// Puts lanes that have the same mask into one part.
    fn by_mask(active: LaneMask, mask_of: impl Fn(Lane) -> LaneMask) -> Self {
        let mut parts = Self::default();
        for lane in active.lanes() {
            let mask = mask_of(lane) & active;
            if let Some(part) = parts.masks.iter().position(|known| *known == mask) {
                parts.members[part] |= LaneMask::only(lane);
            } else {
                parts.masks.push(mask);
                parts.members.push(LaneMask::only(lane));
            }
        }
        parts
    }

    /// The parts that the lanes' masks name, if each lane's mask is just the lanes that have that mask.
    pub fn named_by(column: &MaskColumn) -> Option<Self> {
        let parts = Self::by_mask(column.step.active, |lane| column.mask(lane));
        (parts.masks == parts.members).then_some(parts)
    }

    /// The groups that any step of a [`Dividers`] site makes. Those of a ballot are the lanes for it and those against.
    fn made_by(step: &Step) -> Self {
        match step.wave_op() {
            Some(WaveOp::Ballot) => {
                let votes = step.active.lowest().map_or(LaneMask::NONE, |lane| step.mask(Role::Value, lane));
                let masks = vec![step.active & !votes, step.active & votes];
                Self { members: masks.clone(), masks }
            }
            Some(operation @ WaveOp::Arithmetic(_, _, Group::Cluster(_))) => {
                let cluster = |lane| operation.group(lane, LaneMask::NONE, step.active).unwrap_or(LaneMask::NONE);
                Self::by_mask(step.active, cluster)
            }
            _ => Self::held_by(step).unwrap_or_else(|| Self::of(step)),
        }
    }

    /// The parts of a step whose values are masks that divide the wave, such as those of a partition from a buffer.
    fn held_by(step: &Step) -> Option<Self> {
        Self::named_by(&MaskColumn::of(step, Role::Value)?).filter(|parts| parts.masks.len() > 1)
    }

    pub fn part_of(&self, lane: Lane) -> Option<usize> {
        self.members.iter().position(|members| members.has(lane))
    }
}

/// The sites at which a wave is divided: its matches and its partitioned and clustered operations, or else those whose
/// values are the masks of a partition, or else its ballots.
pub struct Dividers<'t> {
    trace: &'t Trace,
    sites: Vec<SiteId>,
}

impl<'t> Dividers<'t> {
    pub fn new(trace: &'t Trace, current: &Step) -> Self {
        let sites_of = |test: fn(WaveOp) -> bool| -> Vec<SiteId> {
            let passes = |site: &SiteId| matches!(current.debug_info.sites[*site].kind, SiteKind::Wave(op) if test(op));
            let all = (0..current.debug_info.sites.len()).map(SiteId::new);
            all.filter(passes).filter(|&site| !trace.runs(current.wave_id, site).is_empty()).collect()
        };
        let mut sites = sites_of(|operation| {
            matches!(operation, WaveOp::Match | WaveOp::Arithmetic(_, _, Group::Partition | Group::Cluster(_)))
        });
        if sites.is_empty() {
            let holds_parts = |site: &SiteId| {
                let first = trace.runs(current.wave_id, *site).first();
                first.is_some_and(|&step| Parts::held_by(&trace.step(step)).is_some())
            };
            sites = (0..current.debug_info.sites.len()).map(SiteId::new).filter(holds_parts).collect();
        }
        if sites.is_empty() {
            sites = sites_of(|operation| operation == WaveOp::Ballot);
        }
        Self { trace, sites }
    }

    /// The parts that hold at a step: those of the latest division, or before any, those of the first.
    pub fn parts_at(&self, step: &Step) -> Option<Parts> {
        let Self { trace, sites } = self;
        let latest = sites.iter().filter_map(|&site| trace.last_run(step.wave_id, site, LaneMask::ALL, step.index));
        let first = sites.iter().filter_map(|&site| trace.runs(step.wave_id, site).first().copied());
        Some(Parts::made_by(&trace.step(latest.max().or_else(|| first.min())?)))
    }
}
