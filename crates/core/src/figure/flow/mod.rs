//! The Flow view: one wave, a row a step, time running down.

mod entries;
mod links;

use std::ops::Range;

pub use self::entries::Fold;
use self::entries::{Entries, Entry};
use super::cells::{Cell, Row, State, letter};
use super::grid::{HEADER, MARGIN};
use super::{Align, Figure, Font, Hit, Rect, SMALL, Scene, TEXT, shortened, text_width};
use crate::base::error::counted;
use crate::kernel::{Group, Link, Role, SiteKind, WaveOp};
use crate::report;
use crate::trace::{Step, StepIndex};
use crate::values::lanes::{Lane, LaneMask};

const ROW: f32 = 26.0;
const THIN: f32 = 18.0;
const GAP: f32 = 7.0;
const LABEL: f32 = 58.0;
const PAGE: f32 = 760.0;

/// Which steps to draw.
#[derive(Clone, Debug)]
pub enum Extent {
    /// As many as fill a height, moved by so many rows from those around the current step.
    Window {
        height: f32,
        scroll: i32,
    },
    Steps(Range<StepIndex>),
    /// So many rows, ending with the current one, or fewer if they would be taller than a page.
    Last(usize),
}

/// A row, with the links that lead down into it.
struct Band<'t> {
    entry: Entry<'t>,
    label: String,
    row: Option<Row>,
    /// For a wave operation: its operand, and whether the band above shows just that.
    operand: Option<(Row, String, bool)>,
    links: f32,
}

impl Band<'_> {
    fn height(&self) -> f32 {
        let operand = self.operand.as_ref().filter(|(.., shown)| !shown).map_or(0.0, |(row, ..)| row.height + GAP);
        operand
            + self.links
            + self.row.as_ref().map_or(THIN, |row| row.height)
            + if self.links > 0.0 { 0.0 } else { GAP }
    }
}

/// For each lane of the grid, its part, if the step divides the wave.
fn parts(scene: &Scene, step: &Step) -> Option<Vec<Option<usize>>> {
    let role = match step.wave_op()? {
        WaveOp::Match => Role::Value,
        WaveOp::Arithmetic(_, _, Group::Partition) => Role::Argument,
        _ => return None,
    };
    let mut seen: Vec<LaneMask> = Vec::new();
    let mut part = |lane: Lane| {
        let mask = step.mask(role, lane) & step.active;
        seen.extend((!seen.contains(&mask)).then_some(mask));
        seen.iter().position(|known| *known == mask).unwrap_or(0)
    };
    Some(scene.grid.lanes().map(|lane| step.active.has(lane).then(|| part(lane))).collect())
}

fn result_cells(scene: &Scene, step: &Step, named: Option<&Step>) -> Vec<Cell> {
    let mut cells = Row::cells(
        scene,
        step,
        if matches!(step.site.kind, SiteKind::Atomic(..)) && step.site.column(Role::Value).is_none() {
            Role::Operand
        } else {
            Role::Value
        },
    );
    let assigned = named.unwrap_or(step);
    let earlier = match &assigned.site.kind {
        SiteKind::Assign(access)
            if access.path.is_empty()
                && step.active != step.wave.lanes
                && step.debug_info.assignments(access.variable).count() > 1 =>
        {
            Some(scene.trace.local(step.wave_id, access.variable, step.index))
        }
        _ => None,
    };
    let parts = parts(scene, step);
    for (index, (cell, lane)) in cells.iter_mut().zip(scene.grid.lanes()).enumerate() {
        cell.lit |= step.active.has(lane) && scene.is_lit((assigned.index, lane));
        cell.marked |= (scene.marked)(assigned.index).has(lane);
        cell.group = parts.as_ref().and_then(|parts| parts[index]);
        let kept = earlier
            .as_ref()
            .filter(|_| cell.state == State::Inactive)
            .and_then(|local| (0..local.leaves.len()).map(|leaf| local.get(lane, leaf)).collect::<Option<Vec<_>>>());
        if let Some(kept) = kept.filter(|kept| !kept.is_empty()) {
            let (readings, spot) = (kept.iter().map(|(reading, _)| *reading).collect::<Vec<_>>(), (kept[0].1, lane));
            let old = Cell::of(&readings, scene.look.base);
            *cell = Cell {
                state: if old.state == State::Set { State::Unchanged } else { old.state },
                hit: Some(Hit::Value(spot)),
                ..old
            };
        }
        match (step.wave_op(), cell.state, cell.group) {
            (Some(WaveOp::Ballot), State::Set, _) => {
                *cell = Cell {
                    lit: cell.lit,
                    marked: cell.marked,
                    hit: cell.hit,
                    ..Cell::bit(step.mask(Role::Value, lane), lane)
                }
            }
            (Some(WaveOp::Match), State::Set, Some(group)) => cell.lines = vec![letter(group)],
            _ => {}
        }
    }
    cells
}

