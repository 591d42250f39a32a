//! Command-line parsers for the enums of `lanescope-core`, which cannot derive them since it does not depend on clap.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use lanescope_core::base::named::Named;

/// A parser that accepts the name of any value of `T`. `help` has a line for each value, in order, or is empty.
pub fn one_of<T: Named + Send + Sync>(help: &[&'static str]) -> impl TypedValueParser<Value = T> + use<T> {
    let mut values = Vec::new();
    for (index, (_, name)) in T::NAMES.iter().enumerate() {
        let mut value = PossibleValue::new(name);
        if let Some(line) = help.get(index) {
            value = value.help(line);
        }
        values.push(value);
    }
    PossibleValuesParser::new(values).map(|name| T::from_name(&name).expect("clap has checked the name"))
}
