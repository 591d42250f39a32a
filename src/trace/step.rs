//! One step, and the values in it.

use super::steps::{StepIndex, Steps, Wave, WaveId};
use crate::kernel::{Column, Outline, Role, Shuffle, Site, SiteId, SiteKind, WaveOp};
use crate::lanes::{Lane, LaneMask};
use crate::scalar::Number;
use crate::shape::{ListKind, Shape};

/// One site, run by one wave.
#[derive(Clone, Copy)]
pub struct Step<'t> {
    pub index: StepIndex,
    pub outline: &'t Outline,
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
    pub fn get<'t>(&'t self, index: StepIndex, outline: &'t Outline, wave_size: u32) -> Step<'t> {
        let (site_id, wave_id, active) =
            (self.site[index.index()], self.wave[index.index()], self.active[index.index()]);
        Step {
            index,
            outline,
            site_id,
            site: &outline.sites[site_id],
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
        self.steps.words
            [self.steps.start[self.index.index()] + (word * self.active.count()) as usize + self.active.rank(lane)]
    }

    /// One word for each active lane.
    pub fn row(&self, word: u32) -> &'t [u32] {
        let count = self.active.count() as usize;
        &self.steps.words[self.steps.start[self.index.index()] + word as usize * count..][..count]
    }

    pub fn name(&self) -> String {
        self.outline.site_name(self.site)
    }

    pub fn file(&self) -> &'t crate::source::SourceFile {
        &self.outline.files[self.site.at.file]
    }

    /// The scalars of a column in one lane, in declaration order. A lane that is off has none.
    pub fn readings(&self, column: &Column, lane: Lane) -> Vec<Reading> {
        let (mut readings, marks) = (Vec::new(), self.steps.marks(self.index));
        if self.active.has(lane) {
            column.shape.for_each_leaf(0, 0, &mut |(offset, scalar)| {
                let word = column.word + offset / 4;
                let high = if scalar.words() == 2 { self.word(word + 1, lane) } else { 0 };
                let number = scalar.with(u64::from(self.word(word, lane)) | u64::from(high) << 32);
                readings.push(Reading {
                    number,
                    defined: !marks.iter().any(|mark| mark.word == word && mark.lanes.has(lane)),
                });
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
        let column = self.site.column(role).filter(|column| column.shape.words() == 4);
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

    /// What an active lane touches, as source code.
    pub fn place(&self, lane: Lane) -> Option<String> {
        let index = |nth: usize| {
            self.readings(&self.site.columns[nth], lane)
                .first()
                .map(|index| index.text(Base::Decimal))
                .unwrap_or_default()
        };
        Some(self.outline.spell(self.site.kind.access().filter(|_| self.active.has(lane))?, index))
    }
}

/// How integers are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize, clap::ValueEnum)]
pub enum Base {
    #[default]
    #[value(name = "dec")]
    Decimal,
    #[value(name = "hex")]
    Hexadecimal,
    #[value(name = "bin")]
    Binary,
}

impl Reading {
    pub fn text(self, base: Base) -> String {
        match base {
            _ if !self.defined => "?".into(),
            _ if self.number.scalar == crate::scalar::Scalar::BOOL => self.number.to_string(),
            Base::Decimal => self.number.to_string(),
            Base::Hexadecimal => format!("0x{:X}", self.number.bits),
            Base::Binary => format!("{:b}", self.number.bits),
        }
    }
}

/// A whole value: `3`, `(1, 2)` or `{key: 1, value: 2}`.
pub fn spell(shape: &Shape, readings: &[Reading], base: Base) -> String {
    let mut readings = readings.iter();
    shape.nest(&mut |_| readings.next().map(|reading| reading.text(base)).unwrap_or_default(), &|shape, parts| {
        match shape {
            Shape::Struct { fields, .. } => {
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
            Shape::List(list) if list.kind == ListKind::Vector => format!("({})", parts.join(", ")),
            _ => format!("[{}]", parts.join(", ")),
        }
    })
}
