//! Finds the step in the second trace that corresponds to a lane's step in the first, and tells whether they agree.

use std::collections::HashMap;

use crate::kernel::{Column, DebugInfo, Site, SiteId};
use crate::scenario::PassId;
use crate::trace::{Step, Trace, Wave, WaveId};
use crate::values::lanes::Lane;

/// One step of one thread.
#[derive(Clone, Copy)]
pub struct ThreadStep<'t> {
    pub step: Step<'t>,
    pub lane: Lane,
}

/// What the twin of a thread does next.
pub enum Twin<'t> {
    /// The second trace did not record that thread.
    Missing,
    Ended,
    At(ThreadStep<'t>),
}

/// What a thread has in common with its twin.
#[derive(PartialEq, Eq, Hash)]
struct ThreadKey {
    pass: PassId,
    workgroup: u32,
    thread: u32,
}

impl ThreadKey {
    fn of(wave: &Wave, lane: Lane) -> Option<Self> {
        Some(Self { pass: wave.pass, workgroup: wave.workgroup, thread: wave.thread(lane)? })
    }
}

/// How far a thread of the second trace has been followed.
#[derive(Clone, Copy)]
struct Cursor {
    wave: WaveId,
    lane: Lane,
    /// A position among the steps of the wave.
    next: usize,
}

/// Steps through the threads of the second trace, while the caller goes through the steps of the first.
pub struct Twins<'t> {
    second: &'t Trace,
    /// For each wave of the first trace and each of its lanes, the cursor of the twin.
    cursors: Vec<Vec<Option<Cursor>>>,
}

impl<'t> Twins<'t> {
    pub fn new(first: &Trace, second: &'t Trace) -> Self {
        let mut starts = HashMap::new();
        for (position, wave) in second.steps.waves.iter().enumerate() {
            for lane in wave.lanes.lanes() {
                if let Some(key) = ThreadKey::of(wave, lane) {
                    starts.insert(key, Cursor { wave: WaveId::new(position), lane, next: 0 });
                }
            }
        }

        let mut cursors = Vec::new();
        for wave in &first.steps.waves {
            let start_of_twin = |lane| starts.get(&ThreadKey::of(wave, Lane(lane))?).copied();
            cursors.push((0..first.machine.wave_size).map(start_of_twin).collect());
        }
        Self { second, cursors }
    }

    /// Moves the twin of a lane of the first trace on by one step.
    pub fn advance(&mut self, wave: WaveId, lane: Lane) -> Twin<'t> {
        let Some(cursor) = &mut self.cursors[wave.index()][lane.index()] else {
            return Twin::Missing;
        };
        let steps = self.second.wave_steps(cursor.wave);
        while let Some(&index) = steps.get(cursor.next) {
            cursor.next += 1;
            let step = self.second.step(index);
            if step.active.has(cursor.lane) {
                return Twin::At(ThreadStep { step, lane: cursor.lane });
            }
        }
        Twin::Ended
    }
}

/// Tells whether the twins of one step's lanes do the same as that step. They are nearly always at one site, so it
/// remembers its last answer.
pub struct SiteMatcher<'s> {
    step: &'s Step<'s>,
    last_site: Option<SiteId>,
    last_answer: bool,
}

impl<'s> SiteMatcher<'s> {
    pub fn new(step: &'s Step<'s>) -> Self {
        Self { step, last_site: None, last_answer: false }
    }

    pub fn matches(&mut self, twin: &Step) -> bool {
        if self.last_site != Some(twin.site_id) {
            self.last_site = Some(twin.site_id);
            self.last_answer = do_the_same([self.step.debug_info, twin.debug_info], [self.step.site, twin.site]);
        }
        self.last_answer
    }
}

/// Whether two kernels have the same sites and loops, whatever lines those are on.
pub fn have_same_sites(first: &DebugInfo, second: &DebugInfo) -> bool {
    first.sites.len() == second.sites.len()
        && first.loops.iter().map(|one| &one.sites).eq(second.loops.iter().map(|other| &other.sites))
        && first.sites.iter().zip(&second.sites).all(|(one, other)| do_the_same([first, second], [one, other]))
}

/// Whether two sites, one of each kernel, are of one kind, have one name, and record values of the same sizes.
fn do_the_same(kernels: [&DebugInfo; 2], [first, second]: [&Site; 2]) -> bool {
    let shape = |column: &Column| (column.role, column.layout.words());
    first.kind.name() == second.kind.name()
        && access_the_same(kernels, [first, second])
        && kernels[0].site_name(first) == kernels[1].site_name(second)
        && first.columns.iter().map(shape).eq(second.columns.iter().map(shape))
}

/// Returns false if both sites access a variable, and they differ in its name or in the path into it.
fn access_the_same(kernels: [&DebugInfo; 2], [first, second]: [&Site; 2]) -> bool {
    let Some(first_access) = first.kind.access() else { return true };
    let Some(second_access) = second.kind.access() else { return true };
    let first_name = &kernels[0].variables[first_access.variable].name;
    let second_name = &kernels[1].variables[second_access.variable].name;
    first_name == second_name && first_access.path == second_access.path
}

/// The position of the first column in which a thread and its twin differ. Their steps must do the same. An undefined
/// value matches any other.
pub fn differing_column(first: &ThreadStep, second: &ThreadStep, tolerance: f64) -> Option<usize> {
    let mut columns = first.step.site.columns.iter().zip(&second.step.site.columns);
    columns.position(|(first_column, second_column)| {
        // Equal words are by far the most common case, and need no decoding.
        let has_equal_words = (0..first_column.layout.words()).all(|nth| {
            first.step.word(first_column.word + nth, first.lane)
                == second.step.word(second_column.word + nth, second.lane)
        });
        if has_equal_words {
            return false;
        }
        let first_readings = first.step.readings(first_column, first.lane);
        let second_readings = second.step.readings(second_column, second.lane);
        let mut pairs = first_readings.iter().zip(&second_readings);
        pairs.any(|(one, other)| one.defined && other.defined && !one.number.matches(other.number, tolerance))
    })
}
