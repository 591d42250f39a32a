//! Typed buffers, such as `RWBuffer<T>`. wgpu cannot bind them, so they become plain arrays.

use std::sync::Arc;

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Dim, ImageFormat, Op, Word};

use super::memory_model::Direction;
use super::module::{Operands, mislayoutn};
use super::types::textures;
use super::{Entry, Reader};
use crate::base::error::{Result, bail};
use crate::kernel::{Place, ValueId, VariableId};
use crate::values::layout::{Field, Layout, List, ListKind};
use crate::values::scalar::{Scalar, ScalarKind};

/// The components and their bits.
fn layout(format: ImageFormat) -> Result<(u32, u8)> {
    use ImageFormat::*;
    Ok(match format {
        R64ui | R64i => (1, 64),
        R32f | R32i | R32ui => (1, 32),
        Rg32f | Rg32i | Rg32ui => (2, 32),
        Rgba32f | Rgba32i | Rgba32ui => (4, 32),
        R16f | R16i | R16ui => (1, 16),
        Rg16f | Rg16i | Rg16ui => (2, 16),
        Rgba16f | Rgba16i | Rgba16ui => (4, 16),
        R8i | R8ui => (1, 8),
        Rg8i | Rg8ui => (2, 8),
        Rgba8i | Rgba8ui => (4, 8),
        _ => bail!("typed buffers of the format {format:?} are not supported"),
    })
}

impl Reader<'_> {
    pub(super) fn texel_buffer(&mut self, variable: Word, ty: Word) -> Result<Arc<Layout>> {
        let mut image = self.module.definition(ty)?;
        if image.op() == Op::TypeSampledImage {
            image = self.module.definition(image.id(0)?)?;
        }
        let (Some(Operand::Dim(Dim::DimBuffer)), Some(&Operand::ImageFormat(format))) =
            (image.operands.get(1), image.operands.get(6))
        else {
            return Err(textures());
        };
        let Layout::Scalar(sampled) = *self.layout(image.id(0)?)? else { return Err(mislayoutn(Op::TypeImage)) };
        let (count, bits) = if format == ImageFormat::Unknown {
            let name = self.module.name(variable, None);
            let declared = self.input.texel_widths.iter().find(|(known, _)| Some(known.as_str()) == name);
            (declared.map_or_else(|| self.components_used(variable), |(_, count)| *count), sampled.bits)
        } else {
            layout(format)?
        };
        if sampled.kind == ScalarKind::Bool || (sampled.kind, bits) == (ScalarKind::Float, 8) {
            return Err(mislayoutn(Op::TypeImage));
        }
        let scalar = Scalar { bits, ..sampled };
        let element = match Layout::vector(scalar, count) {
            Layout::List(list) => Layout::List(List { stride: scalar.bytes(), ..list }),
            scalar => scalar,
        };
        let stride = count.next_power_of_two() * scalar.bytes();
        let array = Layout::List(List { kind: ListKind::Array, element: element.into(), len: None, stride });
        Ok(Layout::Struct {
            name: String::new(),
            fields: vec![Field { name: String::new(), offset: 0, layout: array.into() }],
        }
        .into())
    }

    /// Where the module names no format, the texel is as wide as the code takes it to be.
    fn components_used(&self, variable: Word) -> u32 {
        let module = self.module;
        let (mut handles, mut texels, mut widest) = (vec![variable], Vec::new(), 0);
        for instruction in &module.instructions[module.preamble..] {
            let ids = instruction.ids(0);
            let on = |set: &[Word]| ids.first().is_some_and(|first| set.contains(first));
            let used = match instruction.op() {
                Op::Load | Op::Image if on(&handles) => {
                    handles.extend(instruction.result_id);
                    0
                }
                Op::ImageRead | Op::ImageFetch if on(&handles) => {
                    texels.extend(instruction.result_id);
                    0
                }
                Op::ImageWrite if on(&handles) => {
                    let parts = ids
                        .get(2)
                        .and_then(|id| module.definition(*id).ok())
                        .map(|texel| texel.ids(0))
                        .unwrap_or_default();
                    // Slang repeats a scalar, and pads a short vector with zeros.
                    let is_zero = |id: &&Word| self.constant_words(**id).is_ok_and(|words| words == [0]);
                    match parts[..] {
                        [x, y, z, w] if [y, z, w] == [x; 3] => 1,
                        [_, _, _, _] => 4 - parts.iter().rev().take(2).take_while(is_zero).count() as u32,
                        _ => 4,
                    }
                }
                Op::CompositeExtract | Op::VectorShuffle if on(&texels) => {
                    instruction.literals(ids.len()).into_iter().max().map_or(4, |last| last.min(3) + 1)
                }
                _ if ids.iter().any(|id| texels.contains(id)) => 4,
                _ => 0,
            };
            widest = widest.max(used);
        }
        if widest == 0 { 4 } else { widest }
    }

    fn texel_place(&mut self, variable: VariableId, instruction: &Instruction) -> Result<Place> {
        let (zero, index) = (self.index_constant(0), self.value(instruction.id(1)?)?);
        let array = self.descend(self.whole(variable), zero)?;
        self.descend(array, index)
    }

    pub(super) fn texel(&mut self, instruction: &Instruction) -> Result<()> {
        let Entry::Texels(variable) = self.entry(instruction.id(0)?)? else { return Err(textures()) };
        if instruction.op() == Op::ImageQuerySize {
            let length = self.length(variable, instruction)?;
            return self.define(instruction, Entry::Value(length));
        }
        let place = self.texel_place(variable, instruction)?;
        let entry = match instruction.op() {
            Op::ImageTexelPointer => Entry::Pointer(place),
            Op::ImageWrite => {
                let given = self.value(instruction.id(2)?)?;
                let texel = self.fit(given, &place.access.layout)?;
                self.store(place, texel)?;
                return self.apply_memory_operands(instruction, Direction::Write);
            }
            _ => {
                let texel = self.load(place)?;
                self.apply_memory_operands(instruction, Direction::Read)?;
                let wanted = self.layout(instruction.ty()?)?;
                Entry::Value(self.fit(texel, &wanted)?)
            }
        };
        self.define(instruction, entry)
    }

    /// Converts between a texel and the vector that instructions see, whose missing components are (0, 0, 1).
    fn fit(&mut self, value: ValueId, target: &Layout) -> Result<ValueId> {
        let components = self.values[value].layout.components().zip(target.components());
        let ((from, given), (to, wanted)) = components.ok_or_else(|| mislayoutn(Op::ImageWrite))?;
        let convert = match to.kind {
            ScalarKind::Float => Op::FConvert,
            ScalarKind::Int => Op::SConvert,
            _ => Op::UConvert,
        };
        let mut parts = Vec::new();
        for index in 0..wanted {
            let mut part = match index {
                _ if index >= given => self.splat(from.integer((index == 3).into()).unwrap_or(from.with(0)), 1),
                _ if given == 1 => value,
                _ => self.compute(Op::CompositeExtract, vec![value], vec![index], Layout::Scalar(from).into()),
            };
            if from != to {
                let op = if from.bits == to.bits { Op::Bitcast } else { convert };
                part = self.compute(op, vec![part], Vec::new(), Layout::Scalar(to).into());
            }
            parts.push(part);
        }
        Ok(match parts[..] {
            [only] => only,
            _ => self.compute(Op::CompositeConstruct, parts, Vec::new(), Layout::vector(to, wanted).into()),
        })
    }
}
