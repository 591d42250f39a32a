//! The width of an array's rows in the Memory view, as the user writes it: `tile=17`.

use std::fmt;
use std::str::FromStr;

const EXPECTED_FORM: &str = "expected NAME=N, such as tile=16";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RowWidth {
    pub array: String,
    /// The number of elements in a row.
    pub width: usize,
}

impl FromStr for RowWidth {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (array, width) = text.rsplit_once('=').ok_or(EXPECTED_FORM)?;
        Ok(Self { array: array.trim().into(), width: width.trim().parse().map_err(|_| EXPECTED_FORM)? })
    }
}

impl fmt::Display for RowWidth {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}={}", self.array, self.width)
    }
}
