//! Converts the arrangement of the panes to and from its stored form.

use serde_json::Value;

use super::v1;
use crate::app::arrangement::{Arrangement, Part, Tab};

impl Arrangement {
    /// Returns `None` if the JSON is not that of a valid arrangement.
    pub fn from_json(json: Value) -> Option<Self> {
        let stored: v1::Arrangement = serde_json::from_value(json).ok()?;
        let mut arrangement = Self::from(stored);
        // The earliest releases had no Cost tab.
        if !arrangement.panes().concat().contains(&Tab::Cost) {
            arrangement.add_beside(Tab::Passes, Tab::Cost);
        }
        arrangement.is_valid().then_some(arrangement)
    }

    pub fn into_json(self) -> Value {
        serde_json::json!(v1::Arrangement::from(self))
    }
}

fn convert_all<A, B: From<A>>(items: Vec<A>) -> Vec<B> {
    items.into_iter().map(B::from).collect()
}

impl From<Arrangement> for v1::Arrangement {
    fn from(arrangement: Arrangement) -> Self {
        match arrangement {
            Arrangement::Pane(tabs) => Self::Pane(convert_all(tabs)),
            Arrangement::Row(parts) => Self::Row(convert_all(parts)),
            Arrangement::Column(parts) => Self::Column(convert_all(parts)),
        }
    }
}

impl From<v1::Arrangement> for Arrangement {
    fn from(stored: v1::Arrangement) -> Self {
        match stored {
            v1::Arrangement::Pane(tabs) => Self::Pane(convert_all(tabs)),
            v1::Arrangement::Row(parts) => Self::Row(convert_all(parts)),
            v1::Arrangement::Column(parts) => Self::Column(convert_all(parts)),
        }
    }
}

impl From<Part> for v1::Part {
    fn from(part: Part) -> Self {
        Self { share: part.share, contents: part.contents.into() }
    }
}

impl From<v1::Part> for Part {
    fn from(stored: v1::Part) -> Self {
        Self { share: stored.share, contents: stored.contents.into() }
    }
}

impl From<Tab> for v1::Tab {
    fn from(tab: Tab) -> Self {
        match tab {
            Tab::Source => Self::Source,
            Tab::View => Self::View,
            Tab::Variables => Self::Variables,
            Tab::Value => Self::Value,
            Tab::Findings => Self::Findings,
            Tab::Inputs => Self::Inputs,
            Tab::Watch => Self::Watch,
            Tab::Passes => Self::Passes,
            Tab::Cost => Self::Cost,
        }
    }
}

impl From<v1::Tab> for Tab {
    fn from(stored: v1::Tab) -> Self {
        match stored {
            v1::Tab::Source => Self::Source,
            v1::Tab::View => Self::View,
            v1::Tab::Variables => Self::Variables,
            v1::Tab::Value => Self::Value,
            v1::Tab::Findings => Self::Findings,
            v1::Tab::Inputs => Self::Inputs,
            v1::Tab::Watch => Self::Watch,
            v1::Tab::Passes => Self::Passes,
            v1::Tab::Cost => Self::Cost,
        }
    }
}
