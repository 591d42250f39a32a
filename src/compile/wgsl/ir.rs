//! Rewrites of naga's IR that give each named value a store, and each return a line.

use std::ops::Range;

use naga::front::Typifier;
use naga::proc::ResolveContext;
use naga::{AddressSpace, Block, Expression, Function, Handle, LocalVariable, Module, Span, Statement, TypeInner};

use super::text::block_end;
use crate::syntax::{self, Token};

/// Parameters that no variable could hold, each with the name of its function.
pub fn pointer_parameters(module: &Module) -> Vec<(String, String)> {
    let parameters = module
        .functions
        .iter()
        .flat_map(|(_, function)| function.arguments.iter().map(move |argument| (function, argument)));
    let pointers = parameters.filter(|(_, argument)| !storable(&module.types[argument.ty].inner));
    pointers.filter_map(|(function, argument)| function.name.clone().zip(argument.name.clone())).collect()
}

fn storable(ty: &TypeInner) -> bool {
    !matches!(ty, TypeInner::Pointer { .. } | TypeInner::Image { .. } | TypeInner::Sampler { .. })
}

/// WGSL takes a lane's number as `i32` too, which a bare literal is, and naga only as `u32`.
pub fn with_unsigned_lanes(mut module: Module) -> Module {
    let convert = |mut function: Function, module: &Module| {
        let mut body = std::mem::take(&mut function.body);
        convert_lanes(&mut body, &mut function, module, &mut Typifier::new());
        Function { body, ..function }
    };
    for handle in module.functions.iter().map(|(handle, _)| handle).collect::<Vec<_>>() {
        module.functions[handle] = convert(module.functions[handle].clone(), &module);
    }
    for index in 0..module.entry_points.len() {
        module.entry_points[index].function = convert(module.entry_points[index].function.clone(), &module);
    }
    module
}

fn convert_lanes(block: &mut Block, function: &mut Function, module: &Module, types: &mut Typifier) {
    use naga::GatherMode::*;
    for (mut statement, span) in std::mem::take(block).span_into_iter() {
        inner_blocks(&mut statement).into_iter().for_each(|inner| convert_lanes(inner, function, module, types));
        if let Statement::SubgroupGather { mode, .. } = &mut statement
            && let Broadcast(lane) | QuadBroadcast(lane) | Shuffle(lane) | ShuffleUp(lane) | ShuffleDown(lane)
            | ShuffleXor(lane) = mode
            && let context = ResolveContext::with_locals(module, &function.local_variables, &function.arguments)
            && types.grow(*lane, &function.expressions, &context).is_ok()
            && *types.get(*lane, &module.types) == TypeInner::Scalar(naga::Scalar::I32)
        {
            if let Expression::Literal(naga::Literal::I32(number)) = function.expressions[*lane] {
                *lane = function.expressions.append(Expression::Literal(naga::Literal::U32(number as u32)), span);
            } else {
                let unsigned = Expression::As { expr: *lane, kind: naga::ScalarKind::Uint, convert: Some(4) };
                *lane = function.expressions.append(unsigned, span);
                block.push(Statement::Emit(naga::Range::new_from_bounds(*lane, *lane)), span);
            }
        }
        block.push(statement, span);
    }
}

/// naga refuses the wave's built-ins in a workgroup of more than one dimension, and browsers do not. So the sizes are
/// taken out, and returned in a module whose entry points have no code.
pub fn take_workgroup_sizes(module: &mut Module) -> Module {
    let mut sizes = module.clone();
    sizes.entry_points.retain(|entry| entry.stage == naga::ShaderStage::Compute);
    sizes.entry_points.iter_mut().for_each(|entry| entry.function = Function::default());
    for entry in module.entry_points.iter_mut().filter(|entry| entry.stage == naga::ShaderStage::Compute) {
        (entry.workgroup_size, entry.workgroup_size_overrides) = ([1; 3], None);
    }
    sizes
}

/// In a uniform, naga splits a matrix of two rows into a field for each column. A storage buffer has the same offsets
/// and keeps its types. Returns the names of the uniforms.
pub fn uniforms_as_storage(module: &mut Module) -> Vec<String> {
    let globals = module.global_variables.iter_mut().map(|(_, global)| global);
    let convert = |global: &mut naga::GlobalVariable| {
        global.space = AddressSpace::Storage { access: naga::StorageAccess::LOAD };
        global.name.clone()
    };
    globals.filter(|global| global.space == AddressSpace::Uniform).filter_map(convert).collect()
}

