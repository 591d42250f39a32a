//! Resources: what a scenario binds to its kernels' variables, and what a trace keeps the history of.
//!
//! To add a kind of resource, add a variant to [`ResourceKind`], and create it where `bind` chooses what goes behind a
//! binding. Passes and traces refer to every kind by [`ResourceId`].

use std::sync::Arc;

use crate::base::index::index;
use crate::texture::Texture;
use crate::values::layout::Layout;

index!(
    /// The place of a resource in its scenario, from 0.
    ResourceId => Resource
);

/// Something that lives on the device for the whole run, and that passes bind to their variables.
///
/// The contents of every resource are bytes, which `layout` gives a type. Code that only compares, prints or saves
/// contents therefore need not look at `kind`.
#[derive(Clone, Debug)]
pub struct Resource {
    pub name: String,
    /// The type of the contents, as the first pass that uses the resource declares it.
    pub layout: Arc<Layout>,
    /// Whether a pass writes it, or the scenario expects something of it.
    pub is_output: bool,
    pub kind: ResourceKind,
}

/// A file that gave a buffer its first contents byte for byte, padding included.
#[derive(Clone, Debug)]
pub struct RawFile {
    pub resource: ResourceId,
    /// The file's name, without its folders.
    pub name: String,
    /// The number of its bytes. The buffer may be longer.
    pub len: usize,
}

/// What sort of thing a resource is, with the facts that only that sort has.
#[derive(Clone, Debug)]
pub enum ResourceKind {
    /// A storage, uniform or texel buffer, or a block of push constants.
    Buffer {
        /// A shader may declare one binding several times, in different types. If so, these are the names of the
        /// declarations that a pass uses. Otherwise the list is empty.
        declarations: Vec<String>,
    },
    Texture(Texture),
}

impl Resource {
    pub fn texture(&self) -> Option<Texture> {
        if let ResourceKind::Texture(texture) = self.kind { Some(texture) } else { None }
    }

    /// Whether this is one of several declarations of the resource's binding, each of which is shown in its own type.
    pub fn has_declaration(&self, name: &str) -> bool {
        match &self.kind {
            ResourceKind::Buffer { declarations } => declarations.iter().any(|declared| declared == name),
            ResourceKind::Texture(_) => false,
        }
    }
}
