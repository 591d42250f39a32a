//! The cost of one load, store or atomic by one wave.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use super::banks::{BankRequest, Piece, Turn};
use super::cache_lines::count_lines;
use super::padding::Padding;
use crate::base::error::counted;
use crate::kernel::{Access, DebugInfo, Site, Space, Standard, VariableKind};
use crate::scenario::{Pass, Resource};
use crate::trace::{Step, Trace};
use crate::values::lanes::{Lane, LaneMask, MAX_LANES};

/// An access to a buffer is wasteful if it touches more than this many times the lines that it needs. Neighbouring
/// elements that do not start on a line stay within it.
const TOLERATED_LINES_FACTOR: u32 = 2;

/// What the cost of an access is counted in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unit {
    /// For shared memory.
    BankWays,
    /// For a buffer.
    CacheLines,
}

impl Unit {
    pub const ALL: [Self; 2] = [Self::BankWays, Self::CacheLines];
}

/// A *transaction* is one round of the banks, or one cache line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AccessCost {
    pub unit: Unit,
    /// The ways of the worst turn, or the number of lines.
    pub count: u32,
    pub transactions: u32,
    /// The transactions that it would take with no conflict, or with its bytes side by side.
    pub needed: u32,
}

impl AccessCost {
    /// Whether it is worth pointing out.
    pub fn is_wasteful(self) -> bool {
        match self.unit {
            Unit::BankWays => self.count > 1,
            Unit::CacheLines => self.count > TOLERATED_LINES_FACTOR * self.needed,
        }
    }
}

impl fmt::Display for AccessCost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { count, needed, .. } = *self;
        match (self.unit, self.is_wasteful()) {
            (Unit::BankWays, false) => f.write_str("no bank conflict"),
            (Unit::BankWays, true) => write!(f, "{count}-way bank conflict"),
            (Unit::CacheLines, false) => f.write_str(&counted(count, "cache line")),
            (Unit::CacheLines, true) => write!(f, "{count} cache lines where {needed} would do"),
        }
    }
}

/// What a site moves for each lane.
pub(super) enum Transfer {
    Shared {
        pieces: Vec<Piece>,
        padding: Option<Box<Padding>>,
    },
    /// The bytes of the value that are not padding.
    Buffer(Vec<Range<u32>>),
}

impl Transfer {
    /// A site has none unless it accesses shared memory or a buffer. Nor has one that accesses a texture, since only
    /// the device knows where its texels lie.
    pub fn of(site: &Site, debug_info: &DebugInfo, pass: &Pass, resources: &[Resource]) -> Option<Self> {
        let access = site.kind.access()?;
        let variable = &debug_info.variables[access.variable];
        match variable.space {
            Space::Local => None,
            Space::Shared => {
                // A block with an explicit layout has the offsets that it asks for.
                let is_padded = variable.kind == VariableKind::Ordinary && debug_info.rules.standard != Standard::Hlsl;
                let padding = if is_padded { Padding::of(access, &variable.layout).map(Box::new) } else { None };
                let access = padding.as_ref().map_or(access, |padding| &padding.padded);
                Some(Self::Shared { pieces: Piece::all_of(access, &spans_of(access)), padding })
            }
            Space::Buffer => {
                let is_texture = resources[pass.resource(access.variable)?.index()].texture().is_some();
                if is_texture { None } else { Some(Self::Buffer(spans_of(access))) }
            }
        }
    }

    /// The cost for `lanes`, which are in bounds and have their byte offsets in `offsets`. It is `None` if they move
    /// nothing. `scratch` saves an allocation.
    pub fn cost(&self, lanes: LaneMask, offsets: &[u32], scratch: &mut Vec<Range<u32>>) -> Option<AccessCost> {
        let cost = match self {
            Self::Shared { pieces, .. } => {
                let offsets = &self.on_device(lanes, offsets);
                let mut cost = AccessCost { unit: Unit::BankWays, count: 0, transactions: 0, needed: 0 };
                for piece in pieces {
                    for turn in piece.turns(lanes) {
                        let ways = turn.ways(offsets);
                        cost.count = cost.count.max(ways);
                        cost.transactions += ways * piece.count;
                        cost.needed += piece.count;
                    }
                }
                cost
            }
            Self::Buffer(spans) => {
                collect_ranges(spans, lanes, offsets, scratch);
                let lines = count_lines(scratch.iter().cloned());
                let count = lines.touched;
                AccessCost { unit: Unit::CacheLines, count, transactions: count, needed: lines.needed }
            }
        };
        (cost.count > 0).then_some(cost)
    }

