//! The Memory view: shared arrays and buffers at this step, or the outputs against what is expected.

use std::collections::{BTreeMap, BTreeSet};

use super::cells::{Cell, Fit, Row, Scale, State};
use super::grid::{HEADER, MARGIN};
use super::{Align, Figure, Font, Grid, Hit, Rect, SMALL, Scene, Stroke, TEXT, shortened, text_width};
use crate::base::error::counted;
use crate::kernel::{Role, SiteKind};
use crate::report;
use crate::trace::{Region, StepIndex};
use crate::values::lanes::Lane;
use crate::values::layout::{Layout, Leaf};

/// The layout of shared memory on NVIDIA and AMD GPUs.
const BANKS: u32 = 32;
const ROWS: usize = 4;
const LEFT: f32 = MARGIN + 52.0;

/// A variable as a list of scalars, which can be long.
struct Scalars {
    /// Those before or around its main array.
    head: Vec<Leaf>,
    element: Vec<Leaf>,
    start: u32,
    stride: u32,
    len: usize,
}

impl Scalars {
    fn new(layout: &Layout, size: usize) -> Self {
        let Some((start, list)) = layout.array() else {
            let head = layout.leaves(0);
            return Self { len: head.len(), head, element: Vec::new(), start: u32::MAX, stride: 1 };
        };
        let (head, element) = (if list.len.is_none() { layout.leaves(0) } else { Vec::new() }, list.element.leaves(0));
        Self {
            len: head.len() + element.len() * list.len.unwrap_or(layout.tail_len(size)) as usize,
            head,
            element,
            start,
            stride: list.stride,
        }
    }

    fn get(&self, index: usize) -> Leaf {
        let Some(rest) = index.checked_sub(self.head.len()) else { return self.head[index] };
        let (offset, scalar) = self.element[rest % self.element.len()];
        (self.start + (rest / self.element.len()) as u32 * self.stride + offset, scalar)
    }

    fn position(&self, offset: u32) -> usize {
        match offset.checked_sub(self.start) {
            Some(within) => self.head.len() + (within / self.stride) as usize * self.element.len(),
            None => self.head.iter().position(|(own, _)| *own == offset).unwrap_or(0),
        }
    }
}

/// For each bank, the words in it that the step touches.
fn banks(offsets: impl Iterator<Item = u32>) -> BTreeMap<u32, BTreeSet<u32>> {
    offsets.fold(BTreeMap::new(), |mut banks, offset| {
        banks.entry(offset / 4 % BANKS).or_insert_with(BTreeSet::new).insert(offset / 4);
        banks
    })
}

/// The offset under each column. Places that lie close together keep the gaps between them, and the first stands as
/// near as it can to the column `wanted`. Others are packed.
fn spread(places: &[u32], size: u32, columns: u32, wanted: u32) -> Vec<u32> {
    let (Some(&first), Some(&last)) = (places.first(), places.last()) else { return Vec::new() };
    let span = (last - first) / size;
    if span >= columns || places.iter().any(|place| !(place - first).is_multiple_of(size)) {
        return places.to_vec();
    }
    let before = wanted.min(first / size).min(columns - 1 - span);
    (first - before * size..=last).step_by(size as usize).collect()
}

