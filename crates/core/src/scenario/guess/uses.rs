//! Follows the parameters through a kernel's code, to see what each is used for.
//!
//! It walks the code once from top to bottom, as if every block ran, and keeps a [`Fact`] about each scalar. That is not
//! sound, and need not be: the result is only a first guess.

use std::collections::HashMap;
use std::ops::Range;

use rspirv::spirv::{BuiltIn, GlslStd450Op, Op};

use super::facts::{self, Fact};
use crate::kernel::{
    Block, Construct, FunctionId, Instruction, Kernel, Operation, Place, Space, Terminator, ValueId, VariableId,
};
use crate::values::layout::Layout;

/// Nothing is kept about a value or a variable with more scalars than this.
const MAX_SCALARS: u64 = 256;
/// The wave size that sizes are worked out for.
const WAVE_SIZE: u32 = 32;

/// The ways in which a kernel uses one parameter.
#[derive(Clone, Default)]
pub struct Uses {
    /// The least value that lies above the index of every thread that it is compared with or divides. It is 0 if there
    /// is no such index.
    pub thread_extent: u32,
    /// It is compared with something else that varies, such as the counter of a loop.
    pub is_bound: bool,
    /// The largest constant that it is divided by, such as the size of a block.
    pub granule: u32,
    pub is_divisor: bool,
    /// It multiplies something that varies.
    pub is_stride: bool,
    pub is_loop_step: bool,
    /// It multiplies or divides another parameter.
    pub is_factor: bool,
    /// It is added to something, is an index or the amount of a shift, or is tested against a constant.
    pub is_offset: bool,
}

impl Uses {
    pub fn reach(&mut self, extent: u32) {
        self.thread_extent = self.thread_extent.max(extent);
    }
}

/// Gives the index of the parameter at a byte offset of a buffer, if one is there.
type ParameterAt<'a> = &'a dyn Fn(VariableId, u32) -> Option<usize>;

/// The uses of each of `count` parameters.
pub fn find(kernel: &Kernel, count: usize, parameter_at: ParameterAt) -> Vec<Uses> {
    let mut walk = Walk {
        kernel,
        parameter_at,
        uses: vec![Uses::default(); count],
        values: HashMap::new(),
        locals: HashMap::new(),
        definitions: HashMap::new(),
    };
    if count > 0 {
        walk.function(FunctionId::ENTRY_POINT);
    }
    walk.uses
}

struct Walk<'a> {
    kernel: &'a Kernel,
    parameter_at: ParameterAt<'a>,
    uses: Vec<Uses>,
    /// A fact for each scalar, in declaration order. Nothing is known about what is missing here.
    values: HashMap<ValueId, Vec<Fact>>,
    locals: HashMap<VariableId, Vec<Fact>>,
    definitions: HashMap<ValueId, &'a Operation>,
}

impl<'a> Walk<'a> {
    fn function(&mut self, id: FunctionId) {
        let function = &self.kernel.functions[id];
        let mut end_of_loops = 0;
        for (position, block) in function.blocks.iter().enumerate() {
            if let Some(Construct::Loop { merge, .. }) = block.construct {
                self.forget_stored_locals(function.blocks.get(position..merge.index()).unwrap_or_default());
                end_of_loops = end_of_loops.max(merge.index());
            }
            for instruction in &block.instructions {
                self.instruction(instruction, position < end_of_loops);
            }
            match (&block.terminator, function.result) {
                (Terminator::Return(Some(value)), Some(result)) => {
                    self.values.insert(result, self.facts(*value));
                }
                (Terminator::Switch { selector, .. }, _) => facts::mark_offset(self.fact(*selector, 0), &mut self.uses),
                _ => {}
            }
        }
    }

    /// What a loop changes is not known at its start. A counter that starts at an index shares out work, as in
    /// `for (i = thread; i < n; i += threads)`, so it still counts as that index.
    fn forget_stored_locals(&mut self, body: &[Block]) {
        for instruction in body.iter().flat_map(|block| &block.instructions) {
            if let Operation::Store(place, _) = &instruction.operation
                && let Some(facts) = self.locals.get_mut(&place.access.variable)
                && !matches!(facts[..], [Fact::Index { .. }])
            {
                facts.fill(Fact::Unknown);
            }
        }
    }

