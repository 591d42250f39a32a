//! The Lanes view: the workgroup as waves × lanes, for one value.

use super::cells::{Cell, Fit, Row, Scale};
use super::grid::{HEADER, MARGIN};
use super::{Align, Figure, Font, Grid, Hit, Rect, SMALL, Scene};
use crate::kernel::Role;
use crate::report;
use crate::trace::{StepIndex, WaveId};

/// With so many waves, narrow ones stand side by side.
const ONE_COLUMN: usize = 16;

/// A wave's cells, the step that they are from, and whether that is still to come.
fn wave_cells(scene: &Scene, wave: WaveId) -> (Vec<Cell>, Option<StepIndex>, bool) {
    let (trace, step, own) = (scene.trace, &scene.step, &scene.trace.steps.waves[wave]);
    let named = |name: &String| {
        let found = step
            .debug_info
            .variables()
            .filter(|(_, variable)| variable.name == *name && variable.space == crate::kernel::Space::Local);
        found.map(|(id, _)| trace.local(wave, id, step.index)).max_by_key(|local| local.last_set())
    };
    if let Some(local) = scene.look.variables.first().and_then(named) {
        return (super::variables::local_cells(scene, own, &local, 0..local.leaves.len()), local.last_set(), false);
    }
    // In another wave, the same site's run of the same number.
    let nth = trace.runs(step.wave_id, step.site_id).partition_point(|&run| run < step.index);
    match trace.runs(wave, step.site_id).get(nth).map(|&run| trace.step(run)) {
        Some(run) => (Row::cells(scene, &run, Role::Value), Some(run.index), run.index > step.index),
        None => (scene.grid.lanes().map(|lane| Cell::off(own, lane)).collect(), None, false),
    }
}

pub fn lanes(scene: &Scene) -> Figure {
    let (theme, waves) = (scene.theme, scene.trace.siblings(scene.step.wave_id).collect::<Vec<_>>());
    let (total, left) = (scene.grid.width(), MARGIN + 56.0);
    let columns = if waves.len() > ONE_COLUMN {
        ((total / (left + 34.0 * scene.grid.count as f32 + MARGIN)) as usize).clamp(1, 8)
    } else {
        1
    };
    let grid = Grid {
        left,
        pitch: ((total / columns as f32 - left - MARGIN) / scene.grid.count as f32).min(96.0),
        ..scene.grid
    };
    let scene = &Scene { grid, ..*scene };
    let rows: Vec<_> = waves.iter().map(|&wave| wave_cells(scene, wave)).collect();
    let all = || rows.iter().flat_map(|(cells, ..)| cells);
    let (fit, scale) = (Fit::of(all(), grid.cell_width()), Scale::of(all()));
    let (height, each) =
        (fit.height(all(), if waves.len() > ONE_COLUMN { 19.0 } else { 28.0 }), waves.len().div_ceil(columns));

    let mut figure = Figure::default();
    let remark = format!("line {} · later waves are faint until their turn", scene.step.site.at.line);
    match scene.look.variables.first() {
        Some(name) => figure.heading(name, "in every wave, as of this step", theme),
        None => figure.heading(&report::label(&scene.step), &remark, theme),
    }
    let top = figure.height;
    for (column, (waves, rows)) in waves.chunks(each).zip(rows.chunks(each)).enumerate() {
        let mut part = grid.backdrop(scene, HEADER + waves.len() as f32 * (height + 4.0) + 4.0, true);
        for (index, (&wave, (cells, step, later))) in waves.iter().zip(rows).enumerate() {
            let (y, current) = (HEADER + 2.0 + index as f32 * (height + 4.0), wave == scene.step.wave_id);
            let whole = Rect::new(MARGIN - 6.0, y - 2.0, grid.width() - MARGIN - 4.0, height + 4.0);
            cells.iter().zip(grid.lanes()).for_each(|(cell, lane)| {
                cell.draw(&mut part, grid.cell(lane, y, height), scale.shade(cell), fit, theme)
            });
            if *later {
                part.fill(whole, 0.0, theme.canvas.faded(0.45));
            }
            let label = format!("wave {}", scene.trace.steps.waves[wave].number);
            part.text(
                [MARGIN, y + height / 2.0],
                Align::Start,
                label,
                (Font::Sans, SMALL + 0.5),
                if current { theme.text } else { theme.text_dim },
            );
            part.targets.extend(step.map(|step| (Rect::new(0.0, y, left, height), Hit::Step(step))));
            if current {
                part.outline(whole, 5.0, 1.3, theme.accent);
            }
        }
        figure.place(part, [column as f32 * grid.width(), top]);
    }
    figure
}
