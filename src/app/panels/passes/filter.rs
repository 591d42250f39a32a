//! Narrows the list of passes to those that have findings, or some words.

use std::sync::{Arc, Weak};

use lanescope_core::scenario::PassId;
use lanescope_core::trace::Trace;

use super::pass_name;
use crate::app::shown::Shown;

#[derive(Clone, Default, PartialEq)]
pub struct Filter {
    /// Each of its words must be in a pass's number, label, kernel, constants or findings. Case does not matter.
    pub text: String,
    pub only_marked: bool,
}

/// The passes that a filter lets through. They are kept, since there can be too many to search on each frame.
#[derive(Default)]
pub struct Matches {
    pub passes: Vec<PassId>,
    filter: Filter,
    trace: Weak<Trace>,
    /// Each wave size that the check finishes can add marks.
    checked_sizes: usize,
}

impl Matches {
    pub fn update(&mut self, shown: &Shown, filter: &Filter) {
        let trace = Arc::downgrade(&shown.trace);
        let checked_sizes = shown.sizes.len();
        if self.trace.ptr_eq(&trace) && self.checked_sizes == checked_sizes && self.filter == *filter {
            return;
        }
        let mut passes: Vec<PassId> = (0..shown.trace.passes.len()).map(PassId::new).collect();
        if filter.only_marked {
            passes.retain(|&pass| !shown.pass_marks.in_pass(pass).is_empty());
        }
        let wanted = filter.text.trim().to_lowercase();
        if !wanted.is_empty() {
            passes.retain(|&pass| {
                let text = searched_text(shown, pass);
                wanted.split_whitespace().all(|word| text.contains(word))
            });
        }
        *self = Self { passes, filter: filter.clone(), trace, checked_sizes };
    }
}

fn searched_text(shown: &Shown, pass: PassId) -> String {
    let trace = &shown.trace;
    let mut parts = vec![pass.to_string(), pass_name(trace, pass).into(), trace.debug_info(pass).entry.clone()];
    parts.extend_from_slice(&shown.pass_constants[pass.index()]);
    parts.extend(shown.pass_marks.in_pass(pass).iter().map(ToString::to_string));
    parts.join(" ").to_lowercase()
}
