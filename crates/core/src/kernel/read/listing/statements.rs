//! Names the values and variables of a function, and writes its statements.
//!
//! A name that is made up tells what it holds by its first letters, and has a number that is unique in its function.

use std::collections::{HashMap, HashSet};

use rspirv::dr::Instruction;
use rspirv::spirv::{Op, Word};

use super::Listing;
use super::identifiers::Identifiers;
use super::plan::{Item, Plan};
use super::pointers::{is_access_chain, referenced_ids};
use super::terms::{Term, Terms};
use crate::kernel::read::module::RawFunction;
use crate::kernel::read::operands::Operands;

pub struct Statements {
    /// The first line of the function.
    pub signature: String,
    /// The text of each item that is a statement and no terminator, without any `let` or `var`.
    pub texts: HashMap<usize, String>,
    pub variables: Vec<Variable>,
}

/// A name of a function that needs a declaration.
pub struct Variable {
    pub name: String,
    pub type_text: String,
    pub kind: VariableKind,
    /// The first and the last item that mention it.
    pub first: usize,
    pub last: usize,
    /// The first item assigns the whole of it.
    pub starts_assigned: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum VariableKind {
    /// The result of an instruction.
    Value,
    Phi,
    /// An `OpVariable`, which may carry a value from one iteration of a loop to the next.
    Local,
}

impl Statements {
    pub fn new<'m>(terms: &mut Terms<'m>, function: &RawFunction, plan: &Plan<'m>, listing: &mut Listing) -> Self {
        let mut writer = Writer {
            indices: indices(terms, plan),
            terms,
            plan,
            listing,
            identifiers: Identifiers::default(),
            phis: HashMap::new(),
            variables: Vec::new(),
        };
        let signature = writer.signature(function);
        let mut texts = HashMap::new();
        for block in &plan.blocks {
            for index in block.items.start..block.items.end.saturating_sub(1) {
                texts.extend(writer.statement(index).map(|text| (index, text)));
            }
        }
        Self { signature, texts, variables: writer.variables }
    }
}

/// The values that index an array, and the variables that such values are loaded from.
fn indices(terms: &Terms, plan: &Plan) -> HashSet<Word> {
    let mut indices = HashSet::new();
    let instructions = plan.items.iter().filter_map(|item| item.instruction());
    for chain in instructions.filter(|instruction| is_access_chain(instruction.op())) {
        for index in referenced_ids(chain).skip(1) {
            indices.insert(index);
            if let Some(load) = terms.module.find_definition(index)
                && load.op() == Op::Load
            {
                indices.extend(load.optional_id(0));
            }
        }
    }
    indices
}

struct Writer<'w, 'm> {
    terms: &'w mut Terms<'m>,
    plan: &'w Plan<'m>,
    listing: &'w mut Listing,
    identifiers: Identifiers,
    indices: HashSet<Word>,
    /// For each phi, the index of its variable.
    phis: HashMap<Word, usize>,
    variables: Vec<Variable>,
}

impl Writer<'_, '_> {
    fn signature(&mut self, function: &RawFunction) -> String {
        let module = self.terms.module;
        let mut parameters = Vec::new();
        for (index, &id) in function.parameters.iter().enumerate() {
            let name = self.take_name(module.name(id).unwrap_or(&format!("arg{index}")));
            let is_read_only = self.terms.pointers.read_only_parameters.contains(&id);
            let declared = if is_read_only { self.terms.pointee_of(id) } else { self.terms.type_of(id) };
            parameters.push(format!("{name}: {}", self.type_text(declared)));
            self.listing.names.insert(id, name.clone());
            self.terms.define(id, if is_read_only { Term::Place(name) } else { Term::Value(name) });
        }
        let result = match self.terms.type_of(function.id) {
            Some(result) if result.op() == Op::TypeVoid => String::new(),
            result => format!(" -> {}", self.type_text(result)),
        };
        format!("fn {}({}){result} {{", self.terms.value(function.id), parameters.join(", "))
    }

