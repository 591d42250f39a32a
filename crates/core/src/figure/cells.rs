//! A row of cells, one a lane. Detail follows the room there is: numbers, numbers on end, colours, and at last a strip.

use super::{Align, Color, Figure, Font, Grid, Hit, Item, Rect, Scene, TEXT, Theme, text_width};
use crate::kernel::Role;
use crate::trace::{Base, Reading, Step, Wave};
use crate::values::lanes::{Lane, LaneMask};
use crate::values::scalar::{Scalar, ScalarKind};

pub const MIN_SIZE: f32 = 8.5;
const MAX_LINES: usize = 4;
const LINE: f32 = 13.5;
/// Longer numbers are not set on end, since the row would grow too tall.
const MAX_UPRIGHT: usize = 21;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum State {
    /// The wave has no thread there.
    #[default]
    Absent,
    Inactive,
    /// The lane is off, and its variable keeps the value that it had.
    Unchanged,
    Undefined,
    Set,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cell {
    pub state: State,
    /// A line for each scalar.
    pub lines: Vec<String>,
    pub value: Option<f64>,
    /// Its partition or digit, which then gives its colour.
    pub group: Option<usize>,
    pub lit: bool,
    pub marked: bool,
    pub hit: Option<Hit>,
}

/// Short enough for a cell. The tooltip has every digit.
pub fn brief(reading: Reading, base: Base) -> String {
    let (number, text) = (reading.number, reading.text(base));
    match (number.scalar.kind, base) {
        _ if !reading.defined => text,
        (ScalarKind::Bool, _) => if number.bits == 0 { "F" } else { "T" }.into(),
        (_, Base::Hexadecimal) => text[2..].into(),
        (ScalarKind::Float, Base::Decimal) if text.len() > 7 => match number.to_f64() {
            value if (0.01..1e4).contains(&value.abs()) => {
                format!("{value:.*}…", 3usize.saturating_sub(value.abs().log10().max(0.0) as usize))
            }
            value => format!("{value:.2e}").replace('e', "…e"),
        },
        _ => text,
    }
}

/// The characters in the longest scalar of a step, unless its value is the same in all lanes and is written once.
pub fn digits(step: &Step, base: Base) -> usize {
    let values: Vec<Vec<Reading>> = step.active.lanes().map(|lane| step.values(Role::Value, lane)).collect();
    let once = values.len() > 2 && values.iter().all(|value| *value == values[0]);
    let drawn_as_lanes = matches!(step.wave_op(), Some(crate::kernel::WaveOp::Ballot | crate::kernel::WaveOp::Match));
    values
        .iter()
        .flatten()
        .filter(|_| !once && !drawn_as_lanes)
        .map(|reading| brief(*reading, base).chars().count())
        .max()
        .unwrap_or(0)
}

pub fn letter(group: usize) -> String {
    format!(
        "{}{}",
        (b'A' + (group % 26) as u8) as char,
        if group < 26 { String::new() } else { (group / 26).to_string() }
    )
}

impl Cell {
    pub fn of(readings: &[Reading], base: Base) -> Self {
        let mut lines: Vec<String> = readings.iter().take(MAX_LINES).map(|reading| brief(*reading, base)).collect();
        if readings.len() > MAX_LINES {
            lines[MAX_LINES - 1] = "…".into();
        }
        let undefined = !readings.is_empty() && readings.iter().all(|reading| !reading.defined);
        lines.truncate(if undefined { 1 } else { MAX_LINES });
        let value = readings
            .first()
            .filter(|reading| reading.defined)
            .map(|reading| reading.number.to_f64())
            .filter(|value| value.is_finite());
        Self { state: if undefined { State::Undefined } else { State::Set }, lines, value, ..Self::default() }
    }

    /// A lane that takes no part.
    pub fn off(wave: &Wave, lane: Lane) -> Self {
        Self { state: if wave.lanes.has(lane) { State::Inactive } else { State::Absent }, ..Self::default() }
    }

    /// One bit of a mask, under the lane that it stands for.
    pub fn bit(mask: LaneMask, lane: Lane) -> Self {
        Self::of(&[Reading { number: Scalar::U32.with(mask.has(lane).into()), defined: true }], Base::Decimal)
    }

    pub fn width(&self, size: f32) -> f32 {
        self.lines.iter().map(|line| text_width(line, size)).fold(0.0, f32::max)
    }

    pub fn draw(&self, figure: &mut Figure, rect: Rect, shade: f32, fit: Fit, theme: &Theme) {
        let radius = (rect.width / 6.0).min(4.0);
        let (fill, ink) = match (self.state, self.group) {
            (State::Absent, _) => return,
            (State::Inactive, _) if rect.width < 9.0 => {
                return figure.fill(Rect { y: rect.center()[1] - 0.5, height: 1.0, ..rect }, 0.0, theme.lane_inactive);
            }
            (State::Inactive, _) => {
                return figure.outline(rect.grown(-0.5), radius, 1.0, theme.lane_inactive.faded(0.7));
            }
            (State::Unchanged, _) => (theme.lane_unchanged, theme.text_faint),
            (State::Undefined, _) => (theme.canvas.towards(theme.undefined, 0.1), theme.undefined),
            (State::Set, Some(group)) => (theme.group_fill(group), theme.text),
            (State::Set, None) => (theme.cell_low.towards(theme.cell_high, shade), theme.text),
        };
        // An unchanged cell is lower, so that it differs by more than colour.
        figure.fill(
            if self.state == State::Unchanged {
                Rect { y: rect.y + 3.0, height: rect.height - 6.0, ..rect }
            } else {
                rect
            },
            radius,
            fill,
        );
        if self.state == State::Undefined {
            hatch(figure, rect, theme.undefined.faded(0.45));
        }
        match (self.marked, self.lit) {
            (true, _) => {
                // The corner tells it from an origin in grey too.
                let (right, side) = (rect.x + rect.width, (rect.width / 3.0).min(8.0));
                figure.outline(rect.grown(0.5), radius, 2.0, theme.bad);
                figure.items.push(Item::Polygon {
                    points: vec![[right - side, rect.y], [right, rect.y], [right, rect.y + side]],
                    fill: theme.bad,
                });
            }
            (_, true) => figure.outline(rect, radius, 1.6, theme.origin),
            _ => {}
        }
        self.write(figure, rect, fit, ink);
        figure.targets.extend(self.hit.map(|hit| (rect, hit)));
    }

    pub fn write(&self, figure: &mut Figure, rect: Rect, fit: Fit, ink: Color) {
        let [x, y] = rect.center();
        match fit {
            Fit::Across(size) => {
                for (index, line) in self.lines.iter().enumerate() {
                    figure.text(
                        [x, y + (index as f32 - (self.lines.len() - 1) as f32 / 2.0) * LINE],
                        Align::Middle,
                        line,
                        (Font::Mono, size),
                        ink,
                    );
                }
            }
            Fit::Upright(size) if self.state != State::Undefined => {
                figure.text([x, y], Align::Upright, self.lines.join(" "), (Font::Mono, size), ink)
            }
            _ if rect.width >= 8.0 && self.state == State::Undefined => {
                figure.text([x, y], Align::Middle, "?", (Font::Mono, MIN_SIZE + 1.0), ink)
            }
            _ => {}
        }
    }
}

fn hatch(figure: &mut Figure, rect: Rect, color: Color) {
    let inner = rect.grown(-1.0);
    for along in (1..).map(|nth| nth as f32 * 6.0).take_while(|along| *along < inner.width + inner.height) {
        let (down, right) = (along.min(inner.height), along.min(inner.width));
        figure.line([[inner.x + along - down, inner.y + down], [inner.x + right, inner.y + along - right]], 1.0, color);
    }
    figure.outline(rect.grown(-0.5), (rect.width / 6.0).min(4.0), 1.0, color);
}

/// How the text of a row's cells is set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fit {
    Across(f32),
    Upright(f32),
    /// Every lane has the same value, which is written once across them.
    Once,
    Nothing,
}

