//! Creates buffers, with the contents that the file gives them or else with defaults.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::addresses::HeldAddress;
use super::lenient::{Fault, FaultPlace};
use super::resource_table::ResourceTable;
use crate::base::error::{Error, Result};
use crate::kernel::{Space, TextureBinding, Variable};
use crate::scenario::contents::defaults::DefaultContents;
use crate::scenario::contents::{self, BuildContext, RawSource, defaults};
use crate::scenario::json::JsonNode;
use crate::scenario::model::{MadeUpBuffer, RawFile, ResourceId};
use crate::scenario::parse::{GivenBuffer, GivenContents};
use crate::values::layout::{Layout, List, ListKind};
use crate::values::scalar::Scalar;

/// The state of binding one scenario.
pub struct Binder<'a> {
    /// The buffers that the file gives, whether or not a pass has bound them yet.
    pub given_buffers: &'a [GivenBuffer],
    pub context: BuildContext<'a>,
    pub table: ResourceTable,
    pub remarks: Vec<String>,
    pub made_up: Vec<MadeUpBuffer>,
    pub raw_files: Vec<RawFile>,
    pub uninitialized: Vec<ResourceId>,
    /// For each texture, the declaration that says most about its format.
    pub texture_declarations: HashMap<String, TextureBinding>,
    /// The entries that have been read as samplers.
    pub sampler_names: HashSet<String>,
    /// The device addresses that are still to be written.
    pub addresses: Vec<HeldAddress>,
    /// The buffers whose addresses have been.
    pub addressed_names: HashSet<String>,
    /// If there is such a list, a mistake in a buffer's contents goes into it, and the buffer is left empty.
    pub faults: Option<Vec<Fault>>,
}

/// What it takes to make the first contents of a buffer.
#[derive(Clone, Copy)]
pub struct BufferRequest<'k> {
    /// The name to look for in the file.
    pub name: &'k str,
    /// The declaration that gives the buffer its type.
    pub variable: &'k Variable,
    /// The number of threads in the dispatch, which is the length of a default buffer.
    pub threads: u32,
}

impl<'a> Binder<'a> {
    pub fn new(given_buffers: &'a [GivenBuffer], context: BuildContext<'a>) -> Self {
        Self {
            given_buffers,
            context,
            table: ResourceTable::default(),
            remarks: Vec::new(),
            made_up: Vec::new(),
            raw_files: Vec::new(),
            uninitialized: Vec::new(),
            texture_declarations: HashMap::new(),
            sampler_names: HashSet::new(),
            addresses: Vec::new(),
            addressed_names: HashSet::new(),
            faults: None,
        }
    }

