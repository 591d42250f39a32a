//! What can be told from the steps of a GPU capture.

use super::checks::{At, Checks, GroupChecks, MISS, Stream};
use super::findings::Findings;
use crate::kernel::{Atomic, AtomicOp, Group, Link, Role, SiteKind, WaveOp};
use crate::scenario::Dispatch;
use crate::trace::{Mark, Step, StepIndex, Trace, WaveId};
use crate::values::lanes::{Lane, LaneMask, MAX_LANES};

/// Checks the steps of a pass, from `first_step` on, and marks the values that they show to be undefined. Unless the
/// steps are `whole`, they may end in the middle of a barrier.
pub fn check_capture(dispatch: &Dispatch, trace: &mut Trace, first_step: usize, whole: bool, findings: &mut Findings) {
    let (mut checks, mut group) = (Checks::new(dispatch, findings, Stream::Captured), GroupChecks::default());
    let (mut waves, mut marks): (Vec<WaveState>, Vec<Mark>) = Default::default();
    let mut first_wave = WaveId(0);
    for step in (first_step..trace.len()).map(|index| trace.step(StepIndex::new(index))) {
        if waves.is_empty() || !trace.steps.waves[first_wave].with_workgroup(step.wave) {
            if whole {
                checks.release(&mut group);
            }
            let siblings = trace.siblings(step.wave_id);
            first_wave = siblings.clone().next().unwrap_or(step.wave_id);
            waves = siblings.clone().map(|_| WaveState::default()).collect();
            checks.begin(
                &mut group,
                step.wave.workgroup,
                siblings.map(|id| (trace.steps.waves[id].number, trace.steps.waves[id].lanes)),
            );
        }
        let position = step.wave_id.index() - first_wave.index();
        if group.waves[position].waiting.is_some() {
            checks.release(&mut group);
        }
        let state = &mut waves[position];
        replay(&mut checks, &mut group, At { wave: position, nth: state.steps, active: step.active }, &step);
        state.steps += 1;
        state.trace_undefined(&step, &mut marks);
    }
    if whole {
        checks.release(&mut group);
    }
    marks.into_iter().for_each(|mark| trace.steps.mark(mark));
}

fn replay(checks: &mut Checks, group: &mut GroupChecks, at: At, step: &Step) {
    match (&step.site.kind, step.site.kind.access()) {
        (SiteKind::Barrier(barrier), _) => checks.barrier(group, at, step.site_id, *barrier),
        (SiteKind::Wave(WaveOp::Arithmetic(_, _, Group::Partition)), _) => {
            checks.partition(group, at, step.site_id, |lane| step.mask(Role::Argument, lane))
        }
        (SiteKind::Assign(_), Some(access)) if access.bounds.is_empty() => {}
        (kind, Some(access)) => {
            let (tail_len, mut offsets, mut missed) =
                (checks.tail_lens[access.variable.index()], [MISS; MAX_LANES], LaneMask::NONE);
            let rows: Vec<&[u32]> = (0..access.bounds.len() as u32).map(|nth| step.row(nth)).collect();
            for (rank, lane) in step.active.lanes().enumerate() {
                match access.locate(tail_len, |nth| rows[nth][rank]) {
                    Some(offset) => offsets[lane.index()] = offset,
                    None => missed |= LaneMask::only(lane),
                }
            }
            if let Some(lane) = missed.lowest() {
                let writes = matches!(kind, SiteKind::Assign(_)) || kind.writes().is_some();
                checks.out_of_bounds(group, At { active: missed, ..at }, step.site.at, (access, ""), writes, |nth| {
                    step.word(nth as u32, lane)
                });
            }
            if let SiteKind::Atomic(Atomic { op: AtomicOp::CompareExchange, .. }, _) = kind {
                let failed = |lane: &Lane| step.values(Role::Value, *lane) != step.values(Role::Argument, *lane);
                return checks.atomic(group, at, step.site_id, &offsets, step.active.lanes().filter(failed).collect());
            }
            checks.access(group, at, step.site_id, &offsets, |lane| step.word(rows.len() as u32 - 1, lane));
        }
        _ => {}
    }
}

#[derive(Default)]
struct WaveState {
    steps: u32,
    /// For each site and lane: when it last ran, and whether its value was undefined. Empty until a value is.
    last: Vec<Vec<(u32, bool)>>,
}

impl WaveState {
    /// A shuffle with no source lane is undefined, and so is what strictly follows from it.
    fn trace_undefined(&mut self, step: &Step, marks: &mut Vec<Mark>) {
        if self.last.is_empty() && step.shuffle().is_none() {
            return;
        }
        let fed_undefined = |lane: &Lane| {
            step.site.feeds.iter().filter(|feed| feed.link <= Link::Strict).any(|feed| {
                let runs = feed.sites.iter().filter_map(|site| self.last.get(site.index())?.get(lane.index()));
                runs.max().is_some_and(|(_, undefined)| *undefined)
            })
        };
        let input: LaneMask = step.active.lanes().filter(fed_undefined).collect();
        let gets_undefined = |lane: &Lane| match step.shuffle() {
            Some(_) => step.source(*lane).is_none_or(|source| input.has(source)),
            None => {
                matches!(step.wave_op(), Some(WaveOp::Arithmetic(..)))
                    && !input.is_empty()
                    && !(step.contributors(*lane) & input).is_empty()
            }
        };
        let (operand, value) = match step.site.kind {
            SiteKind::Wave(_) | SiteKind::Atomic(..) => (input, step.active.lanes().filter(gets_undefined).collect()),
            _ => (LaneMask::NONE, input),
        };
        for (column, lanes) in [(Role::Operand, operand), (Role::Value, value)]
            .into_iter()
            .filter_map(|(role, lanes)| Some((step.site.column(role)?, lanes)))
        {
            let words = column.word..column.word + column.layout.words();
            marks.extend(words.filter(|_| !lanes.is_empty()).map(|word| Mark { step: step.index, word, lanes }));
        }
        if !value.is_empty() || !self.last.is_empty() {
            self.last.resize(step.debug_info.sites.len(), Vec::new());
            let last = &mut self.last[step.site_id.index()];
            last.resize(step.wave.lanes.highest().map_or(0, |lane| lane.index() + 1), (0, false));
            step.active.lanes().for_each(|lane| last[lane.index()] = (self.steps, value.has(lane)));
        }
    }
}
