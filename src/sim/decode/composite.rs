//! Instructions that rearrange values. Most cost nothing at run time: the result shares its operands' slots.

use std::ops::Range;

use rspirv::spirv::Op;

use super::{Decoder, cells, misshapen};
use crate::error::Result;
use crate::kernel::ValueId;
use crate::scalar::Scalar;
use crate::shape::Shape;
use crate::sim::program::{Action, Cell, Slot, Special};

/// The words of the part that literal indices lead to.
fn words_of(shape: &Shape, path: &[u32]) -> Result<Range<usize>> {
    let step = |(offset, shape): (u32, &'_ Shape), index: &u32| {
        shape.part(*index).map(|(start, part)| (offset + start, (**part).clone()))
    };
    let (offset, part) = path
        .iter()
        .try_fold((0, shape.clone()), |(offset, shape), index| step((offset, &shape), index))
        .ok_or_else(misshapen)?;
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
        shape: &Shape,
    ) -> Result<Vec<Slot>> {
        let slots = arguments.iter().map(|&value| self.slots(value)).collect::<Result<Vec<_>>>()?;
        let shapes: Vec<&Shape> = arguments.iter().map(|&value| &*self.kernel.values[value].shape).collect();
        let inputs: Vec<Vec<Cell>> = shapes.iter().zip(&slots).map(|(shape, slots)| cells(shape, slots)).collect();
        if inputs.iter().any(Vec::is_empty) && op != Op::CompositeConstruct {
            return Err(misshapen());
        }
        let fixed = |nth: usize| self.kernel.values[arguments[nth]].constant.as_ref().map(|words| words[0] as usize);
        Ok(match (op, slots.as_slice()) {
            (Op::CompositeConstruct, _) => slots.concat(),
            (Op::CompositeExtract, [whole]) => whole[words_of(shapes[0], literals)?].to_vec(),
            (Op::CompositeInsert, [part, whole]) => {
                let mut result = whole.clone();
                result.splice(words_of(shapes[1], literals)?, part.iter().copied());
                result
            }
            (Op::VectorShuffle, [_, _]) => {
                let both = inputs.concat();
                flatten(literals.iter().map(|&index| *both.get(index as usize).unwrap_or(&both[0])))
            }
            (Op::Transpose, [_]) => {
                let (rows, matrix) = (shape.parts().count(), &inputs[0]);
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
            (Op::Bitcast, [_]) => self.bitcast(&inputs[0], shape)?,
            _ => flatten(self.arithmetic(op, &inputs, &shapes, shape)?),
        })
    }

    fn select(&mut self, condition: Slot, yes: Slot, no: Slot) -> Slot {
        let out = self.fresh(1)[0];
        self.emit(Action::Select { out, condition, yes, no });
        out
    }

    fn bitcast(&mut self, input: &[Cell], shape: &Shape) -> Result<Vec<Slot>> {
        let ((to, count), from) = (shape.components().ok_or_else(misshapen)?, input[0].scalar);
        let (to_bits, from_bits) = (usize::from(to.bits), usize::from(from.bits));
        if to_bits * count as usize != from_bits * input.len() {
            return Err(misshapen());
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
