//! The groups of flags that several commands share. The doc comment on a field is that flag's help.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use lanescope_core::base::limits::{Limits, MIB};
use lanescope_core::base::named::Named;
use lanescope_core::kernel::ConstantValue;
use lanescope_core::report::text::ReportOptions;
use lanescope_core::run::{DeviceChoice, EngineChoice, GpuPath, Options, Recorded};
use lanescope_core::scenario::Overrides;
use lanescope_core::scenario::policy::Effect;
use lanescope_core::shader::{BufferLayout, Define, HlslCompiler, HlslOption, Language};
use lanescope_core::sim::{LaneOrder, Schedule};
use lanescope_core::trace::FindingKind;
use lanescope_core::values::lanes::WAVE_SIZES;

use super::output::stdout_colour;
use super::sarif;
use crate::run::choices::one_of;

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

const LAYOUT_HELP: [&str; 4] = [
    "std140 for constant buffers, and std430 for others",
    "As Direct3D packs them",
    "Every value is aligned as its scalars are",
    "As DXC packs them for Vulkan when it is given no option",
];

const HLSL_OPTION_HELP: [&str; 3] = [
    "half has 16 bits, as with DXC's -enable-16bit-types",
    "Matrices are stored row by row, as with -Zpr",
    "The language is HLSL 2018, as with -HV 2018",
];

/// How to run a file.
#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct RunFlags {
    /// What runs the kernel
    #[arg(long, value_parser = one_of::<EngineChoice>(&ENGINE_HELP), default_value = "auto")]
    engine: EngineChoice,
    /// 4, 8, 16, 32, 64 or 128; overrides the file
    #[arg(long, value_name = "N", value_parser = parse_wave_size)]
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
    pub workgroup: Option<Recorded>,
    /// Take the inputs of one of the scenario's cases, counted from 1
    #[arg(long, value_name = "N")]
    case: Option<u32>,
    /// The device whose name contains this
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
    /// How kernels reach the device
    #[arg(long, value_parser = one_of::<GpuPath>(&GPU_PATH_HELP), default_value = "native", hide_short_help = true)]
    gpu_path: GpuPath,
    #[command(flatten)]
    judging: PolicyFlags,
    #[command(flatten)]
    compiling: CompileFlags,
    #[command(flatten)]
    limiting: LimitFlags,
}

pub fn parse_wave_size(text: &str) -> Result<u32, &'static str> {
    match text.parse() {
        Ok(size) if WAVE_SIZES.contains(&size) => Ok(size),
        _ => Err("a wave has 4, 8, 16, 32, 64 or 128 lanes"),
    }
}

impl From<RunFlags> for Options {
    fn from(flags: RunFlags) -> Self {
        let limits = Limits::from(flags.limiting);
        Self {
            engine: flags.engine,
            wave_size: flags.wave_size,
            live_lanes: flags.live_lanes,
            lane_order: flags.lane_order,
            schedule: flags.schedule,
            recorded: flags.workgroup.unwrap_or_default(),
            gpu: DeviceChoice { device: flags.device, path: flags.gpu_path },
            overrides: Overrides {
                policy: [flags.judging.allow, flags.judging.deny].concat(),
                case: flags.case,
                ..flags.compiling.into()
            },
            limits: if flags.engine == EngineChoice::Sim { limits.for_simulator() } else { limits },
            dump_spirv: None,
            timed_repeats: None,
        }
    }
}

/// Which findings make a run fail.
#[derive(Args)]
#[command(next_help_heading = "Findings")]
struct PolicyFlags {
    /// Findings of this kind, such as data-race, do not fail the run
    #[arg(long, value_name = "KIND", value_delimiter = ',', hide_possible_values = true)]
    #[arg(value_parser = effect_parser(FindingKind::names(), Effect::allowing))]
    allow: Vec<Effect>,
    /// Warnings of this kind, or all warnings, are errors
    #[arg(long, value_name = "KIND|warnings", value_delimiter = ',', hide_possible_values = true)]
    #[arg(value_parser = effect_parser(Effect::deniable_names(), Effect::denying))]
    deny: Vec<Effect>,
}

fn effect_parser(names: Vec<&'static str>, parse: fn(&str) -> Option<Effect>) -> impl TypedValueParser<Value = Effect> {
    PossibleValuesParser::new(names).map(move |name| parse(&name).expect("clap has checked the name"))
}

