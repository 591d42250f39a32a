//! Reads the `for` of a pass.

use crate::base::error::Result;
use crate::scenario::json::{JsonNode, Property};

/// How often a pass runs, and what is set each time.
pub struct Repetition<'n> {
    pub rounds: usize,
    /// Each has a list with a value for every round. A `for` that is just a number has none.
    pub variables: &'n [Property],
}

impl<'n> Repetition<'n> {
    /// A pass with no `for` runs once.
    pub fn of(pass: &'n JsonNode) -> Result<Self> {
        if let Some(count) = pass.get("for")
            && !count.is_object()
        {
            return Ok(Self { rounds: count.u32()? as usize, variables: &[] });
        }

        let variables = pass.properties_of("for")?;
        let rounds = variables.first().map_or(1, |first| first.value.items().len());
        if let Some(uneven) = variables.iter().find(|variable| variable.value.items().len() != rounds) {
            return Err(uneven.key.error("the lists of a `for` advance together, so they must be equally long"));
        }
        Ok(Self { rounds, variables })
    }
}
