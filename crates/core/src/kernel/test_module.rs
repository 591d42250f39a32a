//! Builds small SPIR-V modules for the tests of the reader and the simulator, since this crate has no compiler.
//!
//! Every method takes `&self`, so that calls nest as the expressions of a shader do. This is `out[thread] = thread * 2`:
//!
//! ```text
//! let module = TestModule::new(8);
//! let doubled = module.compute(Op::IMul, &[module.thread(), module.uint(2)]);
//! module.store(module.element(module.buffer("out"), module.thread()), doubled);
//! ```

use std::cell::{RefCell, RefMut};

use rspirv::binary::Assemble;
use rspirv::dr::{Builder, InsertPoint, Instruction, Operand};
use rspirv::spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, FunctionControl, LoopControl,
    MemoryModel, MemorySemantics, Op, Scope, SelectionControl, StorageClass, Word,
};

use super::{Kernel, LanguageRules, ReadRequest, read};
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::files::SourceFile;

/// The file that the lines of every test module are in.
pub const SOURCE_NAME: &str = "k.comp";

/// A module with one compute entry point, `main`. Code is added at the end of that. Its numbers are all `u32`.
pub struct TestModule {
    builder: RefCell<Builder>,
    pub main: Word,
    pub uint_type: Word,
    pub bool_type: Word,
    source_file: Word,
}

/// An array of `u32` in a buffer or in shared memory.
#[derive(Clone, Copy)]
pub struct Array {
    pub variable: Word,
    class: StorageClass,
}

/// The labels that `break` and `continue` go to.
#[derive(Clone, Copy)]
pub struct LoopLabels {
    pub merge: Word,
    pub continue_target: Word,
}

/// Making a module, and reading it.
impl TestModule {
    /// Starts a module whose workgroups have `threads` threads. Its code starts on line 1.
    pub fn new(threads: u32) -> Self {
        let mut builder = Builder::new();
        builder.set_version(1, 3);
        builder.capability(Capability::Shader);
        builder.capability(Capability::GroupNonUniformArithmetic);
        builder.capability(Capability::GroupNonUniformBallot);
        builder.capability(Capability::GroupNonUniformClustered);
        builder.capability(Capability::GroupNonUniformShuffle);
        builder.capability(Capability::GroupNonUniformShuffleRelative);
        builder.capability(Capability::GroupNonUniformVote);
        builder.memory_model(AddressingModel::Logical, MemoryModel::GLSL450);

        let module = Self {
            main: builder.id(),
            uint_type: builder.type_int(32, 0),
            bool_type: builder.type_bool(),
            source_file: builder.string(SOURCE_NAME),
            builder: RefCell::new(builder),
        };
        module.builder().entry_point(ExecutionModel::GLCompute, module.main, "main", []);
        module.builder().execution_mode(module.main, ExecutionMode::LocalSize, [threads, 1, 1]);
        module.begin_function(module.main);
        module
    }

    /// rspirv's own builder, for whatever has no method here.
    pub fn builder(&self) -> RefMut<'_, Builder> {
        self.builder.borrow_mut()
    }

    /// Ends the current function, and returns the binary.
    pub fn finish(self) -> Vec<u32> {
        self.end_function();
        self.builder.into_inner().module().assemble()
    }

    /// Reads the module as [`plain_input`] does.
    pub fn read(self) -> Result<Kernel> {
        read(&plain_input(&self.finish()))
    }
}

/// Asks for the only entry point, with the default rules and limits. Any source file is found, and has 100 lines.
pub fn plain_input(words: &[u32]) -> ReadRequest<'_> {
    ReadRequest {
        words,
        original_words: words,
        resources: crate::kernel::ResourceTypes::NONE,
        name: "k.spv",
        entry: None,
        rules: LanguageRules::default(),
        repeats_initializers: false,
        constants: &[],
        texel_widths: &[],
        headers: &[],
        max_instructions: Limits::default().instructions,
        max_value_steps: Limits::default().value_steps,
        find_source: &|name, _| Some(SourceFile { name: name.into(), text: "code;\n".repeat(100) }),
    }
}

/// Lines and values.
impl TestModule {
    /// Puts the code that follows on this line.
    pub fn line(&self, line: u32) {
        self.line_and_column(line, 0);
    }

    pub fn line_and_column(&self, line: u32, column: u32) {
        self.builder().line(self.source_file, line, column);
    }

    /// Adds any instruction that has a result to the current block.
    pub fn emit(&self, op: Op, result_type: Word, operands: Vec<Operand>) -> Word {
        let id = self.builder().id();
        let instruction = Instruction::new(op, Some(result_type), Some(id), operands);
        self.builder().insert_into_block(InsertPoint::End, instruction).unwrap();
        id
    }

    /// Adds any instruction that has a result to the part of the module before the functions.
    pub fn emit_global(&self, op: Op, result_type: Word, operands: Vec<Operand>) -> Word {
        let id = self.builder().id();
        let instruction = Instruction::new(op, Some(result_type), Some(id), operands);
        self.builder().insert_types_global_values(InsertPoint::End, instruction);
        id
    }

