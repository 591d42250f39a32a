//! The side of the checks that an engine sees.
//!
//! An engine makes one [`Checks`] for a pass, and one [`WorkgroupChecks`] for each workgroup that it has under way.
//! For each workgroup it calls `start_workgroup`, then a `report_*` method for each event and `complete_barrier` for
//! each workgroup barrier, and at last `end_workgroup`.

use super::set::{AllChecks, AllStates};
use crate::analysis::findings::Findings;
use crate::analysis::observer::{
    BarrierArrival, Context, LaneMasks, LoadedScalar, MemoryAccess, Observer, OutOfBounds, PassInfo, RegionId,
    TaintedUse, Tracker, Wait, Watcher, WaveInfo, WaveLanes, WaveOperation, WaveStep, WorkgroupInfo,
};
use crate::analysis::races::{Ownership, StepOrder};
use crate::kernel::{Scope, SiteId, VariableId};
use crate::scenario::Dispatch;
use crate::trace::Moment;

/// All the checks, watching one pass.
pub struct Checks<'a> {
    pass: PassInfo<'a>,
    findings: &'a mut Findings,
    observers: AllChecks,
    watcher: Option<&'a mut (dyn Watcher + 'static)>,
    /// If there is one, it gets the accesses and the tainted values, and the observers do not.
    tracker: Option<&'a mut (dyn Tracker + 'static)>,
}

/// What the checks know about one running workgroup. It can be used again once that workgroup has ended.
#[derive(Default)]
pub struct WorkgroupChecks {
    info: WorkgroupInfo,
    states: AllStates,
}

impl WorkgroupChecks {
    /// Whether the wave at this position is waiting at a workgroup barrier.
    pub fn is_waiting(&self, wave: usize) -> bool {
        self.info.waves[wave].waiting.is_some()
    }
}

impl<'a> Checks<'a> {
    /// Checks for all the steps of a pass, which are reported in the order in which they run.
    pub fn sequential(dispatch: &Dispatch<'a>, findings: &'a mut Findings) -> Self {
        Self::with_order(dispatch, findings, StepOrder::Sequential)
    }

    /// Checks for some workgroups of a pass, while other cores run the rest. The findings count only if `ownership`
    /// ends without a conflict.
    pub fn parallel(dispatch: &Dispatch<'a>, findings: &'a mut Findings, ownership: &Ownership) -> Self {
        Self::with_order(dispatch, findings, StepOrder::Parallel(ownership))
    }

    /// Checks for the workgroups that a GPU capture recorded, whose true order is not known.
    pub fn captured(dispatch: &Dispatch<'a>, findings: &'a mut Findings) -> Self {
        Self::with_order(dispatch, findings, StepOrder::Captured)
    }

    fn with_order(dispatch: &Dispatch<'a>, findings: &'a mut Findings, order: StepOrder) -> Self {
        let pass = PassInfo::new(dispatch);
        let observers = AllChecks::new(&pass, order);
        Self { pass, findings, observers, watcher: None, tracker: None }
    }

