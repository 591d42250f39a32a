//! Chooses the lines of the table of variables. That is quick, since it reads no values of locals.

use super::uniforms::{Entry, Group};
use super::watches::shown_frame;
use crate::figure::scene::Scene;
use crate::figure::text::text_width;
use crate::kernel::VariableId;
use crate::trace::{LocalInScope, MAX_SCALARS};

/// The font size of labels, messages and uniforms.
pub const TEXT_SIZE: f32 = 11.5;
/// Uniforms and constants belong to no lane, so they start right after the title of their group.
pub const ENTRIES_LEFT: f32 = 112.0;
/// The space after each uniform or constant.
pub const ENTRY_GAP: f32 = 20.0;
/// The width that a folded group keeps for saying how many entries it leaves out.
const MORE_WIDTH: f32 = 64.0;

/// One line of the table. All have the same height.
pub enum Line<'t> {
    /// A watch, by its index in the options.
    Watch(usize),
    Entries(EntryLine<'t>),
    Local {
        variable: VariableId,
        part: LocalPart,
        is_fresh: bool,
    },
}

/// Which of a local's lines a line is.
#[derive(Clone, Copy, PartialEq)]
pub enum LocalPart {
    /// The only line of a variable of one scalar.
    Scalar,
    /// The only line of a variable of several scalars.
    Folded,
    /// The first line of a variable of several scalars, which is followed by a line for each.
    Unfolded,
    /// The line of the scalar with this index.
    Member(usize),
    /// The last line of a large variable, which says how many scalars a trace does not rebuild.
    Omitted(u64),
}

/// As many uniforms or constants as fit side by side.
pub struct EntryLine<'t> {
    pub group: Group,
    /// The position of the first of `entries` in the group.
    pub first: usize,
    pub entries: Vec<Entry<'t>>,
    pub is_unfolded: bool,
    /// How many entries of the group come after these.
    pub following: usize,
}

/// The watches, the uniforms and constants, and then the locals that are in scope and have been set. The newest local
/// comes first, where a short panel shows it.
pub fn lines<'t>(scene: &Scene<'t>) -> Vec<Line<'t>> {
    let locals = locals(scene);
    let chosen = &scene.options.variables;
    let mut lines: Vec<Line> = (0..scene.options.watches.len()).map(Line::Watch).collect();
    if chosen.is_empty() {
        let hidden = hiding_names(scene, &locals);
        for group in Group::ALL {
            push_group(&mut lines, scene, group, group.entries(scene, &hidden));
        }
    }
    for local in locals.into_iter().rev() {
        if chosen.is_empty() || chosen.contains(&scene.step.debug_info.variables[local.variable].name) {
            push_local(&mut lines, scene, local);
        }
    }
    lines
}

pub fn locals(scene: &Scene) -> Vec<LocalInScope> {
    scene.trace.locals_in_scope(&scene.step, shown_frame(&scene.step, scene.options))
}

/// A local hides a uniform or a constant of its name.
pub fn hiding_names<'t>(scene: &Scene<'t>, locals: &[LocalInScope]) -> Vec<&'t str> {
    locals.iter().map(|local| scene.step.debug_info.variables[local.variable].name.as_str()).collect()
}

/// The width of `name = value`, and of the gap after it.
pub fn entry_width(entry: &Entry) -> f32 {
    text_width(&entry.name, TEXT_SIZE) + text_width(" = ", TEXT_SIZE) + text_width(&entry.value, TEXT_SIZE) + ENTRY_GAP
}

/// The width that the entries of one line can fill.
pub fn entry_space(scene: &Scene, says_more: bool) -> f32 {
    scene.grid.width() - ENTRIES_LEFT - if says_more { MORE_WIDTH } else { 0.0 }
}

/// Adds one line for a group, or as many as it takes if it is unfolded. A line has at least one entry.
fn push_group<'t>(lines: &mut Vec<Line<'t>>, scene: &Scene, group: Group, mut entries: Vec<Entry<'t>>) {
    let is_unfolded = scene.options.unfolded.contains(&group.fold_key());
    let overflows = entries.iter().map(entry_width).sum::<f32>() > entry_space(scene, false);
    let space = entry_space(scene, overflows && !is_unfolded);

    let mut first = 0;
    while !entries.is_empty() && (first == 0 || is_unfolded) {
        let mut width = 0.0;
        let fitting = entries.iter().take_while(|entry| {
            width += entry_width(entry);
            width <= space
        });
        let count = fitting.count().max(1);
        let taken = entries.drain(..count).collect();
        lines.push(Line::Entries(EntryLine { group, first, entries: taken, is_unfolded, following: entries.len() }));
        first += count;
    }
}

/// Adds a variable's line, and those of its scalars if it is unfolded. A variable that is not set yet has no line.
fn push_local(lines: &mut Vec<Line>, scene: &Scene, LocalInScope { variable, last_set }: LocalInScope) {
    let Some(last_set) = last_set else { return };
    let mut push = |part| lines.push(Line::Local { variable, part, is_fresh: last_set == scene.step.index });

    let declared = &scene.step.debug_info.variables[variable];
    let count = declared.layout.fixed_scalar_count();
    if count <= 1 {
        return push(LocalPart::Scalar);
    }
    if !scene.options.unfolded.contains(&declared.name) {
        return push(LocalPart::Folded);
    }

    push(LocalPart::Unfolded);
    let tracked = count.min(MAX_SCALARS as u64);
    for index in 0..tracked as usize {
        push(LocalPart::Member(index));
    }
    if count > tracked {
        push(LocalPart::Omitted(count - tracked));
    }
}
