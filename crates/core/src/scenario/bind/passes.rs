//! Compiles the kernel of each pass, and binds its resources.
//!
//! A kernel that has textures, samplers or pointers is compiled twice: once to learn what it declares, and again for
//! the resources that it then gets. [`ResourceTypes`] says why.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::binder::Binder;
use super::compile::Kernels;
use super::pointer_search::PointerSearch;
use super::textures::{self, TextureUse};
use super::{bindings, ranges, samplers};
use crate::base::error::Result;
use crate::kernel::{Kernel, PointerSource, ResourceTypes};
use crate::scenario::json::Property;
use crate::scenario::model::Pass;
use crate::scenario::parse::{GivenBuffer, UnboundPass};
use crate::shader::{self, Compile, Request};

pub struct BoundPasses {
    /// Passes with the same shader, entry point, options and types of resources share one.
    pub kernels: Vec<Arc<Kernel>>,
    pub passes: Vec<Pass>,
}

pub fn bind_passes<'a>(
    binder: &mut Binder<'a>,
    unbound: &'a [UnboundPass],
    compiler: &mut dyn Compile,
    context: &shader::Context,
) -> Result<BoundPasses> {
    let given_lengths = with_array_lengths(BTreeMap::new(), binder.given_buffers.iter().map(GivenBuffer::name));
    let first_request = |binder: &Binder, pass: &UnboundPass| -> Result<Request> {
        let array_lengths = with_array_lengths(given_lengths.clone(), pass.bind.iter().map(Property::name));
        let resources = ResourceTypes { array_lengths, ranges: ranges::of_pass(binder, pass)?, ..Default::default() };
        Ok(Request { resources, ..pass.request.clone() })
    };
    let mut declaring = Kernels::default();
    let mut first_kernels = Vec::new();
    for pass in unbound {
        first_kernels.push(declaring.find_or_compile(first_request(binder, pass)?, pass, compiler, context)?);
    }
    let with_kernels = || unbound.iter().zip(&first_kernels);
    let all_textures = with_kernels().flat_map(|(pass, &first)| TextureUse::all(pass, &declaring.kernels[first]));
    textures::note_declared_formats(binder, &all_textures.collect::<Vec<_>>());
    let pointer_sources: Vec<_> = declaring.kernels.iter().map(|kernel| kernel.pointer_sources()).collect();
    let has_pointers = pointer_sources.iter().any(|sources| !sources.is_empty());

    let mut running = Kernels::default();
    let mut passes = Vec::new();
    for (pass, &first) in with_kernels() {
        let declared = &declaring.kernels[first];
        bindings::check_bind_keys(binder, pass, declared, &declaring.kernels)?;
        let mut request = first_request(binder, pass)?;
        request.resources.samplers = samplers::bind(binder, pass, declared)?;
        if has_pointers || TextureUse::all(pass, declared).next().is_some() {
            add_resource_types(binder, pass, declared, &pointer_sources[first], &mut request.resources)?;
        }
        let kernel = if declaring.find(&request) == Some(first) {
            running.find_or_add(request, declared)
        } else {
            running.find_or_compile(request, pass, compiler, context)?
        };
        passes.push(Pass {
            label: pass.label.clone(),
            kernel,
            workgroups: pass.workgroups,
            indirect: None,
            resources: bindings::bind_pass(binder, pass, &running.kernels[kernel])?,
            transfers: Arc::default(),
            host_writes: Arc::default(),
        });
    }
    Ok(BoundPasses { kernels: running.kernels, passes })
}

/// Makes each array of descriptors long enough for those of its elements that are among `names`.
fn with_array_lengths<'n>(
    mut lengths: BTreeMap<String, u32>,
    names: impl Iterator<Item = &'n str>,
) -> BTreeMap<String, u32> {
    for name in names {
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
fn add_resource_types<'a>(
    binder: &mut Binder<'a>,
    pass: &'a UnboundPass,
    kernel: &Kernel,
    sources: &[Vec<PointerSource>],
    types: &mut ResourceTypes,
) -> Result<()> {
    let bound = bindings::bind_pass(binder, pass, kernel)?;
    for used in TextureUse::all(pass, kernel) {
        types.textures.insert(used.variable.name.clone(), textures::bind(binder, &used)?.1);
    }
    // A later pass may follow a pointer that is set before this one.
    binder.note_preparation(pass);
    if !sources.is_empty() {
        types.pointer_targets = PointerSearch { binder, pass, kernel, sources, bound: &bound }.run()?;
    }
    Ok(())
}
