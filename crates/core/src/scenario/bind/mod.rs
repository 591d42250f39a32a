//! Compiles a scenario's kernels, and resolves every name in it against them.
//!
//! Resources are created as the passes first bind them, since it is the shader that gives each its type. Only then can
//! the parts that refer to resources be read: what the passes write, `radix`, and `expect`.

mod address_book;
mod addresses;
mod binder;
mod bindings;
mod compile;
mod expect;
mod guide;
mod host_writes;
mod indirect;
mod lenient;
mod passes;
mod pointer_search;
mod radix;
mod ranges;
mod recorded_addresses;
mod reference;
mod resource_table;
mod samplers;
mod textures;
mod transfers;
mod unused;

use std::sync::Arc;

use self::binder::Binder;
pub use self::expect::{DEFAULT_TOLERANCE, parse_tolerance};
pub use self::lenient::{Fault, FaultPlace, Loaded, bind_leniently};
use self::passes::{BoundPasses, bind_passes};
use self::transfers::TransferFiles;
use super::contents::{BufferBudget, BuildContext};
use super::json::JsonNode;
use super::model::{Description, Expectation, Pass, Scenario, wave_sizes};
use super::parse::{FileKind, UnboundPass, UnboundScenario};
use crate::base::error::{Error, Result};
use crate::files::FilePath;
use crate::kernel::Kernel;
use crate::shader::{self, Compile};

/// Makes a scenario ready to run. `path` is the file that it was parsed from.
pub fn bind(
    unbound: UnboundScenario,
    path: &FilePath,
    compiler: &mut dyn Compile,
    context: &shader::Context,
) -> Result<Scenario> {
    let UnboundScenario {
        mut about,
        file_kind,
        buffers: given_buffers,
        passes: unbound_passes,
        reference: unbound_reference,
        cases,
    } = unbound;
    let build_context =
        BuildContext { files: context.files, scenario: path, budget: BufferBudget::new(context.limits) };
    let mut binder = Binder::new(&given_buffers, &unbound_passes, build_context);
    let BoundPasses { kernels, mut passes } = bind_passes(&mut binder, &unbound_passes, compiler, context)?;
    let bound_reference = reference::bind(&mut binder, &unbound_reference, &kernels, compiler, context)?;
    create_untyped_buffers(&mut binder, &unbound_passes, &file_kind)?;
    unused::check_buffers(&mut binder, &kernels)?;
    unused::check_constants(&unbound_passes, &kernels, &mut binder.remarks)?;

    let transfer_files = resolve_preparations(&mut binder, &mut passes, &unbound_passes)?;

    let mut reference = None;
    let mut is_exercise = false;
    let expectation = match file_kind {
        FileKind::Json { root } => {
            if let Some(node) = root.get("radix") {
                about.radix = Some(radix::resolve(node, &binder.table, &kernels)?);
            }
            about.guide = guide::resolve(&root, &kernels, &mut about.remarks)?;
            reference = reference::resolve(&root, &mut binder, bound_reference, &unbound_reference)?;
            let expectation = expect::resolve(&root, &mut binder)?;
            is_exercise = root.has("exercise");
            if is_exercise && reference.is_none() && matches!(expectation, Expectation::Nothing) {
                return Err(unjudged_exercise(root.required("exercise")?));
            }
            expectation
        }
        FileKind::SlangTest(printout) => expect::resolve_printout(printout, &binder)?,
        FileKind::BareShader => Expectation::Nothing,
    };
    wave_sizes::narrow(&mut about, &kernels)?;
    about.policy.add_comments(&kernels);

    describe_kernels(&mut about, &kernels);
    about.remarks.append(&mut binder.remarks);

    let Binder { table, made_up, uninitialized, raw_files, .. } = binder;
    Ok(Scenario {
        about,
        kernels,
        resources: table.resources,
        contents: table.contents,
        raw_files,
        uninitialized,
        passes,
        transfer_files,
        made_up,
        made_up_constants: Vec::new(),
        iteration_cap: None,
        cases,
        is_exercise,
        expectation,
        reference,
    })
}

fn unjudged_exercise(node: &JsonNode) -> Error {
    let error = node.error("nothing is expected of this exercise, so any kernel would solve it");
    error.help("add a `reference`, or an `expect` to the scenario and to each case")
}

/// Adds what compiled the kernels, and the remarks on them.
fn describe_kernels(about: &mut Description, kernels: &[Arc<Kernel>]) {
    about.compilers = kernels.iter().filter_map(|kernel| kernel.compiler).map(String::from).collect();
    about.compilers.sort();
    about.compilers.dedup();
    for remark in kernels.iter().flat_map(|kernel| &kernel.remarks) {
        if !about.remarks.contains(remark) {
            about.remarks.push(remark.clone());
        }
    }
}

/// Reads what is written before each pass, and returns the bytes of the files that are transferred.
///
/// A pass may write to a buffer that only a later pass binds, so all must be bound first.
fn resolve_preparations(binder: &mut Binder, passes: &mut [Pass], unbound: &[UnboundPass]) -> Result<Vec<Vec<u8>>> {
    let mut transfer_files = TransferFiles::default();
    for (pass, unbound_pass) in passes.iter_mut().zip(unbound) {
        let resolve_transfer = |node| transfers::resolve(binder, node, &mut transfer_files);
        pass.transfers = unbound_pass.transfers.iter().map(resolve_transfer).collect::<Result<_>>()?;
        pass.host_writes = host_writes::resolve(binder, &unbound_pass.writes)?.into();
        if let Some(node) = &unbound_pass.indirect {
            pass.indirect = Some(indirect::resolve(binder, node)?);
        }
    }
    Ok(transfer_files.contents)
}

/// Creates the buffers that no shader gives a type. Then every buffer has its address, and those can be written.
fn create_untyped_buffers(binder: &mut Binder, passes: &[UnboundPass], file_kind: &FileKind) -> Result<()> {
    indirect::create_buffers(binder, passes)?;
    transfers::create_buffers(binder, passes)?;
    if let FileKind::Json { root } = file_kind {
        expect::create_buffers(root, binder)?;
    }
    addresses::write_all(binder)
}
