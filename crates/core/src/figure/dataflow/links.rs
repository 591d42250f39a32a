//! Draws the arrows of a chart, and the thin lines along which values are kept.

use std::ops::Range;

use super::canvas::Canvas;
use super::chart::{Link, Place};
use crate::analysis::stores::VersionId;
use crate::figure::drawing::{Figure, Item, MAX_HEAD_LENGTH, Stroke};

/// Of more arrows than this, only an even sample is looked at to see whether they are in sight.
const MAX_CANDIDATES: usize = 8192;
const NEAR_LINES: usize = 3;
/// The most arrows that the window draws into all lines together.
const MAX_WINDOW_ARROWS: usize = 2200;
/// Up to this many arrows into a line have their full strength. More are fainter, so that they do not merge.
const FULL_STRENGTH_ARROWS: f32 = 48.0;
const FULL_STRENGTH_LINES: f32 = 160.0;
const MIN_OPACITY: f32 = 0.16;
const TO_COME_OPACITY: f32 = 0.55;
/// An arrow that passes behind other lines is this much fainter.
const BACKGROUND_OPACITY: f32 = 0.45;
const KEPT_OPACITY: f32 = 0.3;
const STRAIGHT_WIDTH: f32 = 0.8;
/// More arrows than this into a line are drawn straight in the window, which takes a tenth of the time.
const MAX_WINDOW_CURVES: usize = 140;
/// How far an arrow between two values of one line rises above it.
const ARC_HEIGHT: f32 = 20.0;

/// The arrows into one line that are in sight.
struct Bundle<'c> {
    line: usize,
    links: Vec<&'c Link>,
}

/// How the arrows into one line are drawn.
#[derive(Clone, Copy)]
struct Style {
    is_straight: bool,
    opacity: f32,
}

