//! What every command works with, and the ways in which commands open their files.

use std::io::Write;
use std::path::{Path, PathBuf};

use lanescope_core::base::error::Result;
use lanescope_core::base::printable::printable;
use lanescope_core::files::{FilePath, Files};
use lanescope_core::report::sarif::Log;
use lanescope_core::run::{Options, saved_trace};
use lanescope_core::scenario::Overrides;
use lanescope_core::trace::Trace;

use super::flags::{Format, ReportFlags};
use super::output;
use super::sarif::SarifOutput;
use super::spinner::with_spinner;
use super::standard_input;
use super::status::Status;
use crate::lessons;
use crate::run::Runner;

/// The runner and the output of a command.
pub struct CommandContext<'o> {
    pub runner: Runner,
    /// Standard output, which is buffered.
    pub out: &'o mut (dyn Write + Send),
    /// What standard input held, once it has been read.
    pub piped: Option<Vec<u8>>,
}

impl CommandContext<'_> {
    /// Runs a file or a lesson, or reads a saved trace. If options go to waste on a saved trace, a note says so.
    pub fn open(&mut self, file: &Path, options: &Options) -> Result<Trace> {
        let trace = self.open_without_note(file, options)?;
        // Of all the options, only the limits, `--allow` and `--deny` apply to reading a trace.
        let overrides = Overrides { policy: options.overrides.policy.clone(), ..Overrides::default() };
        let effective = Options { limits: options.limits, overrides, ..Options::default() };
        if *options != effective && is_saved_trace(file)? {
            let note = format!("{} was run already, so the options on how to run it have no effect", file.display());
            writeln!(output::stderr(), "note: {}", printable(&note))?;
        }
        Ok(trace)
    }

    /// Runs a file or a lesson, or reads a saved trace.
    pub fn open_without_note(&mut self, file: &Path, options: &Options) -> Result<Trace> {
        let (path, files) = self.locate(file, options)?;
        with_spinner(|progress| self.runner.open(&path, &files, options, progress))
    }

    /// Finds the file, the lesson or the standard input that a name stands for, and the means to read it.
    pub fn locate(&mut self, file: &Path, options: &Options) -> Result<(FilePath, Files)> {
        if file.as_os_str() != standard_input::NAME {
            return Ok((lessons::locate(file)?, lessons::files()));
        }
        let bytes = match &self.piped {
            Some(bytes) => bytes,
            None => self.piped.insert(standard_input::read(&options.limits)?),
        };
        let path = standard_input::path(bytes, options)?;
        Ok((path.clone(), lessons::files().with_piped(path, bytes.clone())))
    }

    /// Reports on each file in turn, and returns the worst status. A file that cannot run does not stop the others.
    ///
    /// If the flags ask for a SARIF log, `report_on` is given it to add to.
    pub fn for_each_file(
        &mut self,
        files: &[PathBuf],
        flags: &ReportFlags,
        mut report_on: impl FnMut(&mut Self, &Path, Option<&mut Log>) -> Result<Status>,
    ) -> Result<Status> {
        let mut sarif = SarifOutput::start(flags)?;
        let mut worst = Status::Passed;
        for (index, file) in files.iter().enumerate() {
            if index > 0 && flags.format() == Format::Text {
                writeln!(self.out)?;
            }
            let result = report_on(self, file, sarif.as_mut().map(|sarif| &mut sarif.log));
            if let (Err(error), Some(sarif)) = (&result, &mut sarif) {
                sarif.log.add_error(file, error);
            }
            // An error goes to stderr, and should appear after the reports that came before it.
            self.out.flush()?;
            worst = worst.max(Status::of_result(result));
        }
        if let Some(sarif) = sarif {
            sarif.finish(self.out)?;
        }
        Ok(worst)
    }
}

/// Whether a name on the command line is that of a saved trace. It is an error if there is no such file or lesson.
pub fn is_saved_trace(file: &Path) -> Result<bool> {
    Ok(file.as_os_str() != standard_input::NAME && saved_trace(&lessons::locate(file)?).is_some())
}
