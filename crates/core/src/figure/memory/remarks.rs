//! The words around a table's numbers: its heading, and footnotes that say what is left out.

use super::contents::Contents;
use super::map::shape_text;
use super::part::Part;
use super::sight::Sight;
use super::table::Slot;
use crate::figure::drawing::{Figure, MARGIN, PROSE_WIDTH_RATIO};
use crate::figure::geometry::Rect;
use crate::figure::hit::Hit;
use crate::figure::pane_size::PaneSize;
use crate::figure::text::{Align, NORMAL_SIZE, SMALL_SIZE, TextStyle, shorten_to_width, text_width};
use crate::trace::Region;

/// The part of a heading's width that its name may take.
const NAME_FRACTION: f32 = 0.4;
const FOOTNOTE_HEIGHT: f32 = 16.0;
const FOOTNOTE_GAP: f32 = 10.0;

/// The name and the type of a table.
pub fn heading(contents: &Contents, available: PaneSize) -> Figure {
    let table = &contents.table;
    let space = match table.region {
        Region::Shared(_) => "shared",
        Region::Buffer(_) => "buffer",
    };
    let mut remark = match contents.texture() {
        Some(texture) => format!("{} {} · texture", shape_text(contents), texture.format),
        None => format!("{} · {space}", table.type_name),
    };
    if let Some(wrong) = contents.wrong_text() {
        remark += &format!(" · {wrong}");
    }

    let name = shorten_to_width(&table.name, NORMAL_SIZE, available.width * NAME_FRACTION);
    let name_width = text_width(&name, NORMAL_SIZE);
    let remark =
        shorten_to_width(&remark, NORMAL_SIZE * PROSE_WIDTH_RATIO, available.width - name_width - 3.0 * MARGIN);
    let mut figure = Figure::new(available.width, 0.0);
    figure.heading(&name, &remark, contents.scene.theme);
    let first = Part::Name(table.region, table.placed(Slot::default()).offset);
    figure.add_target(Rect::new(MARGIN, 0.0, name_width, figure.height), Hit::MemoryPart(first));
    figure
}

/// Says which part of a table is in sight, and what the trace does not know about it. It is empty for most tables.
pub fn footnotes(contents: &Contents, sight: Option<&Sight>, focus: Option<Slot>, available: PaneSize) -> Figure {
    let mut notes = sight.map(|sight| part_in_sight(contents, sight)).unwrap_or_default();
    // The labels of rows and columns do not give the index of a scalar that is far into a table.
    if let Some(focus) = focus.filter(|_| !notes.is_empty()) {
        notes.insert(0, format!("at {}", contents.table.scalar_name(focus)));
    }
    notes.extend(missing_writes(contents));
    let verdict = &contents.scene.trace.verdict;
    if contents.scene.options.at_end && verdict.wrong > verdict.mismatches.len() {
        notes.push(format!("of {} wrong values, the first {} are marked", verdict.wrong, verdict.mismatches.len()));
    }

    let sizes = notes.iter().map(|note| [text_width(note, SMALL_SIZE) * PROSE_WIDTH_RATIO, FOOTNOTE_HEIGHT]);
    let shelves = available.shelve(sizes, FOOTNOTE_GAP);
    let mut figure = Figure::new(0.0, shelves.height);
    let style = TextStyle::sans(SMALL_SIZE, contents.scene.theme.text_faint);
    for (note, [x, y]) in notes.into_iter().zip(shelves.corners) {
        figure.text([x, y + FOOTNOTE_HEIGHT / 2.0], Align::Start, note, style);
    }
    figure
}

fn part_in_sight(contents: &Contents, sight: &Sight) -> Vec<String> {
    let len = contents.table.len;
    let width = sight.across.total;
    let [first, last] = sight.corner_elements();
    let mut notes = Vec::new();
    if sight.down.scrolls() {
        notes.push(match contents.row_width {
            Some(_) => format!("rows {} to {} of {}", first / width, last / width, len.div_ceil(width)),
            None => format!("elements {first} to {} of {len}", last.min(len - 1)),
        });
    }
    if sight.across.scrolls() {
        notes.push(format!("columns {} to {} of {width}", first % width, last % width));
    }
    notes
}

/// During a pass, a buffer lacks the writes of the workgroups that were not recorded.
fn missing_writes(contents: &Contents) -> Option<String> {
    if !contents.is_changing || matches!(contents.table.region, Region::Shared(_)) {
        return None;
    }
    let trace = contents.scene.trace;
    let pass = contents.scene.step.wave.pass;
    let recorded = trace.recorded_workgroup_count(pass);
    let workgroups = trace.passes[pass].workgroup_count() as usize;
    (recorded < workgroups).then(|| format!("with the writes of {recorded} of {workgroups} workgroups"))
}
