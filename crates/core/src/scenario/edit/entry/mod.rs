//! One entry of `buffers` or `expect`: what it says now, and the changes that can be made to it.

mod contents;
mod listing;
mod member;
mod settings;
mod values;

use std::sync::Arc;

pub use self::contents::{Contents, ContentsKind};
use self::listing::Listing;
use self::member::MAX_SHOWN_VALUES;
pub use self::member::Member;
use super::text::{Change, KeyPath, extended};
use crate::base::named::Named;
use crate::kernel::Variable;
use crate::scenario::contents::{defaults, element_type, is_buffer_entry, place};
use crate::scenario::format;
use crate::scenario::json::JsonNode;
use crate::scenario::{FaultPlace, Loaded, Pass, ResourceId, Scenario};
use crate::texture::Texture;
use crate::values::layout::Layout;
use crate::values::scalar::Scalar;

/// The words of a mask of all 128 lanes.
const MASK_WORDS: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Buffers,
    Expect,
}

impl Section {
    pub(super) fn key(self) -> &'static str {
        match self {
            Self::Buffers => "buffers",
            Self::Expect => "expect",
        }
    }
}

#[derive(Debug)]
pub struct Entry {
    pub section: Section,
    pub name: String,
    pub resource: ResourceId,
    pub layout: Arc<Layout>,
    /// The first pass that uses the buffer reads it, and has no atomics on it.
    pub is_input: bool,
    pub is_output: bool,
    /// The length of its runtime array, if it has one.
    pub len: Option<u32>,
    pub contents: Contents,
    pub members: Vec<Member>,
    /// Why the last load refused the entry, if it did.
    pub fault: Option<String>,
    /// The entry as an object, even if the scenario has bare values, or leaves the buffer to its default.
    node: Option<JsonNode>,
    /// What makes the text have that object, if it does not yet.
    opening: Option<Change>,
    scenario: Arc<Scenario>,
}

impl Entry {
    pub(super) fn all_buffers(root: &JsonNode, loaded: &Loaded) -> Vec<Self> {
        let scenario = &loaded.scenario;
        let mut entries = Vec::new();
        for (index, resource) in scenario.resources.iter().enumerate() {
            let id = ResourceId::new(index);
            let given = root.get("buffers").and_then(|buffers| buffers.get(&resource.name));
            let mut entry = Self::empty(Section::Buffers, &resource.name, id, &resource.layout, loaded);
            let Some((pass, variable)) = uses(scenario, id).next() else {
                // No kernel binds a buffer that only transfers or an indirect dispatch use.
                if let Some(node) = given {
                    entry.take_node(node);
                    entry.read_node();
                    entries.push(entry);
                }
                continue;
            };
            entry.is_input = variable.usage.read && !variable.usage.atomic;

            let threads = pass.workgroup_count().saturating_mul(scenario.kernels[pass.kernel].debug_info.threads());
            if let Some(node) = given {
                entry.take_node(node);
            } else {
                let mut default = defaults::choose(variable, threads);
                if let (Some(_), Some(made_up)) = (resource.texture(), scenario.made_up_buffer(id)) {
                    default.entry = made_up.entry.clone();
                }
                entry.node = default.entry_node().ok();
                entry.opening = Some(Change::Set(entry.path(&[]), default.entry));
            }
            // A buffer that was refused is empty, so its size says nothing.
            if entry.fault.is_some() {
                entry.len = entry.len.and(Some(threads));
            }
            entry.read_node();
            entries.push(entry);
        }
        entries
    }

    pub(super) fn all_expected(root: &JsonNode, loaded: &Loaded) -> Vec<Self> {
        let scenario = &loaded.scenario;
        let properties = root.properties_of("expect").unwrap_or_default();
        let named: Vec<_> = properties.iter().map(|property| find_named(scenario, property.name())).collect();
        let mut entries = Vec::new();
        for (index, resource) in scenario.resources.iter().enumerate() {
            let id = ResourceId::new(index);
            let entries_before = entries.len();
            for (property, named) in properties.iter().zip(&named) {
                if let Some((owner, layout)) = *named
                    && owner == id
                {
                    let mut entry = Self::empty(Section::Expect, property.name(), id, layout, loaded);
                    entry.take_node(&property.value);
                    entries.push(entry);
                }
            }
            if entries.len() == entries_before && resource.is_output {
                entries.push(Self::empty(Section::Expect, &resource.name, id, &resource.layout, loaded));
            }
        }
        for entry in &mut entries {
            entry.read_node();
        }
        entries
    }

    fn empty(section: Section, name: &str, resource: ResourceId, layout: &Arc<Layout>, loaded: &Loaded) -> Self {
        let scenario = &loaded.scenario;
        let size = scenario.contents[resource.index()].len();
        let place = if section == Section::Buffers { FaultPlace::Buffer } else { FaultPlace::Expectation };
        Self {
            section,
            name: name.into(),
            resource,
            layout: layout.clone(),
            is_input: false,
            is_output: uses(scenario, resource).any(|(_, variable)| variable.usage.written),
            len: layout.runtime_array().map(|_| layout.runtime_array_len(size)),
            contents: Contents::Nothing,
            members: Member::all(layout),
            fault: loaded.fault(place, name).map(String::from),
            node: None,
            opening: None,
            scenario: scenario.clone(),
        }
    }