    fn instruction(&mut self, instruction: &'a Instruction, is_in_loop: bool) {
        let operation = &instruction.operation;
        if let Operation::Load(place) | Operation::Store(place, _) | Operation::Atomic { place, .. } = operation {
            for &index in &place.indices {
                facts::mark_offset(self.fact(index, 0), &mut self.uses);
            }
        }
        match operation {
            Operation::Store(place, value) => {
                if is_in_loop {
                    self.find_loop_step(place.access.variable, *value);
                }
                self.store(place, *value);
            }
            Operation::Call(callee, arguments) => {
                for (&parameter, &argument) in self.kernel.functions[*callee].parameters.iter().zip(arguments) {
                    self.values.insert(parameter, self.facts(argument));
                }
                self.function(*callee);
            }
            _ => {
                let Some(result) = instruction.result else { return };
                self.definitions.insert(result, operation);
                if let Some(count) = scalar_count(&self.kernel.values[result].layout) {
                    let facts = self.evaluate(operation, count);
                    self.values.insert(result, facts);
                }
            }
        }
    }

    /// Looks for `counter += parameter`.
    fn find_loop_step(&mut self, counter: VariableId, stored: ValueId) {
        let Some(Operation::Compute { op: Op::IAdd | Op::ISub, arguments, .. }) = self.definitions.get(&stored) else {
            return;
        };
        let is_counter = |value: &ValueId| matches!(self.definitions.get(value), Some(Operation::Load(place)) if place.access.variable == counter);
        if !arguments.iter().any(is_counter) {
            return;
        }
        let steps: Vec<Fact> =
            arguments.iter().filter(|value| !is_counter(value)).map(|&value| self.fact(value, 0)).collect();
        if let [Fact::Parameter { index, .. }] = steps[..] {
            self.uses[index].is_loop_step = true;
        }
    }

    fn evaluate(&mut self, operation: &Operation, count: usize) -> Vec<Fact> {
        match operation {
            Operation::Load(place) => self.load(place),
            Operation::BuiltIn(built_in) => self.built_in(*built_in),
            Operation::Compute { op, arguments, literals } => self.compute(*op, arguments, literals, count),
            Operation::Glsl(op, arguments) => self.limit(*op, arguments, count),
            _ => Vec::new(),
        }
    }

    fn compute(&mut self, op: Op, arguments: &[ValueId], literals: &[u32], count: usize) -> Vec<Fact> {
        match (op, arguments) {
            (Op::CompositeConstruct, _) => arguments.iter().flat_map(|&part| self.facts(part)).collect(),
            (Op::CompositeExtract, &[whole]) => {
                let scalars = scalars_at(&self.kernel.values[whole].layout, literals.iter().copied().map(Some));
                scalars.unwrap_or_default().map(|nth| self.fact(whole, nth)).collect()
            }
            // This is how one component of a built-in is read.
            (Op::VectorExtractDynamic, &[vector, index]) => match self.fact(index, 0) {
                Fact::Constant(nth) => vec![self.fact(vector, nth as usize)],
                _ => Vec::new(),
            },
            (Op::VectorShuffle, &[first, second]) => {
                let joined = [self.facts(first), self.facts(second)].concat();
                literals.iter().map(|&nth| joined.get(nth as usize).copied().unwrap_or_default()).collect()
            }
            (_, &[value]) if keeps_value(op) => self.facts(value),
            // A compiler guards a division with `select(divisor == 0, 1, divisor)`.
            (Op::Select, &[_, yes, no]) => {
                let pick = |nth| match (self.fact(yes, nth), self.fact(no, nth)) {
                    (Fact::Constant(_), other) | (other, Fact::Constant(_)) => other,
                    (_, otherwise) => otherwise,
                };
                (0..count).map(pick).collect()
            }
            (_, &[left, right]) => {
                let combine = |nth| facts::combine(op, self.fact(left, nth), self.fact(right, nth), &mut self.uses);
                (0..count).map(combine).collect()
            }
            _ => Vec::new(),
        }
    }

    /// A minimum or a clamp compares its first operand with its last, and is taken to leave that one as it is.
    fn limit(&mut self, op: GlslStd450Op, arguments: &[ValueId], count: usize) -> Vec<Fact> {
        use GlslStd450Op::{SClamp, SMax, SMin, UClamp, UMax, UMin};
        let (&[first, .., last], UMin | SMin | UMax | SMax | UClamp | SClamp) = (arguments, op) else {
            return Vec::new();
        };
        let mut results = Vec::new();
        for nth in 0..count {
            results.push(match (self.fact(first, nth), self.fact(last, nth)) {
                (other, Fact::Constant(_)) | (Fact::Constant(_), other) => other,
                (value, limit) => {
                    facts::compare(value, limit, &mut self.uses);
                    if let Fact::Parameter { .. } = value { limit } else { value }
                }
            });
        }
        results
    }

