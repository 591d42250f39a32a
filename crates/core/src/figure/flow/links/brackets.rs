//! The links of a reduction, a scan or a vote: a bracket for each group of lanes that work together.
//!
//! An arrow for each pair of lanes would be unreadable. Instead a line drops from each operand to a horizontal *rail*,
//! and an arrow drops from the rail to each result. Groups that interleave get rails on different levels:
//!
//! ```text
//!   lane      0   1   2   3   4   5
//!   level 0   ├───│───┤   │   ├───┤     the groups {0, 2} and {4, 5}
//!   level 1   │   ├───│───┤   │   │     the group {1, 3}
//!             ▼   ▼   ▼   ▼   ▼   ▼
//! ```

use super::area::{LinkArea, MIN_HEIGHT};
use crate::figure::cells::part_letter;
use crate::figure::drawing::{Figure, HEAD_PER_PITCH, MAX_HEAD_LENGTH, Stroke};
use crate::figure::flow::parts::Parts;
use crate::figure::text::{Align, TextStyle};
use crate::kernel::{Role, Scan, WaveOp};
use crate::trace::Step;
use crate::values::lanes::{Lane, LaneMask};

/// With more levels than this, rails start again from the top.
const MAX_LEVELS: usize = 8;
const LEVEL_HEIGHT: f32 = 7.0;
/// The distance from the top of the links to the first rail.
const FIRST_RAIL_DROP: f32 = 15.0;
const MIN_HEAD_LENGTH: f32 = 2.5;

/// In an exclusive scan, inputs are moved right and outputs left, by this fraction of the pitch.
const STAGGER_PER_PITCH: f32 = 0.18;
const MAX_STAGGER: f32 = 7.0;
/// In a scan, an input joins the rail with a diagonal, whose width is this fraction of the pitch.
const SLANT_PER_PITCH: f32 = 0.2;
const MAX_SLANT: f32 = 6.0;

/// Narrower columns have no space for the arrowheads on a scan's rail, or for the letters of parts.
const MIN_DETAILED_PITCH: f32 = 20.0;
const RAIL_HEAD_LENGTH: f32 = 5.0;
const RAIL_HEAD_HALF_WIDTH: f32 = 2.8;
const LETTER_SIZE: f32 = 9.0;
/// How far a part's letter is to the right of an output's arrow, and above its tip.
const LETTER_INDENT: f32 = 5.0;
const LETTER_RISE: f32 = 9.0;

/// Lanes that work together: the whole wave, a cluster, a quad, or a part of a partition.
struct LaneGroup {
    lanes: LaneMask,
    /// The lanes whose results it gives. They differ from `lanes` only in a bad partition.
    members: LaneMask,
    level: usize,
}

/// The groups of a step, each on the first level where its rail runs into no other.
fn lane_groups(step: &Step) -> Vec<LaneGroup> {
    let operation = match step.wave_op() {
        // Their cells show all that there is to see.
        None | Some(WaveOp::Match | WaveOp::Ballot | WaveOp::MatrixMultiplyAdd) => return Vec::new(),
        Some(operation) => operation,
    };

    let mut groups: Vec<LaneGroup> = Vec::new();
    // For each level, the lane at which its rightmost rail ends so far.
    let mut rail_ends: Vec<Option<Lane>> = Vec::new();
    for lane in step.active.lanes() {
        let Some(lanes) = operation.group(lane, step.mask(Role::Argument, lane), step.active) else { continue };
        if let Some(known) = groups.iter_mut().find(|group| group.lanes == lanes) {
            known.members |= LaneMask::only(lane);
            continue;
        }

        let level = rail_ends.iter().position(|end| *end < lanes.lowest()).unwrap_or(rail_ends.len());
        match rail_ends.get_mut(level) {
            Some(end) => *end = lanes.highest(),
            None => rail_ends.push(lanes.highest()),
        }
        groups.push(LaneGroup { lanes, members: LaneMask::only(lane), level: level % MAX_LEVELS });
    }
    groups
}

/// The height that a step's brackets need, or `None` if it has none.
pub fn height(step: &Step) -> Option<f32> {
    let lowest_level = lane_groups(step).iter().map(|group| group.level).max()?;
    Some(MIN_HEIGHT + lowest_level as f32 * LEVEL_HEIGHT)
}

pub fn draw(figure: &mut Figure, area: &LinkArea) {
    let painter = BracketPainter::new(area);
    let parts = Parts::of(&area.step);
    for group in lane_groups(&area.step) {
        let part = group.members.lowest().and_then(|lane| parts.part_of(lane));
        painter.draw_group(figure, &group, part);
    }
}

/// One rail, with the lanes that feed it and those that it feeds.
#[derive(Clone, Copy)]
struct Bracket {
    inputs: LaneMask,
    outputs: LaneMask,
    rail_y: f32,
    stroke: Stroke,
}

/// Draws the brackets of one step.
struct BracketPainter<'a> {
    area: &'a LinkArea<'a>,
    /// A vote counts as a reduction.
    scan: Scan,
    /// How far inputs are moved right and outputs left. In an exclusive scan, this shows that a lane's result leaves the
    /// rail before its own operand joins it.
    stagger: f32,
}

