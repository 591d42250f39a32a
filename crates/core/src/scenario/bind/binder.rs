//! Creates buffers, with the contents that the file gives them or else with defaults.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::address_book::AddressBook;
use super::bindings::names_of;
use super::lenient::{Fault, FaultPlace};
use super::recorded_addresses::RecordedAddresses;
use super::resource_table::ResourceTable;
use crate::base::error::{Error, ErrorKind, Result, counted};
use crate::kernel::{Space, TextureBinding, Variable};
use crate::scenario::contents::defaults::DefaultContents;
use crate::scenario::contents::{self, BuildContext, BuiltContents, RawSource, defaults};
use crate::scenario::json::JsonNode;
use crate::scenario::model::{MadeUpBuffer, RawFile, ResourceId};
use crate::scenario::parse::{GivenBuffer, GivenContents, UnboundPass};
use crate::values::layout::{Layout, List, ListKind};
use crate::values::scalar::Scalar;

/// The state of binding one scenario.
pub struct Binder<'a> {
    /// The buffers that the file gives, whether or not a pass has bound them yet.
    pub given_buffers: &'a [GivenBuffer],
    given_by_name: HashMap<&'a str, &'a GivenBuffer>,
    /// The names that are values in the `bind` of some pass.
    bound_names: HashSet<&'a str>,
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
    /// The buffers whose entries have `bytes`. They grow to hold any type that a pass gives them.
    pub sized: HashSet<ResourceId>,
    /// The entries that a pass binds to a descriptor that its kernel does not use.
    pub unused_names: HashSet<&'a str>,
    pub addresses: AddressBook<'a>,
    pub recorded_addresses: RecordedAddresses<'a>,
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

/// The first contents of a buffer, and what else its entry says.
struct FirstContents {
    built: BuiltContents,
    is_uninitialized: bool,
    has_pointers: bool,
}

impl From<Vec<u8>> for FirstContents {
    fn from(bytes: Vec<u8>) -> Self {
        Self {
            built: BuiltContents { bytes, ..BuiltContents::default() },
            is_uninitialized: false,
            has_pointers: false,
        }
    }
}

/// The type of a buffer that no shader gives one.
pub fn array_of_words() -> Layout {
    let element = Layout::Scalar(Scalar::U32).into();
    Layout::List(List { kind: ListKind::Array, element, len: None, stride: Scalar::U32.bytes() })
}

impl<'a> Binder<'a> {
    pub fn new(given_buffers: &'a [GivenBuffer], passes: &'a [UnboundPass], context: BuildContext<'a>) -> Self {
        Self {
            given_buffers,
            given_by_name: given_buffers.iter().rev().map(|given| (given.name(), given)).collect(),
            bound_names: passes.iter().flat_map(|pass| &pass.bind).map(|bound| bound.value.text_or_empty()).collect(),
            context,
            table: ResourceTable::default(),
            remarks: Vec::new(),
            made_up: Vec::new(),
            raw_files: Vec::new(),
            uninitialized: Vec::new(),
            texture_declarations: HashMap::new(),
            sampler_names: HashSet::new(),
            sized: HashSet::new(),
            unused_names: HashSet::new(),
            addresses: AddressBook::default(),
            recorded_addresses: RecordedAddresses::of(given_buffers),
            faults: None,
        }
    }

