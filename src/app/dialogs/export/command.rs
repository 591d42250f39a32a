//! Writes the shell command that exports the same picture as the dialog.

use lanescope_core::base::named::Named;
use lanescope_core::files::FilePath;
use lanescope_core::report;
use lanescope_core::run::{Options, Recorded, saved_trace};
use lanescope_core::trace::Trace;

use crate::app::dialogs::command_line;
use crate::export::Picture;

/// The `lanescope render` command that makes `trace` from `file` again, and draws `picture` of it.
pub fn render_command(file: &FilePath, options: &Options, trace: &Trace, picture: &Picture) -> String {
    let file_argument = match file {
        FilePath::BuiltIn(lesson) => lesson.trim_end_matches(".json").into(),
        FilePath::Disk(_) => file.name(),
    };
    let mut words = Vec::from(["lanescope", "render", &file_argument, "-o", "picture.svg"].map(String::from));
    if saved_trace(file).is_none() {
        words.extend(run_arguments(options, trace));
    }
    words.extend(picture.arguments().words());
    command_line::join(&words)
}

/// The arguments that choose the engine, the recorded workgroups and how the shader is compiled.
fn run_arguments(options: &Options, trace: &Trace) -> Vec<String> {
    let mut words = Vec::new();
    for option in report::machine_options(&trace.machine) {
        words.extend(option.split(' ').map(String::from));
    }
    if options.recorded != Recorded::default() {
        words.push(format!("--workgroup={}", options.recorded));
    }
    words.extend(options.overrides.case.map(|number| format!("--case={number}")));
    for constant in &options.overrides.constants {
        words.push(format!("--constant={}={}", constant.key, constant.text));
    }
    if let Some(entry) = &options.overrides.entry {
        words.push(format!("--entry={entry}"));
    }
    for define in &options.overrides.defines {
        words.push(format!("-D{}={}", define.signature(), define.value()));
    }
    for folder in &options.overrides.includes {
        words.push(format!("-I{}", folder.display()));
    }
    for file in &options.overrides.forced_includes {
        words.push(format!("--force-include={}", file.display()));
    }
    for (option, name) in options.overrides.choices() {
        words.push(format!("--{option}={name}"));
    }
    for option in &options.overrides.hlsl_options {
        words.push(format!("--hlsl={}", option.name()));
    }
    words
}
