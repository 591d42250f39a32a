//! A view as plain data: cells, arrows, bars and labels. The window paints it, and `export` writes it to files.
//!
//! This module knows nothing of egui or the engines. Text is measured by the monospaced font's fixed advance, so the
//! same trace gives the same figure everywhere.

mod cells;
mod flow;
mod grid;
mod lanes;
mod legend;
mod memory;
mod radix;
mod theme;
mod variables;

use std::collections::{BTreeMap, BTreeSet};

pub use self::cells::{digits, letter};
pub use self::flow::{Extent, Fold, flow, rows};
pub use self::grid::Grid;
pub use self::lanes::lanes;
pub use self::legend::legend;
pub use self::memory::memory;
pub use self::radix::{Histogram, radix};
pub use self::theme::{Color, Theme};
pub use self::variables::{markdown, variables};
use crate::analysis::{Origins, Spot};
use crate::kernel::{FrameId, VariableId};
use crate::trace::{Base, Region, Step, StepIndex, Trace};
use crate::values::lanes::{Lane, LaneMask};

pub type Point = [f32; 2];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl Rect {
    pub fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { x, y, width, height }
    }

    pub fn center(self) -> Point {
        [self.x + self.width / 2.0, self.y + self.height / 2.0]
    }

    pub fn grown(self, by: f32) -> Self {
        Self::new(self.x - by, self.y - by, self.width + 2.0 * by, self.height + 2.0 * by)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Font {
    Mono,
    Sans,
    Bold,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Start,
    Middle,
    End,
    /// Centred, and reading upwards.
    Upright,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stroke {
    pub width: f32,
    pub color: Color,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Rect {
        rect: Rect,
        radius: f32,
        fill: Color,
        stroke: Option<Stroke>,
    },
    /// `at` is halfway up the line.
    Text {
        at: Point,
        align: Align,
        text: String,
        font: Font,
        size: f32,
        color: Color,
    },
    Line {
        points: Vec<Point>,
        stroke: Stroke,
    },
    /// A cubic Bézier curve.
    Curve {
        points: [Point; 4],
        stroke: Stroke,
    },
    /// Convex.
    Polygon {
        points: Vec<Point>,
        fill: Color,
    },
    /// What follows is cut to this rectangle.
    Clip(Rect),
}

/// What a part of a figure stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hit {
    Value(Spot),
    /// The operand of a wave operation.
    Operand(Spot),
    Step(StepIndex),
    Lane(Lane),
    Fold(Fold),
    Unfold(VariableId),
    Watch(usize),
    /// A scalar at a byte offset.
    Memory(Region, u32),
    /// Shows a region from this scalar on.
    Page(Region, usize),
    Bucket(u32),
}

/// An area of a figure that can be pointed at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    pub area: Rect,
    pub hit: Hit,
}

#[derive(Clone, Debug, Default)]
pub struct Figure {
    pub width: f32,
    pub height: f32,
    pub items: Vec<Item>,
    /// Later ones lie on top.
    pub targets: Vec<(Rect, Hit)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum View {
    #[default]
    Flow,
    Lanes,
    Memory,
    Radix,
}

impl View {
    /// Every view, in the order of the window's tabs.
    pub const ALL: [Self; 4] = [Self::Flow, Self::Lanes, Self::Memory, Self::Radix];

    /// Draws the view. Only Flow uses `extent`.
    pub fn draw(self, scene: &Scene, extent: &Extent) -> Figure {
        match self {
            Self::Flow => flow(scene, extent),
            Self::Lanes => lanes(scene),
            Self::Memory => memory(scene),
            Self::Radix => {
                let mut figure = radix(scene).unwrap_or_default();
                if let Some(histogram) = Histogram::of(scene) {
                    figure.stack(histogram.figure(scene));
                }
                figure
            }
        }
    }
}

/// What the reader has chosen to see.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ViewOptions {
    pub base: Base,
    /// Flow also shows the minor steps, such as those in which all lanes do the same.
    pub every_step: bool,
    pub folds: BTreeSet<Fold>,
    /// Variables whose parts have rows of their own.
    pub unfolded: BTreeSet<String>,
    /// Only these variables are shown, unless it is empty. The Lanes view takes the first.
    pub variables: Vec<String>,
    pub watches: Vec<String>,
    /// The call whose variables are shown, if not the innermost.
    pub frame: Option<FrameId>,
    /// The Memory view shows the buffers at the end, against what is expected.
    pub at_end: bool,
    /// The first scalar shown of each buffer or shared array, by name.
    pub pages: BTreeMap<String, usize>,
    pub bucket: Option<u32>,
}

/// Everything that a view is drawn from.
#[derive(Clone, Copy)]
pub struct Scene<'s> {
    pub trace: &'s Trace,
    pub step: Step<'s>,
    pub theme: &'s Theme,
    // RENAME options
    pub look: &'s ViewOptions,
    pub grid: Grid,
    pub origins: Option<&'s Origins>,
    /// The lanes to mark at a step: those of a finding, or those that differ from another trace.
    pub marked: &'s dyn Fn(StepIndex) -> LaneMask,
    pub hovered: Option<Lane>,
    /// How far the values of the step have travelled along their arrows, from 0 to 1.
    pub travel: Option<f32>,
}

