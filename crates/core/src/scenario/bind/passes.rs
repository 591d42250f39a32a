//! Compiles the kernel of each pass, and binds its resources.
//!
//! A kernel that has textures, samplers or pointers is compiled twice: once to learn what it declares, and again for
//! the resources that it then gets. [`ResourceTypes`] says why.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::addresses::{self, PointerSearch};
use super::binder::Binder;
use super::compile::Kernels;
use super::textures::{self, TextureUse};
use super::{bindings, samplers};
use crate::base::error::Result;
use crate::kernel::{Kernel, PointerSource, ResourceTypes};
use crate::scenario::model::Pass;
use crate::scenario::parse::UnboundPass;
use crate::shader::{self, Compile, Request};

pub struct BoundPasses {
    /// Passes with the same shader, entry point, options and types of resources share one.
    pub kernels: Vec<Arc<Kernel>>,
    pub passes: Vec<Pass>,
}

pub fn bind_passes(
    binder: &mut Binder,
    unbound: &[UnboundPass],
    compiler: &mut dyn Compile,
    context: &shader::Context,
) -> Result<BoundPasses> {
    let mut declaring = Kernels::default();
    let mut first_kernels = Vec::new();
    for pass in unbound {
        let resources = ResourceTypes { array_lengths: array_lengths(binder, pass), ..ResourceTypes::default() };
        first_kernels.push(declaring.find_or_compile(
            Request { resources, ..pass.request.clone() },
            pass,
            compiler,
            context,
        )?);
    }
    let with_kernels = || unbound.iter().zip(&first_kernels);
    let all_textures = with_kernels().flat_map(|(pass, &first)| TextureUse::all(pass, &declaring.kernels[first]));
    textures::note_declared_formats(binder, &all_textures.collect::<Vec<_>>());
    let pointer_sources: Vec<_> = declaring.kernels.iter().map(|kernel| kernel.pointer_sources()).collect();

    let mut running = Kernels::default();
    let mut passes = Vec::new();
    for (pass, &first) in with_kernels() {
        let declared = &declaring.kernels[first];
        bindings::check_bind_keys(pass, declared, &declaring.kernels)?;
        let resources = resource_types(binder, pass, declared, &pointer_sources[first])?;
        let request = Request { resources, ..pass.request.clone() };
        let kernel = if request == declaring.requests[first] {
            running.find_or_add(request, declared)
        } else {
            running.find_or_compile(request, pass, compiler, context)?
        };
        let resources = bindings::bind_pass(binder, pass, &running.kernels[kernel])?;
        passes.push(Pass {
            label: pass.label.clone(),
            kernel,
            workgroups: pass.workgroups,
            indirect: None,
            resources,
            host_writes: Vec::new(),
        });
    }
    addresses::write_all(binder)?;
    Ok(BoundPasses { kernels: running.kernels, passes })
}

/// For each array of descriptors that has an element in `buffers` or `bind`, the length that takes them all.
fn array_lengths(binder: &Binder, pass: &UnboundPass) -> BTreeMap<String, u32> {
    let given = binder.given_buffers.iter().map(|given| given.name());
    let mut lengths = BTreeMap::new();
    for name in given.chain(pass.bind.iter().map(|property| property.name())) {
        if let Some((array, index)) = name.strip_suffix(']').and_then(|name| name.rsplit_once('['))
            && let Ok(index) = index.parse::<u32>()
        {
            let length: &mut u32 = lengths.entry(array.into()).or_default();
            *length = index.saturating_add(1).max(*length);
        }
    }
    lengths
}

/// Creates the resources that a kernel declares, and says what its code must know of them.
fn resource_types(
    binder: &mut Binder,
    pass: &UnboundPass,
    kernel: &Kernel,
    sources: &[Vec<PointerSource>],
) -> Result<ResourceTypes> {
    let mut types = ResourceTypes { array_lengths: array_lengths(binder, pass), ..ResourceTypes::default() };
    types.samplers = samplers::bind(binder, pass, kernel)?;
    if TextureUse::all(pass, kernel).next().is_none() && sources.is_empty() {
        return Ok(types);
    }

    let bound = bindings::bind_pass(binder, pass, kernel)?;
    for used in TextureUse::all(pass, kernel) {
        types.textures.insert(used.variable.name.clone(), textures::bind(binder, &used)?.1);
    }
    types.pointer_targets = PointerSearch { binder, pass, kernel, sources, bound: &bound }.run()?;
    Ok(types)
}
