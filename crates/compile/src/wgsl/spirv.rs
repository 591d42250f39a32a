//! Rewrites of naga's SPIR-V that bring it back to what the author wrote.

use std::collections::HashSet;

use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Instruction, Operand};
use rspirv::spirv::{Op, Scope, StorageClass, Word};

use super::declarations::Marked;
use super::text::ELECT;
use lanescope_core::base::error::{Error, Result};
use lanescope_core::files::SourceFile;

pub fn as_written(words: &[u32], source: &SourceFile, marked: &Marked, uniforms: &[String]) -> Result<Vec<u32>> {
    let module =
        rspirv::dr::load_words(words).map_err(|cause| Error::new(format!("naga wrote unreadable SPIR-V: {cause}")))?;
    let mut builder = Builder::new_from_module(module);
    let uint = builder.type_int(32, 0);
    let wave_scope = builder.constant_bit32(uint, Scope::Subgroup as u32);
    let mut module = builder.module();

    let names =
        || module.debug_names.iter().filter_map(|name| Some((name.operands[0].id_ref_any()?, &name.operands[1])));
    let elect =
        names().find(|(_, name)| **name == Operand::LiteralString(ELECT.into())).map(|(id, _)| Operand::IdRef(id));
    let is_uniform = |name: &Operand| matches!(name, Operand::LiteralString(name) if uniforms.contains(name));
    let uniforms: HashSet<Word> = names().filter(|(_, name)| is_uniform(name)).map(|(id, _)| id).collect();
    let lines: Vec<&str> = marked.text.lines().collect();
    let last_line = source.text.lines().count();
    // The function that stands in for the built-in lies past the end of the author's text.
    let stand_in = |function: &&rspirv::dr::Function| {
        function.all_inst_iter().any(|i| line_and_column(i).is_some_and(|(line, _)| line > last_line))
    };
    let elect = elect.filter(|elect| {
        module.functions.iter().filter(stand_in).any(|function| function.def_id() == elect.id_ref_any())
    });

    let copies = name_copies(&mut module, &marked.marker);
    for global in &mut module.types_global_values {
        if global.class.opcode == Op::Variable && global.result_id.is_some_and(|id| uniforms.contains(&id)) {
            global.operands[0] = Operand::StorageClass(StorageClass::Uniform);
        }
    }
    for block in module.functions.iter_mut().flat_map(|function| &mut function.blocks) {
        // naga puts the code that it makes up at the very start of the file.
        block.instructions.retain(|instruction| line_and_column(instruction) != Some((1, 1)));
        let mut here = "";
        for instruction in &mut block.instructions {
            if let Some((line, column)) = line_and_column(instruction) {
                here = lines.get(line - 1).and_then(|line| line.get(column - 1..)).unwrap_or_default();
            }
            let renamed =
                |op: Op, operands| Instruction::new(op, instruction.result_type, instruction.result_id, operands);
            match instruction.class.opcode {
                Op::FunctionCall if instruction.operands.first() == elect.as_ref() => {
                    *instruction = renamed(Op::GroupNonUniformElect, vec![Operand::IdScope(wave_scope)]);
                }
                Op::GroupNonUniformShuffle if here.starts_with("subgroupBroadcast") => {
                    *instruction = renamed(Op::GroupNonUniformBroadcast, instruction.operands.clone());
                }
                // Nothing reads a copy, so it needs no first value.
                Op::Variable if instruction.result_id.is_some_and(|id| copies.contains(&id)) => {
                    instruction.operands.truncate(1)
                }
                _ => {}
            }
        }
    }
    Ok(module.assemble())
}

/// Gives the variables that copy a `let` or a parameter the author's names, and returns their ids.
fn name_copies(module: &mut rspirv::dr::Module, marker: &str) -> HashSet<Word> {
    let mut copies = HashSet::new();
    for instruction in &mut module.debug_names {
        if let [Operand::IdRef(id), Operand::LiteralString(name)] = &mut instruction.operands[..]
            && let Some(own) = name.strip_prefix(marker)
        {
            *name = own.into();
            copies.insert(*id);
        }
    }
    copies
}

fn line_and_column(instruction: &Instruction) -> Option<(usize, usize)> {
    match (instruction.class.opcode, instruction.operands.as_slice()) {
        (Op::Line, &[_, Operand::LiteralBit32(line @ 1..), Operand::LiteralBit32(column @ 1..)]) => {
            Some((line as usize, column as usize))
        }
        _ => None,
    }
}