/// The lanes of the step, with an arrow each to the place that it touches.
fn access(scene: &Scene, region: Region) -> Figure {
    let (theme, step, grid) = (
        scene.theme,
        &scene.step,
        Grid {
            left: LEFT,
            pitch: ((scene.grid.width() - LEFT - MARGIN) / scene.grid.count as f32).min(96.0),
            ..scene.grid
        },
    );
    let (scene, (name, layout, _)) = (&Scene { grid, ..*scene }, scene.trace.describe(step.wave.pass, region));
    let touched: Vec<(Lane, u32)> =
        grid.lanes().filter_map(|lane| Some((lane, scene.trace.address(step, lane)?))).collect();
    let places: Vec<u32> = touched.iter().map(|(_, offset)| *offset).collect::<BTreeSet<_>>().into_iter().collect();
    let banks = banks(places.iter().copied().filter(|_| matches!(region, Region::Shared(_))));
    let size = step.site.kind.access().map_or(4, |access| access.layout.size().max(1) as u32);
    let columns = spread(&places, size, grid.count, touched.first().map_or(0, |(lane, _)| lane.0 - grid.first));
    let missed = step.active.lanes().filter(|&lane| scene.trace.address(step, lane).is_none()).count();
    let mut remarks = vec![format!("line {}", step.site.at.line)];
    remarks.extend(banks.values().map(BTreeSet::len).max().map(|ways| {
        if ways > 1 { format!("{ways}-way bank conflict, of {BANKS} banks") } else { "no bank conflict".into() }
    }));
    remarks.extend((missed > 0).then(|| format!("{} out of bounds", counted(missed, "lane"))));
    let mut figure = Figure::default();
    figure.heading(&report::label(step), &remarks.join(" · "), theme);

    let writes = step.site.kind.writes().is_some();
    let lanes = Row::new(
        Row::cells(
            scene,
            step,
            if writes && matches!(step.site.kind, SiteKind::Atomic(..)) { Role::Operand } else { Role::Value },
        ),
        &grid,
        26.0,
    );
    let (memory, leaves) = (
        scene.trace.memory(region, step.wave_id, StepIndex(step.index.0 + 1)),
        step.site.kind.access().map(|access| access.layout.leaves(0)).unwrap_or_default(),
    );
    let cell = |&offset: &u32| {
        if !places.contains(&offset) {
            return Cell::default();
        }
        let readings: Option<Vec<_>> =
            leaves.iter().take(5).map(|&(within, scalar)| memory.read(offset + within, scalar)).collect();
        let marked = banks.get(&(offset / 4 % BANKS)).is_some_and(|words| words.len() > 1);
        Cell {
            marked,
            hit: Some(Hit::Memory(region, offset)),
            ..readings.map_or(unwritten(), |readings| Cell::of(&readings, scene.look.base))
        }
    };
    let (cells, (top, bottom)) = (
        Row::new(columns.iter().map(cell).collect(), &grid, 26.0),
        (HEADER + lanes.height, HEADER + lanes.height + 58.0),
    );
    let mut part = grid.backdrop(scene, top + 4.0, true);
    lanes.draw(&mut part, &grid, HEADER, theme);
    cells.draw(&mut part, &grid, bottom, theme);
    let column = |offset: u32| Lane(grid.first + columns.partition_point(|place| *place < offset) as u32);
    for &(lane, offset) in &touched {
        let stroke = if scene.hovered == Some(lane) {
            Stroke { width: 1.8, color: theme.origin }
        } else {
            Stroke { width: (grid.pitch / 14.0).clamp(0.6, 1.3), color: theme.accent }
        };
        let ends = [[grid.x(lane), top + 1.0], [grid.x(column(offset)), bottom - 1.0]];
        part.arrow(ends[usize::from(!writes)], ends[usize::from(writes)], grid.pitch, stroke);
    }
    let labels: Vec<String> = places
        .iter()
        .map(|&offset| layout.path_to(offset).split(['[', ']']).nth(1).unwrap_or_default().into())
        .collect();
    let every =
        (labels.iter().map(|label| text_width(label, 9.5) + 4.0).fold(1.0, f32::max) / grid.pitch).ceil() as usize;
    for (&offset, label) in places.iter().zip(labels).step_by(every) {
        part.text(
            [grid.x(column(offset)), bottom + cells.height + 10.0],
            Align::Middle,
            label,
            (Font::Mono, 9.5),
            theme.text_dim,
        );
    }
    part.text(
        [LEFT - 8.0, bottom + cells.height / 2.0],
        Align::End,
        shortened(name, 9.5, LEFT - 12.0),
        (Font::Mono, 9.5),
        theme.text_dim,
    );
    figure.stack(Figure { height: bottom + cells.height + 22.0, ..part });
    figure
}

fn unwritten() -> Cell {
    Cell { state: State::Undefined, lines: vec!["?".into()], ..Cell::default() }
}