    /// Defines the term of an item's result. Returns the item's text, if it is a statement.
    fn statement(&mut self, index: usize) -> Option<String> {
        let instruction = match self.plan.items[index] {
            Item::Instruction { instruction, .. } => instruction,
            Item::Copy { edge, value } => {
                return Some(format!("{} = {};", self.phi_variable(edge.phi, index), self.terms.value(value)));
            }
        };
        let id = |position: usize| instruction.optional_id(position).unwrap_or(0);
        let has_value = instruction.result_id.and_then(|id| self.terms.type_of(id)).map(Operands::op);
        match (instruction.op(), instruction.result_id) {
            (Op::Store, _) => Some(format!("{} = {};", self.terms.place(id(0)), self.terms.value(id(1)))),
            (Op::CopyMemory, _) => Some(format!("{} = {};", self.terms.place(id(0)), self.terms.place(id(1)))),
            (Op::Variable, Some(result)) => self.local(result, instruction.optional_id(1), index),
            (Op::Phi, Some(result)) => {
                let variable = self.phi_variable(result, index);
                self.value(result, Term::Value(variable), index)
            }
            (_, Some(result)) if has_value != Some(Op::TypeVoid) => {
                self.value(result, self.terms.expression(instruction), index)
            }
            _ => Some(format!("{};", self.terms.call(instruction))),
        }
    }

    fn value(&mut self, id: Word, expression: Term, index: usize) -> Option<String> {
        if self.plan.is_folded(index) {
            self.terms.define(id, expression);
            return None;
        }
        let name = self.declare(id, VariableKind::Value, index);
        self.listing.value_names.insert(id, name.clone());
        self.terms.define(id, Term::Value(name.clone()));
        Some(format!("{name} = {};", expression.into_value()))
    }

    fn local(&mut self, id: Word, initializer: Option<Word>, index: usize) -> Option<String> {
        let first = if initializer.is_some() { index } else { self.plan.uses.get(&id)?.first };
        let name = self.declare(id, VariableKind::Local, first);
        self.listing.names.insert(id, name.clone());
        self.terms.define(id, Term::Place(name.clone()));
        Some(format!("{name} = {};", self.terms.value(initializer?)))
    }

    /// The name of the variable of a phi, which the item `index` mentions.
    fn phi_variable(&mut self, phi: Word, index: usize) -> String {
        if let Some(&known) = self.phis.get(&phi) {
            let variable = &mut self.variables[known];
            if !self.plan.is_folded(index) {
                variable.last = variable.last.max(index);
            }
            return variable.name.clone();
        }
        self.phis.insert(phi, self.variables.len());
        let name = self.declare(phi, VariableKind::Phi, index);
        self.listing.names.insert(phi, name.clone());
        name
    }

    /// Names a value or a variable that the item `first` mentions first.
    fn declare(&mut self, id: Word, kind: VariableKind, first: usize) -> String {
        let declared = if kind == VariableKind::Local { self.terms.pointee_of(id) } else { self.terms.type_of(id) };
        let name = match self.terms.module.name(id) {
            Some(name) => self.take_name(name),
            None => {
                let prefix = self.prefix(id, declared);
                self.identifiers.make_up(prefix, Some(&self.terms.identifiers))
            }
        };
        let starts_assigned = match self.plan.items[first].instruction() {
            Some(user) if kind == VariableKind::Local => {
                user.result_id == Some(id) || (user.op() == Op::Store && user.optional_id(0) == Some(id))
            }
            _ => kind != VariableKind::Local && !self.plan.is_folded(first),
        };
        self.variables.push(Variable {
            name: name.clone(),
            type_text: self.type_text(declared),
            kind,
            first,
            last: self.plan.uses.get(&id).map_or(first, |uses| uses.last.max(first)),
            starts_assigned,
        });
        name
    }

    fn take_name(&mut self, wanted: &str) -> String {
        self.identifiers.take(wanted, Some(&self.terms.identifiers))
    }

    fn prefix(&self, id: Word, declared: Option<&Instruction>) -> &'static str {
        let made_by = self.terms.module.find_definition(id).map_or("", |definition| definition.class.opname);
        match declared.map(Operands::op) {
            _ if made_by == "GroupNonUniformBallot" => "ballot",
            _ if made_by.starts_with("Atomic") && made_by != "AtomicLoad" => "old",
            Some(Op::TypeInt) if self.indices.contains(&id) => "i",
            Some(Op::TypeInt) => "n",
            Some(Op::TypeFloat) => "x",
            Some(Op::TypeBool) => "c",
            Some(Op::TypeMatrix | Op::TypeCooperativeMatrixKHR) => "m",
            Some(Op::TypeArray) => "a",
            Some(Op::TypeStruct) => "s",
            Some(Op::TypePointer) => "p",
            _ => "v",
        }
    }

    fn type_text(&self, declared: Option<&Instruction>) -> String {
        self.terms.value(declared.and_then(|declared| declared.result_id).unwrap_or(0))
    }
}
