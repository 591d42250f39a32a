//! Finds the places in memory that the address of a [`PointerAccess`] can have been loaded from.
//!
//! The search goes back word by word, so the two pointers of one struct are told apart. It takes no account of control
//! flow, and it also finds the indices that were added to an address. Neither does harm: a scenario looks at each place,
//! and keeps those that hold an address.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use rspirv::spirv::Op;

use super::{Kernel, Operation, Place, PointerAccess, Space, Terminator, ValueId, VariableId};
use crate::values::layout::Layout;
use crate::values::scalar::WORD_BYTES;

/// The scalar in memory that a part of an address was loaded from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PointerSource {
    pub holder: PointerHolder,
    pub position: Position,
    /// The scalar has 64 bits.
    pub is_wide: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointerHolder {
    Buffer(VariableId),
    /// Whatever the pointer access with this index reaches.
    Pointee(usize),
}

/// The places in a buffer that an access can reach, whatever its run-time indices are.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Position {
    /// The byte offset with every such index at zero.
    pub offset: u32,
    /// The stride of each index, outermost first.
    pub strides: Vec<u32>,
}

impl Position {
    pub fn can_be(&self, offset: u32) -> bool {
        let Some(distance) = offset.checked_sub(self.offset) else { return false };
        self.strides.iter().fold(distance, |rest, &stride| rest % stride.max(1)) == 0
    }
}

impl Kernel {
    /// For each of the kernel's pointer accesses, the sources of its address.
    pub fn pointer_sources(&self) -> Vec<Vec<PointerSource>> {
        let definitions = Definitions::of(self);
        self.pointer_accesses.iter().map(|access| definitions.sources_of(access.address)).collect()
    }
}

/// One word of a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ValueWord {
    value: ValueId,
    word: u32,
}

struct Store<'k> {
    place: &'k Place,
    value: ValueId,
}

struct Definitions<'k> {
    kernel: &'k Kernel,
    operations: HashMap<ValueId, &'k Operation>,
    /// The argument of each parameter, and what each call may return.
    passed: HashMap<ValueId, Vec<ValueId>>,
    stores: HashMap<VariableId, Vec<Store<'k>>>,
    /// The index of the pointer access that gives each value.
    pointees: HashMap<ValueId, usize>,
}

impl<'k> Definitions<'k> {
    fn of(kernel: &'k Kernel) -> Self {
        let results = kernel.pointer_accesses.iter().enumerate();
        let pointees = results.filter_map(|(index, access)| Some((access.result?, index))).collect();
        let mut found =
            Self { kernel, operations: HashMap::new(), passed: HashMap::new(), stores: HashMap::new(), pointees };
        for function in &kernel.functions {
            for block in &function.blocks {
                for instruction in &block.instructions {
                    found.add(&instruction.operation, instruction.result);
                }
                if let (Terminator::Return(Some(value)), Some(result)) = (&block.terminator, function.result) {
                    found.passed.entry(result).or_default().push(*value);
                }
            }
        }
        found
    }

    fn add(&mut self, operation: &'k Operation, result: Option<ValueId>) {
        match operation {
            Operation::Store(place, value) => {
                self.stores.entry(place.access.variable).or_default().push(Store { place, value: *value });
            }
            Operation::Call(callee, arguments) => {
                for (&parameter, &argument) in self.kernel.functions[*callee].parameters.iter().zip(arguments) {
                    self.passed.insert(parameter, vec![argument]);
                }
            }
            _ => self.operations.extend(result.map(|result| (result, operation))),
        }
    }