pub fn show_every_assignment(module: &mut Module, text: &str) {
    let tokens = syntax::code(text, true);
    let functions = module.functions.iter_mut().map(|(_, function)| function);
    for function in functions.chain(module.entry_points.iter_mut().map(|entry| &mut entry.function)) {
        store_declarations(function, &tokens);
        store_parameters(function, |ty| storable(&module.types[ty].inner));
    }
}

/// Comes after overrides get their values, which would undo it.
pub fn show_every_return(module: &mut Module) {
    let functions = module.functions.iter_mut().map(|(_, function)| function);
    for function in functions.chain(module.entry_points.iter_mut().map(|entry| &mut entry.function)) {
        let nothing = naga::Range::from_index_range(0..0, &function.expressions);
        mark_returns(&mut function.body, &nothing);
    }
}

fn inner_blocks(statement: &mut Statement) -> Vec<&mut Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        _ => Vec::new(),
    }
}

fn insert(block: &mut Block, index: usize, statement: Statement, span: Span) {
    let mut new = Block::new();
    new.push(statement, span);
    block.splice(index..index, new);
}

fn store(function: &mut Function, variable: Handle<LocalVariable>, value: Handle<Expression>) -> Statement {
    Statement::Store {
        pointer: function.expressions.append(Expression::LocalVariable(variable), Span::UNDEFINED),
        value,
    }
}

fn store_spans(block: &mut Block, spans: &mut Vec<Span>) {
    for (statement, span) in block.span_iter_mut() {
        spans.extend(span.filter(|_| matches!(statement, Statement::Store { .. })).map(|span| *span));
        inner_blocks(statement).into_iter().for_each(|inner| store_spans(inner, spans));
    }
}

/// Outside loops, naga gives a variable with a constant value that value at the start of the function, on no line.
fn store_declarations(function: &mut Function, tokens: &[Token]) {
    let mut stored = Vec::new();
    store_spans(&mut function.body, &mut stored);
    let variables: Vec<_> =
        function.local_variables.iter().filter(|(_, local)| local.name.is_some()).map(|(handle, _)| handle).collect();
    for variable in variables {
        let span = function.local_variables.get_span(variable);
        let Some(declaration) = span.to_range().filter(|_| !stored.contains(&span)) else { continue };
        let local = &mut function.local_variables[variable];
        let value =
            local.init.take().unwrap_or_else(|| function.expressions.append(Expression::ZeroValue(local.ty), span));
        let scope = declaration.end..block_end(tokens, declaration.end);
        let mut statement = Some(store(function, variable, value));
        place(&mut function.body, &scope, &mut statement, span);
    }
}

/// Puts the statement before the first one in `scope`. A variable with nothing after it is never used, and gets none.
fn place(block: &mut Block, scope: &Range<usize>, statement: &mut Option<Statement>, span: Span) {
    for index in 0..block.len() {
        let range = block.span_iter().nth(index).and_then(|(_, span)| span.to_range()).unwrap_or(0..0);
        // A `for` starts before its own variable.
        let follows = scope.contains(&range.start)
            || matches!(block[index], Statement::Loop { .. }) && range.contains(&scope.start);
        if follows && let Some(statement) = statement.take() {
            return insert(block, index, statement, span);
        }
        inner_blocks(&mut block[index]).into_iter().for_each(|inner| place(inner, scope, statement, span));
    }
}

fn store_parameters(function: &mut Function, storable: impl Fn(Handle<naga::Type>) -> bool) {
    let parameters = function.expressions.iter().filter_map(|(handle, expression)| match expression {
        Expression::FunctionArgument(index) => Some((handle, *index as usize)),
        _ => None,
    });
    for (value, index) in parameters.collect::<Vec<_>>().into_iter().rev() {
        let (span, argument) = (function.expressions.get_span(value), &mut function.arguments[index]);
        if storable(argument.ty) {
            let variable = function
                .local_variables
                .append(LocalVariable { name: argument.name.take(), ty: argument.ty, init: None }, span);
            let statement = store(function, variable, value);
            insert(&mut function.body, 0, statement, span);
        }
    }
}

/// naga writes a line for every statement but a few, of which `return` is one.
fn mark_returns(block: &mut Block, nothing: &naga::Range<Expression>) {
    for (mut statement, span) in std::mem::take(block).span_into_iter() {
        inner_blocks(&mut statement).into_iter().for_each(|inner| mark_returns(inner, nothing));
        if matches!(statement, Statement::Return { .. }) {
            block.push(Statement::Emit(nothing.clone()), span);
        }
        block.push(statement, span);
    }
}
