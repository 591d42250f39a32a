//! Finds "the same place" in another wave, or in another run of a kernel that may have been edited since.
//!
//! The same place is the same site in the same iteration. If the current step is the third time that its wave ran a
//! shuffle, then its counterpart is the third time that the other wave ran that shuffle.

use crate::kernel::SiteId;
use crate::scenario::PassId;
use crate::trace::{Step, StepIndex, Trace, WaveId};
use crate::values::lanes::Lane;

/// Says where a line went in an edit. It takes the text before, the text after, and the line's number before.
pub type MapLine = fn(&str, &str, u32) -> u32;

/// The counterpart of a step in another wave of the same pass.
///
/// If that wave never ran the site, it is the step by which that wave had made as many steps as this one.
pub(super) fn in_other_wave(trace: &Trace, step: &Step, wave: WaveId) -> Option<StepIndex> {
    if let Some(run) = nth_or_last(trace.runs(wave, step.site_id), earlier_runs(trace, step)) {
        return Some(run);
    }
    let earlier_steps = trace.count_steps_until(step.wave_id, step.index) - 1;
    nth_or_last(trace.wave_steps(wave), earlier_steps)
}

/// The counterpart in the trace `other` of a step of `trace`, for the thread in the step's first active lane.
pub(super) fn in_other_trace(trace: &Trace, step: &Step, other: &Trace, map_line: MapLine) -> Option<StepIndex> {
    let last_pass = PassId::new(other.passes.len() - 1);
    let pass = step.wave.pass.min(last_pass);
    let wave = nearest_wave(step, other, pass)?;

    let line = match other.source_file(&step.file().name) {
        Some(edited) => map_line(&step.file().text, &edited.text, step.site.at.line),
        None => step.site.at.line,
    };
    let site = nearest_site(step, line, other, wave)?;
    nth_or_last(other.runs(wave, site), earlier_runs(trace, step))
}

/// How many times the wave of a step had run its site before.
fn earlier_runs(trace: &Trace, step: &Step) -> usize {
    trace.runs(step.wave_id, step.site_id).partition_point(|&run| run < step.index)
}

fn nth_or_last(steps: &[StepIndex], nth: usize) -> Option<StepIndex> {
    steps.get(nth).or(steps.last()).copied()
}

/// The wave of a pass of `other` that is in the workgroup nearest to the step's, and if possible holds its thread.
/// That need not be the wave of the same number, since the wave size may have changed.
fn nearest_wave(step: &Step, other: &Trace, pass: PassId) -> Option<WaveId> {
    let lane = step.active.lowest().unwrap_or(Lane(0));
    let thread = step.wave.thread(lane)? as u16;

    let waves = &other.steps.waves;
    let candidates = (0..waves.len()).map(WaveId::new);
    candidates.filter(|&id| waves[id].pass == pass && !other.wave_steps(id).is_empty()).min_by_key(|&id| {
        let lacks_thread = !waves[id].threads.contains(&thread);
        (waves[id].workgroup.abs_diff(step.wave.workgroup), lacks_thread)
    })
}

/// How unlike a step's site another site is. The fields count in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Mismatch {
    lines_apart: u32,
    kind_differs: bool,
    name_differs: bool,
    sites_apart: usize,
}

/// Of the sites in the step's file that `wave` ran, the one that is most like the step's, which is now on `line`.
fn nearest_site(step: &Step, line: u32, other: &Trace, wave: WaveId) -> Option<SiteId> {
    let debug_info = other.debug_info(other.steps.waves[wave].pass);
    let name = step.name();

    let candidates = (0..debug_info.sites.len()).map(SiteId::new).filter(|&id| {
        let file = &debug_info.files[debug_info.sites[id].at.file];
        file.name == step.file().name && !other.runs(wave, id).is_empty()
    });
    candidates.min_by_key(|&id| {
        let site = &debug_info.sites[id];
        Mismatch {
            lines_apart: site.at.line.abs_diff(line),
            kind_differs: std::mem::discriminant(&site.kind) != std::mem::discriminant(&step.site.kind),
            name_differs: debug_info.site_name(site) != name,
            sites_apart: id.index().abs_diff(step.site_id.index()),
        }
    })
}
