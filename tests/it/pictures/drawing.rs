//! Reads an SVG back as a person would: by where its texts, boxes and arrows stand, and not by their order in the file.

use resvg::usvg::roxmltree::{Document, Node};

/// Two coordinates that are closer than this look the same.
const TOLERANCE: f32 = 0.5;
/// How far the baseline of a text is below its middle, as a fraction of the font size.
const BASELINE_DROP: f32 = 0.36;

pub fn is_near(left: f32, right: f32) -> bool {
    (left - right).abs() < TOLERANCE
}

#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

#[derive(Debug)]
pub struct Text {
    pub content: String,
    /// Where it is anchored, halfway up its line.
    pub at: Point,
}

#[derive(Debug)]
pub struct Rect {
    pub center: Point,
    pub height: f32,
    pub is_filled: bool,
    /// As the SVG writes it, such as `#ffffff`.
    pub fill: String,
}

/// A curve, in the direction in which it is drawn.
#[derive(Debug)]
pub struct Arrow {
    pub from: Point,
    pub to: Point,
}

#[derive(Default)]
pub struct Drawing {
    pub texts: Vec<Text>,
    pub rects: Vec<Rect>,
    pub arrows: Vec<Arrow>,
    /// The first corner of each triangle, which is the tip if it is an arrowhead.
    pub tips: Vec<Point>,
}

impl Drawing {
    /// Fails unless the document is well-formed.
    pub fn parse(svg: &str) -> Self {
        let mut drawing = Self::default();
        for node in Document::parse(svg).unwrap().descendants() {
            match node.tag_name().name() {
                "text" => {
                    let y = number(node, "y") - number(node, "font-size") * BASELINE_DROP;
                    let content = node.text().unwrap_or_default().into();
                    drawing.texts.push(Text { content, at: Point { x: number(node, "x"), y } });
                }
                "rect" => {
                    let height = number(node, "height");
                    let x = number(node, "x") + number(node, "width") / 2.0;
                    let center = Point { x, y: number(node, "y") + height / 2.0 };
                    let fill = node.attribute("fill").unwrap_or_default();
                    drawing.rects.push(Rect { center, height, is_filled: fill != "none", fill: fill.into() });
                }
                "path" => {
                    let [from, _, _, to] = points(node, "d").try_into().expect("one cubic curve");
                    drawing.arrows.push(Arrow { from, to });
                }
                "polygon" => drawing.tips.push(points(node, "points")[0]),
                _ => {}
            }
        }
        drawing
    }

    pub fn has(&self, content: &str) -> bool {
        self.texts.iter().any(|text| text.content == content)
    }

    /// The places of a text, from top to bottom.
    pub fn find_all(&self, content: &str) -> Vec<Point> {
        let mut places: Vec<Point> =
            self.texts.iter().filter(|text| text.content == content).map(|text| text.at).collect();
        places.sort_by(|above, below| above.y.total_cmp(&below.y));
        places
    }

    /// The topmost place of a text.
    pub fn find(&self, content: &str) -> Point {
        *self.find_all(content).first().unwrap_or_else(|| panic!("there is no `{content}` in {:?}", self.texts))
    }

    /// The texts to the right of a label and level with it, from left to right.
    pub fn row(&self, label: Point) -> Vec<&Text> {
        let is_in_row = |text: &&Text| is_near(text.at.y, label.y) && text.at.x > label.x;
        let mut row: Vec<&Text> = self.texts.iter().filter(is_in_row).collect();
        row.sort_by(|left, right| left.at.x.total_cmp(&right.at.x));
        row
    }

    pub fn row_contents(&self, label: Point) -> Vec<&str> {
        self.row(label).into_iter().map(|text| text.content.as_str()).collect()
    }

    /// The text at a point, or an empty string.
    fn text_at(&self, x: f32, y: f32) -> &str {
        let text = self.texts.iter().find(|text| is_near(text.at.x, x) && is_near(text.at.y, y));
        text.map_or("", |text| &text.content)
    }

    /// The columns under the topmost line of lane numbers. Narrow columns are not all numbered, but are evenly spaced.
    pub fn lane_columns(&self) -> Columns {
        let numbers = self.row(self.find("lane"));
        let lane = |text: &Text| text.content.parse::<f32>().unwrap();
        let first = numbers[0];
        let last = numbers[numbers.len() - 1];
        let pitch = (last.at.x - first.at.x) / (lane(last) - lane(first));
        Columns { zero_x: first.at.x - lane(first) * pitch, pitch }
    }

    /// What stands under each of some lanes, in the row of a label.
    pub fn cells(&self, label: Point, lanes: impl IntoIterator<Item = usize>) -> Vec<&str> {
        let columns = self.lane_columns();
        lanes.into_iter().map(|lane| self.text_at(columns.x(lane), label.y)).collect()
    }
}

/// Evenly spaced columns, numbered from the left.
pub struct Columns {
    zero_x: f32,
    pitch: f32,
}

impl Columns {
    pub fn x(&self, column: usize) -> f32 {
        self.zero_x + column as f32 * self.pitch
    }

    /// The column that has a point in its middle. Fails if there is none.
    pub fn of(&self, point: Point) -> usize {
        let column = ((point.x - self.zero_x) / self.pitch).round() as usize;
        assert!(is_near(self.x(column), point.x), "{point:?} is in the middle of no column");
        column
    }
}

fn number(node: Node, attribute: &str) -> f32 {
    node.attribute(attribute).unwrap().parse().unwrap()
}

/// The points of an attribute such as `M1,2 C3,4 5,6 7,8`.
fn points(node: Node, attribute: &str) -> Vec<Point> {
    let mut points = Vec::new();
    for word in node.attribute(attribute).unwrap().split(' ') {
        let (x, y) = word.trim_start_matches(['M', 'C']).split_once(',').unwrap();
        points.push(Point { x: x.parse().unwrap(), y: y.parse().unwrap() });
    }
    points
}
