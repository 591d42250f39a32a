//! `lanescope run` runs files, and prints their findings, their outputs and the verdict on those.

use std::path::{Path, PathBuf};

use lanescope_core::base::error::{Result, bail};
use lanescope_core::files::{FilePath, make_folder, write_whole};
use lanescope_core::report;
use lanescope_core::run::{Options, saved_trace};
use lanescope_core::texture::picture;
use lanescope_core::trace::{self, Trace};
use serde_json::json;

use crate::cli::context::CommandContext;
use crate::cli::flags::{Format, ReportFlags, RunFlags};
use crate::cli::spinner::with_spinner;
use crate::cli::status::Status;

#[derive(clap::Args)]
pub struct Arguments {
    /// Scenarios, shaders, traces or lessons
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Keep the trace
    #[arg(long, value_name = "T.lanes")]
    save: Option<PathBuf>,
    /// Write each buffer as raw NAME.bin, and each texture as a picture too
    #[arg(long, value_name = "DIR")]
    dump: Option<PathBuf>,
    /// Write the modules that go to the GPU, with and without probes
    #[arg(long, value_name = "DIR")]
    dump_spirv: Option<PathBuf>,
    /// Run each GPU dispatch N times, and add its shortest time to the JSON report
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    time: Option<u32>,
    #[command(flatten)]
    reporting: ReportFlags,
    #[command(flatten)]
    running: RunFlags,
}

pub fn run(context: &mut CommandContext, arguments: Arguments) -> Result<Status> {
    check_destinations(&arguments)?;
    let Arguments { files, save, dump, dump_spirv, time, reporting, running } = arguments;
    if let Some(folder) = &dump_spirv {
        make_folder(folder)?;
    }
    let options = Options { dump_spirv, timed_repeats: time, ..running.into() };
    context.runner.explains_outputs = true;

    context.for_each_file(&files, &reporting, |context, file, sarif| {
        let trace = context.open(file, &options)?;
        if let Some(log) = sarif {
            log.add_run(&trace);
        }
        print_report(context, &trace, &options, &reporting)?;
        write_files(&trace, save.as_deref(), dump.as_deref())?;
        Ok(Status::passed_if(trace.passed()))
    })
}

/// Finds mistakes in what is to be written, before any time is spent on a run.
fn check_destinations(arguments: &Arguments) -> Result<()> {
    let writes_files = arguments.save.is_some() || arguments.dump.is_some() || arguments.dump_spirv.is_some();
    if writes_files && arguments.files.len() > 1 {
        bail!("--save, --dump and --dump-spirv take one file at a time, since the next would overwrite it");
    }
    if let Some(path) = &arguments.save
        && saved_trace(&FilePath::Disk(path.clone())).is_none()
    {
        bail!("the name of a trace ends in .{}, and {} does not", trace::EXTENSION, path.display());
    }
    Ok(())
}

fn print_report(context: &mut CommandContext, trace: &Trace, options: &Options, flags: &ReportFlags) -> Result<()> {
    match flags.format() {
        Format::Json => {
            // The timings are taken, so that a later file that is simulated does not report them again.
            let timings = std::mem::take(&mut context.runner.timings);
            let timings = options.timed_repeats.is_some().then(|| json!(timings));
            report::json::write_run(context.out, trace, timings)?;
        }
        Format::Text => write!(context.out, "{}", report::text::run(trace, flags.text_options()))?,
        Format::Sarif => {}
    }
    // Saving can be slow, and the report need not wait for it.
    context.out.flush()?;
    Ok(())
}

/// Does what `--save` and `--dump` ask for.
fn write_files(trace: &Trace, trace_path: Option<&Path>, dump_folder: Option<&Path>) -> Result<()> {
    with_spinner(|progress| {
        progress.report("Saving".into());
        if let Some(path) = trace_path {
            trace.save(path)?;
        }
        if let Some(folder) = dump_folder {
            dump_buffers(trace, folder)?;
        }
        Ok(())
    })
}

fn dump_buffers(trace: &Trace, folder: &Path) -> Result<()> {
    make_folder(folder)?;
    for id in trace.resource_ids() {
        // A name such as `0:1` must not become a drive or a folder.
        let name = trace.resources[id].name.replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
        let write = |file: String, bytes: &[u8]| write_whole(&folder.join(file), |out| out.write_all(bytes));
        let Some(texture) = trace.resources[id].texture() else {
            write(format!("{name}.bin"), trace.output(id))?;
            continue;
        };
        write(format!("{name}.bin"), &texture.pack(trace.output(id)))?;
        for level in 0..texture.levels {
            let picture = picture::encode(&texture, level, trace.output(id))?;
            let suffix = if level == 0 { String::new() } else { format!(".mip{level}") };
            write(format!("{name}{suffix}.{}", picture.extension), &picture.bytes)?;
        }
    }
    Ok(())
}
