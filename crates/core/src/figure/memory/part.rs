//! The parts of the Memory view that only it has, and that can be pointed at.

use super::options::Options;
use crate::figure::scene::Scene;
use crate::trace::{Region, Step, Trace};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    /// A button that shows a region from the scalar with this index on.
    Page(Region, usize),
}

impl Part {
    /// The lines of its tooltip.
    pub fn describe(self, _scene: &Scene) -> Vec<String> {
        match self {
            Self::Page(_, start) => vec![format!("Show the values from {start} on")],
        }
    }

    /// Changes the options as a click on it does.
    pub fn click(self, step: &Step, trace: &Trace, options: &mut Options) {
        match self {
            Self::Page(region, first_scalar) => {
                options.pages.insert(trace.region_info(step.wave.pass, region).name.into(), first_scalar);
            }
        }
    }
}
