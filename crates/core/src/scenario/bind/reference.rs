//! Binds the passes of a scenario's `reference` to the resources that its own passes have.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::binder::Binder;
use super::passes::{BoundPasses, bind_passes};
use super::{expect, indirect, resolve_preparations, transfers, unused};
use crate::base::error::{Error, Result};
use crate::kernel::Kernel;
use crate::scenario::json::JsonNode;
use crate::scenario::model::{Description, ReferencePasses, ResourceId, wave_sizes};
use crate::scenario::parse::UnboundPass;
use crate::shader::{self, Compile};

/// Compiles the reference. `own_kernels` are those of the scenario's passes, which must be bound already.
///
/// A buffer that those declare but do not use is created here. So a kernel that has yet to write its output is judged.
pub fn bind<'a>(
    binder: &mut Binder<'a>,
    unbound: &'a [UnboundPass],
    own_kernels: &[Arc<Kernel>],
    compiler: &mut dyn Compile,
    context: &shader::Context,
) -> Result<BoundPasses> {
    let own_count = binder.table.resources.len();
    let bound = bind_passes(binder, unbound, compiler, context)?;
    let (own, added) = binder.table.resources.split_at(own_count);
    for resource in added {
        let name = &resource.name;
        if binder.given(name).is_none() && !unused::is_in_source(name, own_kernels) {
            let error = Error::new(format!("the reference uses a buffer `{name}`, which the scenario does not have"));
            return Err(unbound[0].locate_at_shader(error.suggest(name, own.iter().map(|resource| &resource.name))));
        }
    }
    indirect::create_buffers(binder, unbound)?;
    transfers::create_buffers(binder, unbound)?;
    Ok(bound)
}

/// Completes the reference, once every buffer has been created.
pub fn resolve(
    root: &JsonNode,
    binder: &mut Binder,
    bound: BoundPasses,
    unbound: &[UnboundPass],
) -> Result<Option<ReferencePasses>> {
    let Some(node) = root.get("reference") else { return Ok(None) };
    if root.has("printout") {
        return Err(node.error("a scenario cannot have both `reference` and `printout`"));
    }
    let BoundPasses { kernels, mut passes } = bound;
    let transfer_files = resolve_preparations(binder, &mut passes, unbound)?;

    let mut compared: BTreeSet<ResourceId> = BTreeSet::new();
    for name in node.items_of("compare") {
        compared.insert(binder.table.find_named(name)?);
    }
    if compared.is_empty() {
        for pass in &passes {
            let variables = &kernels[pass.kernel].debug_info.variables;
            let written = pass.resources.iter().filter(|bound| variables[bound.variable].usage.written);
            compared.extend(written.map(|bound| bound.resource));
        }
    }
    if compared.is_empty() {
        return Err(node.error("the reference writes to no buffer, so it would judge nothing"));
    }

    let mut about = Description { file: root.file_name().into(), ..Description::default() };
    wave_sizes::narrow(&mut about, &kernels)?;
    about.policy.add_comments(&kernels);
    let tolerance = expect::scenario_tolerance(root, binder)?;
    Ok(Some(ReferencePasses { about, kernels, passes, transfer_files, compared: Vec::from_iter(compared), tolerance }))
}
