//! Converts the description of a run, and its waves.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use super::kernel::store_outline;
use super::scenario::store_buffer;
use super::types::Layouts;
use super::{load_all, store_all, stored};
use crate::base::named::Named;
use crate::scenario::PassId;
use crate::trace::timeline::TimelineCache;
use crate::trace::{EngineKind, Explanation, LaneOrder, Machine, Steps, Trace, Wave};
use crate::values::lanes::LaneMask;

convert_enum! {
    stored::EngineKind = EngineKind;
    stored::EngineKind::Gpu = EngineKind::Gpu,
    stored::EngineKind::Sim = EngineKind::Sim,
}

impl From<&Trace> for stored::Trace {
    fn from(trace: &Trace) -> Self {
        let mut layouts = Layouts::default();
        Self {
            about: stored::About::from(&trace.about),
            machine: stored::Machine::from(&trace.machine),
            kernels: trace.kernels.iter().map(|debug_info| store_outline(debug_info, &mut layouts)).collect(),
            buffers: trace.resources.iter().map(|buffer| store_buffer(buffer, &mut layouts)).collect(),
            passes: store_all(&trace.passes),
            verdict: stored::Verdict::from(&trace.verdict),
            findings: store_all(&trace.findings),
            allowed: store_all(&trace.allowed),
            headers: store_all(&trace.headers),
            explanation: trace.explanation.as_ref().map(stored::Explanation::from),
            cut: trace.cut.clone(),
            stand_in_reasons: trace.fallback_reasons.clone(),
        }
    }
}

/// The steps and the contents of the buffers are left empty, since they have sections of their own.
impl From<stored::Trace> for Trace {
    fn from(trace: stored::Trace) -> Self {
        Self {
            about: trace.about.into(),
            machine: trace.machine.into(),
            kernels: trace.kernels.into_iter().map(|debug_info| Arc::new(debug_info.into())).collect(),
            resources: load_all(trace.buffers),
            passes: load_all(trace.passes),
            verdict: trace.verdict.into(),
            findings: load_all(trace.findings),
            allowed: load_all(trace.allowed),
            headers: load_all(trace.headers),
            explanation: trace.explanation.map(Explanation::from),
            needed_sizes: BTreeMap::new(),
            cut: trace.cut,
            fallback_reasons: trace.stand_in_reasons,
            steps: Steps::default(),
            history: Vec::new(),
            scopes: OnceLock::new(),
            step_lists: OnceLock::new(),
            timelines: TimelineCache::default(),
        }
    }
}

impl From<&Machine> for stored::Machine {
    fn from(machine: &Machine) -> Self {
        Self {
            engine: machine.engine.into(),
            device: machine.device.clone(),
            wave_size: machine.wave_size,
            live_lanes: machine.live_lanes,
            lane_order: machine.lane_order.map(|order| order.to_string()),
            schedule: machine.schedule.map(|schedule| schedule.to_string()),
        }
    }
}

impl From<stored::Machine> for Machine {
    fn from(machine: stored::Machine) -> Self {
        Self {
            engine: machine.engine.into(),
            device: machine.device,
            wave_size: machine.wave_size,
            live_lanes: machine.live_lanes,
            lane_order: load_setting(machine.lane_order, LaneOrder::from_name),
            schedule: load_setting(machine.schedule, |name| name.parse().ok()),
        }
    }
}

/// The steps can be shown without knowing how the simulator was set, so an unknown name does not refuse the file.
fn load_setting<T>(name: Option<String>, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
    let name = name?;
    let setting = parse(&name);
    if setting.is_none() {
        log::warn!("ignoring the trace's unknown simulator setting {name:?}");
    }
    setting
}

impl From<&Wave> for stored::Wave {
    fn from(wave: &Wave) -> Self {
        Self {
            pass: wave.pass.0,
            workgroup: wave.workgroup,
            number: wave.number,
            lanes: wave.lanes.0,
            threads: wave.threads.clone(),
        }
    }
}

impl From<stored::Wave> for Wave {
    fn from(wave: stored::Wave) -> Self {
        Self {
            pass: PassId(wave.pass),
            workgroup: wave.workgroup,
            number: wave.number,
            lanes: LaneMask(wave.lanes),
            threads: wave.threads,
        }
    }
}
