//! The pages of a scenario's guide, and the steps that its notes belong to.

use lanescope_core::kernel::{DebugInfo, Site, SiteId};
use lanescope_core::scenario::Note;
use lanescope_core::trace::{Step, StepIndex, Trace, WaveId};

use crate::app::shown::Shown;

/// A note stays for this many steps after its lines, unless another takes its place.
const NOTE_LIFETIME: usize = 40;
pub const EXERCISE_TITLE: &str = "Something to try";

pub struct Page<'t> {
    pub kind: PageKind,
    pub title: &'t str,
    pub text: &'t str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum PageKind {
    /// What the scenario is about.
    Overview,
    /// The note with this index.
    Note(usize),
    Exercise,
}

/// The pages in reading order.
pub fn pages(trace: &Trace) -> Vec<Page<'_>> {
    let guide = &trace.about.guide;
    let mut pages = vec![Page { kind: PageKind::Overview, title: &trace.about.title, text: &guide.summary }];
    for (index, note) in guide.notes.iter().enumerate() {
        pages.push(Page { kind: PageKind::Note(index), title: &note.title, text: &note.text });
    }
    pages.push(Page { kind: PageKind::Exercise, title: EXERCISE_TITLE, text: &guide.exercise });
    pages.retain(|page| !page.text.is_empty());
    pages
}

/// The note on the current line, or else on one of the last few steps.
pub fn latest_note(shown: &Shown) -> Option<PageKind> {
    let notes = &shown.trace.about.guide.notes;
    shown.session.history().take(NOTE_LIFETIME).find_map(|index| {
        let step = shown.trace.step(index);
        notes.iter().position(|note| is_about(note, step.debug_info, step.site)).map(PageKind::Note)
    })
}

fn is_about(note: &Note, debug_info: &DebugInfo, site: &Site) -> bool {
    note.lines.contains(&site.at.line) && note.file == debug_info.files[site.at.file].name
}

/// The step to show with a note: where its line has run for the first time, if possible in the same wave as `current`.
pub fn step_of_note(trace: &Trace, note: &Note, current: &Step) -> Option<StepIndex> {
    let mut waves: Vec<WaveId> = (0..trace.steps.waves.len()).map(WaveId::new).collect();
    waves.sort_by_key(|&id| {
        let wave = &trace.steps.waves[id];
        (wave.workgroup != current.wave.workgroup, wave.number != current.wave.number)
    });
    let first = trace.step(waves.into_iter().find_map(|wave| first_run(trace, note, wave))?);

    // A line makes several steps, and its last has the result.
    let mut last = first;
    for &index in &trace.wave_steps(first.wave_id)[trace.count_steps_until(first.wave_id, first.index)..] {
        let next = trace.step(index);
        if next.site.at != first.site.at || next.site_id <= last.site_id {
            break;
        }
        last = next;
    }
    Some(last.index)
}

fn first_run(trace: &Trace, note: &Note, wave: WaveId) -> Option<StepIndex> {
    let debug_info = trace.debug_info(trace.steps.waves[wave].pass);
    let sites = (0..debug_info.sites.len()).map(SiteId::new);
    let on_its_lines = sites.filter(|&site| is_about(note, debug_info, &debug_info.sites[site]));
    on_its_lines.filter_map(|site| trace.runs(wave, site).first().copied()).min()
}
