//! The parts of the Radix view that only it has, and that can be pointed at.

use super::options::Options;
use crate::figure::scene::Scene;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    /// The histogram's bar for a digit.
    Bucket(u32),
}

impl Part {
    /// The lines of its tooltip.
    pub fn describe(self, _scene: &Scene) -> Vec<String> {
        match self {
            Self::Bucket(digit) => vec![format!("Light the keys with the digit {digit}")],
        }
    }

    /// Changes the options as a click on it does.
    pub fn click(self, options: &mut Options) {
        match self {
            Self::Bucket(digit) if options.bucket == Some(digit) => options.bucket = None,
            Self::Bucket(digit) => options.bucket = Some(digit),
        }
    }
}
