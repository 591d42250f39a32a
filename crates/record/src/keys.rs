//! The words that both the writing of a scenario and its rewriting for `--source` use for a module's parts.

use lanescope_core::kernel::Descriptor;

/// The name that most compilers give every entry point.
pub const USUAL_ENTRY: &str = "main";
/// What `bind` calls the push constants of any kernel.
const PUSH_CONSTANTS: &str = "push_constants";

/// What `bind` calls a binding: `SET:BINDING`, or the push constants, which have no descriptor.
pub fn place_of(descriptor: Option<Descriptor>) -> String {
    descriptor.map_or(PUSH_CONSTANTS.into(), |Descriptor { set, binding }| format!("{set}:{binding}"))
}
