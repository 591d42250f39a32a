//! How an author names some cells of a figure: `WHAT@COLUMNS#ROW`.
//!
//! | Place | Its cells |
//! |---|---|
//! | `@3` | Lane 3 in the row of the current step |
//! | `sum += below@4..8` | Lanes 4 to 7, in the latest row whose line of source has that text |
//! | `12#2` | The second row from the top that is of line 12 |
//! | `tile@0..4` | The first four elements of an array, in Memory or in Dataflow |

use std::fmt;
use std::str::FromStr;

use crate::base::span::Span;
use crate::figure::drawing::Figure;
use crate::figure::geometry::Rect;
use crate::figure::hit::{Hit, Target};
use crate::figure::scene::Scene;
use crate::scenario::{LinePattern, PassId};
use crate::trace::{Region, StepIndex};
use crate::values::layout::PlacedArray;

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    /// An array, the number of a line, or a piece of a line. If it is empty, the place is in the current step.
    pub what: String,
    /// Lanes, or the indices of an array. `None` stands for all.
    pub columns: Option<Span>,
    /// Which of the matching rows, counted from 1. `None` stands for the latest that has run.
    pub row: Option<u32>,
}

/// What a target of a figure says about its cell.
#[derive(Clone, Copy)]
struct Cell<'t> {
    area: Rect,
    column: u32,
    row: Row,
    array: Option<&'t str>,
    step: Option<StepIndex>,
}

#[derive(Clone, Copy, PartialEq)]
enum Row {
    /// In Flow and Lanes, all the scalars of a step.
    Step(StepIndex),
    /// In Dataflow, the values whose top is at this y.
    Line(f32),
    /// In Memory, a whole array, however it is wrapped.
    Array,
}

impl Place {
    /// The rectangles around its cells. There is none if the figure does not have the place.
    pub fn areas(&self, scene: &Scene, figure: &Figure) -> Vec<Rect> {
        let mut cells = Cell::all(scene, figure);
        self.keep_matching(scene, &mut cells);
        let Some(row) = self.choose_row(scene, &cells) else { return Vec::new() };

        cells.retain(|cell| cell.row == row);
        if self.columns.is_some() && matches!(row, Row::Step(_)) {
            add_inactive_lanes(figure, &mut cells);
        }

        let mut areas: Vec<Rect> = Vec::new();
        for cell in &cells {
            if self.columns.is_some_and(|columns| !columns.contains(cell.column)) {
                continue;
            }
            match areas.last_mut() {
                Some(last) if row != Row::Array || last.y == cell.area.y => *last = last.union(cell.area),
                _ => areas.push(cell.area),
            }
        }
        areas
    }

    /// The place of the cells between two targets of a figure. It is in the row of the first.
    pub fn between(scene: &Scene, figure: &Figure, from: Target, to: Target) -> Option<Self> {
        let mut cells = Cell::all(scene, figure);
        let first = *cells.iter().find(|cell| cell.area == from.area)?;
        let other = cells.iter().find(|cell| cell.area == to.area)?.column;
        let what = match first.array {
            Some(array) => array.into(),
            None => scene.trace.step(first.step?).site.at.line.to_string(),
        };
        let columns = Span { start: first.column.min(other), end: first.column.max(other) + 1 };
        let place = Self { what, columns: Some(columns), row: None };

        place.keep_matching(scene, &mut cells);
        let rows = rows(&cells);
        let position = rows.iter().position(|&row| row == first.row)?;
        Some(Self { row: (rows.len() > 1).then_some(position as u32 + 1), ..place })
    }

    fn keep_matching(&self, scene: &Scene, cells: &mut Vec<Cell>) {
        let is_array = cells.iter().any(|cell| cell.array == Some(&self.what));
        let pattern = LinePattern::from(self.what.as_str());
        let current = scene.step.site.at;
        cells.retain(|cell| {
            if is_array {
                return cell.array == Some(&self.what);
            }
            let Some(step) = cell.step.map(|index| scene.trace.step(index)) else { return false };
            let at = step.site.at;
            if self.what.is_empty() { at == current } else { pattern.matches(at.line, step.file().line(at.line)) }
        });
    }

    fn choose_row(&self, scene: &Scene, cells: &[Cell]) -> Option<Row> {
        if let Some(number) = self.row {
            return rows(cells).get(number as usize - 1).copied();
        }
        let has_run = |cell: &&Cell| cell.step.is_none_or(|step| step <= scene.step.index);
        // A later line of Dataflow repeats a value that it keeps, so the first line that has it counts.
        let latest = cells.iter().rev().filter(has_run).max_by_key(|cell| cell.step);
        Some(latest.or(cells.first())?.row)
    }
}

