//! Colours the cells of the chosen bands by origin, part or digit, and says in the legend what the colours mean.

use super::band::Band;
use super::options::{Coloring, shown_digit};
use super::origins::{LaneOrigins, Origin, OriginTracer};
use super::parts::Dividers;
use super::strip::Strip;
use crate::figure::cells::{Cell, State};
use crate::figure::digit::Digit;
use crate::figure::legend::{LegendEntry, Swatch};
use crate::figure::scene::Scene;
use crate::kernel::SiteKind;
use crate::values::lanes::Lane;

/// Returns the legend's entries for the colours.
pub fn color_bands(scene: &Scene, bands: &mut [Band]) -> Vec<LegendEntry> {
    let mut entries = Vec::new();
    match scene.options.flow.coloring {
        Coloring::Value => {}
        Coloring::Origin => entries.extend(by_origin(scene, bands)),
        Coloring::Part => by_part(scene, bands),
        Coloring::Digit => entries.push(by_digit(scene, bands)),
    }

    let rows = bands.iter().flat_map(Band::strips).flat_map(|strip| &strip.rows);
    let cells = rows.flat_map(|component| &component.row.cells).filter(|cell| cell.state == State::Set);
    let uncolored = cells.filter(|cell| cell.fill.is_none());
    if let Some(last) = uncolored.clone().filter_map(|cell| cell.group).max() {
        entries.push(LegendEntry::new(Swatch::Groups(last + 1), "parts of the wave"));
    } else if scene.options.flow.coloring == Coloring::Part {
        entries.push(LegendEntry::new(Swatch::Fill(scene.theme.cell_low), "no step divides this wave into parts"));
    }
    if uncolored.clone().any(|cell| cell.group.is_none() && cell.value.is_some()) {
        entries.push(LegendEntry::new(Swatch::Shades, "low to high"));
    }
    entries
}

/// Calls `color` for each cell of a strip that has a value, with its lane.
fn for_each_cell(scene: &Scene, strip: &mut Strip, mut color: impl FnMut(&mut Cell, Lane)) {
    for component in &mut strip.rows {
        for (cell, lane) in component.row.cells.iter_mut().zip(scene.grid.lanes()) {
            if cell.state == State::Set {
                color(cell, lane);
            }
        }
    }
}

/// A condition keeps its shades, since they show which lanes take the branch.
fn is_data(band: &Band) -> bool {
    !matches!(band.entry.step.site.kind, SiteKind::Branch | SiteKind::Switch)
}

fn by_part(scene: &Scene, bands: &mut [Band]) {
    let dividers = Dividers::new(scene.trace, &scene.step);
    for band in bands.iter_mut().filter(|band| is_data(band)) {
        let Some(parts) = dividers.parts_at(&band.entry.step) else { return };
        for strip in band.strips_mut() {
            for_each_cell(scene, strip, |cell, lane| cell.group = cell.group.or(parts.part_of(lane)));
        }
        if let Some(operand) = &mut band.operand {
            let color_of = |lane| Some(scene.theme.group(parts.part_of(lane)?));
            operand.arrow_colors = scene.grid.lanes().map(color_of).collect();
        }
    }
}

fn by_digit(scene: &Scene, bands: &mut [Band]) -> LegendEntry {
    let theme = scene.theme;
    let digit = shown_digit(scene);
    for band in bands.iter_mut().filter(|band| is_data(band)) {
        for component in band.strips_mut().flat_map(|strip| &mut strip.rows) {
            for (cell, integer) in component.row.cells.iter_mut().zip(&component.integers) {
                cell.fill = integer.map(|integer| theme.group_fill(digit.of(integer)));
            }
        }
        if let Some(operand) = &mut band.operand
            && let [only] = &operand.strip.rows[..]
        {
            let color_of = |integer: &Option<u64>| integer.map(|integer| theme.group(digit.of(integer)));
            operand.arrow_colors = only.integers.iter().map(color_of).collect();
        }
    }

    let Digit { shift, bits } = digit;
    let place =
        if bits == 1 { format!("bit {shift}") } else { format!("bits {shift} to {}", shift.saturating_add(bits - 1)) };
    LegendEntry::new(Swatch::Groups(1 << bits), format!("digit 0 to {}, in {place}", (1 << bits) - 1))
}

/// The origins of one band's cells.
struct BandOrigins {
    main: LaneOrigins,
    operand: Option<LaneOrigins>,
}

fn by_origin(scene: &Scene, bands: &mut [Band]) -> Option<LegendEntry> {
    let Scene { trace, step, theme, .. } = scene;
    let mut tracer = OriginTracer::new(trace, bands.first()?.entry.positions.start, step.wave_size);
    let mut traced = Vec::new();
    for band in bands.iter_mut().filter(|band| is_data(band) && !band.main.rows.is_empty()) {
        let operand = band.operand.as_ref().map(|_| tracer.of_inputs(&band.entry.step));
        traced.push((BandOrigins { main: tracer.of_value(&band.entry.step), operand }, band));
    }

    // The colours span this wave, and any other lanes that a value in the picture came from.
    let wave =
        Origin::of_lane(step, step.wave.lanes.lowest()?).union(Origin::of_lane(step, step.wave.lanes.highest()?));
    let all = traced.iter().flat_map(|(origins, _)| origins.main.iter().flatten());
    let span = all.fold(wave, |span, origin| span.union(*origin));
    let fraction = |lane: u32| lane.saturating_sub(span.first) as f32 / (span.last - span.first).max(1) as f32;

    let paint = |strip: &mut Strip, origins: &LaneOrigins| {
        if strip.is_mask {
            return;
        }
        for_each_cell(scene, strip, |cell, lane| {
            let Some(Origin { first, last }) = origins[lane.index()] else { return };
            cell.fill = Some(theme.spectrum_fill(fraction(first)));
            cell.right_fill = (first != last).then(|| theme.spectrum_fill(fraction(last)));
        });
    };
    for (origins, band) in traced {
        paint(&mut band.main, &origins.main);
        if let (Some(operand), Some(origins)) = (&mut band.operand, &origins.operand) {
            paint(&mut operand.strip, origins);
            let color_of = |lane: Lane| Some(theme.spectrum(fraction((*origins.get(lane.index())?)?.first)));
            operand.arrow_colors = scene.grid.lanes().map(color_of).collect();
        }
    }

    let size = step.wave_size;
    let name = |lane: u32| {
        let is_one_wave = span.first / size == span.last / size;
        if is_one_wave { format!("lane {}", lane % size) } else { format!("wave {} lane {}", lane / size, lane % size) }
    };
    let limit = if tracer.is_cut_short { ", in recent steps" } else { "" };
    let meaning = format!("first and last origin, from {} to {}{limit}", name(span.first), name(span.last));
    Some(LegendEntry::new(Swatch::Spectrum, meaning))
}
