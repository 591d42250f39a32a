//! Follows the debug instructions in a function's body, which give the current line, the names of locals, and the
//! calls that the compiler inlined.
//!
//! None of this changes what the kernel computes. At most it adds a store to a variable that no code reads.

use rspirv::dr::Instruction;
use rspirv::spirv::Word;

use super::debug_set::{
    DebugOp, debug_declare, debug_function, debug_inlined_at, debug_lexical_block, debug_local_variable, debug_op,
    debug_scope, debug_value,
};
use super::operands::Operands;
use super::reader::{DebugLocal, Reader, Symbol};
use crate::base::error::Result;
use crate::base::limits;
use crate::kernel::{CallSite, Frame, FrameId, Location};

/// A call that the compiler inlined.
struct InlinedCall {
    /// The id of its `DebugInlinedAt`.
    id: Word,
    callee: String,
    /// The line of the call, in the caller.
    line: u32,
}

impl<'m> Reader<'m> {
    /// Applies whatever debug information the instruction at this position holds.
    pub(super) fn follow_debug_info(&mut self, position: usize) -> Result<()> {
        let instruction = &self.module.instructions[position];
        if let Some(at) = self.source_map.line_at(position) {
            self.body.at = at;
            self.body.macro_line = match self.source_map.point_named_by(instruction) {
                Some(named) if named.at != at => Some(named.at),
                _ => None,
            };
        }
        if self.body.is_hidden || self.source_map.listing.is_some() {
            return Ok(());
        }
        match debug_op(self.module, instruction) {
            Some(DebugOp::DebugDeclare) => self.read_debug_declare(instruction)?,
            Some(DebugOp::DebugValue) => self.read_debug_value(instruction)?,
            Some(DebugOp::DebugScope) => self.enter_scope(instruction)?,
            Some(DebugOp::DebugNoScope) => self.leave_inlined_code(),
            _ => {}
        }
        Ok(())
    }

    /// A `DebugDeclare` gives a variable of the module its name in the source.
    fn read_debug_declare(&mut self, instruction: &Instruction) -> Result<()> {
        let Some(Symbol::Pointer(place)) = self.described_symbol(instruction.id(debug_declare::VARIABLE)?) else {
            return Ok(());
        };
        let local = instruction.id(debug_declare::LOCAL_VARIABLE)?;
        self.name_local(place.access.variable, self.debug_name(local, debug_local_variable::NAME)?);
        self.body.debug_locals.insert(local, DebugLocal::Declared);
        Ok(())
    }

    /// With a `DebugValue`, optimized code reports a new value of a local without storing it anywhere. That becomes an
    /// assignment to a shadow variable, unless the module has a variable for the local or reports only a part of it.
    fn read_debug_value(&mut self, instruction: &Instruction) -> Result<()> {
        let local = instruction.id(debug_value::LOCAL_VARIABLE)?;
        let Some(Symbol::Value(value)) = self.described_symbol(instruction.id(debug_value::VALUE)?) else {
            return Ok(());
        };
        if instruction.operands.len() != debug_value::INDEXES {
            return Ok(());
        }

        let layout = self.values[value].layout.clone();
        let shadow = match self.body.debug_locals.get(&local) {
            Some(&DebugLocal::Shadow(shadow)) if self.debug_info.variables[shadow].layout == layout => shadow,
            Some(_) => return Ok(()),
            None => {
                let shadow = self.new_local(layout, "");
                self.name_local(shadow, self.debug_name(local, debug_local_variable::NAME)?);
                self.body.debug_locals.insert(local, DebugLocal::Shadow(shadow));
                shadow
            }
        };
        self.emit_store(self.whole_variable(shadow), value)
    }

    /// What a debug instruction describes. If that cannot be read, it is an error only where real code uses it.
    fn described_symbol(&mut self, id: Word) -> Option<Symbol> {
        match self.symbol(id) {
            Ok(symbol) => Some(symbol),
            Err(error) => {
                log::debug!("ignoring the debug information on %{id}: {}", error.message());
                None
            }
        }
    }

    /// The string that a debug instruction has as its name, in the operand at `name_position`.
    fn debug_name(&self, id: Word, name_position: usize) -> Result<&'m str> {
        self.module.string(self.module.definition(id)?.id(name_position)?)
    }

    /// Reads a `DebugScope`, so that code which the compiler inlined keeps its place in the call stack.
    fn enter_scope(&mut self, instruction: &Instruction) -> Result<()> {
        let known_frames = self.debug_info.frames.len();
        let mut frame = self.body.function_frame;
        for call in self.inlined_calls(instruction)?.into_iter().rev() {
            frame = self.inlined_frame(call, frame);
        }
        self.body.frame = frame;

        // The parameters of an inlined function have no line instruction, and belong on its first line.
        let starts_call = self.debug_info.frames.len() > known_frames;
        if starts_call && let Some(first_line) = self.source_map.start_of_scope(instruction) {
            self.body.at = first_line;
        }
        Ok(())
    }

    /// The inlined calls that lead to a `DebugScope`, innermost first.
    fn inlined_calls(&self, instruction: &Instruction) -> Result<Vec<InlinedCall>> {
        let mut calls = Vec::new();
        let mut scope = instruction.id(debug_scope::SCOPE)?;
        let mut inlined_at = instruction.optional_id(debug_scope::INLINED_AT);
        while let Some(id) = inlined_at
            && calls.len() < limits::CALL_NESTING
        {
            let call = self.module.definition(id)?;
            let callee = self.function_around(scope)?.into();
            calls.push(InlinedCall { id, callee, line: self.constant_u32(call.id(debug_inlined_at::LINE)?)? });
            scope = call.id(debug_inlined_at::SCOPE)?;
            inlined_at = call.optional_id(debug_inlined_at::INLINED);
        }
        Ok(calls)
    }

    /// The frame of an inlined call, which is made when its code is first entered.
    fn inlined_frame(&mut self, call: InlinedCall, caller: FrameId) -> FrameId {
        if let Some(&frame) = self.body.inlined_frames.get(&call.id) {
            return frame;
        }
        // A call that is written in a macro belongs to the line that uses the macro.
        let is_in_macro = self.body.macro_line.is_some_and(|in_macro| in_macro.line == call.line);
        let at = if is_in_macro { self.body.at } else { Location { line: call.line, ..self.body.at } };
        let frame = self.add_frame(Frame { function: call.callee, caller: Some(CallSite { frame: caller, at }) });
        self.body.inlined_frames.insert(call.id, frame);
        frame
    }

    /// The name of the function that a scope is in. It is empty if the module does not give one.
    fn function_around(&self, mut scope: Word) -> Result<&'m str> {
        for _ in 0..limits::CALL_NESTING {
            let definition = self.module.definition(scope)?;
            if debug_op(self.module, definition) != Some(DebugOp::DebugLexicalBlock) {
                break;
            }
            scope = definition.id(debug_lexical_block::PARENT)?;
        }
        Ok(self.debug_name(scope, debug_function::NAME).unwrap_or_default())
    }

    /// Reads a `DebugNoScope`. After inlined code, that goes back to the line of the call.
    fn leave_inlined_code(&mut self) {
        if self.body.frame != self.body.function_frame
            && let Some(call_site) = self.debug_info.frames[self.body.frame].caller
        {
            self.body.at = call_site.at;
        }
        self.body.frame = self.body.function_frame;
    }
}