    /// Lets a watcher see the steps and accesses too.
    pub fn watched_by(self, watcher: Option<&'a mut (dyn Watcher + 'static)>) -> Self {
        Self { watcher, ..self }
    }

    pub fn tracked_by(self, tracker: Option<&'a mut (dyn Tracker + 'static)>) -> Self {
        Self { tracker, ..self }
    }

    /// Whether the run is for a tracker that has seen enough.
    pub fn is_done(&self) -> bool {
        self.tracker.as_ref().is_some_and(|tracker| tracker.is_done())
    }

    pub fn findings(&mut self) -> &mut Findings {
        self.findings
    }

    /// The length of the runtime array that a buffer variable ends in.
    #[inline]
    pub fn tail_len(&self, variable: VariableId) -> u32 {
        self.pass.tail_len(variable)
    }

    /// The memory that a variable refers to in this pass.
    #[inline]
    pub fn region_of(&self, variable: VariableId) -> RegionId {
        self.pass.regions.of(variable)
    }

    /// Whether a site accesses shared memory or a buffer that the kernel writes, through any variable.
    #[inline]
    pub fn is_written(&self, site: SiteId) -> bool {
        self.observers.races.can_race(site)
    }

    /// Names a step so that it can be found in a trace.
    pub fn moment(&self, workgroup: &WorkgroupChecks, step: WaveStep) -> Moment {
        self.pass.moment(&workgroup.info, step)
    }

    /// Makes `workgroup` watch the workgroup with this index, which has not yet taken a step.
    pub fn start_workgroup(
        &mut self,
        workgroup: &mut WorkgroupChecks,
        index: u32,
        waves: impl Iterator<Item = WaveLanes>,
    ) {
        let info = &mut workgroup.info;
        info.index = index;
        info.barriers_passed = 0;
        info.waves.clear();
        info.waves.extend(waves.map(|wave| WaveInfo {
            number: wave.number,
            lanes: wave.lanes,
            waiting: None,
            steps_at_barrier: 0,
        }));

        let mut context = Context::new(&self.pass, info, self.findings);
        self.observers.workgroup_start(&mut context, &mut workgroup.states);
    }

    /// All the waves of a workgroup have ended.
    pub fn end_workgroup(&mut self, workgroup: &mut WorkgroupChecks) {
        let mut context = Context::new(&self.pass, &workgroup.info, self.findings);
        self.observers.workgroup_end(&mut context, &mut workgroup.states);
    }

    /// Reports an access to shared memory or a buffer. An atomic is reported after it has run, because only then is it
    /// known whether a compare-exchange wrote.
    #[inline]
    pub fn report_access(&mut self, workgroup: &mut WorkgroupChecks, event: &MemoryAccess) {
        let mut context = Context::new(&self.pass, &workgroup.info, self.findings);
        if let Some(tracker) = &mut self.tracker {
            return tracker.memory_access(&context, event);
        }
        self.observers.memory_access(&mut context, &mut workgroup.states, event);
        if let Some(watcher) = &mut self.watcher {
            watcher.memory_access(&context, event);
        }
    }

    /// Reports that a wave has taken a step of any kind. Only a watcher hears of that.
    #[inline]
    pub fn report_step(&mut self, workgroup: &WorkgroupChecks, site: SiteId, step: WaveStep) {
        if let Some(watcher) = &mut self.watcher {
            watcher.step(&Context::new(&self.pass, &workgroup.info, self.findings), site, step);
        }
    }

    #[cold]
    pub fn report_out_of_bounds(&mut self, workgroup: &mut WorkgroupChecks, event: &OutOfBounds) {
        let mut context = Context::new(&self.pass, &workgroup.info, self.findings);
        self.observers.out_of_bounds(&mut context, &mut workgroup.states, event);
    }

    /// Reports a barrier of any kind. At a workgroup barrier, the wave then waits until [`Self::complete_barrier`].
    #[inline]
    pub fn report_barrier(&mut self, workgroup: &mut WorkgroupChecks, event: &BarrierArrival) {
        if event.barrier.waits_for.is_some_and(|scope| scope != Scope::Wave) {
            workgroup.info.waves[event.step.wave].waiting = Some(*event);
        }
        let mut context = Context::new(&self.pass, &workgroup.info, self.findings);
        self.observers.barrier(&mut context, &mut workgroup.states, event);
    }

    /// Every wave is at a workgroup barrier or has ended, and those that wait go on. It does nothing if none waits.
    pub fn complete_barrier(&mut self, workgroup: &mut WorkgroupChecks) {
        let Some(first) = workgroup.info.waves.iter().find_map(|wave| wave.waiting) else {
            return;
        };
        let mut context = Context::new(&self.pass, &workgroup.info, self.findings);
        self.observers.barrier_complete(&mut context, &mut workgroup.states, &first);

        workgroup.info.barriers_passed = workgroup.info.barriers_passed.wrapping_add(1);
        for wave in &mut workgroup.info.waves {
            if let Some(arrival) = wave.waiting.take() {
                wave.steps_at_barrier = arrival.step.steps_taken();
            }
        }
    }

    #[inline]
    pub fn report_wave_operation(&mut self, workgroup: &mut WorkgroupChecks, event: &WaveOperation<impl LaneMasks>) {
        let mut context = Context::new(&self.pass, &workgroup.info, self.findings);
        self.observers.wave_operation(&mut context, &mut workgroup.states, event);
    }

    #[cold]
    pub fn report_tainted_use(&mut self, workgroup: &mut WorkgroupChecks, event: &TaintedUse) {
        let mut context = Context::new(&self.pass, &workgroup.info, self.findings);
        match &mut self.tracker {
            Some(tracker) => tracker.tainted_use(&mut context, event),
            None => self.observers.tainted_use(&mut context, &mut workgroup.states, event),
        }
    }

    pub fn report_wait(&mut self, workgroup: &mut WorkgroupChecks, event: &Wait) {
        let mut context = Context::new(&self.pass, &workgroup.info, self.findings);
        self.observers.wait(&mut context, &mut workgroup.states, event);
    }

    /// The tracker's number for a loaded scalar that it wants followed.
    pub fn pick_load(&mut self, workgroup: &WorkgroupChecks, load: &LoadedScalar) -> Option<usize> {
        self.tracker.as_mut()?.pick_load(&Context::new(&self.pass, &workgroup.info, self.findings), load)
    }
}
