//! Finds the number of components in the texels of an image whose format is `Unknown`.
//!
//! Image instructions work on vectors of four components, so the types in the module do not tell `RWBuffer<float2>`
//! from `RWBuffer<float4>`. If the compiler does not say either, a texel is taken to be as wide as the code uses it.

use rspirv::spirv::{Op, Word};

use super::operands::Operands;
use super::reader::Reader;

const FULL_WIDTH: u32 = 4;

impl Reader<'_> {
    /// The number of components in each texel of the image that this `OpVariable` declares.
    pub(super) fn texel_width(&self, variable: Word) -> u32 {
        self.declared_texel_width(variable).or_else(|| self.widest_use(variable)).unwrap_or(FULL_WIDTH)
    }

    /// The same, if the compiler has told it.
    pub(super) fn declared_texel_width(&self, variable: Word) -> Option<u32> {
        let name = self.module.name(variable)?;
        self.input.texel_widths.iter().find(|width| width.buffer == name).map(|width| width.components)
    }

    /// The most components that the code reads from or writes to one texel, or `None` if it does neither.
    fn widest_use(&self, variable: Word) -> Option<u32> {
        // These collect the ids that stand for the image, and those of the texels that are read from it.
        let mut handles = vec![variable];
        let mut texels = Vec::new();
        let mut widths = Vec::new();

        for instruction in self.module.code() {
            let ids = instruction.ids_from(0);
            let Some(first) = ids.first() else { continue };
            match instruction.op() {
                Op::Load | Op::Image | Op::SampledImage | Op::AccessChain if handles.contains(first) => {
                    handles.extend(instruction.result_id)
                }
                Op::ImageRead | Op::ImageFetch | Op::ImageSampleExplicitLod | Op::ImageSampleImplicitLod
                    if handles.contains(first) =>
                {
                    texels.extend(instruction.result_id)
                }
                Op::ImageGather if handles.contains(first) => {
                    let channel = instruction.optional_id(2).and_then(|id| self.constant_u32(id).ok());
                    widths.push(channel.map_or(FULL_WIDTH, |channel| channel.min(FULL_WIDTH - 1) + 1));
                }
                Op::ImageDrefGather | Op::ImageSampleDrefExplicitLod if handles.contains(first) => widths.push(1),
                Op::FunctionCall if ids.iter().any(|id| handles.contains(id)) => widths.push(FULL_WIDTH),
                Op::ImageWrite if handles.contains(first) => {
                    widths.push(self.written_width(instruction.optional_id(2)))
                }
                Op::CompositeExtract | Op::VectorShuffle if texels.contains(first) => {
                    let last_component = instruction.literals_from(ids.len()).into_iter().max();
                    widths.push(last_component.map_or(FULL_WIDTH, |last| last.min(FULL_WIDTH - 1) + 1));
                }
                _ if ids.iter().any(|id| texels.contains(id)) => widths.push(FULL_WIDTH),
                _ => {}
            }
        }
        widths.into_iter().max()
    }

    /// The width of the value that was widened to make a written texel. Slang repeats a scalar four times, and pads a
    /// shorter vector with zeros.
    fn written_width(&self, texel: Option<Word>) -> u32 {
        let Some(definition) = texel.and_then(|id| self.module.find_definition(id)) else { return FULL_WIDTH };
        match definition.ids_from(0)[..] {
            [x, y, z, w] if [y, z, w] == [x; 3] => 1,
            [_, _, z, w] if self.is_zero(z) && self.is_zero(w) => 2,
            [_, _, _, w] if self.is_zero(w) => 3,
            _ => FULL_WIDTH,
        }
    }

    fn is_zero(&self, id: Word) -> bool {
        self.constant(id).is_ok_and(|constant| constant.words == [0])
    }
}
