//! Compiles HLSL with DXC.
//!
//! DXC first writes a *draft* of the module, which has every variable, call and line of the source. It then legalizes
//! that for Vulkan, and most of them are lost, even with no optimization. So a shader is compiled twice. The steps come
//! from the draft, and a device runs the legalized module for the output.

mod dialect;
mod short_circuits;
mod texel_widths;
mod wave_size;

use std::collections::HashSet;
use std::sync::LazyLock;

use lanescope_core::base::error::{Error, Result};
use lanescope_core::files::syntax;
use lanescope_core::kernel::{self, Kernel, Original, WaveSizes};
use lanescope_core::shader::{BufferLayout, HlslOption};
use regex::Regex;

use self::dialect::Dialect;
use self::short_circuits::Branched;
use super::{ends_the_job, summary};
use crate::external::{Failure, Invocation, LoggedError, Sources, Tool};
use crate::front_end::{Compiled, Job, Module, Semantics};
use crate::slang::entry_points;

/// `-fcgl` stops before legalizing. The draft breaks rules of Vulkan, so `-Vd` keeps it from being validated.
const DRAFT: &[&str] = &["-fcgl", "-Vd", "-fspv-debug=line"];
const LEGALIZED: &[&str] = &["-O0", "-fspv-debug=line"];
/// Legalizing keeps the names of some locals only in this form of debug information, on which DXC can crash.
const LEGALIZED_WITH_NAMES: &[&str] = &["-fspv-debug=vulkan-with-source"];

/// The functions of HLSL 2021 that do what `?:`, `&&` and `||` do, but evaluate every operand.
const EAGER_FUNCTIONS: [&str; 3] = ["select", "and", "or"];

/// A shader on which a DXC that does not short-circuit fails with the message `old`.
const VERSION_PROBE: &str = "#if __DXC_VERSION_MAJOR <= 1 && __DXC_VERSION_MINOR < 7\n#error old\n#endif\n";

/// A line such as `k.hlsl:3:9: error: use of undeclared identifier 'y'`.
static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^(?<file>.*):(?<line>\d+):(?<column>\d+): (?:fatal )?error: (?<message>.*)")
        .expect("the pattern is valid")
});

enum Outcome {
    Compiled(Module),
    Refused(Refusal),
}

struct Refusal {
    error: Error,
    log: String,
}

/// A shader, and the dialect in which DXC is to read it.
#[derive(Clone, Copy)]
struct Dxc<'a> {
    job: &'a Job<'a>,
    sources: &'a Sources,
    dialect: Dialect,
}

pub fn compile(job: &Job, sources: &Sources) -> Result<Compiled> {
    let without_wave_size = wave_size::hide(sources);
    let dialect::Accepted { dialect, mut draft, remarks } = dialect::find(job, &without_wave_size)?;
    let dxc = Dxc { job, sources: &without_wave_size, dialect };
    let legalized = dxc.run(LEGALIZED)?;
    let mut is_legalized_safe = true;
    if let Some(branched) = dxc.short_circuit(&draft)? {
        draft.words = branched.words;
        is_legalized_safe = branched.skips_only_reads;
    }

    let mut kernel = match (dxc.read(&draft), legalized) {
        (Ok(mut kernel), Outcome::Compiled(legalized)) => {
            kernel::adopt_legalized(&mut kernel, &draft.words, &legalized.words)?;
            if !is_legalized_safe {
                let reason = "DXC before 1.7 evaluates the operands that `?:`, `&&` and `||` should skip";
                kernel.original = Original::Unusable(reason.into());
            }
            kernel
        }
        (Ok(mut kernel), Outcome::Refused(refusal)) => {
            kernel.original = Original::Unusable(format!("DXC cannot finish it: {}", summary(&refusal.error)));
            kernel
        }
        (Err(error), Outcome::Compiled(legalized)) if !ends_the_job(&error) => {
            dxc.read_legalized(&legalized, &error)?
        }
        (Err(error), _) => return Err(error),
    };
    let declared = wave_size::read(Dxc { sources, ..dxc }, &kernel)?;
    kernel.requirements.wave_sizes = WaveSizes::common(kernel.requirements.wave_sizes, declared);
    kernel.remarks.extend(remarks);
    Ok(Compiled { kernel, included: draft.included })
}

