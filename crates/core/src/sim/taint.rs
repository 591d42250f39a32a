//! Why a word is undefined.
//!
//! An undefined value is no fault in itself: many scans shuffle from a lane that does not exist, and then ignore the
//! result. So the simulator tracks such values as taint analysis does:
//!
//! - A *taint source* makes one: a read of unwritten memory, a shuffle from an inactive lane, or a division by zero.
//! - Arithmetic passes the taint on, bit by bit, by the rules in `definedness`.
//! - A *taint sink* is a use that changes what the kernel does: a branch, an index, or a store to a buffer.
//!
//! Only a tainted value that reaches a sink is a finding, and the finding names both its source and its sink.
//!
//! A run for a [`Tracker`](crate::analysis::Tracker) follows other values in the same way, such as NaNs. In it,
//! "undefined" means no more than "tainted".

use crate::analysis::TaintSource;

/// The low bits of [`Taint::cause`] that hold a lane.
const LANE_BITS: u32 = 8;
/// Those bits are all set if the cause names no lane.
const NO_LANE: u32 = (1 << LANE_BITS) - 1;
/// How many sources the other bits can tell apart. All zeros and all ones have meanings of their own.
const MAX_SOURCES: usize = (1 << (u32::BITS - LANE_BITS)) - 2;

/// Which bits of one word are undefined, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Taint {
    /// The upper bits hold one more than an index into [`TaintSources`]. The lower ones hold the lane that a shuffle
    /// asked for. They are packed, because there is a taint for every lane of every slot.
    cause: u32,
    bits: u32,
}

impl Taint {
    /// The word is fully defined.
    pub const NONE: Self = Self { cause: 0, bits: 0 };
    /// The word is in memory that nobody wrote. It has no source yet: the load that reads it will be that.
    pub const UNWRITTEN: Self = Self { cause: u32::MAX, bits: u32::MAX };

    /// A mask of the bits that are undefined.
    pub fn bits(self) -> u32 {
        self.bits
    }

    /// The index of the source. A defined word has none, and nor has unwritten memory that was never read.
    pub fn source_index(self) -> Option<usize> {
        if self.cause == Self::UNWRITTEN.cause {
            return None;
        }
        ((self.cause >> LANE_BITS) as usize).checked_sub(1)
    }

    /// The inactive lane that a shuffle asked for, if that is the cause and the wave has such a lane.
    pub fn wanted_lane(self) -> Option<u32> {
        match self.cause & NO_LANE {
            NO_LANE => None,
            lane => Some(lane),
        }
    }

    pub fn with_wanted_lane(self, lane: Option<u32>) -> Self {
        if self == Self::NONE {
            return self;
        }
        Self { cause: (self.cause & !NO_LANE) | lane.unwrap_or(NO_LANE), ..self }
    }

    /// The same cause, for other bits. With no bits or no cause, the word is defined.
    pub fn in_bits(self, bits: u32) -> Self {
        if self == Self::NONE || bits == 0 { Self::NONE } else { Self { bits, ..self } }
    }

    /// The taint of a value that may depend on this word in any way: one undefined bit spreads to all.
    pub fn spread(self) -> Self {
        self.in_bits(u32::MAX)
    }

    /// The taint of a value that is computed from two words, of which this is the first.
    pub fn combine(self, second: Self) -> Self {
        if self == Self::NONE { second.spread() } else { self.spread() }
    }
}

/// The taint sources that the waves of one workgroup have run, in order.
#[derive(Default)]
pub struct TaintSources {
    sources: Vec<TaintSource>,
}

impl TaintSources {
    /// Adds a source, and returns the taint of a word that it makes wholly undefined.
    ///
    /// Once the indices run out, later sources share the last. Findings are still made, but may name the wrong line.
    pub fn add(&mut self, source: TaintSource) -> Taint {
        self.sources.truncate(MAX_SOURCES - 1);
        self.sources.push(source);
        Taint { cause: ((self.sources.len() as u32) << LANE_BITS) | NO_LANE, bits: u32::MAX }
    }

    pub fn source_of(&self, taint: Taint) -> Option<&TaintSource> {
        taint.source_index().map(|index| &self.sources[index])
    }

    pub fn clear(&mut self) {
        self.sources.clear();
    }
}