    fn built_in(&self, built_in: BuiltIn) -> Vec<Fact> {
        let debug_info = &self.kernel.debug_info;
        let waves = debug_info.threads().div_ceil(WAVE_SIZE);
        match built_in {
            BuiltIn::GlobalInvocationId | BuiltIn::LocalInvocationId => {
                debug_info.workgroup_size.map(|end| Fact::Index { end }).into()
            }
            BuiltIn::LocalInvocationIndex => vec![Fact::Index { end: debug_info.threads() }],
            BuiltIn::WorkgroupId => vec![Fact::Index { end: 1 }; 3],
            BuiltIn::NumWorkgroups => vec![Fact::Constant(1); 3],
            BuiltIn::SubgroupLocalInvocationId => vec![Fact::Index { end: WAVE_SIZE }],
            BuiltIn::SubgroupId => vec![Fact::Index { end: waves }],
            BuiltIn::SubgroupSize => vec![Fact::Constant(WAVE_SIZE)],
            BuiltIn::NumSubgroups => vec![Fact::Constant(waves)],
            _ => Vec::new(),
        }
    }

    fn load(&self, Place { access, .. }: &Place) -> Vec<Fact> {
        let variable = &self.kernel.debug_info.variables[access.variable];
        if variable.space == Space::Buffer {
            let fact_at = |offset| match (self.parameter_at)(access.variable, access.offset + offset) {
                Some(index) => Fact::Parameter { index, divisor: 1 },
                None => Fact::Unknown,
            };
            return access.layout.fixed_scalars().iter().map(|placed| fact_at(placed.offset)).collect();
        }
        let Some(facts) = self.locals.get(&access.variable) else { return Vec::new() };
        let scalars = scalars_at(&variable.layout, access.path.iter().copied()).unwrap_or_default();
        facts.get(scalars).unwrap_or_default().into()
    }

    fn store(&mut self, Place { access, .. }: &Place, value: ValueId) {
        let variable = &self.kernel.debug_info.variables[access.variable];
        if variable.space == Space::Local
            && let Some(count) = scalar_count(&variable.layout)
            && let Some(scalars) = scalars_at(&variable.layout, access.path.iter().copied())
        {
            let stored = self.facts(value);
            let facts = self.locals.entry(access.variable).or_insert_with(|| vec![Fact::Unknown; count]);
            for (fact, new) in facts[scalars].iter_mut().zip(stored) {
                *fact = new;
            }
        }
    }

    fn facts(&self, value: ValueId) -> Vec<Fact> {
        let count = scalar_count(&self.kernel.values[value].layout).unwrap_or(0);
        (0..count).map(|nth| self.fact(value, nth)).collect()
    }

    fn fact(&self, id: ValueId, nth: usize) -> Fact {
        let value = &self.kernel.values[id];
        let Some(words) = &value.constant else {
            return self.values.get(&id).and_then(|facts| facts.get(nth)).copied().unwrap_or_default();
        };
        let words_per_scalar = value.layout.as_components().map_or(1, |components| components.scalar.words());
        words.get(nth * words_per_scalar as usize).map_or(Fact::Unknown, |&word| Fact::Constant(word))
    }
}

/// Whether an instruction gives the number that it takes, perhaps in another type.
fn keeps_value(op: Op) -> bool {
    matches!(
        op,
        Op::CopyObject
            | Op::CopyLogical
            | Op::Bitcast
            | Op::UConvert
            | Op::SConvert
            | Op::ConvertFToU
            | Op::ConvertFToS
    )
}

fn scalar_count(layout: &Layout) -> Option<usize> {
    let count = layout.fixed_scalar_count();
    (count <= MAX_SCALARS).then_some(count as usize)
}

/// Which of a composite's scalars belong to the part that a path leads to. A dynamic index gives `None`.
fn scalars_at(composite: &Layout, path: impl Iterator<Item = Option<u32>>) -> Option<Range<usize>> {
    scalar_count(composite)?;
    let mut layout = composite;
    let mut start = 0;
    for index in path {
        let index = index?;
        start += layout.members().take(index as usize).map(|member| member.layout.fixed_scalar_count()).sum::<u64>();
        layout = layout.member(index)?.layout;
    }
    Some(start as usize..(start + layout.fixed_scalar_count()) as usize)
}
