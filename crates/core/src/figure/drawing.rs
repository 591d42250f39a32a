//! A figure, the items that it is made of, and the methods with which views draw into it.

use super::dashes::{Pen, way_round};
use super::geometry::{Curve, Point, Rect};
use super::hit::{Hit, Target};
use super::notes::Notes;
use super::text::{Align, NORMAL_SIZE, Text, TextStyle, text_width};
use super::theme::{Color, Theme};

/// The blank space at the left and right edges of a figure.
pub const MARGIN: f32 = 16.0;

/// The y of a heading's text, from the top of the heading.
pub const HEADING_TEXT_Y: f32 = 16.0;
const HEADING_HEIGHT: f32 = 30.0;
const TITLE_SIZE: f32 = 12.5;
/// The space between a heading's title and its remark.
const REMARK_GAP: f32 = 12.0;
/// An estimate of the width of prose, as a fraction of its width in the monospaced font.
pub const PROSE_WIDTH_RATIO: f32 = 0.88;

/// The length of an arrowhead, as a fraction of the distance between columns.
pub const HEAD_PER_PITCH: f32 = 0.4;
const MIN_HEAD_LENGTH: f32 = 3.0;
pub const MAX_HEAD_LENGTH: f32 = 6.0;
/// Half the width of an arrowhead, as a fraction of its length.
const HEAD_SPREAD: f32 = 0.55;

/// How a line is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stroke {
    pub width: f32,
    pub color: Color,
}

impl Stroke {
    pub(super) fn hairline(color: Color) -> Self {
        Self { width: 1.0, color }
    }

    /// For the arrows between columns that are `pitch` apart. Crowded arrows are thinner, so that they do not merge.
    pub(super) fn arrow(pitch: f32, color: Color) -> Self {
        const PITCH_PER_WIDTH: f32 = 14.0;
        const MIN_WIDTH: f32 = 0.6;
        const MAX_WIDTH: f32 = 1.3;
        Self { width: (pitch / PITCH_PER_WIDTH).clamp(MIN_WIDTH, MAX_WIDTH), color }
    }

    /// For an arrow that belongs to the hovered lane, or carries an origin of the selected value.
    pub(super) fn lit_arrow(theme: &Theme) -> Self {
        Self { width: 1.8, color: theme.origin }
    }

    /// For the frame around the row of the current step or wave.
    pub(super) fn current_row(theme: &Theme) -> Self {
        Self { width: 1.3, color: theme.accent }
    }
}

/// A plain rectangle with sharp edges, which meets its neighbours without a seam.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Block {
    pub rect: Rect,
    pub fill: Color,
}

/// One shape of a figure.
#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    /// A rectangle whose corners are rounded by `radius`.
    Rect {
        rect: Rect,
        radius: f32,
        fill: Color,
        stroke: Option<Stroke>,
    },
    /// Many blocks, which take far less time to paint than as many `Rect`s.
    Blocks(Vec<Block>),
    Text(Text),
    /// Straight lines from each point to the next.
    Line {
        points: Vec<Point>,
        stroke: Stroke,
    },
    /// Like `Line`, but broken into dashes.
    DashedLine {
        points: Vec<Point>,
        stroke: Stroke,
    },
    /// A cubic Bézier curve.
    Curve {
        points: Curve,
        stroke: Stroke,
    },
    /// A convex polygon.
    Polygon {
        points: Vec<Point>,
        fill: Color,
    },
    /// Cuts the items that follow to a rectangle, up to the next `Clip`.
    Clip(Rect),
}

impl Item {
    fn move_by(&mut self, offset: Point) {
        match self {
            Self::Rect { rect, .. } | Self::Clip(rect) => *rect = rect.moved(offset),
            Self::Blocks(blocks) => {
                for block in blocks {
                    block.rect = block.rect.moved(offset);
                }
            }
            Self::Text(text) => move_points(std::slice::from_mut(&mut text.anchor), offset),
            Self::Line { points, .. } | Self::DashedLine { points, .. } | Self::Polygon { points, .. } => {
                move_points(points, offset)
            }
            Self::Curve { points, .. } => move_points(points, offset),
        }
    }
}

fn move_points(points: &mut [Point], [dx, dy]: Point) {
    for [x, y] in points {
        *x += dx;
        *y += dy;
    }
}

/// A picture as plain data.
///
/// Drawing an item does not change the size. A view sets the size itself, or builds its figure from parts with
/// [`Figure::stack`] and [`Figure::place`], which grow it.
#[derive(Clone, Debug, Default)]
pub struct Figure {
    pub width: f32,
    pub height: f32,
    /// The shapes, in the order in which they are painted.
    pub items: Vec<Item>,
    targets: Vec<Target>,
    pub notes: Notes,
}

