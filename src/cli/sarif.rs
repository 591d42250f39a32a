//! Collects the SARIF log of a command, and writes it where `--sarif` says.

use std::io::Write;
use std::path::{Path, PathBuf};

use lanescope_core::base::error::{Error, Result, bail};
use lanescope_core::files::write_whole;
use lanescope_core::report::sarif::Log;

use super::flags::{Format, ReportFlags};

/// The value of `--sarif` that stands for standard output.
pub const STDOUT: &str = "-";

pub struct SarifOutput {
    pub log: Log,
    path: PathBuf,
}

impl SarifOutput {
    /// There is none unless the flags ask for it. A mistake in them is found here, before any time is spent on a run.
    pub fn start(flags: &ReportFlags) -> Result<Option<Self>> {
        let Some(path) = &flags.sarif else { return Ok(None) };
        if flags.format() == Format::Sarif && flags.json {
            bail!("--json and --sarif cannot both print to standard output; give --sarif a file");
        }
        // In `check --sarif a.json b.json`, the scenario `a.json` must not be overwritten.
        let name = path.to_string_lossy().to_lowercase();
        if name != STDOUT && !name.ends_with(".sarif") && !name.ends_with(".sarif.json") {
            let error = Error::new(format!("the name of a SARIF log ends in .sarif, and {} does not", path.display()));
            return Err(error.help("`--sarif -` prints the log"));
        }
        Ok(Some(Self { log: Log::new(&std::env::current_dir()?), path: path.clone() }))
    }

    pub fn finish(self, stdout: &mut dyn Write) -> Result<()> {
        let document = self.log.finish();
        if self.path == Path::new(STDOUT) {
            return Ok(writeln!(stdout, "{document:#}")?);
        }
        write_whole(&self.path, |out| writeln!(out, "{document:#}"))
    }
}