fn band<'t>(scene: &Scene, entry: Entry<'t>) -> Band<'t> {
    let (step, grid) = (entry.step, &scene.grid);
    let mut band = Band { entry, label: report::label(&step), row: None, operand: None, links: 0.0 };
    if let Some((fold, count)) = entry.folded {
        let what = match fold {
            Fold::Loop(_) => "loop".into(),
            Fold::Call(frame) => step.debug_info.frames[frame].function.clone(),
        };
        band.label = format!("▶ {what}, {}", counted(count, "step"));
        return band;
    }
    if let Some(named) = entry.named {
        band.label = format!("{} ← {}", report::place(&named), band.label.trim_start_matches("load "));
    }
    if !step.site.columns.is_empty() {
        let thin = matches!(step.site.kind, SiteKind::Branch);
        band.row =
            Some(Row::new(result_cells(scene, &step, entry.named.as_ref()), grid, if thin { THIN } else { ROW }));
    }
    if step.wave_op().is_some() && step.site.column(Role::Operand).is_some() && links::height(scene, &step) > 0.0 {
        let mut cells = Row::cells(scene, &step, Role::Operand);
        let feeding = step
            .active
            .lanes()
            .filter(|&lane| scene.is_lit((step.index, lane)))
            .fold(LaneMask::NONE, |all, lane| all | step.contributors(lane));
        cells.iter_mut().zip(grid.lanes()).for_each(|(cell, lane)| cell.lit = feeding.has(lane));
        let source = step.site.feeds.iter().find(|feed| feed.link == Link::Copy).and_then(|feed| feed.sites.first());
        let name = source
            .map(|&site| &step.debug_info.sites[site])
            .filter(|site| site.kind.access().is_some())
            .map(|site| step.debug_info.site_name(site));
        (band.operand, band.links) = (
            Some((Row::new(cells, grid, ROW), name.unwrap_or_else(|| "operand".into()), false)),
            links::height(scene, &step),
        );
    }
    band
}

/// Where the band above shows a wave operation's operand, the links start from there.
fn join(above: Option<&mut Band>, below: &mut Band) {
    let Some(((operand, _, shown), row)) = below.operand.as_mut().zip(above.and_then(|above| above.row.as_mut()))
    else {
        return;
    };
    *shown =
        operand.cells.iter().zip(&row.cells).all(|(ours, theirs)| ours.lines.is_empty() || ours.lines == theirs.lines);
    row.cells.iter_mut().zip(&operand.cells).filter(|_| *shown).for_each(|(theirs, ours)| theirs.lit |= ours.lit);
}

