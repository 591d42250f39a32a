//! The table of variables against lanes.

use super::cells::{Cell, Row, State, letter};
use super::grid::MARGIN;
use super::{Align, Figure, Font, Hit, Rect, SMALL, Scene, TEXT, shortened};
use crate::analysis::Expression;
use crate::kernel::{Link, SiteKind, VariableId, WaveOp};
use crate::trace::{Local, Reading};
use crate::values::lanes::{Lane, LaneMask};
use crate::values::scalar::Scalar;

const ROW: f32 = 20.0;

pub struct Line {
    pub label: String,
    /// A cell for each lane of the grid, or why there are none.
    pub cells: Result<Vec<Cell>, String>,
    hit: Option<Hit>,
    /// The current step set it.
    fresh: bool,
}

/// Some scalars of a local, across the lanes.
pub fn local_cells(
    scene: &Scene,
    wave: &crate::trace::Wave,
    local: &Local,
    leaves: std::ops::Range<usize>,
) -> Vec<Cell> {
    let cell = |lane: Lane| {
        let held: Vec<_> = leaves.clone().map(|leaf| local.get(lane, leaf)).collect();
        let Some(step) = held.iter().flatten().map(|(_, step)| *step).max() else {
            return Cell::off(wave, lane);
        };
        let unset = |leaf: usize| Reading { number: local.leaves[leaf].1.with(0), defined: false };
        let readings: Vec<Reading> = held
            .iter()
            .zip(leaves.clone())
            .map(|(held, leaf)| held.map_or(unset(leaf), |(reading, _)| reading))
            .collect();
        Cell {
            lit: scene.is_lit((step, lane)),
            marked: (scene.marked)(step).has(lane),
            hit: Some(Hit::Value((step, lane))),
            ..Cell::of(&readings, scene.look.base)
        }
    };
    scene.grid.lanes().map(cell).collect()
}

/// The ballot that a variable holds, if that is all that it is ever given.
fn ballot(scene: &Scene, id: VariableId, local: &Local) -> Option<LaneMask> {
    let debug_info = scene.step.debug_info;
    let is_ballot = |feed: &crate::kernel::Feed| {
        feed.link == Link::Copy
            && feed.sites.iter().all(|&site| matches!(debug_info.sites[site].kind, SiteKind::Wave(WaveOp::Ballot)))
    };
    let step = scene.trace.step(
        local
            .last_set()
            .filter(|_| debug_info.assignments(id).all(|site| debug_info.sites[site].feeds.iter().any(is_ballot)))?,
    );
    Some(step.mask(crate::kernel::Role::Value, step.active.lowest()?))
}

/// A cell for each lane with the letter of its part, if the variable holds four-word masks that divide the wave.
fn partition(scene: &Scene, local: &Local) -> Option<Vec<Cell>> {
    let wave = scene.step.wave;
    if local.leaves.len() != 4 || local.leaves.iter().any(|(_, scalar)| *scalar != Scalar::U32) {
        return None;
    }
    let mask = |lane: Lane| {
        let word =
            |leaf| local.get(lane, leaf).filter(|(word, _)| word.defined).map(|(word, _)| word.number.bits as u32);
        Some(LaneMask::from_words((0..4).map(word).collect::<Option<Vec<u32>>>()?) & wave.lanes)
    };
    let mut parts: Vec<LaneMask> = Vec::new();
    for lane in wave.lanes.lanes() {
        if !parts.iter().any(|part| part.has(lane)) {
            let agreed = |part: &LaneMask| part.has(lane) && part.lanes().all(|member| mask(member) == Some(*part));
            parts.push(mask(lane).filter(agreed)?);
        }
    }
    let lettered = |(cell, lane): (Cell, Lane)| {
        let group = parts.iter().position(|part| part.has(lane));
        Cell { lines: group.map(letter).into_iter().collect(), group, ..cell }
    };
    Some(local_cells(scene, wave, local, 0..4).into_iter().zip(scene.grid.lanes()).map(lettered).collect())
}

fn variable_lines(scene: &Scene, id: VariableId, lines: &mut Vec<Line>) {
    let (step, declared) = (&scene.step, &scene.step.debug_info.variables[id]);
    let local = scene.trace.local(step.wave_id, id, step.index);
    let Some(set) = local.last_set() else { return };
    let (fresh, composite, open) =
        (set == step.index, local.leaves.len() > 1, scene.look.unfolded.contains(&declared.name));
    let mark = if !composite {
        " "
    } else if open {
        "▼"
    } else {
        "▶"
    };
    let typed = format!(": {}", declared.layout);
    let (first, cells) = if let Some(mask) = ballot(scene, id, &local) {
        (typed, Ok(scene.grid.lanes().map(|lane| Cell::bit(mask, lane)).collect()))
    } else if composite && open {
        (typed, Err(String::new()))
    } else if let Some(cells) = partition(scene, &local) {
        (" as parts".into(), Ok(cells))
    } else {
        // Folded, a variable shows its first scalar.
        let cells = local_cells(scene, step.wave, &local, 0..local.leaves.len().min(1));
        (if composite { declared.layout.path_to(0) } else { typed }, Ok(cells))
    };
    lines.push(Line {
        label: format!("{mark} {}{first}", declared.name),
        cells,
        hit: composite.then_some(Hit::Unfold(id)),
        fresh,
    });
    for (leaf, (offset, scalar)) in local.leaves.iter().enumerate().filter(|_| composite && open) {
        let label = format!("    {}: {scalar}", declared.layout.path_to(*offset));
        lines.push(Line { label, cells: Ok(local_cells(scene, step.wave, &local, leaf..leaf + 1)), hit: None, fresh });
    }
    let rest = declared.layout.scalar_count(0) - local.leaves.len() as u64;
    lines.extend((open && rest > 0).then(|| Line {
        label: "    …".into(),
        cells: Err(format!("and {rest} more scalars")),
        hit: None,
        fresh: false,
    }));
}

