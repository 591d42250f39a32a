//! Indexes over the steps, so that no question about one step has to walk the whole trace.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::locals::{Assignment, Scalars};
use super::{Moment, Step, StepIndex, Trace, WaveId};
use crate::kernel::SiteId;
use crate::scenario::PassId;
use crate::values::lanes::{Lane, LaneMask};

#[derive(Debug, Default)]
pub struct Paths {
    /// For each wave, its steps.
    of_wave: Vec<Arc<[StepIndex]>>,
    /// For each wave and site, its runs there, parted by the lanes that were active.
    of_site: Vec<HashMap<SiteId, Runs>>,
}

/// The runs of one site by one wave.
#[derive(Debug, Default)]
struct Runs {
    steps: Vec<StepIndex>,
    stretches: Vec<Stretch>,
}

/// What [`STRETCH`] runs did, so that a search can pass over them.
#[derive(Debug)]
pub(super) struct Stretch {
    /// Those that were active in any.
    pub lanes: LaneMask,
    /// For each lane, what it set of a local that is assigned at run-time indices. Only whole stretches have it.
    pub set: Option<Box<[Scalars]>>,
}

const STRETCH: usize = 256;

impl Trace {
    pub(super) fn paths(&self) -> &Paths {
        self.paths.get_or_init(|| {
            let mut of_wave = vec![Vec::new(); self.steps.waves.len()];
            for (index, wave) in self.steps.wave.iter().enumerate() {
                of_wave[wave.index()].push(StepIndex::new(index));
            }
            let of_site = of_wave.iter().map(|steps| self.runs_by_site(steps)).collect();
            Paths { of_wave: of_wave.into_iter().map(Arc::from).collect(), of_site }
        })
    }

    fn runs_by_site(&self, steps: &[StepIndex]) -> HashMap<SiteId, Runs> {
        let mut by_site: Vec<Vec<StepIndex>> = Vec::new();
        for &step in steps {
            let site = self.steps.site[step.index()].index();
            by_site.resize_with(by_site.len().max(site + 1), Vec::new);
            by_site[site].push(step);
        }
        let runs = |steps: Vec<StepIndex>| Runs {
            stretches: steps.chunks(STRETCH).map(|runs| self.stretch(runs)).collect(),
            steps,
        };
        (0..)
            .map(SiteId)
            .zip(by_site)
            .filter(|(_, steps)| !steps.is_empty())
            .map(|(site, steps)| (site, runs(steps)))
            .collect()
    }

    fn stretch(&self, runs: &[StepIndex]) -> Stretch {
        let lanes = runs.iter().fold(LaneMask::NONE, |all, run| all | self.steps.active[run.index()]);
        let whole = runs.get(STRETCH - 1).map(|&last| self.step(last));
        let assignment = whole.and_then(|run| Assignment::of(run.debug_info, run.site_id));
        let set = assignment.filter(|assignment| !assignment.is_fixed()).map(|assignment| {
            let mut set = vec![0; self.machine.wave_size as usize];
            runs.iter()
                .for_each(|&run| assignment.each_lane(&self.step(run), |lane, scalars| set[lane.index()] |= scalars));
            set.into()
        });
        Stretch { lanes, set }
    }

    /// The runs of a site by a wave, at or before `until`, stretch by stretch.
    pub(super) fn stretches(
        &self,
        wave: WaveId,
        site: SiteId,
        until: StepIndex,
    ) -> impl DoubleEndedIterator<Item = (&[StepIndex], &Stretch)> {
        let (steps, stretches) = (self.paths().of_site[wave.index()].get(&site))
            .map_or((&[][..], &[][..]), |runs| (&runs.steps, &runs.stretches));
        steps[..steps.partition_point(|&step| step <= until)].chunks(STRETCH).zip(stretches)
    }

    pub fn wave_steps(&self, wave: WaveId) -> &[StepIndex] {
        &self.paths().of_wave[wave.index()]
    }

