//! Completes the debug information of a module that naga wrote for wgpu, which embeds its WGSL.
//!
//! naga gives a line to most statements, and names to functions and variables. The rest is read from the WGSL:
//!
//! - [`placement`] finds the statement of the code that naga puts on line 1, of each `return`, and of [`strays`].
//! - [`names`] gives steps to each `let`, to the parameters of the entry point, and to each `var` where it is declared.
//! - [`loop_bounds`] hides the counter that naga adds to each loop.
//!
//! None of this changes what the kernel computes, and a device still runs the module as it was.

mod loop_bounds;
mod names;
mod placement;
mod statements;
mod strays;

use std::collections::HashMap;

use lanescope_core::kernel::{Kernel, LanguageRules, SharedSize, Space, Standard};
use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Function, Instruction, Module, Operand};
use rspirv::spirv::{Op, SourceLanguage, Word};

use self::placement::Placement;
use self::statements::Source;
use self::strays::Strays;
use crate::front_end::Semantics;

/// The module zeroes its own memory, and packs floats as SPIR-V does. In the rest it relies on what WGSL promises.
pub const SEMANTICS: Semantics = Semantics {
    rules: LanguageRules {
        zeroed_memory: false,
        shifts_wrap: true,
        whole_vector_writes: true,
        packs_round_up: false,
        standard: Standard::Wgsl,
    },
    repeats_initializers: true,
};

/// The number of naga in the registry of SPIR-V generators. naga leaves it in the low half of the header's word.
const NAGA: u32 = 28;
const GENERATOR_WORD: usize = 2;

/// Where an instruction is in its function.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Position {
    block: usize,
    index: usize,
}

/// The module while it is being completed.
struct Editor<'s> {
    source: &'s Source<'s>,
    /// It holds the module without its functions.
    builder: Builder,
    /// The `OpString` of the file's name.
    file: Word,
    names: HashMap<Word, String>,
    /// The opcode that declares each type.
    type_ops: HashMap<Word, Op>,
    /// The stray runs of each function, by its name.
    strays: HashMap<String, Strays>,
    /// What goes before the instructions of the present function.
    insertions: HashMap<Position, Vec<Instruction>>,
}

/// The completed module, or `None` if it is not one of naga's with its source.
pub fn complete(words: &[u32]) -> Option<Vec<u32>> {
    let generator = *words.get(GENERATOR_WORD)?;
    if generator != NAGA && generator >> 16 != NAGA {
        return None;
    }
    let mut module = rspirv::dr::load_words(words).ok()?;
    let (file, text) = embedded_wgsl(&module)?;
    let mut functions = std::mem::take(&mut module.functions);

    let mut names = HashMap::new();
    for instruction in &module.debug_names {
        if let [Operand::IdRef(id), Operand::LiteralString(name)] = &instruction.operands[..] {
            names.insert(*id, name.clone());
        }
    }
    let types = module.types_global_values.iter();
    let type_ops = types.filter_map(|declared| Some((declared.result_id?, declared.class.opcode))).collect();

    // The ids that are added must be above all that are in use, whatever the header says.
    let instructions = module.all_inst_iter().chain(functions.iter().flat_map(Function::all_inst_iter));
    let last_id = instructions.filter_map(|instruction| instruction.result_id).max()?;
    if last_id > u32::MAX / 2 {
        return None;
    }
    module.header.as_mut()?.bound = last_id + 1;

    let source = Source::new(&text);
    let strays = strays::find(&text, &source);
    let builder = Builder::new_from_module(module);
    let mut editor = Editor { source: &source, builder, file, names, type_ops, strays, insertions: HashMap::new() };
    for function in &mut functions {
        editor.complete_function(function);
    }
    let mut module = editor.builder.module();
    module.functions = functions;
    Some(module.assemble())
}

/// The name to show for the embedded source. wgpu gives it the label of the shader, which many shaders may share.
pub fn file_name(label: &str, module_name: &str) -> String {
    if label.ends_with(".wgsl") { label.into() } else { format!("{module_name}.wgsl") }
}

