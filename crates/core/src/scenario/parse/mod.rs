//! Reads a file as far as that can be done without compiling its shaders.

mod cases;
pub mod constants;
mod json_file;
mod repetition;
pub mod slang_test;
mod teaching;
mod unbound;
pub mod workgroups;

pub use self::repetition::Repetition;
pub use self::teaching::{Exercise, SavedFigure, picture_options, read_exercise, read_figures};
pub use self::unbound::{FileKind, GivenBuffer, GivenContents, UnboundPass, UnboundScenario};
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::files::{FilePath, Files};

/// Reads a scenario, a Slang test or a bare shader. `case` chooses the inputs of one of a scenario's cases.
pub fn parse(path: &FilePath, case: Option<u32>, files: &Files, limits: &Limits) -> Result<UnboundScenario> {
    let mut scenario = if path.is_scenario() {
        json_file::parse(path, files.text(path)?, case, limits)?
    } else if let Some(number) = case {
        return Err(cases::missing(number, 0).about(&path.name()));
    } else if let Some(test) = slang_test::parse(path, files, limits)? {
        test
    } else {
        UnboundScenario::bare_shader(path)
    };

    scenario.about.file = path.name();
    if scenario.about.title.is_empty() {
        scenario.about.title = path.short_name();
    }
    if let Some(number) = case {
        scenario.about.title += &format!(", case {number}");
    }
    Ok(scenario)
}
