//! What the name of a parameter says about it.

use crate::scenario::pattern::pattern;

/// Words for where something starts, for which of several things is meant, or for an option.
const ZERO_WORDS: &str = "offset offsets offs off start begin base first min origin pad padding index idx level \
    flag flags mode shift";
/// Words for how many there are of something.
const COUNT_WORDS: &str = "count num number n ne size len length total width height depth rows cols columns dim dims \
    end max";
/// Words for the distance from one thing to the next.
const STRIDE_WORDS: &str = "stride strides pitch step";
/// The last word in the name of a stride between neighbouring elements.
const INNERMOST_AXES: &str = "0 x w col";

/// The lower-case words of a field's own name. `params.srcOffset2` has `src`, `offset` and `2`.
pub struct Name {
    words: Vec<String>,
}

impl Name {
    pub fn new(path: &str) -> Self {
        // A component says little without the name of its vector.
        let field = pattern!(r"[^.]*(\.[xyzw])?$").find(path).map_or(path, |found| found.as_str());
        let words = pattern!(r"[A-Z]?[a-z]+|[A-Z]+|\d+").find_iter(field).map(|word| word.as_str().to_lowercase());
        Self { words: words.collect() }
    }

    fn has_any(&self, list: &str) -> bool {
        list.split_whitespace().any(|listed| self.words.iter().any(|word| word == listed))
    }

    pub fn is_count(&self) -> bool {
        self.has_any(COUNT_WORDS)
    }

    pub fn is_stride(&self) -> bool {
        self.has_any(STRIDE_WORDS)
    }

    /// Whether zero is the plainest value for something of this name. `first_row` is, but `index_count` is not.
    pub fn suggests_zero(&self) -> bool {
        self.has_any(ZERO_WORDS) && !self.is_count() && !self.is_stride()
    }

    /// Whether it ends in the axis along which elements are neighbours, as `stride_x` and `src_stride0` do. Of a number
    /// with two digits, the first is taken to count the tensors.
    pub fn is_innermost(&self) -> bool {
        let Some(last) = self.words.last() else { return false };
        INNERMOST_AXES.split(' ').any(|axis| axis == last) || (last.len() == 2 && last.ends_with('0'))
    }
}
