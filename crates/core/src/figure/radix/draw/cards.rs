//! A key as a card: its number, and under that its bits with the digit marked.

use super::{RADIUS, Sheet, ink_on, key_text};
use crate::figure::digit::Digit;
use crate::figure::drawing::Figure;
use crate::figure::geometry::{Point, Rect};
use crate::figure::radix::sort::Round;
use crate::figure::text::{Align, TextStyle, text_width};
use crate::trace::Base;

const NUMBER_SIZE: f32 = 13.0;
const MIN_NUMBER_SIZE: f32 = 10.0;
const BITS_SIZE: f32 = 10.0;
/// What a card needs beyond the width of its text.
const PADDING: f32 = 5.0;
pub const GAP: f32 = 3.0;
/// Cards that magnify a strip are wide enough for this many bits, and there are at most this many of them.
const MAGNIFIED_BITS: u32 = 16;
const MAX_MAGNIFIED_CARDS: u32 = 16;
/// With room for fewer bits than this beside the digit, a card would show little but ellipses, so it shows none.
const MIN_BITS_AROUND: u32 = 4;

const CHIP_HEIGHT: f32 = 14.0;
const CHIP_PADDING: f32 = 1.0;
const CHIP_RADIUS: f32 = 3.0;
/// The y of the number and of the bits, as fractions of a card's height.
const NUMBER_Y: f32 = 0.29;
const BITS_Y: f32 = 0.72;
const FILL_STRENGTH: f32 = 0.22;

/// How many cards a row has. That is all keys if each has space for its number and its digit.
pub fn count_in(round: &Round, width: f32, base: Base) -> u32 {
    let longest = longest_number(round, base);
    let pitch = |size: f32, bits: u32| text_width(&longest, size).max(bits_width(bits)) + PADDING + GAP;
    if pitch(MIN_NUMBER_SIZE, round.digit.bits) * round.key_count() as f32 <= width {
        return round.key_count();
    }
    let fitting = (width / (pitch(NUMBER_SIZE, round.key_bits.min(MAGNIFIED_BITS)) + GAP)) as u32;
    1 << fitting.clamp(1, MAX_MAGNIFIED_CARDS).ilog2()
}

/// The longest text that a key of the round has.
pub fn longest_number(round: &Round, base: Base) -> String {
    let [low, high] = round.extremes.map(|key| key_text(round, key, base));
    if low.len() > high.len() { low } else { high }
}

fn bits_width(bits: u32) -> f32 {
    text_width("0", BITS_SIZE) * bits as f32
}

pub fn draw(figure: &mut Figure, sheet: &Sheet, rect: Rect, key: u64) {
    let [x, _] = rect.center();
    figure.fill(rect, RADIUS, sheet.tint(sheet.round.digit.of(key), FILL_STRENGTH));

    // All keys of a round have one size. Only a number that is not a key can be longer, and that is made to fit.
    let number = sheet.number(key);
    let characters = number.len().max(longest_number(sheet.round, sheet.scene.options.base).len());
    let size = ((rect.width - PADDING) / (text_width("0", 1.0) * characters as f32)).min(NUMBER_SIZE);
    let style = TextStyle::mono((size * 2.0).floor() / 2.0, sheet.theme.text);
    figure.text([x, rect.y + rect.height * NUMBER_Y], Align::Middle, number, style);

    let bits = Bits::new(key, sheet.round, ((rect.width - PADDING) / bits_width(1)) as u32);
    bits.draw(figure, sheet, [x - bits.width() / 2.0, rect.y + rect.height * BITS_Y]);
}

/// The bits of a key, from the highest, divided around its digit.
pub struct Bits {
    high: String,
    digit: usize,
    low: String,
    digit_bits: u32,
}

impl Bits {
    /// At most `available` bits, but always the whole digit. An ellipsis stands for those that are left out.
    pub fn new(key: u64, round: &Round, available: u32) -> Self {
        let Digit { shift, bits } = round.digit;
        let above = round.key_bits - round.digit.end();
        let mut spare = available.saturating_sub(bits);
        if available < round.key_bits && spare < MIN_BITS_AROUND {
            spare = 0;
        }
        let high_count = above.min(spare - shift.min(spare / 2));
        let low_count = shift.min(spare - high_count);

        let text = |lowest: u32, count: u32, cut_at: Option<u32>| -> String {
            let character = |bit: u32| match key.unbounded_shr(bit) & 1 {
                _ if Some(bit) == cut_at => '…',
                0 => '0',
                _ => '1',
            };
            (lowest..lowest + count).rev().map(character).collect()
        };
        let end = round.digit.end();
        Self {
            high: text(end, high_count, (high_count < above).then(|| end + high_count - 1)),
            digit: round.digit.of(key),
            low: text(shift - low_count, low_count, (low_count < shift).then_some(shift - low_count)),
            digit_bits: bits,
        }
    }

    pub fn width(&self) -> f32 {
        text_width(&self.high, BITS_SIZE) + self.chip_width() + text_width(&self.low, BITS_SIZE)
    }

    fn chip_width(&self) -> f32 {
        bits_width(self.digit_bits) + 2.0 * CHIP_PADDING
    }

    /// Draws them from the middle of their left edge.
    pub fn draw(&self, figure: &mut Figure, sheet: &Sheet, [x, y]: Point) {
        let chip_x = x + text_width(&self.high, BITS_SIZE);
        let chip = Rect::new(chip_x, y - CHIP_HEIGHT / 2.0, self.chip_width(), CHIP_HEIGHT);
        let color = sheet.color(self.digit);
        figure.fill(chip, CHIP_RADIUS, color);

        let plain = TextStyle::mono(BITS_SIZE, sheet.theme.text_dim);
        let marked = TextStyle::mono(BITS_SIZE, ink_on(color));
        figure.text(chip.center(), Align::Middle, sheet.round.digit.binary(self.digit), marked);
        if !self.high.is_empty() {
            figure.text([chip.x, y], Align::End, &self.high, plain);
        }
        if !self.low.is_empty() {
            figure.text([chip.right(), y], Align::Start, &self.low, plain);
        }
    }
}
