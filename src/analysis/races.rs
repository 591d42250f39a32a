//! Races: two accesses to one place with no order between them.
//!
//! Each piece of memory remembers its last write and two of the reads since. Order comes from the thread's own
//! program, from barriers, and from release and acquire. Lanes running in step are not an order.

use bytemuck::Zeroable;

use super::barriers::{BUFFERS, SHARED};
use super::checks::{At, Checks, GroupChecks, MISS, WaveChecks};
use crate::kernel::{Access, Outline, SiteId, SiteKind, Space, Variable, VariableId};
use crate::lanes::Lane;
use crate::scenario::Pass;
use crate::shape::{ListKind, Shape};
use crate::trace::FindingKind;

/// Bits for a wave's position in its workgroup.
const WAVE_BITS: u32 = 10;
const LANE_BITS: u32 = 7;

/// One lane's access.
#[derive(Clone, Copy, Zeroable)]
pub struct Stamp {
    /// The workgroup, then the wave's position in it.
    wave: u32,
    /// The wave's steps up to and including this one; zero where there has been no access.
    pub steps: u32,
    /// The site, then the lane.
    place: u32,
}

impl Stamp {
    pub fn workgroup(self) -> u32 {
        self.wave >> WAVE_BITS
    }

    pub fn wave(self) -> usize {
        (self.wave & ((1 << WAVE_BITS) - 1)) as usize
    }

    pub fn lane(self) -> Lane {
        Lane(self.place & ((1 << LANE_BITS) - 1))
    }

    pub fn site(self) -> SiteId {
        SiteId(self.place >> LANE_BITS)
    }
}

/// Two accesses of a kind that does not race with itself.
type Pair = [Stamp; 2];

/// What has happened to each cell of a variable. A cell is as large as the variable's smallest scalar.
#[derive(Default)]
pub struct Shadow {
    shift: u32,
    plain: Vec<(Stamp, Pair)>,
    /// Writes, then reads.
    atomic: Vec<[Pair; 2]>,
}

fn cell_shift<'v>(variables: impl IntoIterator<Item = &'v Variable> + Clone) -> u32 {
    (0..2)
        .find(|shift| {
            variables.clone().into_iter().any(|variable| variable.shape.holds(&|scalar| scalar.bytes() == 1 << shift))
        })
        .unwrap_or(2)
}

impl Shadow {
    /// Several variables may be bound to one buffer.
    pub fn new<'v>(variables: impl IntoIterator<Item = &'v Variable> + Clone, size: usize) -> Self {
        let shift = cell_shift(variables.clone());
        let cells = |needed: fn(&Variable) -> bool| {
            if variables.clone().into_iter().any(needed) { (size >> shift) + 1 } else { 0 }
        };
        let (plain, atomic) = (cells(|variable| variable.usage.written), cells(|variable| variable.usage.atomic));
        Self { shift, plain: bytemuck::zeroed_vec(plain), atomic: bytemuck::zeroed_vec(atomic) }
    }
}

/// What a site touches.
pub struct Footprint {
    class: usize,
    /// Among the shadows of its class.
    shadow: usize,
    /// In cells, from the offset of the access.
    cells: Vec<i32>,
    /// The stride of the last run-time index, where the whole vector that it picks from is touched.
    widened: Option<u32>,
    writes: bool,
    atomic: bool,
}

/// The vector that a write to one component may touch in full, and the component's offset in it if that is fixed.
pub fn enclosing_vector<'s>(variable: &'s Variable, access: &Access) -> Option<(&'s Shape, u32)> {
    let (last, outer) = access.path.split_last()?;
    let parent =
        outer.iter().try_fold(&variable.shape, |shape, part| shape.part(part.unwrap_or(0)).map(|(_, inner)| inner))?;
    let Shape::List(list) = &**parent else { return None };
    (list.kind == ListKind::Vector).then_some((parent, last.unwrap_or(0) * list.stride))
}

pub fn plan(
    outline: &Outline,
    pass: &Pass,
    size: &dyn Fn(VariableId) -> usize,
) -> (Vec<Option<Footprint>>, Vec<Shadow>) {
    // Variables bound to one buffer share the shadow of the first.
    let sharing = |id: VariableId| {
        outline.buffers().filter(move |(other, _)| pass.buffer(*other) == pass.buffer(id)).collect::<Vec<_>>()
    };
    let shadow = |(id, _): (VariableId, &Variable)| match sharing(id) {
        all if all.first().is_some_and(|(first, _)| *first == id) => {
            Shadow::new(all.iter().map(|(_, variable)| *variable), size(id))
        }
        _ => Shadow::default(),
    };
    let footprint = |kind: &SiteKind| {
        let access = kind.access()?;
        let variable = &outline.variables[access.variable];
        let (class, all) = match variable.space {
            Space::Local => return None,
            Space::Shared => (SHARED, vec![(access.variable, variable)]),
            Space::Buffer => (BUFFERS, sharing(access.variable)),
        };
        all.iter().any(|(_, variable)| variable.usage.written).then_some(())?;
        let (writes, atomic, shift) = (
            kind.writes().is_some(),
            matches!(kind, SiteKind::Atomic(..)),
            cell_shift(all.iter().map(|(_, variable)| *variable)),
        );
        let vector = enclosing_vector(variable, access).filter(|_| writes && outline.rules.whole_vector_writes);
        let (shape, before) = vector.unwrap_or((&access.shape, 0));
        let bytes = shape
            .leaves(0)
            .into_iter()
            .flat_map(|(offset, scalar)| (offset..offset + scalar.bytes()).step_by(1 << shift));
        let widened =
            vector.and(access.bounds.last()).filter(|_| access.path.last() == Some(&None)).map(|bound| bound.stride);
        Some(Footprint {
            class,
            shadow: all[0].0.index(),
            cells: bytes.map(|offset| (offset as i32 - before as i32) >> shift).collect(),
            widened,
            writes,
            atomic,
        })
    };
    (outline.sites.iter().map(|site| footprint(&site.kind)).collect(), outline.variables().map(shadow).collect())
}

