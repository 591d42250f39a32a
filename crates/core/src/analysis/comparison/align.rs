//! Pairs the steps of two traces thread by thread, for stepping through them together.
//!
//! If both ran the same code, a step is paired with the twin's step at the same site in the same iteration (see
//! [`super::clock`]), so that the threads fall back into step after their paths differ. If the code was edited, a
//! thread's n-th step is paired with its twin's n-th.

use std::cmp::Ordering;

use super::clock::{Clock, LoopNests};
use super::twins::{SiteMatcher, ThreadStep, Twin, Twins, differing_column, have_same_sites};
use crate::trace::{Step, StepIndex, StepLane, Trace, WaveId};
use crate::values::lanes::{Lane, LaneMask};

/// How the steps of two traces correspond.
pub struct Alignment {
    /// For each step of each trace, the lanes whose twins have another value there, or have no such step.
    pub differences: [Vec<LaneMask>; 2],
    /// For each step of the first trace, the lanes whose twins took steps of their own just before it, or after it if
    /// it is the thread's last.
    pub detours: Vec<LaneMask>,
    /// The groups of each step of the first trace, one step after another.
    groups: Vec<TwinGroup>,
    /// For each of those steps, where its groups end.
    group_ends: Vec<usize>,
}

/// The lanes of a step whose twins are all at one step of the second trace.
struct TwinGroup {
    lanes: LaneMask,
    twin_step: StepIndex,
}

impl Alignment {
    fn groups_of(&self, step: StepIndex) -> &[TwinGroup] {
        let Some(&end) = self.group_ends.get(step.index()) else { return &[] };
        let start = step.index().checked_sub(1).map_or(0, |previous| self.group_ends[previous]);
        &self.groups[start..end]
    }

    /// The step of the second trace for the first thread of a step that has one.
    pub fn twin_step(&self, step: StepIndex) -> Option<StepIndex> {
        Some(self.groups_of(step).first()?.twin_step)
    }

    /// The step and the lane at which the thread in one lane of a step is in the second trace.
    pub fn twin(&self, step: &Step, lane: Lane, second: &Trace) -> Option<StepLane> {
        let group = self.groups_of(step.index).iter().find(|group| group.lanes.has(lane))?;
        let twin = second.step(group.twin_step);
        let thread = step.wave.thread(lane);
        let lane = twin.active.lanes().find(|&other| twin.wave.thread(other) == thread)?;
        Some(StepLane { step: twin.index, lane })
    }

    /// Whether any thread of a step of the first trace differs from its twin, in its value or in its way there.
    pub fn differs_at(&self, step: StepIndex) -> bool {
        [&self.differences[0], &self.detours]
            .iter()
            .any(|masks| masks.get(step.index()).is_some_and(|lanes| !lanes.is_empty()))
    }
}

/// Floats may differ by `tolerance`, as in [`Number::matches`](crate::values::scalar::Number::matches).
pub fn align(first: &Trace, second: &Trace, tolerance: f64) -> Alignment {
    let mut nests = Vec::new();
    for (pass, twin_pass) in first.passes.iter().zip(&second.passes) {
        let kernel = &first.kernels[pass.kernel];
        nests.push(have_same_sites(kernel, &second.kernels[twin_pass.kernel]).then(|| LoopNests::new(kernel)));
    }
    let lanes_of_wave = vec![Pair::default(); first.machine.wave_size as usize];
    let mut aligner = Aligner {
        second,
        tolerance,
        twins: Twins::new(first, second),
        pairs: vec![lanes_of_wave; first.steps.waves.len()],
        alignment: Alignment {
            differences: [vec![LaneMask::NONE; first.len()], vec![LaneMask::NONE; second.len()]],
            detours: vec![LaneMask::NONE; first.len()],
            groups: Vec::new(),
            group_ends: Vec::with_capacity(first.len()),
        },
    };
    for step in first.all_steps() {
        aligner.add_step(&step, nests.get(step.wave.pass.index()).and_then(Option::as_ref));
    }
    if first.cut.is_none() {
        aligner.add_leftovers(first);
    }
    aligner.alignment
}

