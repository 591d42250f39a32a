//! `lanescope new` writes a scenario for a shader, with a pass for each entry point, for the user to edit.

use std::path::PathBuf;

use lanescope_core::base::error::{Error, Result};
use lanescope_core::base::limits::Limits;
use lanescope_core::files::{FilePath, Files, relative_path, write_whole};
use lanescope_core::run::{EngineChoice, Options, Recorded};
use lanescope_core::scenario::{self, Scenario, template};

use crate::cli::context::CommandContext;
use crate::cli::flags::{CompileFlags, LimitFlags};
use crate::cli::spinner::with_spinner;
use crate::lessons;
use crate::run::Runner;

#[derive(clap::Args)]
pub struct Arguments {
    /// A shader, or a test file of Slang's
    shader: PathBuf,
    /// Write it to this new file, with paths that start from the file's folder
    #[arg(short, long, value_name = "S.json")]
    output: Option<PathBuf>,
    #[command(flatten)]
    compiling: CompileFlags,
    #[command(flatten)]
    limiting: LimitFlags,
}

pub fn new_scenario(context: &mut CommandContext, arguments: Arguments) -> Result<()> {
    let Arguments { mut shader, output, compiling, limiting } = arguments;
    let file = lessons::locate(&shader)?;
    if file.is_scenario() {
        return Err(Error::new(format!("{} is a scenario already", file.name())).help("name a shader"));
    }
    if let Some(output) = &output
        && output.exists()
    {
        return Err(Error::new(format!("{} exists already", output.display())).help("name a new file"));
    }

    let limits = Limits::from(limiting);
    let files = lessons::files();
    files.set_limits(limits);
    let mut options = Options { overrides: compiling.into(), limits, ..Options::default() };
    if let Some(test) = scenario::test_request(&file, &files, &limits)? {
        options.overrides.add_test_options(test);
    }
    let scenarios = load_entry_points(&mut context.runner, &file, &files, &options)?;

    // The paths in a scenario start from its own folder.
    let mut overrides = options.overrides;
    if let Some(output) = &output {
        overrides = overrides.with_paths_from(output)?;
        shader = relative_path(output, &shader)?;
    }
    let mut scenario = template::scenario(&shader.to_string_lossy().replace('\\', "/"), &scenarios, &overrides);
    if let [test] = scenarios.as_slice()
        && !test.is_bare_shader()
    {
        let output = simulated_output(&mut context.runner, test, limits);
        template::add_expectation(&mut scenario, test, output.as_deref());
    }
    let text = template::pretty(&scenario, 0);

    match output {
        Some(output) => write_whole(&output, |out| writeln!(out, "{text}"))?,
        None => writeln!(context.out, "{text}")?,
    }
    Ok(())
}

/// What a simulated run leaves in each resource. A kernel that the simulator refuses may still run on a GPU.
fn simulated_output(runner: &mut Runner, test: &Scenario, limits: Limits) -> Option<Vec<Vec<u8>>> {
    let options = Options { engine: EngineChoice::Sim, recorded: Recorded::NONE, limits, ..Options::default() };
    let result = with_spinner(|progress| runner.run(test, &options, progress));
    let trace = result.inspect_err(|error| log::debug!("the test cannot be simulated: {}", error.message())).ok()?;
    Some(trace.resource_ids().map(|id| trace.output(id).into()).collect())
}

/// Compiles the entry point that the options name, or else each one that the shader has.
fn load_entry_points(
    runner: &mut Runner,
    shader: &FilePath,
    files: &Files,
    options: &Options,
) -> Result<Vec<Scenario>> {
    let mut load = |options: &Options| with_spinner(|progress| runner.load(shader, files, options, progress));
    let entries = lanescope_compile::entry_points(&options.overrides.request_for(shader), files)?;
    if options.overrides.entry.is_some() || entries.len() <= 1 {
        return Ok(vec![load(options)?]);
    }

    let mut options = options.clone();
    let mut scenarios = Vec::new();
    for entry in entries {
        options.overrides.entry = Some(entry);
        scenarios.push(load(&options)?);
    }
    Ok(scenarios)
}
