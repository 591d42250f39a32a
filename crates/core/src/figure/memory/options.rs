//! What the reader has chosen to see in the Memory view.

use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// For each buffer or shared array that the reader has paged through, by name, the index of the first scalar shown.
    pub pages: BTreeMap<String, usize>,
}

impl Options {
    /// Lets the view follow the current step again.
    pub fn forget_places(&mut self) {
        self.pages.clear();
    }
}
