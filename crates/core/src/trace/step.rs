//! A view of one step, which reads its values out of the columns of [`Steps`].

use super::reading::{Base, Reading};
use super::steps::{StepIndex, Steps, Wave, WaveId};
use crate::files::SourceFile;
use crate::kernel::{Bound, Column, DebugInfo, Group, Role, Shuffle, Site, SiteId, SiteKind, WaveOp};
use crate::values::lanes::{Lane, LaneMask};
use crate::values::layout::PlacedScalar;
use crate::values::scalar::Scalar;

/// A ballot or a partition mask is a vector of this many words.
const MASK_WORDS: u32 = 4;

/// One site, run once by one wave.
#[derive(Clone, Copy)]
pub struct Step<'t> {
    pub index: StepIndex,
    pub debug_info: &'t DebugInfo,
    pub site_id: SiteId,
    pub site: &'t Site,
    pub wave_id: WaveId,
    pub wave: &'t Wave,
    /// The lanes that ran the site. Only these have values.
    pub active: LaneMask,
    pub wave_size: u32,
    steps: &'t Steps,
}

/// The recorded words of a step, as a table with a row for each word of the site and a column for each active lane.
///
/// A lane's column is its *rank*: the number of active lanes below it.
#[derive(Clone, Copy)]
pub(super) struct Rows<'t> {
    /// The rows one after another, followed by those of later steps.
    words: &'t [u32],
    active_lanes: usize,
}

impl Rows<'_> {
    #[inline]
    fn word(self, word: u32, rank: usize) -> u32 {
        self.words[word as usize * self.active_lanes + rank]
    }

    /// The bits of the scalar that starts at a word. A 64-bit scalar takes two, with the low one first.
    #[inline]
    pub fn bits(self, word: u32, scalar: Scalar, rank: usize) -> u64 {
        let low = self.word(word, rank);
        let high = if scalar.words() == 2 { self.word(word + 1, rank) } else { 0 };
        u64::from(high) << 32 | u64::from(low)
    }
}

/// The address that one active lane accesses.
#[derive(Clone, Copy)]
pub(super) struct LaneAddress {
    pub lane: Lane,
    /// The lane's column in the step's [`Rows`].
    pub rank: usize,
    /// The byte offset in the variable.
    pub offset: u32,
}

impl Steps {
    /// The view of a step. `debug_info` must be that of the step's pass.
    #[inline]
    pub fn get<'t>(&'t self, index: StepIndex, debug_info: &'t DebugInfo, wave_size: u32) -> Step<'t> {
        let site_id = self.site[index.index()];
        let wave_id = self.wave[index.index()];
        Step {
            index,
            debug_info,
            site_id,
            site: &debug_info.sites[site_id],
            wave_id,
            wave: &self.waves[wave_id],
            active: self.active[index.index()],
            wave_size,
            steps: self,
        }
    }
}