/// How far a thread and its twin have come.
#[derive(Clone, Default)]
struct Pair {
    own: Clock,
    twin: Clock,
    last_step: Option<StepIndex>,
    /// The step that the twin's clock is at, if the thread has not caught up with it yet.
    waiting: Option<StepLane>,
}

struct Aligner<'t> {
    second: &'t Trace,
    tolerance: f64,
    twins: Twins<'t>,
    /// For each wave of the first trace, and each of its lanes.
    pairs: Vec<Vec<Pair>>,
    alignment: Alignment,
}

impl<'t> Aligner<'t> {
    fn add_step(&mut self, step: &Step, nests: Option<&LoopNests>) {
        let first_group = self.alignment.groups.len();
        let mut site = SiteMatcher::new(step);
        for lane in step.active.lanes() {
            self.pairs[step.wave_id.index()][lane.index()].last_step = Some(step.index);
            let twin = match nests {
                Some(nests) => self.twin_at_same_place(step, lane, nests),
                None => Some(self.twins.advance(step.wave_id, lane)),
            };
            let twin = match twin {
                Some(Twin::At(twin)) => twin,
                Some(Twin::Missing) => continue,
                Some(Twin::Ended) if self.second.cut.is_some() => continue,
                Some(Twin::Ended) | None => {
                    self.mark(0, step.index, lane);
                    continue;
                }
            };

            let groups = &mut self.alignment.groups;
            match groups[first_group..].iter_mut().rev().find(|group| group.twin_step == twin.step.index) {
                Some(group) => group.lanes |= LaneMask::only(lane),
                None => groups.push(TwinGroup { lanes: LaneMask::only(lane), twin_step: twin.step.index }),
            }
            let own = ThreadStep { step: *step, lane };
            if !site.matches(&twin.step) || differing_column(&own, &twin, self.tolerance).is_some() {
                self.mark(0, step.index, lane);
                self.mark(1, twin.step.index, twin.lane);
            }
        }
        self.alignment.group_ends.push(self.alignment.groups.len());
    }

    /// Moves a thread's twin on to the place of a step. Returns `None` if the twin goes past that place.
    fn twin_at_same_place(&mut self, step: &Step, lane: Lane, nests: &LoopNests) -> Option<Twin<'t>> {
        let pair = &mut self.pairs[step.wave_id.index()][lane.index()];
        nests.advance(&mut pair.own, step.site_id);
        loop {
            let twin = match pair.waiting.take() {
                Some(waiting) => ThreadStep { step: self.second.step(waiting.step), lane: waiting.lane },
                None => match self.twins.advance(step.wave_id, lane) {
                    Twin::At(twin) => {
                        nests.advance(&mut pair.twin, twin.step.site_id);
                        twin
                    }
                    none => return Some(none),
                },
            };
            match nests.compare(&pair.twin, &pair.own) {
                Ordering::Equal => return Some(Twin::At(twin)),
                Ordering::Greater => {
                    pair.waiting = Some(StepLane { step: twin.step.index, lane: twin.lane });
                    return None;
                }
                Ordering::Less => {
                    self.alignment.differences[1][twin.step.index.index()] |= LaneMask::only(twin.lane);
                    self.alignment.detours[step.index.index()] |= LaneMask::only(lane);
                }
            }
        }
    }

    /// Marks the steps that twins take after the threads of the first trace have ended.
    fn add_leftovers(&mut self, first: &Trace) {
        for (id, wave) in (0..).map(WaveId).zip(&first.steps.waves) {
            for lane in wave.lanes.lanes() {
                let Pair { waiting, last_step, .. } = self.pairs[id.index()][lane.index()];
                let mut leftovers = Vec::from_iter(waiting);
                while let Twin::At(twin) = self.twins.advance(id, lane) {
                    leftovers.push(StepLane { step: twin.step.index, lane: twin.lane });
                }
                for leftover in &leftovers {
                    self.mark(1, leftover.step, leftover.lane);
                }
                if let Some(last_step) = last_step.filter(|_| !leftovers.is_empty()) {
                    self.alignment.detours[last_step.index()] |= LaneMask::only(lane);
                }
            }
        }
    }

    fn mark(&mut self, side: usize, step: StepIndex, lane: Lane) {
        self.alignment.differences[side][step.index()] |= LaneMask::only(lane);
    }
}
