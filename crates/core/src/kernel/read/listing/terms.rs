//! The text that stands for each id where the listing uses it.

use std::collections::{HashMap, HashSet};

use rspirv::dr::Instruction;
use rspirv::spirv::{Op, Word};

use super::identifiers::{Identifiers, identifier};
use super::pointers::Pointers;
use crate::kernel::read::module::{EntryPoint, Module};
use crate::kernel::read::names;
use crate::kernel::read::operands::Operands;

pub const UNDEFINED: &str = "undefined";
pub const COMPONENTS: [&str; 4] = ["x", "y", "z", "w"];

/// The text for an id. It needs no parentheses as an operand, unless it is a whole right-hand side.
#[derive(Clone)]
pub enum Term {
    Value(String),
    /// A pointer, written as what it points to: `tile[i3]`.
    Place(String),
}

impl Term {
    pub fn into_value(self) -> String {
        match self {
            Self::Value(text) => text,
            Self::Place(text) => format!("&{text}"),
        }
    }
}

pub struct Terms<'m> {
    pub module: &'m Module,
    pub pointers: Pointers,
    /// The names outside functions.
    pub identifiers: Identifiers,
    /// The functions of the compute entry points.
    pub compute_functions: HashSet<Word>,
    terms: HashMap<Word, Term>,
}

impl<'m> Terms<'m> {
    pub fn new(module: &'m Module) -> Self {
        Self {
            module,
            pointers: Pointers::of(module),
            identifiers: Identifiers::default(),
            compute_functions: module
                .entry_points()
                .filter(EntryPoint::is_compute)
                .map(|entry| entry.function)
                .collect(),
            terms: HashMap::new(),
        }
    }

    pub fn define(&mut self, id: Word, term: Term) {
        self.terms.insert(id, term);
    }

    /// A corrupt module may use an id that nothing has defined.
    pub fn term(&self, id: Word) -> Term {
        self.terms.get(&id).cloned().unwrap_or_else(|| Term::Value(format!("id{id}")))
    }

    /// An id as an operand, or the name of a type.
    pub fn value(&self, id: Word) -> String {
        self.term(id).into_value()
    }

    /// What a pointer points to.
    pub fn place(&self, pointer: Word) -> String {
        match self.term(pointer) {
            Term::Value(text) => format!("*{text}"),
            Term::Place(text) => text,
        }
    }

    /// An id as what fields and indices follow. Those go through a pointer without a `*`.
    pub fn base(&self, id: Word) -> String {
        let (Term::Value(text) | Term::Place(text)) = self.term(id);
        if text.starts_with('*') { format!("({text})") } else { text }
    }

    /// The number that an `OpConstant` of 32 bits or fewer holds.
    pub fn constant(&self, id: Word) -> Option<u32> {
        let definition = self.module.find_definition(id)?;
        match definition.op() {
            Op::Constant => definition.optional_literal(0),
            Op::ConstantNull => Some(0),
            _ => None,
        }
    }

    /// The type of a value.
    pub fn type_of(&self, id: Word) -> Option<&'m Instruction> {
        self.module.find_definition(self.module.find_definition(id)?.result_type?)
    }

    /// The type that a pointer points to.
    pub fn pointee_of(&self, pointer: Word) -> Option<&'m Instruction> {
        self.module.find_definition(self.type_of(pointer)?.optional_id(1)?)
    }

    /// The name of a field, which is empty in a struct that only wraps another type.
    pub fn field_name(&self, struct_type: &Instruction, index: u32) -> String {
        let name = names::field(self.module, struct_type.result_id.unwrap_or(0), index, struct_type.operands.len());
        if name.is_empty() { name } else { identifier(&name) }
    }
}

/// A path into a value or a variable, as it is being written.
pub struct Path<'t, 'm> {
    terms: &'t Terms<'m>,
    pub text: String,
    /// The type of what the path leads to so far.
    reached: Option<&'m Instruction>,
}

impl<'t, 'm> Path<'t, 'm> {
    pub fn new(terms: &'t Terms<'m>, text: String, start: Option<&'m Instruction>) -> Self {
        Self { terms, text, reached: start }
    }

    /// Adds an index that the module gives as an id.
    pub fn push_id(&mut self, index: Word) {
        match self.terms.constant(index) {
            Some(constant) => self.push_constant(constant),
            None => {
                self.text += &format!("[{}]", self.terms.value(index));
                self.descend(0);
            }
        }
    }

    pub fn push_constant(&mut self, index: u32) {
        match self.reached {
            Some(composite) if composite.op() == Op::TypeStruct => {
                let field = self.terms.field_name(composite, index);
                // A GLSL block without a name goes by that of its only field.
                let is_repeated = composite.operands.len() == 1 && field == self.text;
                if !field.is_empty() && !is_repeated {
                    self.text += &format!(".{field}");
                }
                return self.descend(index as usize);
            }
            Some(composite) if composite.op() == Op::TypeVector && (index as usize) < COMPONENTS.len() => {
                self.text += &format!(".{}", COMPONENTS[index as usize]);
            }
            _ => self.text += &format!("[{}]", index.cast_signed()),
        }
        self.descend(0);
    }

    /// Goes on to the type that is an operand of the present one.
    fn descend(&mut self, operand: usize) {
        let member = self.reached.and_then(|composite| composite.optional_id(operand));
        self.reached = member.and_then(|id| self.terms.module.find_definition(id));
    }
}
