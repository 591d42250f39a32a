//! Changes to naga's IR that make it take what browsers take, keep the author's types, and give each return a line.

use naga::front::Typifier;
use naga::proc::ResolveContext;
use naga::{AddressSpace, Block, Expression, Function, Module, Span, Statement, TypeInner};

/// Calls `edit` on every function and entry point.
pub fn edit_functions(module: &mut Module, mut edit: impl FnMut(&mut Function, &mut Module)) {
    let handles: Vec<_> = module.functions.iter().map(|(handle, _)| handle).collect();
    for handle in handles {
        let mut function = std::mem::take(&mut module.functions[handle]);
        edit(&mut function, module);
        module.functions[handle] = function;
    }
    for index in 0..module.entry_points.len() {
        let mut function = std::mem::take(&mut module.entry_points[index].function);
        edit(&mut function, module);
        module.entry_points[index].function = function;
    }
}

/// WGSL takes a lane's number as `i32` too, which a bare literal is, and naga only as `u32`.
pub fn make_lanes_unsigned(module: &mut Module) {
    edit_functions(module, |function, module| {
        let mut body = std::mem::take(&mut function.body);
        convert_lanes(&mut body, function, module, &mut Typifier::new());
        function.body = body;
    });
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

/// The first call that passes a pointer to an element or a field. naga takes that, and then cannot write it out.
pub fn call_with_partial_pointer(module: &mut Module) -> Option<Span> {
    let mut found = None;
    edit_functions(module, |function, module| {
        let expressions = &function.expressions;
        let mut blocks = vec![&mut function.body];
        while let Some(block) = blocks.pop() {
            for (statement, span) in block.span_iter_mut() {
                if let Statement::Call { function: callee, arguments, .. } = statement {
                    for (parameter, argument) in module.functions[*callee].arguments.iter().zip(arguments) {
                        let is_pointer = matches!(module.types[parameter.ty].inner, TypeInner::Pointer { .. });
                        let is_part = matches!(
                            expressions[*argument],
                            Expression::Access { .. } | Expression::AccessIndex { .. }
                        );
                        if is_pointer && is_part {
                            found = found.or(span.as_deref().copied());
                        }
                    }
                }
                blocks.extend(inner_blocks(statement));
            }
        }
    });
    found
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

/// Comes after overrides get their values, which would undo it.
pub fn show_every_return(module: &mut Module) {
    edit_functions(module, |function, _| {
        let nothing = naga::Range::from_index_range(0..0, &function.expressions);
        mark_returns(&mut function.body, &nothing);
    });
}

pub fn inner_blocks(statement: &mut Statement) -> Vec<&mut Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        _ => Vec::new(),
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
