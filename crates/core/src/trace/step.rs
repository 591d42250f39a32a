//! One step, and the values in it.

use super::steps::{StepIndex, Steps, Wave, WaveId};
use crate::base::named::Named;
use crate::kernel::{Bound, Column, DebugInfo, Role, Shuffle, Site, SiteId, SiteKind, WaveOp};
use crate::values::lanes::{Lane, LaneMask};
use crate::values::layout::{Layout, ListKind};
use crate::values::scalar::Number;

/// One site, run by one wave.
#[derive(Clone, Copy)]
pub struct Step<'t> {
    pub index: StepIndex,
    pub debug_info: &'t DebugInfo,
    pub site_id: SiteId,
    pub site: &'t Site,
    pub wave_id: WaveId,
    pub wave: &'t Wave,
    pub active: LaneMask,
    pub wave_size: u32,
    steps: &'t Steps,
}

/// A scalar of a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    /// Where it is not defined, what the engine happened to give.
    pub number: Number,
    pub defined: bool,
}

impl Steps {
    #[inline]
    pub fn get<'t>(&'t self, index: StepIndex, debug_info: &'t DebugInfo, wave_size: u32) -> Step<'t> {
        let (site_id, wave_id, active) =
            (self.site[index.index()], self.wave[index.index()], self.active[index.index()]);
        Step {
            index,
            debug_info,
            site_id,
            site: &debug_info.sites[site_id],
            wave_id,
            wave: &self.waves[wave_id],
            active,
            wave_size,
            steps: self,
        }
    }
}

impl<'t> Step<'t> {
    /// The lane must be active.
    pub fn word(&self, word: u32, lane: Lane) -> u32 {
        self.words()[(word * self.active.count()) as usize + self.active.rank(lane)]
    }

