//! Which steps of a wave get a row in Flow.

use std::ops::Range;

use crate::figure::Scene;
use crate::kernel::{DebugInfo, FrameId, Link, Role, Site, SiteId, SiteKind};
use crate::trace::{Step, StepIndex};

/// A loop or a call, whose steps can be folded into one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fold {
    Loop(usize),
    Call(FrameId),
}

impl Fold {
    fn sites(self, debug_info: &DebugInfo) -> Range<SiteId> {
        match self {
            Self::Loop(index) => debug_info.loops[index].sites.clone(),
            Self::Call(frame) => {
                let inside = |site: &Site| debug_info.stack(site.frame).any(|outer| outer == frame);
                let (first, last) =
                    (debug_info.sites.iter().position(inside), debug_info.sites.iter().rposition(inside));
                SiteId::new(first.unwrap_or(0))..SiteId::new(last.map_or(0, |last| last + 1))
            }
        }
    }

    /// Those that a step is in, innermost first.
    pub fn around(step: &Step) -> Vec<Self> {
        let debug_info = step.debug_info;
        let loops = debug_info.loops_around(step.site_id).map(|(index, _)| Self::Loop(index));
        let mut all: Vec<Self> =
            loops.chain(debug_info.stack(step.site.frame).filter(|frame| frame.0 > 0).map(Self::Call)).collect();
        all.sort_by_cached_key(|fold| Some(fold.sites(debug_info)).map(|sites| sites.end.0 - sites.start.0));
        all
    }
}

/// What one row stands for.
#[derive(Clone, Copy)]
pub struct Entry<'t> {
    pub step: Step<'t>,
    /// The assignment or store that follows, and only gives the step's value a name.
    pub named: Option<Step<'t>>,
    /// With the number of steps in it.
    pub folded: Option<(Fold, usize)>,
    /// Among the steps of the wave: its first, and the one after its last.
    pub positions: (usize, usize),
}

/// Several lanes take part, and all have the same value.
fn is_alike(step: &Step) -> bool {
    let mut words =
        step.site.column(Role::Value).map_or(0..0, |column| column.word..column.word + column.layout.words());
    step.active.count() > 1 && words.all(|word| step.row(word).iter().all(|value| *value == step.row(word)[0]))
}

/// A search for the next row gives up after so many steps without one.
pub const MAX_SKIPPED: usize = 2000;

pub struct Entries<'s, 't> {
    scene: &'s Scene<'t>,
    steps: &'t [StepIndex],
    /// For each call: it only computes within its lane, and the current step is not in it.
    quiet: Vec<bool>,
}

impl<'s, 't> Entries<'s, 't> {
    pub fn new(scene: &'s Scene<'t>) -> Self {
        let debug_info = scene.step.debug_info;
        let mut quiet = vec![true; debug_info.frames.len()];
        let reaches_out = |site: &&Site| {
            matches!(
                site.kind,
                SiteKind::Wave(_)
                    | SiteKind::Load(_)
                    | SiteKind::Store(_)
                    | SiteKind::Atomic(..)
                    | SiteKind::Barrier(_)
            )
        };
        for site in debug_info.sites.iter().filter(reaches_out).chain([scene.step.site]) {
            debug_info.stack(site.frame).for_each(|frame| quiet[frame.index()] = false);
        }
        Self { scene, steps: scene.trace.wave_steps(scene.step.wave_id), quiet }
    }

    pub fn position(&self, step: StepIndex) -> usize {
        self.steps.partition_point(|&own| own < step)
    }

