//! Shared memory and buffers at any step, rebuilt from the recorded writes.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use super::timeline::{PAGE, Page, Timeline, Written};
use super::{Reading, Step, StepIndex, StepLane, Trace, WaveId};
use crate::kernel::{Space, VariableId};
use crate::scenario::PassId;
use crate::scenario::ResourceId;
use crate::values::lanes::Lane;
use crate::values::layout::Layout;
use crate::values::scalar::Scalar;

/// A piece of memory that the threads of a workgroup see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Region {
    Buffer(ResourceId),
    Shared(VariableId),
}

/// How a region is declared.
#[derive(Clone, Copy)]
pub struct RegionInfo<'t> {
    pub name: &'t str,
    pub layout: &'t Layout,
    /// The size in bytes.
    pub size: usize,
}

/// What one region holds.
pub struct Memory<'t> {
    trace: &'t Trace,
    region: Region,
    pass: PassId,
    /// The writes that it holds are those before the step.
    writes: Option<(Arc<Timeline>, StepIndex)>,
    /// Those that have been asked for, by number.
    pages: RefCell<HashMap<u32, Page>>,
}

/// By region and pass, and by workgroup for shared memory.
#[derive(Debug, Default)]
pub struct Timelines(Mutex<HashMap<(Region, PassId, u32), Arc<Timeline>>>);

impl Memory<'_> {
    fn written(&self, offset: u32) -> Option<Written> {
        let ((timeline, before), number) = (self.writes.as_ref()?, offset / PAGE);
        let mut pages = self.pages.borrow_mut();
        timeline.written(pages.entry(number).or_insert_with(|| timeline.page(self.trace, number, *before)), offset)
    }

    /// `None` for shared memory that nobody has written.
    pub fn read(&self, offset: u32, scalar: Scalar) -> Option<Reading> {
        match self.written(offset) {
            Some(written) => Some(Reading { number: scalar.with(written.bits), defined: written.defined }),
            None => self.trace.found(self.region, self.pass, offset, scalar),
        }
    }

    /// The recorded step of this pass that wrote a place last.
    pub fn last_write(&self, offset: u32) -> Option<StepLane> {
        self.written(offset).map(|written| StepLane { step: written.step, lane: Lane(written.lane.into()) })
    }
}

impl Trace {
    pub fn region(&self, pass: PassId, variable: VariableId) -> Option<Region> {
        match self.debug_info(pass).variables[variable].space {
            Space::Local => None,
            Space::Shared => Some(Region::Shared(variable)),
            Space::Buffer => self.passes[pass].buffer(variable).map(Region::Buffer),
        }
    }

    /// The region that a step reads or writes.
    pub fn touched(&self, step: &Step) -> Option<Region> {
        self.region(step.wave.pass, step.site.kind.access()?.variable)
    }

    /// A region's name, type and size in bytes.
    pub fn region_info(&self, pass: PassId, region: Region) -> RegionInfo<'_> {
        match region {
            Region::Buffer(buffer) => RegionInfo {
                name: &self.buffers[buffer].name,
                layout: &self.buffers[buffer].layout,
                size: self.output(buffer).len(),
            },
            Region::Shared(variable) => {
                let variable = &self.debug_info(pass).variables[variable];
                RegionInfo { name: &variable.name, layout: &variable.layout, size: variable.layout.size() as usize }
            }
        }
    }

    /// A region as `wave` sees it once the steps before `before` are done. It holds no write of a workgroup that was
    /// not recorded until the next pass.
    pub fn memory(&self, region: Region, wave: WaveId, before: StepIndex) -> Memory<'_> {
        let writes = Some((self.timeline(region, wave), before));
        Memory { writes, ..self.at_start(region, self.steps.waves[wave].pass) }
    }

    /// The last recorded write to a place in a buffer, in the passes before `pass`. A later pass that changed the place
    /// without a recorded write ends the search: another workgroup, or the scenario, wrote it.
    pub fn last_write_before(&self, buffer: ResourceId, offset: u32, pass: PassId) -> Option<StepLane> {
        for pass in (0..pass.min(self.end()).0).rev().map(PassId) {
            let steps = self.pass_steps(pass);
            let last = steps.clone().next_back().map(|last| self.step(StepIndex::new(last)));
            let writer = last.and_then(|last| {
                self.memory(Region::Buffer(buffer), last.wave_id, StepIndex::new(steps.end)).last_write(offset)
            });
            let byte = |pass| self.contents(buffer, pass).get(offset as usize..).map(|rest| &rest[..rest.len().min(4)]);
            if writer.is_some() || byte(pass) != byte(pass.following()) {
                return writer;
            }
        }
        None
    }

    pub fn last_write(&self, buffer: ResourceId, offset: u32) -> Option<StepLane> {
        self.last_write_before(buffer, offset, self.end())
    }

    pub fn at_start(&self, region: Region, pass: PassId) -> Memory<'_> {
        Memory { trace: self, region, pass, writes: None, pages: RefCell::default() }
    }

    /// A place as a pass finds it.
    pub(super) fn found(&self, region: Region, pass: PassId, offset: u32, scalar: Scalar) -> Option<Reading> {
        let number = match region {
            Region::Buffer(buffer) => Some(scalar.read(self.contents(buffer, pass), offset as usize)),
            Region::Shared(variable) => self.debug_info(pass).starts_as_zeros(variable).then(|| scalar.with(0)),
        };
        number.map(|number| Reading { number, defined: true })
    }

    fn timeline(&self, region: Region, wave: WaveId) -> Arc<Timeline> {
        let own = &self.steps.waves[wave];
        let key = (region, own.pass, if matches!(region, Region::Shared(_)) { own.workgroup } else { 0 });
        let all = || self.timelines.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = all().get(&key).cloned();
        known.unwrap_or_else(|| {
            let timeline = Arc::new(Timeline::new(self, region, wave));
            all().entry(key).or_insert(timeline).clone()
        })
    }

    /// Builds every index now, on all cores, so that no later question has to wait for one.
    pub fn index(&self) {
        let waves = &self.steps.waves;
        let firsts = (0..waves.len()).filter(|&wave| wave == 0 || !waves[wave].with_workgroup(&waves[wave - 1]));
        let regions = |wave: usize| {
            let (pass, first_of_pass) = (waves[wave].pass, wave == 0 || waves[wave - 1].pass != waves[wave].pass);
            let all = self.debug_info(pass).variables().filter_map(move |(variable, _)| self.region(pass, variable));
            all.filter(move |region| first_of_pass || matches!(region, Region::Shared(_)))
                .map(move |region| (region, WaveId::new(wave)))
        };
        let wanted: Vec<(Region, WaveId)> = firsts.flat_map(regions).collect();
        self.paths();
        wanted.into_par_iter().for_each(|(region, wave)| _ = self.timeline(region, wave));
    }
}
