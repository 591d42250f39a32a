//! Gives the bytes of specialization constants the types that their module declares.
//!
//! This comes before the kernel is read, since a kernel may make no sense until its constants have their values.

use std::collections::HashMap;

use lanescope_core::values::scalar::{Number, Scalar, ScalarKind};
use lanescope_layer::journal::Constant;
use rspirv::binary::{Consumer, ParseAction, parse_bytes};
use rspirv::dr::{Instruction, ModuleHeader, Operand};
use rspirv::spirv::{Decoration, Op, Word};

pub struct TypedConstant {
    pub id: u32,
    pub value: Number,
}

/// A program may give values to ids that the module lacks. Those are dropped.
pub fn with_types(module: &[u8], constants: &[Constant]) -> Vec<TypedConstant> {
    let mut declarations = Declarations::default();
    // It stops at the first function. If the module is faulty, reading its kernel says how.
    let _ = parse_bytes(module, &mut declarations);

    let mut typed = Vec::new();
    for Constant { id, bytes } in constants {
        let Some(&scalar) = declarations.by_spec_id.get(id) else { continue };
        let mut bits = bytes.iter().rev().fold(0, |high: u64, &low| high << u8::BITS | u64::from(low));
        if scalar.kind == ScalarKind::Bool {
            bits = u64::from(bits != 0);
        }
        typed.push(TypedConstant { id: *id, value: scalar.with_bits(bits) });
    }
    typed
}

#[derive(Default)]
struct Declarations {
    spec_ids: HashMap<Word, u32>,
    types: HashMap<Word, Scalar>,
    by_spec_id: HashMap<u32, Scalar>,
}

impl Consumer for Declarations {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, _: ModuleHeader) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        use Operand::LiteralBit32;
        let id = instruction.result_id.unwrap_or_default();
        match (instruction.class.opcode, instruction.operands.as_slice()) {
            (
                Op::Decorate,
                &[Operand::IdRef(target), Operand::Decoration(Decoration::SpecId), LiteralBit32(spec_id)],
            ) => {
                self.spec_ids.insert(target, spec_id);
            }
            (Op::TypeBool, _) => _ = self.types.insert(id, Scalar::BOOL),
            (Op::TypeInt, &[LiteralBit32(bits), LiteralBit32(signedness)]) => {
                let kind = if signedness == 0 { ScalarKind::Uint } else { ScalarKind::Int };
                self.types.insert(id, Scalar { kind, bits: bits as u8 });
            }
            (Op::TypeFloat, &[LiteralBit32(bits)]) => {
                self.types.insert(id, Scalar { kind: ScalarKind::Float, bits: bits as u8 });
            }
            (Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse, _) => {
                if let Some(&spec_id) = self.spec_ids.get(&id)
                    && let Some(&scalar) = instruction.result_type.and_then(|type_id| self.types.get(&type_id))
                {
                    self.by_spec_id.entry(spec_id).or_insert(scalar);
                }
            }
            (Op::Function, _) => return ParseAction::Stop,
            _ => {}
        }
        ParseAction::Continue
    }
}
