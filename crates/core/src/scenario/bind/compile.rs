//! Compiles the shaders of a scenario's passes.

use std::collections::HashMap;
use std::sync::Arc;

use crate::base::error::{Error, ErrorKind, Result};
use crate::kernel::Kernel;
use crate::scenario::parse::UnboundPass;
use crate::shader::{self, Compile, Request};

/// A kernel for each different request.
#[derive(Default)]
pub struct Kernels {
    indices: HashMap<Request, usize>,
    pub kernels: Vec<Arc<Kernel>>,
}

impl Kernels {
    /// The index of the kernel for a request of a pass.
    pub fn find_or_compile(
        &mut self,
        request: Request,
        pass: &UnboundPass,
        compiler: &mut dyn Compile,
        context: &shader::Context,
    ) -> Result<usize> {
        if let Some(index) = self.find(&request) {
            return Ok(index);
        }
        let kernel = compiler.kernel(&request, context).map_err(|error| locate_in_scenario(error, pass))?;
        Ok(self.find_or_add(request, &kernel))
    }

    pub fn find_or_add(&mut self, request: Request, kernel: &Arc<Kernel>) -> usize {
        *self.indices.entry(request).or_insert_with(|| {
            self.kernels.push(kernel.clone());
            self.kernels.len() - 1
        })
    }

    pub fn find(&self, request: &Request) -> Option<usize> {
        self.indices.get(request).copied()
    }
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
