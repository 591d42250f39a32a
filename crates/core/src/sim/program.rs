//! The code that the simulator runs: a kernel, decoded into one flat list of instructions.
//!
//! Every 32-bit word of a value or of a local variable has a *slot*. At run time a slot is a *row*, with one word for
//! each lane. So `c = a + b` on a `vec2u` becomes two instructions, each of which adds two rows:
//!
//! ```text
//! Row { function: add, out: 4, a: 0, b: 2 }      c.x = a.x + b.x, in every active lane
//! Row { function: add, out: 5, a: 1, b: 3 }      c.y = a.y + b.y
//! ```
//!
//! Calls are inlined, and the instructions keep the structured order of the blocks. Reconvergence depends on that.

use std::ops::Range;
use std::sync::OnceLock;

use rspirv::spirv::BuiltIn;

use super::definedness::TaintRule;
use crate::analysis::Tracking;
use crate::kernel::{
    Access, Arithmetic, AtomicOp, Barrier, Kernel, Location, MatrixProduct, SiteId, VariableId, WaveOp,
};
use crate::values::scalar::{Scalar, WORD_BYTES};

/// The index of a row in a wave's registers.
pub type Slot = u32;
/// An index into [`Program::instructions`].
pub type Position = u32;

/// A decoded kernel. It does not depend on the wave size.
#[derive(Default)]
pub struct Program {
    /// The values that its [`Inspection`]s look for.
    pub tracking: Tracking,
    pub instructions: Vec<Instruction>,
    /// How many slots a wave needs.
    pub slot_count: u32,
    /// How many of those hold local variables. They come first.
    pub local_slot_count: u32,
    /// The slots that are filled before the first instruction, and that no instruction writes.
    pub inputs: Vec<InputSlot>,
    /// The first slot of `WorkgroupId`, if the kernel reads it. It is filled again for each workgroup.
    pub workgroup_id_slot: Option<Slot>,
    /// The first slot of `GlobalInvocationId`, if the kernel reads it. It too is filled again for each workgroup.
    pub global_id_slot: Option<Slot>,
    /// For each variable, where it is stored.
    pub storage: Vec<Storage>,
    /// The size of all shared variables together.
    pub shared_bytes: u32,
    /// The base-2 logarithm of the bytes of the smallest scalar in shared memory. It is 2 at most.
    pub shared_granule_log2: u32,
    /// For each site, the slots that its steps record.
    pub recorded: Vec<Vec<Slot>>,
    /// For each value that has been decoded, the slot of each of its words. A value that only rearranges others
    /// shares their slots.
    pub value_slots: Vec<Option<Vec<Slot>>>,
    /// Few runs need these, so they are found on first use.
    pub(super) loop_slots: OnceLock<Vec<Slot>>,
}

impl Program {
    /// Whether a thread could tell which others share its wave, if no threads meet in memory.
    pub fn sees_waves(&self) -> bool {
        use BuiltIn::{GlobalInvocationId, LocalInvocationId, LocalInvocationIndex, NumWorkgroups, WorkgroupId};
        let is_about_waves = |input: &InputSlot| match input.input {
            Input::BuiltIn(GlobalInvocationId | LocalInvocationId | LocalInvocationIndex) => false,
            Input::BuiltIn(NumWorkgroups | WorkgroupId) | Input::Constant(_) | Input::ArrayLength(_) => false,
            Input::BuiltIn(_) => true,
        };
        self.inputs.iter().any(is_about_waves)
            || self.instructions.iter().any(|instruction| matches!(instruction.action, Action::Wave(_)))
    }

    /// The slots that hold the [`LoopState`](crate::kernel::LoopState) of the kernel.
    pub fn loop_slots(&self, kernel: &Kernel) -> &[Slot] {
        self.loop_slots.get_or_init(|| {
            let state = kernel.loop_state();
            let mut slots: Vec<Slot> = Vec::new();
            for value in state.values {
                slots.extend(self.value_slots[value.index()].iter().flatten());
            }
            for local in state.locals {
                if let Storage::Local { first_slot } = self.storage[local.index()] {
                    slots.extend(first_slot..first_slot + kernel.debug_info.variables[local].layout.words());
                }
            }
            slots.sort_unstable();
            slots.dedup();
            slots
        })
    }
}

/// A slot whose value is known before a wave starts.
#[derive(Clone, Copy)]
pub struct InputSlot {
    pub slot: Slot,
    pub input: Input,
}

