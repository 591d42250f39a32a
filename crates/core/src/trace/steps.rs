//! The storage of a trace's steps.
//!
//! A step is one site of the kernel, run once by one wave. A trace may have millions, so they are kept in columns,
//! with one vector for each field. [`Step`](super::Step) is the view that reads one of them.

use serde::{Deserialize, Serialize};

use crate::base::index::index;
use crate::kernel::SiteId;
use crate::scenario::PassId;
use crate::values::lanes::{Lane, LaneMask};

index!(
    /// The position of a step in its trace.
    StepIndex
);
index!(
    /// The position of a wave among all the waves that a trace recorded.
    WaveId => Wave
);

/// One lane at one step, which names a value or a memory access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StepLane {
    pub step: StepIndex,
    pub lane: Lane,
}

/// One wave of one workgroup of one pass.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Wave {
    pub pass: PassId,
    /// The index of the workgroup, counted along x, then y, then z.
    pub workgroup: u32,
    /// The wave's number in its workgroup, as the device gives it.
    pub number: u32,
    /// The lanes that hold a thread.
    pub lanes: LaneMask,
    /// For each of those lanes, the index of its thread in the workgroup.
    pub threads: Vec<u16>,
}

impl Wave {
    /// The index in the workgroup of the thread that a lane holds, if it holds one.
    pub fn thread(&self, lane: Lane) -> Option<u32> {
        self.lanes.has(lane).then(|| self.threads[self.lanes.rank(lane)].into())
    }

    pub fn shares_workgroup_with(&self, other: &Self) -> bool {
        self.pass == other.pass && self.workgroup == other.workgroup
    }
}

/// Says that one word of a step is undefined in some lanes. Few words are, so only those have a mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct UndefinedMark {
    pub step: StepIndex,
    /// Which of the site's words it is.
    pub word: u32,
    pub lanes: LaneMask,
}

/// All recorded steps. Those of one pass are contiguous, and the passes are in order.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Steps {
    pub waves: Vec<Wave>,
    /// For each step, the site that ran.
    pub(super) site: Vec<SiteId>,
    /// For each step, the wave that ran it.
    pub(super) wave: Vec<WaveId>,
    /// For each step, the lanes that were active.
    pub(super) active: Vec<LaneMask>,
    /// For each step, where its values start in `words`.
    pub(super) start: Vec<usize>,
    /// The recorded values. A step has a row for each word of its site, and a row has an entry for each active lane.
    ///
    /// For example, a `vec2u` that lanes 0, 1 and 5 assign takes six entries: `x0 x1 x5 y0 y1 y5`.
    pub(super) words: Vec<u32>,
    /// The words that are undefined, sorted by step.
    pub(super) undefined: Vec<UndefinedMark>,
}

/// Steps with their values taken out. The values are most of the bytes, so they cross a pipe separately, compressed.
pub struct SplitSteps {
    pub headers: StepHeaders,
    pub words: Vec<u32>,
}

/// Everything about some steps except their values.
#[derive(Serialize, Deserialize)]
pub struct StepHeaders {
    pub(super) steps: Steps,
    pub(super) word_count: usize,
}

impl StepHeaders {
    /// The number of words that were taken out.
    pub fn word_count(&self) -> usize {
        self.word_count
    }
}

impl Steps {
    pub fn len(&self) -> usize {
        self.site.len()
    }

    pub fn is_empty(&self) -> bool {
        self.site.is_empty()
    }

    /// The memory that the steps take, which counts against the limit on a trace's size.
    pub fn bytes(&self) -> u64 {
        let header = size_of::<SiteId>() + size_of::<WaveId>() + size_of::<LaneMask>() + size_of::<usize>();
        (self.len() * header + size_of_val(&self.words[..]) + size_of_val(&self.undefined[..])) as u64
    }

    /// The number of 32-bit words that are recorded, over all steps and lanes.
    pub fn word_count(&self) -> usize {
        self.words.len()
    }

    /// Reserves memory for `words` more words.
    pub fn reserve(&mut self, words: usize) {
        self.words.reserve(words);
    }

    pub fn add_wave(&mut self, wave: Wave) -> WaveId {
        self.waves.push(wave);
        WaveId::new(self.waves.len() - 1)
    }

    /// Starts a step. The caller appends the step's rows to the vector that is returned.
    #[inline]
    pub fn push(&mut self, site: SiteId, wave: WaveId, active: LaneMask) -> &mut Vec<u32> {
        self.site.push(site);
        self.wave.push(wave);
        self.active.push(active);
        self.start.push(self.words.len());
        &mut self.words
    }

    /// Records that a word is undefined. Marks must be added in the order of their steps.
    pub fn mark_undefined(&mut self, mark: UndefinedMark) {
        self.undefined.push(mark);
    }

    /// Adds other waves and their steps after these.
    pub fn append(&mut self, mut other: Self) {
        if self.waves.is_empty() {
            *self = other;
            return;
        }
        let words = std::mem::take(&mut other.words);
        self.append_headers(other, self.words.len());
        self.words.extend(words);
    }

    /// Takes the values out. [`Self::from_parts`] puts them back.
    pub fn split(mut self) -> SplitSteps {
        let words = std::mem::take(&mut self.words);
        let headers = StepHeaders { steps: self, word_count: words.len() };
        SplitSteps { headers, words }
    }

    /// Joins parts that were split. `words` has the values of all the parts, in the same order.
    pub fn from_parts(parts: impl IntoIterator<Item = StepHeaders>, words: Vec<u32>) -> Self {
        let mut joined = Self { words, ..Self::default() };
        let mut first_word = 0;
        for part in parts {
            joined.append_headers(part.steps, first_word);
            first_word += part.word_count;
        }
        joined
    }

    /// Appends everything but the values of `other`, which will start at `first_word`.
    fn append_headers(&mut self, other: Self, first_word: usize) {
        let first_wave = self.waves.len();
        let first_step = self.len();

        self.waves.extend(other.waves);
        self.site.extend(other.site);
        self.wave.extend(other.wave.iter().map(|wave| WaveId::new(first_wave + wave.index())));
        self.active.extend(other.active);
        self.start.extend(other.start.iter().map(|start| first_word + start));
        for mark in other.undefined {
            self.undefined.push(UndefinedMark { step: StepIndex::new(first_step + mark.step.index()), ..mark });
        }
    }

    /// Frees the spare capacity of the two largest columns.
    pub(super) fn shrink(&mut self) {
        self.words.shrink_to_fit();
        self.active.shrink_to_fit();
    }

    /// The marks of one step.
    pub(super) fn marks(&self, step: StepIndex) -> &[UndefinedMark] {
        let first = self.undefined.partition_point(|mark| mark.step < step);
        let count = self.undefined[first..].iter().take_while(|mark| mark.step == step).count();
        &self.undefined[first..first + count]
    }
}