    /// Tells an entry from bare values, as loading does.
    fn take_node(&mut self, node: &JsonNode) {
        let is_entry = is_buffer_entry(node, &self.layout).unwrap_or(false);
        if is_entry && (self.section == Section::Buffers || place(node, &self.layout, 0).is_err()) {
            self.node = Some(node.clone());
        } else {
            self.node = Some(node.wrapped_in("data"));
            self.opening = Some(Change::WrapInData(self.path(&[])));
        }
    }

    /// Works out the contents, the length and the members' values.
    fn read_node(&mut self) {
        self.contents = match &self.node {
            None => Contents::Nothing,
            Some(node) if self.texture().is_some() => Contents::of(&node.with_only_keys(format::is_buffer_key)),
            Some(node) => Contents::of(node),
        };
        let is_buffer = self.section == Section::Buffers;
        if is_buffer && let Some(count) = self.get("count").and_then(|count| count.u32().ok()) {
            self.len = self.len.and(Some(count));
        }

        let len = self.len.unwrap_or(0);
        let filler = self.filler();
        let data = self.get("data").filter(|_| self.contents == Contents::Values).cloned();
        let listing = data.as_ref().map(|data| Listing::new(data, &self.layout, filler.as_deref()));
        let bytes = &self.scenario.contents[self.resource.index()];
        for member in &mut self.members {
            if let Some(listing) = &listing {
                member.set_values(listing.values_of(member, len));
            } else if is_buffer && member.array().is_none() {
                member.set_values(Some(member.read(bytes, len, MAX_SHOWN_VALUES)));
            }
            if is_buffer && self.fault.is_none() {
                member.set_preview(bytes, len);
            }
        }
    }

    fn get(&self, key: &str) -> Option<&JsonNode> {
        self.node.as_ref()?.get(key)
    }

    /// The path to the entry, and on through `keys`.
    fn path(&self, keys: &[&str]) -> KeyPath {
        extended(&[self.section.key().into(), self.name.clone()], keys)
    }

    /// The value of a scalar that is not listed. It is `None` in an expectation, where that may be anything.
    pub fn filler(&self) -> Option<String> {
        if let Some(fill) = self.get("fill") {
            return fill.literal().ok().map(String::from);
        }
        (self.section == Section::Buffers || self.get("count").or(self.get("bytes")).is_some()).then(|| "0".into())
    }

    /// Whether [`len`](Self::len) is only a guess, since the entry was refused and has no count.
    pub fn is_len_assumed(&self) -> bool {
        self.fault.is_some() && self.get("count").is_none_or(|count| count.u32().is_err())
    }

    pub fn texture(&self) -> Option<Texture> {
        self.scenario.resources[self.resource].texture()
    }

    /// Whether the buffer is one array and nothing else.
    pub fn is_plain_array(&self) -> bool {
        matches!(self.members.as_slice(), [only] if only.array().is_some())
    }

    /// Whether the buffer only brings settings to the kernels, as most uniforms and push constants do.
    pub fn is_parameters(&self) -> bool {
        !self.is_output && self.layout.main_array().is_none()
    }

    /// The forms of contents that suit the buffer's type.
    pub fn kinds(&self) -> Vec<ContentsKind> {
        let only_member = match self.members.as_slice() {
            [only] => Some(element_type(&only.layout)),
            _ => None,
        };
        let words = only_member.and_then(Layout::as_components).filter(|words| words.scalar == Scalar::U32);
        let suits = |kind: &ContentsKind| match kind {
            ContentsKind::Mask | ContentsKind::Partition if self.texture().is_some() => false,
            ContentsKind::Uninitialized => {
                self.section == Section::Buffers && self.is_output && self.texture().is_none()
            }
            ContentsKind::Mask => words.is_some(),
            ContentsKind::Partition => self.is_plain_array() && words.is_some_and(|words| words.count == MASK_WORDS),
            _ => true,
        };
        ContentsKind::NAMES.iter().map(|&(kind, _)| kind).filter(suits).collect()
    }
}

/// The variables that the passes bind to a resource, in the order of the passes.
fn uses(scenario: &Scenario, resource: ResourceId) -> impl Iterator<Item = (&Pass, &Variable)> {
    scenario.passes.iter().flat_map(move |pass| {
        let variables = &scenario.kernels[pass.kernel].debug_info.variables;
        let bound = pass.resources.iter().filter(move |bound| bound.resource == resource);
        bound.map(move |bound| (pass, &variables[bound.variable]))
    })
}

/// The resource that goes by a name, and its type under it. A resource's own name comes before any other's alias.
fn find_named<'s>(scenario: &'s Scenario, name: &str) -> Option<(ResourceId, &'s Arc<Layout>)> {
    if let Some(owner) = scenario.resources.iter().position(|resource| resource.name == name) {
        return Some((ResourceId::new(owner), &scenario.resources[owner].layout));
    }
    let has_name = |variable: &Variable| {
        variable.name == name || variable.scenario_name() == name || variable.aliases.iter().any(|alias| alias == name)
    };
    let mut ids = (0..scenario.resources.len()).map(ResourceId::new);
    ids.find_map(|id| Some((id, &uses(scenario, id).find(|(_, variable)| has_name(variable))?.1.layout)))
}
