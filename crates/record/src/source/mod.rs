//! Replaces the modules of a recording with their source, so that the user can edit it and rerun the recorded inputs.
//!
//! This works on the written scenarios. `choice` finds the modules that a file is the source of, with the help of what
//! they tell of themselves (`module`) and of their bindings (`interface`). `constants` compiles the file as the program
//! did. `rewrite` then changes the passes, and `parameters` the values that they set.

mod choice;
mod constants;
mod interface;
mod module;
mod parameters;
mod rewrite;

use std::path::{Path, PathBuf};
use std::str::FromStr;

use lanescope_core::base::error::{Error, ErrorKind, Result};
use lanescope_core::base::limits::Limits;
use lanescope_core::base::progress::Progress;
use lanescope_core::files::{FilePath, Files, write_whole};
use lanescope_core::scenario::{self, Overrides, Scenario, edit, template};
use lanescope_core::shader::{Compile, Context};
use serde_json::Value;

use self::constants::SourceCompiler;
use crate::folder::{SCENARIO_FILE, keep_earlier_scenarios, scenarios_in};

/// The value of `--source`: `FILE`, or `FILE=KERNEL`.
#[derive(Clone, Debug)]
pub struct Source {
    pub file: PathBuf,
    /// The file is the source of the modules whose file name, entry point or label contains this.
    pub kernel: Option<String>,
}

impl FromStr for Source {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let source = match text.rsplit_once('=') {
            Some((file, kernel)) if !Path::new(text).is_file() => {
                Self { file: file.into(), kernel: Some(kernel.into()) }
            }
            _ => Self { file: text.into(), kernel: None },
        };
        if !source.file.is_file() {
            return Err(format!("there is no file {}", source.file.display()));
        }
        Ok(source)
    }
}

/// What becomes of the scenarios that are replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Earlier {
    /// They get names such as `scenario.1.json`.
    Kept,
    Dropped,
}

/// One of the scenarios of a recording. Each item of its `passes` is one pass of `loaded`.
struct Written {
    path: PathBuf,
    json: Value,
    loaded: Scenario,
}

impl Written {
    fn load(path: PathBuf, text: &str, compiler: &mut dyn Compile, context: &Context) -> Result<Self> {
        let file = FilePath::Disk(path.clone());
        let files = Files::with_edits([(file.clone(), text.to_owned())].into());
        files.set_limits(*context.limits);
        let loaded = scenario::load(&file, &Overrides::default(), compiler, &Context { files: &files, ..*context })?;

        let json = edit::to_value(text)?;
        let is_plain = |pass: &Value| pass["shader"].is_string() && pass["for"].is_null() && pass["passes"].is_null();
        if !json["passes"].as_array().is_some_and(|passes| passes.iter().all(is_plain)) {
            let error =
                Error::of_kind(ErrorKind::Unsupported, "its passes are not a plain list, as `record` writes them");
            return Err(error.about(&file.name()).help("change their `shader` and `bind` by hand"));
        }
        Ok(Self { path, json, loaded })
    }
}

/// Rewrites the scenarios in a folder, and returns what to tell the user. After an error they are as they were.
pub fn use_sources(
    folder: &Path,
    sources: &[Source],
    options: &Overrides,
    earlier: Earlier,
    compiler: &mut dyn Compile,
    progress: &Progress,
) -> Result<Vec<String>> {
    // The recording has had a limit of its own.
    let limits = Limits { buffer_bytes: 1 << 40, file_bytes: 1 << 40, passes: u32::MAX, ..Limits::default() };
    let files = Files::default();
    files.set_limits(limits);
    let context = Context { files: &files, limits: &limits, progress };

    let mut scenarios = Vec::new();
    for path in scenarios_in(folder) {
        let text = files.text(&FilePath::Disk(path.clone()))?.text;
        scenarios.push(Written::load(path, &text, compiler, &context)?);
    }
    if scenarios.is_empty() {
        let message = format!("there is no recording in {}: it has no {SCENARIO_FILE}", folder.display());
        return Err(Error::of_kind(ErrorKind::Io, message));
    }

    let mut messages = Vec::new();
    for source in sources {
        let mut source_compiler = SourceCompiler::new(&source.file, options, compiler, &context);
        let choices = choice::choose(&scenarios, source, &mut source_compiler)?;
        for choice in &choices {
            rewrite::replace_module(&mut scenarios, choice, &mut source_compiler, &mut messages)?;
        }
        for written in &mut scenarios {
            *written = Written::load(written.path.clone(), &template::pretty(&written.json, 0), compiler, &context)?;
        }
    }
    for constant in &options.constants {
        let mut kernels = scenarios.iter().flat_map(|written| &written.loaded.kernels);
        if !kernels.any(|kernel| kernel.specialized_keys.contains(&constant.key)) {
            return Err(Error::new(format!("--constant names `{}`, but no source has such a constant", constant.key)));
        }
    }

    if earlier == Earlier::Kept {
        for kept in keep_earlier_scenarios(folder)? {
            messages.push(format!("the scenario as it was is now {}", kept.display()));
        }
    }
    for Written { path, loaded, .. } in &scenarios {
        write_whole(path, |file| writeln!(file, "{}", loaded.about.text))?;
    }
    Ok(messages)
}