    /// What the file gives under a name.
    pub fn given(&self, name: &str) -> Option<&'a GivenBuffer> {
        self.given_by_name.get(name).copied()
    }

    /// The names of a declaration under which the file gives something. A file may have called a buffer `buffer1` and
    /// bound it elsewhere, and then it does not mean the `buffer1` of a listing.
    pub fn given_names<'k>(&self, variable: &'k Variable) -> impl Iterator<Item = &'k str> {
        names_of(variable).filter(|&name| {
            let is_listed = variable.module_name.is_some() && name == variable.name;
            self.given(name).is_some() && !(is_listed && self.bound_names.contains(name))
        })
    }

    pub fn find_or_create(&mut self, request: BufferRequest) -> Result<ResourceId> {
        if let Some(buffer) = self.table.created_as(request.name) {
            return Ok(buffer);
        }
        let first = self.first_contents(request)?;
        let bytes = self.adopt(self.next_resource(), request.name, first);
        Ok(self.add_buffer(request.name, request.variable.layout.clone(), bytes))
    }

    /// If the file gives a buffer that no pass has bound, creates it as an array of 32-bit words.
    pub fn create_as_words(&mut self, name: &str) -> Result<()> {
        if self.given(name).is_none() {
            return Ok(());
        }
        let variable = Variable::new(name.into(), Space::Buffer, array_of_words().into());
        self.find_or_create(BufferRequest { name, variable: &variable, threads: 0 }).map(drop)
    }

    pub fn add_buffer(&mut self, name: &str, layout: Arc<Layout>, bytes: Vec<u8>) -> ResourceId {
        self.context.budget.spend(bytes.len() as u64);
        self.table.add_buffer(name, layout, bytes)
    }

    /// Counts memory that a pass takes for what `node` writes. Every pass keeps its own writes, so a long `for` around
    /// a large `set` could take any amount.
    pub fn spend_on_pass(&mut self, bytes: usize, node: &JsonNode) -> Result<()> {
        if !self.context.budget.allows(bytes as u64) {
            let message = "the values that the passes set take the buffers past their limit";
            return Err(node.error_of_kind(ErrorKind::Limit, message).help("--max-buffer-mib raises it"));
        }
        self.context.budget.spend(bytes as u64);
        Ok(())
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

        let holder = first_name.clone();

        let other_contents = self.first_contents(other)?;
        let other_bytes = self.adopt(buffer, &holder, other_contents);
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

    /// Tells the user that a buffer with too few `bytes` for its type was padded.
    pub fn note_padding(&mut self, name: &str, size: usize, layout: &Layout) {
        let needed = layout.size();
        let size = counted(size, "byte");
        self.remarks.push(format!("`{name}` has {size}, and is padded with zeros to the {needed} of `{layout}`"));
    }

    /// Keeps what an entry says of `buffer`, whose own name is `name`, and returns the bytes.
    fn adopt(&mut self, buffer: ResourceId, name: &str, first: FirstContents) -> Vec<u8> {
        let FirstContents { built, is_uninitialized, has_pointers } = first;
        self.remarks.extend(built.remarks);
        if let Some(RawSource { name, len }) = built.raw_source {
            self.raw_files.push(RawFile { resource: buffer, name, len });
        }
        if is_uninitialized {
            self.uninitialized.push(buffer);
        }
        if built.given_size.is_some() {
            self.sized.insert(buffer);
        }
        if has_pointers {
            self.addresses.to_relocate.push(buffer);
            self.note_recorded_contents(name, &built.bytes);
        }
        for address in built.addresses {
            self.add_first_address(buffer, name, address);
        }
        built.bytes
    }

    fn first_contents(&mut self, request: BufferRequest) -> Result<FirstContents> {
        let built = self.build_contents(request);
        let (Err(error), Some(faults)) = (&built, &mut self.faults) else { return built };
        faults.push(Fault::new(FaultPlace::Buffer, request.name, error));
        let size = request.variable.layout.size();
        self.context.budget.check(size)?;
        Ok(vec![0; size as usize].into())
    }

    fn build_contents(&mut self, request: BufferRequest) -> Result<FirstContents> {
        let Some(given) = self.given(request.name) else { return Ok(self.default_contents(request)?.into()) };
        let layout = &request.variable.layout;
        match &given.contents {
            GivenContents::Json(node) => self.json_contents(request.name, node, layout),
            GivenContents::TestInput { bytes, .. } => {
                self.context.budget.check(layout.size()).map_err(|error| given.key.locate(error))?;
                let mut padded = bytes.clone();
                padded.resize(bytes.len().max(layout.size() as usize), 0);
                Ok(padded.into())
            }
        }
    }

    /// Bare values such as `[1, 2]` are short for `{ "data": [1, 2] }`.
    fn json_contents(&mut self, name: &str, node: &JsonNode, layout: &Layout) -> Result<FirstContents> {
        let entry = if contents::is_buffer_entry(node, layout)? { node } else { &node.wrapped_in("data") };
        let built = contents::build(entry, layout, None, &self.context)?;
        if let Some(size) = built.given_size
            && size < built.bytes.len()
        {
            self.note_padding(name, size, layout);
        }
        let is_uninitialized = contents::is_uninitialized(entry)?;
        Ok(FirstContents { built, is_uninitialized, has_pointers: contents::has_pointers(entry)? })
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
