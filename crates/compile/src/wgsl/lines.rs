//! Moves each `OpLine` from the text that naga compiled to the file that the author wrote.

use std::collections::HashMap;

use rspirv::dr::{Builder, Instruction, Module, Operand};
use rspirv::spirv::{Op, Word};

use super::mapped::MappedText;
use super::offsets;

pub fn line_starts(text: &str) -> Vec<usize> {
    std::iter::once(0).chain(text.match_indices('\n').map(|(offset, _)| offset + 1)).collect()
}

/// One of the author's files, as the module knows it.
struct NamedFile {
    /// The `OpString` of its name.
    id: Word,
    line_starts: Vec<usize>,
}

/// `source` is the text that naga compiled.
pub fn in_authors_files(mut module: Module, source: &MappedText) -> Module {
    let mut functions = std::mem::take(&mut module.functions);
    let mut builder = Builder::new_from_module(module);
    let mut files: HashMap<String, NamedFile> = HashMap::new();
    let mut move_line = |instruction: &mut Instruction| {
        let Some(offset) = offsets::named_by(instruction) else { return };
        let Some(origin) = source.origin(&(offset..offset)) else {
            *instruction = Instruction::new(Op::NoLine, None, None, Vec::new());
            return;
        };
        let file = files.entry(origin.file.name.clone()).or_insert_with(|| NamedFile {
            id: builder.string(&origin.file.name),
            line_starts: line_starts(&origin.file.text),
        });
        let line = file.line_starts.partition_point(|&start| start <= origin.span.start);
        let column = origin.span.start - file.line_starts[line - 1] + 1;
        instruction.operands =
            vec![Operand::IdRef(file.id), Operand::LiteralBit32(line as u32), Operand::LiteralBit32(column as u32)];
    };
    for instruction in functions.iter_mut().flat_map(|function| function.all_inst_iter_mut()) {
        move_line(instruction);
    }

    let mut module = builder.module();
    module.functions = functions;
    module
}
