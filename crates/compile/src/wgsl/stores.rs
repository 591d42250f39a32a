//! Turns the marker calls of a parsed module into stores, so that each `let`, `var` and parameter gets a step.
//!
//! The marker of a `let` becomes a store to a new variable that nothing reads. The marker of a `var` stores again the
//! value that the variable was just given. Every statement and initializer of naga's stays as and where it was.

use naga::front::Typifier;
use naga::proc::{ResolveContext, TypeResolution};
use naga::{Block, Expression, Function, Handle, Literal, LocalVariable, Module, Span, Statement, Type, TypeInner};

use super::ir::{edit_functions, inner_blocks};
use super::markers::Marked;

/// `module` must have been parsed from the text of `marked`. A store is also added for each function parameter.
pub fn replace_markers(module: &mut Module, marked: &Marked) {
    let marker = find_function(module, &marked.marker);
    edit_functions(module, |function, module| {
        let mut body = std::mem::take(&mut function.body);
        let mut builder = StoreBuilder { marked, marker, function, module, types: Typifier::new() };
        let mut new_body = builder.copy_parameters();
        builder.replace_markers(&mut body);
        new_body.append(&mut body);
        function.body = new_body;
    });
}

fn find_function(module: &Module, name: &str) -> Option<Handle<Function>> {
    let (handle, _) = module.functions.iter().find(|(_, function)| function.name.as_deref() == Some(name))?;
    Some(handle)
}

/// Makes the stores of one function.
struct StoreBuilder<'a> {
    marked: &'a Marked,
    /// The function that the markers call.
    marker: Option<Handle<Function>>,
    function: &'a mut Function,
    module: &'a mut Module,
    types: Typifier,
}

impl StoreBuilder<'_> {
    /// A block that stores each parameter to a variable of its name.
    fn copy_parameters(&mut self) -> Block {
        let mut parameters = Vec::new();
        for (handle, expression) in self.function.expressions.iter() {
            if let Expression::FunctionArgument(index) = *expression {
                parameters.push((handle, index as usize));
            }
        }
        let mut block = Block::new();
        for (value, index) in parameters {
            let span = self.function.expressions.get_span(value);
            let name = self.function.arguments[index].name.clone().unwrap_or_default();
            if let Some(store) = self.copy(&name, value, span) {
                // With its name, the reader of the SPIR-V would show the parameter a second time.
                self.function.arguments[index].name = None;
                block.push(store, span);
            }
        }
        block
    }

    fn replace_markers(&mut self, block: &mut Block) {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            for inner in inner_blocks(&mut statement) {
                self.replace_markers(inner);
            }
            let Statement::Call { function, arguments, .. } = &statement else {
                block.push(statement, span);
                continue;
            };
            if Some(*function) != self.marker {
                block.push(statement, span);
            } else if let [value, index] = arguments[..]
                && let Expression::Literal(Literal::U32(index)) = self.function.expressions[index]
            {
                let declaration = &self.marked.declarations[index as usize];
                let store = if declaration.is_let {
                    self.copy(&declaration.name, value, declaration.keyword)
                } else {
                    self.repeat_initializer(value, declaration.keyword, block)
                };
                if let Some(store) = store {
                    block.push(store, declaration.keyword);
                }
            }
        }
    }

    /// A store of `value` to a new variable, unless no variable can hold it.
    fn copy(&mut self, name: &str, value: Handle<Expression>, span: Span) -> Option<Statement> {
        let context =
            ResolveContext::with_locals(self.module, &self.function.local_variables, &self.function.arguments);
        self.types.grow(value, &self.function.expressions, &context).ok()?;
        if !is_storable(self.types.get(value, &self.module.types)) {
            return None;
        }
        let ty = match self.types[value].clone() {
            TypeResolution::Handle(ty) => ty,
            TypeResolution::Value(inner) => self.module.types.insert(Type { name: None, inner }, Span::UNDEFINED),
        };
        let name = Some(format!("{}{name}", self.marked.marker));
        let variable = self.function.local_variables.append(LocalVariable { name, ty, init: None }, span);
        let pointer = self.function.expressions.append(Expression::LocalVariable(variable), Span::UNDEFINED);
        Some(Statement::Store { pointer, value })
    }

    /// A store of the value that a `var` starts with, unless the statement before is that store already.
    ///
    /// Outside loops, naga gives a variable a constant initial value at the start of the function, on no line.
    fn repeat_initializer(&mut self, pointer: Handle<Expression>, keyword: Span, before: &Block) -> Option<Statement> {
        let Expression::LocalVariable(variable) = self.function.expressions[pointer] else { return None };
        // The store changes nothing only if the marker follows the declaration of this very variable.
        let declared = self.function.local_variables.get_span(variable).to_range()?;
        if !declared.contains(&keyword.to_range()?.start) {
            return None;
        }
        if matches!(before.last(), Some(Statement::Store { pointer: stored, .. }) if *stored == pointer) {
            return None;
        }
        let local = &self.function.local_variables[variable];
        let value = match local.init {
            Some(value) => value,
            None => self.function.expressions.append(Expression::ZeroValue(local.ty), Span::UNDEFINED),
        };
        Some(Statement::Store { pointer, value })
    }
}

/// Pointers, images and samplers cannot be held by a variable.
fn is_storable(ty: &TypeInner) -> bool {
    matches!(
        ty,
        TypeInner::Scalar(_)
            | TypeInner::Vector { .. }
            | TypeInner::Matrix { .. }
            | TypeInner::CooperativeMatrix { .. }
            | TypeInner::Array { .. }
            | TypeInner::Struct { .. }
    )
}
