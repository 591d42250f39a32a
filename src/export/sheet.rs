//! Puts a drawn view on its sheet, with the source, the legend, the caption and the background.

use lanescope_core::base::error::{Result, bail};
use lanescope_core::base::span::Span;
use lanescope_core::figure::{self, Figure, Rect};
use lanescope_core::trace::Step;

use super::fit::Fit;
use super::picture::Picture;
use super::style::Style;
use super::subject::Subject;

/// The blank space under a view.
const BOTTOM_MARGIN: f32 = 8.0;
/// The space between the source and the view.
const SOURCE_GAP: f32 = 6.0;
/// Of a longer file, `--source` shows this many lines around the current one.
const DEFAULT_SOURCE_LINES: u32 = 44;
const MAX_SOURCE_LINES: u32 = 500;

pub fn dress(picture: &Picture, subject: Subject, step: &Step, mut body: Figure) -> Result<Figure> {
    let style = &picture.style;
    if style.has_source() {
        body = with_source(style, step, body)?;
    }
    body.stack(footer(style, &body));
    if subject != Subject::Window {
        body.height += BOTTOM_MARGIN;
    }
    if let Some(fit) = style.fit {
        body = fit.center(body);
    }
    Ok(on_background(style, body))
}

/// Gives dressed figures one size. Their sources may differ in size, although their views do not.
pub fn make_alike(picture: &Picture, figures: Vec<&mut Figure>) {
    let width = figures.iter().map(|figure| figure.width).fold(0.0, f32::max);
    let height = figures.iter().map(|figure| figure.height).fold(0.0, f32::max);
    for figure in figures {
        if figure.width < width || figure.height < height {
            figure.width = width;
            figure.height = height;
            *figure = on_background(&picture.style, std::mem::take(figure));
        }
    }
}

fn on_background(style: &Style, body: Figure) -> Figure {
    let mut figure = Figure::default();
    if !style.transparent {
        figure.fill(Rect::new(0.0, 0.0, body.width.ceil(), body.height.ceil()), 0.0, style.theme().canvas);
    }
    figure.overlay(body);
    figure
}

/// The source goes to the left of the view, or above it in a column.
fn with_source(style: &Style, step: &Step, body: Figure) -> Result<Figure> {
    let file = step.file();
    let count = file.text.trim_end().lines().count() as u32;
    let line = step.site.at.line;
    let lines = style.source_lines.unwrap_or_else(|| {
        let end = (line + DEFAULT_SOURCE_LINES / 2).min(count).max(DEFAULT_SOURCE_LINES) + 1;
        Span { start: end - DEFAULT_SOURCE_LINES, end }
    });
    if lines.start > count || lines.end <= 1 {
        bail!("{} has lines 1 to {count}, and none of {lines}", file.short_name());
    }
    if lines.end.min(count + 1) - lines.start.max(1) > MAX_SOURCE_LINES {
        bail!(Limit, "a picture holds at most {MAX_SOURCE_LINES} lines of source");
    }

    let mut figure = figure::excerpt(file, lines, (!style.clean).then_some(line), style.theme());
    let corner = match style.fit {
        Some(Fit::Column) => [0.0, figure.height + SOURCE_GAP],
        _ => [(figure.width + SOURCE_GAP).round(), 0.0],
    };
    figure.place(body, corner);
    Ok(figure)
}

/// The legend and the caption, if the picture has them. It is at least as wide as the body.
fn footer(style: &Style, body: &Figure) -> Figure {
    let mut footer = Figure::new(body.width, 0.0);
    if style.legend {
        footer.stack(figure::legend(&body.notes.legend, body.width, style.theme()));
    }
    if let Some(caption) = &style.caption {
        footer.stack(figure::caption(caption, footer.width, style.theme()));
    }
    footer
}
