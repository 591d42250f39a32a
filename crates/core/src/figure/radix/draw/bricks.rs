//! The keys of one bar of the histogram, stacked in order of rank. They are shown once the bar has a brick for each.

use super::chart::Chart;
use super::histogram::BRICK_GAP;
use super::{Sheet, bold, cards, ink_on};
use crate::figure::drawing::Figure;
use crate::figure::geometry::Rect;
use crate::figure::hit::Hit;
use crate::figure::radix::options::{Pick, Side};
use crate::figure::radix::part::Part;
use crate::figure::text::{Align, INDEX_SIZE, NORMAL_SIZE, SMALL_SIZE, TextStyle, prose_width, text_width};

/// What a brick needs beyond the size of its number, each way.
const PADDING: f32 = 3.0;
const RANK_GAP: f32 = 8.0;

pub fn draw(figure: &mut Figure, sheet: &Sheet, chart: &Chart, digit: usize) {
    let Sheet { round, theme, .. } = sheet;
    let count = round.stable.counts[digit];
    let start = round.stable.starts[digit];
    let brick = |rank: u64| {
        let rect = chart.rect(digit, rank as f64, rank as f64 + 1.0);
        Rect { height: (rect.height - BRICK_GAP).max(0.0), ..rect }
    };
    let current = sheet.current.as_ref().and_then(|current| current.index);
    let place = current.map(|index| u64::from(round.stable.places[index as usize]));
    let current_rank = place.and_then(|place| place.checked_sub(start)).filter(|&rank| rank < count);
    if let Some(rank) = current_rank {
        figure.outline(brick(rank), 2.0, sheet.current_stroke());
    }

    let Some(size) = number_size(sheet, chart, brick(0).width) else { return };
    let ink = if round.counts.is_some() { ink_on(sheet.color(digit)) } else { theme.text };
    let longest_rank = prose_width(&format!("rank {}", chart.max.ceil()), SMALL_SIZE);
    let has_ranks = longest_rank + RANK_GAP <= (chart.pitch() - brick(0).width) / 2.0;
    for rank in 0..count {
        let index = round.stable.sources[(start + rank) as usize];
        let key = round.input[index as usize].bits;
        let rect = brick(rank);
        figure.text(rect.center(), Align::Middle, sheet.number(key), TextStyle::mono(size, ink));
        if has_ranks {
            let plain = TextStyle::sans(SMALL_SIZE, theme.text_faint);
            let style = if current_rank == Some(rank) { bold(SMALL_SIZE, theme.text) } else { plain };
            figure.text([rect.right() + RANK_GAP, rect.center()[1]], Align::Start, format!("rank {rank}"), style);
        }

        let part = Part::Key {
            pick: Pick { round: round.id, side: Side::Input, index },
            region: round.source.region,
            offset: round.source.offset_of(index),
            value: Some(round.source.scalar.with_bits(key)),
            instead_of: None,
        };
        figure.add_target(rect, Hit::RadixPart(part));
    }
}

/// The largest size at which every key fits on a brick, if there is one.
fn number_size(sheet: &Sheet, chart: &Chart, width: f32) -> Option<f32> {
    if chart.key_height() < INDEX_SIZE {
        return None;
    }
    let longest = cards::longest_number(sheet.round, sheet.scene.options.base);
    let fits = |&size: &f32| size + PADDING <= chart.key_height() && text_width(&longest, size) + PADDING <= width;
    [NORMAL_SIZE, SMALL_SIZE, INDEX_SIZE].into_iter().find(fits)
}
