//! The trace on show, and the place in it.

use lanescope_core::scenario::PassId;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::bars::Bars;
use super::document::map_line;
use crate::run::CheckedRun;
use lanescope_core::analysis::{Origins, Spot};
use lanescope_core::base::error::Result;
use lanescope_core::scenario::Scenario;
use lanescope_core::scenario::edit::Controls;
use lanescope_core::trace::{Finding, Step, StepIndex, Trace, WaveId};
use lanescope_core::values::lanes::{Lane, LaneMask};

pub struct Shown {
    pub trace: Arc<Trace>,
    /// A saved trace has none.
    pub scenario: Option<Arc<Scenario>>,
    pub controls: Controls,
    /// The steps that stepping goes through: those of one wave or one workgroup, in every pass.
    pub track: Arc<[StepIndex]>,
    /// In `track`.
    pub position: usize,
    pub selection: Option<(Spot, Origins)>,
    /// The trace's own, then those of a simulation beside it.
    pub findings: Vec<Finding>,
    pub chosen_finding: Option<usize>,
    /// The recorded moments of every finding.
    pub moments: Vec<(usize, StepIndex, LaneMask)>,
    /// What the check has made of each wave size so far.
    pub sizes: BTreeMap<u32, Result<CheckedRun>>,
    /// The other sizes are still to come. A later run ends the check.
    pub checking: bool,
    pub bars: RefCell<Bars>,
}

impl Shown {
    pub fn new(trace: Arc<Trace>, scenario: Option<Arc<Scenario>>, follow_wave: bool) -> Self {
        let (controls, findings) = (Controls::of(&trace.about.text), trace.findings.clone());
        let moments = findings.iter().enumerate().flat_map(|(index, finding)| {
            finding.witnesses.iter().filter_map(move |witness| Some((index, witness.moment?)))
        });
        let moments = moments.filter_map(|(index, moment)| Some((index, trace.find(&moment)?, moment.lanes))).collect();
        let mut shown = Self {
            trace,
            scenario,
            controls,
            track: Arc::default(),
            position: 0,
            selection: None,
            findings,
            chosen_finding: None,
            moments,
            sizes: BTreeMap::new(),
            checking: true,
            bars: RefCell::default(),
        };
        shown.trace.last_step().into_iter().for_each(|_| shown.go(StepIndex(0), follow_wave));
        shown
    }

    pub fn step(&self) -> Option<Step<'_>> {
        self.track.get(self.position).map(|&index| self.trace.step(index))
    }

    /// Fails for a size at which a kernel cannot run at all.
    pub fn check_wave_size(&self, wave_size: u32) -> Result<()> {
        self.scenario.as_ref().map_or(Ok(()), |scenario| scenario.check_wave_size(wave_size))
    }

    pub fn checked(&self, wave_size: u32) -> Option<&CheckedRun> {
        self.sizes.get(&wave_size)?.as_ref().ok()
    }

    pub fn go(&mut self, step: StepIndex, follow_wave: bool) {
        if self.track.binary_search(&step).is_err() {
            self.lay_track(self.trace.step(step).wave_id, follow_wave);
        }
        self.position = self.track.partition_point(|&own| own < step);
    }

    /// In each pass, the track takes the wave of the same workgroup and number, or the nearest that there is.
    pub fn lay_track(&mut self, wave: WaveId, follow_wave: bool) {
        let (trace, own) = (&self.trace, &self.trace.steps.waves[wave]);
        let waves: Vec<WaveId> =
            (0..trace.steps.waves.len()).map(WaveId::new).filter(|&id| !trace.wave_steps(id).is_empty()).collect();
        let distance = |&&id: &&WaveId| {
            (trace.steps.waves[id].workgroup.abs_diff(own.workgroup), trace.steps.waves[id].number.abs_diff(own.number))
        };
        let nearest = waves
            .chunk_by(|&a, &b| trace.steps.waves[a].pass == trace.steps.waves[b].pass)
            .filter_map(|pass| pass.iter().min_by_key(distance));
        let followed = nearest.flat_map(|&id| trace.siblings(id).filter(move |&other| other == id || !follow_wave));
        self.track = trace.steps_of(&followed.collect::<Vec<_>>());
    }

    /// The lanes that the chosen finding involves at a step.
    pub fn marked(&self, step: StepIndex) -> LaneMask {
        let chosen =
            self.moments.iter().filter(|(finding, own, _)| Some(*finding) == self.chosen_finding && *own == step);
        chosen.fold(LaneMask::NONE, |all, (.., lanes)| all | *lanes)
    }

    /// The step of another run that is at the same place in the source, for the same thread, the same time round.
    pub fn counterpart(&self, other: &Trace) -> Option<StepIndex> {
        let step = self.step()?;
        let (pass, name) = (step.wave.pass.min(PassId::new(other.passes.len() - 1)), &step.file().name);
        let line = other
            .source(name)
            .map_or(step.site.at.line, |file| map_line(&step.file().text, &file.text, step.site.at.line));
        let thread = step.wave.thread(step.active.lowest().unwrap_or(Lane(0)))? as u16;
        let waves = other
            .steps
            .waves
            .iter()
            .zip((0..).map(WaveId))
            .filter(|(wave, id)| wave.pass == pass && !other.wave_steps(*id).is_empty());
        let (_, wave) = waves
            .min_by_key(|(wave, _)| (wave.workgroup.abs_diff(step.wave.workgroup), !wave.threads.contains(&thread)))?;
        let debug_info = other.debug_info(pass);
        let sites = (0..)
            .map(lanescope_core::kernel::SiteId)
            .zip(&debug_info.sites)
            .filter(|(id, site)| debug_info.files[site.at.file].name == *name && !other.runs(wave, *id).is_empty());
        let (site, _) = sites.min_by_key(|(id, site)| {
            (
                site.at.line.abs_diff(line),
                site.kind.name() != step.site.kind.name(),
                debug_info.site_name(site) != step.name(),
                id.0.abs_diff(step.site_id.0),
            )
        })?;
        let (nth, runs) = (
            self.trace.runs(step.wave_id, step.site_id).partition_point(|&run| run < step.index),
            other.runs(wave, site),
        );
        runs.get(nth).or(runs.last()).copied()
    }
}
