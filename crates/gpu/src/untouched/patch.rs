//! The two changes to a user's SPIR-V that stand for what wgpu cannot pass beside it.

use std::collections::HashMap;

use rspirv::spirv::{Decoration, Op, Word};

use lanescope_core::kernel::{Descriptor, HEADER_WORDS};
use lanescope_core::values::scalar::{Number, ScalarKind};

/// The module with new places for some variables, and with values as the defaults of specialization constants.
/// Every instruction keeps its length. The reader has checked that they are whole.
pub fn patched(words: &[u32], renumbered: &HashMap<Word, Descriptor>, values: &[(u32, Number)]) -> Vec<u32> {
    let mut words = words.to_vec();
    let mut specialized: HashMap<Word, Number> = HashMap::new();
    let mut rest = &mut words[HEADER_WORDS..];
    while let Some(&first) = rest.first()
        && let Some([head, operands @ ..]) = rest.split_off_mut(..(first >> 16) as usize)
    {
        match (Op::from_u32(first & 0xffff), operands) {
            (Some(Op::Decorate), [target, decoration, number]) => {
                match (Decoration::from_u32(*decoration), renumbered.get(target)) {
                    (Some(Decoration::DescriptorSet), Some(place)) => *number = place.set,
                    (Some(Decoration::Binding), Some(place)) => *number = place.binding,
                    (Some(Decoration::SpecId), _) => {
                        let given = values.iter().find(|(id, _)| id == number);
                        specialized.extend(given.map(|(_, value)| (*target, *value)));
                    }
                    _ => {}
                }
            }
            (Some(Op::SpecConstantTrue | Op::SpecConstantFalse), [_, id]) => {
                if let Some(value) = specialized.get(id) {
                    let op = if value.bits == 0 { Op::SpecConstantFalse } else { Op::SpecConstantTrue };
                    *head = first & !0xffff | op as u32;
                }
            }
            (Some(Op::SpecConstant), [_, id, literal @ ..]) => {
                if let Some(value) = specialized.get(id) {
                    // A narrow signed constant fills its word with its sign.
                    let signed = value.scalar.kind == ScalarKind::Int;
                    let bits = if signed { value.to_integer() as u64 } else { value.bits };
                    for (word, half) in literal.iter_mut().zip([bits as u32, (bits >> 32) as u32]) {
                        *word = half;
                    }
                }
            }
            _ => {}
        }
    }
    words
}
