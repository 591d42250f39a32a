//! Indexes over the steps, so that no question about one step has to walk the whole trace.

use std::collections::HashMap;
use std::ops::Range;

use super::{Moment, Step, StepIndex, Trace, WaveId};
use crate::kernel::SiteId;
use crate::lanes::{Lane, LaneMask};

#[derive(Debug, Default)]
pub struct Paths {
    /// For each wave, its steps.
    of_wave: Vec<Vec<StepIndex>>,
    /// For each wave and site, its runs there, parted by the lanes that were active.
    of_site: Vec<HashMap<SiteId, Runs>>,
    pub(super) checkpoints: super::memory::Checkpoints,
}

/// The runs of one site by one wave.
#[derive(Debug, Default)]
struct Runs {
    steps: Vec<StepIndex>,
    /// For each stretch of [`STRETCH`] runs, the lanes that were active in any.
    stretches: Vec<LaneMask>,
}

const STRETCH: usize = 256;

impl Trace {
    pub(super) fn paths(&self) -> &Paths {
        self.paths.get_or_init(|| {
            let waves = self.steps.waves.len();
            let mut paths = Paths { of_wave: vec![Vec::new(); waves], ..Paths::default() };
            for (index, wave) in self.steps.wave.iter().enumerate() {
                paths.of_wave[wave.index()].push(StepIndex::new(index));
            }
            paths.of_site = paths.of_wave.iter().map(|steps| self.runs_by_site(steps)).collect();
            paths
        })
    }

    fn runs_by_site(&self, steps: &[StepIndex]) -> HashMap<SiteId, Runs> {
        let mut by_site: Vec<Runs> = Vec::new();
        for &step in steps {
            let site = self.steps.site[step.index()].index();
            by_site.resize_with(by_site.len().max(site + 1), Runs::default);
            let runs = &mut by_site[site];
            runs.stretches.resize(runs.steps.len() / STRETCH + 1, LaneMask::NONE);
            runs.stretches[runs.steps.len() / STRETCH] |= self.steps.active[step.index()];
            runs.steps.push(step);
        }
        (0..).map(SiteId).zip(by_site).filter(|(_, runs)| !runs.steps.is_empty()).collect()
    }

    pub fn wave_steps(&self, wave: WaveId) -> &[StepIndex] {
        &self.paths().of_wave[wave.index()]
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
        let runs = self.paths().of_site[wave.index()].get(&site)?;
        let earlier = &runs.steps[..runs.steps.partition_point(|&step| step <= until)];
        let likely = earlier.chunks(STRETCH).zip(&runs.stretches).rev().filter(|(_, any)| !(**any & lanes).is_empty());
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

    pub fn pass_steps(&self, pass: u32) -> Range<usize> {
        let start = |pass: u32| self.steps.wave.partition_point(|&wave| self.steps.waves[wave].pass < pass);
        start(pass)..start(pass + 1)
    }

    pub fn find_wave(&self, pass: u32, workgroup: u32, number: u32) -> Option<WaveId> {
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
