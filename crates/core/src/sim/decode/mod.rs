//! Turns a [`Kernel`] into a [`Program`]. What the simulator cannot run is refused here, before anything runs.
//!
//! Decoding gives each value its slots, and splits each instruction on vectors into instructions on scalars. `flow`
//! walks the blocks, `operations` takes each instruction, and the other files each know one family of computations.

mod arithmetic;
mod choice;
mod composite;
mod emit;
mod float;
mod flow;
mod geometry;
mod glsl;
mod inspections;
mod operations;
mod packing;
mod products;
mod row_functions;

use std::collections::HashMap;
use std::ops::Range;

use super::program::{Action, Input, InputSlot, Program, Register, Slot, Storage};
use crate::analysis::Tracking;
use crate::base::error::{Error, Result};
use crate::kernel::{Arithmetic, DebugInfo, FunctionId, Kernel, Location, Space, ValueId};
use crate::values::layout::Layout;
use crate::values::scalar::WORD_BYTES;

/// Each shared variable starts at a multiple of the size of the widest scalar.
const SHARED_ALIGNMENT: u32 = 8;
/// The most components of a vector, and the most rows or columns of a matrix.
const MAX_VECTOR_LEN: usize = 4;
/// The entry point comes first among a kernel's functions.
const ENTRY_POINT: FunctionId = FunctionId(0);

/// Decodes a kernel. An error points to the line of the instruction that caused it.
pub fn decode(kernel: &Kernel, tracking: Tracking) -> Result<Program> {
    let mut decoder = Decoder {
        kernel,
        program: Program { tracking, value_slots: vec![None; kernel.values.len()], ..allocate_variables(kernel) },
        constants: HashMap::new(),
        unmasked: HashMap::new(),
        operation: Arithmetic::Quantize,
        input_slots: HashMap::new(),
        location: Location::default(),
    };
    if let Err(error) = decoder.decode_function(ENTRY_POINT) {
        return Err(kernel.debug_info.place_error(error, decoder.location));
    }
    decoder.emit(Action::End);

    let program = decoder.program;
    log::debug!(
        "decoded `{}` into {} instructions on {} slots",
        kernel.debug_info.entry,
        program.instructions.len(),
        program.slot_count
    );
    Ok(program)
}

/// Starts a program that has no instructions yet, but a place for every variable.
///
/// The sizes saturate. A kernel that is too large is refused once its first instruction has been decoded.
fn allocate_variables(kernel: &Kernel) -> Program {
    let debug_info = &kernel.debug_info;
    let mut program = Program {
        shared_granule_log2: shared_granule_bytes(debug_info).ilog2(),
        recorded: vec![Vec::new(); debug_info.sites.len()],
        ..Program::default()
    };
    for (id, variable) in debug_info.variables() {
        match variable.space {
            Space::Shared if variable.owner(id) != id => {
                program.storage.push(program.storage[variable.owner(id).index()])
            }
            Space::Local => {
                program.storage.push(Storage::Local { first_slot: program.slot_count });
                if !kernel.shown_values.contains(&id) {
                    program.slot_count = program.slot_count.saturating_add(variable.layout.words());
                }
            }
            Space::Shared => {
                program.storage.push(Storage::Shared { base: program.shared_bytes });
                let size = (variable.layout.size() as u32).next_multiple_of(SHARED_ALIGNMENT);
                program.shared_bytes = program.shared_bytes.saturating_add(size);
            }
            Space::Buffer => program.storage.push(Storage::Buffer),
        }
    }
    program.local_slot_count = program.slot_count;
    program
}

/// The size of the smallest scalar in shared memory, but no more than a word.
fn shared_granule_bytes(debug_info: &DebugInfo) -> u32 {
    for bytes in [1, 2] {
        let mut shared = debug_info.variables.iter().filter(|variable| variable.space == Space::Shared);
        if shared.any(|variable| variable.layout.any_scalar(&|scalar| scalar.bytes() == bytes)) {
            return bytes;
        }
    }
    WORD_BYTES
}

/// The error for an instruction that no compiler would write. The reader does not check every type.
fn wrong_types() -> Error {
    Error::new("the SPIR-V is corrupt: an instruction's operands do not have the types that it needs")
}