impl Fit {
    pub fn of<'c>(cells: impl Iterator<Item = &'c Cell> + Clone, width: f32) -> Self {
        let widest = cells.clone().map(|cell| cell.width(1.0)).fold(0.1, f32::max);
        let size = ((width - if width > 24.0 { 5.0 } else { 1.5 }) / widest).min(TEXT);
        let longest =
            cells.map(|cell| cell.lines.iter().map(|line| line.chars().count() + 1).sum::<usize>()).max().unwrap_or(0);
        match size >= MIN_SIZE {
            true => Self::Across((size * 2.0).floor() / 2.0),
            false if width >= 9.5 && longest <= MAX_UPRIGHT => Self::Upright((width - 1.0).min(10.5).floor()),
            false => Self::Nothing,
        }
    }

    pub fn height<'c>(self, cells: impl Iterator<Item = &'c Cell>, least: f32) -> f32 {
        let needed = |cell: &Cell| match self {
            Self::Across(_) => cell.lines.len() as f32 * LINE + 6.0,
            Self::Upright(size) => text_width(&cell.lines.join(" "), size) + 8.0,
            Self::Once | Self::Nothing => 0.0,
        };
        cells.map(needed).fold(least, f32::max).round()
    }
}

/// The least and the greatest value, for the scale of colours.
#[derive(Clone, Copy)]
pub struct Scale(f64, f64);