    pub fn uint(&self, value: u32) -> Word {
        self.builder().constant_bit32(self.uint_type, value)
    }

    /// An instruction that gives a `u32`.
    pub fn compute(&self, op: Op, operands: &[Word]) -> Word {
        self.emit(op, self.uint_type, id_operands(operands))
    }

    /// An instruction that gives a bool.
    pub fn test(&self, op: Op, operands: &[Word]) -> Word {
        self.emit(op, self.bool_type, id_operands(operands))
    }

    pub fn equals(&self, value: Word, constant: u32) -> Word {
        self.test(Op::IEqual, &[value, self.uint(constant)])
    }

    pub fn is_below(&self, value: Word, constant: u32) -> Word {
        self.test(Op::ULessThan, &[value, self.uint(constant)])
    }

    /// The operand that makes a wave operation one of the subgroup.
    pub fn subgroup_scope(&self) -> Word {
        self.uint(Scope::Subgroup as u32)
    }

    /// The ballot of a condition, which is a vector of four words.
    pub fn ballot(&self, condition: Word) -> Word {
        let mask_type = self.builder().type_vector(self.uint_type, 4);
        self.emit(Op::GroupNonUniformBallot, mask_type, id_operands(&[self.subgroup_scope(), condition]))
    }

    pub fn component(&self, vector: Word, index: u32) -> Word {
        self.emit(Op::CompositeExtract, self.uint_type, vec![Operand::IdRef(vector), Operand::LiteralBit32(index)])
    }

    /// The index of the thread in its workgroup.
    pub fn thread(&self) -> Word {
        self.built_in(BuiltIn::LocalInvocationIndex, self.uint_type)
    }

    /// The number of the wave in its workgroup.
    pub fn wave(&self) -> Word {
        self.built_in(BuiltIn::SubgroupId, self.uint_type)
    }

    /// The x coordinate of the workgroup.
    pub fn workgroup(&self) -> Word {
        let vector_type = self.builder().type_vector(self.uint_type, 3);
        self.component(self.built_in(BuiltIn::WorkgroupId, vector_type), 0)
    }

    /// Declares a built-in input, and loads it.
    pub fn built_in(&self, built_in: BuiltIn, value_type: Word) -> Word {
        let variable = self.global_variable(StorageClass::Input, value_type);
        self.builder().decorate(variable, Decoration::BuiltIn, [Operand::BuiltIn(built_in)]);
        self.builder().module_mut().entry_points[0].operands.push(Operand::IdRef(variable));
        self.emit(Op::Load, value_type, id_operands(&[variable]))
    }
}

/// Variables and memory.
impl TestModule {
    pub fn global_variable(&self, class: StorageClass, value_type: Word) -> Word {
        let pointer_type = self.builder().type_pointer(None, class, value_type);
        self.emit_global(Op::Variable, pointer_type, vec![Operand::StorageClass(class)])
    }

    /// Declares a storage buffer that is one runtime array. The buffers of a module are bound to 0, 1, 2 and so on.
    pub fn buffer(&self, name: &str) -> Array {
        let mut builder = self.builder();
        let is_binding = |annotation: &&Instruction| annotation.operands.contains(&Decoration::Binding.into());
        let binding = builder.module_ref().annotations.iter().filter(is_binding).count() as u32;

        // Given an id, rspirv makes a new type. Otherwise the decorations would be repeated on an earlier one.
        let array_type = builder.id();
        builder.type_runtime_array_id(Some(array_type), self.uint_type);
        builder.decorate(array_type, Decoration::ArrayStride, [Operand::LiteralBit32(4)]);
        let block_type = builder.type_struct([array_type]);
        builder.decorate(block_type, Decoration::Block, []);
        builder.member_decorate(block_type, 0, Decoration::Offset, [Operand::LiteralBit32(0)]);
        drop(builder);

        let buffer = self.named_array(name, StorageClass::StorageBuffer, block_type);
        self.builder().decorate(buffer.variable, Decoration::DescriptorSet, [Operand::LiteralBit32(0)]);
        self.builder().decorate(buffer.variable, Decoration::Binding, [Operand::LiteralBit32(binding)]);
        buffer
    }

    /// Declares an array in shared memory.
    pub fn shared(&self, name: &str, len: u32) -> Array {
        let len = self.uint(len);
        let array_type = self.builder().type_array(self.uint_type, len);
        self.named_array(name, StorageClass::Workgroup, array_type)
    }

    fn named_array(&self, name: &str, class: StorageClass, value_type: Word) -> Array {
        let variable = self.global_variable(class, value_type);
        self.builder().name(variable, name);
        Array { variable, class }
    }

    /// Declares an uninitialized local of the current function, and returns the pointer to it.
    pub fn local(&self, name: &str) -> Word {
        let mut builder = self.builder();
        let pointer_type = builder.type_pointer(None, StorageClass::Function, self.uint_type);
        let id = builder.id();
        builder.name(id, name);

        let variable =
            Instruction::new(Op::Variable, Some(pointer_type), Some(id), vec![StorageClass::Function.into()]);
        let function = builder.module_mut().functions.last_mut().unwrap();
        function.blocks[0].instructions.insert(0, variable);
        id
    }

