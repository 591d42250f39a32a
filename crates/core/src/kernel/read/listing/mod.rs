//! Writes a module that has no source as a *listing*, which reads like decompiled WGSL and stands in for the source.
//!
//! ```text
//! %20 = OpLoad %uint %4                         let i1 = local_invocation_index ^ 1u;
//! %21 = OpBitwiseXor %uint %20 %uint_1          let n2 = buffer0[i1].field1;
//! %22 = OpAccessChain %ptr %9 %0 %21 %1         let n3 = subgroupAdd(n2);
//! %23 = OpLoad %uint %22
//! %24 = OpGroupNonUniformIAdd %uint %3 Reduce %23
//! ```
//!
//! [`globals`] declares what is outside functions. Each function then goes through four stages:
//!
//! 1. [`plan`] decides which instructions are statements, and which are folded into the statements that use them.
//! 2. [`statements`] names the values, and writes each statement with [`expressions`] and [`intrinsics`].
//! 3. [`structure`] puts the statements into `if`, `loop` and `switch`.
//! 4. [`declarations`] declares each name in a block that holds all its uses.
//!
//! The listing is only text, lines and names. It changes no instruction, and depends on nothing but the module, so every
//! entry point and every specialization has the same one. It never fails: what is wrong with a module is left to the
//! reader. Its length and the time to write it are linear in the size of the module.

mod declarations;
mod expressions;
mod globals;
mod identifiers;
mod intrinsics;
mod plan;
mod pointers;
mod statements;
mod structure;
mod terms;
mod types;

use std::collections::{HashMap, HashSet};

use rspirv::spirv::Word;

use self::plan::{Item, Plan};
use self::statements::Statements;
use self::terms::Terms;
use super::module::{Module, RawFunction};

const HEADING: &str = "// This module has no source. What follows is a listing of its SPIR-V.";

/// Blocks that are nested deeper than this are indented no further.
const MAX_INDENTS: usize = 32;

/// A module as text, with the lines and the names that the text gives to its parts.
#[derive(Default)]
pub(super) struct Listing {
    pub text: String,
    line_count: u32,
    /// The line of each instruction that has one, by its position.
    lines: HashMap<usize, u32>,
    /// The line on which a block assigns to the variable of a phi.
    copy_lines: HashMap<PhiEdge, u32>,
    /// The names of functions, parameters, variables and constants, and of the variable of each phi.
    names: HashMap<Word, String>,
    /// The names of the values that have a line of their own.
    value_names: HashMap<Word, String>,
    /// The pointer parameters that are only read, and are written as if they were values.
    value_parameters: HashSet<Word>,
}

/// One way into a phi.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PhiEdge {
    pub phi: Word,
    /// The label of the block that passes the value.
    pub predecessor: Word,
}

impl Listing {
    pub fn of(module: &Module) -> Self {
        let mut listing = Self::default();
        listing.write_line(0, HEADING);

        let mut functions: Vec<&RawFunction> = module.functions.values().collect();
        functions.sort_by_key(|function| function.start);
        let mut terms = Terms::new(module);
        globals::write(&mut listing, &mut terms, &functions);
        for function in functions {
            listing.write_function(&mut terms, function);
        }
        listing.value_parameters = terms.pointers.read_only_parameters;
        listing
    }

    pub fn line_at(&self, position: usize) -> Option<u32> {
        self.lines.get(&position).copied()
    }

    pub fn copy_line(&self, edge: PhiEdge) -> Option<u32> {
        self.copy_lines.get(&edge).copied()
    }

    /// The name of a function, a parameter, a variable, a constant, or the variable of a phi.
    pub fn name(&self, id: Word) -> Option<&str> {
        self.names.get(&id).map(String::as_str)
    }

    /// The name of an instruction's result, unless it is folded into another line.
    pub fn value_name(&self, id: Word) -> Option<&str> {
        self.value_names.get(&id).map(String::as_str)
    }

    pub fn is_value_parameter(&self, id: Word) -> bool {
        self.value_parameters.contains(&id)
    }

    /// Returns the number of the line.
    fn write_line(&mut self, depth: usize, text: &str) -> u32 {
        self.text += &"    ".repeat(depth.min(MAX_INDENTS));
        self.text += text;
        self.text.push('\n');
        self.line_count += 1;
        self.line_count
    }

    fn write_function(&mut self, terms: &mut Terms, function: &RawFunction) {
        let plan = Plan::new(terms, function);
        let statements = Statements::new(terms, function, &plan, self);
        let lines = structure::arrange(&plan, &statements, terms);
        let lines = declarations::declare(lines, &plan, &statements.variables);

        self.write_line(0, "");
        if let Some(attributes) = globals::entry_point_attributes(terms, function.id) {
            self.write_line(0, &attributes);
        }
        let first_line = self.write_line(0, &statements.signature);
        self.lines.insert(function.start, first_line);

        let mut own_lines = vec![None; plan.items.len()];
        for line in lines {
            let number = self.write_line(line.depth, &line.text);
            if let Some(item) = line.item {
                own_lines[item] = Some(number);
            }
        }
        for (index, item) in plan.items.iter().enumerate() {
            let Some(line) = own_lines[plan.statement_of(index)] else { continue };
            match *item {
                Item::Instruction { position, .. } => self.lines.insert(position, line),
                Item::Copy { edge, .. } => self.copy_lines.insert(edge, line),
            };
        }
    }
}
