//! Fuzz targets for everything that Lanescope parses.
//!
//! Damaged input may be accepted or refused, but it must never cause a panic, a crash or a hang. Input that is accepted
//! is also run or drawn, since a parser that lets too much through shows only then.
//!
//! `scripts/fuzz` drives the targets with libFuzzer, which keeps the inputs that reach new code. The tests of this
//! crate try a fixed series of mutations of each target's samples.

mod mutate;
mod sandbox;
mod target;
mod targets;
#[cfg(test)]
mod tests;

pub use self::target::Target;

/// The target with this name. `scripts/fuzz` lists the names.
pub fn target(name: &str) -> Option<Box<dyn Target>> {
    Some(match name {
        "scenarios" => Box::new(targets::scenario::Scenarios::new()),
        "tables" => Box::new(targets::data::Tables::new()),
        "arrays" => Box::new(targets::data::Arrays::new()),
        "directives" => Box::new(targets::directives::Directives::new()),
        "expressions" => Box::new(targets::watch::Expressions::new()),
        "wgsl" => Box::new(targets::wgsl::Shaders::new()),
        "preprocessor" => Box::new(targets::preprocessor::Projects::new()),
        "modules" => Box::new(targets::spirv::Modules::new()),
        "traces" => Box::new(targets::trace::Traces::new()),
        _ => return None,
    })
}
