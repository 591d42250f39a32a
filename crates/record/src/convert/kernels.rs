//! Stores the modules of a recording, and reads each kernel to learn what it does with its bindings.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use lanescope_compile::Compiler;
use lanescope_core::base::error::{Error, Result};
use lanescope_core::base::limits::Limits;
use lanescope_core::base::progress::Progress;
use lanescope_core::files::{FilePath, Files};
use lanescope_core::kernel::{ConstantValue, Descriptor, Instruction, Kernel, Operation, PointerSource};
use lanescope_core::shader::{Compile, Context, Language, Request};
use lanescope_layer::journal::{self, Dispatch};
use lanescope_layer::settings::JournalFolder;
use rspirv::spirv::BuiltIn;
use serde_json::{Map, Value};

use super::constants::{TypedConstant, with_types};
use super::names;
use super::precision::Precision;
use crate::folder::{KERNELS, OutputFolder, SOURCES, io_error};
use crate::keys::place_of;
use crate::summary::ListedDispatch;

pub struct ReadKernel {
    /// The module's path within the recording.
    pub file: String,
    pub constants: Map<String, Value>,
    pub kernel: Arc<Kernel>,
    pub precision: Precision,
    pub pointer_sources: Vec<PointerSource>,
    /// It has a wave operation, or reads a built-in that tells of its wave.
    pub uses_waves: bool,
    /// Its result may depend on the order in which threads reach an atomic.
    pub uses_atomic_results: bool,
}

/// A kernel, or else why Lanescope cannot run it.
pub type Reading = Result<Rc<ReadKernel>, String>;

/// All that decides how a kernel is read.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    kernel: journal::Kernel,
    /// The number of descriptors in each binding, by `SET:BINDING`.
    array_lengths: BTreeMap<String, u32>,
}

pub struct KernelReader {
    journal: JournalFolder,
    /// They last for the whole recording.
    cache: HashMap<Key, Reading>,
    /// What has been stored since [`Self::start_again`]: the ids of modules, and the paths of sources.
    modules: BTreeSet<String>,
    sources: BTreeSet<String>,
}

impl KernelReader {
    pub fn new(journal: JournalFolder) -> Self {
        Self { journal, cache: HashMap::new(), modules: BTreeSet::new(), sources: BTreeSet::new() }
    }

    pub fn start_again(&mut self) {
        self.modules.clear();
        self.sources.clear();
    }

    /// The module is stored even if its kernel cannot be read, so that the user can look at it.
    pub fn read(&mut self, dispatch: &Dispatch, folder: &mut OutputFolder) -> Result<Reading> {
        let mut array_lengths = BTreeMap::new();
        for binding in &dispatch.bindings {
            array_lengths
                .insert(place_of(Some(Descriptor { set: binding.set, binding: binding.binding })), binding.element + 1);
        }
        let key = Key { kernel: dispatch.kernel.clone(), array_lengths };
        let id = &dispatch.kernel.module;
        if self.modules.contains(id)
            && let Some(reading) = self.cache.get(&key)
        {
            return Ok(reading.clone());
        }

        let path = self.journal.module(id);
        let module = std::fs::read(&path).map_err(|cause| io_error("read", &path, &cause))?;
        let stem = names::file_stem(&ListedDispatch::from(&dispatch.heading).kernel);
        let file = folder.store(KERNELS, &stem, "spv", &module)?;
        self.modules.insert(id.clone());

        let reading = self.cache.entry(key).or_insert_with_key(|key| read_kernel(key, &module, file, folder)).clone();
        if let Ok(read) = &reading {
            self.store_source(&read.kernel, &module, folder)?;
        }
        Ok(reading)
    }

    /// Writes out the source that a module carries, if that is one file, so that it can be edited.
    fn store_source(&mut self, kernel: &Kernel, module: &[u8], folder: &mut OutputFolder) -> Result<()> {
        if let [source] = kernel.debug_info.files.as_slice()
            && let Some(extension) = names::source_extension(&source.name, module)
        {
            let stem = names::file_stem(&source.name);
            self.sources.insert(folder.store(SOURCES, &stem, &extension, source.text.as_bytes())?);
        }
        Ok(())
    }

    pub fn tip_on_sources(&self, folder: &OutputFolder) -> Option<String> {
        let first = folder.path.join(self.sources.first()?);
        Some(format!(
            "the sources that the modules carry are in {}; to edit one and rerun it on these inputs, give it to \
             `lanescope record -o {} --source {}`",
            first.parent().unwrap_or(Path::new("")).display(),
            folder.path.display(),
            first.display()
        ))
    }
}

fn read_kernel(key: &Key, module: &[u8], file: String, folder: &OutputFolder) -> Reading {
    let mut request = Request::new(FilePath::Disk(folder.path.join(&file)));
    request.language = Some(Language::SpirV);
    request.entry = Some(key.kernel.entry.clone());
    request.resources.array_lengths = key.array_lengths.clone();
    let mut constants = Map::new();
    for TypedConstant { id, value } in with_types(module, &key.kernel.constants) {
        request.constants.push(ConstantValue { key: id.to_string(), text: value.to_string() });
        constants.insert(id.to_string(), value.to_json());
    }

    let context = Context { files: &Files::default(), limits: &Limits::default(), progress: &Progress::default() };
    let kernel = Compiler::new(None).kernel(&request, &context).map_err(|error| with_place(&error))?;
    let uses_waves = instructions(&kernel).any(|instruction| is_about_waves(&instruction.operation));
    Ok(Rc::new(ReadKernel {
        file,
        constants,
        precision: Precision::of_kernel(&kernel),
        pointer_sources: kernel.pointer_sources().concat(),
        uses_waves,
        uses_atomic_results: kernel.uses_atomic_results(),
        kernel,
    }))
}

fn with_place(error: &Error) -> String {
    match error.place() {
        Some((file, line)) => format!("{} ({file}:{line})", error.message()),
        None => error.message().into(),
    }
}

pub fn instructions(kernel: &Kernel) -> impl Iterator<Item = &Instruction> {
    kernel.functions.iter().flat_map(|function| &function.blocks).flat_map(|block| &block.instructions)
}

fn is_about_waves(operation: &Operation) -> bool {
    match operation {
        Operation::Wave { .. } => true,
        Operation::BuiltIn(built_in) => !matches!(
            built_in,
            BuiltIn::NumWorkgroups
                | BuiltIn::WorkgroupSize
                | BuiltIn::WorkgroupId
                | BuiltIn::LocalInvocationId
                | BuiltIn::LocalInvocationIndex
                | BuiltIn::GlobalInvocationId
        ),
        _ => false,
    }
}