impl<'a> BracketPainter<'a> {
    fn new(area: &'a LinkArea<'a>) -> Self {
        let scan = match area.step.wave_op() {
            Some(WaveOp::Arithmetic(_, scan, _)) => scan,
            _ => Scan::Reduce,
        };
        let pitch = area.scene.grid.pitch;
        let stagger = if scan == Scan::Exclusive { (pitch * STAGGER_PER_PITCH).min(MAX_STAGGER) } else { 0.0 };
        Self { area, scan, stagger }
    }

    fn pitch(&self) -> f32 {
        self.area.scene.grid.pitch
    }

    fn input_x(&self, lane: Lane) -> f32 {
        self.area.scene.grid.x(lane) + self.stagger
    }

    fn output_x(&self, lane: Lane) -> f32 {
        self.area.scene.grid.x(lane) - self.stagger
    }

    /// Draws a group's bracket, and over it a heavier one for each result that stands out.
    fn draw_group(&self, figure: &mut Figure, group: &LaneGroup, part: Option<usize>) {
        let area = self.area;
        let theme = area.scene.theme;

        let mut bracket = Bracket {
            inputs: group.lanes,
            outputs: group.members,
            rail_y: area.top + FIRST_RAIL_DROP + group.level as f32 * LEVEL_HEIGHT,
            stroke: area.plain_stroke(),
        };
        if self.scan == Scan::Exclusive {
            // The last lane's operand goes into no result, and the first lane's result is made of no operand.
            bracket.inputs = without(group.lanes, group.lanes.highest());
            bracket.outputs = without(group.members, group.lanes.lowest());
        }
        if let Some(part) = part {
            bracket.stroke.color = theme.group(part);
        }
        self.draw_bracket(figure, bracket);

        for lane in group.members.lanes().filter(|&lane| area.stands_out(lane)) {
            let inputs = area.step.contributors(lane);
            let outputs = LaneMask::only(lane);
            self.draw_bracket(figure, Bracket { inputs, outputs, stroke: Stroke::lit_arrow(theme), ..bracket });
        }

        if let Some(part) = part
            && self.pitch() >= MIN_DETAILED_PITCH
        {
            for lane in area.shown(group.members) {
                let anchor = [self.output_x(lane) + LETTER_INDENT, area.bottom - LETTER_RISE];
                figure.text(anchor, Align::Start, part_letter(part), TextStyle::mono(LETTER_SIZE, theme.text_dim));
            }
        }
    }

    fn draw_bracket(&self, figure: &mut Figure, bracket: Bracket) {
        let Bracket { inputs, outputs, rail_y, stroke } = bracket;
        if inputs.is_empty() && outputs.is_empty() {
            return;
        }

        let input_xs = inputs.lanes().map(|lane| self.input_x(lane));
        let output_xs = outputs.lanes().map(|lane| self.output_x(lane));
        let joints = input_xs.chain(output_xs);
        let rail_left = joints.clone().fold(f32::INFINITY, f32::min);
        let rail_right = joints.fold(f32::NEG_INFINITY, f32::max);
        figure.line([[rail_left, rail_y], [rail_right, rail_y]], stroke);

        for lane in self.area.shown(inputs) {
            self.draw_input(figure, bracket, lane, rail_right);
        }

        let bottom = self.area.bottom;
        let head = (self.pitch() * HEAD_PER_PITCH).clamp(MIN_HEAD_LENGTH, MAX_HEAD_LENGTH);
        for lane in self.area.shown(outputs) {
            let x = self.output_x(lane);
            figure.line([[x, rail_y], [x, bottom - head]], stroke);
            figure.arrowhead([x, bottom], head, stroke.color);
        }
    }

    /// Draws the line from a lane's operand to the rail. In a scan, its slant and an arrowhead on the rail after it show
    /// which way the values run.
    fn draw_input(&self, figure: &mut Figure, bracket: Bracket, lane: Lane, rail_right: f32) {
        let x = self.input_x(lane);
        let y = bracket.rail_y;
        let is_scan = self.scan != Scan::Reduce;

        let slant = if is_scan { (self.pitch() * SLANT_PER_PITCH).min(MAX_SLANT) } else { 0.0 };
        figure.line([[x - slant, self.area.top], [x - slant, y - slant], [x, y]], bracket.stroke);

        // The tip lies on the border between this lane's column and the next.
        let tip = x + self.pitch() * 0.5 - self.stagger;
        if is_scan && self.pitch() >= MIN_DETAILED_PITCH && tip < rail_right {
            let base = tip - RAIL_HEAD_LENGTH;
            let corners = [[tip, y], [base, y + RAIL_HEAD_HALF_WIDTH], [base, y - RAIL_HEAD_HALF_WIDTH]];
            figure.triangle(corners, bracket.stroke.color);
        }
    }
}

fn without(lanes: LaneMask, lane: Option<Lane>) -> LaneMask {
    match lane {
        Some(lane) => lanes & !LaneMask::only(lane),
        None => lanes,
    }
}
