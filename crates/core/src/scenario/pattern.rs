//! Regular expressions that are written in the source.

/// A `&'static Regex` for a fixed pattern, which is compiled at its first use.
macro_rules! pattern {
    ($pattern:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("the pattern is valid"));
        &*PATTERN
    }};
}

pub(super) use pattern;
