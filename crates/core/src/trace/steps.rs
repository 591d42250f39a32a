//! Steps, held in columns.

use serde::{Deserialize, Serialize};

use crate::base::index::index;
use crate::kernel::SiteId;
use crate::scenario::PassId;
use crate::values::lanes::{Lane, LaneMask};

index!(StepIndex);
index!(WaveId => Wave);

/// One wave of one workgroup of one pass.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Wave {
    pub pass: PassId,
    /// Counted along x, then y, then z.
    pub workgroup: u32,
    /// Within the workgroup, as the device numbers it.
    pub number: u32,
    /// The lanes that hold a thread.
    pub lanes: LaneMask,
    /// For each of those, the thread's index in the workgroup.
    pub threads: Vec<u16>,
}

impl Wave {
    pub fn thread(&self, lane: Lane) -> Option<u32> {
        self.lanes.has(lane).then(|| self.threads[self.lanes.rank(lane)].into())
    }

    pub fn with_workgroup(&self, other: &Self) -> bool {
        (self.pass, self.workgroup) == (other.pass, other.workgroup)
    }
}

/// Lanes in which one word of a step is undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    pub step: StepIndex,
    pub word: u32,
    pub lanes: LaneMask,
}

/// The steps of a pass stand together, and passes are in order.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Steps {
    pub waves: Vec<Wave>,
    pub(super) site: Vec<SiteId>,
    pub(super) wave: Vec<WaveId>,
    pub(super) active: Vec<LaneMask>,
    /// Where each step starts in `words`.
    pub(super) start: Vec<usize>,
    /// For each step, for each word of its site, one word for each active lane.
    pub(super) words: Vec<u32>,
    /// In order of step.
    pub(super) undefined: Vec<Mark>,
}

impl Steps {
    pub fn len(&self) -> usize {
        self.site.len()
    }

    pub fn bytes(&self) -> u64 {
        let per_step = size_of::<(SiteId, WaveId, usize)>() + size_of::<LaneMask>();
        (self.len() * per_step + size_of_val(&self.words[..]) + size_of_val(&self.undefined[..])) as u64
    }

    /// The 32-bit values that it holds, of all lanes.
    pub fn values(&self) -> usize {
        self.words.len()
    }

    pub fn reserve(&mut self, words: usize) {
        self.words.reserve(words);
    }

    pub fn add_wave(&mut self, wave: Wave) -> WaveId {
        self.waves.push(wave);
        WaveId::new(self.waves.len() - 1)
    }

    /// Starts a step. Its words go into the vector that comes back.
    pub fn push(&mut self, site: SiteId, wave: WaveId, active: LaneMask) -> &mut Vec<u32> {
        self.site.push(site);
        self.wave.push(wave);
        self.active.push(active);
        self.start.push(self.words.len());
        &mut self.words
    }

    /// Marks must come in order of step.
    pub fn mark(&mut self, mark: Mark) {
        self.undefined.push(mark);
    }

    /// Joins parts whose words were taken out, each with the number of those.
    pub fn join(parts: impl Iterator<Item = (Self, usize)>) -> Self {
        let (mut whole, mut end) = (Self::default(), 0);
        for (part, words) in parts {
            whole.append_heads(part, end);
            end += words;
        }
        whole
    }

    /// The words are many, so they travel apart from the rest.
    pub fn swap_words(&mut self, words: Vec<u32>) -> Vec<u32> {
        std::mem::replace(&mut self.words, words)
    }

    pub fn append(&mut self, other: Self) {
        if self.waves.is_empty() {
            return *self = other;
        }
        let words = self.append_heads(other, self.words.len());
        self.words.extend(words);
    }

    /// The other's words, which come back, are to follow so many `words`.
    fn append_heads(&mut self, other: Self, words: usize) -> Vec<u32> {
        let (waves, steps) = (self.waves.len() as u32, self.len() as u32);
        self.waves.extend(other.waves);
        self.site.extend(other.site);
        self.wave.extend(other.wave.iter().map(|wave| WaveId(wave.0 + waves)));
        self.active.extend(other.active);
        self.start.extend(other.start.iter().map(|start| start + words));
        self.undefined
            .extend(other.undefined.iter().map(|mark| Mark { step: StepIndex(mark.step.0 + steps), ..*mark }));
        other.words
    }

    pub(super) fn shrink(&mut self) {
        self.words.shrink_to_fit();
        self.active.shrink_to_fit();
    }

    pub(super) fn marks(&self, step: StepIndex) -> &[Mark] {
        let rest = &self.undefined[self.undefined.partition_point(|mark| mark.step < step)..];
        &rest[..rest.iter().take_while(|mark| mark.step == step).count()]
    }
}
