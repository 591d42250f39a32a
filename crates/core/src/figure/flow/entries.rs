//! Groups the steps of the current wave into entries, and walks over those that get a row.
//!
//! A *position* is an index into the wave's own steps, where a [`StepIndex`] counts the steps of all waves. Entries are
//! found on demand around a position, so the time for a frame does not grow with the length of the trace.

use std::ops::Range;

use super::masks::MaskColumn;
use super::minor::MinorSteps;
use crate::figure::fold::Fold;
use crate::figure::scene::Scene;
use crate::kernel::{DependencyKind, Role, SiteId, SiteKind, WaveOp};
use crate::trace::{Step, StepIndex};

/// The search for the next row gives up after this many hidden entries.
pub const MAX_SKIPPED: usize = 2000;

/// The steps that one row stands for.
#[derive(Clone)]
pub struct Entry<'t> {
    /// The first of the steps.
    pub step: Step<'t>,
    pub kind: EntryKind<'t>,
    pub positions: Range<usize>,
}

#[derive(Clone, Copy)]
pub enum EntryKind<'t> {
    Single,
    /// A step, and the assignment or store after it that only gives its value a name. For example,
    /// `let below = subgroupShuffleUp(sum, 1u)` is two steps with the same values, so they share a row.
    Named {
        by: Step<'t>,
    },
    /// All steps of a loop or a call that the reader has folded.
    Folded(Fold),
}

impl<'t> Entry<'t> {
    /// The step that gives the value its name, if there is one, or else the entry's own step.
    pub fn destination(&self) -> &Step<'t> {
        match &self.kind {
            EntryKind::Named { by } => by,
            EntryKind::Single | EntryKind::Folded(_) => &self.step,
        }
    }

    /// Whether its first step, or the step that names that one's value, passes a test.
    pub fn has_step(&self, test: impl Fn(&Step) -> bool) -> bool {
        test(&self.step) || matches!(&self.kind, EntryKind::Named { by } if test(by))
    }

    pub fn fold(&self) -> Option<Fold> {
        if let EntryKind::Folded(fold) = self.kind { Some(fold) } else { None }
    }

    /// The position just outside the entry. There is none before the wave's first step.
    fn neighbour(&self, direction: Direction) -> Option<usize> {
        match direction {
            Direction::Later => Some(self.positions.end),
            Direction::Earlier => self.positions.start.checked_sub(1),
        }
    }
}

#[derive(Clone, Copy)]
enum Direction {
    Earlier,
    Later,
}

/// The entries of the scene's current wave.
pub struct Entries<'s, 't> {
    scene: &'s Scene<'t>,
    /// The wave's steps, by position.
    steps: &'t [StepIndex],
    minor_steps: MinorSteps,
}

impl<'s, 't> Entries<'s, 't> {
    pub fn new(scene: &'s Scene<'t>) -> Self {
        Self { scene, steps: scene.trace.wave_steps(scene.step.wave_id), minor_steps: MinorSteps::new(&scene.step) }
    }

    /// The position of a step. For a step of another wave, it is that of this wave's next step.
    pub fn position(&self, step: StepIndex) -> usize {
        self.steps.partition_point(|&earlier| earlier < step)
    }

    pub fn current_position(&self) -> usize {
        self.position(self.scene.step.index)
    }