/// What an [`InputSlot`] holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Input {
    Constant(u32),
    /// The first component of a built-in variable. Any others are in the slots that follow.
    BuiltIn(BuiltIn),
    /// The length of a buffer's runtime array.
    ArrayLength(VariableId),
}

/// Which memory a variable is in, and where it starts.
#[derive(Clone, Copy)]
pub enum Storage {
    Local {
        first_slot: Slot,
    },
    /// `base` is a byte offset in the workgroup's shared memory.
    Shared {
        base: u32,
    },
    Buffer,
}

/// Where one scalar is held: in one slot, or in two if it has 64 bits.
#[derive(Clone, Copy, Debug)]
pub struct Register {
    pub low: Slot,
    /// The slot of the upper 32 bits. For a narrower scalar it is the same as `low`.
    pub high: Slot,
    pub scalar: Scalar,
}

impl Register {
    /// Treats one slot as a `u32`.
    pub fn word(slot: Slot) -> Self {
        Self { low: slot, high: slot, scalar: Scalar::U32 }
    }

    pub fn is_wide(self) -> bool {
        self.scalar.bits == 64
    }

    /// The one or two slots, the low one first.
    pub fn slots(self) -> impl Iterator<Item = Slot> {
        [self.low, self.high].into_iter().take(self.scalar.words() as usize)
    }
}

/// One instruction, which all active lanes of a wave run together.
pub struct Instruction {
    pub action: Action,
    pub location: Location,
    /// If there is a site, the wave makes a step once the action is done.
    pub site: Option<SiteId>,
}

/// What an instruction does.
// With a tag of its own, the interpreter need not work the variant out from the spare values of a field.
#[repr(u8)]
pub enum Action {
    Row(RowAction),
    PerLane(Box<PerLaneAction>),
    Select(Select),
    Inspect(Box<Inspection>),
    /// A float is about to lose its type, so a store would not show whether it is finite.
    NoteFloat(Register),
    /// Copies slots. A store to a fixed place in a local variable is just this.
    Copy(Vec<SlotCopy>),
    /// A local variable comes into scope, and holds nothing that was written.
    Declare(Range<Slot>),
    /// An `OpUndef`: the slots get a value that is undefined from here on.
    Undefined(Range<Slot>),
    /// A load from a fixed place in a local variable. It differs from a copy in that the local may be unwritten.
    LoadLocal {
        copies: Vec<SlotCopy>,
        variable: VariableId,
    },
    Load(Box<MemoryAction>),
    Store(Box<MemoryAction>),
    Atomic(Box<AtomicAction>),
    Wave(Box<WaveAction>),
    Barrier(Barrier),
    /// Does nothing but carry a site.
    Nothing,
    /// An iteration of a loop starts, and counts against the budget.
    Iterate,
    Jump(Position),
    Branch(Branch),
    Choose(Choice),
    Merge(Merge),
    Switch(Box<Switch>),
    End,
}

/// Computes a whole row from two others, in a loop that the compiler vectorizes.
///
/// If some lanes are inactive, `keep` has all ones in each lane of `out` that must stay as it is.
pub type RowFunction = fn(out: &mut [u32], a: &[u32], b: &[u32], keep: Option<&[u32]>);

/// The fast form of arithmetic, for common instructions on 32 bits. With one operand, `b` is the same as `a`.
pub struct RowAction {
    pub function: RowFunction,
    pub out: Slot,
    pub a: Slot,
    pub b: Slot,
    pub rule: TaintRule,
}

/// Computes one lane's scalar from the bits of its inputs.
///
/// The slice is padded to [`MAX_INPUTS`](super::definedness::MAX_INPUTS), and bits beyond the result's width are
/// dropped afterwards.
pub type LaneFunction = Box<dyn Fn(&[u64]) -> u64 + Send + Sync>;

/// The general form of arithmetic, for any widths and any number of inputs. It calls a function once for each lane.
pub struct PerLaneAction {
    pub function: LaneFunction,
    pub out: Register,
    pub inputs: Vec<Register>,
    pub rule: TaintRule,
}

/// Looks at a computation that has just run, and makes it a taint source where it has made a value that is tracked.
pub struct Inspection {
    pub operation: Arithmetic,
    pub inputs: Vec<Register>,
    pub out: Register,
    /// It is a product with a large odd constant, and so part of a hash.
    pub has_hash_factor: bool,
}

