//! The Radix view: keys coloured by digit, the histogram, the buckets' offsets, and where the step sends its keys.

use super::cells::{Cell, Fit, Row, State, brief};
use super::grid::{HEADER, MARGIN};
use super::{Align, Figure, Font, Grid, Hit, Rect, Scene, Stroke, text_width};
use crate::kernel::{AtomicOp, Operator, Role, Site, SiteId, SiteKind, Space};
use crate::scenario::{Radix, ResourceId, Shift};
use crate::trace::{Memory, Reading, Region, StepIndex};
use crate::values::lanes::Lane;

const LEFT: f32 = MARGIN + 40.0;
/// A longer buffer shows the stretch around the step's keys.
const MAX_KEYS: u32 = 1024;

struct Sort<'s> {
    scene: &'s Scene<'s>,
    radix: &'s Radix,
    shift: u32,
}

/// The counts as they stand after the step.
pub struct Histogram {
    pub name: String,
    /// For each bucket. Where the array has several counts for each digit, they are taken as digit-major, and added.
    pub counts: Vec<f64>,
    /// What the step's atomics added to each.
    pub added: Vec<f64>,
    pub offsets: Vec<String>,
    /// The greatest count at the end of the pass, so that the bars can grow against a fixed scale.
    pub top: f64,
}

impl<'s> Sort<'s> {
    fn new(scene: &'s Scene<'s>) -> Option<Self> {
        let radix = scene.trace.about.radix.as_ref()?;
        let shift = match radix.shift {
            Shift::Fixed(shift) => shift,
            Shift::Field { buffer, offset, scalar } => {
                scalar.read(scene.trace.contents(buffer, scene.step.wave.pass), offset as usize).bits as u32
            }
        };
        Some(Self { scene, radix, shift })
    }

    fn digit(&self, key: Reading) -> u32 {
        (key.number.bits.checked_shr(self.shift).unwrap_or(0) & ((1 << self.radix.bits) - 1)) as u32
    }

