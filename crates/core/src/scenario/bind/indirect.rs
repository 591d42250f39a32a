//! Finds the place in a buffer from which an indirect dispatch takes its counts of workgroups.

use super::binder::Binder;
use super::resource_table::PathTarget;
use crate::base::error::{Result, counted};
use crate::scenario::json::JsonNode;
use crate::scenario::model::Indirect;
use crate::scenario::parse::UnboundPass;
use crate::values::scalar::WORD_BYTES;

/// Creates the buffers that only hold counts, and so get no type from a shader. Every pass must be bound already.
pub fn create_buffers(binder: &mut Binder, passes: &[UnboundPass]) -> Result<()> {
    for node in passes.iter().filter_map(|pass| pass.indirect.as_ref()) {
        let path = node.required("indirect")?.text()?;
        binder.create_as_words(path.split(['.', '[']).next().unwrap_or(path))?;
    }
    Ok(())
}

/// Reads an object such as `{ "indirect": "state.groups", "offset": 12 }`.
pub fn resolve(binder: &Binder, node: &JsonNode) -> Result<Indirect> {
    let PathTarget { buffer, offset: start, .. } = binder.table.follow(node.required("indirect")?)?;
    let offset = u64::from(start) + u64::from(node.u32_of("offset")?.unwrap_or(0));
    if !offset.is_multiple_of(WORD_BYTES.into()) {
        let error = node.error(format!("the counts of workgroups start at byte {offset}, which is no multiple of 4"));
        return Err(error.help("`offset` counts bytes"));
    }

    let size = binder.table.size(buffer);
    if offset + u64::from(Indirect::BYTES) > size as u64 {
        let name = &binder.table.resources[buffer].name;
        let size = counted(size, "byte");
        let error = node.error(format!("`{name}` has {size}, too few for three counts of workgroups at byte {offset}"));
        return Err(error.help("an indirect dispatch reads x, y and z, as 32-bit integers"));
    }
    Ok(Indirect { resource: buffer, offset: offset as u32 })
}