impl<'s> Scene<'s> {
    /// A still scene in the light theme, in which nothing is lit, marked or hovered.
    pub fn new(trace: &'s Trace, step: StepIndex, options: &'s ViewOptions, grid: Grid) -> Self {
        Self {
            trace,
            step: trace.step(step),
            theme: &Theme::LIGHT,
            look: options,
            grid,
            origins: None,
            marked: &|_| LaneMask::NONE,
            hovered: None,
            travel: None,
        }
    }

    fn is_lit(&self, spot: Spot) -> bool {
        self.origins.is_some_and(|origins| origins.lit.contains(&spot))
    }
}

pub const TEXT: f32 = 12.0;
pub const SMALL: f32 = 10.5;
/// The advance of the monospaced font, as a share of its size.
const ADVANCE: f32 = 0.6;

pub fn text_width(text: &str, size: f32) -> f32 {
    text.chars().count() as f32 * size * ADVANCE
}

/// Cuts the middle out of a text that is too wide.
fn shortened(text: &str, size: f32, width: f32) -> String {
    let (room, characters): (usize, Vec<char>) = (((width / (size * ADVANCE)) as usize).max(3), text.chars().collect());
    if characters.len() <= room {
        return text.into();
    }
    characters[..room / 2].iter().chain(&['…']).chain(&characters[characters.len() - (room - 1) / 2..]).collect()
}

pub fn point_on(points: [Point; 4], t: f32) -> Point {
    let weights =
        [(1.0 - t) * (1.0 - t) * (1.0 - t), 3.0 * t * (1.0 - t) * (1.0 - t), 3.0 * t * t * (1.0 - t), t * t * t];
    [0, 1].map(|axis| points.iter().zip(weights).map(|(point, weight)| point[axis] * weight).sum())
}

impl Figure {
    /// The areas that can be pointed at. Later ones lie on top.
    pub fn targets(&self) -> impl DoubleEndedIterator<Item = Target> {
        self.targets.iter().map(|&(area, hit)| Target { area, hit })
    }

    pub fn fill(&mut self, rect: Rect, radius: f32, fill: Color) {
        self.items.push(Item::Rect { rect, radius, fill, stroke: None });
    }

    fn outline(&mut self, rect: Rect, radius: f32, width: f32, color: Color) {
        self.items.push(Item::Rect { rect, radius, fill: Color::CLEAR, stroke: Some(Stroke { width, color }) });
    }

    pub fn text(&mut self, at: Point, align: Align, text: impl Into<String>, (font, size): (Font, f32), color: Color) {
        self.items.push(Item::Text { at, align, text: text.into(), font, size, color });
    }

    fn line(&mut self, points: impl Into<Vec<Point>>, width: f32, color: Color) {
        self.items.push(Item::Line { points: points.into(), stroke: Stroke { width, color } });
    }

    /// Its tip is at `tip`, and it points down, or up if `size` is negative.
    fn arrowhead(&mut self, [x, y]: Point, size: f32, fill: Color) {
        self.items.push(Item::Polygon {
            points: vec![[x, y], [x - size * 0.55, y - size], [x + size * 0.55, y - size]],
            fill,
        });
    }

    /// Leaves and arrives upright. Returns its curve.
    fn arrow(&mut self, from: Point, to: Point, pitch: f32, stroke: Stroke) -> [Point; 4] {
        let head = (pitch * 0.4).clamp(3.0, 6.0).copysign(to[1] - from[1]);
        let (end, middle) = (to[1] - head, (from[1] + to[1] - head) / 2.0);
        let points = [from, [from[0], middle + head], [to[0], middle - head], [to[0], end]];
        self.items.push(Item::Curve { points, stroke });
        self.arrowhead(to, head, stroke.color);
        points
    }

    /// Puts another figure at a place in this one.
    pub fn place(&mut self, other: Self, [dx, dy]: Point) {
        let shift = |point: &mut Point| *point = [point[0] + dx, point[1] + dy];
        let moved = |rect: Rect| Rect { x: rect.x + dx, y: rect.y + dy, ..rect };
        for mut item in other.items {
            match &mut item {
                Item::Rect { rect, .. } | Item::Clip(rect) => *rect = moved(*rect),
                Item::Text { at, .. } => shift(at),
                Item::Line { points, .. } | Item::Polygon { points, .. } => points.iter_mut().for_each(shift),
                Item::Curve { points, .. } => points.iter_mut().for_each(shift),
            }
            self.items.push(item);
        }
        self.targets.extend(other.targets.into_iter().map(|(rect, hit)| (moved(rect), hit)));
        (self.width, self.height) = (self.width.max(dx + other.width), self.height.max(dy + other.height));
    }

    /// Puts another figure below this one.
    pub fn stack(&mut self, other: Self) {
        self.place(other, [0.0, self.height]);
    }

    /// Adds a line of text at the bottom: a title, and a remark after it.
    fn heading(&mut self, title: &str, remark: &str, theme: &Theme) {
        let y = self.height + 16.0;
        self.text([grid::MARGIN, y], Align::Start, title, (Font::Mono, TEXT + 0.5), theme.text);
        let x = grid::MARGIN + text_width(title, TEXT + 0.5) + 12.0;
        self.text([x, y], Align::Start, remark, (Font::Sans, TEXT), theme.text_dim);
        (self.width, self.height) = (self.width.max(x + text_width(remark, TEXT) * 0.88), self.height + 30.0);
    }
}