    fn after(&self, region: Region, step: StepIndex) -> Memory<'s> {
        self.scene.trace.memory(region, self.scene.step.wave_id, StepIndex(step.0 + 1))
    }

    fn region(&self, name: &str) -> Option<Region> {
        let (trace, debug_info) = (self.scene.trace, self.scene.step.debug_info);
        let shared =
            debug_info.variables().find(|(_, variable)| variable.space == Space::Shared && variable.name == name);
        shared
            .map(|(id, _)| Region::Shared(id))
            .or_else(|| trace.resource_ids().find(|&id| trace.buffers[id].name == name).map(Region::Buffer))
    }

    /// For each bucket, its stretch of an array. Of a shared array, only the start is taken.
    fn buckets(&self, region: Region, memory: &Memory) -> Vec<Vec<Option<Reading>>> {
        let (buckets, (_, layout, size)) =
            (1usize << self.radix.bits, self.scene.trace.describe(self.scene.step.wave.pass, region));
        let leaves = layout.leaves(layout.tail_len(size).min(1 << 16));
        let each = if matches!(region, Region::Buffer(_)) && leaves.len() % buckets == 0 {
            (leaves.len() / buckets).max(1)
        } else {
            1
        };
        leaves
            .chunks(each)
            .take(buckets)
            .map(|stretch| stretch.iter().map(|&(offset, scalar)| memory.read(offset, scalar)).collect())
            .collect()
    }

    /// Where each bucket starts, and then where the last ends, if the counts have been scanned in place: they rise from
    /// zero, and add up to more than there are keys.
    fn scanned(&self, region: Region, memory: &Memory) -> Option<Vec<f64>> {
        let (_, layout, size) =
            self.scene.trace.describe(self.scene.step.wave.pass, Region::Buffer(*self.radix.keys.first()?));
        let keys = f64::from(layout.array()?.1.len.unwrap_or(layout.tail_len(size)));
        let number = |count: Option<Reading>| Some(count?.number.to_f64());
        let buckets: Vec<Vec<f64>> = self
            .buckets(region, memory)
            .into_iter()
            .map(|stretch| stretch.into_iter().map(number).collect())
            .collect::<Option<_>>()?;
        let all = || buckets.iter().flatten().copied();
        let is_scanned = all().next() == Some(0.0) && all().chain([keys]).is_sorted() && all().sum::<f64>() > keys;
        is_scanned.then(|| buckets.iter().map(|stretch| stretch[0]).chain([keys]).collect())
    }

    fn key_cell(&self, key: Reading, hit: Hit) -> Cell {
        let digit = self.digit(key);
        let shown = self.scene.look.bucket.is_none_or(|bucket| bucket == digit);
        let cell = Cell {
            group: Some(digit as usize),
            lit: self.scene.look.bucket == Some(digit),
            hit: Some(hit),
            ..Cell::of(&[key], self.scene.look.base)
        };
        if shown { cell } else { Cell { state: State::Unchanged, ..cell } }
    }

    /// The keys of one buffer. If the step touches it, its lanes stand above, with arrows.
    fn keys(&self, buffer: ResourceId) -> Option<Figure> {
        let (scene, region) = (self.scene, Region::Buffer(buffer));
        let (theme, step, (name, layout, size)) =
            (scene.theme, &scene.step, scene.trace.describe(scene.step.wave.pass, region));
        let ((start, list), memory) = (layout.array()?, self.after(region, step.index));
        let (len, room) = (list.len.unwrap_or(layout.tail_len(size)), scene.grid.width() - LEFT - MARGIN);
        let element = |lane: Lane| {
            Some((
                lane,
                scene
                    .trace
                    .address(step, lane)
                    .filter(|_| scene.trace.touched(step) == Some(region))?
                    .checked_sub(start)?
                    / list.stride,
            ))
        };
        let touched: Vec<(Lane, u32)> = scene.grid.lanes().filter_map(element).collect();
        let first = touched.first().map_or(0, |(_, index)| index - index % MAX_KEYS);
        let (range, offset) =
            (first..len.min(first + MAX_KEYS), |index: u32| start + index * list.stride + self.radix.key_offset);
        // What a buffer that the pass only writes held before is left over, and is not among the keys being sorted.
        let reaches = |site: &&Site| {
            site.kind.access().is_some_and(|access| scene.trace.region(step.wave.pass, access.variable) == Some(region))
        };
        let mut sites = step.debug_info.sites.iter().filter(reaches).peekable();
        let is_target = sites.peek().is_some() && sites.all(|site| matches!(site.kind, SiteKind::Store(_)));
        let is_stale = |index: u32| {
            is_target
                && memory
                    .writer(offset(index))
                    .is_none_or(|(writer, _)| scene.trace.step(writer).wave.pass != step.wave.pass)
        };
        let key = |index: u32| {
            let cell = memory
                .read(offset(index), self.radix.key)
                .map_or_else(Cell::default, |key| self.key_cell(key, Hit::Memory(region, offset(index))));
            if cell.state == State::Set && is_stale(index) {
                Cell { state: State::Unchanged, lit: false, ..cell }
            } else {
                cell
            }
        };
        let cells: Vec<Cell> = range.clone().map(key).collect();

        let mut figure = Figure::default();
        let part = if range.len() < len as usize {
            format!("keys {} to {} of {len}", range.start, range.end - 1)
        } else {
            format!("{len} keys")
        };
        figure.heading(
            name,
            &format!("{part}, coloured by bits {} to {}", self.shift, self.shift.saturating_add(self.radix.bits - 1)),
            theme,
        );
        // The whole buffer in one strip, which the arrows reach without crossing anything.
        let strip =
            Grid { left: LEFT, pitch: room / range.len().max(1) as f32, first: range.start, count: range.len() as u32 };
        if !touched.is_empty() {
            let grid = Grid { left: LEFT, pitch: room / scene.grid.count as f32, ..scene.grid };
            let mut lanes = Row::cells(&Scene { grid, ..*scene }, step, Role::Value);
            for &(lane, index) in &touched {
                let own = &mut lanes[(lane.0 - grid.first) as usize];
                *own = Cell { hit: own.hit, ..key(index) };
            }
            let (row, writes) = (Row::new(lanes, &grid, 22.0), step.site.kind.writes().is_some());
            let mut part = grid.backdrop(scene, HEADER + row.height, true);
            row.draw(&mut part, &grid, HEADER, theme);
            for (lane, index) in touched.iter().copied().filter(|(_, index)| range.contains(index)) {
                let color = if scene.hovered == Some(lane) {
                    theme.origin
                } else {
                    key(index).group.map_or(theme.arrow, |digit| theme.group(digit))
                };
                let ends = [[grid.x(lane), part.height + 1.0], [strip.x(Lane(index)), part.height + 59.0]];
                part.arrow(
                    ends[usize::from(!writes)],
                    ends[usize::from(writes)],
                    grid.pitch.min(12.0),
                    Stroke { width: 1.3, color },
                );
            }
            figure.stack(Figure { height: part.height + 60.0, ..part });
        }
        let (fit, y) = (Fit::of(cells.iter(), strip.cell_width()), figure.height);
        let (in_strip, height) = (fit != Fit::Nothing, fit.height(cells.iter(), 20.0));
        for (cell, index) in cells.iter().zip(strip.lanes()) {
            match cell.group.filter(|_| !in_strip) {
                Some(digit) => {
                    let (rect, faint) = (strip.cell(index, y, height), cell.state == State::Unchanged);
                    figure.fill(rect, 0.0, if faint { theme.lane_unchanged } else { theme.group(digit) });
                    figure.targets.extend(cell.hit.map(|hit| (rect, hit)));
                }
                None => cell.draw(&mut figure, strip.cell(index, y, height), 0.0, fit, theme),
            }
        }
        figure.height += height + 6.0;
        // Where the strip has no room for numbers, a short buffer is written out below it.
        let widest = cells.iter().map(|cell| cell.width(9.5)).fold(12.0, f32::max) + 6.0;
        let columns = [32, 16, 8].into_iter().find(|&columns| columns as f32 * widest <= room).unwrap_or(4);
        let table = Grid { pitch: room / columns as f32, first: 0, count: columns as u32, ..strip };
        for (row, index) in
            cells.chunks(columns).zip(range.step_by(columns)).filter(|_| !in_strip && cells.len() <= 4 * columns)
        {
            figure.text(
                [LEFT - 6.0, figure.height + 9.0],
                Align::End,
                format!("[{index}]"),
                (Font::Mono, 9.5),
                theme.text_faint,
            );
            let y = figure.height;
            row.iter().zip(table.lanes()).for_each(|(cell, column)| {
                cell.draw(&mut figure, table.cell(column, y, 18.0), 0.0, Fit::Across(9.5), theme)
            });
            figure.height += 20.0;
        }
        Some(figure)
    }
}

