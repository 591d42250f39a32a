//! Reads the entry point, and a separate copy of the callee for each call.
//!
//! Unfolding calls like this gives each site one call stack. It also does away with pointer parameters: in each copy,
//! the reader knows which variable a pointer argument points into, and only its dynamic indices are passed at run time.

use std::mem::{replace, take};

use rspirv::dr::Instruction;
use rspirv::spirv::{Op, Word};

use super::errors::wrong_operands;
use super::module::RawFunction;
use super::names;
use super::operands::Operands;
use super::reader::{Body, Reader, Symbol};
use crate::base::error::{Error, ErrorKind, Result, bail};
use crate::base::limits;
use crate::kernel::{
    Block, CallSite, Frame, FrameId, Function, FunctionId, Operation, SiteKind, Terminator, ValueId, VariableId,
};

/// The values that a call passes at run time, as the caller and the callee know them.
#[derive(Default)]
struct PassedValues {
    arguments: Vec<ValueId>,
    parameters: Vec<ValueId>,
}

impl Reader<'_> {
    pub(super) fn read_entry_point(&mut self, id: Word) -> Result<()> {
        let function = self.module.function(id)?;
        self.add_frame(Frame { function: self.debug_info.entry.clone(), caller: None });
        self.body.at = self.requirements.entry_at;
        self.functions.push(Function::default());
        self.show_built_ins()?;
        let mut blocks = self.read_blocks(function)?;

        // Only now is it known which `Private` variables the kernel uses. Their initializers go before all other code.
        for store in take(&mut self.initializers) {
            self.emit_pending_store(store)?;
        }
        blocks[0].instructions.splice(0..0, take(&mut self.body.instructions));
        self.functions[FunctionId::ENTRY_POINT].blocks = blocks;
        Ok(())
    }

    pub(super) fn add_frame(&mut self, frame: Frame) -> FrameId {
        self.debug_info.frames.push(frame);
        FrameId::new(self.debug_info.frames.len() - 1)
    }

    /// Reads an `OpFunctionCall`, and a copy of the callee for this call alone.
    pub(super) fn read_call(&mut self, instruction: &Instruction) -> Result<()> {
        let callee = self.module.function(instruction.id(0)?)?;
        self.check_call_limits(callee)?;
        let mut argument_ids = instruction.ids_from(1);
        if argument_ids.len() != callee.parameters.len() {
            return Err(wrong_operands(Op::FunctionCall));
        }

        let copied = self.copy_arguments_in(&mut argument_ids, &callee.parameters)?;
        let mut callee_body = self.enter_frame(callee);
        let mut passed = PassedValues::default();
        for (&argument, &parameter) in argument_ids.iter().zip(&callee.parameters) {
            callee_body.symbols.insert(parameter, self.pass_argument(argument, &mut passed)?);
        }
        let result = self.new_call_result(instruction)?;
        let id = FunctionId::new(self.functions.len());
        self.functions.push(Function { parameters: passed.parameters, result, ..Function::default() });

        let caller_body = replace(&mut self.body, callee_body);
        self.assign_parameters(callee)?;
        let blocks = self.read_blocks(callee)?;
        self.body = caller_body;
        self.check_returns(&blocks, result)?;
        self.functions[id].blocks = blocks;

        self.emit(Operation::Call(id, passed.arguments), result);
        self.copy_arguments_back(copied)?;
        if let Some(result) = result {
            self.define(instruction, Symbol::Value(result))?;
        }
        Ok(())
    }

    fn check_call_limits(&mut self, callee: &RawFunction) -> Result<()> {
        if self.body.call_depth >= limits::CALL_NESTING {
            bail!(Limit, "calls nest deeper than the limit of {}; recursion is not supported", limits::CALL_NESTING);
        }
        let length = self.unfolded_length(callee.id, self.body.call_depth);
        self.check_instruction_limit(length)
    }

    /// Refuses a kernel that is too long, or that will be with `to_come` more instructions.
    pub(super) fn check_instruction_limit(&self, to_come: u64) -> Result<()> {
        let max = self.input.max_instructions;
        if self.instruction_count.saturating_add(to_come) > max.into() {
            let message = format!("with its calls unfolded, the kernel is past the limit of {max} instructions");
            return Err(Error::of_kind(ErrorKind::Limit, message).help("--max-instructions raises it"));
        }
        Ok(())
    }

    /// Estimates how many instructions a call becomes. That can grow exponentially with the depth of calls, so too many
    /// are refused before they are made.
    fn unfolded_length(&mut self, id: Word, call_depth: usize) -> u64 {
        let module = self.module;
        let Some(function) = module.functions.get(&id) else { return 0 };
        if call_depth >= limits::CALL_NESTING {
            return 0;
        }
        if let Some(&known) = self.unfolded_lengths.get(&id) {
            return known;
        }

        // A recursive call adds nothing here. It is refused by name where it is read.
        self.unfolded_lengths.insert(id, 0);
        let mut length: u64 = 0;
        for instruction in module.body_of(function) {
            let added = match (instruction.op(), instruction.optional_id(0)) {
                (Op::FunctionCall, Some(callee)) => self.unfolded_length(callee, call_depth + 1).saturating_add(1),
                (Op::Line | Op::NoLine | Op::ExtInst, _) => 0,
                _ => 1,
            };
            length = length.saturating_add(added);
        }
        self.unfolded_lengths.insert(id, length);
        length
    }

    /// Gives a call its frame and its site, and returns the state in which to read the callee.
    ///
    /// A function without source lines is a compiler's helper. It gets neither, and counts as part of its caller. The
    /// entry point of the source gets neither too, if DXC has wrapped it.
    fn enter_frame(&mut self, callee: &RawFunction) -> Body {
        let first_line = self.source_map.first_line(callee);
        let mut frame = self.body.frame;
        let is_wrapped_entry_point = self.source_map.is_draft_of_dxc
            && self.body.is_entry_point()
            && names::is_wrapped_entry_point(self.module, callee.id);
        if first_line.is_some() && !is_wrapped_entry_point {
            let caller = Some(CallSite { frame: self.body.frame, at: self.body.at });
            let function = self.listed_name(callee.id).unwrap_or_else(|| names::function(self.module, callee.id));
            frame = self.add_frame(Frame { function, caller });
            self.emit_mark(SiteKind::Call(frame), None);
        }
        Body {
            at: first_line.unwrap_or(self.body.at),
            function_frame: frame,
            frame,
            is_hidden: first_line.is_none(),
            is_wrapped_entry_point,
            call_depth: self.body.call_depth + 1,
            ..Body::default()
        }
    }

    /// What a parameter stands for in the callee: its argument, with each value in that replaced by a passed one.
    fn pass_argument(&mut self, argument: Word, passed: &mut PassedValues) -> Result<Symbol> {
        let mut symbol = match self.symbol(argument)? {
            Symbol::Undefined(layout) => Symbol::Value(self.emit_value(Operation::Undefined, layout)),
            symbol => symbol,
        };
        for value in symbol.values() {
            let parameter = self.new_value(self.values[*value].layout.clone());
            passed.arguments.push(*value);
            passed.parameters.push(parameter);
            *value = parameter;
        }
        Ok(symbol)
    }

    /// The value for the result of a call, unless the callee returns nothing.
    fn new_call_result(&mut self, call: &Instruction) -> Result<Option<ValueId>> {
        if self.module.definition(call.result_type()?)?.op() == Op::TypeVoid {
            return Ok(None);
        }
        let layout = self.result_layout(call)?;
        Ok(Some(self.new_value(layout)))
    }

    /// Checks that each return of a callee has a value of the size that the caller expects.
    fn check_returns(&self, blocks: &[Block], result: Option<ValueId>) -> Result<()> {
        let size_of = |value: ValueId| self.values[value].layout.words();
        for block in blocks {
            if let Terminator::Return(value) = block.terminator
                && value.map(size_of) != result.map(size_of)
            {
                return Err(wrong_operands(Op::ReturnValue));
            }
        }
        Ok(())
    }

    /// Shows each named parameter as an assignment at the start of the callee, where no debug instruction will.
    fn assign_parameters(&mut self, callee: &RawFunction) -> Result<()> {
        if self.source_map.listing.is_some() {
            return self.show_parameters(&callee.parameters);
        }
        if self.body.is_hidden || self.source_map.has_debug_locals {
            return Ok(());
        }
        for &parameter in &callee.parameters {
            let Some(name) = self.local_op_name(parameter) else { continue };
            match self.symbol(parameter)? {
                Symbol::Value(value) => {
                    let variable = self.new_local(self.values[value].layout.clone(), &name);
                    self.name_local(variable, &name);
                    self.emit_store(self.whole_variable(variable), value)?;
                }
                Symbol::Pointer(place) if self.is_argument(place.access.variable) => {
                    let variable = place.access.variable;
                    self.name_local(variable, &name);
                    // The caller filled it while it had no name, so that store has no site. An `out` parameter has not
                    // been written, and has no value to show.
                    if self.debug_info.variables[variable].usage.written {
                        let value = self.emit_load(place.clone())?;
                        self.emit_store(place, value)?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Whether glslang or DXC made the variable to pass an argument in.
    fn is_argument(&self, variable: VariableId) -> bool {
        names::is_argument(&self.op_names[variable.index()]) && self.debug_info.variables[variable].name.is_empty()
    }
}
