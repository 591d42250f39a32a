//! Gives every `let`, `var` and parameter a step, and changes nothing that the kernel computes.
//!
//! naga leaves no statement behind for a `let`, or for a `var` whose value is constant. So a call to a marker function
//! is put after each declaration in the text, and naga's own parser decides where in the code that is, and which value
//! the name stands for:
//!
//! ```text
//! let k = 5u; marker(k, 0u); var x = 1u; marker(&x, 1u);
//! ```
//!
//! In the IR, the marker of a `let` becomes a store to a new variable that nothing reads. That of a `var` repeats the
//! value which the variable was just given. Every statement and initializer of naga's stays as and where it was.

use std::ops::Range;

use naga::front::Typifier;
use naga::proc::{ResolveContext, TypeResolution};
use naga::{Block, Expression, Function, Handle, Literal, LocalVariable, Module, Span, Statement, Type, TypeInner};

use super::ir::{edit_functions, inner_blocks};
use lanescope_core::files::syntax::{self, Token};

/// The text with its markers. Every token is still on its line.
pub struct Marked {
    pub text: String,
    /// A name that the author's text does not hold. It also starts the names of the variables that nothing reads.
    pub marker: String,
    declarations: Vec<Declaration>,
}

struct Declaration {
    name: String,
    is_let: bool,
    /// Where its keyword is in the marked text.
    keyword: Span,
}

/// Copies a text, with changes that come in order.
struct Editor<'t> {
    source: &'t str,
    copied: usize,
    text: String,
}

impl Editor<'_> {
    fn replace(&mut self, range: Range<usize>, with: &str) {
        self.text += &self.source[self.copied..range.start];
        self.text += with;
        self.copied = range.end;
    }

    fn insert(&mut self, offset: usize, addition: &str) {
        self.replace(offset..offset, addition);
    }

    /// Where a token that has not been copied yet will be.
    fn span_of(&self, token: &Token) -> Span {
        let start = self.text.len() + token.span.start - self.copied;
        Span::from(start..start + token.span.len())
    }
}

fn declares(token: &Token) -> bool {
    token.text == "let" || token.text == "var"
}

/// The name in the declaration that `tokens` start with, which follows any `<function>`.
fn declared_name<'t>(tokens: &[Token<'t>]) -> Option<&'t str> {
    let before = if tokens.get(1)?.text == "<" { tokens.iter().position(|token| token.text == ">")? } else { 0 };
    Some(tokens.get(before + 1)?.text)
}

/// Marks the declarations of valid WGSL.
///
/// The head of a `for` has no room for a marker, so `for (var i = 0; c; u) {…}` becomes
/// `{ var i = 0; marker(…); for (; c; u) {…} }`, which is how the specification defines it.
pub fn mark(source: &str) -> Marked {
    let mut marker = String::from("lanescope_marker");
    while source.contains(&marker) {
        marker.push('_');
    }
    let tokens = syntax::code(source, true);
    let mut editor = Editor { source, copied: 0, text: String::new() };
    let mut declarations = Vec::new();
    // For each open brace, whether it is the body of a `for` that got a block around it.
    let mut braces: Vec<bool> = Vec::new();
    let mut wrapped_body_follows = false;
    let mut after_semicolon = String::new();
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            "for" if tokens.get(index + 2).is_some_and(declares) => {
                editor.replace(token.span.clone(), "{");
                editor.replace(tokens[index + 1].span.clone(), " ");
                wrapped_body_follows = true;
            }
            _ if declares(token) && !braces.is_empty() => {
                let Some(name) = declared_name(&tokens[index..]) else { continue };
                let is_let = token.text == "let";
                let argument = if is_let { name.into() } else { format!("&{name}") };
                let loop_head = if wrapped_body_follows { " for (;" } else { "" };
                after_semicolon = format!(" {marker}({argument}, {}u);{loop_head}", declarations.len());
                declarations.push(Declaration { name: name.into(), is_let, keyword: editor.span_of(token) });
            }
            ";" => editor.insert(token.span.end, &std::mem::take(&mut after_semicolon)),
            "{" => braces.push(std::mem::take(&mut wrapped_body_follows)),
            "}" if braces.pop() == Some(true) => editor.insert(token.span.end, "}"),
            _ => {}
        }
    }
    // naga checks the arguments of a call only in its validator, which never sees these calls.
    editor.insert(source.len(), &format!("\nfn {marker}() {{}}"));
    Marked { text: editor.text, marker, declarations }
}

impl Marked {
    /// Turns the markers of the module that was parsed from the text into stores, and adds one for each parameter.
    pub fn add_stores(&self, module: &mut Module) {
        let mut functions = module.functions.iter();
        let marker = functions.find(|(_, function)| function.name.as_ref() == Some(&self.marker));
        let marker = marker.map(|(handle, _)| handle);
        drop(functions);
        edit_functions(module, |function, module| {
            let mut body = std::mem::take(&mut function.body);
            let mut stores = Stores { marked: self, marker, function, module, types: Typifier::new() };
            let mut shown = stores.of_parameters();
            stores.replace_markers(&mut body);
            shown.append(&mut body);
            function.body = shown;
        });
    }
}

/// Makes the stores of one function.
struct Stores<'a> {
    marked: &'a Marked,
    marker: Option<Handle<Function>>,
    function: &'a mut Function,
    module: &'a mut Module,
    types: Typifier,
}

impl Stores<'_> {
    fn of_parameters(&mut self) -> Block {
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
                block.extend(store.map(|store| (store, declaration.keyword)));
            }
        }
    }

    /// A store of `value` to a new variable, unless no variable can hold it.
    fn copy(&mut self, name: &str, value: Handle<Expression>, span: Span) -> Option<Statement> {
        let context =
            ResolveContext::with_locals(self.module, &self.function.local_variables, &self.function.arguments);
        self.types.grow(value, &self.function.expressions, &context).ok()?;
        if !storable(self.types.get(value, &self.module.types)) {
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

    /// Outside loops, naga gives a variable a constant first value at the start of the function, on no line.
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

fn storable(ty: &TypeInner) -> bool {
    use TypeInner::*;
    matches!(ty, Scalar(_) | Vector { .. } | Matrix { .. } | Array { .. } | Struct { .. })
}
