//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};

use crate::run::choices::one_of;
use crate::run::{EngineChoice, Options, Recorded};
use lanescope_core::base::limits::{Limits, MIB};
use lanescope_core::run::{DeviceChoice, GpuPath};
use lanescope_core::scenario::Overrides;
use lanescope_core::shader::Define;
use lanescope_core::sim::{LaneOrder, Schedule};
use lanescope_core::trace::Base;
use lanescope_core::values::lanes::WAVE_SIZES;

const EXAMPLES: &str = "\
Examples:
  lanescope                                 Open the window on the first lesson
  lanescope scan.wgsl                       Capture a kernel and step through it
  lanescope new scan.wgsl > scan.json       Start a scenario with your own inputs
  lanescope run scan.json --wave-size 64    Run it, and print verdict, findings and outputs
  lanescope check scan.json --strict        Try every wave size, as in CI

FILE is a scenario (.json), a shader (.wgsl, .slang, .hlsl, .comp, .glsl, .spv), a saved trace (.lanes), or the name of a lesson.
Exit status: 0 all is well; 1 an expectation failed, a finding is an error, or traces differ; 2 it could not run.";

/// Shows what every lane of a GPU wave did, for any compute kernel
#[derive(Parser)]
#[command(name = "lanescope", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// What to open in the window
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub running: Running,
}

/// The end of a command's help. `scan.wgsl` and `scan.json` stand for the user's own files.
fn examples(lines: &[&str]) -> String {
    lines.iter().fold("Examples:".into(), |text, line| text + "\n  lanescope " + line)
}

