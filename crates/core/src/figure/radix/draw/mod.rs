//! Draws a round from top to bottom: its keys (`rows`, `cards`), their `histogram`, the offsets as `bands`, and the
//! output with a `callout` for the current key. The `labels` stand around them, and the `snapshots` under them.

mod bands;
mod bricks;
mod callout;
mod cards;
mod chart;
mod curves;
mod histogram;
mod labels;
mod layout;
mod rows;
mod snapshots;

pub use self::chart::{Bar, Chart};
use self::layout::Layout;
use super::current::{Current, Touched};
use super::options::{Pick, Side};
use super::sort::{OutputAt, Round, Sort, Time};
use crate::figure::digit::Digit;
use crate::figure::drawing::{Figure, Stroke};
use crate::figure::geometry::Rect;
use crate::figure::legend::Swatch;
use crate::figure::pane_size::PaneSize;
use crate::figure::scene::Scene;
use crate::figure::text::{Font, TextStyle, prose_width};
use crate::figure::theme::{Color, Theme};
use crate::trace::{Base, Reading};

/// A digit of more bits than this has too many values for a colour each, so its values lie along the spectrum.
const MAX_GROUP_BITS: u32 = 4;
/// How much of its colour a digit keeps when the reader has picked another.
const UNPICKED_STRENGTH: f32 = 0.25;
const MARK_WIDTH: f32 = 2.0;
const RADIUS: f32 = 5.0;

/// The view without the bars of its histogram, which go under it.
pub struct Drawn {
    pub figure: Figure,
    pub chart: Chart,
}

/// What all parts of the view are drawn from.
struct Sheet<'s> {
    scene: &'s Scene<'s>,
    theme: &'s Theme,
    sort: &'s Sort<'s>,
    round: &'s Round,
    layout: Layout,
    now: Time,
    output: Option<OutputAt<'s>>,
    current: Option<Current>,
    touched: Option<Touched>,
}

pub fn view(scene: &Scene, sort: &Sort, available: PaneSize, hovered: Option<Pick>) -> Drawn {
    let round = sort.round;
    let now = Time::shown_at(scene.trace, &scene.step);
    let output = round.output.as_ref().map(|output| output.at(scene.trace, now));
    let sheet = Sheet {
        scene,
        theme: scene.theme,
        sort,
        round,
        layout: Layout::new(sort, available, scene.options.base),
        now,
        current: Current::choose(scene, round, output.as_ref(), hovered),
        touched: Touched::by(scene.trace, &scene.step, round),
        output,
    };

    let mut figure = Figure::new(available.width, sheet.layout.snapshots_top);
    bands::draw(&mut figure, &sheet);
    let chart = histogram::draw(&mut figure, &sheet);
    rows::draw(&mut figure, &sheet, Side::Input);
    rows::draw(&mut figure, &sheet, Side::Output);
    callout::draw(&mut figure, &sheet);
    labels::draw(&mut figure, &sheet);
    snapshots::draw(&mut figure, &sheet);
    sheet.explain(&mut figure);
    Drawn { figure, chart }
}

impl Sheet<'_> {
    /// The full colour of a digit of this round.
    fn color(&self, digit: usize) -> Color {
        let color = digit_color(self.theme, self.round.digit, digit);
        let picked = self.scene.options.radix.bucket.filter(|&picked| (picked as usize) < self.round.digit.buckets());
        if picked.is_some_and(|picked| picked as usize != digit) {
            return self.theme.canvas.towards(color, UNPICKED_STRENGTH);
        }
        color
    }

    /// An opaque colour between the background and that of a digit.
    fn tint(&self, digit: usize, strength: f32) -> Color {
        self.theme.canvas.towards(self.color(digit), strength)
    }

    fn number(&self, key: u64) -> String {
        key_text(self.round, key, self.scene.options.base)
    }

    /// The indices that the current step loads or stores on one side.
    fn touched(&self, side: Side) -> impl Iterator<Item = u32> {
        let touched = self.touched.iter().filter(move |touched| touched.side == side);
        touched.flat_map(|touched| &touched.keys).map(|key| key.index)
    }

    fn current_stroke(&self) -> Stroke {
        Stroke { width: MARK_WIDTH, color: self.theme.text }
    }

    fn wrong_stroke(&self) -> Stroke {
        Stroke { width: MARK_WIDTH, color: self.theme.bad }
    }

    /// Outlines a box, with a cross on its corner, since some digits have a colour close to that of faults.
    fn mark_wrong(&self, figure: &mut Figure, rect: Rect) {
        self.mark_wrong_at(figure, rect, rect.y);
    }

    /// The same, with the middle of the cross at the height `y`.
    fn mark_wrong_at(&self, figure: &mut Figure, rect: Rect, y: f32) {
        const BADGE: f32 = 12.0;
        const ARM: f32 = 2.4;
        figure.outline(rect, RADIUS.min(rect.width / 2.0), self.wrong_stroke());
        if rect.width < BADGE {
            return;
        }
        let x = rect.right() - BADGE / 4.0;
        figure.fill(Rect::centered_on([x, y], BADGE, BADGE), BADGE / 2.0, self.theme.bad);
        for slope in [ARM, -ARM] {
            figure.line([[x - ARM, y - slope], [x + ARM, y + slope]], Stroke { width: 1.4, color: self.theme.canvas });
        }
    }

    /// The legend is the same throughout a round, so that the view keeps its size.
    fn explain(&self, figure: &mut Figure) {
        let digit = self.round.digit;
        let colors = if digit.bits > MAX_GROUP_BITS { Swatch::Spectrum } else { Swatch::Groups(digit.buckets()) };
        figure.explain(colors, "digit");
        figure.explain(Swatch::Dashes(Stroke::hairline(self.theme.arrow)), "not written");
        figure.explain(Swatch::Line(Stroke { width: MARK_WIDTH, color: self.theme.accent }), "this step");
        if !labels::faults(self.round).is_empty() {
            figure.explain(Swatch::Line(self.wrong_stroke()), "differs from a stable sort");
        }
    }
}

fn digit_color(theme: &Theme, digit: Digit, value: usize) -> Color {
    if digit.bits > MAX_GROUP_BITS {
        return theme.spectrum(value as f32 / (digit.buckets() - 1) as f32);
    }
    theme.group(value)
}

/// A key as a number. Its bits are shown anyway, so it is never in binary.
fn key_text(round: &Round, key: u64, base: Base) -> String {
    let base = if base == Base::Binary { Base::Decimal } else { base };
    Reading { number: round.source.scalar.with_bits(key), defined: true }.text(base)
}

/// The colour of text on a full colour: dark on a bright one, and otherwise white.
fn ink_on(fill: Color) -> Color {
    const BRIGHT: f32 = 150.0;
    let luma = 0.299 * f32::from(fill.red) + 0.587 * f32::from(fill.green) + 0.114 * f32::from(fill.blue);
    if luma > BRIGHT { Theme::LIGHT.text } else { Theme::LIGHT.canvas }
}

fn bold(size: f32, color: Color) -> TextStyle {
    TextStyle { font: Font::Bold, size, color }
}

/// The first of some wordings that fits a width.
fn first_that_fits(wordings: impl IntoIterator<Item = String>, size: f32, width: f32) -> Option<String> {
    wordings.into_iter().find(|text| prose_width(text, size) <= width)
}