/// The state of decoding one kernel.
struct Decoder<'k> {
    kernel: &'k Kernel,
    program: Program,
    /// The word in each slot that holds a constant.
    constants: HashMap<Slot, u32>,
    /// For each slot that holds `amount & 31`, the amount. DXC writes that for every shift.
    unmasked: HashMap<Slot, Register>,
    /// The computation that is being decoded, or else the last one.
    operation: Arithmetic,
    /// The first slot of each constant word, built-in variable and array length that has been used so far.
    input_slots: HashMap<Input, Slot>,
    /// The source line of what is being decoded.
    location: Location,
}

/// A value that an instruction reads.
struct Operand<'k> {
    layout: &'k Layout,
    /// The slot of each word.
    slots: Vec<Slot>,
    /// The same slots, grouped into scalars.
    scalars: Vec<Register>,
    /// The words of the value, if it is a constant.
    constant: Option<&'k [u32]>,
}

impl<'k> Decoder<'k> {
    /// Takes slots above all that are in use. So a result always lies above its inputs, and can be borrowed apart.
    fn new_slots(&mut self, count: u32) -> Range<Slot> {
        let first = self.program.slot_count;
        self.program.slot_count = first.saturating_add(count);
        first..self.program.slot_count
    }

    fn new_slot(&mut self) -> Slot {
        self.new_slots(1).start
    }

    /// The first of the slots that hold an input that is `words` long. All uses of one input share them.
    fn input_slot(&mut self, input: Input, words: u32) -> Slot {
        if let Some(&slot) = self.input_slots.get(&input) {
            return slot;
        }
        let slot = self.new_slots(words).start;
        self.program.inputs.push(InputSlot { slot, input });
        self.input_slots.insert(input, slot);
        if let Input::Constant(word) = input {
            self.constants.insert(slot, word);
        }
        slot
    }

    /// The slot of each word of a value.
    fn slots_of(&mut self, value: ValueId) -> Result<Vec<Slot>> {
        match &self.kernel.values[value].constant {
            Some(words) => Ok(words.iter().map(|&word| self.input_slot(Input::Constant(word), 1)).collect()),
            None => self.program.value_slots[value.index()].clone().ok_or_else(wrong_types),
        }
    }

    fn operand(&mut self, id: ValueId) -> Result<Operand<'k>> {
        let value = &self.kernel.values[id];
        let slots = self.slots_of(id)?;
        let scalars = group_into_scalars(&value.layout, &slots);
        Ok(Operand { layout: &value.layout, slots, scalars, constant: value.constant.as_deref() })
    }

    fn operands(&mut self, ids: &[ValueId]) -> Result<Vec<Operand<'k>>> {
        ids.iter().map(|&id| self.operand(id)).collect()
    }

    /// The register of a value that is one scalar.
    fn scalar_operand(&mut self, id: ValueId) -> Result<Register> {
        self.operand(id)?.scalars.first().copied().ok_or_else(wrong_types)
    }
}

/// The register of each scalar of a value that lies in `slots`.
fn group_into_scalars(layout: &Layout, slots: &[Slot]) -> Vec<Register> {
    let mut registers = Vec::new();
    let mut rest = slots;
    for placed in layout.fixed_scalars() {
        let Some(words) = rest.split_off(..placed.scalar.words() as usize) else { break };
        registers.push(Register { low: words[0], high: words[words.len() - 1], scalar: placed.scalar });
    }
    registers
}

/// The slots of some scalars, one after another.
fn slots_of_scalars(scalars: &[Register]) -> Vec<Slot> {
    scalars.iter().flat_map(|register| register.slots()).collect()
}

/// The scalars of all operands, one after another.
fn all_scalars(operands: &[Operand]) -> Vec<Register> {
    operands.iter().flat_map(|operand| operand.scalars.iter().copied()).collect()
}

/// The component at `index` of each operand. A scalar operand goes with every component, as in `vector * 2.0`.
fn components_at(operands: &[Operand], index: usize) -> Vec<Register> {
    operands.iter().map(|operand| operand.scalars[index.min(operand.scalars.len() - 1)]).collect()
}