    /// The steps of several waves, in order.
    pub fn steps_of(&self, waves: &[WaveId]) -> Arc<[StepIndex]> {
        if let [wave] = waves {
            return self.paths().of_wave[wave.index()].clone();
        }
        let parts: Vec<&[StepIndex]> = waves.iter().map(|&wave| self.wave_steps(wave)).collect();
        let mut steps = parts.concat();
        if !parts.is_sorted_by(|earlier, later| earlier.last() < later.first()) {
            steps.sort();
        }
        steps.into()
    }

    /// How many steps of a wave lie at or before a step.
    pub fn steps_until(&self, wave: WaveId, step: StepIndex) -> usize {
        self.wave_steps(wave).partition_point(|&own| own <= step)
    }

    /// The runs of a site by a wave.
    pub fn runs(&self, wave: WaveId, site: SiteId) -> &[StepIndex] {
        self.paths().of_site[wave.index()].get(&site).map_or(&[], |runs| &runs.steps)
    }

    /// The last run of a site, at or before `until`, in which any of `lanes` was active.
    pub fn last_run(&self, wave: WaveId, site: SiteId, lanes: LaneMask, until: StepIndex) -> Option<StepIndex> {
        let likely = self.stretches(wave, site, until).rev().filter(|(_, stretch)| !(stretch.lanes & lanes).is_empty());
        likely
            .flat_map(|(steps, _)| steps.iter().rev().copied())
            .find(|step| !(self.steps.active[step.index()] & lanes).is_empty())
    }

    /// The last step before `before` at which a lane ran any of `sites`.
    pub fn last_of(&self, wave: WaveId, sites: &[SiteId], lane: Lane, before: StepIndex) -> Option<StepIndex> {
        let until = StepIndex(before.0.checked_sub(1)?);
        sites.iter().filter_map(|&site| self.last_run(wave, site, LaneMask::only(lane), until)).max()
    }

    /// The waves of the workgroup that a wave is in. They stand together, in order of number.
    pub fn siblings(&self, wave: WaveId) -> impl Iterator<Item = WaveId> + Clone + use<> {
        let waves = &self.steps.waves;
        let together = |other: &&super::Wave| other.with_workgroup(&waves[wave]);
        let before = waves[..wave.index()].iter().rev().take_while(together).count();
        (wave.index() - before..wave.index() + waves[wave.index()..].iter().take_while(together).count())
            .map(WaveId::new)
    }

    pub fn pass_steps(&self, pass: PassId) -> Range<usize> {
        let start = |pass: PassId| self.steps.wave.partition_point(|&wave| self.steps.waves[wave].pass < pass);
        start(pass)..start(pass.following())
    }

    /// From the first step of a wave's workgroup to its last. Those of other workgroups may lie between.
    pub fn workgroup_steps(&self, wave: WaveId) -> Range<usize> {
        let ends = || {
            self.siblings(wave).flat_map(|wave| [self.wave_steps(wave).first(), self.wave_steps(wave).last()]).flatten()
        };
        ends().min().zip(ends().max()).map_or(0..0, |(first, last)| first.index()..last.index() + 1)
    }

    pub fn find_wave(&self, pass: PassId, workgroup: u32, number: u32) -> Option<WaveId> {
        self.steps
            .waves
            .iter()
            .position(|wave| (wave.pass, wave.workgroup, wave.number) == (pass, workgroup, number))
            .map(WaveId::new)
    }

    /// The step of a moment, if its workgroup was recorded.
    pub fn find(&self, moment: &Moment) -> Option<StepIndex> {
        let steps = self.wave_steps(self.find_wave(moment.pass, moment.workgroup, moment.wave)?);
        steps.get(moment.nth as usize).or(steps.last()).copied()
    }

    pub fn moment(&self, step: &Step, lanes: LaneMask) -> Moment {
        let nth = self.steps_until(step.wave_id, step.index) as u32 - 1;
        Moment { pass: step.wave.pass, workgroup: step.wave.workgroup, wave: step.wave.number, nth, lanes }
    }
}
