//! The model of shared memory.
//!
//! Consecutive words lie in consecutive banks, and a bank serves one word at a time. If the lanes of a wave access
//! `tile[2 * lane]`, lanes 0 and 16 want the words 0 and 32, which are both in bank 0. That is a 2-way conflict. Lanes
//! that want the same word share it.
//!
//! The banks are 128 bytes wide together, so they serve a wave in *turns*: 32 lanes that want up to 4 bytes each, 16 that
//! want 8, or 8 that want 16. Lanes of different turns never conflict.
//!
//! Every variable is taken to start in bank 0. Another start would move all lanes by the same number of banks.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::kernel::Access;
use crate::values::lanes::{Lane, LaneMask};
use crate::values::scalar::WORD_BYTES;

/// The number of banks on NVIDIA and AMD GPUs.
pub const BANK_COUNT: u32 = 32;
/// No instruction moves more than this for one lane.
const MAX_PIECE_BYTES: u32 = 16;

/// A part of a value that one instruction moves. It is aligned to its size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Piece {
    /// In bytes, from the start of the value.
    offset: u32,
    /// 1, 2, 4, 8 or 16.
    bytes: u32,
    /// How many pieces of the value this one stands for. Those that lie whole words apart have the same conflicts.
    pub count: u32,
}

impl Piece {
    /// Cuts the bytes of a value into the widest pieces that are aligned whatever its indices are.
    ///
    /// A vector of three floats is one piece if its stride is 16, with its padding, and three if its stride is 12.
    pub fn all_of(access: &Access, spans: &[Range<u32>]) -> Vec<Self> {
        let strides = access.bounds.iter().fold(MAX_PIECE_BYTES, |bits, bound| bits | bound.stride);
        let mut pieces: Vec<Self> = Vec::new();
        for span in spans {
            let mut offset = span.start;
            while offset < span.end {
                let alignment = 1 << (strides | (access.offset + offset)).trailing_zeros();
                let bytes = u32::min(alignment, (span.end - offset).next_power_of_two());
                let is_alike =
                    |piece: &&mut Self| piece.bytes == bytes && piece.offset % WORD_BYTES == offset % WORD_BYTES;
                match pieces.iter_mut().find(is_alike) {
                    Some(piece) => piece.count += 1,
                    None => pieces.push(Self { offset, bytes, count: 1 }),
                }
                offset += bytes;
            }
        }
        pieces
    }

    /// The turns in which the banks serve these lanes. A turn with none of them is left out.
    pub fn turns(self, lanes: LaneMask) -> impl Iterator<Item = Turn> {
        let size = BANK_COUNT / self.words();
        let end = lanes.highest().map_or(0, |lane| lane.0 + 1);
        let all = (0..end).step_by(size as usize).map(move |first| lanes & LaneMask::range(first..first + size));
        all.filter(|lanes| !lanes.is_empty()).map(move |lanes| Turn { lanes, piece: self })
    }

    /// The number of neighbouring banks that it takes.
    fn words(self) -> u32 {
        self.bytes.div_ceil(WORD_BYTES)
    }
}

/// Lanes that the banks serve together, if they do not conflict.
#[derive(Clone, Copy, Debug)]
pub struct Turn {
    pub lanes: LaneMask,
    piece: Piece,
}

/// Some neighbouring words, and the lanes of a turn that want them.
pub struct BankRequest {
    pub banks: Range<u32>,
    pub lanes: LaneMask,
    /// How many requests the same banks serve before this one.
    pub position: u32,
    /// Whether the same banks have another request.
    pub has_conflict: bool,
}

impl Turn {
    /// The most distinct words that the lanes ask of one bank. `offsets` has the byte offset of each lane's value.
    pub(super) fn ways(self, offsets: &[u32]) -> u32 {
        let mut words = [0; BANK_COUNT as usize];
        let words = &mut words[..self.lanes.count() as usize];
        for (word, lane) in words.iter_mut().zip(self.lanes.lanes()) {
            *word = self.first_word(lane, offsets);
        }
        words.sort_unstable();

        // Pieces are aligned, so two that share any bank share their first.
        let mut by_bank = [0; BANK_COUNT as usize];
        for same_word in words.chunk_by(|a, b| a == b) {
            by_bank[(same_word[0] % BANK_COUNT) as usize] += 1;
        }
        by_bank.into_iter().max().unwrap_or(0)
    }

    /// What the lanes ask for, in the order of the addresses.
    pub(super) fn requests(self, offsets: &[u32]) -> Vec<BankRequest> {
        let mut lanes_by_word: BTreeMap<u32, LaneMask> = BTreeMap::new();
        for lane in self.lanes.lanes() {
            *lanes_by_word.entry(self.first_word(lane, offsets)).or_default() |= LaneMask::only(lane);
        }

        let mut by_bank = [0; BANK_COUNT as usize];
        let mut requests = Vec::new();
        for (word, lanes) in lanes_by_word {
            let bank = word % BANK_COUNT;
            let position = by_bank[bank as usize];
            requests.push(BankRequest { banks: bank..bank + self.piece.words(), lanes, position, has_conflict: false });
            by_bank[bank as usize] += 1;
        }
        for request in &mut requests {
            request.has_conflict = by_bank[request.banks.start as usize] > 1;
        }
        requests
    }

    fn first_word(self, lane: Lane, offsets: &[u32]) -> u32 {
        (offsets[lane.index()] + self.piece.offset) / WORD_BYTES
    }
}