    /// The byte offsets of some lanes in a device's memory.
    fn on_device<'o>(&self, lanes: LaneMask, offsets: &'o [u32]) -> Cow<'o, [u32]> {
        let mut offsets = Cow::from(offsets);
        if let Self::Shared { padding: Some(padding), .. } = self {
            for lane in lanes.lanes() {
                offsets.to_mut()[lane.index()] = padding.apply(offsets[lane.index()]);
            }
        }
        offsets
    }
}

/// The bytes that the scalars of an accessed value take, from its start. Those that touch are joined.
fn spans_of(access: &Access) -> Vec<Range<u32>> {
    let mut scalars = access.layout.fixed_scalars();
    scalars.sort_by_key(|placed| placed.offset);
    let mut spans: Vec<Range<u32>> = Vec::new();
    for placed in scalars {
        let end = placed.offset + placed.scalar.bytes();
        match spans.last_mut() {
            Some(span) if placed.offset <= span.end => span.end = span.end.max(end),
            _ => spans.push(placed.offset..end),
        }
    }
    spans
}

/// Fills `ranges` with the bytes that the lanes touch, in the order of their starts.
fn collect_ranges(spans: &[Range<u32>], lanes: LaneMask, offsets: &[u32], ranges: &mut Vec<Range<u32>>) {
    ranges.clear();
    let mut previous = None;
    for lane in lanes.lanes() {
        let offset = offsets[lane.index()];
        if previous.replace(offset) != Some(offset) {
            ranges.extend(spans.iter().map(|span| offset + span.start..offset + span.end));
        }
    }
    ranges.sort_unstable_by_key(|range| range.start);
}

/// The lanes of a step that are active and in bounds. Their byte offsets go in `offsets`.
pub(super) fn read_offsets(trace: &Trace, step: &Step, offsets: &mut [u32]) -> LaneMask {
    let Some(access) = step.site.kind.access() else { return LaneMask::NONE };
    let runtime_array_len = trace.runtime_array_len(step.wave.pass, access.variable);
    let mut lanes = LaneMask::NONE;
    for lane in step.active.lanes() {
        if let Some(offset) = step.address(lane, runtime_array_len) {
            offsets[lane.index()] = offset;
            lanes |= LaneMask::only(lane);
        }
    }
    lanes
}

/// The access of a recorded step, as the model sees it.
pub struct StepAccess {
    pub cost: AccessCost,
    /// The lanes that are active and in bounds.
    pub lanes: LaneMask,
    transfer: Transfer,
    offsets: Vec<u32>,
}

impl StepAccess {
    /// It is `None` unless a lane of the step touches shared memory or a buffer.
    pub fn of(trace: &Trace, step: &Step) -> Option<Self> {
        let transfer = Transfer::of(step.site, step.debug_info, &trace.passes[step.wave.pass], &trace.resources)?;
        let mut offsets = vec![0; MAX_LANES];
        let lanes = read_offsets(trace, step, &mut offsets);
        let cost = transfer.cost(lanes, &offsets, &mut Vec::new())?;
        Some(Self { cost, lanes, transfer, offsets })
    }

    /// The byte offset of the value of one of its lanes.
    pub fn offset(&self, lane: Lane) -> u32 {
        self.offsets[lane.index()]
    }

    /// The first of the turns that have the most ways. An access to a buffer has no turns.
    pub fn worst_turn(&self) -> Option<Turn> {
        let offsets = self.transfer.on_device(self.lanes, &self.offsets);
        self.turns().find(|turn| turn.ways(&offsets) == self.cost.count)
    }

    /// What the lanes of one of its turns ask of the banks.
    pub fn requests(&self, turn: Turn) -> Vec<BankRequest> {
        turn.requests(&self.transfer.on_device(self.lanes, &self.offsets))
    }

    /// The lanes that take part in a bank conflict.
    pub fn conflicting_lanes(&self) -> LaneMask {
        let requests = self.turns().flat_map(|turn| self.requests(turn));
        requests.filter(|request| request.has_conflict).fold(LaneMask::NONE, |lanes, request| lanes | request.lanes)
    }

    /// The bytes of a buffer that it touches, in the order of their starts. They may overlap.
    pub fn byte_ranges(&self) -> Vec<Range<u32>> {
        let mut ranges = Vec::new();
        if let Transfer::Buffer(spans) = &self.transfer {
            collect_ranges(spans, self.lanes, &self.offsets, &mut ranges);
        }
        ranges
    }

    fn turns(&self) -> impl Iterator<Item = Turn> {
        let pieces = match &self.transfer {
            Transfer::Shared { pieces, .. } => &pieces[..],
            Transfer::Buffer(_) => &[],
        };
        pieces.iter().flat_map(|piece| piece.turns(self.lanes))
    }
}
