//! Points, rectangles and curves, measured in points from a figure's top left corner.

/// An x and a y.
pub type Point = [f32; 2];

/// A cubic Bézier curve: its start, its two control points, and its end.
pub type Curve = [Point; 4];

/// A rectangle, given by its top left corner and its size.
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

    pub(super) fn centered_on([x, y]: Point, width: f32, height: f32) -> Self {
        Self::new(x - width / 2.0, y - height / 2.0, width, height)
    }

    pub(super) fn center(self) -> Point {
        [self.x + self.width / 2.0, self.y + self.height / 2.0]
    }

    pub(super) fn right(self) -> f32 {
        self.x + self.width
    }

    pub(super) fn bottom(self) -> f32 {
        self.y + self.height
    }

    /// Moves all four sides outwards, or inwards if `amount` is negative.
    pub(super) fn grown(self, amount: f32) -> Self {
        Self::new(self.x - amount, self.y - amount, self.width + 2.0 * amount, self.height + 2.0 * amount)
    }

    /// The smallest rectangle that holds both.
    pub(super) fn union(self, other: Self) -> Self {
        let x = self.x.min(other.x);
        let y = self.y.min(other.y);
        Self::new(x, y, self.right().max(other.right()) - x, self.bottom().max(other.bottom()) - y)
    }

    pub(super) fn moved(self, [dx, dy]: Point) -> Self {
        Self { x: self.x + dx, y: self.y + dy, ..self }
    }
}

/// The point of a curve at the parameter `t`, which is 0 at its start and 1 at its end.
pub fn point_on(curve: Curve, t: f32) -> Point {
    let rest = 1.0 - t;
    let weights = [rest * rest * rest, 3.0 * t * rest * rest, 3.0 * t * t * rest, t * t * t];

    let mut x = 0.0;
    let mut y = 0.0;
    for ([point_x, point_y], weight) in curve.into_iter().zip(weights) {
        x += point_x * weight;
        y += point_y * weight;
    }
    [x, y]
}
