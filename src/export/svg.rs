//! SVG, with real text.

use lanescope_core::figure::{Align, Color, Figure, Font, Item, Point, Rect, Stroke, text_width};

/// Two decimals at most, so that files are small and the same everywhere.
fn number(value: f32) -> String {
    format!("{value:.2}").trim_end_matches('0').trim_end_matches('.').into()
}

fn points(points: &[Point]) -> String {
    points.iter().map(|[x, y]| format!("{},{}", number(*x), number(*y))).collect::<Vec<_>>().join(" ")
}

fn paint(attribute: &str, Color([red, green, blue, opacity]): Color) -> String {
    match opacity {
        0 => format!(" {attribute}=\"none\""),
        255 => format!(" {attribute}=\"#{red:02x}{green:02x}{blue:02x}\""),
        _ => format!(
            "{} {attribute}-opacity=\"{}\"",
            paint(attribute, Color([red, green, blue, 255])),
            number(f32::from(opacity) / 255.0)
        ),
    }
}

fn stroked(stroke: &Stroke) -> String {
    format!("{} stroke-width=\"{}\"", paint("stroke", stroke.color), number(stroke.width))
}

fn placed(rect: &Rect) -> String {
    let [x, y, width, height] = [rect.x, rect.y, rect.width.max(0.0), rect.height.max(0.0)].map(number);
    format!("x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\"")
}

/// Whatever a user wrote stays text. XML has no way to hold control characters.
fn escaped(text: &str) -> String {
    let text = text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// Where a font lacks one sign, resvg sets the whole line in another. So each sign starts a chunk of its own.
fn with_signs_apart(text: &str, y: &str) -> String {
    let characters: Vec<char> = text.chars().collect();
    let runs = characters.chunk_by(|a, b| *a.max(b) < '←');
    runs.map(|run| format!("<tspan y=\"{y}\">{}</tspan>", escaped(&String::from_iter(run)))).collect()
}

fn element(item: &Item, index: usize, for_others: bool) -> String {
    match item {
        Item::Rect { rect, radius, fill, stroke } => {
            format!(
                "<rect {} rx=\"{}\"{}{}/>",
                placed(rect),
                number(*radius),
                paint("fill", *fill),
                stroke.as_ref().map(stroked).unwrap_or_default()
            )
        }
        Item::Line { points: path, stroke } => {
            format!("<polyline points=\"{}\" fill=\"none\"{}/>", points(path), stroked(stroke))
        }
        Item::Curve { points: path, stroke } => {
            format!("<path d=\"M{} C{}\" fill=\"none\"{}/>", points(&path[..1]), points(&path[1..]), stroked(stroke))
        }
        Item::Polygon { points: corners, fill } => {
            format!("<polygon points=\"{}\"{}/>", points(corners), paint("fill", *fill))
        }
        Item::Clip(rect) => format!(
            "</g><clipPath id=\"clip{index}\"><rect {}/></clipPath><g clip-path=\"url(#clip{index})\">",
            placed(rect)
        ),
        Item::Text { text, .. } if text.is_empty() => String::new(),
        Item::Text { at: [x, y], align, text, font, size, color } => {
            let mut attributes = format!(
                "x=\"{}\" y=\"{}\" font-size=\"{}\"{}",
                number(*x),
                number(y + size * 0.36),
                number(*size),
                paint("fill", *color)
            );
            attributes +=
                ["", " text-anchor=\"middle\"", " text-anchor=\"end\"", " text-anchor=\"middle\""][*align as usize];
            attributes += [
                "",
                " font-family=\"Inter, Helvetica, Arial, sans-serif\"",
                " font-family=\"Inter, Helvetica, Arial, sans-serif\" font-weight=\"600\"",
            ][*font as usize];
            if *align == Align::Upright {
                attributes += &format!(" transform=\"rotate(-90 {})\"", points(&[[*x, *y]]));
            }
            // A reader without our code font gets another, which must take the same room.
            if for_others && *font == Font::Mono && text.chars().count() > 6 {
                attributes += &format!(" textLength=\"{}\"", number(text_width(text, *size)));
            }
            let apart = !for_others && *font != Font::Mono && *align == Align::Start;
            format!(
                "<text {attributes}>{}</text>",
                if apart { with_signs_apart(text, &number(y + size * 0.36)) } else { escaped(text) }
            )
        }
    }
}

pub fn document(figure: &Figure, scale: f32, for_others: bool) -> String {
    let [width, height] = [figure.width, figure.height].map(f32::ceil);
    let elements: Vec<String> = figure
        .items
        .iter()
        .enumerate()
        .map(|(index, item)| element(item, index, for_others))
        .filter(|element| !element.is_empty())
        .collect();
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{}\" height=\"{}\" viewBox=\"0 0 {width} {height}\" xml:space=\"preserve\" \
         font-family=\"'JetBrains Mono', 'DejaVu Sans Mono', Menlo, Consolas, monospace\" style=\"font-variant-ligatures: none\">\n<g>\n{}\n</g>\n</svg>\n",
        number((width * scale).ceil()),
        number((height * scale).ceil()),
        elements.join("\n"),
    )
}
