//! Gets the offset of each statement through naga's writer, in time that is linear in the text.
//!
//! For each `OpLine`, naga counts the line ends from the start of the text, which is quadratic in all. So it gets a
//! short blank text, and spans that lie within that. An offset is split into a page and a place in the page. A
//! statement's span gives its place, and an empty statement before it gives its page, wherever that changes:
//!
//! ```text
//! offset 9000 = 2 * 4096 + 808    becomes    OpLine at 4096 + 2,  OpLine at 808
//! ```

use naga::{Block, Span, Statement};
use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::Op;

use super::ir::{edit_functions, inner_blocks};

const PAGE_BYTES: u32 = 4096;

/// Replaces the spans of all statements, which are in a text of `length` bytes. Returns the text to give to naga.
pub fn split(module: &mut naga::Module, length: usize) -> String {
    edit_functions(module, |function, _module| {
        let no_expressions = naga::Range::from_index_range(0..0, &function.expressions);
        split_in_block(&mut function.body, &Statement::Emit(no_expressions));
    });
    " ".repeat(PAGE_BYTES as usize + length / PAGE_BYTES as usize + 1)
}

fn split_in_block(block: &mut Block, empty: &Statement) {
    let mut current_page = None;
    for (mut statement, span) in std::mem::take(block).span_into_iter() {
        let offset = span.to_range().map_or(0, |range| range.start as u32);
        let page = offset / PAGE_BYTES;
        if has_line(&statement) && current_page.replace(page) != Some(page) {
            block.push(empty.clone(), Span::new(PAGE_BYTES + page, PAGE_BYTES + page));
        }
        for inner in inner_blocks(&mut statement) {
            split_in_block(inner, empty);
            current_page = None;
        }
        block.push(statement, Span::new(offset % PAGE_BYTES, offset % PAGE_BYTES));
    }
}

/// Whether naga writes an `OpLine` for a statement.
fn has_line(statement: &Statement) -> bool {
    use Statement::{Block, Break, Continue, Kill, Return};
    !matches!(statement, Block(_) | Break | Continue | Kill | Return { .. })
}

/// Puts the offsets together again in what naga wrote, so that [`named_by`] gives them.
pub fn join(module: &mut Module) {
    let mut page = 0;
    for block in module.functions.iter_mut().flat_map(|function| &mut function.blocks) {
        block.instructions.retain_mut(|instruction| {
            let Some(place) = named_by(instruction) else { return true };
            if let Some(new_page) = (place as u32).checked_sub(PAGE_BYTES) {
                page = new_page;
                return false;
            }
            instruction.operands[2] = Operand::LiteralBit32(page * PAGE_BYTES + place as u32 + 1);
            true
        });
    }
}

/// The offset that an `OpLine` names. All of them are on one line, whose columns are bytes counted from 1.
pub fn named_by(instruction: &Instruction) -> Option<usize> {
    match instruction.operands[..] {
        [_, _, Operand::LiteralBit32(column @ 1..)] if instruction.class.opcode == Op::Line => {
            Some(column as usize - 1)
        }
        _ => None,
    }
}
