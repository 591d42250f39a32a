//! The size of the window in a picture of it, as the user writes it: `1280x720`.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

const WIDTHS: RangeInclusive<u16> = 760..=7680;
const HEIGHTS: RangeInclusive<u16> = 480..=4320;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WindowSize {
    pub width: u16,
    pub height: u16,
}

impl FromStr for WindowSize {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if let Some((width, height)) = text.split_once(['x', '×'])
            && let (Ok(width), Ok(height)) = (width.parse(), height.parse())
            && WIDTHS.contains(&width)
            && HEIGHTS.contains(&height)
        {
            return Ok(Self { width, height });
        }
        let smallest = Self { width: *WIDTHS.start(), height: *HEIGHTS.start() };
        let largest = Self { width: *WIDTHS.end(), height: *HEIGHTS.end() };
        Err(format!("expected a width and a height, from {smallest} to {largest}"))
    }
}

impl fmt::Display for WindowSize {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}x{}", self.width, self.height)
    }
}

#[cfg(test)]
mod tests {
    use super::WindowSize;

    #[test]
    fn only_a_size_that_a_window_can_have_is_taken() {
        assert_eq!("1280x720".parse(), Ok(WindowSize { width: 1280, height: 720 }));
        for text in ["1280", "x", "0x0", "1280x-720", "99999x720", "1280x720x2"] {
            assert!(text.parse::<WindowSize>().is_err(), "{text}");
        }
    }
}
