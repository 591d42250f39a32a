//! How the race check refers to accesses: one at a time by a [`Stamp`], and many at once by an [`AccessSet`].

use bytemuck::Zeroable;

use crate::analysis::observer::WaveStep;
use crate::kernel::{DebugInfo, Scope, SiteId, SiteKind};
use crate::values::lanes::{Lane, LaneMask};

/// The bits that hold a wave's position in its workgroup.
const WAVE_BITS: u32 = 10;
/// The bits that hold a lane.
const LANE_BITS: u32 = 7;

/// A wave of a pass, in one word: the workgroup in the high bits, and the wave's position in the low ones.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Zeroable)]
pub struct PackedWave {
    bits: u32,
}

impl PackedWave {
    #[inline]
    pub fn new(workgroup: u32, position: usize) -> Self {
        Self { bits: workgroup << WAVE_BITS | position as u32 }
    }

    /// The position of this wave, if it is in the workgroup that starts with `first`. Otherwise the result is larger
    /// than any position, so that one bounds check tells the two cases apart.
    #[inline]
    pub fn position_after(self, first: Self) -> usize {
        self.bits.wrapping_sub(first.bits) as usize
    }
}

/// One access by one lane. Every cell of memory holds several, so it is packed into three words.
///
/// A stamp of all zeros means that there has been no access. Its step count of zero puts it before everything.
#[derive(Clone, Copy, PartialEq, Zeroable)]
pub struct Stamp {
    pub packed_wave: PackedWave,
    /// The steps that the wave had taken, this one included.
    pub steps: u32,
    /// The site in the high bits, and the lane in the low ones.
    site_and_lane: u32,
}

impl Stamp {
    #[inline]
    pub fn new(workgroup: u32, step: WaveStep, site: SiteId, lane: Lane) -> Self {
        Self {
            packed_wave: PackedWave::new(workgroup, step.wave),
            steps: step.steps_taken(),
            site_and_lane: (site.index() as u32) << LANE_BITS | lane.index() as u32,
        }
    }

    /// Whether this stands for no access at all.
    #[inline]
    pub fn is_blank(self) -> bool {
        self.steps == 0
    }

    #[inline]
    pub fn workgroup(self) -> u32 {
        self.packed_wave.bits >> WAVE_BITS
    }

    /// The wave's position in its workgroup.
    #[inline]
    pub fn wave(self) -> usize {
        (self.packed_wave.bits % (1 << WAVE_BITS)) as usize
    }

    #[inline]
    pub fn lane(self) -> Lane {
        Lane(self.site_and_lane % (1 << LANE_BITS))
    }

    #[inline]
    pub fn site(self) -> SiteId {
        SiteId(self.site_and_lane >> LANE_BITS)
    }

    /// The narrowest scope that holds the threads of both accesses.
    #[inline]
    pub fn common_scope(self, other: Self) -> Scope {
        if self.workgroup() != other.workgroup() {
            Scope::Device
        } else if self.wave() != other.wave() {
            Scope::Workgroup
        } else if self.lane() != other.lane() {
            Scope::Wave
        } else {
            Scope::Thread
        }
    }

    /// The scope of the access, if it is an atomic.
    pub fn atomic_scope(self, debug_info: &DebugInfo) -> Option<Scope> {
        match &debug_info.sites[self.site()].kind {
            SiteKind::Atomic(atomic, _) if !self.is_blank() => Some(atomic.ordering.scope),
            _ => None,
        }
    }
}

/// All the accesses that some lanes of one wave made from its first step up to a given one.
#[derive(Clone, Copy)]
pub struct AccessSet {
    pub lanes: LaneMask,
    pub steps: u32,
}

impl AccessSet {
    /// The accesses of a step's lanes, up to and including that step.
    pub fn through(step: WaveStep) -> Self {
        Self { lanes: step.active, steps: step.steps_taken() }
    }

    /// Whether the set holds an access, which must be one of the same wave.
    #[inline]
    pub fn contains(self, access: Stamp) -> bool {
        access.steps <= self.steps && self.lanes.has(access.lane())
    }
}
