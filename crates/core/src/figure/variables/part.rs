//! The parts of the table of variables that can be pointed at, besides the values of locals.

use super::lines::{hiding_names, locals};
use super::uniforms::Group;
use super::watches::evaluate_watch;
use crate::figure::scene::{Scene, ViewOptions};
use crate::values::lanes::Lane;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    /// One lane's value of a watch, which is given by its index in the options.
    WatchValue { watch: usize, lane: Lane },
    /// The label of a group that does not fit on one line. A click shows or hides the rest.
    Group(Group),
    /// A uniform or a constant, by its position in its group.
    Entry(Group, usize),
}

impl Part {
    /// The lines of its tooltip.
    pub fn describe(self, scene: &Scene) -> Vec<String> {
        match self {
            Self::WatchValue { watch, lane } => {
                let text = &scene.options.watches[watch];
                let values = evaluate_watch(scene.trace, &scene.step, scene.options, text).unwrap_or_default();
                match values.get(lane.index()) {
                    Some(Ok(value)) => vec![format!("{text} = {value} in lane {lane}")],
                    Some(Err(unknown)) => vec![format!("{text} in lane {lane}: {unknown}")],
                    None => Vec::new(),
                }
            }
            Self::Group(group) => vec![format!("Show or hide the other {}", group.title())],
            Self::Entry(group, index) => {
                let entries = group.entries(scene, &hiding_names(scene, &locals(scene)));
                let Some(entry) = entries.get(index) else { return Vec::new() };
                vec![format!("{} = {}", entry.name, entry.value), format!("{}, the same in every thread", entry.layout)]
            }
        }
    }

    pub fn click(self, options: &mut ViewOptions) {
        if let Self::Group(group) = self
            && !options.unfolded.remove(&group.fold_key())
        {
            options.unfolded.insert(group.fold_key());
        }
    }
}
