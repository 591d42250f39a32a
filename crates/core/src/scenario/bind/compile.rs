//! Compiles the shaders of a scenario's passes.

use std::sync::Arc;

use crate::base::error::{Error, ErrorKind, Result};
use crate::kernel::Kernel;
use crate::scenario::parse::UnboundPass;
use crate::shader::{self, Compile, Request};

/// The kernels of a scenario.
pub struct CompiledPasses {
    pub kernels: Vec<Arc<Kernel>>,
    /// For each pass, the index of its kernel.
    pub kernel_of_pass: Vec<usize>,
}

/// Compiles one kernel for each different request. Passes with the same shader, entry point and options share it.
pub fn compile_passes(
    passes: &[UnboundPass],
    compiler: &mut dyn Compile,
    context: &shader::Context,
) -> Result<CompiledPasses> {
    let mut requests: Vec<&Request> = Vec::new();
    let mut kernels = Vec::new();
    let mut kernel_of_pass = Vec::new();
    for pass in passes {
        if let Some(index) = requests.iter().position(|&earlier| *earlier == pass.request) {
            kernel_of_pass.push(index);
            continue;
        }
        let kernel = compiler.kernel(&pass.request, context).map_err(|error| locate_in_scenario(error, pass))?;
        kernel_of_pass.push(kernels.len());
        kernels.push(kernel);
        requests.push(&pass.request);
    }
    Ok(CompiledPasses { kernels, kernel_of_pass })
}

/// Places an error that has no place in a shader at the scenario's `entry` if that is its cause, and else at `shader`.
fn locate_in_scenario(error: Error, pass: &UnboundPass) -> Error {
    // The name that was not found may have come from `--entry` instead.
    if error.kind() == ErrorKind::NoEntryPoint
        && let Some(entry) = &pass.entry_node
        && pass.request.entry.as_deref() == Some(entry.text_or_empty())
    {
        return entry.locate(error);
    }
    pass.locate_at_shader(error)
}
