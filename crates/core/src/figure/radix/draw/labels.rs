//! The title of the view, and the name of each stage with the array that it shows.

use super::{Sheet, bold, first_that_fits, histogram, rows};
use crate::base::error::counted;
use crate::figure::drawing::{Figure, MARGIN};
use crate::figure::geometry::Rect;
use crate::figure::radix::sort::{Level, Round};
use crate::figure::text::{Align, SMALL_SIZE, TextStyle, prose_width, shorten_to_width};

const TITLE_SIZE: f32 = 15.0;
const TITLE_Y: f32 = 18.0;
const REMARK_SIZE: f32 = 11.5;
const REMARK_GAP: f32 = 16.0;
pub const NAME_SIZE: f32 = 13.0;
const BADGE_SIZE: f32 = 20.0;
const BADGE_GAP: f32 = 7.0;
pub const LINE_PITCH: f32 = 14.0;
/// The space between the labels and the stages.
const CLEARANCE: f32 = 4.0;
/// Labels with less width than this start their lower lines under the badge.
const MIN_INDENTED_WIDTH: f32 = 100.0;

struct Stage<'s> {
    name: &'static str,
    y: f32,
    /// The array that the numbers are read from. Without one, they are worked out from the keys.
    array: Option<&'s str>,
    remark: String,
}

pub fn draw(figure: &mut Figure, sheet: &Sheet) {
    draw_title(figure, sheet);
    for (index, stage) in stages(sheet).into_iter().enumerate() {
        draw_stage(figure, sheet, index + 1, stage);
    }
}

fn stages<'s>(sheet: &Sheet<'s>) -> [Stage<'s>; 4] {
    let Sheet { layout, round, .. } = sheet;
    let counts = histogram::shown_counts(sheet);
    let counts_remark = match counts {
        Some(counts) if counts.is_partial => format!("in workgroup {}", counts.table.workgroup),
        Some(counts) if counts.table.groups > 1 => {
            let workgroups = sheet.scene.trace.passes[counts.table.from.pass].workgroup_count();
            let groups = counts.table.groups;
            if groups == workgroups as usize { "by workgroup".into() } else { format!("{groups} for each digit") }
        }
        _ => "keys by digit".into(),
    };
    let keys_remark = match rows::keys_per_line(sheet) {
        stride if stride > 1 && layout.input.strip.is_some() => format!("1 in {stride} is drawn"),
        _ => "of each key".into(),
    };
    let output = round.output.as_ref().map(|output| output.array.name.as_str());
    [
        Stage { name: "Digit", y: layout.input.cards.y, array: Some(&round.source.name), remark: keys_remark },
        Stage {
            name: "Count",
            y: layout.bars.y,
            array: counts.map(|counts| counts.table.name.as_str()),
            remark: counts_remark,
        },
        Stage {
            name: "Offsets",
            y: layout.bands.center()[1] - BADGE_SIZE / 2.0,
            array: round.offsets.as_ref().map(|offsets| offsets.table.name.as_str()),
            remark: "scan of counts".into(),
        },
        Stage { name: "Scatter", y: layout.output.whole().y - BADGE_GAP, array: output, remark: "start + rank".into() },
    ]
}

fn draw_stage(figure: &mut Figure, sheet: &Sheet, number: usize, stage: Stage) {
    let theme = sheet.theme;
    let badge = Rect::new(MARGIN, stage.y, BADGE_SIZE, BADGE_SIZE);
    let [_, y] = badge.center();
    let name_x = badge.right() + BADGE_GAP;
    figure.fill(badge, BADGE_SIZE / 2.0, theme.text);
    figure.text(badge.center(), Align::Middle, number.to_string(), bold(REMARK_SIZE, theme.canvas));
    figure.text([name_x, y], Align::Start, stage.name, bold(NAME_SIZE, theme.text));

    let right = sheet.layout.left - CLEARANCE;
    let x = if right - name_x >= MIN_INDENTED_WIDTH { name_x } else { MARGIN };
    let y = badge.bottom() + LINE_PITCH / 2.0 + 1.0;
    let prose = TextStyle::sans(SMALL_SIZE, theme.text_dim);
    figure.text([x, y], Align::Start, stage.remark, prose);
    match stage.array {
        Some(name) => {
            let name = shorten_to_width(name, SMALL_SIZE, right - x);
            figure.text([x, y + LINE_PITCH], Align::Start, name, TextStyle::mono(SMALL_SIZE, theme.text));
        }
        None => figure.text([x, y + LINE_PITCH], Align::Start, "(worked out)", prose),
    }
}

fn draw_title(figure: &mut Figure, sheet: &Sheet) {
    let Sheet { round, sort, theme, layout, .. } = sheet;
    let bits = round.digit.name();
    let title = match round.id.level {
        Level::All if sort.round_count == 1 => format!("Radix sort by {bits}"),
        Level::All => format!("Radix sort, {} of {} digits: {bits}", ordinal(round.id.number), sort.round_count),
        Level::Tile { workgroup } => format!("Workgroup {workgroup} sorts its tile: {bits}"),
        Level::Split { workgroup, .. } if sort.split_count == 1 => format!("Workgroup {workgroup} splits by {bits}"),
        Level::Split { workgroup, nth } => {
            format!("Workgroup {workgroup}, {} of {} splits: {bits}", ordinal(nth), sort.split_count)
        }
    };
    let available = layout.right() - MARGIN - prose_width(&title, TITLE_SIZE) - REMARK_GAP;
    figure.text([MARGIN, TITLE_Y], Align::Start, title, bold(TITLE_SIZE, theme.text));

    let faults = faults(round).join(", ");
    let keys = counted(round.input.len(), "key");
    let (wordings, style) = if faults.is_empty() {
        let long = format!("{keys} · ranks are worked out from the keys");
        ([long, format!("{keys} · ranks are worked out"), keys], TextStyle::sans(REMARK_SIZE, theme.text_dim))
    } else {
        ([format!("This round ends with {faults}"), faults, "goes wrong".into()], bold(REMARK_SIZE, theme.bad))
    };
    if let Some(remark) = first_that_fits(wordings, REMARK_SIZE, available) {
        figure.text([layout.right(), TITLE_Y + 1.0], Align::End, remark, style);
    }
}

/// `1st` for index 0. Passes and steps are numbered from 0, so a plain number could be taken for one of theirs.
fn ordinal(index: usize) -> String {
    let number = index + 1;
    let ending = match number % 10 {
        _ if number / 10 % 10 == 1 => "th",
        1 => "st",
        2 => "nd",
        3 => "rd",
        _ => "th",
    };
    format!("{number}{ending}")
}

/// Such as `2 wrong counts`, for each stage that ends up wrong.
pub fn faults(round: &Round) -> Vec<String> {
    let stages = [
        (round.counts.as_ref().map_or(0, |counts| counts.wrong_digits()), "wrong count"),
        (round.offsets.as_ref().map_or(0, |offsets| offsets.wrong.len()), "wrong offset"),
        (round.wrong_places().len(), "wrong place"),
    ];
    stages.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(count, noun)).collect()
}