    /// What the file gives under a name.
    pub fn given(&self, name: &str) -> Option<&'a GivenBuffer> {
        self.given_buffers.iter().find(|given| given.name() == name)
    }

    pub fn find_or_create(&mut self, request: BufferRequest) -> Result<ResourceId> {
        if let Some(buffer) = self.table.created_as(request.name) {
            return Ok(buffer);
        }
        let bytes = self.first_contents(request)?;
        Ok(self.add_buffer(request.name, request.variable.layout.clone(), bytes))
    }

    /// If the file gives a buffer that no pass has bound, creates it as an array of 32-bit words.
    pub fn create_as_words(&mut self, name: &str) -> Result<()> {
        if self.given(name).is_none() {
            return Ok(());
        }
        let element = Layout::Scalar(Scalar::U32).into();
        let words = List { kind: ListKind::Array, element, len: None, stride: Scalar::U32.bytes() };
        let variable = Variable::new(name.into(), Space::Buffer, Layout::List(words).into());
        self.find_or_create(BufferRequest { name, variable: &variable, threads: 0 }).map(drop)
    }

    pub fn add_buffer(&mut self, name: &str, layout: Arc<Layout>, bytes: Vec<u8>) -> ResourceId {
        self.context.budget.spend(bytes.len() as u64);
        self.table.add_buffer(name, layout, bytes)
    }

    /// Pads a buffer with zeros, if it has fewer than `size` bytes.
    pub fn grow(&mut self, buffer: ResourceId, size: u64) -> Result<()> {
        let bytes = &mut self.table.contents[buffer.index()];
        let extra = size.saturating_sub(bytes.len() as u64);
        self.context.budget.check(extra)?;
        self.context.budget.spend(extra);
        bytes.resize(bytes.len() + extra as usize, 0);
        Ok(())
    }

    /// Takes in what the file gives under a second name of `buffer`.
    ///
    /// The two contents must be the same, or one of them must be all zeros. The larger size is kept.
    pub fn merge(&mut self, buffer: ResourceId, other: BufferRequest) -> Result<()> {
        let already_created = self.table.created_as(other.name);
        if already_created == Some(buffer) {
            return Ok(());
        }
        let first_name = &self.table.resources[buffer].name;
        let message =
            format!("`{first_name}` and `{}` are declared at one binding, so they are one buffer", other.name);

        let known_addresses = self.addresses.len();
        let known_files = self.raw_files.len();
        let other_bytes = self.first_contents(other)?;
        for file in &mut self.raw_files[known_files..] {
            file.resource = buffer;
        }
        for held in &mut self.addresses[known_addresses..] {
            held.holder = buffer;
        }
        let next = self.next_resource();
        if let Some(marked) = self.uninitialized.last_mut().filter(|marked| **marked == next) {
            *marked = buffer;
        }
        let first_bytes = &self.table.contents[buffer.index()];
        let contents_conflict = !is_zeroed(first_bytes) && !is_zeroed(&other_bytes) && *first_bytes != other_bytes;
        let has_data = !is_zeroed(first_bytes) || !is_zeroed(&other_bytes);
        if already_created.is_some() || contents_conflict || has_data && self.uninitialized.contains(&buffer) {
            let error = Error::new(message).help("give its contents under one of the names");
            return Err(match self.given(other.name) {
                Some(given) => given.key.locate(error),
                None => error,
            });
        }

        self.grow(buffer, other_bytes.len() as u64)?;
        if !is_zeroed(&other_bytes) {
            self.table.contents[buffer.index()][..other_bytes.len()].copy_from_slice(&other_bytes);
        }
        self.table.add_merged_name(buffer, other.name);
        self.remarks.push(message);
        Ok(())
    }

    fn first_contents(&mut self, request: BufferRequest) -> Result<Vec<u8>> {
        let built = self.build_contents(request);
        let (Err(error), Some(faults)) = (&built, &mut self.faults) else { return built };
        faults.push(Fault::new(FaultPlace::Buffer, request.name, error));
        let size = request.variable.layout.size();
        self.context.budget.check(size)?;
        Ok(vec![0; size as usize])
    }

    fn build_contents(&mut self, request: BufferRequest) -> Result<Vec<u8>> {
        let Some(given) = self.given(request.name) else { return self.default_contents(request) };
        let layout = &request.variable.layout;
        match &given.contents {
            GivenContents::Json(node) => self.json_contents(node, layout),
            GivenContents::TestInput { bytes, .. } => {
                self.context.budget.check(layout.size()).map_err(|error| given.key.locate(error))?;
                let mut padded = bytes.clone();
                padded.resize(bytes.len().max(layout.size() as usize), 0);
                Ok(padded)
            }
        }
    }

    /// Bare values such as `[1, 2]` are short for `{ "data": [1, 2] }`.
    fn json_contents(&mut self, node: &JsonNode, layout: &Layout) -> Result<Vec<u8>> {
        let entry = if contents::is_buffer_entry(node, layout)? { node } else { &node.wrapped_in("data") };
        let built = contents::build(entry, layout, None, &self.context)?;
        self.remarks.extend(built.remarks);
        let holder = self.next_resource();
        if let Some(RawSource { name, len }) = built.raw_source {
            self.raw_files.push(RawFile { resource: holder, name, len });
        }
        if contents::is_uninitialized(entry)? {
            self.uninitialized.push(holder);
        }
        self.addresses.extend(built.addresses.into_iter().map(|address| HeldAddress {
            holder,
            address,
            is_initial: true,
        }));
        Ok(built.bytes)
    }

    /// The resource whose contents are being made. It is added as soon as it has them.
    fn next_resource(&self) -> ResourceId {
        ResourceId::new(self.table.resources.len())
    }

    /// Tells the user that the next resource gets these contents.
    pub fn note_made_up(&mut self, name: &str, contents: &DefaultContents) {
        let remark = contents.remark(name);
        self.remarks.push(remark.clone());
        let resource = self.next_resource();
        self.made_up.push(MadeUpBuffer { resource, entry: contents.entry.clone(), remark, addresses: Vec::new() });
    }

    fn default_contents(&mut self, BufferRequest { name, variable, threads }: BufferRequest) -> Result<Vec<u8>> {
        let default = defaults::choose(variable, threads);
        self.note_made_up(name, &default);
        // The user did not write this entry, so an error must not quote it.
        let built =
            contents::build(&default.entry_node()?, &variable.layout, None, &self.context).map_err(Error::unplaced)?;
        Ok(built.bytes)
    }
}

fn is_zeroed(bytes: &[u8]) -> bool {
    bytes.iter().all(|&byte| byte == 0)
}