impl Canvas<'_> {
    /// Returns whether some arrows were left out.
    pub(super) fn draw_links(&self, figure: &mut Figure) -> bool {
        let mut bundles = Vec::new();
        for (index, line) in self.chart.lines.iter().enumerate().filter(|(_, line)| overlap(&line.reach, &self.lines)) {
            // A great crowd of arrows from far above would only lay a haze over the lines between.
            let is_haze = |link: &Link| line.links.len() > MAX_CANDIDATES && link.from.line + NEAR_LINES < index;
            let candidates = sample(&line.links, MAX_CANDIDATES).filter(|link| !is_haze(link));
            bundles
                .push(Bundle { line: index, links: candidates.filter(|link| self.is_in_sight(index, link)).collect() });
        }
        let mut limit = self.max_arrows;
        let total = |limit: usize| bundles.iter().map(|bundle| bundle.links.len().min(limit)).sum::<usize>();
        while !self.is_picture && limit > 1 && total(limit) > MAX_WINDOW_ARROWS {
            limit /= 2;
        }

        let style_of = |bundle: &Bundle| self.style(bundle.line, bundle.links.len().min(limit));
        for bundle in &bundles {
            let style = style_of(bundle);
            self.draw_kept_lines(figure, bundle.line);
            for link in sample(&bundle.links, limit) {
                self.draw_link(figure, bundle.line, link, self.stroke(bundle.line, link, style), style);
            }
        }
        for bundle in &bundles {
            self.draw_lit_links(figure, bundle.line, style_of(bundle));
            self.draw_pointed_links(figure, bundle.line, style_of(bundle));
        }
        bundles
            .iter()
            .any(|bundle| bundle.links.len() > limit || self.chart.lines[bundle.line].links.len() > MAX_CANDIDATES)
    }

    /// An arrow that only passes from side to side tells nothing, and does not count.
    fn is_in_sight(&self, line: usize, link: &Link) -> bool {
        let from_x = self.layout.x(link.from);
        let to_x = self.layout.x(Place { line, column: link.to_column });
        let lines = line.min(link.from.line)..line.max(link.from.line) + 1;
        let margin = self.layout.lines[line].pitch;
        let in_sight = self.sight.x + self.layout.left - margin..self.sight.right() + margin;
        (in_sight.contains(&from_x) || in_sight.contains(&to_x)) && overlap(&lines, &self.lines)
    }

    fn style(&self, line: usize, arrow_count: usize) -> Style {
        let is_straight = !self.is_picture && (self.layout.lines[line].is_strip() || arrow_count > MAX_WINDOW_CURVES);
        let full_strength = if self.layout.lines[line].is_strip() { FULL_STRENGTH_LINES } else { FULL_STRENGTH_ARROWS };
        let opacity = (full_strength / arrow_count as f32).sqrt().clamp(MIN_OPACITY, 1.0);
        Style { is_straight, opacity }
    }

    fn stroke(&self, line: usize, link: &Link, style: Style) -> Stroke {
        let theme = self.scene.theme;
        let source = &self.chart.graph.versions[link.source];
        let target = &self.chart.graph.versions[link.target];
        let is_hand_off = self.chart.is_hand_off(link);

        let mut opacity = style.opacity;
        let color = if is_hand_off {
            opacity = opacity.sqrt();
            theme.accent
        } else if link.is_index {
            theme.keyword
        } else if let Some(color) = self.destination_color(link.target)
            && source.reading == target.reading
        {
            // A crowd of lines in their final colours would be grey until the last round of a sort.
            let landing = link.to_column as f32 / self.chart.lines[line].column_count as f32;
            if self.layout.lines[line].is_strip() { theme.spectrum(landing) } else { color }
        } else {
            theme.arrow
        };
        if link.from.line + 1 < line && !is_hand_off {
            opacity *= BACKGROUND_OPACITY;
        }
        if self.is_to_come(link.target) {
            opacity *= TO_COME_OPACITY;
        }

        let layout = &self.layout.lines[line];
        let stroke = Stroke::arrow(layout.pitch, color.faded(opacity));
        if layout.is_strip() { Stroke { width: STRAIGHT_WIDTH, ..stroke } } else { stroke }
    }

    fn draw_link(&self, figure: &mut Figure, line: usize, link: &Link, stroke: Stroke, style: Style) {
        let source_line = &self.layout.lines[link.from.line];
        let target_line = &self.layout.lines[line];
        let from_x = self.layout.x(link.from);
        let to_x = self.layout.x(Place { line, column: link.to_column });
        if link.from.line == line {
            return draw_arc(figure, from_x, to_x, target_line.top, stroke, target_line.is_strip());
        }

        // An arrow leads up if its wave read what another wave, further on in the kernel, had already written.
        let [from, to] = if link.from.line < line {
            [[from_x, source_line.bottom()], [to_x, target_line.top]]
        } else {
            [[from_x, source_line.top], [to_x, target_line.bottom()]]
        };
        if style.is_straight {
            figure.line([from, to], stroke);
        } else if target_line.is_strip() {
            let middle_y = f32::midpoint(from[1], to[1]);
            figure.items.push(Item::Curve { points: [from, [from_x, middle_y], [to_x, middle_y], to], stroke });
        } else {
            figure.arrow(from, to, target_line.pitch, stroke);
        }
    }

    /// Draws the arrows along which the selected value came about.
    fn draw_lit_links(&self, figure: &mut Figure, line: usize, style: Style) {
        if self.scene.origins.is_none() {
            return;
        }
        let mut lit = Vec::new();
        for slot in self.chart.lines[line].slots.iter().filter(|slot| !slot.is_kept && self.is_lit(slot.version)) {
            let links = sample(self.links_into(line, slot.column), self.max_arrows);
            lit.extend(links.filter(|link| !link.is_index && self.is_lit(link.source)));
            if lit.len() > MAX_CANDIDATES {
                break;
            }
        }
        self.draw_on_top(figure, line, &lit, Stroke::lit_arrow(self.scene.theme), style);
    }

    /// Draws the arrows into the value under the pointer, and out of it.
    fn draw_pointed_links(&self, figure: &mut Figure, line: usize, style: Style) {
        let Some(pointed) = self.pointed_version() else { return };
        let is_target = self.chart.graph.versions[pointed].row == self.chart.lines[line].row;
        if !is_target && self.chart.uses[pointed.index()].iter().all(|used| used.line != line) {
            return;
        }
        let links = self.chart.lines[line].links.iter();
        let own: Vec<&Link> = links.filter(|link| link.source == pointed || link.target == pointed).collect();
        let stroke = Stroke { color: self.scene.theme.text, ..Stroke::lit_arrow(self.scene.theme) };
        self.draw_on_top(figure, line, &own, stroke, style);
    }

    fn draw_on_top(&self, figure: &mut Figure, line: usize, links: &[&Link], stroke: Stroke, style: Style) {
        let is_crowd = links.len() as f32 > FULL_STRENGTH_ARROWS;
        let faint = Stroke { width: STRAIGHT_WIDTH, color: stroke.color.faded(TO_COME_OPACITY) };
        for link in sample(links, self.max_arrows) {
            self.draw_link(figure, line, link, if is_crowd { faint } else { stroke }, style);
        }
    }

    fn links_into(&self, line: usize, column: u32) -> &[Link] {
        let links = &self.chart.lines[line].links;
        let start = links.partition_point(|link| link.to_column < column);
        &links[start..links.partition_point(|link| link.to_column <= column)]
    }

    /// Joins each kept value to itself in the line above.
    fn draw_kept_lines(&self, figure: &mut Figure, line: usize) {
        let Some(above) = line.checked_sub(1) else { return };
        if self.layout.lines[line].is_strip() || !self.lines.contains(&line) {
            return;
        }
        let theme = self.scene.theme;
        for slot in self.slots_in_sight(line).iter().filter(|slot| slot.is_kept) {
            let is_above =
                self.slots_in(above, slot.column..slot.column + 1).iter().any(|it| it.version == slot.version);
            if !is_above {
                continue;
            }
            let stroke = if self.leads_to_selected(line, slot.version) {
                Stroke::lit_arrow(theme)
            } else {
                Stroke::hairline(theme.arrow.faded(KEPT_OPACITY))
            };
            let x = self.layout.x(Place { line, column: slot.column });
            figure.line([[x, self.layout.lines[above].bottom()], [x, self.layout.lines[line].top]], stroke);
        }
    }

    /// Whether a value that a line keeps is still to go into the selected value.
    pub(super) fn leads_to_selected(&self, line: usize, version: VersionId) -> bool {
        let uses = &self.chart.uses[version.index()];
        self.is_lit(version) && uses.iter().any(|used| used.line > line && self.is_lit(used.target))
    }
}

/// Draws an arrow from one value of a line to another, over the line.
fn draw_arc(figure: &mut Figure, from_x: f32, to_x: f32, top: f32, stroke: Stroke, is_strip: bool) {
    // It leaves beside the middle, where other arrows arrive.
    let head = if is_strip { 0.0 } else { MAX_HEAD_LENGTH };
    let from_x = from_x + head.copysign(to_x - from_x) * 1.5;
    let points = [[from_x, top], [from_x, top - ARC_HEIGHT], [to_x, top - ARC_HEIGHT - head], [to_x, top - head]];
    figure.items.push(Item::Curve { points, stroke });
    if !is_strip {
        figure.arrowhead([to_x, top], head, stroke.color);
    }
}

fn overlap(left: &Range<usize>, right: &Range<usize>) -> bool {
    left.start < right.end && right.start < left.end
}

/// At most `count` of some items, evenly spaced. The spacing is odd, so that it does not fall in with a pattern in a
/// power of two.
fn sample<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> {
    items.iter().step_by(items.len().div_ceil(count) | 1)
}
