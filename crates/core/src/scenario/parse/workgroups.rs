//! Reads the size of a dispatch.

use crate::base::error::{ErrorKind, Result};
use crate::base::limits;
use crate::scenario::format;
use crate::scenario::json::JsonNode;

/// Reads one to three counts of workgroups. An axis that is left out has one workgroup.
pub fn parse(node: &JsonNode) -> Result<[u32; 3]> {
    format::validate_workgroups(node)?;
    let mut counts = [1; 3];
    for (count, item) in counts.iter_mut().zip(node.items()) {
        *count = item.u32()?;
    }

    let total: u64 = counts.into_iter().map(u64::from).product();
    if total > limits::WORKGROUPS {
        let message = format!("this is more than the limit of {} workgroups in a pass", limits::WORKGROUPS);
        return Err(node.error_of_kind(ErrorKind::Limit, message));
    }
    Ok(counts)
}
