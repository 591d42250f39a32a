//! Chooses the steps that a picture covers. They all belong to one wave.

use lanescope_core::base::error::{Error, Result, bail, counted};
use lanescope_core::kernel::SiteKind;
use lanescope_core::scenario::{FoundLines, Highlight};
use lanescope_core::trace::{Step, StepIndex, Trace, WaveId};

use super::picture::Picture;

const MAX_STEPS: usize = 500;

impl Picture {
    /// The step that the options name, by its number or by where it is. Without a line of its own, a picture has that
    /// of the scenario's `picture`. It is `None` if nothing names a step.
    pub fn named_step(&self, trace: &Trace) -> Result<Option<StepIndex>> {
        if let Some(step) = self.step {
            return Ok(Some(StepIndex(step)));
        }
        let is_chosen = self.line.is_some() || [self.pass, self.in_workgroup, self.wave, self.turn] != [None; 4];
        if self.steps.is_some() && !is_chosen {
            return Ok(None);
        }
        let waves = self.chosen_waves(trace)?;
        if let Some(query) = &self.line {
            let files = trace.kernels.iter().flat_map(|kernel| &kernel.files);
            let Some(lines) = query.find(files) else { bail!("no line of the source matches `{query}`") };
            let step = self.step_on(trace, &waves, &lines)?;
            return step
                .map(Some)
                .ok_or_else(|| Error::new(format!("the line `{query}` has no step in this part of the run")));
        }
        if let Some(Highlight { file, line }) = trace.about.guide.picture.highlight.clone()
            && let Some(step) = self.step_on(trace, &waves, &FoundLines { file, lines: vec![line] })?
        {
            return Ok(Some(step));
        }
        if !is_chosen {
            return Ok(None);
        }
        Ok(waves.iter().find_map(|&wave| trace.wave_steps(wave).last().copied()))
    }

    /// The recorded waves that fit `--pass`, `--in-workgroup` and `--wave`, in the order in which they started.
    fn chosen_waves(&self, trace: &Trace) -> Result<Vec<WaveId>> {
        let mut waves: Vec<WaveId> = (0..trace.steps.waves.len()).map(WaveId::new).collect();
        waves.retain(|&id| {
            let wave = &trace.steps.waves[id];
            self.pass.is_none_or(|pass| pass as usize == wave.pass.index())
                && self.in_workgroup.is_none_or(|workgroup| workgroup == wave.workgroup)
                && self.wave.is_none_or(|number| number == wave.number)
        });
        if waves.is_empty() && !trace.is_empty() {
            let error = Error::new("no recorded wave is in that pass and workgroup, and has that number");
            return Err(error.help("they are counted from 0, and --workgroup chooses what is recorded"));
        }
        waves.sort_by_key(|&wave| trace.wave_steps(wave).first().copied());
        Ok(waves)
    }

    /// The step of the chosen run of some lines, in the first of the waves that runs them.
    fn step_on(&self, trace: &Trace, waves: &[WaveId], lines: &FoundLines) -> Result<Option<StepIndex>> {
        let is_on_line = |step: &Step| lines.lines.contains(&step.site.at.line) && step.file().name == lines.file;
        for &wave in waves {
            let steps: Vec<Step> =
                trace.wave_steps(wave).iter().map(|&index| trace.step(index)).filter(is_on_line).collect();
            if steps.is_empty() {
                continue;
            }
            let Some(turn) = self.turn else { return Ok(self.most_telling(&steps)) };
            let is_one_run = |earlier: &Step, later: &Step| {
                earlier.site.at == later.site.at
                    && earlier.site.frame == later.site.frame
                    && earlier.site_id < later.site_id
            };
            let Some(run) = steps.chunk_by(is_one_run).nth(turn as usize - 1) else {
                bail!("there is no turn {turn}: the line runs {}", counted(steps.chunk_by(is_one_run).count(), "time"));
            };
            return Ok(self.most_telling(run));
        }
        Ok(None)
    }

    /// The last step of a line has its result. But a branch or a return says less than whatever else the line does, and
    /// banks are drawn only for an access to memory.
    fn most_telling(&self, steps: &[Step]) -> Option<StepIndex> {
        let is_telling = |step: &&Step| match step.site.kind {
            SiteKind::Load(_) | SiteKind::Store(_) | SiteKind::Atomic(..) => true,
            SiteKind::Branch | SiteKind::Switch | SiteKind::Return => false,
            _ => !self.banks,
        };
        Some(steps.iter().rfind(is_telling).or(steps.last())?.index)
    }
}

/// The steps that a picture covers, of which there is at least one. A still picture shows the last.
///
/// The named step and `--steps` choose the wave and where the steps end. With neither, they end with the first
/// wave. Unless `--steps` says where they start, there are up to `default_count`.
pub fn covered_steps<'t>(picture: &Picture, trace: &'t Trace, default_count: usize) -> Result<&'t [StepIndex]> {
    let last = picture.named_step(trace)?;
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
        bail!("the step that is to be shown comes before those of --steps");
    }
    if steps.len() > MAX_STEPS {
        bail!("{} steps are more than the {MAX_STEPS} that a picture holds", steps.len());
    }
    Ok(steps)
}
