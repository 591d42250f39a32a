//! The form that every check of a saved trace takes: a condition, and the rule that it stands for.

/// A rule that a trace breaks.
#[derive(Debug, PartialEq, Eq)]
pub struct BrokenRule {
    /// What should have been true, such as "a pass's kernel exists".
    pub rule: &'static str,
}

pub type Validity = Result<(), BrokenRule>;

/// Fails unless a condition holds.
pub fn require(holds: bool, rule: &'static str) -> Validity {
    if holds { Ok(()) } else { Err(BrokenRule { rule }) }
}