impl<'t> Step<'t> {
    /// All that the step recorded, row after row. `site_words` is the number of its site's words.
    #[inline]
    pub(crate) fn recorded_words(&self, site_words: u32) -> &'t [u32] {
        &self.steps.words[self.steps.start[self.index.index()]..][..(site_words * self.active.count()) as usize]
    }

    /// The name of the step's variable, operation or function.
    pub fn name(&self) -> String {
        self.debug_info.site_name(self.site)
    }

    pub fn file(&self) -> &'t SourceFile {
        &self.debug_info.files[self.site.at.file]
    }

    #[inline]
    pub(super) fn rows(&self) -> Rows<'t> {
        let start = self.steps.start[self.index.index()];
        Rows { words: &self.steps.words[start..], active_lanes: self.active.count() as usize }
    }

    /// One of the site's words in one lane, which must be active.
    pub fn word(&self, word: u32, lane: Lane) -> u32 {
        self.rows().word(word, self.active.rank(lane))
    }

    /// One of the site's words in every active lane.
    pub fn row(&self, word: u32) -> &'t [u32] {
        let Rows { words, active_lanes } = self.rows();
        let start = word as usize * active_lanes;
        &words[start..start + active_lanes]
    }

    /// The lanes in which the scalar that starts at a word is undefined.
    pub(super) fn undefined_lanes(&self, word: u32, scalar: Scalar) -> LaneMask {
        let words = word..word + scalar.words();
        let mut lanes = LaneMask::NONE;
        for mark in self.steps.marks(self.index) {
            if words.contains(&mark.word) {
                lanes |= mark.lanes;
            }
        }
        lanes
    }

    /// The scalars of a column in one lane, in declaration order. An inactive lane has none.
    pub fn readings(&self, column: &Column, lane: Lane) -> Vec<Reading> {
        if !self.active.has(lane) {
            return Vec::new();
        }
        let rows = self.rows();
        let rank = self.active.rank(lane);
        let marks = self.steps.marks(self.index);

        let mut readings = Vec::new();
        column.layout.for_each_fixed_scalar(&mut |PlacedScalar { offset, scalar }| {
            let word = column.word + offset / 4;
            let words = word..word + scalar.words();
            let is_marked = marks.iter().any(|mark| words.contains(&mark.word) && mark.lanes.has(lane));
            readings.push(Reading { number: scalar.with_bits(rows.bits(word, scalar, rank)), defined: !is_marked });
        });
        readings
    }

    /// The scalars of the column that has a role. There are none if the site has no such column.
    pub fn values(&self, role: Role, lane: Lane) -> Vec<Reading> {
        match self.site.column(role) {
            Some(column) => self.readings(column, lane),
            None => Vec::new(),
        }
    }

    /// The first word of an active lane's argument, or 0 if the site has none.
    pub fn argument(&self, lane: Lane) -> u32 {
        self.site.column(Role::Argument).map_or(0, |column| self.word(column.word, lane))
    }

    /// Reads a column of an active lane as a lane mask. It is empty unless the column has the size of one.
    pub fn mask(&self, role: Role, lane: Lane) -> LaneMask {
        match self.site.column(role) {
            Some(column) if column.layout.words() == MASK_WORDS => {
                LaneMask::from_words((0..MASK_WORDS).map(|word| self.word(column.word + word, lane)))
            }
            _ => LaneMask::NONE,
        }
    }

    pub fn wave_op(&self) -> Option<WaveOp> {
        match self.site.kind {
            SiteKind::Wave(op) => Some(op),
            _ => None,
        }
    }

    pub fn shuffle(&self) -> Option<Shuffle> {
        match self.site.kind {
            SiteKind::Wave(WaveOp::Shuffle(shuffle)) => Some(shuffle),
            _ => None,
        }
    }

    /// The lane that `lane` reads in a shuffle, if both are active.
    pub fn source_lane(&self, lane: Lane) -> Option<Lane> {
        if !self.active.has(lane) {
            return None;
        }
        self.shuffle()?.source(lane, self.argument(lane), self.active, self.wave_size)
    }

    /// The lanes whose operands make up an active lane's result.
    pub fn contributors(&self, lane: Lane) -> LaneMask {
        match self.wave_op() {
            Some(WaveOp::Shuffle(_)) => self.source_lane(lane).map_or(LaneMask::NONE, LaneMask::only),
            Some(op) => {
                let partition = self.mask(Role::Argument, lane);
                op.contributors(lane, partition, self.active).unwrap_or(LaneMask::only(lane))
            }
            None => LaneMask::only(lane),
        }
    }

    pub fn is_atomic(&self) -> bool {
        matches!(self.site.kind, SiteKind::Atomic(..))
    }

    /// Whether this is a partitioned operation in which a lane's mask leaves it out, or names a lane with another mask.
    pub fn is_in_bad_part(&self, lane: Lane) -> bool {
        if !matches!(self.wave_op(), Some(WaveOp::Arithmetic(_, _, Group::Partition))) || !self.active.has(lane) {
            return false;
        }
        let part_of = |lane| self.mask(Role::Argument, lane) & self.active;
        let part = part_of(lane);
        !part.has(lane) || part.lanes().any(|member| part_of(member) != part)
    }

    /// The byte offset that a lane accesses, unless the lane is inactive or out of bounds.
    pub fn address(&self, lane: Lane, runtime_array_len: u32) -> Option<u32> {
        if !self.active.has(lane) {
            return None;
        }
        // The run-time indices of an access are the first words of its site.
        self.site.kind.access()?.byte_offset(runtime_array_len, |nth| self.word(nth as u32, lane))
    }

    /// Calls `visit` for each active lane whose access is in bounds. This is the inner loop of building the indexes.
    #[inline]
    pub(super) fn for_each_address(&self, runtime_array_len: u32, mut visit: impl FnMut(LaneAddress)) {
        let Some(access) = self.site.kind.access() else { return };
        let rows = self.rows();
        let mut rank = 0;
        for lanes in self.active.ranges() {
            for lane in lanes {
                let offset = match access.bounds[..] {
                    // Most accesses have one index, so that case is written out.
                    [Bound { len, stride }] => {
                        let index = rows.word(0, rank);
                        (index < len.unwrap_or(runtime_array_len)).then(|| access.offset + index * stride)
                    }
                    _ => access.byte_offset(runtime_array_len, |nth| rows.word(nth as u32, rank)),
                };
                if let Some(offset) = offset {
                    visit(LaneAddress { lane: Lane::new(lane), rank, offset });
                }
                rank += 1;
            }
        }
    }

    /// What an active lane accesses, as source code with the lane's own indices: `pairs[3].key`.
    pub fn place(&self, lane: Lane) -> Option<String> {
        if !self.active.has(lane) {
            return None;
        }
        let access = self.site.kind.access()?;
        Some(self.debug_info.access_text(access, |nth| self.index_text(nth, lane)))
    }

    /// The `nth` run-time index of a lane's access, in decimal.
    fn index_text(&self, nth: usize, lane: Lane) -> String {
        let readings = self.readings(&self.site.columns[nth], lane);
        readings.first().map(|index| index.text(Base::Decimal)).unwrap_or_default()
    }
}
