//! The line under a heat map, which says what matters most about its table.

use super::contents::Contents;
use super::heat::Heat;
use crate::base::error::counted;
use crate::figure::cells::brief;
use crate::figure::text::{SMALL_SIZE, text_width};
use crate::figure::theme::Color;

/// How far a caption may reach into the gap before the next map.
const OVERHANG: f32 = 10.0;

pub struct Caption {
    pub text: String,
    pub color: Color,
}

impl Caption {
    /// The wrong values of a table, or its origins, or else the range of its shades. A number is never cut, so where
    /// `width` is too little, the caption says less.
    pub fn of(contents: &Contents, heat: &Heat, is_sampled: bool, width: f32) -> Self {
        let theme = contents.scene.theme;
        let fitting = |texts: Vec<String>, color| {
            let text = texts.into_iter().find(|text| text_width(text, SMALL_SIZE) <= width + OVERHANG);
            Self { text: text.unwrap_or_default(), color }
        };
        if let Some(wrong) = contents.wrong_text() {
            return fitting(vec![wrong, "wrong".into()], theme.bad);
        }
        if let Some(origins) = describe_lit(contents) {
            return fitting(vec![origins, counted(contents.lit.len(), "value")], theme.origin);
        }

        let about = if is_sampled { "~" } else { "" };
        let texts = match heat.range.map(|range| range.map(|end| brief(end, contents.scene.options.base))) {
            None => Vec::new(),
            Some([lowest, highest]) if lowest == highest => vec![format!("{about}{lowest}")],
            Some([lowest, highest]) => vec![format!("{about}{lowest} to {highest}"), format!("max {about}{highest}")],
        };
        fitting(texts, theme.text_faint)
    }
}

/// Says which elements are lit: `row 3`, `column 7`, or how many.
fn describe_lit(contents: &Contents) -> Option<String> {
    let mut elements: Vec<usize> = contents.slots_at(&contents.lit).map(|slot| slot.element).collect();
    elements.dedup();
    let first = *elements.first()?;
    let count = counted(elements.len(), "value");
    let Some(width) = contents.row_width else { return Some(count) };

    let row = first / width;
    let column = first % width;
    Some(if elements.len() == 1 {
        format!("[{row}][{column}]")
    } else if elements.len() == width && elements.iter().all(|element| element / width == row) {
        format!("row {row}")
    } else if elements.len() == contents.table.len / width && elements.iter().all(|element| element % width == column) {
        format!("column {column}")
    } else {
        count
    })
}
