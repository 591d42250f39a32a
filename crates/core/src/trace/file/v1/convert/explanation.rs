//! Converts the explanation of a wrong output.

use super::stored;
use crate::trace::{Explanation, Machine, Parting, Witness};

impl From<&Explanation> for stored::Explanation {
    fn from(explanation: &Explanation) -> Self {
        Self {
            mismatch: explanation.mismatch,
            simulated: explanation.simulated,
            writer: explanation.writer.as_ref().map(stored::Witness::from),
            right_run: explanation.right_run.as_ref().map(stored::Machine::from),
            parting: explanation.parting.as_ref().map(stored::Parting::from),
            notes: explanation.notes.clone(),
        }
    }
}

impl From<stored::Explanation> for Explanation {
    fn from(explanation: stored::Explanation) -> Self {
        Self {
            mismatch: explanation.mismatch,
            simulated: explanation.simulated,
            writer: explanation.writer.map(Witness::from),
            right_run: explanation.right_run.map(Machine::from),
            parting: explanation.parting.map(Parting::from),
            notes: explanation.notes,
        }
    }
}

impl From<&Parting> for stored::Parting {
    fn from(parting: &Parting) -> Self {
        Self {
            summary: parting.summary.clone(),
            wrong: parting.wrong.as_ref().map(stored::Witness::from),
            right: parting.right.as_ref().map(stored::Witness::from),
        }
    }
}

impl From<stored::Parting> for Parting {
    fn from(parting: stored::Parting) -> Self {
        Self {
            summary: parting.summary,
            wrong: parting.wrong.map(Witness::from),
            right: parting.right.map(Witness::from),
        }
    }
}
