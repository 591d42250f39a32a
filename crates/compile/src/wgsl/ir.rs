//! Changes to naga's IR. They make it accept what browsers accept, keep the author's types, and give each return a line.

use naga::front::Typifier;
use naga::proc::ResolveContext;
use naga::{
    AddressSpace, Block, Expression, Function, GatherMode, Handle, Literal, Module, ShaderStage, Span, Statement,
    TypeInner,
};

/// Calls `edit` on every function and entry point. Each is taken out meanwhile, so that the module can change too.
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

/// The blocks that a statement contains directly.
pub fn inner_blocks(statement: &mut Statement) -> Vec<&mut Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        _ => Vec::new(),
    }
}

/// Converts the lane operand of each shuffle to `u32`. WGSL also allows `i32`, which is the type of a bare literal,
/// but naga does not.
pub fn make_lane_indices_unsigned(module: &mut Module) {
    edit_functions(module, |function, module| {
        let mut body = std::mem::take(&mut function.body);
        convert_lane_indices(&mut body, function, module, &mut Typifier::new());
        function.body = body;
    });
}

fn convert_lane_indices(block: &mut Block, function: &mut Function, module: &Module, types: &mut Typifier) {
    for (mut statement, span) in std::mem::take(block).span_into_iter() {
        for inner in inner_blocks(&mut statement) {
            convert_lane_indices(inner, function, module, types);
        }
        if let Some(lane) = lane_operand(&mut statement)
            && is_i32(*lane, function, module, types)
        {
            if let Expression::Literal(Literal::I32(number)) = function.expressions[*lane] {
                // A broadcast needs a constant lane, so a literal must stay one.
                *lane = function.expressions.append(Expression::Literal(Literal::U32(number as u32)), span);
            } else {
                let width = Some(naga::Scalar::U32.width);
                let unsigned = Expression::As { expr: *lane, kind: naga::ScalarKind::Uint, convert: width };
                *lane = function.expressions.append(unsigned, span);
                block.push(Statement::Emit(naga::Range::new_from_bounds(*lane, *lane)), span);
            }
        }
        block.push(statement, span);
    }
}

/// The operand of a shuffle or broadcast that says which lane to read.
fn lane_operand(statement: &mut Statement) -> Option<&mut Handle<Expression>> {
    let Statement::SubgroupGather { mode, .. } = statement else {
        return None;
    };
    match mode {
        GatherMode::Broadcast(lane)
        | GatherMode::QuadBroadcast(lane)
        | GatherMode::Shuffle(lane)
        | GatherMode::ShuffleUp(lane)
        | GatherMode::ShuffleDown(lane)
        | GatherMode::ShuffleXor(lane) => Some(lane),
        _ => None,
    }
}

fn is_i32(expression: Handle<Expression>, function: &Function, module: &Module, types: &mut Typifier) -> bool {
    let context = ResolveContext::with_locals(module, &function.local_variables, &function.arguments);
    types.grow(expression, &function.expressions, &context).is_ok()
        && *types.get(expression, &module.types) == TypeInner::Scalar(naga::Scalar::I32)
}

/// The first call that passes a pointer to an element or a field. The module is left as it was.
pub fn find_partial_pointer_call(module: &mut Module) -> Option<Span> {
    let mut first_call = None;
    edit_functions(module, |function, module| {
        let mut blocks = vec![&mut function.body];
        while let Some(block) = blocks.pop() {
            for (statement, span) in block.span_iter_mut() {
                if first_call.is_none() && passes_partial_pointer(statement, &function.expressions, module) {
                    first_call = span.copied();
                }
                blocks.extend(inner_blocks(statement));
            }
        }
    });
    first_call
}

fn passes_partial_pointer(statement: &Statement, expressions: &naga::Arena<Expression>, module: &Module) -> bool {
    let Statement::Call { function, arguments, .. } = statement else {
        return false;
    };
    let parameters = &module.functions[*function].arguments;
    parameters.iter().zip(arguments).any(|(parameter, argument)| {
        let is_pointer = matches!(module.types[parameter.ty].inner, TypeInner::Pointer { .. });
        let is_part = matches!(expressions[*argument], Expression::Access { .. } | Expression::AccessIndex { .. });
        is_pointer && is_part
    })
}

/// Sets every workgroup size to 1, and returns the real sizes in a copy of the module whose entry points have no code.
///
/// naga refuses the subgroup built-ins in a workgroup of more than one dimension, which browsers allow. The sizes stay
/// in a module because they may depend on overrides.
pub fn take_workgroup_sizes(module: &mut Module) -> Module {
    let mut sizes_only = module.clone();
    sizes_only.entry_points.retain(|entry| entry.stage == ShaderStage::Compute);
    for entry in &mut sizes_only.entry_points {
        entry.function = Function::default();
    }
    for entry in &mut module.entry_points {
        if entry.stage == ShaderStage::Compute {
            entry.workgroup_size = [1; 3];
            entry.workgroup_size_overrides = None;
        }
    }
    sizes_only
}

/// Undoes [`take_workgroup_sizes`], once naga's validator has run for the last time.
pub fn restore_workgroup_sizes(module: &mut Module, sizes_only: &Module) {
    for entry in &mut module.entry_points {
        if let Some(sized) = sizes_only.entry_points.iter().find(|sized| sized.name == entry.name) {
            entry.workgroup_size = sized.workgroup_size;
        }
    }
}

/// Makes each uniform a read-only storage buffer, and returns their names.
///
/// In a uniform, naga splits a matrix of two rows into a field for each column. A storage buffer has the same offsets,
/// and keeps the author's types.
pub fn uniforms_as_storage(module: &mut Module) -> Vec<String> {
    let mut names = Vec::new();
    for (_, global) in module.global_variables.iter_mut() {
        if global.space == AddressSpace::Uniform {
            global.space = AddressSpace::Storage { access: naga::StorageAccess::LOAD };
            names.extend(global.name.clone());
        }
    }
    names
}

/// Puts an empty statement before each `return`, since naga writes an `OpLine` for that but not for the `return`.
///
/// This must come after the overrides are given their values, which would remove the empty statements.
pub fn give_returns_lines(module: &mut Module) {
    edit_functions(module, |function, _module| {
        let no_expressions = naga::Range::from_index_range(0..0, &function.expressions);
        insert_before_returns(&mut function.body, &Statement::Emit(no_expressions));
    });
}

fn insert_before_returns(block: &mut Block, inserted: &Statement) {
    for (mut statement, span) in std::mem::take(block).span_into_iter() {
        for inner in inner_blocks(&mut statement) {
            insert_before_returns(inner, inserted);
        }
        if matches!(statement, Statement::Return { .. }) {
            block.push(inserted.clone(), span);
        }
        block.push(statement, span);
    }
}
