//! Chooses the steps that a picture covers. They all belong to one wave.

use lanescope_core::base::error::{Result, bail};
use lanescope_core::kernel::SiteKind;
use lanescope_core::trace::{Step, StepIndex, Trace};

use super::picture::Picture;

const MAX_STEPS: usize = 500;

/// The step that a scenario's `picture` names: the last run of its line, in the first wave that runs that line.
pub fn opening_step(trace: &Trace) -> Option<StepIndex> {
    let highlight = trace.about.guide.picture.highlight.as_ref()?;
    let is_on_line = |step: &Step| step.site.at.line == highlight.line && step.file().name == highlight.file;
    let wave = trace.all_steps().find(is_on_line)?.wave_id;
    let mut latest_first = trace.wave_steps(wave).iter().rev().map(|&index| trace.step(index)).filter(is_on_line);

    // A branch or a return says less than whatever else the line does.
    let is_control_flow =
        |step: &Step| matches!(step.site.kind, SiteKind::Branch | SiteKind::Switch | SiteKind::Return);
    let step = latest_first.clone().find(|step| !is_control_flow(step)).or_else(|| latest_first.next())?;
    Some(step.index)
}

/// The steps that a picture covers, of which there is at least one. A still picture shows the last.
///
/// `--step` and `--steps` choose the wave and where the steps end. With neither, they end at the scenario's opening
/// step, or else with the first wave. Unless `--steps` says where they start, there are up to `default_count`.
pub fn covered_steps<'t>(picture: &Picture, trace: &'t Trace, default_count: usize) -> Result<&'t [StepIndex]> {
    let last = match (picture.step, picture.steps) {
        (Some(step), _) => Some(StepIndex(step)),
        (None, Some(_)) => None,
        (None, None) => opening_step(trace),
    };
    let first = StepIndex(picture.steps.map_or(0, |span| span.start));
    let mut steps = trace.wave_steps(trace.step(last.unwrap_or(first)).wave_id);

    if let Some(last) = last {
        steps = &steps[..steps.partition_point(|&step| step <= last)];
    }
    if let Some(span) = picture.steps {
        steps = &steps[..steps.partition_point(|&step| step < StepIndex(span.end))];
        steps = &steps[steps.partition_point(|&step| step < first)..];
    } else {
        steps = &steps[steps.len().saturating_sub(default_count)..];
    }

    if steps.is_empty() {
        bail!("the step that --step names comes before those of --steps");
    }
    if steps.len() > MAX_STEPS {
        bail!("{} steps are more than the {MAX_STEPS} that a picture holds", steps.len());
    }
    Ok(steps)
}
