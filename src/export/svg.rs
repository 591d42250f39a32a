//! Writes a figure as SVG, with an element for each item. Text stays text.

use lanescope_core::figure::{
    Align, Block, Color, DASH_GAP, DASH_LENGTH, Figure, Font, Item, Point, Rect, Stroke, Text, text_width,
};

use super::glyphs::BASELINE_DROP;
use super::outlines::Outlines;

pub const MONO_FAMILIES: &str = "'JetBrains Mono', 'DejaVu Sans Mono', Menlo, Consolas, monospace";
const SANS_FAMILIES: &str = "Inter, Helvetica, Arial, sans-serif";

/// Code of up to this many characters is not given a fixed width, since another font hardly changes it.
const MAX_UNFIXED_CHARACTERS: usize = 6;
/// The characters from this one on are arrows and other symbols, some of which only the code font has.
const FIRST_SYMBOL: char = '←';

/// The program that is going to draw a document.
#[derive(Clone, Copy, PartialEq)]
pub enum Viewer {
    /// A browser or an editor, which may not have our fonts.
    Any,
    /// The same, but the letters are shapes, so it needs no fonts.
    WithoutFonts,
    /// The built-in resvg, which makes the pixels of a PNG or a GIF.
    Resvg,
}

/// The width or height of a picture in pixels, from that of its figure in points.
pub fn pixel_length(points: f32, scale: f32) -> f32 {
    // A scale that was chosen to give a whole number must not give one more by its own rounding.
    const SLACK: f32 = 0.01;
    (points.ceil() * scale - SLACK).ceil().max(1.0)
}

/// The markup of each item. Together they belong inside one `g`.
pub fn elements(figure: &Figure, viewer: Viewer, outlines: &mut Outlines) -> Vec<String> {
    let mut elements = Vec::new();
    for (index, item) in figure.items.iter().enumerate() {
        match item {
            Item::Text(text) if text.content.is_empty() => {}
            Item::Text(text) if viewer == Viewer::WithoutFonts => elements.push(outlines.element(text)),
            _ => elements.push(element(item, index, viewer)),
        }
    }
    elements
}

