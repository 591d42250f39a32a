//! The values of `--color`, which serve both Flow and Dataflow.

use clap::ValueEnum;
#[cfg(feature = "gui")]
use lanescope_core::figure::{View, ViewOptions};
use lanescope_core::figure::{dataflow, flow};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum ColorChoice {
    /// How large a value is in its row
    Value,
    /// In Flow, the lanes that it came from. In Dataflow, only the origins of --origins stand out
    Origin,
    /// Flow: the part of the wave that its lane is in
    Part,
    /// Flow: one of its digits
    Digit,
    /// Dataflow: the column in which it ends up
    Destination,
}

impl ColorChoice {
    /// Returns `None` for a choice that only Dataflow has.
    pub fn in_flow(self) -> Option<flow::Coloring> {
        match self {
            Self::Value => Some(flow::Coloring::Value),
            Self::Origin => Some(flow::Coloring::Origin),
            Self::Part => Some(flow::Coloring::Part),
            Self::Digit => Some(flow::Coloring::Digit),
            Self::Destination => None,
        }
    }

    /// Returns `None` for a choice that only Flow has.
    pub fn in_dataflow(self) -> Option<dataflow::Coloring> {
        match self {
            Self::Value => Some(dataflow::Coloring::Value),
            Self::Origin => Some(dataflow::Coloring::Origins),
            Self::Destination => Some(dataflow::Coloring::Destination),
            Self::Part | Self::Digit => None,
        }
    }

    /// The choice that draws a view as these options do, unless that is the view's default.
    #[cfg(feature = "gui")]
    pub fn of(view: View, options: &ViewOptions) -> Option<Self> {
        let mut all = Self::value_variants().iter().copied();
        if view == View::Dataflow {
            let coloring = options.dataflow.coloring?;
            return all.find(|choice| choice.in_dataflow() == Some(coloring));
        }
        all.find(|choice| choice.in_flow() == Some(options.flow.coloring) && *choice != Self::Value)
    }
}