    /// The pointer to an element.
    pub fn element(&self, array: Array, index: Word) -> Word {
        let pointer_type = self.builder().type_pointer(None, array.class, self.uint_type);
        let mut chain = vec![array.variable];
        if array.class == StorageClass::StorageBuffer {
            chain.push(self.uint(0));
        }
        chain.push(index);
        self.emit(Op::AccessChain, pointer_type, id_operands(&chain))
    }

    pub fn load(&self, pointer: Word) -> Word {
        self.compute(Op::Load, &[pointer])
    }

    pub fn store(&self, pointer: Word, value: Word) {
        self.builder().store(pointer, value, None, []).unwrap();
    }

    /// A relaxed atomic of device scope, which gives the old value. `inputs` are the operands after the semantics.
    pub fn atomic(&self, op: Op, pointer: Word, inputs: &[Word]) -> Word {
        let mut operands = vec![pointer, self.uint(Scope::Device as u32), self.uint(MemorySemantics::empty().bits())];
        operands.extend(inputs);
        self.compute(op, &operands)
    }

    /// A workgroup barrier that orders shared memory.
    pub fn barrier(&self) {
        let workgroup = self.uint(Scope::Workgroup as u32);
        let semantics = self.uint((MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY).bits());
        self.builder().control_barrier(workgroup, workgroup, semantics).unwrap();
    }
}

/// Control flow.
impl TestModule {
    pub fn new_id(&self) -> Word {
        self.builder().id()
    }

    pub fn begin_block(&self, label: Word) {
        self.builder().begin_block(Some(label)).unwrap();
    }

    /// Ends the current block with a jump, unless it has ended already.
    pub fn jump(&self, label: Word) {
        let mut builder = self.builder();
        if builder.selected_block().is_some() {
            builder.branch(label).unwrap();
        }
    }

    pub fn return_now(&self) {
        self.builder().ret().unwrap();
    }

    pub fn if_then(&self, condition: Word, then: impl FnOnce()) {
        self.if_else(condition, then, || {});
    }

    pub fn if_else(&self, condition: Word, then: impl FnOnce(), otherwise: impl FnOnce()) {
        let then_label = self.new_id();
        let else_label = self.new_id();
        let merge = self.new_id();
        self.builder().selection_merge(merge, SelectionControl::NONE).unwrap();
        self.builder().branch_conditional(condition, then_label, else_label, []).unwrap();

        self.begin_block(then_label);
        then();
        self.jump(merge);
        self.begin_block(else_label);
        otherwise();
        self.jump(merge);
        self.begin_block(merge);
    }

    pub fn while_loop(&self, condition: impl FnOnce() -> Word, body: impl FnOnce(LoopLabels)) {
        let header = self.new_id();
        let body_label = self.new_id();
        let labels = LoopLabels { merge: self.new_id(), continue_target: self.new_id() };
        self.jump(header);

        self.begin_block(header);
        let condition = condition();
        self.builder().loop_merge(labels.merge, labels.continue_target, LoopControl::NONE, []).unwrap();
        self.builder().branch_conditional(condition, body_label, labels.merge, []).unwrap();

        self.begin_block(body_label);
        body(labels);
        self.jump(labels.continue_target);
        self.begin_block(labels.continue_target);
        self.jump(header);
        self.begin_block(labels.merge);
    }

    /// A loop that runs `count` times. Its body gets the number of the iteration, from 0.
    pub fn for_loop(&self, count: Word, body: impl FnOnce(Word, LoopLabels)) {
        let counter = self.local("i");
        self.store(counter, self.uint(0));
        self.while_loop(
            || self.test(Op::ULessThan, &[self.load(counter), count]),
            |labels| {
                let iteration = self.load(counter);
                self.store(counter, self.compute(Op::IAdd, &[iteration, self.uint(1)]));
                body(iteration, labels);
            },
        );
    }

    /// Calls a function that has no parameters and no result. It may be defined later.
    pub fn call(&self, function: Word) {
        let void = self.builder().type_void();
        self.emit(Op::FunctionCall, void, id_operands(&[function]));
    }

    /// Ends the current function. The code that follows is the body of the function `id`.
    pub fn next_function(&self, id: Word, name: &str) {
        self.end_function();
        self.builder().name(id, name);
        self.begin_function(id);
    }

    fn begin_function(&self, id: Word) {
        let void = self.builder().type_void();
        let function_type = self.builder().type_function(void, []);
        self.builder().begin_function(void, Some(id), FunctionControl::NONE, function_type).unwrap();
        self.begin_block(self.new_id());
        self.line(1);
    }

    fn end_function(&self) {
        self.return_now();
        self.builder().end_function().unwrap();
    }
}

pub fn id_operands(ids: &[Word]) -> Vec<Operand> {
    ids.iter().copied().map(Operand::IdRef).collect()
}
