//! `record --source`, which replaces recorded modules with their source.

use std::path::Path;

use lanescope_core::base::error::{Error, Result};
use lanescope_core::scenario::Overrides;
use lanescope_record::{Earlier, Source, use_sources};

use super::say;
use crate::cli::context::CommandContext;
use crate::cli::flags::CompileFlags;
use crate::cli::spinner::with_spinner;

#[derive(clap::Args)]
#[command(next_help_heading = "Sources")]
pub struct SourceFlags {
    /// Replace the module that FILE is the source of, or those with KERNEL in their name; with no PROGRAM, in the
    /// recording that DIR has
    #[arg(long, value_name = "FILE[=KERNEL]", conflicts_with = "list")]
    source: Vec<Source>,
    #[command(flatten)]
    compiling: CompileFlags,
}

/// The files of `--source`, and how to compile them.
pub struct Sources {
    files: Vec<Source>,
    options: Overrides,
}

impl SourceFlags {
    pub fn check(self) -> Result<Sources> {
        let options = Overrides::from(self.compiling);
        if self.source.is_empty() && options != Overrides::default() {
            return Err(Error::new("the options for compiling go with --source").help("`--kernel` chooses dispatches"));
        }
        Ok(Sources { files: self.source, options })
    }
}

impl Sources {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn apply(&self, context: &mut CommandContext, folder: &Path, earlier: Earlier) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let compiler = &mut context.runner.compiler;
        let messages =
            with_spinner(|progress| use_sources(folder, &self.files, &self.options, earlier, compiler, progress))?;
        for message in &messages {
            say(message)?;
        }
        Ok(())
    }
}
