//! The names that declarations have in the linked text, where all modules share one scope.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

static SUFFIX: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"_lanescope_module\d+").expect("the pattern is valid"));

pub fn mangle(name: &str, module: usize) -> String {
    format!("{name}_lanescope_module{module}")
}

/// Puts the author's names back, in a name or in a whole message.
pub fn unmangle(text: &str) -> Cow<'_, str> {
    // Compiling the pattern takes a noticeable part of a short run.
    if text.contains("_lanescope_module") { SUFFIX.replace_all(text, "") } else { text.into() }
}
