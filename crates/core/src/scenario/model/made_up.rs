//! The buffers whose contents no file gave.

use serde_json::Value;

use super::resource::ResourceId;

/// A buffer whose contents Lanescope chose.
#[derive(Clone, Debug)]
pub struct MadeUpBuffer {
    pub resource: ResourceId,
    /// The entry that would give the same contents in a scenario.
    pub entry: Value,
    /// The one of the scenario's remarks that describes the contents.
    pub remark: String,
    /// The pointers in it, which lead to other made-up buffers.
    pub addresses: Vec<MadeUpAddress>,
}

#[derive(Clone, Debug)]
pub struct MadeUpAddress {
    /// Its byte offset in the buffer that holds it.
    pub offset: u32,
    pub target: ResourceId,
}