    fn step(&self, position: usize) -> Option<Step<'t>> {
        self.steps.get(position).map(|&index| self.scene.trace.step(index))
    }

    fn names(&self, position: usize) -> Option<Step<'t>> {
        let (step, next) = (self.step(position)?, self.step(position + 1)?);
        let copies = next.site.feeds.iter().any(|feed| feed.link == Link::Copy && feed.sites == [step.site_id]);
        let gives = matches!(
            (&step.site.kind, &next.site.kind),
            (SiteKind::Wave(_) | SiteKind::Load(_) | SiteKind::Atomic(..), SiteKind::Assign(_))
                | (SiteKind::Wave(_), SiteKind::Store(_))
        );
        (copies && gives && next.active == step.active).then_some(next)
    }

    /// The steps around `position` that lie in a folded loop or call, unless the current step is among them.
    fn fold(&self, position: usize, step: Step<'t>) -> Option<Entry<'t>> {
        let (trace, folds) = (self.scene.trace, &self.scene.look.folds);
        Some(()).filter(|()| !folds.is_empty())?;
        Fold::around(&step).into_iter().rev().filter(|fold| folds.contains(fold)).find_map(|fold| {
            let (inside, mut span) = (fold.sites(step.debug_info), 0..self.steps.len());
            for site in (0..step.debug_info.sites.len()).map(SiteId::new).filter(|site| !inside.contains(site)) {
                let runs = trace.runs(step.wave_id, site);
                let (earlier, later) = runs.split_at(runs.partition_point(|&run| run < step.index));
                span.start = earlier.last().map_or(span.start, |&run| span.start.max(self.position(run) + 1));
                span.end = later.first().map_or(span.end, |&run| span.end.min(self.position(run)));
            }
            let open = span.contains(&self.position(self.scene.step.index)) || !span.contains(&position);
            (!open).then_some(Entry {
                step: self.step(span.start)?,
                named: None,
                folded: Some((fold, span.len())),
                positions: (span.start, span.end),
            })
        })
    }

    fn entry(&self, position: usize) -> Option<Entry<'t>> {
        let step = self.step(position)?;
        let start = position.checked_sub(1).filter(|&before| self.names(before).is_some()).unwrap_or(position);
        let named = self.names(start);
        let plain = Entry {
            step: self.step(start)?,
            named,
            folded: None,
            positions: (start, start + 1 + usize::from(named.is_some())),
        };
        Some(self.fold(position, step).unwrap_or(plain))
    }

    fn is_shown(&self, entry: &Entry) -> bool {
        let (scene, step) = (self.scene, &entry.step);
        let own = || [Some(step), entry.named.as_ref()].into_iter().flatten();
        if entry.folded.is_some()
            || own().any(|step| step.index == scene.step.index || !(scene.marked)(step.index).is_empty())
        {
            return true;
        }
        if !scene.look.variables.is_empty() {
            let chosen = |step: &Step| {
                step.site.kind.access().is_some_and(|access| {
                    scene.look.variables.contains(&step.debug_info.variables[access.variable].name)
                })
            };
            return step.wave_op().is_some() || own().any(chosen);
        }
        let undefined = |lane| step.values(Role::Value, lane).iter().any(|value| !value.defined);
        let alike = is_alike(step) && !step.active.lowest().is_some_and(undefined);
        let next = self.step(entry.positions.1);
        // The cells of a guarded assignment already show which lanes made it.
        let guards = |next: Step| {
            next.site.at == step.site.at
                && match next.site.kind {
                    SiteKind::Assign(_) | SiteKind::Store(_) => !is_alike(&next),
                    SiteKind::Call(_) => true,
                    _ => false,
                }
        };
        let minor = match &step.site.kind {
            _ if self.quiet[step.site.frame.index()] => true,
            SiteKind::Call(frame) => self.quiet[frame.index()],
            SiteKind::Assign(_)
                if step.site.feeds.is_empty() && step.site.frame.0 == 0 && step.active == step.wave.lanes =>
            {
                true
            }
            SiteKind::Assign(_) => {
                alike
                    && !step
                        .site
                        .feeds
                        .iter()
                        .flat_map(|feed| &feed.sites)
                        .any(|&site| matches!(step.debug_info.sites[site].kind, SiteKind::Wave(_)))
            }
            SiteKind::Load(access) => {
                alike && access.bounds.is_empty() && !step.debug_info.variables[access.variable].usage.written
            }
            SiteKind::Branch | SiteKind::Switch => alike || step.active.count() == 1 || next.is_some_and(guards),
            SiteKind::Return => step.site.frame.0 > 0 || next.is_none(),
            _ => false,
        };
        scene.look.every_step || !minor
    }

    fn walk(&self, start: Option<usize>, next: fn(&Entry) -> Option<usize>) -> impl Iterator<Item = Entry<'t>> {
        let mut all =
            std::iter::successors(start.and_then(|start| self.entry(start)), move |entry| self.entry(next(entry)?));
        std::iter::from_fn(move || all.by_ref().take(MAX_SKIPPED).find(|entry| self.is_shown(entry))).fuse()
    }

    pub fn from(&self, position: usize) -> impl Iterator<Item = Entry<'t>> {
        self.walk(Some(position), |entry| Some(entry.positions.1))
    }

    /// Latest first.
    pub fn before(&self, position: usize) -> impl Iterator<Item = Entry<'t>> {
        self.walk(self.entry(position).and_then(|entry| entry.positions.0.checked_sub(1)), |entry| {
            entry.positions.0.checked_sub(1)
        })
    }

    /// The position of the row so many rows from the current one.
    pub fn scrolled(&self, rows: i32) -> usize {
        let current = self.position(self.scene.step.index);
        let reached = if rows < 0 {
            self.before(current).take(-rows as usize).last()
        } else {
            self.from(current).take(rows as usize + 1).last()
        };
        reached.map_or(current, |entry| entry.positions.0)
    }
}