/// The sizes of the kernel's shared variables. The module does not have the padding that WGSL gives them.
pub fn shared_sizes(kernel: &Kernel) -> Vec<SharedSize> {
    let shared = kernel.debug_info.variables.iter().filter(|variable| variable.space == Space::Shared);
    shared.map(|variable| SharedSize { name: variable.name.clone(), bytes: variable.layout.size() }).collect()
}

/// The id of the file's name, and its text.
fn embedded_wgsl(module: &Module) -> Option<(Word, String)> {
    let mut found: Option<(Word, String)> = None;
    for instruction in &module.debug_string_source {
        match (instruction.class.opcode, &instruction.operands[..], &mut found) {
            (Op::Source, [language, _, Operand::IdRef(file), Operand::LiteralString(text)], None)
                if *language == Operand::SourceLanguage(SourceLanguage::WGSL) =>
            {
                found = Some((*file, text.clone()));
            }
            (Op::SourceContinued, [Operand::LiteralString(more)], Some((_, text))) => text.push_str(more),
            _ => {}
        }
    }
    found
}

impl Editor<'_> {
    /// A function that the source does not declare is a helper of naga's, such as `naga_div`, and stays without lines.
    fn complete_function(&mut self, function: &mut Function) {
        let Some(name) = function.def_id().and_then(|id| self.names.get(&id)) else { return };
        let Some(statements) = self.source.function(name) else { return };
        let strays = self.strays.remove(name).unwrap_or_default();
        let header = &self.source.statements[statements.start];
        let start = Position { block: 0, index: 0 };
        self.insert(start, self.line(header.function_name().map_or(header.start(), |name| name.span.start)));

        let placement = Placement::of(function, self.source, statements.clone(), &self.names, strays);
        self.name_parameters(function, header);
        self.place_zeroing(function, &placement);
        self.name_lets(function, &placement);
        let undeclared = self.repeat_initializers(function, &placement, statements);
        self.hide_loop_bounds(function, &undeclared);

        for run in &placement.runs {
            let line = self.line(run.offset);
            let instruction = &mut function.blocks[run.start.block].instructions[run.start.index];
            if instruction.class.opcode == Op::Line {
                *instruction = line;
            } else {
                self.insert(run.start, line);
            }
        }
        self.apply_insertions(function);
    }

    /// On some devices naga zeroes shared memory with stores, before the first statement. Each goes on the line that
    /// declares its variable.
    fn place_zeroing(&mut self, function: &Function, placement: &Placement) {
        let first_statement = placement.runs.first().map(|run| run.start);
        for (position, instruction) in instructions(function) {
            if Some(position) == first_statement {
                break;
            }
            if instruction.class.opcode == Op::Store
                && let Some(name) = first_id(instruction).and_then(|variable| self.names.get(&variable))
                && let Some(declaration) = self.source.shared_variable(name)
            {
                self.insert(position, self.line(declaration.start()));
            }
        }
    }

    /// An `OpLine` for a byte offset of the source.
    fn line(&self, offset: usize) -> Instruction {
        let line = Operand::LiteralBit32(self.source.line_of(offset));
        Instruction::new(Op::Line, None, None, vec![Operand::IdRef(self.file), line, Operand::LiteralBit32(0)])
    }

    /// Adds an instruction before the one at a position, and after any that were added there already.
    fn insert(&mut self, before: Position, instruction: Instruction) {
        self.insertions.entry(before).or_default().push(instruction);
    }

    fn apply_insertions(&mut self, function: &mut Function) {
        for (block, edited) in function.blocks.iter_mut().enumerate() {
            for (index, instruction) in std::mem::take(&mut edited.instructions).into_iter().enumerate() {
                edited.instructions.extend(self.insertions.remove(&Position { block, index }).unwrap_or_default());
                edited.instructions.push(instruction);
            }
        }
        self.insertions.clear();
    }
}

fn instructions(function: &Function) -> impl Iterator<Item = (Position, &Instruction)> {
    function.blocks.iter().enumerate().flat_map(|(block, found)| {
        found.instructions.iter().enumerate().map(move |(index, instruction)| (Position { block, index }, instruction))
    })
}

/// The first operand of an instruction, if that is an id. Of a load or a store, it is the pointer.
fn first_id(instruction: &Instruction) -> Option<Word> {
    instruction.operands.first()?.id_ref_any()
}
