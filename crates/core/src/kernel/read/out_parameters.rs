//! Gives the `out` and `inout` parameters of DXC's functions variables of their own.
//!
//! HLSL copies such an argument in before the call, and back after it. Where nothing could tell, DXC passes the caller's
//! local instead, and the parameter would have no name in the callee. So the copies are made here.

use rspirv::spirv::Word;

use super::names;
use super::reader::{Reader, Symbol};
use crate::base::error::Result;
use crate::base::limits;
use crate::kernel::{Place, Space, VariableId};

/// An argument that was copied for a call.
pub(super) struct CopiedArgument {
    original: Place,
    copy: VariableId,
}

impl Reader<'_> {
    /// Copies the arguments that DXC passes as they are. Each copy goes by the id of its parameter, which replaces the
    /// argument's in `arguments`.
    pub(super) fn copy_arguments_in(
        &mut self,
        arguments: &mut [Word],
        parameters: &[Word],
    ) -> Result<Vec<CopiedArgument>> {
        let mut copied = Vec::new();
        if !self.source_map.is_draft_of_dxc {
            return Ok(copied);
        }
        for (argument, &parameter) in arguments.iter_mut().zip(parameters) {
            // DXC's own names, such as `param.this`, have a dot.
            if let Some(name) = self.module.name(parameter)
                && !name.contains('.')
                && let Symbol::Pointer(original) = self.symbol(*argument)?
                && self.is_small_named_local(&original)
            {
                let copy = self.copy_in(&original, name)?;
                self.body.symbols.insert(parameter, Symbol::Pointer(self.whole_variable(copy)));
                *argument = parameter;
                copied.push(CopiedArgument { original, copy });
            }
        }
        Ok(copied)
    }

    pub(super) fn copy_arguments_back(&mut self, copied: Vec<CopiedArgument>) -> Result<()> {
        for CopiedArgument { original, copy } in copied {
            let value = self.emit_load(self.whole_variable(copy))?;
            self.emit_store(original, value)?;
        }
        Ok(())
    }

    /// A value that is too large to record is not worth the copies.
    fn is_small_named_local(&self, place: &Place) -> bool {
        let variable = &self.debug_info.variables[place.access.variable];
        let is_local = variable.space == Space::Local && variable.frame.is_some();
        is_local && !variable.name.is_empty() && place.access.layout.words() <= limits::RECORDED_WORDS
    }

    fn copy_in(&mut self, original: &Place, parameter_name: &str) -> Result<VariableId> {
        let copy = self.new_local(original.access.layout.clone(), &names::dxc_argument(parameter_name));
        let value = self.emit_load(original.clone())?;
        self.emit_store(self.whole_variable(copy), value)?;
        // An `out` parameter has no value to show at the start of the callee.
        let variables = &mut self.debug_info.variables;
        variables[copy].usage.written = variables[original.access.variable].usage.written;
        Ok(copy)
    }
}
