//! Reads a picture of the Dataflow view back as rows of numbers and the arrows between them.

use std::collections::BTreeSet;

use crate::pictures::drawing::{Drawing, Point, is_near};

/// The heights of a written cell and of a kept one.
const WRITTEN_HEIGHT: f32 = 22.0;
const KEPT_HEIGHT: f32 = 16.0;
/// The texts of a label are at most this far above or below the middle of their row.
const LABEL_REACH: f32 = 8.0;

/// An arrow, as the row and the position in that row of its start and of its end.
pub type Arrow = ((usize, usize), (usize, usize));

pub struct Row {
    y: f32,
    pub xs: Vec<f32>,
    /// Its line or pass, its array and its detail, joined by spaces.
    pub label: String,
    pub values: Vec<i64>,
    /// The positions of the values that it writes.
    pub written: Vec<usize>,
}

pub struct Chart {
    pub rows: Vec<Row>,
    pub arrows: BTreeSet<Arrow>,
    pub drawing: Drawing,
}

impl Chart {
    pub fn read(drawing: Drawing) -> Self {
        let is_cell = |height| is_near(height, WRITTEN_HEIGHT) || is_near(height, KEPT_HEIGHT);
        let mut cells: Vec<_> = drawing.rects.iter().filter(|rect| rect.is_filled && is_cell(rect.height)).collect();
        cells.sort_by_key(|cell| (cell.center.y.round() as i32, cell.center.x.round() as i32));
        let left = cells.iter().map(|cell| cell.center.x).fold(f32::MAX, f32::min) - 1.0;

        let mut rows = Vec::new();
        for cells in cells.chunk_by(|first, second| is_near(first.center.y, second.center.y)) {
            let y = cells[0].center.y;
            let label = drawing.texts.iter().filter(|text| text.at.x < left && (text.at.y - y).abs() < LABEL_REACH);
            let mut label: Vec<_> = label.collect();
            label.sort_by_key(|text| (text.at.y as i32, text.at.x as i32));
            rows.push(Row {
                y,
                xs: cells.iter().map(|cell| cell.center.x).collect(),
                label: label.iter().map(|text| text.content.as_str()).collect::<Vec<_>>().join(" "),
                values: drawing.row_contents(Point { x: left, y }).iter().map(|text| text.parse().unwrap()).collect(),
                written: (0..cells.len()).filter(|&nth| is_near(cells[nth].height, WRITTEN_HEIGHT)).collect(),
            });
        }

        let place = |point: Point| {
            let row = nearest(rows.iter().map(|row| row.y), point.y);
            (row, nearest(rows[row].xs.iter().copied(), point.x))
        };
        let arrows = drawing.arrows.iter().map(|arrow| (place(arrow.from), place(arrow.to))).collect();
        Self { rows, arrows, drawing }
    }

    pub fn labels(&self) -> Vec<&str> {
        self.rows.iter().map(|row| row.label.as_str()).collect()
    }

    /// The arrows that end in a row.
    pub fn arrows_into(&self, row: usize) -> BTreeSet<Arrow> {
        self.arrows.iter().copied().filter(|(_, to)| to.0 == row).collect()
    }

    pub fn says(&self, words: &str) -> bool {
        let all: Vec<&str> = self.drawing.texts.iter().map(|text| text.content.as_str()).collect();
        all.join(" ").contains(words)
    }
}

fn nearest(coordinates: impl Iterator<Item = f32>, wanted: f32) -> usize {
    coordinates.enumerate().min_by(|a, b| (a.1 - wanted).abs().total_cmp(&(b.1 - wanted).abs())).unwrap().0
}