#[derive(Subcommand)]
pub enum Command {
    /// Run files, and print verdict, findings and outputs
    #[command(after_help = examples(&["run prefix_sum", "run scan.json --engine gpu --save scan.lanes"]))]
    Run(Run),
    /// Print the steps as a table of lanes
    #[command(after_help = examples(&["steps masked_scan --engine sim --wave-size 16", "steps scan.json --line 5 --json"]))]
    Steps(Steps),
    /// Simulate every wave size under several schedules
    #[command(after_help = examples(&["check prefix_sum", "check scan.json --strict"]))]
    Check(Check),
    /// Find the first step at which two traces part
    #[command(after_help = examples(&["diff scan.lanes scan.json", "diff scan.json    # the GPU against the simulator"]))]
    Diff(Diff),
    /// Draw a picture or an animation; it simulates unless --engine gpu is given
    #[command(after_help = examples(&["render masked_scan -o scan.svg --origins 7", "render scan.json -o scan.gif --steps 0..3 --theme dark"]))]
    Render(super::render::Render),
    /// Print a scenario for a shader, ready to edit
    #[command(after_help = examples(&["new scan.wgsl > scan.json", "new scan.wgsl -o small.json"]))]
    New(New),
    /// List the built-in lessons
    #[command(after_help = examples(&["lessons"]))]
    Lessons,
    /// List the devices and compilers found, and how to get what is missing
    #[command(after_help = examples(&["doctor --json"]))]
    Doctor {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print the JSON Schema of scenarios, for editors
    #[command(after_help = examples(&["schema > lanescope.schema.json"]))]
    Schema,
    /// Print completions for a shell
    #[command(after_help = examples(&["completions bash > lanescope.bash", "completions zsh > _lanescope"]))]
    Completions {
        /// The shell that is to load them
        shell: clap_complete::Shell,
    },
    /// Add Lanescope to the desktop's menu, and let it open .lanes files
    #[command(after_help = examples(&["install-desktop"]))]
    InstallDesktop,
    #[command(name = lanescope_gpu::WORKER_COMMAND, hide = true)]
    GpuWorker,
    #[cfg(feature = "stopwatch")]
    #[command(hide = true)]
    Stopwatch {
        file: PathBuf,
        #[command(flatten)]
        running: Running,
    },
    #[command(name = lanescope_compile::supervisor::COMMAND, hide = true)]
    Keep { folder: PathBuf, program: OsString, arguments: Vec<OsString> },
}

#[derive(Args)]
pub struct Run {
    /// Scenarios, shaders, traces or lessons
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Keep the trace
    #[arg(long, value_name = "T.lanes")]
    pub save: Option<PathBuf>,
    /// Write each buffer as raw NAME.bin
    #[arg(long, value_name = "DIR")]
    pub dump: Option<PathBuf>,
    /// Write the modules that go to the GPU, with and without probes
    #[arg(long, value_name = "DIR")]
    pub dump_spirv: Option<PathBuf>,
    /// Run each GPU dispatch N times, and add its shortest time to the JSON report
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    pub time: Option<u32>,
    #[command(flatten)]
    pub telling: ReportOptions,
    #[command(flatten)]
    pub running: Running,
}

#[derive(Args)]
pub struct Steps {
    /// A scenario, shader, trace or lesson
    pub file: PathBuf,
    /// Only the steps on this line
    #[arg(long, value_name = "N")]
    pub line: Vec<u32>,
    /// Only the steps of this wave
    #[arg(long, value_name = "N")]
    pub wave: Vec<u32>,
    /// Only the steps of this pass, counted from 0
    #[arg(long, value_name = "N")]
    pub pass: Vec<u32>,
    /// How to write numbers
    #[arg(long, value_parser = one_of::<Base>(&[]), default_value = "dec")]
    pub base: Base,
    /// Print one JSON object a step
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub running: Running,
}

#[derive(Args)]
pub struct Check {
    /// Scenarios, shaders, traces or lessons
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Also try short waves and interleaved lanes
    #[arg(long)]
    pub strict: bool,
    /// Fail if the output depends on the wave size or the schedule
    #[arg(long)]
    pub same_output: bool,
    #[command(flatten)]
    pub telling: ReportOptions,
    #[command(flatten)]
    pub running: Running,
}

#[derive(Args)]
pub struct Diff {
    /// A scenario, shader, trace or lesson
    pub a: PathBuf,
    /// Without it, A's capture is compared with its simulation. Against a saved trace, a file is run as that one was
    pub b: Option<PathBuf>,
    /// How far floats may differ, as a share of the larger where that is above 1
    #[arg(long, default_value_t = 1e-4)]
    pub tolerance: f64,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub running: Running,
}

#[derive(Args)]
pub struct New {
    /// A shader, or a test file of Slang's
    pub shader: PathBuf,
    /// Write it to this new file, with paths that start from the file's folder
    #[arg(short, long, value_name = "S.json")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub compiling: Compiling,
    #[command(flatten)]
    pub limiting: Limiting,
}

#[derive(Args)]
pub struct ReportOptions {
    /// Print every finding in full, and not only the first three
    #[arg(long)]
    all_findings: bool,
    /// Print one JSON object a file
    #[arg(long)]
    pub json: bool,
}

impl ReportOptions {
    /// How many findings are printed in full.
    pub fn full(&self) -> usize {
        if self.all_findings { usize::MAX } else { lanescope_core::report::text::FULL_FINDINGS }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Compiling")]
pub struct Compiling {
    /// The entry point
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Define a macro, or set a WGSL override
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<Define>,
    /// Search this folder for included files
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct Running {
    /// What runs the kernel
    #[arg(long, value_parser = one_of::<EngineChoice>(&ENGINE_HELP), default_value = "auto")]
    engine: EngineChoice,
    /// 4, 8, 16, 32, 64 or 128; overrides the file
    #[arg(long, value_name = "N", value_parser = wave_size)]
    wave_size: Option<u32>,
    /// Simulator: waves report their full size, but only N lanes of each run
    #[arg(long, value_name = "N")]
    live_lanes: Option<u32>,
    /// Simulator: how threads are dealt to waves
    #[arg(long, value_parser = one_of::<LaneOrder>(&LANE_ORDER_HELP))]
    lane_order: Option<LaneOrder>,
    /// Simulator: the order in which waves and workgroups advance
    #[arg(long, value_name = "forward|reverse|random:SEED")]
    schedule: Option<Schedule>,
    /// Which workgroups are recorded; the first by default
    #[arg(long, value_name = "X[,Y,Z]|A..B|all")]
    workgroup: Option<Recorded>,
    /// The device whose name contains this
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
    /// How kernels reach the device
    #[arg(long, value_parser = one_of::<GpuPath>(&GPU_PATH_HELP), default_value = "native", hide_short_help = true)]
    gpu_path: GpuPath,
    #[command(flatten)]
    compiling: Compiling,
    #[command(flatten)]
    limiting: Limiting,
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct Limiting {
    /// The loop iterations after which a thread is stopped
    #[arg(long, value_name = "N", default_value_t = Limits::default().iterations)]
    max_iterations: u32,
    /// The size at which a trace is cut
    #[arg(long, value_name = "MIB", default_value_t = (Limits::default().trace_bytes / MIB) as u32)]
    max_trace_mib: u32,
    /// The size of all buffers together
    #[arg(long, value_name = "MIB", default_value_t = (Limits::default().buffer_bytes / MIB) as u32)]
    max_buffer_mib: u32,
    /// The size of one shader, scenario or table
    #[arg(long, value_name = "MIB", default_value_t = (Limits::default().file_bytes / MIB) as u32)]
    max_file_mib: u32,
    /// The passes of a scenario, with every `for` unrolled
    #[arg(long, value_name = "N", default_value_t = Limits::default().passes)]
    max_passes: u32,
    /// The instructions of a kernel, with every call unfolded
    #[arg(long, value_name = "N", default_value_t = Limits::default().instructions)]
    max_instructions: u32,
    /// How long to wait for a compiler or the device
    #[arg(long, value_name = "SECONDS", default_value_t = Limits::default().timeout.as_secs() as u32)]
    timeout: u32,
}

fn wave_size(text: &str) -> Result<u32, &'static str> {
    text.parse().ok().filter(|size| WAVE_SIZES.contains(size)).ok_or("a wave has 4, 8, 16, 32, 64 or 128 lanes")
}

impl From<Compiling> for Overrides {
    fn from(compiling: Compiling) -> Self {
        Self { entry: compiling.entry, defines: compiling.define, includes: compiling.include }
    }
}

impl From<Limiting> for Limits {
    fn from(limiting: Limiting) -> Self {
        Self {
            iterations: limiting.max_iterations,
            trace_bytes: u64::from(limiting.max_trace_mib) * MIB,
            buffer_bytes: u64::from(limiting.max_buffer_mib) * MIB,
            file_bytes: u64::from(limiting.max_file_mib) * MIB,
            passes: limiting.max_passes,
            instructions: limiting.max_instructions,
            timeout: Duration::from_secs(limiting.timeout.into()),
        }
    }
}

impl From<Running> for Options {
    fn from(running: Running) -> Self {
        let Running { engine, wave_size, live_lanes, lane_order, schedule, .. } = running;
        let (recorded, gpu) =
            (running.workgroup.unwrap_or_default(), DeviceChoice { device: running.device, path: running.gpu_path });
        Self {
            engine,
            wave_size,
            live_lanes,
            lane_order,
            schedule,
            recorded,
            gpu,
            overrides: running.compiling.into(),
            limits: running.limiting.into(),
            ..Self::default()
        }
    }
}

const ENGINE_HELP: [&str; 3] = [
    "The GPU if it can run the kernel at a wave size that the file allows, else the simulator",
    "The GPU, at its own wave size",
    "The simulator",
];

const LANE_ORDER_HELP: [&str; 2] =
    ["Neighbouring threads are neighbouring lanes", "Thread t is lane t div W of wave t mod W, of W waves"];

const GPU_PATH_HELP: [&str; 3] = [
    "Every wave operation that the device has is its own",
    "Partitioned, clustered and rotate operations are rebuilt from ballots and shuffles",
    "Through wgpu's SPIR-V front end, as on Metal and DirectX 12",
];