/// The order that barriers give, as one step of one wave sees it.
struct Order<'g> {
    waves: &'g [WaveChecks],
    workgroup: u32,
    class: usize,
}

impl Order<'_> {
    #[inline(always)]
    fn before(&self, earlier: Stamp, now: Stamp) -> bool {
        if earlier.steps == 0 {
            return true;
        }
        if earlier.workgroup() != self.workgroup {
            return self.class == SHARED;
        }
        let wave = &self.waves[earlier.wave()];
        earlier.steps <= wave.settled[self.class]
            || earlier.wave == now.wave
                && (earlier.lane() == now.lane()
                    || wave.meetings.iter().any(|meeting| {
                        meeting.class == self.class
                            && earlier.steps <= meeting.steps
                            && meeting.lanes.has(earlier.lane())
                            && meeting.known_to.has(now.lane())
                    }))
    }

    /// Keeps the first access that is still open, and beside it one from as far away as can be.
    #[inline(always)]
    fn remember(&self, pair: &mut Pair, now: Stamp) {
        if self.before(pair[0], now) {
            pair[0] = now;
        } else if pair[1].wave == pair[0].wave || self.before(pair[1], now) {
            pair[1] = now;
        }
    }
}

/// An earlier access that no barrier orders before the present one, and the byte offset that they share.
pub struct Suspect {
    pub earlier: Stamp,
    pub now: Stamp,
    pub offset: u32,
}

impl Checks<'_> {
    /// A load, store or atomic. `offsets` has each lane's byte offset, or [`MISS`]; `last_index` its last run-time index.
    pub fn access(
        &mut self,
        group: &mut GroupChecks,
        at: At,
        site: SiteId,
        offsets: &[u32],
        last_index: impl Fn(Lane) -> u32,
    ) {
        let Some(footprint) = &self.footprints[site.index()] else { return };
        let shadow = if footprint.class == SHARED {
            &mut group.shared[footprint.shadow]
        } else {
            &mut self.buffers[footprint.shadow]
        };
        let order = Order { waves: &group.waves, workgroup: group.workgroup, class: footprint.class };
        let (wave, mut suspects) = (group.workgroup << WAVE_BITS | at.wave as u32, Vec::new());
        let (writes, atomic, shift) = (footprint.writes, footprint.atomic, shadow.shift);
        for (first, last) in at.active.runs() {
            for (lane, &offset) in
                (first.0..).zip(&offsets[first.index()..=last.index()]).filter(|(_, offset)| **offset != MISS)
            {
                let now = Stamp { wave, steps: at.nth + 1, place: site.0 << LANE_BITS | lane };
                let start = (offset - footprint.widened.map_or(0, |stride| stride * last_index(Lane(lane)))) >> shift;
                for &relative in &footprint.cells {
                    let cell = start.wrapping_add_signed(relative) as usize;
                    let mut test = |earlier: Stamp| {
                        if !order.before(earlier, now) {
                            suspects.push(Suspect { earlier, now, offset: (cell as u32) << shift });
                        }
                    };
                    let (write, reads) = &mut shadow.plain[cell];
                    test(*write);
                    if writes {
                        reads.iter().copied().for_each(&mut test);
                    }
                    match shadow.atomic.get_mut(cell) {
                        Some(pairs) if atomic => order.remember(&mut pairs[usize::from(!writes)], now),
                        pairs => {
                            pairs
                                .iter()
                                .flat_map(|pairs| &pairs[..=usize::from(writes)])
                                .flatten()
                                .copied()
                                .for_each(test);
                            if writes { *write = now } else { order.remember(reads, now) }
                        }
                    }
                }
            }
        }
        let (class, place) = (footprint.class, footprint.shadow);
        if !suspects.is_empty() {
            self.judge(group, at, class, suspects);
        }
        if let SiteKind::Atomic(atomic, _) = self.outline.sites[site].kind {
            self.handover.atomic(group, at, atomic, (class, place), offsets);
        }
    }

    /// Clears the suspects that release and acquire put in order, and reports the rest, each pair of sites once.
    #[cold]
    fn judge(&mut self, group: &GroupChecks, at: At, class: usize, suspects: Vec<Suspect>) {
        let mut reported = Vec::new();
        for suspect in suspects {
            let Suspect { earlier, now, .. } = suspect;
            let kind = if earlier.wave == now.wave { FindingKind::LockstepRace } else { FindingKind::DataRace };
            if reported.contains(&(kind, earlier.site())) {
                continue;
            }
            let sites = [earlier, now].map(|stamp| &self.outline.sites[stamp.site()]);
            let Some(variable) = sites[1].kind.access().map(|access| access.variable) else { continue };
            let key = self.key(kind, variable.0, sites.map(|site| site.at));
            if self.handover.orders(group, at.wave, now.lane(), earlier, class, self.findings.has(&key)) {
                continue;
            }
            reported.push((kind, earlier.site()));
            if !self.findings.repeat(&key) {
                let draft = self.describe_race(group, &suspect, kind, variable, class);
                self.findings.add(key, draft);
            }
        }
    }
}