/// An inactive lane has no target in its step's row, so it gets a cell where its column crosses that row.
fn add_inactive_lanes(figure: &Figure, row: &mut Vec<Cell>) {
    let Some(&model) = row.first() else { return };
    let [_, y] = model.area.center();
    for Target { area, hit } in figure.targets() {
        if let Hit::Lane(lane) = hit
            && (area.y..area.bottom()).contains(&y)
            && row.iter().all(|cell| cell.column != lane.0)
        {
            let [x, _] = area.center();
            let area = Rect::centered_on([x, y], model.area.width, model.area.height);
            row.push(Cell { area, column: lane.0, ..model });
        }
    }
}

/// The rows of some cells, from the top.
fn rows(cells: &[Cell]) -> Vec<Row> {
    let mut rows = Vec::new();
    for cell in cells {
        if !rows.contains(&cell.row) {
            rows.push(cell.row);
        }
    }
    rows
}

impl<'t> Cell<'t> {
    fn all(scene: &Scene<'t>, figure: &Figure) -> Vec<Self> {
        let row_labels: Vec<Target> = figure.targets().filter(|target| matches!(target.hit, Hit::Step(_))).collect();
        figure.targets().filter_map(|target| Self::of(scene, target, &row_labels)).collect()
    }

    fn of(scene: &Scene<'t>, Target { area, hit }: Target, row_labels: &[Target]) -> Option<Self> {
        let element = |pass: PassId, region: Region, offset: u32, row, step| {
            let info = scene.trace.region_info(pass, region);
            let index = |array: PlacedArray| offset.saturating_sub(array.offset) / array.list.stride.max(1);
            Self { area, column: info.layout.main_array().map_or(0, index), row, array: Some(info.name), step }
        };
        match hit {
            Hit::Value(spot) => {
                // A lane that keeps an earlier value points at the earlier step, so the row's label says which row it is in.
                let [x, y] = area.center();
                let is_before = |label: &&Target| label.area.x < x && (label.area.y..label.area.bottom()).contains(&y);
                let Hit::Step(step) = row_labels.iter().rfind(is_before)?.hit else { return None };
                Some(Self { area, column: spot.lane.0, row: Row::Step(step), array: None, step: Some(step) })
            }
            Hit::Memory(region, offset) => Some(element(scene.step.wave.pass, region, offset, Row::Array, None)),
            Hit::DataflowPart(part) => {
                let step = part.access.map(|access| access.spot.step);
                Some(element(part.pass, part.region, part.offset, Row::Line(area.y), step))
            }
            _ => None,
        }
    }
}

impl FromStr for Place {
    type Err = String;

    /// An `@` or a `#` that no number follows is part of the text, as in `@builtin`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (rest, row) = split_suffix(text, '#');
        let (what, columns) = split_suffix(rest, '@');
        let row = match row.map(str::parse) {
            None => None,
            Some(Ok(number)) if number > 0 => Some(number),
            Some(_) => return Err("expected the number of a row after #, counted from 1".into()),
        };
        let columns = match columns {
            None => None,
            Some(range) if range.contains("..") => Some(range.parse()?),
            Some(number) => Some(format!("{number}..={number}").parse()?),
        };
        Ok(Self { what: what.trim().into(), columns, row })
    }
}

fn split_suffix(text: &str, mark: char) -> (&str, Option<&str>) {
    match text.rsplit_once(mark) {
        Some((rest, suffix)) if suffix.trim().starts_with(|first: char| first.is_ascii_digit() || first == '.') => {
            (rest, Some(suffix.trim()))
        }
        _ => (text, None),
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.what)?;
        match self.columns {
            Some(Span { start, end }) if end - start == 1 => write!(f, "@{start}")?,
            Some(columns) => write!(f, "@{columns}")?,
            None => {}
        }
        self.row.map_or(Ok(()), |row| write!(f, "#{row}"))
    }
}

#[cfg(test)]
mod tests {
    use super::{Place, Span};

    #[test]
    fn each_part_of_a_place_is_optional() {
        let place = |what: &str, columns: Option<[u32; 2]>, row| {
            Ok(Place { what: what.into(), columns: columns.map(|[start, end]| Span { start, end }), row })
        };
        assert_eq!("@3".parse(), place("", Some([3, 4]), None));
        assert_eq!("sum += below @ 4..8 #2".parse(), place("sum += below", Some([4, 8]), Some(2)));
        assert_eq!("@builtin(lane)".parse(), place("@builtin(lane)", None, None));
        assert_eq!("#define@..2".parse(), place("#define", Some([0, 2]), None));
        for text in ["a#0", "a@5..2", "a@3x", "a@4294967295"] {
            assert!(text.parse::<Place>().is_err(), "{text}");
        }
    }
}