pub fn lines(scene: &Scene) -> Vec<Line> {
    let (step, look, mut lines) = (&scene.step, scene.look, Vec::new());
    let frame = look
        .frame
        .filter(|chosen| step.debug_info.stack(step.site.frame).any(|frame| frame == *chosen))
        .unwrap_or(step.site.frame);
    for (index, text) in look.watches.iter().enumerate() {
        let cell = |value: Option<crate::analysis::Value>| match value {
            Some(value) => Cell {
                state: State::Set,
                lines: vec![value.to_string().replace("true", "T").replace("false", "F")],
                ..Cell::default()
            },
            None => Cell { state: State::Inactive, ..Cell::default() },
        };
        let values = text.parse::<Expression>().and_then(|expression| expression.evaluate(scene.trace, step, frame));
        let cells = values
            .map(|values| scene.grid.lanes().map(|lane| cell(values.get(lane.index()).copied().flatten())).collect());
        lines.push(Line { label: format!("× {text}"), cells, hit: Some(Hit::Watch(index)), fresh: false });
    }
    let chosen =
        |id: &VariableId| look.variables.is_empty() || look.variables.contains(&step.debug_info.variables[*id].name);
    // The newest come first, where a short panel shows them.
    step.debug_info.locals(frame).into_iter().rev().filter(chosen).for_each(|id| variable_lines(scene, id, &mut lines));
    lines
}

pub fn variables(scene: &Scene) -> Figure {
    let (theme, grid, mut figure, mut y) = (scene.theme, &scene.grid, Figure::default(), 2.0);
    for line in lines(scene) {
        let row = line.cells.map(|cells| Row::new(cells, grid, ROW));
        let height = row.as_ref().map_or(ROW, |row| row.height);
        if line.fresh {
            figure.fill(
                Rect::new(MARGIN - 6.0, y, grid.width() - MARGIN - 4.0, height),
                4.0,
                theme.current_line.faded(0.7),
            );
        }
        let label = shortened(&line.label, TEXT - 0.5, grid.left - MARGIN - 6.0);
        figure.text(
            [MARGIN, y + height / 2.0],
            Align::Start,
            label,
            (Font::Mono, TEXT - 0.5),
            if line.fresh { theme.text } else { theme.text_dim },
        );
        figure.targets.extend(line.hit.map(|hit| (Rect::new(0.0, y, grid.left, height), hit)));
        match &row {
            Err(cause) => figure.text(
                [grid.left + 4.0, y + height / 2.0],
                Align::Start,
                cause,
                (Font::Sans, SMALL + 1.0),
                theme.warning,
            ),
            Ok(row) if row.fit == super::cells::Fit::Nothing => {
                Row { height: height - 3.0, ..row.clone() }.draw(&mut figure, grid, y + 1.5, theme)
            }
            Ok(row) => {
                for (cell, lane) in row.cells.iter().zip(grid.lanes()) {
                    let rect = grid.cell(lane, y, height);
                    let ink = match (cell.state, cell.marked, cell.lit) {
                        (State::Undefined, ..) => theme.undefined,
                        (_, true, _) => theme.bad,
                        (_, _, true) => theme.origin,
                        _ if scene.step.active.has(lane) => theme.text,
                        _ => theme.text_faint,
                    };
                    if cell.state == State::Inactive {
                        figure.fill(
                            Rect::new(rect.center()[0] - 1.0, rect.center()[1] - 1.0, 2.0, 2.0),
                            1.0,
                            theme.text_faint,
                        );
                    }
                    cell.write(&mut figure, rect, row.fit, ink);
                    figure.targets.extend(cell.hit.map(|hit| (rect, hit)));
                }
                row.write_once(&mut figure, grid, y, theme, theme.control);
            }
        }
        y += height;
    }
    let mut whole = grid.backdrop(scene, y + 4.0, false);
    whole.place(figure, [0.0; 2]);
    whole
}

/// The same table, in Markdown.
pub fn markdown(scene: &Scene) -> String {
    let row = |label: &str, cells: Vec<String>| format!("| {} | {} |\n", label.replace('|', "\\|"), cells.join(" | "));
    let lanes = || scene.grid.lanes();
    let body = lines(scene).into_iter().rev().filter_map(|line| {
        let cells = line.cells.ok()?.into_iter().map(|cell| cell.lines.join(", ")).collect();
        Some(row(&format!("`{}`", line.label.trim_start_matches(['▶', '▼', '×', ' '])), cells))
    });
    [row("lane", lanes().map(|lane| lane.to_string()).collect()), row("---", lanes().map(|_| "---:".into()).collect())]
        .into_iter()
        .chain(body)
        .collect()
}