pub fn document(figure: &Figure, scale: f32, viewer: Viewer) -> String {
    let mut outlines = Outlines::default();
    let elements = elements(figure, viewer, &mut outlines).join("\n");

    let width = number(pixel_length(figure.width, scale));
    let height = number(pixel_length(figure.height, scale));
    let view_box = format!("0 0 {} {}", figure.width.ceil(), figure.height.ceil());
    let size = format!(r#"width="{width}" height="{height}" viewBox="{view_box}""#);
    let start = format!(r#"<svg xmlns="http://www.w3.org/2000/svg" {size}"#);
    let root = if viewer == Viewer::WithoutFonts {
        format!("{start} xmlns:xlink=\"http://www.w3.org/1999/xlink\">\n{}", outlines.definitions())
    } else {
        let font = format!(r#"font-family="{MONO_FAMILIES}" style="font-variant-ligatures: none""#);
        format!("{start} xml:space=\"preserve\" {font}>\n")
    };
    format!("{root}<g>\n{elements}\n</g>\n</svg>\n")
}

/// The markup of an item. `index` is its place in the figure, which gives a clip path a unique id.
fn element(item: &Item, index: usize, viewer: Viewer) -> String {
    match item {
        Item::Rect { rect, radius, fill, stroke } => {
            let stroke = stroke.as_ref().map(stroke_attributes).unwrap_or_default();
            let fill = color_attributes("fill", *fill);
            format!(r#"<rect{} rx="{}"{fill}{stroke}/>"#, rect_attributes(rect), number(*radius))
        }
        Item::Blocks(blocks) => {
            let rect = |block: &Block| {
                format!("<rect{}{}/>", rect_attributes(&block.rect), color_attributes("fill", block.fill))
            };
            format!(r#"<g shape-rendering="crispEdges">{}</g>"#, blocks.iter().map(rect).collect::<String>())
        }
        Item::Line { points, stroke } => {
            format!(r#"<polyline points="{}" fill="none"{}/>"#, point_list(points), stroke_attributes(stroke))
        }
        Item::DashedLine { points, stroke } => {
            let dashes = format!(r#" stroke-dasharray="{DASH_LENGTH} {DASH_GAP}""#);
            format!(r#"<polyline points="{}" fill="none"{}{dashes}/>"#, point_list(points), stroke_attributes(stroke))
        }
        Item::Curve { points: [start, rest @ ..], stroke } => {
            format!(r#"<path d="M{} C{}" fill="none"{}/>"#, point(start), point_list(rest), stroke_attributes(stroke))
        }
        Item::Polygon { points, fill } => {
            format!(r#"<polygon points="{}"{}/>"#, point_list(points), color_attributes("fill", *fill))
        }
        Item::Text(text) => text_element(text, viewer),
        // Items are always inside a group. A clip ends that group and starts the next.
        Item::Clip(rect) => {
            let clip_path = format!(r#"<clipPath id="clip{index}"><rect{}/></clipPath>"#, rect_attributes(rect));
            format!(r#"</g>{clip_path}<g clip-path="url(#clip{index})">"#)
        }
    }
}

fn text_element(text: &Text, viewer: Viewer) -> String {
    let Text { content, anchor, align, font, size, color } = text;
    let [x, y] = *anchor;
    let baseline = number(y + size * BASELINE_DROP);

    let mut attributes = format!(r#"x="{}" y="{baseline}" font-size="{}""#, number(x), number(*size));
    attributes += &color_attributes("fill", *color);
    attributes += match align {
        Align::Start => "",
        Align::Middle => r#" text-anchor="middle""#,
        Align::End => r#" text-anchor="end""#,
    };
    match font {
        // The whole document is in the code font.
        Font::Mono => {}
        Font::Sans => attributes += &format!(r#" font-family="{SANS_FAMILIES}""#),
        Font::Bold => attributes += &format!(r#" font-family="{SANS_FAMILIES}" font-weight="600""#),
    }
    // A viewer without our code font uses another, which must take the same space.
    if viewer == Viewer::Any && *font == Font::Mono && content.chars().count() > MAX_UNFIXED_CHARACTERS {
        attributes += &format!(r#" textLength="{}""#, number(text_width(content, *size)));
    }

    let needs_chunks = viewer == Viewer::Resvg && *font != Font::Mono && *align == Align::Start;
    let markup = if needs_chunks { chunked_at_symbols(content, &baseline) } else { escaped(content) };
    format!("<text {attributes}>{markup}</text>")
}

/// Gives each symbol a text chunk of its own, since resvg sets a whole chunk in another font if one character is missing.
///
/// A `tspan` with a `y` starts a chunk. So `a ▶ b` becomes three of them, which hold `a `, `▶` and ` b`.
fn chunked_at_symbols(text: &str, baseline: &str) -> String {
    let characters: Vec<char> = text.chars().collect();
    let mut markup = String::new();
    for chunk in characters.chunk_by(|left, right| *left < FIRST_SYMBOL && *right < FIRST_SYMBOL) {
        markup += &format!(r#"<tspan y="{baseline}">{}</tspan>"#, escaped(&String::from_iter(chunk)));
    }
    markup
}

/// Keeps whatever a user wrote from being read as markup. Characters that XML cannot hold become spaces.
pub fn escaped(text: &str) -> String {
    let is_forbidden = |character: char| character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}');
    let text = text.replace(is_forbidden, " ");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

// The functions that write attributes put a space before each.

/// The colour without its opacity, as `#rrggbb`.
pub fn css_color(Color { red, green, blue, .. }: Color) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// Writes the attribute `name`, which is `fill` or `stroke`, and its opacity unless the colour is opaque.
pub fn color_attributes(name: &str, color: Color) -> String {
    let alpha = color.alpha;
    if alpha == 0 {
        return format!(r#" {name}="none""#);
    }
    let mut attributes = format!(r#" {name}="{}""#, css_color(color));
    if alpha < u8::MAX {
        attributes += &format!(r#" {name}-opacity="{}""#, number(f32::from(alpha) / f32::from(u8::MAX)));
    }
    attributes
}

fn stroke_attributes(stroke: &Stroke) -> String {
    format!(r#"{} stroke-width="{}""#, color_attributes("stroke", stroke.color), number(stroke.width))
}

pub fn rect_attributes(rect: &Rect) -> String {
    // A negative size is an error in SVG.
    let width = number(rect.width.max(0.0));
    let height = number(rect.height.max(0.0));
    format!(r#" x="{}" y="{}" width="{width}" height="{height}""#, number(rect.x), number(rect.y))
}

fn point_list(points: &[Point]) -> String {
    points.iter().map(point).collect::<Vec<_>>().join(" ")
}

fn point(&[x, y]: &Point) -> String {
    format!("{},{}", number(x), number(y))
}

/// Writes at most two decimals, so that files are small and the same on every machine.
pub fn number(value: f32) -> String {
    format!("{value:.2}").trim_end_matches('0').trim_end_matches('.').into()
}
