//! Lays a buffer's declaration over a range of its bytes, as a descriptor with an offset does.
//!
//! The fields move to where the range starts, and a runtime array gets the length that fits. The engines and the checks
//! then see an ordinary declaration, so ranges that overlap share their memory and their races.

use super::reader::Reader;
use crate::base::error::{Result, bail};
use crate::kernel::{ByteRange, Variable, VariableId};
use crate::values::layout::{Layout, List};

impl Reader<'_> {
    /// Changes the type of a declaration if the pass binds a range to it.
    pub(super) fn move_into_range(&mut self, buffer: &mut Variable) -> Result<()> {
        let ranges = &self.input.resources.ranges;
        let Some(&ByteRange { start, end }) =
            buffer.aliases.iter().chain([&buffer.name]).find_map(|name| ranges.get(name))
        else {
            return Ok(());
        };
        let layout = &buffer.layout;
        if buffer.usage.image {
            bail!(Unsupported, "`{}` is a typed buffer, which cannot be bound to a range", buffer.name);
        }
        let Layout::Struct { name, fields } = &**layout else { return Ok(()) };
        let len = layout.runtime_array_len((end - start) as usize);
        let mut fields = fields.clone();
        for field in &mut fields {
            field.offset = field.offset.saturating_add(start);
            if let Layout::List(list @ List { len: None, .. }) = &*field.layout {
                field.layout = Layout::List(List { len: Some(len), ..list.clone() }).into();
            }
        }
        self.requirements.binds_ranges = true;
        buffer.layout = Layout::Struct { name: name.clone(), fields }.into();
        Ok(())
    }

    /// The length that a buffer's runtime array has been given by its range.
    pub(super) fn length_in_range(&self, buffer: VariableId) -> Option<u32> {
        let Layout::Struct { fields, .. } = &*self.debug_info.variables[buffer].layout else { return None };
        match &*fields.last()?.layout {
            Layout::List(list) if self.requirements.binds_ranges => list.len,
            _ => None,
        }
    }
}
