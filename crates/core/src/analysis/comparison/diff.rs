//! Finds the first step at which two traces part.
//!
//! Each thread is compared with its twin, so the order in which waves ran makes no difference. Lines may have moved
//! between the traces, so steps are matched by what they do.

use std::collections::HashMap;
use std::fmt;

use crate::kernel::{Role, Site};
use crate::trace::{Base, Step, StepIndex, Trace, WaveId, spell};
use crate::values::lanes::Lane;

/// One trace's side of a difference.
#[derive(Clone, Debug)]
pub struct Side {
    /// `None` where the thread has no step left, or the difference is in the output.
    pub step: Option<(StepIndex, Lane)>,
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct Difference {
    /// Such as "the value of `sum`".
    pub what: String,
    pub sides: [Side; 2],
}

#[derive(Debug, Default)]
pub struct Comparison {
    pub first: Option<Difference>,
    /// The steps of the first trace that were compared.
    pub steps: usize,
    /// What could not be compared.
    pub remarks: Vec<String>,
}

/// A thread's position among the steps of its wave.
#[derive(Clone, Copy)]
struct Cursor {
    wave: WaveId,
    lane: Lane,
    next: usize,
}

/// Walks the threads of `b` beside the steps of `a`.
pub struct Twins<'t> {
    b: &'t Trace,
    /// For each wave of `a` and each of its lanes.
    cursors: Vec<Vec<Option<Cursor>>>,
}

impl<'t> Twins<'t> {
    pub fn new(a: &Trace, b: &'t Trace) -> Self {
        let mut threads = HashMap::new();
        for (wave, id) in b.steps.waves.iter().zip((0..).map(WaveId)) {
            for (lane, thread) in wave.lanes.lanes().zip(&wave.threads) {
                threads.insert((wave.pass, wave.workgroup, u32::from(*thread)), Cursor { wave: id, lane, next: 0 });
            }
        }
        let twin =
            |wave: &crate::trace::Wave, lane| threads.get(&(wave.pass, wave.workgroup, wave.thread(lane)?)).copied();
        Self {
            b,
            cursors: a
                .steps
                .waves
                .iter()
                .map(|wave| (0..a.machine.wave_size).map(|lane| twin(wave, Lane(lane))).collect())
                .collect(),
        }
    }

    /// The next step of the twin of a lane: `None` if it has no twin, and `Some(None)` if that has ended.
    pub fn advance(&mut self, wave: WaveId, lane: Lane) -> Option<Option<(Step<'t>, Lane)>> {
        let cursor = self.cursors[wave.index()][lane.index()].as_mut()?;
        let rest = self.b.wave_steps(cursor.wave).get(cursor.next..).unwrap_or_default();
        let skipped = rest.iter().position(|&index| self.b.step(index).active.has(cursor.lane));
        cursor.next += skipped.map_or(rest.len(), |skipped| skipped + 1);
        Some(skipped.map(|skipped| (self.b.step(rest[skipped]), cursor.lane)))
    }
}

pub fn same_site(a: &Step, b: &Step) -> bool {
    let roles =
        |site: &Site| site.columns.iter().map(|column| (column.role, column.layout.words())).collect::<Vec<_>>();
    let named_alike = || match (a.site.kind.access(), b.site.kind.access()) {
        (Some(one), Some(other)) => {
            a.debug_info.variables[one.variable].name == b.debug_info.variables[other.variable].name
                && one.path == other.path
        }
        _ => true,
    };
    a.site.kind.name() == b.site.kind.name() && named_alike() && a.name() == b.name() && roles(a.site) == roles(b.site)
}

fn action(step: &Step) -> String {
    format!("{} `{}` on line {}", step.site.kind.name(), step.name(), step.site.at.line)
}

/// The first column in which two lanes differ, and its values.
pub fn differing_column(a: (&Step, Lane), b: (&Step, Lane), tolerance: f64) -> Option<(Role, [String; 2])> {
    a.0.site.columns.iter().zip(&b.0.site.columns).find_map(|(one, other)| {
        if (0..one.layout.words()).all(|word| a.0.word(one.word + word, a.1) == b.0.word(other.word + word, b.1)) {
            return None;
        }
        let (ours, theirs) = (a.0.readings(one, a.1), b.0.readings(other, b.1));
        let differs =
            ours.iter().zip(&theirs).any(|(x, y)| x.defined && y.defined && !x.number.matches(y.number, tolerance));
        differs.then(|| {
            (one.role, [spell(&one.layout, &ours, Base::Decimal), spell(&other.layout, &theirs, Base::Decimal)])
        })
    })
}

fn difference(what: String, steps: [Option<(StepIndex, Lane)>; 2], texts: [String; 2]) -> Difference {
    let [a, b] = texts;
    Difference { what, sides: [Side { step: steps[0], text: a }, Side { step: steps[1], text: b }] }
}

