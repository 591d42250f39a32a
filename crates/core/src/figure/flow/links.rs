//! What joins a wave operation's operand to its result: arrows for shuffles, brackets for scans and reductions.

use std::ops::Range;

use crate::figure::cells::{brief, letter};
use crate::figure::{Align, Figure, Font, Item, Rect, Scene, Stroke, point_on, text_width};
use crate::kernel::{Role, Scan, WaveOp};
use crate::trace::Step;
use crate::values::lanes::{Lane, LaneMask};

/// Brackets of scattered parts lie above one another, on so many levels at most.
const LEVELS: usize = 8;
const LEVEL: f32 = 7.0;

/// Each group of lanes that works together, with the level of its bracket.
fn groups(step: &Step) -> Vec<(LaneMask, usize)> {
    let (mut groups, mut ends): (Vec<(LaneMask, usize)>, Vec<Option<Lane>>) = Default::default();
    let Some(op) = step.wave_op().filter(|op| !matches!(op, WaveOp::Match | WaveOp::Ballot)) else { return groups };
    for lane in step.active.lanes() {
        let group = op.group(lane, step.mask(Role::Argument, lane), step.active);
        let Some(group) = group.filter(|group| groups.iter().all(|(known, _)| known != group)) else { continue };
        let level = ends.iter().position(|end| *end < group.lowest()).unwrap_or(ends.len());
        ends.resize(ends.len().max(level + 1), None);
        ends[level] = group.highest();
        groups.push((group, level % LEVELS));
    }
    groups
}

/// Zero for an operation in which no lane draws on another's operand by place.
pub fn height(scene: &Scene, step: &Step) -> f32 {
    if step.shuffle().is_some() {
        let reach = step
            .active
            .lanes()
            .filter_map(|lane| Some((scene.grid.x(step.source(lane)?) - scene.grid.x(lane)).abs()))
            .fold(0.0, f32::max);
        return (36.0 + reach.sqrt() * 1.7).min(96.0).round();
    }
    match (step.wave_op(), groups(step).iter().map(|(_, level)| *level).max()) {
        (Some(WaveOp::Match), _) => 12.0,
        (_, levels) => levels.map_or(0.0, |levels| 36.0 + levels as f32 * LEVEL),
    }
}

pub fn draw(
    figure: &mut Figure,
    scene: &Scene,
    step: &Step,
    span: Range<f32>,
    parts: Option<Vec<Option<usize>>>,
    current: bool,
) {
    let (theme, grid, (top, bottom)) = (scene.theme, &scene.grid, (span.start + 1.0, span.end - 1.0));
    let (thin, plain) = ((grid.pitch / 14.0).clamp(0.6, 1.3), if current { theme.accent } else { theme.arrow });
    let stands_out = |lane: Lane| scene.is_lit((step.index, lane)) || current && scene.hovered == Some(lane);
    if step.shuffle().is_some() {
        let mut arrows: Vec<(Lane, Lane)> = step
            .active
            .lanes()
            .filter(|&lane| grid.shows(lane))
            .filter_map(|lane| Some((step.source(lane)?, lane)))
            .collect();
        arrows.sort_by_key(|&(_, lane)| stands_out(lane));
        let arrow = |&(source, lane): &(Lane, Lane)| {
            let stroke = if stands_out(lane) {
                Stroke { width: 1.8, color: theme.origin }
            } else {
                Stroke { width: thin, color: plain }
            };
            (source, figure.arrow([grid.x(source), top], [grid.x(lane), bottom], grid.pitch, stroke))
        };
        let curves: Vec<_> = arrows.iter().map(arrow).collect();
        for (share, (source, curve)) in scene
            .travel
            .filter(|_| current)
            .into_iter()
            .flat_map(|share| curves.iter().map(move |curve| (share, curve)))
        {
            let ([x, y], value) = (
                point_on(*curve, share),
                step.values(Role::Operand, *source).first().map(|value| brief(*value, scene.look.base)),
            );
            let text = value.filter(|text| text_width(text, 10.0) + 4.0 < grid.pitch).unwrap_or_default();
            let (width, height) = if text.is_empty() { (5.0, 5.0) } else { (text_width(&text, 10.0) + 8.0, 15.0) };
            figure.fill(Rect::new(x - width / 2.0, y - height / 2.0, width, height), 5.0, theme.accent);
            figure.text([x, y], Align::Middle, text, (Font::Mono, 10.0), theme.canvas);
        }
        return;
    }
    let scan = if let Some(WaveOp::Arithmetic(_, scan, _)) = step.wave_op() { scan } else { Scan::Reduce };
    // In an exclusive scan a lane's result leaves the bracket before its own operand joins it.
    let lead = if scan == Scan::Exclusive { (grid.pitch * 0.18).min(7.0) } else { 0.0 };
    let bracket =
        |figure: &mut Figure, inputs: LaneMask, outputs: LaneMask, y: f32, Stroke { width, color }: Stroke| {
            let visible = |lanes: LaneMask| lanes.lanes().filter(|&lane| grid.shows(lane));
            let ends =
                inputs.lanes().map(|lane| grid.x(lane) + lead).chain(outputs.lanes().map(|lane| grid.x(lane) - lead));
            let Some((start, end)) = ends.clone().reduce(f32::min).zip(ends.reduce(f32::max)) else { return };
            figure.line([[start, y], [end, y]], width, color);
            for x in visible(inputs).map(|lane| grid.x(lane) + lead) {
                // The slant and the arrowhead show which way a scan runs.
                let slant = if scan == Scan::Reduce { 0.0 } else { (grid.pitch * 0.2).min(6.0) };
                figure.line([[x - slant, top], [x - slant, y - slant], [x, y]], width, color);
                let tip = x + grid.pitch * 0.5 - lead;
                if scan != Scan::Reduce && grid.pitch >= 20.0 && tip < end {
                    figure.items.push(Item::Polygon {
                        points: vec![[tip, y], [tip - 5.0, y + 2.8], [tip - 5.0, y - 2.8]],
                        fill: color,
                    });
                }
            }
            for x in visible(outputs).map(|lane| grid.x(lane) - lead) {
                let head = (grid.pitch * 0.4).clamp(2.5, 6.0);
                figure.line([[x, y], [x, bottom - head]], width, color);
                figure.arrowhead([x, bottom], head, color);
            }
        };
    for (group, level) in groups(step) {
        let (y, first) = (top + 15.0 + level as f32 * LEVEL, group.lanes().find(|&lane| grid.shows(lane)));
        let part = parts.as_ref().zip(first).and_then(|(parts, lane)| parts[(lane.0 - grid.first) as usize]);
        let but =
            |lane: Option<Lane>| group & !lane.filter(|_| scan == Scan::Exclusive).into_iter().collect::<LaneMask>();
        bracket(
            figure,
            but(group.highest()),
            but(group.lowest()),
            y,
            Stroke { width: thin, color: part.map_or(plain, |part| theme.group(part)) },
        );
        for lane in group.lanes().filter(|&lane| stands_out(lane)) {
            bracket(
                figure,
                step.contributors(lane),
                LaneMask::only(lane),
                y,
                Stroke { width: 1.8, color: theme.origin },
            );
        }
        for (part, lane) in part
            .filter(|_| grid.pitch >= 20.0)
            .into_iter()
            .flat_map(|part| group.lanes().filter(|&lane| grid.shows(lane)).map(move |lane| (part, lane)))
        {
            figure.text(
                [grid.x(lane) - lead + 5.0, bottom - 9.0],
                Align::Start,
                letter(part),
                (Font::Mono, 9.0),
                theme.text_dim,
            );
        }
    }
}
