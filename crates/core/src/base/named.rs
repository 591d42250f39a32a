//! Enums whose values have names in options and files.

/// An enum that users choose from by name, as in `--engine sim`.
pub trait Named: Copy + PartialEq + 'static {
    /// Every value with its name, in the order in which users see them.
    const NAMES: &[(Self, &str)];

    fn name(self) -> &'static str {
        let found = Self::NAMES.iter().find(|(value, _)| *value == self);
        found.expect("every value has a name").1
    }

    fn names() -> Vec<&'static str> {
        Self::NAMES.iter().map(|(_, name)| *name).collect()
    }

    fn from_name(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(_, known)| *known == name).map(|(value, _)| *value)
    }
}