impl Histogram {
    pub fn of(scene: &Scene) -> Option<Self> {
        let (sort, trace, step) = (Sort::new(scene)?, scene.trace, &scene.step);
        let named = sort.radix.counts.as_deref().and_then(|name| sort.region(name));
        // A pass may count in shared memory first. While it does, that is the histogram to watch.
        let adds = |site: &Site| match &site.kind {
            SiteKind::Atomic(atomic, access) if atomic.op == AtomicOp::Apply(Operator::Add) => {
                trace.region(step.wave.pass, access.variable)
            }
            _ => None,
        };
        let begun = |(id, site): (SiteId, &Site)| adds(site).filter(|_| id <= step.site_id);
        let fills = |site: &Site| {
            site.kind.writes().is_some_and(|access| trace.region(step.wave.pass, access.variable) == named)
        };
        let mut filling = step.debug_info.sites.iter().filter(|site| fills(site)).peekable();
        let counting = (named.is_none() || filling.peek().is_some()) && filling.all(|site| adds(site).is_none());
        let region = (0..).map(SiteId).zip(&step.debug_info.sites).filter(|_| counting).find_map(begun).or(named)?;
        let sums = |memory: &Memory| -> Vec<f64> {
            sort.buckets(region, memory)
                .iter()
                .map(|stretch| stretch.iter().flatten().map(|count| count.number.to_f64()).sum())
                .collect()
        };
        let name = trace.describe(step.wave.pass, region).0.into();
        let now = sort.after(region, step.index);
        if let Some(starts) = sort.scanned(region, &now) {
            let counts: Vec<f64> = starts.windows(2).map(|pair| pair[1] - pair[0]).collect();
            let (offsets, top) = (
                starts[..counts.len()].iter().map(f64::to_string).collect(),
                counts.iter().copied().fold(1.0, f64::max),
            );
            return Some(Self { name, added: vec![0.0; counts.len()], counts, offsets, top });
        }
        let counts = sums(&now);
        let before = if adds(step.site) == Some(region) {
            sums(&trace.memory(region, step.wave_id, step.index))
        } else {
            counts.clone()
        };
        let last = trace
            .siblings(step.wave_id)
            .filter_map(|wave| trace.wave_steps(wave).last().copied())
            .max()
            .unwrap_or(step.index);
        let starts = sort
            .radix
            .offsets
            .as_deref()
            .and_then(|name| sort.region(name))
            .map(|region| sort.buckets(region, &sort.after(region, step.index)));
        let offsets = starts
            .unwrap_or_default()
            .iter()
            .map(|stretch| stretch[0].map_or("?".into(), |start| brief(start, crate::trace::Base::Decimal)))
            .collect();
        let top = sums(&sort.after(region, last)).into_iter().chain(counts.iter().copied()).fold(1.0, f64::max);
        let added = counts.iter().zip(before).map(|(now, before)| (now - before).max(0.0)).collect();
        Some(Self { name, counts, added, offsets, top })
    }

