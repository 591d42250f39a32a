//! What a store or an atomic writes, worked out once for all the steps of its site.

use super::Trace;
use super::region::Region;
use crate::kernel::{Role, Site, SiteKind};
use crate::scenario::PassId;
use crate::values::layout::PlacedScalar;
use crate::values::scalar::Scalar;

/// A site that writes a region.
#[derive(Debug)]
pub(super) struct WriteSite {
    /// The scalars that each lane writes.
    pub scalars: Vec<WrittenScalar>,
    /// The largest of their offsets.
    pub last_offset: u32,
    /// The length of the region's runtime array, which decides whether a lane is in bounds.
    pub runtime_array_len: u32,
}

/// One scalar of a written value. Memory has padding and a step's words do not, so it has a position in each.
#[derive(Debug)]
pub(super) struct WrittenScalar {
    pub scalar: Scalar,
    /// Its distance in bytes from the address of the access.
    pub offset: u32,
    /// The first of its words in the step. It is `None` if the value was too wide to be recorded.
    pub word: Option<u32>,
}

impl WriteSite {
    /// Returns `None` unless the site writes the region in this pass.
    pub fn new(trace: &Trace, pass: PassId, region: Region, site: &Site) -> Option<Self> {
        let access = site.kind.writes()?;
        if trace.region(pass, access.variable) != Some(region) {
            return None;
        }

        // The value of an atomic is what it returns. What it writes is computed from its operand.
        let role = if matches!(site.kind, SiteKind::Atomic(..)) { Role::Operand } else { Role::Value };
        let column = site.column(role);
        let recorded = column.map(|column| column.layout.fixed_scalars()).unwrap_or_default();

        let mut scalars = Vec::new();
        for (nth, PlacedScalar { offset, scalar }) in access.layout.fixed_scalars().into_iter().enumerate() {
            let word = match (column, recorded.get(nth)) {
                (Some(column), Some(recorded)) if recorded.scalar.words() == scalar.words() => {
                    Some(column.word + recorded.offset / 4)
                }
                _ => None,
            };
            scalars.push(WrittenScalar { scalar, offset, word });
        }

        let last_offset = scalars.iter().map(|written| written.offset).max()?;
        Some(Self { scalars, last_offset, runtime_array_len: trace.runtime_array_len(pass, access.variable) })
    }
}
