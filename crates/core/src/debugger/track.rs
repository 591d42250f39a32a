//! Chooses the steps that stepping goes through.
//!
//! A trace interleaves the steps of many waves. The debugger follows only one wave, or one workgroup, through every
//! pass. The steps of those waves, in the trace's order, are the *track*.

use std::sync::Arc;

use crate::trace::{StepIndex, Trace, Wave, WaveId};

/// Which waves are on the track.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Follow {
    #[default]
    Wave,
    Workgroup,
}

/// The track that goes through the wave `chosen`.
///
/// Passes can differ in size, so each pass contributes the wave with the same workgroup and number as `chosen`, or
/// else the nearest one that made any step.
pub(super) fn track_through(trace: &Trace, chosen: WaveId, follow: Follow) -> Arc<[StepIndex]> {
    let waves = &trace.steps.waves;
    let candidates: Vec<WaveId> =
        (0..waves.len()).map(WaveId::new).filter(|&id| !trace.wave_steps(id).is_empty()).collect();

    let mut followed = Vec::new();
    for pass in candidates.chunk_by(|&a, &b| waves[a].pass == waves[b].pass) {
        let Some(&nearest) = pass.iter().min_by_key(|&&id| Distance::between(&waves[id], &waves[chosen])) else {
            continue;
        };
        match follow {
            Follow::Wave => followed.push(nearest),
            Follow::Workgroup => followed.extend(trace.workgroup_waves(nearest)),
        }
    }
    trace.steps_of(&followed)
}

/// How far apart two waves are in a dispatch. The workgroups count first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Distance {
    workgroups: u32,
    waves: u32,
}

impl Distance {
    fn between(a: &Wave, b: &Wave) -> Self {
        Self { workgroups: a.workgroup.abs_diff(b.workgroup), waves: a.number.abs_diff(b.number) }
    }
}