/// How to compile a shader.
#[derive(Args)]
#[command(next_help_heading = "Compiling")]
pub struct CompileFlags {
    /// The entry point
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Set a specialization constant or a WGSL override, by name or id
    #[arg(long, value_name = "NAME=VALUE")]
    constant: Vec<ConstantValue>,
    /// Define a macro, or set a WGSL override
    #[arg(short = 'D', value_name = "NAME[(A,B)][=VALUE]")]
    define: Vec<Define>,
    /// Search this folder for included files
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Include this file before the shader's first line
    #[arg(long, value_name = "FILE")]
    force_include: Vec<PathBuf>,
    /// The shader's language, whatever its extension
    #[arg(long, value_parser = one_of::<Language>(&[]))]
    language: Option<Language>,
    /// The compiler for HLSL; by default DXC, if it is found and takes the shader
    #[arg(long, value_parser = one_of::<HlslCompiler>(&[]))]
    compiler: Option<HlslCompiler>,
    /// How the buffers of HLSL and Slang are packed; vulkan by default
    #[arg(long, value_parser = one_of::<BufferLayout>(&LAYOUT_HELP))]
    layout: Option<BufferLayout>,
    /// An option of the build that changes what HLSL means
    #[arg(long, value_name = "OPTION", value_parser = one_of::<HlslOption>(&HLSL_OPTION_HELP), value_delimiter = ',')]
    hlsl: Vec<HlslOption>,
}

impl From<CompileFlags> for Overrides {
    fn from(flags: CompileFlags) -> Self {
        Self {
            entry: flags.entry,
            defines: flags.define,
            includes: flags.include,
            forced_includes: flags.force_include,
            language: flags.language,
            compiler: flags.compiler,
            layout: flags.layout,
            hlsl_options: flags.hlsl,
            constants: flags.constant,
            allow_glsl: false,
            policy: Vec::new(),
            case: None,
        }
    }
}

/// How large a job may be.
#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitFlags {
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
    /// The instructions of a kernel, with every call inlined
    #[arg(long, value_name = "N", default_value_t = Limits::default().instructions)]
    max_instructions: u32,
    /// The computed values that a capture records of a module without source
    #[arg(long, value_name = "N", default_value_t = Limits::default().value_steps)]
    max_value_steps: u32,
    /// How long to wait for a compiler or the device
    #[arg(long, value_name = "SECONDS", default_value_t = Limits::default().timeout.as_secs() as u32)]
    timeout: u32,
}

impl From<LimitFlags> for Limits {
    fn from(flags: LimitFlags) -> Self {
        Self {
            iterations: flags.max_iterations,
            trace_bytes: u64::from(flags.max_trace_mib) * MIB,
            buffer_bytes: u64::from(flags.max_buffer_mib) * MIB,
            file_bytes: u64::from(flags.max_file_mib) * MIB,
            passes: flags.max_passes,
            instructions: flags.max_instructions,
            value_steps: flags.max_value_steps,
            timeout: Duration::from_secs(flags.timeout.into()),
        }
    }
}

/// How to print the report of a run or a check.
#[derive(Args)]
pub struct ReportFlags {
    /// Print every finding in full, and not only the first three
    #[arg(long)]
    all_findings: bool,
    /// Print one JSON object a file
    #[arg(long)]
    pub json: bool,
    /// Also write the findings of all files as a SARIF 2.1.0 log; with - or no name, print only that
    #[arg(long, value_name = "LOG.sarif", num_args = 0..=1, default_missing_value = sarif::STDOUT)]
    pub sarif: Option<PathBuf>,
}

/// What a run or a check prints on standard output.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
    /// Nothing is printed until all files have run.
    Sarif,
}

impl ReportFlags {
    pub fn format(&self) -> Format {
        match &self.sarif {
            Some(path) if path.as_os_str() == sarif::STDOUT => Format::Sarif,
            _ if self.json => Format::Json,
            _ => Format::Text,
        }
    }

    /// The options of a text report that goes to stdout.
    pub fn text_options(&self) -> ReportOptions {
        let mut options = ReportOptions { colour: stdout_colour(), ..ReportOptions::default() };
        if self.all_findings {
            options.full_findings = usize::MAX;
        }
        options
    }
}
