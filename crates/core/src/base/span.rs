//! A range of steps or lanes, as the user writes it: `4..20`, `4..=19`, `4..` or `..20`.

use std::fmt;
use std::str::FromStr;

const EXPECTED_FORM: &str = "expected A..B, which leaves B out, or A..=B, with B not before A";

/// The numbers from `start` up to but not including `end`. It is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn contains(self, number: u32) -> bool {
        (self.start..self.end).contains(&number)
    }
}

impl FromStr for Span {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (start, end) = text.split_once("..").ok_or(EXPECTED_FORM)?;
        let is_inclusive = end.starts_with('=');

        let start = parse_bound(start, 0)?;
        let mut end = parse_bound(end.trim_start_matches('='), u32::MAX)?;
        if is_inclusive {
            end = end.saturating_add(1);
        }
        if start < end { Ok(Self { start, end }) } else { Err(EXPECTED_FORM) }
    }
}

fn parse_bound(text: &str, if_omitted: u32) -> Result<u32, &'static str> {
    match text.trim() {
        "" => Ok(if_omitted),
        digits => digits.parse().map_err(|_| EXPECTED_FORM),
    }
}

impl fmt::Display for Span {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}..{}", self.start, self.end)
    }
}

#[cfg(test)]
mod tests {
    use super::Span;

    #[test]
    fn either_bound_can_be_omitted_and_the_end_can_be_included() {
        assert_eq!("4..20".parse(), Ok(Span { start: 4, end: 20 }));
        assert_eq!("4..=4".parse(), Ok(Span { start: 4, end: 5 }));
        assert_eq!(" .. 20".parse(), Ok(Span { start: 0, end: 20 }));
        assert_eq!("4..".parse(), Ok(Span { start: 4, end: u32::MAX }));
    }

    #[test]
    fn an_empty_or_malformed_span_is_refused() {
        for text in ["4", "4..4", "5..2", "-1..2", "a..b"] {
            assert!(text.parse::<Span>().is_err(), "{text}");
        }
    }
}
