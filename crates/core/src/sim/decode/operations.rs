//! Decodes one instruction of a kernel. Computations are handed on to the file of their family.

use std::ops::Range;

use rspirv::spirv::BuiltIn;

use super::{Decoder, group_into_scalars, wrong_types};
use crate::base::error::{Result, bail};
use crate::kernel::{
    self, Arithmetic, AtomicOp, FunctionId, MatrixProduct, Operation, Place, SiteId, ValueId, VariableId, WaveOp,
};
use crate::sim::program::{
    Action, AtomicAction, Direction, Input, MemoryAction, MovedScalar, Register, Slot, SlotCopy, Storage, WaveAction,
};
use crate::values::lanes::MAX_LANES;
use crate::values::layout::Layout;

/// This many words keep the registers of one workgroup within about a gibibyte.
const MAX_WORDS_PER_WORKGROUP: u64 = 1 << 28;

impl Decoder<'_> {
    pub(super) fn decode_instruction(&mut self, instruction: &kernel::Instruction) -> Result<()> {
        self.location = instruction.at;

        let void = Layout::Struct { name: String::new(), fields: Vec::new() };
        let result_layout = instruction.result.map_or(&void, |result| &self.kernel.values[result].layout);
        let slots = self.decode_operation(instruction, result_layout)?;
        if let Some(result) = instruction.result {
            if slots.len() != result_layout.words() as usize {
                return Err(wrong_types());
            }
            self.program.value_slots[result.index()] = Some(slots);
            if let Some(&given) = self.kernel.unquantized.get(&result) {
                self.inspect_quantization(given, result)?;
            }
        }

        self.check_size()?;
        if let Some(site) = instruction.site {
            self.attach_site(site)?;
        }
        Ok(())
    }

    /// Refuses a program whose workgroups would take too much memory, at the largest wave size.
    fn check_size(&self) -> Result<()> {
        let lanes = u64::from(self.kernel.debug_info.threads()).next_multiple_of(MAX_LANES as u64);
        let register_words = u64::from(self.program.slot_count) * lanes;
        if register_words + u64::from(self.program.shared_bytes) > MAX_WORDS_PER_WORKGROUP {
            bail!(Limit, "the variables of one workgroup take more than the simulator's limit of 1 GiB");
        }
        Ok(())
    }

    /// Makes the last instruction a step. A kernel's instruction that has a site always decodes to just one.
    fn attach_site(&mut self, site: SiteId) -> Result<()> {
        let mut recorded = Vec::new();
        for &value in &self.kernel.site_values[site.index()] {
            recorded.extend(self.slots_of(value)?);
        }
        self.program.recorded[site.index()] = recorded;

        if let Some(last) = self.program.instructions.last_mut() {
            last.site = Some(site);
        }
        Ok(())
    }

    /// Returns the slots of the result, which has the type `result`.
    fn decode_operation(&mut self, instruction: &kernel::Instruction, result: &Layout) -> Result<Vec<Slot>> {
        match &instruction.operation {
            Operation::Compute { op, arguments, literals } => {
                self.operation = Arithmetic::Core(*op);
                self.decode_computation(*op, arguments, literals, result)
            }
            Operation::Glsl(function, arguments) => {
                self.operation = Arithmetic::Glsl(*function);
                self.decode_glsl(*function, arguments, result)
            }
            Operation::BuiltIn(built_in) => Ok(self.decode_built_in(*built_in, result)),
            Operation::Length(variable) => Ok(vec![self.input_slot(Input::ArrayLength(*variable), 1)]),
            Operation::Call(callee, arguments) => self.inline_call(*callee, arguments, instruction.result, result),
            Operation::Undefined => {
                let slots = self.new_slots(result.words());
                self.emit(Action::Undefined(slots.clone()));
                Ok(slots.collect())
            }
            Operation::Declare(variable) => {
                let slots = self.slots_of_local(*variable)?;
                self.emit(Action::Declare(slots));
                Ok(Vec::new())
            }
            Operation::Load(place) => self.decode_load(place, result),
            Operation::Store(place, value) => {
                self.decode_store(place, *value)?;
                Ok(Vec::new())
            }
            Operation::Atomic { atomic, place, operand, comparator } => {
                self.decode_atomic(atomic.op, place, *operand, *comparator)
            }
            Operation::Sample(sample) => self.slots_of(sample.computed),
            Operation::Wave { op, operand, argument } => self.decode_wave_operation(*op, *operand, *argument, result),
            Operation::Barrier(barrier) => {
                self.emit(Action::Barrier(*barrier));
                Ok(Vec::new())
            }
            Operation::Mark | Operation::Show(..) => {
                self.emit(Action::Nothing);
                Ok(Vec::new())
            }
        }
    }

    fn decode_built_in(&mut self, built_in: BuiltIn, layout: &Layout) -> Vec<Slot> {
        let first = self.input_slot(Input::BuiltIn(built_in), layout.words());
        match built_in {
            BuiltIn::WorkgroupId => self.program.workgroup_id_slot = Some(first),
            BuiltIn::GlobalInvocationId => self.program.global_id_slot = Some(first),
            _ => {}
        }
        (first..first + layout.words()).collect()
    }

    /// Decodes the body of a function in place of its call. Its parameters share the slots of the arguments.
    fn inline_call(
        &mut self,
        callee: FunctionId,
        arguments: &[ValueId],
        result: Option<ValueId>,
        result_layout: &Layout,
    ) -> Result<Vec<Slot>> {
        for (parameter, &argument) in self.kernel.functions[callee].parameters.iter().zip(arguments) {
            self.program.value_slots[parameter.index()] = Some(self.slots_of(argument)?);
        }

        // Each return in the body copies to these slots, so they must be known before it is decoded.
        let slots: Vec<Slot> = self.new_slots(result_layout.words()).collect();
        if let Some(result) = result {
            self.program.value_slots[result.index()] = Some(slots.clone());
        }
        self.decode_function(callee)?;
        Ok(slots)
    }

    /// The slots of a variable that must be a local.
    pub(super) fn slots_of_local(&self, variable: VariableId) -> Result<Range<Slot>> {
        let Storage::Local { first_slot } = self.program.storage[variable.index()] else { return Err(wrong_types()) };
        let words = self.kernel.debug_info.variables[variable].layout.words();
        Ok(first_slot..first_slot.saturating_add(words))
    }

    fn decode_load(&mut self, place: &Place, layout: &Layout) -> Result<Vec<Slot>> {
        let slots: Vec<Slot> = self.new_slots(layout.words()).collect();
        let action = self.memory_action(place, &group_into_scalars(layout, &slots))?;
        match as_plain_copies(&action, Direction::Load) {
            Some(copies) => self.emit(Action::LoadLocal { copies, variable: place.access.variable }),
            None => self.emit(Action::Load(Box::new(action))),
        }
        Ok(slots)
    }

    fn decode_store(&mut self, place: &Place, value: ValueId) -> Result<()> {
        let value = self.operand(value)?;
        let action = self.memory_action(place, &value.scalars)?;
        match as_plain_copies(&action, Direction::Store) {
            Some(copies) => self.emit(Action::Copy(copies)),
            None => self.emit(Action::Store(Box::new(action))),
        }
        Ok(())
    }

    /// Returns the slots of the old value. Even an atomic store gets some, so that all atomics run alike.
    fn decode_atomic(
        &mut self,
        op: AtomicOp,
        place: &Place,
        operand: Option<ValueId>,
        comparator: Option<ValueId>,
    ) -> Result<Vec<Slot>> {
        let operand = operand.map(|value| self.scalar_operand(value)).transpose()?;
        let comparator = comparator.map(|value| self.scalar_operand(value)).transpose()?;

        let layout = &place.access.layout;
        let old_value: Vec<Slot> = self.new_slots(layout.words()).collect();
        let memory = self.memory_action(place, &group_into_scalars(layout, &old_value))?;
        self.emit(Action::Atomic(Box::new(AtomicAction { op, memory, operand, comparator })));
        Ok(old_value)
    }

    fn decode_wave_operation(
        &mut self,
        op: WaveOp,
        operand: Option<ValueId>,
        argument: Option<ValueId>,
        result_layout: &Layout,
    ) -> Result<Vec<Slot>> {
        let product = operand.and_then(|value| MatrixProduct::of(&self.kernel.values[value].layout, result_layout));
        let operand = match operand {
            Some(value) => self.operand(value)?.scalars,
            None => Vec::new(),
        };
        let argument = match argument {
            Some(value) => self.slots_of(value)?,
            None => Vec::new(),
        };

        let slots: Vec<Slot> = self.new_slots(result_layout.words()).collect();
        let result = group_into_scalars(result_layout, &slots);
        self.emit(Action::Wave(Box::new(WaveAction { op, operand, argument, result, product })));
        Ok(slots)
    }

    /// Pairs each scalar of a place in memory with one of the `registers` of a value.
    fn memory_action(&mut self, place: &Place, registers: &[Register]) -> Result<MemoryAction> {
        let access = place.access.clone();

        let mut indices = Vec::new();
        for &index in &place.indices {
            indices.push(self.scalar_operand(index)?.low);
        }

        let mut scalars = Vec::new();
        for (placed, &register) in access.layout.fixed_scalars().iter().zip(registers) {
            scalars.push(MovedScalar { offset: placed.offset, register });
        }
        Ok(MemoryAction { storage: self.program.storage[access.variable.index()], access, indices, scalars })
    }
}

/// An access as copies between slots. That is all it takes if the variable is a local, and no index varies.
fn as_plain_copies(action: &MemoryAction, direction: Direction) -> Option<Vec<SlotCopy>> {
    let Storage::Local { first_slot } = action.storage else { return None };
    if !action.indices.is_empty() {
        return None;
    }
    let offset = action.access.offset;
    Some(action.scalars.iter().flat_map(|scalar| scalar.local_copies(direction, first_slot, offset)).collect())
}
