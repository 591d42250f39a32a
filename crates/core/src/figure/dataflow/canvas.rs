//! Draws the part of a chart that is in sight.

use std::ops::Range;

use super::chart::{Chart, Place, Slot};
use super::layout::Layout;
use super::options::Coloring;
use crate::analysis::BufferOffset;
use crate::analysis::stores::{RowKind, VersionId};
use crate::figure::cells::NEUTRAL_SHADE;
use crate::figure::drawing::{Figure, Stroke};
use crate::figure::geometry::{Point, Rect};
use crate::figure::legend::{Swatch, remark};
use crate::figure::scene::Scene;
use crate::figure::theme::Color;
use crate::trace::Region;

/// The most arrows into one line that the window draws, and that a picture has.
const WINDOW_ARROWS: usize = 520;
const PICTURE_ARROWS: usize = 4200;
/// The most lines of a picture.
const PICTURE_LINES: usize = 120;
/// A picture is at least this wide, for the sake of its remarks.
const MIN_PICTURE_WIDTH: f32 = 420.0;
/// How far a line's label and its arcs reach above and below it.
const LINE_REACH: f32 = 30.0;

/// A drawn chart.
pub struct Drawn {
    pub figure: Figure,
    pub coloring: Coloring,
    /// A sentence on each thing that is left out.
    pub remarks: Vec<String>,
}

/// What all parts of the drawing share.
pub(super) struct Canvas<'c> {
    pub scene: &'c Scene<'c>,
    pub chart: &'c Chart,
    pub layout: &'c Layout,
    /// The part of the figure that is in sight.
    pub sight: Rect,
    /// The lines that are in sight.
    pub lines: Range<usize>,
    /// The place under the pointer.
    pub pointed: Option<Place>,
    pub current_line: Option<usize>,
    pub coloring: Coloring,
    pub max_arrows: usize,
    /// Whether there is no pointer and no hurry, so that every value is drawn.
    pub is_picture: bool,
}

/// Draws what lies in `sight`, for the window.
pub fn draw(scene: &Scene, chart: &Chart, layout: &Layout, sight: Rect, pointer: Option<Point>) -> Drawn {
    let canvas = Canvas::new(scene, chart, layout, sight);
    // The labels stay in place, and hide the columns that are scrolled under them.
    let pointer = pointer.filter(|[x, _]| *x >= sight.x + layout.left);
    Canvas { pointed: pointer.and_then(|point| layout.place_at(point)), ..canvas }.draw()
}

/// Draws a whole chart. Of a very long one, it draws the lines that lead up to the current step.
pub fn picture(scene: &Scene) -> Figure {
    let chart = Chart::new(scene.trace, scene.step.index, scene.options);
    if chart.is_empty() {
        return remark("Nothing is stored in this part of the run.", MIN_PICTURE_WIDTH, scene.theme);
    }
    let layout = Layout::for_picture(&chart, scene.options.is_narrow);
    let mut sight = Rect::new(0.0, 0.0, layout.width(), layout.height);
    let mut remarks = Vec::new();
    if chart.lines.len() > PICTURE_LINES {
        let current = Canvas::new(scene, &chart, &layout, sight).current_line;
        let first = current.map_or(0, |line| (line + 1).saturating_sub(PICTURE_LINES));
        let last = first + PICTURE_LINES - 1;
        sight.y = if first == 0 { 0.0 } else { layout.line_y(first) - LINE_REACH / 2.0 };
        sight.height = layout.line_y(last) + LINE_REACH / 2.0 - sight.y;
        remarks.push(format!("These are rows {} to {} of {}.", first + 1, last + 1, chart.lines.len()));
    }

    let canvas = Canvas::new(scene, &chart, &layout, sight);
    let drawn = Canvas { max_arrows: PICTURE_ARROWS, is_picture: true, ..canvas }.draw();
    remarks.extend(drawn.remarks);
    let mut body = drawn.figure;
    let min_width = if scene.options.is_narrow { 0.0 } else { MIN_PICTURE_WIDTH };
    let mut figure = Figure::new(layout.width().max(min_width), 0.0);
    body.height = sight.y + sight.height;
    figure.place(body, [0.0, -sight.y]);
    if scene.options.is_clean {
        figure.notes.omissions = remarks;
    } else {
        figure.stack(remark(&remarks.join(" "), figure.width, scene.theme));
    }
    figure
}