    /// The bars, for pictures. The window draws them with egui_plot.
    pub fn figure(&self, scene: &Scene) -> Figure {
        const TALL: f32 = 120.0;
        let (theme, mut figure) = (scene.theme, Figure::default());
        figure.heading(&self.name, "counts by digit", theme);
        let grid = Grid {
            left: LEFT,
            pitch: (scene.grid.width() - LEFT - MARGIN) / self.counts.len().max(1) as f32,
            first: 0,
            count: self.counts.len() as u32,
        };
        let (floor, size) = (figure.height + 14.0 + TALL, (Font::Mono, 10.5));
        for (digit, bucket) in grid.lanes().enumerate() {
            let (x, [height, added]) = (
                grid.x(bucket),
                [self.counts[digit], self.added[digit]].map(|count| (count / self.top).max(0.0) as f32 * TALL),
            );
            let bar = Rect::new(x - grid.pitch * 0.36, floor - height, grid.pitch * 0.72, height);
            figure.fill(
                bar,
                0.0,
                theme.group(digit).faded(if scene.look.bucket.is_none_or(|own| own == bucket.0) { 0.8 } else { 0.25 }),
            );
            if added > 0.0 {
                figure.outline(Rect { height: added, ..bar }, 0.0, 1.6, theme.text);
            }
            let texts = [
                (bar.y - 8.0, self.counts[digit].to_string()),
                (floor + 11.0, format!("{digit:X}")),
                (floor + 27.0, self.offsets.get(digit).cloned().unwrap_or_default()),
            ];
            texts
                .into_iter()
                .filter(|(_, text)| text_width(text, size.1) < grid.pitch)
                .for_each(|(y, text)| figure.text([x, y], Align::Middle, text, size, theme.text));
            figure.targets.push((Rect::new(bar.x, floor - TALL, bar.width, TALL + 20.0), Hit::Bucket(bucket.0)));
        }
        figure.line([[LEFT, floor], [grid.width() - MARGIN, floor]], 1.0, theme.arrow);
        for (y, label) in
            [(11.0, "digit"), (27.0, "starts at")].into_iter().take(1 + usize::from(!self.offsets.is_empty()))
        {
            figure.text([LEFT - 4.0, floor + y], Align::End, label, (Font::Sans, 10.5), theme.text_dim);
        }
        Figure { width: grid.width(), height: floor + 38.0, ..figure }
    }
}

/// The keys; `None` if the scenario does not say where they are.
pub fn radix(scene: &Scene) -> Option<Figure> {
    let (sort, trace, pass) = (Sort::new(scene)?, scene.trace, scene.step.wave.pass);
    let mut buffers = sort.radix.keys.clone();
    // Keys are scattered into buffers of their own type, which need not be named.
    let alike = |other: &ResourceId| {
        buffers.first().is_some_and(|&keys| {
            let [ours, theirs] = [keys, *other]
                .map(|id| (trace.buffers[id].layout.array().map(|(_, list)| &list.element), trace.output(id).len()));
            ours == theirs && ours.0.is_some_and(|element| element.components().is_none())
        })
    };
    let others: Vec<ResourceId> = trace.passes[pass]
        .bindings
        .iter()
        .map(|(_, buffer)| *buffer)
        .filter(|other| !buffers.contains(other) && alike(other))
        .collect();
    buffers.extend(others);
    let mut figure = Figure { width: scene.grid.width(), ..Figure::default() };
    buffers.into_iter().filter_map(|buffer| sort.keys(buffer)).for_each(|keys| figure.stack(keys));
    Some(figure)
}