impl Dxc<'_> {
    fn run(&self, options: &[&str]) -> Result<Outcome> {
        let request = self.job.request;
        let entry = self.job.entry.unwrap_or("main");
        let mut dxc = Invocation::new(Tool::Dxc, self.job, self.sources, "hlsl")?;
        dxc.command.args(["-spirv", "-fspv-target-env=vulkan1.2", "-E", entry]);
        dxc.command.args(self.dialect.options()).args(layout_option(request.layout)).args(options);
        if request.hlsl_options.contains(&HlslOption::RowMajor) {
            dxc.command.arg("-Zpr");
        }
        // DXC's options can start with a slash, as a full path does. So the input goes by its bare name.
        let input_name = dxc.input.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let folder = dxc.path("");
        dxc.command.current_dir(folder).arg("-Fo").arg(&dxc.output).arg(&input_name);

        let Some(failure) = dxc.run()? else {
            let texel_widths = texel_widths::find(&self.sources.tokens());
            return Ok(Outcome::Compiled(Module { main_name: input_name, texel_widths, ..dxc.module()? }));
        };
        let error = match first_error(&failure) {
            Some(logged) => dxc.placed_error(logged),
            None if failure.log.contains("missing entry point") => entry_points::missing(self.job, entry),
            None => dxc.unplaced_error(&failure),
        };
        Ok(Outcome::Refused(Refusal { error, log: failure.log }))
    }

    fn read(&self, module: &Module) -> Result<Kernel> {
        self.job.read_kernel(module, &self.sources.original, Semantics::default())
    }

    /// The draft with the branches that this DXC left out, if it left out any.
    fn short_circuit(&self, draft: &Module) -> Result<Option<Branched>> {
        if !self.dialect.short_circuits() {
            return Ok(None);
        }
        let mut lines_to_leave = HashSet::new();
        for line in self.sources.texts().flat_map(|text| syntax::logical_lines(text, syntax::Dialect::C)) {
            if line.tokens.iter().any(|token| EAGER_FUNCTIONS.contains(&token.text)) {
                lines_to_leave.extend(line.lines);
            }
        }
        let Some(branched) = short_circuits::add_branches(&draft.words, &lines_to_leave) else { return Ok(None) };

        let probe = Sources::alone(self.sources.original.clone(), VERSION_PROBE.into());
        match (Dxc { sources: &probe, ..*self }).run(DRAFT)? {
            Outcome::Refused(refusal) if refusal.error.message() == "old" => Ok(Some(branched)),
            _ => Ok(None),
        }
    }

    /// Takes the steps from a legalized module, since the draft does something that only legalizing can resolve.
    fn read_legalized(&self, legalized: &Module, draft_error: &Error) -> Result<Kernel> {
        let mut kernel = self.read(legalized)?;
        if let Outcome::Compiled(with_names) = self.run(LEGALIZED_WITH_NAMES)?
            && let Ok(kernel_with_names) = self.read(&with_names)
        {
            kernel = kernel_with_names;
        }
        log::debug!("DXC's draft cannot be read: {}", summary(draft_error));
        let shader = self.sources.original.short_name();
        kernel.remarks.push(format!(
            "{shader} keeps resources in variables that only DXC's optimizer can resolve, so some locals and calls \
             have no steps"
        ));
        Ok(kernel)
    }
}

fn layout_option(layout: BufferLayout) -> Option<&'static str> {
    match layout {
        BufferLayout::Vulkan => Some("-fvk-use-gl-layout"),
        BufferLayout::Direct3D => Some("-fvk-use-dx-layout"),
        BufferLayout::Scalar => Some("-fvk-use-scalar-layout"),
        BufferLayout::Relaxed => None,
    }
}

fn first_error(failure: &Failure) -> Option<LoggedError<'_>> {
    let found = ERROR.captures(&failure.log)?;
    Some(LoggedError {
        message: found["message"].into(),
        file: found.name("file")?.as_str(),
        line: found["line"].parse().ok()?,
        column: found["column"].parse().ok(),
    })
}
