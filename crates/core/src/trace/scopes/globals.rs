//! The names by which source code reaches shared memory, buffers and uniforms.

use std::collections::HashSet;
use std::sync::Arc;

use crate::files::syntax::{LogicalLine, Token};
use crate::kernel::{DebugInfo, Space, Variable, VariableId};
use crate::values::layout::{Field, Layout};

/// The word after one of these is the name of a block, and not that of a variable.
const BLOCK_KEYWORDS: [&str; 4] = ["cbuffer", "tbuffer", "uniform", "buffer"];

/// A variable in memory, or a member of a block that the source names alone, as it does those of a `cbuffer`.
#[derive(Debug)]
pub struct Global {
    pub name: String,
    pub variable: VariableId,
    /// Its byte offset in the variable.
    pub offset: u32,
    pub layout: Arc<Layout>,
    /// It is a whole block, each of whose members is a global too.
    pub is_open_block: bool,
}

/// `sources` has the lines of each of the kernel's files.
pub fn globals(debug_info: &DebugInfo, sources: &[Vec<LogicalLine>]) -> Vec<Global> {
    let tokens: Vec<&Token> = sources.iter().flatten().flat_map(|line| &line.tokens).collect();
    let not_blocks = tokens.windows(2).filter(|pair| !BLOCK_KEYWORDS.contains(&pair[0].text));
    let used: HashSet<&str> = not_blocks.map(|pair| pair[1].text).collect();

    let mut globals = Vec::new();
    for (id, variable) in debug_info.variables().filter(|(_, variable)| variable.space != Space::Local) {
        let members = bare_members(variable, &tokens, &used);
        for Field { name, offset, layout } in members.iter().cloned() {
            globals.push(Global { name, variable: id, offset, layout, is_open_block: false });
        }
        let name = variable.name.clone();
        let is_open_block = !members.is_empty();
        globals.push(Global { name, variable: id, offset: 0, layout: variable.layout.clone(), is_open_block });
    }
    globals
}

/// The members of a block, if the source has no variable to select them from.
fn bare_members<'v>(variable: &'v Variable, tokens: &[&Token], used: &HashSet<&str>) -> &'v [Field] {
    let Layout::Struct { fields, .. } = &*variable.layout else { return &[] };
    let name = variable.name.as_str();
    let is_open = match fields.as_slice() {
        [only] if only.name.is_empty() => false,
        // A GLSL block without a variable goes by the name of its only member.
        [only] if only.name == name => {
            !tokens.windows(3).any(|three| three.iter().map(|token| token.text).eq([name, ".", name]))
        }
        _ => !used.contains(name),
    };
    if is_open && variable.space == Space::Buffer { fields } else { &[] }
}