fn first_in_steps(traces: [&Trace; 2], tolerance: f64, comparison: &mut Comparison) -> Option<Difference> {
    let [a, b] = traces;
    let mut twins = Twins::new(a, b);
    let same_waves = a.machine.wave_size == b.machine.wave_size;
    let ended = || String::from("the thread has ended");
    for step in a.all_steps() {
        let (mut checked, mut compared) = (None, false);
        for lane in step.active.lanes() {
            let here = Some((step.index, lane));
            let (twin, its_lane) = match twins.advance(step.wave_id, lane) {
                Some(Some(twin)) => twin,
                Some(None) if b.cut.is_none() => {
                    return Some(difference("the path of the thread".into(), [here, None], [action(&step), ended()]));
                }
                _ => continue,
            };
            let at = [here, Some((twin.index, its_lane))];
            if checked.replace(twin.site_id) != Some(twin.site_id) && !same_site(&step, &twin) {
                return Some(difference("the path of the thread".into(), at, [action(&step), action(&twin)]));
            }
            if let Some((role, texts)) = differing_column((&step, lane), (&twin, its_lane), tolerance) {
                return Some(difference(
                    format!(
                        "the {} of {} `{}`",
                        format!("{role:?}").to_lowercase(),
                        step.site.kind.name(),
                        step.name()
                    ),
                    at,
                    texts,
                ));
            }
            if same_waves && step.wave.threads == twin.wave.threads && step.active != twin.active {
                return Some(difference(
                    format!("the active lanes of {}", action(&step)),
                    at,
                    [step.active.in_words(), twin.active.in_words()],
                ));
            }
            compared = true;
        }
        comparison.steps += usize::from(compared);
    }
    let lanes = a
        .steps
        .waves
        .iter()
        .zip((0..).map(WaveId))
        .flat_map(|(wave, id)| wave.lanes.lanes().map(move |lane| (id, lane)));
    let extra = lanes
        .filter(|_| a.cut.is_none())
        .filter_map(|(wave, lane)| twins.advance(wave, lane)?)
        .min_by_key(|(step, _)| step.index);
    extra.map(|(step, lane)| {
        difference("the path of the thread".into(), [None, Some((step.index, lane))], [ended(), action(&step)])
    })
}

/// Workgroups that were not recorded still leave their mark on the buffers.
fn first_in_outputs(traces: [&Trace; 2], tolerance: f64) -> Option<Difference> {
    let [a, b] = traces;
    a.resource_ids().find_map(|id| {
        let (ours, twin) =
            (&a.buffers[id], b.resource_ids().find(|&other| b.buffers[other].name == a.buffers[id].name)?);
        let (numbers, theirs) = (ours.layout.numbers(a.output(id)), b.buffers[twin].layout.numbers(b.output(twin)));
        if numbers.len() != theirs.len() {
            return Some(difference(
                format!("the number of values in `{}`", ours.name),
                [None; 2],
                [numbers.len(), theirs.len()].map(|len| len.to_string()),
            ));
        }
        let undefined = |trace: &Trace, id, offset| {
            trace.final_write(id, offset).is_some_and(|(step, lane)| {
                trace.step(step).values(Role::Value, lane).iter().any(|value| !value.defined)
            })
        };
        let leaves = ours.layout.leaves(ours.layout.tail_len(a.output(id).len()));
        let differs = |&at: &usize| {
            !numbers[at].matches(theirs[at], tolerance)
                && !undefined(a, id, leaves[at].0)
                && !undefined(b, twin, leaves[at].0)
        };
        let at = (0..numbers.len()).find(differs)?;
        Some(difference(
            format!("`{}` at the end", ours.layout.spell(&ours.name, leaves[at].0)),
            [None; 2],
            [numbers[at], theirs[at]].map(|number| number.to_string()),
        ))
    })
}

pub fn compare(a: &Trace, b: &Trace, tolerance: f64) -> Comparison {
    let mut comparison = Comparison::default();
    comparison.first =
        first_in_steps([a, b], tolerance, &mut comparison).or_else(|| first_in_outputs([a, b], tolerance));
    let workgroups = |trace: &Trace| {
        trace.steps.waves.iter().map(|wave| (wave.pass, wave.workgroup)).collect::<std::collections::BTreeSet<_>>()
    };
    let lone = workgroups(a).symmetric_difference(&workgroups(b)).count();
    if lone > 0 {
        comparison.remarks.push(format!(
            "only one trace has the steps of {}, which were not compared",
            crate::base::error::counted(lone, "workgroup")
        ));
    }
    comparison.remarks.extend([a, b].iter().filter_map(|trace| trace.cut.clone()));
    comparison
}

impl Difference {
    /// "step 14, lane 5 of wave 0, line 9", for one side.
    pub fn place(&self, side: usize, trace: &Trace) -> Option<impl fmt::Display + use<>> {
        let (index, lane) = self.sides[side].step?;
        let step = trace.step(index);
        let (wave, file, line, thread) =
            (step.wave.number, step.file().short_name(), step.site.at.line, step.wave.thread(lane)?);
        Some(format!("step {index}, lane {lane} of wave {wave} (thread {thread}), {file}:{line}"))
    }
}
