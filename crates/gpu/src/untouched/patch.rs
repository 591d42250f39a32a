//! Writes binding numbers and the values of specialization constants into the user's SPIR-V.
//!
//! Every instruction keeps its place and its length, and no other word changes.

use std::collections::HashMap;

use lanescope_core::kernel::{Descriptor, HEADER_WORDS, SpecConstant};
use lanescope_core::values::scalar::Number;
use rspirv::spirv::{Decoration, Op, Word};

use crate::literal::literal_words;

/// The first word of an instruction has the opcode in its low half, and the number of words in its high half.
const OPCODE_BITS: u32 = 16;
const OPCODE_MASK: u32 = (1 << OPCODE_BITS) - 1;

/// A copy of a module in which the variables with these ids have new descriptors, and the specialization constants
/// have these values as their defaults. The reader of the kernel has checked that the instructions are whole.
pub fn patched(module: &[u32], descriptors: &HashMap<Word, Descriptor>, constants: &[SpecConstant]) -> Vec<u32> {
    let mut patcher = Patcher { descriptors, constants, values: HashMap::new() };
    let mut module = module.to_vec();
    let mut rest = &mut module[HEADER_WORDS..];
    while let Some(&first_word) = rest.first()
        && let Some([first_word, operands @ ..]) = rest.split_off_mut(..(first_word >> OPCODE_BITS) as usize)
    {
        patcher.patch_instruction(first_word, operands);
    }
    module
}

struct Patcher<'a> {
    descriptors: &'a HashMap<Word, Descriptor>,
    constants: &'a [SpecConstant],
    /// The new values by result id. Decorations come before constants in a module, so one pass is enough.
    values: HashMap<Word, Number>,
}

impl Patcher<'_> {
    fn patch_instruction(&mut self, first_word: &mut u32, operands: &mut [u32]) {
        match (Op::from_u32(*first_word & OPCODE_MASK), operands) {
            (Some(Op::Decorate), [target, decoration, number]) => self.patch_decoration(*target, *decoration, number),
            (Some(Op::SpecConstantTrue | Op::SpecConstantFalse), [_type, id]) => {
                if let Some(value) = self.values.get(id) {
                    let op = if value.bits == 0 { Op::SpecConstantFalse } else { Op::SpecConstantTrue };
                    *first_word = (*first_word & !OPCODE_MASK) | op as u32;
                }
            }
            (Some(Op::SpecConstant), [_type, id, literal @ ..]) => {
                if let Some(&value) = self.values.get(id) {
                    for (word, new_word) in literal.iter_mut().zip(literal_words(value)) {
                        *word = new_word;
                    }
                }
            }
            _ => {}
        }
    }

    fn patch_decoration(&mut self, target: Word, decoration: u32, number: &mut u32) {
        match (Decoration::from_u32(decoration), self.descriptors.get(&target)) {
            (Some(Decoration::DescriptorSet), Some(descriptor)) => *number = descriptor.set,
            (Some(Decoration::Binding), Some(descriptor)) => *number = descriptor.binding,
            (Some(Decoration::SpecId), _) => {
                if let Some(constant) = self.constants.iter().find(|constant| constant.id == *number) {
                    self.values.insert(target, constant.value);
                }
            }
            _ => {}
        }
    }
}
