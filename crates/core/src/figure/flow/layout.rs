//! Chooses which bands go into the figure.

use std::ops::Range;

use super::band::{Band, BandReader};
use super::entries::{Entries, Entry, MAX_SKIPPED};
use crate::figure::backdrop::HEADER_HEIGHT;
use crate::figure::scene::Scene;
use crate::trace::StepIndex;

/// The most bands that a range of steps gets.
const MAX_BANDS: usize = 600;
/// The most height that the bands of [`Extent::Last`] take.
const PAGE_HEIGHT: f32 = 760.0;
/// The part of a window's height that is kept for the note on hidden steps.
const WINDOW_FOOTER: f32 = 24.0;
/// How far down a window the row that it is scrolled to ends, as a fraction of the height. The rest shows what follows.
const ANCHOR_FRACTION: f32 = 0.78;

/// Which steps Flow draws.
#[derive(Clone, Debug)]
pub enum Extent {
    /// As many as fill `height`, around the row that is `scroll` rows below the current one.
    Window { height: f32, scroll: i32 },
    /// Those of the current wave in a range.
    Steps(Range<StepIndex>),
    /// This many rows, ending with the current one, or fewer if they would be taller than a page.
    Last(usize),
}

/// The bands to draw, from top to bottom.
pub struct Layout<'t> {
    pub bands: Vec<Band<'t>>,
    /// How many steps have no band, between the bands or before the wave's first.
    pub hidden_steps: usize,
}

impl<'t> Layout<'t> {
    pub fn new(scene: &Scene<'t>, extent: &Extent) -> Self {
        let entries = Entries::new(scene);
        let reader = &mut BandReader::new(scene);
        let bands = match *extent {
            Extent::Window { height, scroll } => window_bands(reader, &entries, height, scroll),
            Extent::Steps(ref steps) => attached_bands(reader, entries.within(steps.clone()).take(MAX_BANDS)),
            Extent::Last(rows) => last_bands(reader, &entries, rows),
        };
        let hidden_steps = count_hidden_steps(&bands, &entries, extent);
        Self { bands, hidden_steps }
    }
}

/// The steps in a range with which a row of Flow starts. An animation has a frame for each.
pub fn row_steps(scene: &Scene, steps: Range<StepIndex>) -> Vec<StepIndex> {
    Entries::new(scene).within(steps).map(|entry| entry.step.index).collect()
}

fn total_height(bands: &[Band]) -> f32 {
    bands.iter().map(Band::height).sum()
}

fn push_attached<'t>(bands: &mut Vec<Band<'t>>, mut band: Band<'t>) {
    if let Some(above) = bands.last_mut() {
        band.attach_to(above);
    }
    bands.push(band);
}

/// A band for each entry, attached to the one above it.
fn attached_bands<'t>(reader: &mut BandReader<'_, 't>, entries: impl Iterator<Item = Entry<'t>>) -> Vec<Band<'t>> {
    let mut bands = Vec::new();
    for entry in entries {
        push_attached(&mut bands, reader.read(entry));
    }
    bands
}

fn last_bands<'t>(reader: &mut BandReader<'_, 't>, entries: &Entries<'_, 't>, rows: usize) -> Vec<Band<'t>> {
    let current = entries.current_position();
    let first = entries.before(current).take(rows - 1).last().map_or(current, |entry| entry.positions.start);
    let up_to_current = entries.starting_at(first).take_while(|entry| entry.positions.start <= current);

    let mut bands = attached_bands(reader, up_to_current);
    while bands.len() > 1 && total_height(&bands) > PAGE_HEIGHT {
        bands.remove(0);
        bands[0].detach();
    }
    bands
}

/// Fills a window around the *anchor*, which is the row that it is scrolled to.
///
/// The anchor and the rows before it take about three quarters of the space, and the later rows take the rest. Near the
/// start or the end of the wave, one side has too few rows, and the other side gets the space that it leaves.
fn window_bands<'t>(
    reader: &mut BandReader<'_, 't>,
    entries: &Entries<'_, 't>,
    height: f32,
    scroll: i32,
) -> Vec<Band<'t>> {
    let space = height - HEADER_HEIGHT - WINDOW_FOOTER;
    let anchor = entries.scrolled(scroll);

    // Reading a band is the costly part, so at first only those are read that have a place below the anchor for sure.
    let mut later = entries.starting_at(anchor);
    let mut from_anchor: Vec<Band> = Vec::new();
    let mut height_below = 0.0;
    while height_below < space * (1.0 - ANCHOR_FRACTION)
        && let Some(entry) = later.next()
    {
        push_attached(&mut from_anchor, reader.read(entry));
        height_below = total_height(&from_anchor[1..]);
    }
    let anchor_height = from_anchor.first().map_or(0.0, Band::height);
    let space_above = (space * ANCHOR_FRACTION).max(space - height_below) - anchor_height;

    let mut bands = bands_stacked_upwards(reader, entries.before(anchor), space_above);
    for (index, band) in from_anchor.into_iter().chain(later.map(|entry| reader.read(entry))).enumerate() {
        push_attached(&mut bands, band);
        let is_anchor = index == 0;
        if !is_anchor && total_height(&bands) > space {
            bands.pop();
            break;
        }
    }
    bands
}

/// Bands for as many entries as fit into `space`. The entries come latest first, and the bands are from top to bottom.
fn bands_stacked_upwards<'t>(
    reader: &mut BandReader<'_, 't>,
    entries: impl Iterator<Item = Entry<'t>>,
    space: f32,
) -> Vec<Band<'t>> {
    let mut bands: Vec<Band> = Vec::new();
    for entry in entries {
        // Attach before measuring, since the new band may save the one below it its operand row.
        let mut above = reader.read(entry);
        if let Some(top) = bands.first_mut() {
            top.attach_to(&mut above);
        }
        if total_height(&bands) + above.height() > space {
            if let Some(top) = bands.first_mut() {
                top.detach();
            }
            break;
        }
        bands.insert(0, above);
    }
    bands
}

fn count_hidden_steps(bands: &[Band], entries: &Entries, extent: &Extent) -> usize {
    let [first, ..] = bands else { return 0 };
    let first_position = first.entry.positions.start;
    let end = bands[bands.len() - 1].entry.positions.end;

    // If the first band is the wave's first row, the steps before it are hidden too. That is only certain if the search
    // for an earlier row did not give up.
    let starts_wave = !matches!(extent, Extent::Steps(_))
        && first_position <= MAX_SKIPPED
        && entries.before(first_position).next().is_none();
    let start = if starts_wave { 0 } else { first_position };

    let shown: usize = bands.iter().map(|band| band.entry.positions.len()).sum();
    end - start - shown
}