/// The bands to draw, and how many steps have none, between them or before the wave's first.
fn bands<'t>(scene: &Scene<'t>, extent: &Extent) -> (Vec<Band<'t>>, usize) {
    const MAX_BANDS: usize = 600;
    let entries = Entries::new(scene);
    let mut bands: Vec<Band> = Vec::new();
    let push = |bands: &mut Vec<Band<'t>>, mut next: Band<'t>| {
        join(bands.last_mut(), &mut next);
        bands.push(next);
    };
    match extent {
        Extent::Steps(range) => {
            let wanted = entries.from(entries.position(range.start)).take_while(|entry| entry.step.index < range.end);
            wanted.take(MAX_BANDS).for_each(|entry| push(&mut bands, band(scene, entry)));
        }
        &Extent::Last(rows) => {
            let current = entries.position(scene.step.index);
            let first = entries.before(current).take(rows - 1).last().map_or(current, |entry| entry.positions.0);
            entries
                .from(first)
                .take_while(|entry| entry.positions.0 <= current)
                .for_each(|entry| push(&mut bands, band(scene, entry)));
            while bands.len() > 1 && bands.iter().map(Band::height).sum::<f32>() > PAGE {
                bands.remove(0);
                bands[0].operand.iter_mut().for_each(|(.., shown)| *shown = false);
            }
        }
        &Extent::Window { height, scroll } => {
            let (room, anchor) = (height - HEADER - 24.0, entries.scrolled(scroll));
            let used = |bands: &[Band]| bands.iter().map(Band::height).sum::<f32>();
            // The rows before the anchor take up to three quarters of the room, or all that later rows leave.
            let later: Vec<Band> = entries
                .from(anchor)
                .scan(0.0, |sum, entry| (*sum < room).then(|| band(scene, entry)).inspect(|band| *sum += band.height()))
                .collect();
            let share = (room * 0.78).max(room - used(later.get(1..).unwrap_or_default()))
                - later.first().map_or(0.0, Band::height);
            for entry in entries.before(anchor) {
                let mut above = band(scene, entry);
                bands.first_mut().into_iter().for_each(|below| join(Some(&mut above), below));
                if used(&bands) + above.height() > share {
                    bands
                        .first_mut()
                        .and_then(|first| first.operand.as_mut())
                        .into_iter()
                        .for_each(|(.., shown)| *shown = false);
                    break;
                }
                bands.insert(0, above);
            }
            for (nth, next) in later.into_iter().enumerate() {
                push(&mut bands, next);
                if nth > 0 && used(&bands) > room {
                    bands.pop();
                    break;
                }
            }
        }
    }
    let span = bands.first().zip(bands.last()).map_or(0, |(first, last)| {
        let (start, end) = (first.entry.positions.0, last.entry.positions.1);
        let opens_wave = !matches!(extent, Extent::Steps(_)) && entries.before(start).next().is_none();
        end - if opens_wave && start <= entries::MAX_SKIPPED { 0 } else { start }
    });
    let hidden = span - bands.iter().map(|band| band.entry.positions.1 - band.entry.positions.0).sum::<usize>();
    (bands, hidden)
}

/// The steps among `range` that start a row.
pub fn rows(scene: &Scene, range: Range<StepIndex>) -> Vec<StepIndex> {
    let entries = Entries::new(scene);
    entries
        .from(entries.position(range.start))
        .map(|entry| entry.step.index)
        .take_while(|step| *step < range.end)
        .collect()
}

/// A step with no value: a line across the lanes that take part.
fn rule(figure: &mut Figure, scene: &Scene, band: &Band, y: f32) {
    let (step, grid) = (band.entry.step, &scene.grid);
    let barrier = matches!(step.site.kind, SiteKind::Barrier(_)) && band.entry.folded.is_none();
    let color = if (scene.marked)(step.index).is_empty() {
        if barrier { scene.theme.text_dim } else { scene.theme.lane_inactive }
    } else {
        scene.theme.bad
    };
    for (first, last) in (step.active & grid.lanes().collect()).runs() {
        let (start, end) = (grid.cell(first, 0.0, 0.0).x, grid.x(last) + grid.cell_width() / 2.0);
        let offsets: &[f32] = if barrier { &[-1.5, 1.5] } else { &[0.0] };
        offsets.iter().for_each(|offset| figure.line([[start, y + offset], [end, y + offset]], 1.0, color));
    }
}

