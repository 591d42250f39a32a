//! Writes the functions, branches and loops of generated code.
//!
//! Each method takes a closure that writes the body, so the Rust code nests as the SPIR-V will.

use rspirv::spirv::{FunctionControl, Op, Word};

use super::builder::Builder;
use super::generated::{Helper, HelperInstance, Private};

/// The id of a value, with the id of its type.
#[derive(Clone, Copy)]
pub struct TypedId {
    pub id: Word,
    pub ty: Word,
}

/// A call of a generated function.
pub struct HelperCall<'a> {
    pub helper: Helper,
    pub inlining: FunctionControl,
    /// `None` if the function returns nothing.
    pub return_type: Option<Word>,
    pub arguments: &'a [TypedId],
}

impl Builder<'_> {
    /// Writes a function, even in the middle of another. `write_blocks` gets the ids of the parameters.
    pub fn define_function(
        &mut self,
        inlining: FunctionControl,
        return_type: Word,
        parameter_types: &[Word],
        write_blocks: impl FnOnce(&mut Self, &[Word]),
    ) -> Word {
        self.asm.begin_function();
        let signature = self.asm.unique_type(Op::TypeFunction, &[&[return_type], parameter_types].concat());
        let function = self.asm.op(Op::Function, return_type, &[inlining.bits(), signature]);
        let mut parameters = Vec::new();
        for &ty in parameter_types {
            parameters.push(self.asm.op(Op::FunctionParameter, ty, &[]));
        }
        write_blocks(self, &parameters);
        self.asm.end_function();
        function
    }

    /// Calls a generated function, and writes it first if this is its first call. `write_body` gets the ids of the
    /// parameters, and gives the value to return.
    ///
    /// Generated branches and loops go into such functions, so that the kernel's own blocks need not be split.
    pub fn call_helper(
        &mut self,
        call: HelperCall,
        write_body: impl FnOnce(&mut Self, &[Word]) -> Option<Word>,
    ) -> Word {
        let return_type = call.return_type.unwrap_or_else(|| self.asm.void_type());
        let parameter_types = call.arguments.iter().map(|argument| argument.ty).collect();
        let instance = HelperInstance { helper: call.helper, return_type, parameter_types };

        let function = match self.helpers.get(&instance) {
            Some(&function) => function,
            None => self.define_helper(instance, call.inlining, write_body),
        };

        let mut operands = vec![function];
        operands.extend(call.arguments.iter().map(|argument| argument.id));
        self.asm.op(Op::FunctionCall, return_type, &operands)
    }

    fn define_helper(
        &mut self,
        instance: HelperInstance,
        inlining: FunctionControl,
        write_body: impl FnOnce(&mut Self, &[Word]) -> Option<Word>,
    ) -> Word {
        let write_blocks = |builder: &mut Self, parameters: &[Word]| {
            builder.begin_first_block();
            match write_body(builder, parameters) {
                Some(value) => builder.asm.emit(Op::ReturnValue, &[value]),
                None => builder.asm.emit(Op::Return, &[]),
            }
        };
        let function = self.define_function(inlining, instance.return_type, &instance.parameter_types, write_blocks);
        self.helpers.insert(instance, function);
        function
    }

    /// Starts the first block of a function, to which nothing branches.
    pub fn begin_first_block(&mut self) {
        let label = self.asm.new_id();
        self.asm.label(label);
    }

    /// Starts a block that runs only if `condition` holds, and returns the label of the merge block. The caller must
    /// end the one and start the other.
    pub fn begin_if(&mut self, condition: Word) -> Word {
        let then = self.asm.new_id();
        let merge = self.asm.new_id();
        self.asm.selection_merge(merge);
        self.asm.emit(Op::BranchConditional, &[condition, then, merge]);
        self.asm.label(then);
        merge
    }

    /// Writes `if (condition) { then }`.
    pub fn if_then(&mut self, condition: Word, write_then: impl FnOnce(&mut Self)) {
        let merge = self.begin_if(condition);
        write_then(self);
        self.asm.fall_through_to(merge);
    }

    /// Writes `if (condition) { then } else { otherwise }`.
    pub fn if_else(
        &mut self,
        condition: Word,
        write_then: impl FnOnce(&mut Self),
        write_otherwise: impl FnOnce(&mut Self),
    ) {
        let then = self.asm.new_id();
        let otherwise = self.asm.new_id();
        let merge = self.asm.new_id();
        self.asm.selection_merge(merge);
        self.asm.emit(Op::BranchConditional, &[condition, then, otherwise]);

        self.asm.label(then);
        write_then(self);
        self.asm.branch(merge);

        self.asm.label(otherwise);
        write_otherwise(self);
        self.asm.fall_through_to(merge);
    }

    /// Writes `for (index = start; index < end; index += step) { body }`. `write_body` gets the id of the index.
    pub fn for_loop(&mut self, start: Word, end: Word, step: u32, write_body: impl FnOnce(&mut Self, Word)) {
        let header = self.asm.new_id();
        let test = self.asm.new_id();
        let body = self.asm.new_id();
        let continue_target = self.asm.new_id();
        let merge = self.asm.new_id();
        let counter = Private::LoopCounter { header };
        self.store_private(counter, start);

        self.asm.fall_through_to(header);
        self.asm.loop_merge(merge, continue_target);

        self.asm.fall_through_to(test);
        let index = self.load_private(counter);
        let in_range = self.asm.bool_op(Op::ULessThan, &[index, end]);
        self.asm.emit(Op::BranchConditional, &[in_range, body, merge]);

        self.asm.label(body);
        write_body(self, index);

        self.asm.fall_through_to(continue_target);
        let next_index = self.asm.uint_op_imm(Op::IAdd, index, step);
        self.store_private(counter, next_index);
        self.asm.branch(header);

        self.asm.label(merge);
    }
}
