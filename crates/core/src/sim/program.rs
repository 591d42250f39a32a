//! A kernel, decoded once into flat instructions over rows of lanes.
//!
//! Every 32-bit word of a value or local has a *slot*: one row, with a word for each lane. Calls are unfolded, and
//! the instructions keep the structured order of the blocks, so the lanes with the lowest position always run first.

use rspirv::spirv::BuiltIn;

use super::choice::{Choice, Outcome};
use crate::kernel::{Access, AtomicOp, Barrier, Location, SiteId, VariableId, WaveOp};
use crate::values::scalar::Scalar;

pub type Slot = u32;
/// A position in [`Program::instructions`].
pub type Position = u32;

pub struct Program {
    pub instructions: Vec<Instruction>,
    pub slots: u32,
    pub constants: Vec<(Slot, u32)>,
    pub built_ins: Vec<(BuiltIn, Slot)>,
    /// Open-ended arrays' lengths, by variable.
    pub lengths: Vec<(usize, Slot)>,
    /// Locals take the slots below this one.
    pub locals_end: Slot,
    /// For each variable.
    pub homes: Vec<Home>,
    pub shared_bytes: u32,
    /// The log of the size of the smallest scalar in shared memory.
    pub shared_shift: u32,
    /// For each site, the slots that it records.
    pub recorded: Vec<Vec<Slot>>,
}

pub struct Instruction {
    pub action: Action,
    pub at: Location,
    pub site: Option<SiteId>,
}

/// Where a scalar is held. `high` is the same as `low` unless it has 64 bits.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    pub low: Slot,
    pub high: Slot,
    pub scalar: Scalar,
}

/// Computes a whole row from two others, in a loop that the compiler vectorises.
pub type RowFunction = fn(out: &mut [u32], a: &[u32], b: &[u32], keep: Option<&[u32]>);
/// Computes one lane's scalar from the bits of any number of others.
pub type LaneFunction = Box<dyn Fn(&[u64]) -> u64 + Send + Sync>;

/// The most inputs of a [`LaneFunction`]: those of a 4×4 matrix.
pub const MAX_INPUTS: usize = 16;

pub enum Action {
    Row {
        function: RowFunction,
        out: Slot,
        a: Slot,
        b: Slot,
        special: Special,
    },
    Lanes {
        function: LaneFunction,
        out: Cell,
        inputs: Vec<Cell>,
        special: Special,
    },
    Select {
        out: Slot,
        condition: Slot,
        yes: Slot,
        no: Slot,
    },
    /// Pairs of target and source.
    Copy(Vec<(Slot, Slot)>),
    /// The slots hold nothing that was written. `arises` is set where that is already a value, not a variable.
    Forget {
        slots: std::ops::Range<Slot>,
        arises: bool,
    },
    /// Copies from a fixed place in a local, which may hold nothing that was written.
    Recall(Vec<(Slot, Slot)>, VariableId),
    Load(Box<Transfer>),
    Store(Box<Transfer>),
    Atomic(Box<Transfer>, AtomicOp, [Option<Cell>; 2]),
    Wave(Box<WaveAction>),
    Barrier(Barrier),
    Nothing,
    /// An iteration of a loop starts.
    Iterate,
    Jump(Position),
    Branch {
        condition: Slot,
        then: Position,
        otherwise: Position,
    },
    Choose(Choice),
    /// The two sides of a choice meet.
    Merge {
        condition: Slot,
        outcomes: Vec<Outcome>,
    },
    Switch {
        selector: Cell,
        default: Position,
        cases: Vec<(u64, Position)>,
    },
    End,
}

/// How the undefined bits of an operation's inputs reach its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Special {
    /// Any of them makes the whole result undefined.
    None,
    /// A defined zero settles its bit.
    And,
    /// A defined one settles its bit. The mask has the bits that the type uses, of which a bool has one.
    Or(u64),
    /// Each bit depends on the same bit of the inputs.
    Bitwise,
    /// Each bit depends on the same and lower bits of the inputs.
    Carries,
    /// The same, and a factor that is a defined zero settles the result.
    Product,
    /// A defined bit in which the inputs differ settles the result.
    Equality,
    /// The bits of so many inputs are moved about, as the other inputs say.
    Moves(u8),
    /// The same for the first input. An amount of so many bits or more makes the result undefined.
    Shift(u8),
    /// The first input picks one of the others.
    Picks,
}

/// Which memory a variable is in, and where it starts.
#[derive(Clone, Copy)]
pub enum Home {
    Local(Slot),
    Shared(u32),
    Buffer,
}

/// A load, store or atomic.
pub struct Transfer {
    pub home: Home,
    pub access: Access,
    pub indices: Vec<Slot>,
    /// Each scalar's byte offset from the place, and where its value is held.
    pub cells: Vec<(u32, Cell)>,
}

impl Transfer {
    /// Each slot of the value with that of the local which starts at `first`, for a place at a byte offset in it.
    pub fn local_slots(&self, first: Slot, offset: u32) -> impl Iterator<Item = (Slot, Slot)> {
        self.cells.iter().flat_map(move |&(start, cell)| cell.slots().zip(first + (offset + start) / 4..))
    }

    /// The same for its own place, if that is fixed and in a local.
    pub fn fixed_slots(&self) -> Option<impl Iterator<Item = (Slot, Slot)>> {
        let Home::Local(first) = self.home else { return None };
        self.indices.is_empty().then(|| self.local_slots(first, self.access.offset))
    }
}

pub struct WaveAction {
    pub op: WaveOp,
    pub operand: Vec<Cell>,
    pub argument: Vec<Slot>,
    pub result: Vec<Cell>,
}

impl Cell {
    pub fn word(slot: Slot) -> Self {
        Self { low: slot, high: slot, scalar: Scalar::U32 }
    }

    pub fn is_wide(self) -> bool {
        self.scalar.bits == 64
    }

    pub fn slots(self) -> impl Iterator<Item = Slot> {
        [self.low, self.high].into_iter().take(self.scalar.words() as usize)
    }
}
