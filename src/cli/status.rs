//! The exit status, which scripts rely on.

use std::io::Write;
use std::process::ExitCode;

use lanescope_core::base::diagnostic::Colour;
use lanescope_core::base::error::Result;

/// How a command ended. Of several files, the one with the greatest status gives the command's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Passed = 0,
    /// An expectation failed, a finding is an error, or two traces differ.
    Failed = 1,
    CouldNotRun = 2,
}

impl Status {
    pub fn passed_if(passed: bool) -> Self {
        if passed { Self::Passed } else { Self::Failed }
    }

    /// Prints the error on stderr, if there is one.
    pub fn of_result(result: Result<Self>) -> Self {
        result.unwrap_or_else(|error| {
            // The stream drops the colours where there is no terminal. If it fails, there is nowhere left to say so.
            let _ = writeln!(anstream::stderr(), "{}", error.render(Colour::On));
            Self::CouldNotRun
        })
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}