    /// One word for each active lane.
    pub fn row(&self, word: u32) -> &'t [u32] {
        let count = self.active.count() as usize;
        &self.words()[word as usize * count..][..count]
    }

    /// Its rows one after another, and whatever follows them.
    pub(super) fn words(&self) -> &'t [u32] {
        &self.steps.words[self.steps.start[self.index.index()]..]
    }

    /// The lanes in which a word is undefined.
    pub(super) fn undefined(&self, word: u32) -> LaneMask {
        self.steps
            .marks(self.index)
            .iter()
            .filter(|mark| mark.word == word)
            .fold(LaneMask::NONE, |all, mark| all | mark.lanes)
    }

    pub fn name(&self) -> String {
        self.debug_info.site_name(self.site)
    }

    pub fn file(&self) -> &'t crate::files::SourceFile {
        &self.debug_info.files[self.site.at.file]
    }

    /// The scalars of a column in one lane, in declaration order. A lane that is off has none.
    pub fn readings(&self, column: &Column, lane: Lane) -> Vec<Reading> {
        let (mut readings, marks) = (Vec::new(), self.steps.marks(self.index));
        if self.active.has(lane) {
            let (words, count, rank) = (self.words(), self.active.count() as usize, self.active.rank(lane));
            column.layout.for_each_leaf(0, 0, &mut |(offset, scalar)| {
                let (word, at) = (column.word + offset / 4, |word: u32| u64::from(words[word as usize * count + rank]));
                let number = scalar.with(at(word) | if scalar.words() == 2 { at(word + 1) << 32 } else { 0 });
                let own = word..word + scalar.words();
                let defined = !marks.iter().any(|mark| own.contains(&mark.word) && mark.lanes.has(lane));
                readings.push(Reading { number, defined });
            });
        }
        readings
    }

    pub fn values(&self, role: Role, lane: Lane) -> Vec<Reading> {
        self.site.column(role).map(|column| self.readings(column, lane)).unwrap_or_default()
    }

    /// The first word of an active lane's argument, or zero if the site has none.
    pub fn argument(&self, lane: Lane) -> u32 {
        self.site.column(Role::Argument).map_or(0, |column| self.word(column.word, lane))
    }

    /// A column of four words, in an active lane.
    pub fn mask(&self, role: Role, lane: Lane) -> LaneMask {
        let column = self.site.column(role).filter(|column| column.layout.words() == 4);
        column.map_or(LaneMask::NONE, |column| {
            LaneMask::from_words((0..4).map(|word| self.word(column.word + word, lane)))
        })
    }

    pub fn wave_op(&self) -> Option<WaveOp> {
        if let SiteKind::Wave(op) = self.site.kind { Some(op) } else { None }
    }

    pub fn shuffle(&self) -> Option<Shuffle> {
        if let Some(WaveOp::Shuffle(shuffle)) = self.wave_op() { Some(shuffle) } else { None }
    }

    /// The active lane that an active lane reads in a shuffle.
    pub fn source(&self, lane: Lane) -> Option<Lane> {
        self.shuffle().filter(|_| self.active.has(lane))?.source(lane, self.argument(lane), self.active, self.wave_size)
    }

    /// The lanes whose operands make up an active lane's result.
    pub fn contributors(&self, lane: Lane) -> LaneMask {
        match self.wave_op() {
            Some(WaveOp::Shuffle(_)) => self.source(lane).into_iter().collect(),
            Some(op) => {
                op.contributors(lane, self.mask(Role::Argument, lane), self.active).unwrap_or(LaneMask::only(lane))
            }
            None => LaneMask::only(lane),
        }
    }

    /// The byte offset that a lane touches, unless it is off or out of bounds.
    pub fn address(&self, lane: Lane, tail_len: u32) -> Option<u32> {
        self.site.kind.access().filter(|_| self.active.has(lane))?.locate(tail_len, |nth| self.word(nth as u32, lane))
    }

    /// Calls `visit` with each active lane that is in bounds, its rank among the active ones, and its byte offset.
    #[inline]
    pub(super) fn each_address(&self, tail_len: u32, mut visit: impl FnMut(Lane, usize, u32)) {
        let Some(access) = self.site.kind.access() else { return };
        let (words, count, mut rank) = (self.words(), self.active.count() as usize, 0);
        for (first, last) in self.active.runs() {
            for lane in first.0..last.0 + 1 {
                let offset = match access.bounds[..] {
                    [Bound { len, stride }] => {
                        (words[rank] < len.unwrap_or(tail_len)).then(|| access.offset + words[rank] * stride)
                    }
                    _ => access.locate(tail_len, |nth| words[nth * count + rank]),
                };
                if let Some(offset) = offset {
                    visit(Lane(lane), rank, offset);
                }
                rank += 1;
            }
        }
    }

    /// What an active lane touches, as source code.
    pub fn place(&self, lane: Lane) -> Option<String> {
        let index = |nth: usize| {
            self.readings(&self.site.columns[nth], lane)
                .first()
                .map(|index| index.text(Base::Decimal))
                .unwrap_or_default()
        };
        Some(self.debug_info.spell(self.site.kind.access().filter(|_| self.active.has(lane))?, index))
    }
}

/// How integers are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Base {
    #[default]
    Decimal,
    Hexadecimal,
    Binary,
}

impl Named for Base {
    const NAMES: &[(Self, &str)] = &[(Self::Decimal, "dec"), (Self::Hexadecimal, "hex"), (Self::Binary, "bin")];
}

impl Reading {
    pub fn text(self, base: Base) -> String {
        match base {
            _ if !self.defined => "?".into(),
            _ if self.number.scalar == crate::values::scalar::Scalar::BOOL => self.number.to_string(),
            Base::Decimal => self.number.to_string(),
            Base::Hexadecimal => format!("0x{:X}", self.number.bits),
            Base::Binary => format!("{:b}", self.number.bits),
        }
    }
}

/// A whole value: `3`, `(1, 2)` or `{key: 1, value: 2}`.
pub fn spell(layout: &Layout, readings: &[Reading], base: Base) -> String {
    let mut readings = readings.iter();
    layout.nest(&mut |_| readings.next().map(|reading| reading.text(base)).unwrap_or_default(), &|layout, parts| {
        match layout {
            Layout::Struct { fields, .. } => {
                format!(
                    "{{{}}}",
                    fields
                        .iter()
                        .zip(parts)
                        .map(|(field, part)| format!("{}: {part}", field.name))
                        .collect::<Vec<_>>()
                        .join(", ")
                )
            }
            Layout::List(list) if list.kind == ListKind::Vector => format!("({})", parts.join(", ")),
            _ => format!("[{}]", parts.join(", ")),
        }
    })
}
