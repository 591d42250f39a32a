//! Finds steps and waves in a trace: by pass, workgroup, wave, site or moment.

use std::ops::Range;
use std::sync::Arc;

use super::Trace;
use super::finding::Moment;
use super::step::Step;
use super::steps::{StepIndex, Wave, WaveId};
use crate::kernel::SiteId;
use crate::scenario::{PassId, Radix, Shift};
use crate::values::lanes::{Lane, LaneMask};

impl Trace {
    /// The indices of a pass's steps.
    pub fn pass_steps(&self, pass: PassId) -> Range<usize> {
        self.first_step_of(pass)..self.first_step_of(pass.following())
    }

    fn first_step_of(&self, pass: PassId) -> usize {
        self.steps.wave.partition_point(|&wave| self.steps.waves[wave].pass < pass)
    }

    /// The indices from the first step of a wave's workgroup to its last. Steps of other workgroups may lie between.
    pub fn workgroup_steps(&self, wave: WaveId) -> Range<usize> {
        let waves = self.workgroup_waves(wave);
        let first = waves.clone().filter_map(|wave| self.wave_steps(wave).first()).min();
        let last = waves.filter_map(|wave| self.wave_steps(wave).last()).max();
        match (first, last) {
            (Some(first), Some(last)) => first.index()..last.index() + 1,
            _ => 0..0,
        }
    }

    /// The steps of a wave, in order.
    pub fn wave_steps(&self, wave: WaveId) -> &[StepIndex] {
        self.step_lists().wave_steps(wave)
    }

    /// The steps of several waves, in order.
    pub fn steps_of(&self, waves: &[WaveId]) -> Arc<[StepIndex]> {
        if let [wave] = waves {
            return self.step_lists().wave_steps(*wave).clone();
        }
        let lists: Vec<&[StepIndex]> = waves.iter().map(|&wave| self.wave_steps(wave)).collect();
        let mut steps = lists.concat();
        let ran_one_after_another = lists.is_sorted_by(|earlier, later| earlier.last() < later.first());
        if !ran_one_after_another {
            steps.sort();
        }
        steps.into()
    }

    /// How many steps of a wave lie at or before a step.
    pub fn count_steps_until(&self, wave: WaveId, until: StepIndex) -> usize {
        self.wave_steps(wave).partition_point(|&step| step <= until)
    }

    /// The steps at which a wave ran a site, in order.
    pub fn runs(&self, wave: WaveId, site: SiteId) -> &[StepIndex] {
        self.step_lists().runs(wave, site)
    }

    /// The last run of a site, at or before `until`, in which any of `lanes` was active.
    pub fn last_run(&self, wave: WaveId, site: SiteId, lanes: LaneMask, until: StepIndex) -> Option<StepIndex> {
        for chunk in self.step_lists().chunks(wave, site, until).rev() {
            if (chunk.summary.active & lanes).is_empty() {
                continue;
            }
            for &run in chunk.runs.iter().rev() {
                if !(self.steps.active[run.index()] & lanes).is_empty() {
                    return Some(run);
                }
            }
        }
        None
    }

    /// The last step before `before` at which a lane ran any of `sites`.
    pub fn last_run_of_any(&self, wave: WaveId, sites: &[SiteId], lane: Lane, before: StepIndex) -> Option<StepIndex> {
        let until = StepIndex::new(before.index().checked_sub(1)?);
        sites.iter().filter_map(|&site| self.last_run(wave, site, LaneMask::only(lane), until)).max()
    }

    /// All waves of the workgroup that a wave is in, by number. They have consecutive ids.
    pub fn workgroup_waves(&self, wave: WaveId) -> impl Iterator<Item = WaveId> + Clone + use<> {
        let waves = &self.steps.waves;
        let in_workgroup = |other: &&Wave| other.shares_workgroup_with(&waves[wave]);
        let (earlier, rest) = waves.split_at(wave.index());
        let start = wave.index() - earlier.iter().rev().take_while(in_workgroup).count();
        let end = wave.index() + rest.iter().take_while(in_workgroup).count();
        (start..end).map(WaveId::new)
    }

    /// Finds a wave by its number in its workgroup, if that workgroup was recorded.
    pub fn find_wave(&self, pass: PassId, workgroup: u32, number: u32) -> Option<WaveId> {
        let is_wanted = |wave: &Wave| wave.pass == pass && wave.workgroup == workgroup && wave.number == number;
        self.steps.waves.iter().position(is_wanted).map(WaveId::new)
    }

    /// Whether every workgroup of every pass has steps.
    pub fn records_every_workgroup(&self) -> bool {
        let recorded = self.steps.waves.chunk_by(Wave::shares_workgroup_with).count();
        recorded as u64 == self.passes.iter().map(|pass| u64::from(pass.workgroup_count())).sum::<u64>()
    }

    /// How many workgroups of a pass have steps.
    pub fn recorded_workgroup_count(&self, pass: PassId) -> usize {
        let waves_before = |pass: PassId| self.steps.waves.partition_point(|wave| wave.pass < pass);
        let waves = waves_before(pass)..waves_before(pass.following());
        if waves.is_empty() {
            return 0;
        }
        waves.len().div_ceil(self.workgroup_waves(WaveId::new(waves.start)).count())
    }

    /// Whether the trace has every step of a pass.
    pub fn records_all_of(&self, pass: PassId) -> bool {
        self.cut.is_none() && self.recorded_workgroup_count(pass) == self.passes[pass].workgroup_count() as usize
    }

    /// The step of a moment, if its workgroup was recorded. If the wave's steps end sooner, this is the last of them.
    pub fn find_step(&self, moment: &Moment) -> Option<StepIndex> {
        let wave = self.find_wave(moment.pass, moment.workgroup, moment.wave)?;
        let steps = self.wave_steps(wave);
        steps.get(moment.nth as usize).or(steps.last()).copied()
    }

    /// The lowest bit of the digit by which a pass of a radix sort orders its keys. It is at most 64.
    pub fn digit_shift(&self, radix: &Radix, pass: PassId) -> u32 {
        let shift = match radix.shift {
            Shift::Fixed(shift) => shift.into(),
            Shift::Field { buffer, offset, scalar } => scalar.read(self.contents(buffer, pass), offset as usize).bits,
        };
        shift.min(u64::BITS.into()) as u32
    }

    /// Names a step so that it can be found in another trace of the same run.
    pub fn moment(&self, step: &Step, lanes: LaneMask) -> Moment {
        let nth = self.count_steps_until(step.wave_id, step.index) as u32 - 1;
        Moment { pass: step.wave.pass, workgroup: step.wave.workgroup, wave: step.wave.number, nth, lanes }
    }
}
