//! Instructions that rearrange values. Most cost nothing at run time: the result shares its operands' slots.

use std::ops::Range;

use rspirv::spirv::Op;

use super::{Decoder, cells, mislayoutn};
use crate::base::error::Result;
use crate::kernel::ValueId;
use crate::sim::program::{Action, Cell, Slot, Special};
use crate::values::layout::Layout;
use crate::values::scalar::Scalar;

/// The words of the part that literal indices lead to.
fn words_of(layout: &Layout, path: &[u32]) -> Result<Range<usize>> {
    let step = |(offset, layout): (u32, &'_ Layout), index: &u32| {
        layout.part(*index).map(|(start, part)| (offset + start, (**part).clone()))
    };
    let (offset, part) = path
        .iter()
        .try_fold((0, layout.clone()), |(offset, layout), index| step((offset, &layout), index))
        .ok_or_else(mislayoutn)?;
    Ok(offset as usize / 4..(offset / 4 + part.words()) as usize)
}

fn flatten(cells: impl IntoIterator<Item = Cell>) -> Vec<Slot> {
    cells.into_iter().flat_map(Cell::slots).collect()
}

impl Decoder<'_> {
    pub(super) fn compute(
        &mut self,
        op: Op,
        arguments: &[ValueId],
        literals: &[u32],
        layout: &Layout,
    ) -> Result<Vec<Slot>> {
        let slots = arguments.iter().map(|&value| self.slots(value)).collect::<Result<Vec<_>>>()?;
        let layouts: Vec<&Layout> = arguments.iter().map(|&value| &*self.kernel.values[value].layout).collect();
        let inputs: Vec<Vec<Cell>> = layouts.iter().zip(&slots).map(|(layout, slots)| cells(layout, slots)).collect();
        if inputs.iter().any(Vec::is_empty) && op != Op::CompositeConstruct {
            return Err(mislayoutn());
        }
        let fixed = |nth: usize| self.kernel.values[arguments[nth]].constant.as_ref().map(|words| words[0] as usize);
        Ok(match (op, slots.as_slice()) {
            (Op::CompositeConstruct, _) => slots.concat(),
            (Op::CompositeExtract, [whole]) => whole[words_of(layouts[0], literals)?].to_vec(),
            (Op::CompositeInsert, [part, whole]) => {
                let mut result = whole.clone();
                result.splice(words_of(layouts[1], literals)?, part.iter().copied());
                result
            }
            (Op::VectorShuffle, [_, _]) => {
                let both = inputs.concat();
                flatten(literals.iter().map(|&index| *both.get(index as usize).unwrap_or(&both[0])))
            }
            (Op::Transpose, [_]) => {
                let (rows, matrix) = (layout.parts().count(), &inputs[0]);
                flatten((0..rows).flat_map(|row| matrix.iter().skip(row).step_by(rows).copied()))
            }
            (Op::VectorExtractDynamic, [_, _]) if inputs[0].len() <= 4 => {
                match fixed(1).and_then(|index| inputs[0].get(index)) {
                    Some(&cell) => flatten([cell]),
                    None => {
                        let last = inputs[0].len() as u64 - 1;
                        let choices = [&inputs[1][..1], &inputs[0]].concat();
                        flatten([self.lanes(inputs[0][0].scalar, choices, Special::Picks, move |bits| {
                            bits[1 + bits[0].min(last) as usize]
                        })])
                    }
                }
            }
            (Op::VectorInsertDynamic, [_, _, _]) => {
                let mut result = Vec::new();
                for (&old, position) in inputs[0].iter().zip(0..) {
                    let here = self.lanes(Scalar::BOOL, vec![inputs[2][0]], Special::None, move |bits| {
                        (bits[0] == position).into()
                    });
                    result.extend(
                        inputs[1][0].slots().zip(old.slots()).map(|(new, old)| self.select(here.low, new, old)),
                    );
                }
                result
            }
            (Op::Select, [conditions, yes, no]) => {
                let each = yes.len().div_ceil(conditions.len());
                yes.iter()
                    .zip(no)
                    .enumerate()
                    .map(|(word, (&yes, &no))| self.select(conditions[word / each], yes, no))
                    .collect()
            }
            (Op::Bitcast, [_]) => self.bitcast(&inputs[0], layout)?,
            _ => flatten(self.arithmetic(op, &inputs, &layouts, layout)?),
        })
    }

    fn select(&mut self, condition: Slot, yes: Slot, no: Slot) -> Slot {
        let out = self.fresh(1)[0];
        self.emit(Action::Select { out, condition, yes, no });
        out
    }

    fn bitcast(&mut self, input: &[Cell], layout: &Layout) -> Result<Vec<Slot>> {
        let ((to, count), from) = (layout.components().ok_or_else(mislayoutn)?, input[0].scalar);
        let (to_bits, from_bits) = (usize::from(to.bits), usize::from(from.bits));
        if to_bits * count as usize != from_bits * input.len() {
            return Err(mislayoutn());
        }
        if to_bits == from_bits || to_bits.min(from_bits) >= 32 {
            return Ok(flatten(input.iter().copied()));
        }
        let component = |index: usize| {
            let (start, end) = (index * to_bits, (index + 1) * to_bits);
            let join = move |bits: &[u64]| {
                bits.iter().zip((0..to_bits).step_by(from_bits)).fold(0, |all, (part, shift)| all | part << shift)
                    >> (start % from_bits)
            };
            let parts = input[start / from_bits..end.div_ceil(from_bits)].to_vec();
            let special = Special::Moves(parts.len() as u8);
            self.lanes(to, parts, special, join)
        };
        Ok(flatten((0..count as usize).map(component).collect::<Vec<_>>()))
    }
}