impl<'c> Canvas<'c> {
    fn new(scene: &'c Scene<'c>, chart: &'c Chart, layout: &'c Layout, sight: Rect) -> Self {
        let options = &scene.options.dataflow;
        let first = layout.lines.partition_point(|line| line.middle() < sight.y - LINE_REACH / 2.0);
        let end = layout.lines.partition_point(|line| line.middle() < sight.y + sight.height + LINE_REACH / 2.0);
        Self {
            scene,
            chart,
            layout,
            sight,
            lines: first..end,
            pointed: None,
            current_line: if options.is_finished { None } else { chart.current_line(scene.trace, &scene.step) },
            coloring: options.coloring.unwrap_or(chart.tints.suited_coloring(layout.has_numbers())),
            max_arrows: WINDOW_ARROWS,
            is_picture: false,
        }
    }

    fn draw(&self) -> Drawn {
        let mut figure = Figure::new(self.layout.width(), self.layout.height);
        let mut remarks = self.chart.omissions();
        self.explain(&mut figure);
        self.draw_bands(&mut figure);
        if self.draw_links(&mut figure) {
            let advice = if self.is_picture { "" } else { " Zoom in, or point at a value for its own." };
            remarks.push(format!("Crowded rows have only some of their arrows.{advice}"));
        }
        for line in self.lines.clone() {
            self.draw_slots(&mut figure, line);
        }
        self.draw_labels(&mut figure);
        Drawn { figure, coloring: self.coloring, remarks }
    }

    /// Adds what the legend says of the whole chart, so that it does not change as the chart is scrolled.
    fn explain(&self, figure: &mut Figure) {
        let theme = self.scene.theme;
        match self.coloring {
            Coloring::Origins => figure.explain(Swatch::Fill(theme.shade(NEUTRAL_SHADE)), "written"),
            Coloring::Value => figure.explain(Swatch::Shades, "low to high"),
            Coloring::Destination => figure.explain(Swatch::Spectrum, "where it ends up"),
        }
        if self.coloring == Coloring::Destination && self.layout.lines.iter().any(|line| line.is_strip()) {
            figure.explain(Swatch::Line(Stroke::hairline(theme.spectrum(0.5))), "coloured by where it lands");
        }
        if self.scene.origins.is_some() {
            figure.explain(Swatch::Lit, "feeds the selected value");
        }
        if self.chart.has_hand_offs {
            figure.explain(Swatch::Line(Stroke::current_row(theme)), "from another workgroup");
        }
        if self.chart.lines.iter().any(|line| line.links.iter().take(1).any(|link| link.is_index)) {
            figure.explain(Swatch::Line(Stroke::hairline(theme.keyword)), "chose the index");
        }
        if self.chart.lines.iter().any(|line| line.follows_barrier) {
            figure.explain(Swatch::Dashes(Stroke::hairline(theme.arrow)), "barrier");
        }
    }

    /// The values of a line that are in sight.
    pub fn slots_in_sight(&self, line: usize) -> &'c [Slot] {
        let left = self.sight.x + self.layout.left;
        self.slots_in(line, self.layout.columns_between(line, left, self.sight.right()))
    }

    pub fn slots_in(&self, line: usize, columns: Range<u32>) -> &'c [Slot] {
        let slots = &self.chart.lines[line].slots;
        let start = slots.partition_point(|slot| slot.column < columns.start);
        let end = slots.partition_point(|slot| slot.column < columns.end);
        &slots[start..end.max(start)]
    }

    /// The value under the pointer.
    pub fn pointed_version(&self) -> Option<VersionId> {
        let Place { line, column } = self.pointed?;
        self.slots_in(line, column..column + 1).first().map(|slot| slot.version)
    }

    /// Whether the selected value is this one, or was computed from it.
    pub fn is_lit(&self, id: VersionId) -> bool {
        let Some(origins) = self.scene.origins else { return false };
        let graph = &self.chart.graph;
        let version = &graph.versions[id];
        if version.writes.iter().chain(&version.read).any(|access| origins.lit.contains(&access.spot)) {
            return true;
        }
        let row = &graph.rows[version.row];
        match graph.arrays[row.array].region {
            Region::Buffer(buffer) if !row.kind.is_computed() => {
                origins.given.contains(&BufferOffset { buffer, offset: version.offset })
            }
            _ => false,
        }
    }

    /// Whether a value is written only after the current step.
    pub fn is_to_come(&self, id: VersionId) -> bool {
        if self.scene.options.dataflow.is_finished {
            return false;
        }
        let version = &self.chart.graph.versions[id];
        let row = &self.chart.graph.rows[version.row];
        match version.writes.last() {
            Some(last) => last.spot.step > self.scene.step.index,
            None => row.kind == RowKind::Pass && row.pass >= self.scene.step.wave.pass,
        }
    }

    /// The colour of the column in which a value ends up, if values are coloured by that.
    pub fn destination_color(&self, id: VersionId) -> Option<Color> {
        if self.coloring != Coloring::Destination {
            return None;
        }
        self.chart.tints.destination(id).map(|fraction| self.scene.theme.spectrum(fraction))
    }
}