    /// The entries that get a row, from the one that holds `position` on.
    pub fn starting_at(&self, position: usize) -> impl Iterator<Item = Entry<'t>> {
        self.walk(Some(position), Direction::Later)
    }

    /// The entries that get a row and come before the one that holds `position`, latest first.
    pub fn before(&self, position: usize) -> impl Iterator<Item = Entry<'t>> {
        let start = self.entry_at(position).and_then(|entry| entry.neighbour(Direction::Earlier));
        self.walk(start, Direction::Earlier)
    }

    /// The entries that get a row and start within a range of steps.
    pub fn within(&self, steps: Range<StepIndex>) -> impl Iterator<Item = Entry<'t>> {
        self.starting_at(self.position(steps.start)).take_while(move |entry| entry.step.index < steps.end)
    }

    /// The position of the row that is `rows` below the current one, or above it if `rows` is negative. It stops at the
    /// first or the last row.
    pub fn scrolled(&self, rows: i32) -> usize {
        let current = self.current_position();
        let distance = rows.unsigned_abs() as usize;
        let reached = if rows < 0 {
            self.before(current).take(distance).last()
        } else {
            self.starting_at(current).take(distance + 1).last()
        };
        reached.map_or(current, |entry| entry.positions.start)
    }

    fn walk(&self, start: Option<usize>, direction: Direction) -> impl Iterator<Item = Entry<'t>> {
        let mut position = start;
        let next_shown = move || {
            for _ in 0..MAX_SKIPPED {
                let entry = self.entry_at(position?)?;
                position = entry.neighbour(direction);
                if self.gets_row(&entry) {
                    return Some(entry);
                }
            }
            None
        };
        std::iter::from_fn(next_shown).fuse()
    }

    fn gets_row(&self, entry: &Entry) -> bool {
        let scene = self.scene;
        let is_current_or_marked =
            |step: &Step| step.index == scene.step.index || !scene.marked_lanes(step.index).is_empty();
        if entry.fold().is_some() || entry.has_step(is_current_or_marked) {
            return true;
        }
        let is_minor = || self.minor_steps.contains(&entry.step, self.step_at(entry.positions.end).as_ref());
        if !scene.options.flow.lines.is_empty() {
            let step = entry.destination();
            let line = step.site.at.line;
            let is_chosen = scene.options.flow.lines.iter().any(|chosen| chosen.matches(line, step.file().line(line)));
            let is_telling = match step.site.kind {
                SiteKind::Assign(_) | SiteKind::Store(_) => true,
                SiteKind::Call(_) => false,
                _ => !is_minor(),
            };
            return is_chosen && (is_telling || scene.options.every_step);
        }
        if !scene.options.variables.is_empty() {
            return entry.step.wave_op().is_some() || entry.has_step(|step| self.accesses_chosen_variable(step));
        }
        scene.options.every_step || !is_minor()
    }

    fn accesses_chosen_variable(&self, step: &Step) -> bool {
        let Some(access) = step.site.kind.access() else { return false };
        self.scene.options.variables.contains(&step.debug_info.variables[access.variable].name)
    }

    fn step_at(&self, position: usize) -> Option<Step<'t>> {
        self.steps.get(position).map(|&index| self.scene.trace.step(index))
    }

    /// The entry that holds a position, whether or not it gets a row.
    fn entry_at(&self, position: usize) -> Option<Entry<'t>> {
        let step = self.step_at(position)?;
        if let Some(folded) = self.folded_entry(position, &step) {
            return Some(folded);
        }
        // The step may be the second or the first of a named pair.
        if position > 0
            && let Some(named) = self.named_entry(position - 1)
        {
            return Some(named);
        }
        if let Some(named) = self.named_entry(position) {
            return Some(named);
        }
        Some(Entry { step, kind: EntryKind::Single, positions: position..position + 1 })
    }

    /// The entry of the steps at `start` and after it, if the second only names the value of the first.
    fn named_entry(&self, start: usize) -> Option<Entry<'t>> {
        let step = self.step_at(start)?;
        let next = self.step_at(start + 1)?;
        if !only_names(&next, &step) {
            return None;
        }
        Some(Entry { step, kind: EntryKind::Named { by: next }, positions: start..start + 2 })
    }

    /// The entry of the outermost folded loop or call around a step. One that holds the current step stays open.
    fn folded_entry(&self, position: usize, step: &Step) -> Option<Entry<'t>> {
        let folds = &self.scene.options.folds;
        if folds.is_empty() {
            return None;
        }
        for fold in Fold::around(step).into_iter().filter(|fold| folds.contains(fold)) {
            let positions = self.positions_inside(fold, step);
            if positions.contains(&position) && !positions.contains(&self.current_position()) {
                return Some(Entry { step: self.step_at(positions.start)?, kind: EntryKind::Folded(fold), positions });
            }
        }
        None
    }

    /// The unbroken run of positions around a step that lie inside a loop or a call.
    ///
    /// The run may be millions of steps long, so it is not walked. It ends, in each direction, at the nearest step of any
    /// site outside, and a binary search in the steps of each such site finds that.
    fn positions_inside(&self, fold: Fold, step: &Step) -> Range<usize> {
        let inside = fold.sites(step.debug_info);
        let all_sites = (0..step.debug_info.sites.len()).map(SiteId::new);

        let mut positions = 0..self.steps.len();
        for site in all_sites.filter(|site| !inside.contains(site)) {
            let runs = self.scene.trace.runs(step.wave_id, site);
            let (earlier, later) = runs.split_at(runs.partition_point(|&run| run < step.index));
            if let Some(&run) = earlier.last() {
                positions.start = positions.start.max(self.position(run) + 1);
            }
            if let Some(&run) = later.first() {
                positions.end = positions.end.min(self.position(run));
            }
        }
        positions
    }
}

/// Whether `next` does nothing but put the value of `step` into a variable or memory, in the same lanes.
fn only_names(next: &Step, step: &Step) -> bool {
    let kinds_pair_up = matches!(
        (&step.site.kind, &next.site.kind),
        (SiteKind::Wave(_) | SiteKind::Load(_) | SiteKind::Atomic(..), SiteKind::Assign(_))
            | (SiteKind::Wave(_), SiteKind::Store(_))
    );
    let is_copy =
        next.site.dependencies.iter().any(|feed| feed.kind == DependencyKind::Copy && feed.sites == [step.site_id]);
    kinds_pair_up && next.active == step.active && (is_copy || keeps_ballot(next, step))
}

/// Whether `next` takes all the bits that the wave has from a ballot, as `subgroupBallot(odd).x` does in 32 lanes.
fn keeps_ballot(next: &Step, step: &Step) -> bool {
    let is_only_input = matches!(&next.site.dependencies[..], [only] if only.sites == [step.site_id]);
    if step.wave_op() != Some(WaveOp::Ballot) || !is_only_input {
        return false;
    }
    let Some(kept) = MaskColumn::of(next, Role::Value) else { return false };
    (step.wave.lanes & !kept.covered()).is_empty()
        && step.active.lanes().all(|lane| kept.mask(lane) == step.mask(Role::Value, lane))
}