impl Figure {
    /// A blank figure.
    pub fn new(width: f32, height: f32) -> Self {
        Self { width, height, ..Self::default() }
    }

    /// The areas that can be pointed at. Later ones lie on top.
    pub fn targets(&self) -> impl DoubleEndedIterator<Item = Target> {
        self.targets.iter().copied()
    }

    /// Draws another figure over this one, with its top left corner at `corner`.
    pub fn place(&mut self, other: Self, corner: Point) {
        for mut item in other.items {
            item.move_by(corner);
            self.items.push(item);
        }
        for target in other.targets {
            self.add_target(target.area.moved(corner), target.hit);
        }
        self.notes.place(other.notes, corner);

        let [x, y] = corner;
        self.width = self.width.max(x + other.width);
        self.height = self.height.max(y + other.height);
    }

    /// Draws another figure over this one, in the same coordinates.
    pub fn overlay(&mut self, other: Self) {
        self.place(other, [0.0, 0.0]);
    }

    /// Adds another figure below this one.
    pub fn stack(&mut self, other: Self) {
        self.place(other, [0.0, self.height]);
    }

    pub fn fill(&mut self, rect: Rect, radius: f32, fill: Color) {
        self.items.push(Item::Rect { rect, radius, fill, stroke: None });
    }

    pub(super) fn outline(&mut self, rect: Rect, radius: f32, pen: impl Into<Pen>) {
        let pen = pen.into();
        if pen.is_dashed {
            self.line(way_round(rect, radius), pen);
        } else {
            self.items.push(Item::Rect { rect, radius, fill: Color::CLEAR, stroke: Some(pen.stroke) });
        }
    }

    pub(super) fn text(&mut self, anchor: Point, align: Align, content: impl Into<String>, style: TextStyle) {
        let TextStyle { font, size, color } = style;
        self.items.push(Item::Text(Text { content: content.into(), anchor, align, font, size, color }));
    }

    pub(super) fn line(&mut self, points: impl Into<Vec<Point>>, pen: impl Into<Pen>) {
        let Pen { stroke, is_dashed } = pen.into();
        let points = points.into();
        self.items.push(if is_dashed { Item::DashedLine { points, stroke } } else { Item::Line { points, stroke } });
    }

    /// Fills a polygon, which must be convex.
    pub(super) fn polygon(&mut self, corners: impl Into<Vec<Point>>, fill: Color) {
        self.items.push(Item::Polygon { points: corners.into(), fill });
    }

    pub(super) fn triangle(&mut self, corners: [Point; 3], fill: Color) {
        self.polygon(corners, fill);
    }

    /// Draws an arrowhead that points down, or up if `length` is negative.
    pub(super) fn arrowhead(&mut self, tip: Point, length: f32, fill: Color) {
        let [x, y] = tip;
        let half_width = length * HEAD_SPREAD;
        self.triangle([tip, [x - half_width, y - length], [x + half_width, y - length]], fill);
    }

    /// Draws an S-shaped arrow that leaves and arrives vertically, and returns its curve. The size of its head suits
    /// columns that are `pitch` apart.
    pub(super) fn arrow(&mut self, from: Point, to: Point, pitch: f32, stroke: Stroke) -> Curve {
        let [from_x, from_y] = from;
        let [to_x, to_y] = to;
        let head = (pitch * HEAD_PER_PITCH).clamp(MIN_HEAD_LENGTH, MAX_HEAD_LENGTH).copysign(to_y - from_y);
        let middle_y = (from_y + to_y - head) / 2.0;
        let points = [from, [from_x, middle_y + head], [to_x, middle_y - head], [to_x, to_y - head]];

        self.items.push(Item::Curve { points, stroke });
        self.arrowhead(to, head, stroke.color);
        points
    }

    /// Adds a line at the bottom, with a title and then a dimmer remark.
    pub(super) fn heading(&mut self, title: &str, remark: &str, theme: &Theme) {
        let y = self.height + HEADING_TEXT_Y;
        let remark_x = MARGIN + text_width(title, TITLE_SIZE) + REMARK_GAP;
        self.text([MARGIN, y], Align::Start, title, TextStyle::mono(TITLE_SIZE, theme.text));
        self.text([remark_x, y], Align::Start, remark, TextStyle::sans(NORMAL_SIZE, theme.text_dim));

        self.width = self.width.max(remark_x + text_width(remark, NORMAL_SIZE) * PROSE_WIDTH_RATIO);
        self.height += HEADING_HEIGHT;
    }

    pub(super) fn add_target(&mut self, area: Rect, hit: Hit) {
        self.targets.push(Target { area, hit });
    }
}