impl Scale {
    pub fn of<'c>(cells: impl Iterator<Item = &'c Cell>) -> Self {
        cells
            .filter_map(|cell| cell.value)
            .fold(Self(0.0, f64::MIN_POSITIVE), |Self(least, most), value| Self(least.min(value), most.max(value)))
    }

    pub fn shade(self, cell: &Cell) -> f32 {
        cell.value.map_or(0.0, |value| ((value / 2.0 - self.0 / 2.0) / (self.1 / 2.0 - self.0 / 2.0)) as f32)
    }
}

/// A cell for each lane of the grid.
#[derive(Clone, Debug)]
pub struct Row {
    pub cells: Vec<Cell>,
    pub fit: Fit,
    pub height: f32,
}

impl Row {
    pub fn new(cells: Vec<Cell>, grid: &Grid, least_height: f32) -> Self {
        let mut set = cells.iter().filter(|cell| !cell.lines.is_empty());
        let uniform = set.next().is_some_and(|first| {
            set.clone().count() > 2 && set.all(|cell| cell.lines == first.lines && cell.state == State::Set)
        });
        let fit = match Fit::of(cells.iter(), grid.cell_width()) {
            Fit::Upright(_) | Fit::Nothing if uniform => Fit::Once,
            Fit::Across(size)
                if uniform && size < TEXT && cells.iter().any(|cell| cell.lines.iter().any(|line| line.len() > 4)) =>
            {
                Fit::Once
            }
            fit => fit,
        };
        Self { height: fit.height(cells.iter(), least_height), cells, fit }
    }

    /// One column of a step.
    pub fn cells(scene: &Scene, step: &Step, role: Role) -> Vec<Cell> {
        let marked = (scene.marked)(step.index);
        let cell = |lane: Lane| {
            let (spot, operand) = ((step.index, lane), role == Role::Operand && step.wave_op().is_some());
            let hit = Some(if operand { Hit::Operand(spot) } else { Hit::Value(spot) });
            Cell {
                lit: !operand && scene.is_lit(spot),
                marked: !operand && marked.has(lane),
                hit,
                ..Cell::of(&step.values(role, lane), scene.look.base)
            }
        };
        scene
            .grid
            .lanes()
            .map(|lane| if step.active.has(lane) { cell(lane) } else { Cell::off(step.wave, lane) })
            .collect()
    }

    pub fn draw(&self, figure: &mut Figure, grid: &Grid, y: f32, theme: &Theme) {
        let scale = Scale::of(self.cells.iter());
        let mut values = self.cells.iter().filter_map(|cell| cell.value);
        let level = values.next().is_some_and(|first| values.all(|value| value == first));
        let shade = |cell: &Cell| if level && cell.value != Some(0.0) { 0.3 } else { scale.shade(cell) };
        self.cells
            .iter()
            .zip(grid.lanes())
            .for_each(|(cell, lane)| cell.draw(figure, grid.cell(lane, y, self.height), shade(cell), self.fit, theme));
        self.write_once(figure, grid, y, theme, theme.canvas);
    }

    pub fn write_once(&self, figure: &mut Figure, grid: &Grid, y: f32, theme: &Theme, ground: Color) {
        let mut set =
            self.cells.iter().zip(grid.lanes()).filter(|(cell, _)| self.fit == Fit::Once && !cell.lines.is_empty());
        let Some((cell, lane)) = set.next() else { return };
        let text = super::shortened(&format!("all {}", cell.lines.join(", ")), 11.0, grid.width() - grid.left - 40.0);
        let width = text_width(&text, 11.0) + 12.0;
        let plate = Rect::new(
            (grid.cell(lane, y, 0.0).x + 4.0).min(grid.width() - 16.0 - width),
            y + self.height / 2.0 - 8.0,
            width,
            16.0,
        );
        figure.fill(plate, 4.0, ground.faded(0.85));
        figure.text(plate.center(), Align::Middle, text, (Font::Mono, 11.0), theme.text);
    }
}
