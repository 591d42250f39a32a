//! `lanescope exercise` prints the task of an exercise, a hint or its solution, or hands out its files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use lanescope_core::base::error::{Error, Result, bail, counted};
use lanescope_core::base::printable::printable;
use lanescope_core::files::{FilePath, Files, make_folder, write_whole};
use lanescope_core::run::Options;
use lanescope_core::scenario::{Exercise, edit, read_exercise};

use crate::cli::context::CommandContext;

#[derive(clap::Args)]
pub struct Arguments {
    /// An exercise, by its name or its scenario
    file: PathBuf,
    /// Write its files to this folder, to work on
    #[arg(long, value_name = "DIR", group = "request")]
    start: Option<PathBuf>,
    /// Print this hint, counted from 1
    #[arg(long, value_name = "N", group = "request", num_args = 0..=1, default_missing_value = "1")]
    hint: Option<usize>,
    /// Print a shader that solves it
    #[arg(long, group = "request")]
    solution: bool,
}

pub fn exercise(context: &mut CommandContext, arguments: Arguments) -> Result<()> {
    let (path, files) = context.locate(&arguments.file, &Options::default())?;
    let Some(exercise) = read_exercise(&path, &files)? else {
        return Err(Error::new(format!("{} is not an exercise", path.name())).help("`lanescope exercises` lists them"));
    };
    let name = arguments.file.display();

    let text = if let Some(number) = arguments.hint {
        let count = exercise.hints.len();
        let Some(hint) = number.checked_sub(1).and_then(|index| exercise.hints.get(index)) else {
            bail!("there is no hint {number}: the exercise has {}", counted(count, "hint"));
        };
        format!("Hint {number} of {count}: {hint}")
    } else if arguments.solution {
        let Some(solution) = &exercise.solution else { bail!("{name} comes without a solution") };
        files.text(solution)?.text
    } else if let Some(folder) = &arguments.start {
        hand_out(&path, &files, folder)?;
        let scenario = folder.join(path.short_name());
        instructions(&exercise, &scenario, &folder.join(exercise.shader.short_name()))
    } else if let FilePath::Disk(shader) = &exercise.shader {
        instructions(&exercise, &arguments.file, shader)
    } else {
        let Exercise { title, task, .. } = &exercise;
        format!(
            "{title}\n\n{task}\n\nGet its files:     lanescope exercise {name} --start DIR\nOr use the window: lanescope {name}"
        )
    };
    Ok(writeln!(context.out, "{}", printable(text.trim_end()))?)
}

fn instructions(exercise: &Exercise, scenario: &Path, shader: &Path) -> String {
    let Exercise { title, task, .. } = exercise;
    let scenario = scenario.display();
    let mut text = format!("{title}\n\n{task}\n\nEdit:   {}\nCheck:  lanescope check {scenario}\n", shader.display());
    if !exercise.hints.is_empty() {
        text += &format!("Hint:   lanescope exercise {scenario} --hint 1\n");
    }
    if exercise.solution.is_some() {
        text += &format!("Answer: lanescope exercise {scenario} --solution\n");
    }
    text
}

/// Copies a scenario and the files that it names into one folder. It replaces no file, since that may hold work.
fn hand_out(scenario: &FilePath, files: &Files, folder: &Path) -> Result<()> {
    let mut text = files.text(scenario)?.text;
    let mut copies = BTreeMap::new();
    for named in edit::named_files(&text) {
        let file = scenario.sibling(&named.name);
        let bytes = files.data(&file)?;
        if copies.insert(file.short_name(), bytes.clone()).is_some_and(|other| other != bytes) {
            bail!("{} names two files called {}, so they cannot go in one folder", scenario.name(), file.short_name());
        }
        text = edit::set(&text, &named.key_path, &file.short_name().into())?;
    }
    copies.insert(scenario.short_name(), text.into_bytes());

    for (name, bytes) in &copies {
        let path = folder.join(name);
        if path.exists() && !std::fs::read(&path).is_ok_and(|there| there == *bytes) {
            let error = Error::new(format!("{} exists already, with other contents", path.display()));
            return Err(error.help("name another folder, or remove that file to start again"));
        }
    }
    make_folder(folder)?;
    for (name, bytes) in &copies {
        write_whole(&folder.join(name), |out| out.write_all(bytes))?;
    }
    Ok(())
}
