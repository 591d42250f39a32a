//! What every observer is given with each event: the pass, the running workgroup, and a way to report a finding.

use super::events::{BarrierArrival, WaveStep};
use super::regions::Regions;
use crate::analysis::findings::{Description, FindingKey, Findings, witness};
use crate::analysis::leads::Leads;
use crate::kernel::{DebugInfo, Kernel, Location, VariableId};
use crate::scenario::{Dispatch, Pass, PassId};
use crate::trace::{FindingKind, Moment, Witness};
use crate::values::lanes::LaneMask;

/// What a finding calls a variable that has no name.
pub const UNNAMED: &str = "a variable";

/// What is known about a pass before it runs.
pub struct PassInfo<'a> {
    pub debug_info: &'a DebugInfo,
    pub regions: Regions,
    pub id: PassId,
    pub pass: &'a Pass,
    pub kernel: &'a Kernel,
    /// For each variable, the length of its runtime array.
    tail_lens: Vec<u32>,
}

impl<'a> PassInfo<'a> {
    pub fn new(dispatch: &Dispatch<'a>) -> Self {
        let kernel = dispatch.kernel();
        let pass = dispatch.pass();

        let mut tail_lens = Vec::new();
        for (id, variable) in kernel.debug_info.variables() {
            let size = pass.resource(id).map_or(0, |buffer| dispatch.contents[buffer.index()].len());
            tail_lens.push(variable.layout.runtime_array_len(size));
        }

        Self {
            debug_info: &kernel.debug_info,
            regions: Regions::new(dispatch),
            id: dispatch.pass_id,
            pass,
            kernel,
            tail_lens,
        }
    }

    /// The length of the runtime array that a buffer variable ends in.
    #[inline]
    pub fn tail_len(&self, variable: VariableId) -> u32 {
        self.tail_lens[variable.index()]
    }

    /// Whether a kernel reaches a buffer variable through a device address.
    pub fn is_addressed(&self, variable: VariableId) -> bool {
        self.kernel.is_addressed(variable)
    }

    /// A variable's name in the source, or else the name that the compiler gave it. It may still be empty.
    pub fn variable_name(&self, variable: VariableId) -> &'a str {
        let name = &self.debug_info.variables[variable].name;
        if name.is_empty() { &self.kernel.op_names[variable.index()] } else { name }
    }

    /// The same in backquotes, or words that stand in for a name.
    pub fn quoted_name(&self, variable: VariableId) -> String {
        let name = self.variable_name(variable);
        if name.is_empty() { UNNAMED.into() } else { format!("`{name}`") }
    }

    /// Names a step so that it can be found in a trace.
    pub fn moment(&self, workgroup: &WorkgroupInfo, step: WaveStep) -> Moment {
        Moment {
            pass: self.id,
            workgroup: workgroup.index,
            wave: workgroup.wave_number(step.wave),
            nth: step.nth,
            lanes: step.active,
        }
    }
}

/// A running workgroup.
#[derive(Default)]
pub struct WorkgroupInfo {
    /// Its position in the pass, counted along x, then y, then z.
    pub index: u32,
    pub waves: Vec<WaveInfo>,
    /// How many workgroup barriers it has passed.
    pub barriers_passed: u32,
}

impl WorkgroupInfo {
    /// The device's number for the wave at a position. A race may name a wave of another workgroup that had more waves
    /// than this one; its position then stands in for the number.
    fn wave_number(&self, position: usize) -> u32 {
        self.waves.get(position).map_or(position as u32, |wave| wave.number)
    }
}

/// A wave of a running workgroup.
pub struct WaveInfo {
    /// Its number in the workgroup, as the device gives it.
    pub number: u32,
    /// The lanes that hold a thread.
    pub lanes: LaneMask,
    /// The workgroup barrier at which it is waiting.
    pub waiting: Option<BarrierArrival>,
    /// How many steps it had taken when it last passed one.
    pub steps_at_barrier: u32,
}

/// The surroundings of an event.
pub struct Context<'c> {
    pub pass: &'c PassInfo<'c>,
    pub workgroup: &'c WorkgroupInfo,
    findings: &'c mut Findings,
}

impl<'c> Context<'c> {
    #[inline]
    pub fn new(pass: &'c PassInfo<'c>, workgroup: &'c WorkgroupInfo, findings: &'c mut Findings) -> Self {
        Self { pass, workgroup, findings }
    }

    /// The key for a finding in this kernel that involves two lines, or one line twice.
    pub(in crate::analysis) fn key(&self, kind: FindingKind, locations: [Location; 2]) -> FindingKey {
        FindingKey { kind, kernel: self.pass.pass.kernel, subject: None, locations, is_benign: false }
    }

    /// Whether this pass has had a finding.
    pub(in crate::analysis) fn has_reported(&self, key: &FindingKey) -> bool {
        self.findings.contains_in_pass(key, self.pass.id)
    }

    pub(in crate::analysis) fn has_reported_in_other_kernel(&self, kind: FindingKind) -> bool {
        self.findings.keys().any(|key| key.kind == kind && key.kernel != self.pass.pass.kernel)
    }

    /// Reports a finding. A repeat is only counted, so `describe` runs once for each key in a pass, and may be slow.
    pub(in crate::analysis) fn report(&mut self, key: FindingKey, describe: impl FnOnce(&Self) -> Description) {
        if !self.findings.count_repeat(&key, self.pass.id) {
            let description = describe(self);
            self.findings.add(key, description);
            self.findings.add_pass(&key, self.pass.id);
        }
    }

    pub(in crate::analysis) fn leads(&mut self) -> &mut Leads {
        &mut self.findings.leads
    }

    /// Notes that the runtime array of a buffer variable would need `size` bytes for an access to be in bounds.
    pub(in crate::analysis) fn report_needed_size(&mut self, variable: VariableId, size: u64) {
        if let Some(buffer) = self.pass.pass.resource(variable) {
            self.findings.add_needed_size(buffer, size);
        }
    }

    /// Names a step of the running workgroup so that it can be found in a trace.
    pub fn moment(&self, step: WaveStep) -> Moment {
        self.pass.moment(self.workgroup, step)
    }

    /// Names the lanes of a moment: "lane 3 of wave 1". Workgroup 0, which is recorded by default, goes without saying.
    pub fn name_lanes(&self, moment: &Moment) -> String {
        if moment.workgroup == 0 { lanes_of_wave(moment) } else { self.name_lanes_and_workgroup(moment) }
    }

    /// Names the lanes of a moment in full: "lane 3 of wave 1 in workgroup 0".
    pub fn name_lanes_and_workgroup(&self, moment: &Moment) -> String {
        format!("{} in workgroup {}", lanes_of_wave(moment), self.pass.pass.workgroup_name(moment.workgroup))
    }

    /// A witness that says what the lanes of a step do. The verb is given in its plain form, and is made to agree with
    /// the lanes: "wait" and "here" give "lanes 0-3 of wave 1 wait here", or "lane 0 of wave 1 waits here".
    pub fn witness(&self, location: Location, step: WaveStep, verb: &str, rest: &str) -> Witness {
        let ending = match step.active.count() {
            1 if verb.ends_with(['s', 'h']) => "es",
            1 => "s",
            _ => "",
        };
        let moment = self.moment(step);
        let label = format!("{} {verb}{ending} {rest}", self.name_lanes(&moment));
        witness(self.pass.debug_info, location, label, Some(moment))
    }
}

fn lanes_of_wave(moment: &Moment) -> String {
    format!("{} of wave {}", moment.lanes.in_words(), moment.wave)
}