/// `height` of the window's extent is filled; any other is as tall as its steps need.
pub fn flow(scene: &Scene, extent: &Extent) -> Figure {
    let (theme, grid, (bands, hidden)) = (scene.theme, &scene.grid, bands(scene, extent));
    let (mut figure, mut y, mut future) = (Figure::default(), HEADER - 2.0, None);
    let label = |figure: &mut Figure, text: &str, y: f32, color| {
        let room = grid.left - LABEL - 8.0;
        // Colours show the parts, so that word is the first to go.
        let text = text.strip_prefix("partitioned ").filter(|_| text_width(text, SMALL) > room).unwrap_or(text);
        let size = if text_width(text, TEXT) > room { SMALL } else { TEXT };
        let lines = match text.find('←').filter(|_| text_width(text, size) > room) {
            Some(arrow) => vec![(text[..arrow].trim_end(), y - 6.0), (&text[arrow..], y + 6.0)],
            None => vec![(text, y)],
        };
        lines.into_iter().for_each(|(line, y)| {
            figure.text([LABEL, y], Align::Start, shortened(line, size, room), (Font::Mono, size), color)
        });
    };
    for band in &bands {
        let (entry, top) = (&band.entry, y);
        let current =
            entry.step.index == scene.step.index || entry.named.is_some_and(|named| named.index == scene.step.index);
        future = future.or((entry.step.index > scene.step.index).then_some(top + 4.0));
        if let Some((row, name, false)) = &band.operand {
            row.draw(&mut figure, grid, y + GAP, theme);
            label(&mut figure, name, y + GAP + row.height / 2.0, theme.text_faint);
            y += GAP + row.height;
        }
        if band.links > 0.0 {
            links::draw(&mut figure, scene, &entry.step, y..y + band.links, parts(scene, &entry.step), current);
        }
        y += if band.links > 0.0 { band.links } else { GAP };
        let height = band.row.as_ref().map_or(THIN, |row| row.height);
        figure.targets.push((
            Rect::new(MARGIN, y, grid.left - MARGIN, height),
            entry.folded.map_or(Hit::Step(entry.step.index), |(fold, _)| Hit::Fold(fold)),
        ));
        match &band.row {
            Some(row) => row.draw(&mut figure, grid, y, theme),
            None => rule(&mut figure, scene, band, y + height / 2.0),
        }
        figure.text(
            [LABEL - 10.0, y + height / 2.0],
            Align::End,
            entry.step.site.at.line.to_string(),
            (Font::Mono, SMALL),
            theme.text_faint,
        );
        label(&mut figure, &band.label, y + height / 2.0, if current { theme.text } else { theme.text_dim });
        if current {
            figure.outline(
                Rect::new(MARGIN + 1.0, y - 3.5, grid.width() - MARGIN - 10.0, height + 7.0),
                6.0,
                1.3,
                theme.accent,
            );
        }
        y += height;
        // A bar in the margin for each loop and call that the step is in. A click on it folds that.
        for (depth, fold) in Fold::around(&entry.step).into_iter().rev().take(3).enumerate() {
            let bar = Rect::new(3.0 + 4.5 * depth as f32, top, 2.0, y - top);
            figure.fill(
                bar,
                0.0,
                if matches!(fold, Fold::Loop(_)) { theme.lane_inactive } else { theme.arrow.faded(0.6) },
            );
            figure.targets.push((Rect { x: bar.x - 1.25, width: 4.5, ..bar }, Hit::Fold(fold)));
        }
    }
    let height = if let Extent::Window { height, .. } = extent { height.max(y + 6.0) } else { y + 28.0 };
    let mut whole = grid.backdrop(scene, height - 22.0, true);
    whole.place(figure, [0.0; 2]);
    future
        .into_iter()
        .for_each(|top| whole.fill(Rect::new(0.0, top, grid.width(), y + 2.0 - top), 0.0, theme.canvas.faded(0.66)));
    whole.text(
        [MARGIN, HEADER / 2.0],
        Align::Start,
        format!("wave {}", scene.step.wave.number),
        (Font::Sans, SMALL),
        theme.text_dim,
    );
    if hidden > 0 && height >= y + 20.0 {
        let text = format!(
            "Not shown: {}",
            counted(hidden, if scene.look.variables.is_empty() { "minor step" } else { "step" })
        );
        whole.text([MARGIN, height - 11.0], Align::Start, text, (Font::Sans, SMALL), theme.text_faint);
    }
    Figure { height, ..whole }
}