/// A page of one region, around `focus` unless the reader has turned to another.
fn page(scene: &Scene, region: Region, focus: Option<u32>, touched: &BTreeSet<u32>) -> Figure {
    let (theme, trace, step, at_end) = (scene.theme, scene.trace, &scene.step, scene.look.at_end);
    let (name, layout, size) = trace.describe(step.wave.pass, region);
    let memory = if at_end {
        trace.at_start(region, trace.end())
    } else {
        trace.memory(region, step.wave_id, StepIndex(step.index.0 + 1))
    };
    let (scalars, buffer) =
        (Scalars::new(layout, size), if let Region::Buffer(buffer) = region { Some(buffer) } else { None });
    let wrong = |offset: u32| trace.verdict.mismatch(buffer.filter(|_| at_end)?, offset);
    let cell = |index: usize| {
        let (offset, scalar) = scalars.get(index);
        let mut cell = memory.read(offset, scalar).map_or(unwritten(), |reading| Cell::of(&[reading], scene.look.base));
        cell.lit = memory.writer(offset).map_or_else(
            || buffer.zip(scene.origins).is_some_and(|(buffer, origins)| origins.given.contains(&(buffer, offset))),
            |spot| scene.is_lit(spot),
        );
        cell.lines.extend(wrong(offset).map(|mismatch| format!("≠{}", shortened(&mismatch.expected, 1.0, 12.0))));
        Cell { marked: wrong(offset).is_some(), hit: Some(Hit::Memory(region, offset)), ..cell }
    };
    let (room, start) = (
        scene.grid.width() - LEFT - MARGIN,
        scene.look.pages.get(name).copied().or(focus.map(|offset| scalars.position(offset))).unwrap_or(0),
    );
    let start = start.min(scalars.len.saturating_sub(1));
    let widest =
        (start - start % 32..scalars.len).take(32 * ROWS).map(|index| cell(index).width(10.5)).fold(16.0, f32::max)
            + 9.0;
    let columns = [32, 16, 8, 4]
        .into_iter()
        .find(|&columns| columns as f32 * widest <= room && columns < 2 * scalars.len.max(5))
        .unwrap_or(4);
    let (grid, each) = (
        Grid { left: LEFT, pitch: (room / columns as f32).min(widest.max(64.0)), first: 0, count: columns as u32 },
        columns * ROWS,
    );
    let range = start - start % each..scalars.len.min(start - start % each + each);
    let cells: Vec<Cell> = range.clone().map(cell).collect();
    let (fit, scale) = (Fit::of(cells.iter(), grid.cell_width()), Scale::of(cells.iter()));

    let mut figure = Figure { width: grid.width(), ..Figure::default() };
    let errors = trace.verdict.mismatches.iter().filter(|mismatch| at_end && Some(mismatch.buffer) == buffer).count();
    let remarks = [
        Some(layout.to_string()),
        Some(if buffer.is_some() { "buffer" } else { "shared" }.into()),
        (errors > 0).then(|| format!("{errors} wrong")),
    ];
    figure.heading(name, &remarks.into_iter().flatten().collect::<Vec<String>>().join(" · "), theme);
    if scalars.len > each {
        let (right, text) =
            (scene.grid.width() - MARGIN, format!("values {} to {} of {}", range.start, range.end - 1, scalars.len));
        figure.text([right - 56.0, 16.0], Align::End, text, (Font::Sans, SMALL), theme.text_faint);
        for (x, sign, to) in [
            (right - 48.0, "◀", range.start.checked_sub(each)),
            (right - 22.0, "▶", Some(range.end).filter(|end| *end < scalars.len)),
        ] {
            figure.text(
                [x + 11.0, 16.0],
                Align::Middle,
                sign,
                (Font::Mono, TEXT),
                if to.is_some() { theme.text } else { theme.lane_inactive },
            );
            figure.targets.extend(to.map(|to| (Rect::new(x, 5.0, 22.0, 22.0), Hit::Page(region, to))));
        }
    }
    for (row, first) in cells.chunks(columns).zip(range.step_by(columns)) {
        let (y, height) = (figure.height, fit.height(row.iter(), 22.0));
        let label = layout.path_to(scalars.get(first).0);
        let label = label.find('[').and_then(|start| label[start..].split_inclusive(']').next()).unwrap_or_default();
        figure.text(
            [LEFT - 8.0, y + height / 2.0],
            Align::End,
            shortened(label, 9.5, LEFT - 10.0),
            (Font::Mono, 9.5),
            theme.text_faint,
        );
        for ((cell, lane), index) in row.iter().zip(grid.lanes()).zip(first..) {
            cell.draw(&mut figure, grid.cell(lane, y, height), scale.shade(cell), fit, theme);
            if touched.contains(&scalars.get(index).0) && !cell.lit {
                figure.outline(grid.cell(lane, y, height), 4.0, 1.5, theme.accent);
            }
        }
        figure.height += height + 4.0;
    }
    figure
}

pub fn memory(scene: &Scene) -> Figure {
    let (trace, step, mut figure) =
        (scene.trace, &scene.step, Figure { width: scene.grid.width(), ..Figure::default() });
    if scene.look.at_end {
        let first_wrong =
            |id| trace.verdict.mismatches.iter().find(|mismatch| mismatch.buffer == id).map(|mismatch| mismatch.offset);
        let mut buffers: Vec<_> = trace.resource_ids().collect();
        buffers.sort_by_key(|&id| (first_wrong(id).is_none(), !trace.buffers[id].output));
        buffers
            .into_iter()
            .for_each(|id| figure.stack(page(scene, Region::Buffer(id), first_wrong(id), &BTreeSet::new())));
        return figure;
    }
    let current = trace.touched(step);
    figure.stack(current.map(|region| access(scene, region)).unwrap_or_default());
    let mut regions: Vec<Region> =
        step.debug_info.variables().filter_map(|(id, _)| trace.region(step.wave.pass, id)).collect();
    regions.sort_by_key(|region| matches!(region, Region::Buffer(_)));
    regions.dedup();
    for &region in &regions {
        let leaves = step
            .site
            .kind
            .access()
            .filter(|_| Some(region) == current)
            .map(|access| access.layout.leaves(0))
            .unwrap_or_default();
        let touched: BTreeSet<u32> = step
            .active
            .lanes()
            .filter_map(|lane| trace.address(step, lane))
            .flat_map(|start| leaves.iter().map(move |(offset, _)| start + offset))
            .collect();
        figure.stack(page(scene, region, touched.first().copied(), &touched));
    }
    if regions.is_empty() {
        figure.heading("", "This kernel has no shared memory and no buffers.", scene.theme);
    }
    figure
}