/// `out = condition ? if_true : if_false`, on one word.
#[derive(Clone, Copy)]
pub struct Select {
    pub out: Slot,
    pub condition: Slot,
    pub if_true: Slot,
    pub if_false: Slot,
}

/// `target = source`, on one word.
#[derive(Clone, Copy)]
pub struct SlotCopy {
    pub target: Slot,
    pub source: Slot,
}

/// Which way a value moves between registers and a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Load,
    Store,
}

/// The part of a variable that a load, a store or an atomic accesses, and the registers of its value.
pub struct MemoryAction {
    pub storage: Storage,
    pub access: Access,
    /// The slot of each run-time index, in the order of [`Access::bounds`].
    pub indices: Vec<Slot>,
    pub scalars: Vec<MovedScalar>,
}

/// One scalar of a value that is loaded or stored.
#[derive(Clone, Copy)]
pub struct MovedScalar {
    /// The byte offset of the scalar from the address of the access.
    pub offset: u32,
    pub register: Register,
}

/// One word of a [`MovedScalar`].
#[derive(Clone, Copy)]
pub struct MovedWord {
    /// The byte offset of the word from the address of the access.
    pub offset: u32,
    pub slot: Slot,
}

impl MovedScalar {
    /// The one or two words, the low one first.
    #[inline]
    pub fn words(self) -> impl Iterator<Item = MovedWord> {
        (0..self.register.scalar.words()).map(move |nth| {
            let slot = if nth == 0 { self.register.low } else { self.register.high };
            MovedWord { offset: self.offset + nth * WORD_BYTES, slot }
        })
    }

    /// The copies that load or store the scalar, at a byte offset in the local variable that starts at `first_slot`.
    #[inline]
    pub fn local_copies(self, direction: Direction, first_slot: Slot, offset: u32) -> impl Iterator<Item = SlotCopy> {
        self.words().map(move |word| {
            let local = first_slot + (offset + word.offset) / WORD_BYTES;
            match direction {
                Direction::Load => SlotCopy { target: word.slot, source: local },
                Direction::Store => SlotCopy { target: local, source: word.slot },
            }
        })
    }
}

/// An atomic operation on one scalar.
pub struct AtomicAction {
    pub op: AtomicOp,
    /// Its only scalar receives the old value.
    pub memory: MemoryAction,
    pub operand: Option<Register>,
    /// The value that a compare-exchange expects to find.
    pub comparator: Option<Register>,
}

impl AtomicAction {
    /// The register that receives what each lane found in memory.
    #[inline]
    pub fn old_value(&self) -> Register {
        self.memory.scalars[0].register
    }
}

/// A wave operation.
pub struct WaveAction {
    pub op: WaveOp,
    /// The components of the value that each lane contributes.
    pub operand: Vec<Register>,
    /// The words that steer the operation, such as a shuffle's lane or a partition's mask.
    pub argument: Vec<Slot>,
    pub result: Vec<Register>,
    /// The types of the tiles, if it multiplies some.
    pub product: Option<MatrixProduct>,
}

/// A two-way branch.
#[derive(Clone, Copy)]
pub struct Branch {
    pub condition: Slot,
    pub then: Position,
    pub otherwise: Position,
}

/// A branch that only chooses a value: its sides change nothing but temporaries.
///
/// Its condition may be undefined without being a fault. `interpreter::choice` says how.
#[derive(Clone, Copy)]
pub struct Choice {
    pub branch: Branch,
    /// The position of the [`Merge`] that both sides lead to.
    pub merge: Position,
}

/// The place where the two sides of a [`Choice`] meet.
pub struct Merge {
    pub condition: Slot,
    pub words: Vec<ChosenWord>,
}

/// A word that a side of a [`Choice`] may write.
#[derive(Clone, Copy)]
pub struct ChosenWord {
    pub slot: Slot,
    /// This slot receives what the side that was not taken would have left in the word.
    pub alternative: Slot,
    /// At the branch the word holds the condition or its negation, so each side knows its value.
    pub follows_condition: bool,
}

/// A branch with any number of targets.
pub struct Switch {
    pub selector: Register,
    pub cases: Vec<Case>,
    pub default: Position,
}

/// Lanes whose selector has this value go to this target.
pub struct Case {
    pub value: u64,
    pub target: Position,
}