    fn layout(&self, value: ValueId) -> &'k Layout {
        &self.kernel.values[value].layout
    }

    fn all_words(&self, value: ValueId) -> impl Iterator<Item = ValueWord> {
        (0..self.layout(value).words()).map(move |word| ValueWord { value, word })
    }

    fn sources_of(&self, address: ValueId) -> Vec<PointerSource> {
        let mut sources = Vec::new();
        let mut seen = HashSet::new();
        let mut pending: Vec<ValueWord> = self.all_words(address).collect();
        while let Some(used) = pending.pop() {
            if seen.insert(used)
                && let Some(source) = self.follow(used, &mut pending)
                && !sources.contains(&source)
            {
                sources.push(source);
            }
        }
        sources
    }

    /// Returns the source that a word was loaded from, or else adds the words that it was made from to `pending`.
    fn follow(&self, used: ValueWord, pending: &mut Vec<ValueWord>) -> Option<PointerSource> {
        let ValueWord { value, word } = used;
        if let Some(&access) = self.pointees.get(&value) {
            let PointerAccess { pointee, position, .. } = &self.kernel.pointer_accesses[access];
            let scalar = scalar_with_word(pointee, word)?;
            let position = Position { offset: position.offset.wrapping_add(scalar.offset), ..position.clone() };
            return Some(PointerSource { holder: PointerHolder::Pointee(access), position, is_wide: scalar.is_wide });
        }
        if let Some(values) = self.passed.get(&value) {
            pending.extend(values.iter().map(|&value| ValueWord { value, word }));
            return None;
        }
        match self.operations.get(&value)? {
            Operation::Load(place) | Operation::Atomic { place, .. } => return self.follow_load(place, word, pending),
            Operation::Compute { op, arguments, literals } => {
                self.follow_computation(*op, arguments, literals, word, pending)
            }
            Operation::Glsl(_, arguments) => pending.extend(arguments.iter().flat_map(|&value| self.all_words(value))),
            Operation::Wave { operand: Some(operand), .. } => pending.extend(self.all_words(*operand)),
            _ => {}
        }
        None
    }

    fn follow_load(&self, place: &Place, word: u32, pending: &mut Vec<ValueWord>) -> Option<PointerSource> {
        let access = &place.access;
        let scalar = scalar_with_word(&access.layout, word)?;
        let offset = access.offset + scalar.offset;
        if self.kernel.debug_info.variables[access.variable].space == Space::Buffer {
            let position = Position { offset, strides: access.bounds.iter().map(|bound| bound.stride).collect() };
            let holder = PointerHolder::Buffer(access.variable);
            return Some(PointerSource { holder, position, is_wide: scalar.is_wide });
        }

        // Both offsets are those with every run-time index at zero. They can be compared if the indices stand alike.
        for Store { place: stored, value } in self.stores.get(&access.variable)? {
            let mut steps = stored.access.path.iter().zip(&access.path);
            if steps.clone().any(|(left, right)| left.is_some() && right.is_some() && left != right) {
                continue;
            }
            let stand_alike = stored.indices.len() == place.indices.len() && steps.all(|(left, right)| left == right);
            for candidate in self.all_words(*value) {
                let written = scalar_with_word(&stored.access.layout, candidate.word);
                if !stand_alike || written.is_some_and(|written| stored.access.offset + written.offset == offset) {
                    pending.push(candidate);
                }
            }
        }
        None
    }

    fn follow_computation(&self, op: Op, arguments: &[ValueId], path: &[u32], word: u32, pending: &mut Vec<ValueWord>) {
        match (op, arguments) {
            (Op::CompositeExtract, &[value]) => {
                pending.push(ValueWord { value, word: words_at(self.layout(value), path).start + word });
            }
            (Op::CompositeInsert, &[part, whole]) => {
                let replaced = words_at(self.layout(whole), path);
                let inserted = ValueWord { value: part, word: word.wrapping_sub(replaced.start) };
                pending.push(if replaced.contains(&word) { inserted } else { ValueWord { value: whole, word } });
            }
            (Op::CompositeConstruct, _) => {
                pending.extend(arguments.iter().flat_map(|&value| self.all_words(value)).nth(word as usize));
            }
            (Op::Select, [_, choices @ ..]) => pending.extend(choices.iter().map(|&value| ValueWord { value, word })),
            _ => pending.extend(arguments.iter().flat_map(|&value| self.all_words(value))),
        }
    }
}

/// The words of a value that a path of indices leads to. A corrupt path leads to none.
fn words_at(mut layout: &Layout, path: &[u32]) -> Range<u32> {
    let mut first = 0;
    for &index in path {
        let Some(member) = layout.member(index) else { return 0..0 };
        first += member.offset / WORD_BYTES;
        layout = member.layout;
    }
    first..first + layout.words()
}

struct FoundScalar {
    offset: u32,
    is_wide: bool,
}

/// The scalar of a type that goes into a word of the registers.
fn scalar_with_word(layout: &Layout, mut word: u32) -> Option<FoundScalar> {
    if let Layout::Scalar(scalar) = layout {
        return Some(FoundScalar { offset: 0, is_wide: scalar.bits == 64 });
    }
    for member in layout.members() {
        if word < member.layout.words() {
            let inner = scalar_with_word(member.layout, word)?;
            return Some(FoundScalar { offset: member.offset + inner.offset, ..inner });
        }
        word -= member.layout.words();
    }
    None
}
