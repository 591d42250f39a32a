//! What a recorded module still says about its source. Compilers and optimizers may have removed any of it.

use std::collections::{HashMap, HashSet};

use lanescope_core::kernel::{ConstantValue, Kernel, Original};
use lanescope_core::values::scalar::{Scalar, ScalarKind};
use rspirv::dr::{Module, Operand};
use rspirv::spirv::{Op, Word};

/// A shorter line, such as a closing brace, is in any source.
const MIN_TELLING_CHARACTERS: usize = 8;

#[derive(Default)]
pub struct ModuleFacts {
    pub has_names: bool,
    /// Its strings that are on one line, among which are the paths of its files.
    paths: Vec<String>,
    /// The lines of the source that it carries.
    lines: HashSet<String>,
    /// Its scalar constants that have names. wgpu makes these of a pipeline's overrides.
    pub named_constants: Vec<ConstantValue>,
}

/// How much of a file is in the source that a module carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Unlike,
    /// The module carries no source.
    Unknown,
    /// At least half of the file's lines are there.
    Similar,
    Same,
}

fn telling_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| line.len() >= MIN_TELLING_CHARACTERS)
}

impl ModuleFacts {
    pub fn of(kernel: &Kernel) -> Self {
        let mut facts = Self::default();
        // A listing has the name of its module.
        for file in kernel.source_files().filter(|file| !file.name.ends_with(".spv")) {
            facts.paths.push(file.name.clone());
            facts.lines.extend(telling_lines(&file.text).map(String::from));
        }
        facts.has_names = !facts.lines.is_empty();

        let Original::SpirV(original) = &kernel.original else { return facts };
        match rspirv::dr::load_words(&original.words) {
            Ok(module) => facts.add_debug_instructions(&module),
            Err(cause) => log::debug!("the names of `{}` cannot be read: {cause}", original.entry),
        }
        facts
    }

    fn add_debug_instructions(&mut self, module: &Module) {
        for instruction in &module.debug_string_source {
            if let (Op::String, [Operand::LiteralString(text)]) = (instruction.class.opcode, &instruction.operands[..])
                && !text.contains('\n')
            {
                self.paths.push(text.clone());
            }
        }

        // Constants with one value are one instruction, which has all their names.
        let mut names: HashMap<Word, Vec<&str>> = HashMap::new();
        for instruction in &module.debug_names {
            if let [Operand::IdRef(id), Operand::LiteralString(name)] = &instruction.operands[..] {
                names.entry(*id).or_default().push(name);
            }
        }
        self.has_names |= !names.is_empty();

        let mut types: HashMap<Word, Scalar> = HashMap::new();
        for instruction in &module.types_global_values {
            let Some(id) = instruction.result_id else { continue };
            let bits = match (instruction.class.opcode, &instruction.operands[..]) {
                (Op::ConstantTrue, _) => 1,
                (Op::ConstantFalse, _) => 0,
                (Op::Constant, &[Operand::LiteralBit32(bits)]) => bits.into(),
                (op, operands) => {
                    types.extend(scalar_type(op, operands).map(|scalar| (id, scalar)));
                    continue;
                }
            };
            let Some(scalar) = instruction.result_type.and_then(|type_id| types.get(&type_id)) else { continue };
            for &name in names.get(&id).into_iter().flatten() {
                self.named_constants.push(ConstantValue { key: name.into(), text: scalar.with_bits(bits).to_string() });
            }
        }
    }

    pub fn names_file(&self, name: &str) -> bool {
        self.paths.iter().any(|path| path.rsplit(['/', '\\']).next() == Some(name))
    }

    pub fn likeness_to(&self, text: &str) -> Likeness {
        if self.lines.is_empty() {
            return Likeness::Unknown;
        }
        let total = telling_lines(text).count();
        match telling_lines(text).filter(|&line| self.lines.contains(line)).count() {
            found if found == total => Likeness::Same,
            found if 2 * found >= total => Likeness::Similar,
            _ => Likeness::Unlike,
        }
    }
}

/// The type that an instruction declares, if that is a scalar.
fn scalar_type(op: Op, operands: &[Operand]) -> Option<Scalar> {
    let (kind, bits) = match (op, operands) {
        (Op::TypeBool, _) => return Some(Scalar::BOOL),
        (Op::TypeInt, &[Operand::LiteralBit32(bits), Operand::LiteralBit32(0)]) => (ScalarKind::Uint, bits),
        (Op::TypeInt, &[Operand::LiteralBit32(bits), _]) => (ScalarKind::Int, bits),
        (Op::TypeFloat, &[Operand::LiteralBit32(bits)]) => (ScalarKind::Float, bits),
        _ => return None,
    };
    matches!(bits, 8 | 16 | 32 | 64).then_some(Scalar { kind, bits: bits as u8 })
}
