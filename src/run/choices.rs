//! The command line's parsers for the enums of `lanescope-core`, which does not depend on clap.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use lanescope_core::base::named::Named;

/// Takes the name of any value of `T`. `help` has a line of help for each value, in order, or is empty.
pub fn one_of<T: Named + Send + Sync>(help: &[&'static str]) -> impl TypedValueParser<Value = T> + use<T> {
    let mut values = Vec::new();
    for (index, (_, name)) in T::NAMES.iter().enumerate() {
        let value = PossibleValue::new(name);
        values.push(match help.get(index) {
            Some(line) => value.help(line),
            None => value,
        });
    }
    PossibleValuesParser::new(values).map(|name| T::from_name(&name).expect("clap has checked the name"))
}
