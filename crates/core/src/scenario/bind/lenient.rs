//! Binds a scenario in spite of mistakes in its inputs, so that the window can show each by the field that fixes it.

use std::slice;
use std::sync::Arc;

use super::binder::Binder;
use super::passes::{BoundPasses, bind_passes};
use super::{DEFAULT_TOLERANCE, create_untyped_buffers, expect, host_writes, indirect, unused};
use crate::base::error::{Error, Result};
use crate::files::FilePath;
use crate::scenario::contents::{BufferBudget, BuildContext};
use crate::scenario::model::Scenario;
use crate::scenario::parse::{FileKind, UnboundPass, UnboundScenario};
use crate::shader::{self, Compile};

/// A scenario whose kernels and resources are known. If it has faults, it is not fit to run.
#[derive(Clone, Debug)]
pub struct Loaded {
    pub scenario: Arc<Scenario>,
    pub faults: Vec<Fault>,
}

/// A mistake in one of a scenario's inputs.
#[derive(Clone, Debug)]
pub struct Fault {
    pub place: FaultPlace,
    /// The key that the input is given under.
    pub name: String,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultPlace {
    /// An entry of `buffers`.
    Buffer,
    /// An entry of `expect`.
    Expectation,
    /// A key of `set` or `for`.
    Write,
    /// A `workgroups` that names a buffer. Its whole text stands for its name.
    Indirect,
}

impl Fault {
    pub(super) fn new(place: FaultPlace, name: &str, error: &Error) -> Self {
        Self { place, name: name.into(), message: error.message().into() }
    }
}

impl Loaded {
    /// What is wrong with an input, if anything is.
    pub fn fault(&self, place: FaultPlace, name: &str) -> Option<&str> {
        let fault = self.faults.iter().find(|fault| fault.place == place && fault.name == name)?;
        Some(&fault.message)
    }
}

/// Does the part of [`bind`](super::bind) that gives the resources their types. It still fails if a shader does.
pub fn bind_leniently(
    unbound: UnboundScenario,
    path: &FilePath,
    compiler: &mut dyn Compile,
    context: &shader::Context,
) -> Result<Loaded> {
    let budget = BufferBudget::new(context.limits);
    let mut binder =
        Binder::new(&unbound.buffers, &unbound.passes, BuildContext { files: context.files, scenario: path, budget });
    binder.faults = Some(Vec::new());
    let BoundPasses { kernels, passes } = bind_passes(&mut binder, &unbound.passes, compiler, context)?;
    create_untyped_buffers(&mut binder, &unbound.passes, &unbound.file_kind)?;

    // A buffer with a mistake is left empty, so whatever refers to it would seem wrong too.
    let mut faults = binder.faults.take().unwrap_or_default();
    if faults.is_empty() {
        faults = faults_of_references(&mut binder, &unbound.passes, &unbound.file_kind);
    }
    for given in &unbound.buffers {
        if let Err(error) = unused::check_buffer(&mut binder, given, &kernels) {
            faults.push(Fault::new(FaultPlace::Buffer, given.name(), &error));
        }
    }

    let resources = binder.table.resources;
    let contents = binder.table.contents;
    let made_up = binder.made_up;
    let scenario = Scenario {
        about: unbound.about,
        kernels,
        resources,
        contents,
        raw_files: binder.raw_files,
        uninitialized: binder.uninitialized,
        passes,
        made_up,
        ..Scenario::default()
    };
    Ok(Loaded { scenario: Arc::new(scenario), faults })
}

/// The mistakes in what the passes write, in where they read their sizes, and in what the file expects.
fn faults_of_references(binder: &mut Binder, passes: &[UnboundPass], file_kind: &FileKind) -> Vec<Fault> {
    let mut faults = Vec::new();
    for write in passes.iter().flat_map(|pass| &pass.writes) {
        if let Err(error) = host_writes::resolve(binder, slice::from_ref(write)) {
            faults.push(Fault::new(FaultPlace::Write, write.name(), &error));
        }
    }
    for node in passes.iter().filter_map(|pass| pass.indirect.as_ref()) {
        if let Err(error) = indirect::resolve(binder, node) {
            faults.push(Fault::new(FaultPlace::Indirect, node.source_text(), &error));
        }
    }
    if let FileKind::Json { root } = file_kind {
        for property in root.properties_of("expect").unwrap_or_default() {
            if !expect::is_tolerance(property, binder)
                && let Err(error) = expect::resolve_buffer(property, binder, DEFAULT_TOLERANCE)
            {
                faults.push(Fault::new(FaultPlace::Expectation, property.name(), &error));
            }
        }
    }
    faults
}
