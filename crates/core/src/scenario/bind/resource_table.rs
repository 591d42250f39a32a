//! The resources of a scenario while it is being bound, and all the names that they go by.
//!
//! One buffer can have many names. A GLSL block has its own name and that of its instance, every binding answers to
//! `SET:BINDING`, and a shader may declare one binding several times.

use std::collections::HashMap;
use std::sync::Arc;

use crate::base::error::Result;
use crate::scenario::contents::{Subobject, follow_path};
use crate::scenario::json::JsonNode;
use crate::scenario::model::{Resource, ResourceId, ResourceKind};
use crate::values::layout::Layout;

/// The resources so far, in the order in which they were first bound.
#[derive(Default)]
pub struct ResourceTable {
    pub resources: Vec<Resource>,
    /// The bytes that each resource starts with.
    pub contents: Vec<Vec<u8>>,
    /// For each resource, the names that shaders have for it.
    aliases: Vec<Vec<Alias>>,
    /// The resource that was created under each name, or that took in the contents given under it.
    by_name: HashMap<String, ResourceId>,
    /// The first resource that has each alias.
    by_alias: HashMap<String, ResourceId>,
}

/// A name that a shader has for a resource.
struct Alias {
    name: String,
    /// The type in the declaration of that name.
    layout: Arc<Layout>,
}

/// What a path such as `params.shift` leads to.
pub struct PathTarget<'t> {
    pub buffer: ResourceId,
    /// The byte offset in the buffer.
    pub offset: u32,
    pub layout: &'t Layout,
}

impl ResourceTable {
    pub fn add_buffer(&mut self, name: &str, layout: Arc<Layout>, bytes: Vec<u8>) -> ResourceId {
        let id = ResourceId::new(self.resources.len());
        let kind = ResourceKind::Buffer { declarations: Vec::new() };
        self.resources.push(Resource { name: name.into(), layout, is_output: false, kind });
        self.contents.push(bytes);
        self.aliases.push(Vec::new());
        self.by_name.entry(name.into()).or_insert(id);
        id
    }

    /// Records a shader's name for a resource. The first type that is given for a name stays.
    pub fn add_alias(&mut self, id: ResourceId, name: &str, layout: &Arc<Layout>) {
        if self.alias(id, name).is_none() {
            self.aliases[id.index()].push(Alias { name: name.into(), layout: layout.clone() });
            let first = self.by_alias.entry(name.into()).or_insert(id);
            *first = id.min(*first);
        }
    }

    /// Records that a pass uses one of several declarations of the buffer's binding.
    pub fn add_declaration(&mut self, buffer: ResourceId, name: &str) {
        if let ResourceKind::Buffer { declarations } = &mut self.resources[buffer].kind
            && !declarations.iter().any(|known| known == name)
        {
            declarations.push(name.into());
        }
    }

    /// Records that what the scenario gives under `name` has gone into `buffer`.
    pub fn add_merged_name(&mut self, buffer: ResourceId, name: &str) {
        self.by_name.entry(name.into()).or_insert(buffer);
    }

    /// The size of a resource in bytes.
    pub fn size(&self, id: ResourceId) -> usize {
        self.contents[id.index()].len()
    }

    /// The resource that was created under this name, or that took in the contents given under it.
    pub fn created_as(&self, name: &str) -> Option<ResourceId> {
        self.by_name.get(name).copied()
    }

    /// Finds a resource by any of its names.
    pub fn lookup(&self, name: &str) -> Option<ResourceId> {
        self.created_as(name).or_else(|| self.by_alias.get(name).copied())
    }

    /// The same, with an error that is placed at `written_at`.
    pub fn find(&self, name: &str, written_at: &JsonNode) -> Result<ResourceId> {
        if let Some(id) = self.lookup(name) {
            return Ok(id);
        }
        let known = self.resources.iter().map(|resource| &resource.name);
        Err(written_at.error(format!("no pass uses a buffer `{name}`")).suggest(name, known))
    }

    /// Finds the resource whose name is the text of `node`.
    pub fn find_named(&self, node: &JsonNode) -> Result<ResourceId> {
        self.find(node.text()?, node)
    }

    /// The type of a resource under one of its names. The declarations of one binding may differ in it.
    pub fn layout_as(&self, id: ResourceId, name: &str) -> &Arc<Layout> {
        let resource = &self.resources[id];
        match self.alias(id, name) {
            Some(alias) if resource.name != name => &alias.layout,
            _ => &resource.layout,
        }
    }

    /// Follows text such as `"params.shift"` or `"items[3]"`, which starts with the name of a buffer.
    pub fn follow(&self, path: &JsonNode) -> Result<PathTarget<'_>> {
        let (name, members) = self.split(path.text()?);
        let buffer = self.find(name, path)?;
        let Subobject { offset, layout } = follow_path(self.layout_as(buffer, name), members, path)?;
        Ok(PathTarget { buffer, offset, layout })
    }

    /// Whether the buffer that a path starts with has been created.
    pub fn has_start_of(&self, path: &str) -> bool {
        self.lookup(self.split(path).0).is_some()
    }

    fn split<'p>(&self, path: &'p str) -> (&'p str, &'p str) {
        split_name(path, |name| self.lookup(name).is_some())
    }

    fn alias(&self, id: ResourceId, name: &str) -> Option<&Alias> {
        self.aliases[id.index()].iter().find(|alias| alias.name == name)
    }
}

/// Splits a path into the name of a buffer and the members that follow. An element of an array of descriptors has an
/// index in its name, which `is_name` recognizes.
pub fn split_name(path: &str, is_name: impl Fn(&str) -> bool) -> (&str, &str) {
    let with_index = path.find(']').map(|bracket| bracket + 1).filter(|&end| is_name(&path[..end]));
    path.split_at(with_index.or(path.find(['.', '['])).unwrap_or(path.len()))
}
