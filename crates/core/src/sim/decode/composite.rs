//! Instructions that rearrange values. Most cost nothing at run time, because the result shares its operands' slots.

use std::ops::Range;

use rspirv::spirv::Op;

use super::{Decoder, MAX_VECTOR_LEN, Operand, slots_of_scalars, wrong_types};
use crate::base::error::Result;
use crate::kernel::ValueId;
use crate::sim::definedness::TaintRule;
use crate::sim::program::{Register, Slot};
use crate::values::layout::Layout;
use crate::values::scalar::{Scalar, ScalarKind, WORD_BYTES};

impl Decoder<'_> {
    /// Decodes an instruction without side effects, and returns the slots of its result.
    ///
    /// One that does more than rearrange is handed on to `arithmetic`.
    pub(super) fn decode_computation(
        &mut self,
        op: Op,
        arguments: &[ValueId],
        literals: &[u32],
        result: &Layout,
    ) -> Result<Vec<Slot>> {
        let operands = self.operands(arguments)?;
        // Only a struct is ever built from members that are empty.
        if op != Op::CompositeConstruct && operands.iter().any(|operand| operand.scalars.is_empty()) {
            return Err(wrong_types());
        }

        Ok(match (op, operands.as_slice()) {
            (Op::CompositeConstruct, members) => members.iter().flat_map(|member| member.slots.clone()).collect(),
            (Op::CompositeExtract, [whole]) => whole.slots[words_of_member(whole.layout, literals)?].to_vec(),
            (Op::CompositeInsert, [member, whole]) => {
                let replaced = words_of_member(whole.layout, literals)?;
                [&whole.slots[..replaced.start], &member.slots, &whole.slots[replaced.end..]].concat()
            }
            (Op::VectorShuffle, [first, second]) => swizzle(first, second, literals),
            (Op::Transpose, [matrix]) => transpose(matrix, result.member_count() as usize),
            (Op::VectorExtractDynamic, [vector, index]) if vector.scalars.len() <= MAX_VECTOR_LEN => {
                self.extract_component(vector, index).slots().collect()
            }
            (Op::VectorInsertDynamic, [vector, component, index]) => {
                self.insert_component(vector, component.scalars[0], index.scalars[0])
            }
            (Op::Select, [condition, if_true, if_false]) => self.select_words(condition, if_true, if_false),
            (Op::Bitcast, [operand]) => self.bitcast(operand, result)?,
            _ => slots_of_scalars(&self.decode_arithmetic(op, &operands, result)?),
        })
    }

    /// `vector[index]`, where the index may vary. One that is too large is clamped.
    fn extract_component(&mut self, vector: &Operand, index: &Operand) -> Register {
        if let Some(words) = index.constant
            && let Some(&component) = vector.scalars.get(words[0] as usize)
        {
            return component;
        }

        let last = vector.scalars.len() as u64 - 1;
        let mut inputs = vec![index.scalars[0]];
        inputs.extend(&vector.scalars);
        let component = self.emit_per_lane(vector.scalars[0].scalar, inputs, TaintRule::Pick, move |bits| {
            let index = bits[0].min(last) as usize;
            bits[1 + index]
        });
        self.inspect_component(vector, index.scalars[0], component);
        component
    }

    /// A copy of `vector` with `new` at an index that may vary. Each component selects between its old value and `new`.
    fn insert_component(&mut self, vector: &Operand, new: Register, index: Register) -> Vec<Slot> {
        let mut slots = Vec::new();
        for (position, old) in (0..).zip(&vector.scalars) {
            let is_target = self
                .emit_per_lane(Scalar::BOOL, vec![index], TaintRule::Whole, move |bits| (bits[0] == position).into());
            self.inspect_component(vector, index, is_target);
            for (new_word, old_word) in new.slots().zip(old.slots()) {
                slots.push(self.emit_select(is_target.low, new_word, old_word));
            }
        }
        slots
    }

    /// A select on values of any type. There is one condition for the whole value, or one for each component.
    fn select_words(&mut self, condition: &Operand, if_true: &Operand, if_false: &Operand) -> Vec<Slot> {
        let words_per_condition = if_true.slots.len().div_ceil(condition.slots.len());
        let mut slots = Vec::new();
        for (word, (&if_true, &if_false)) in if_true.slots.iter().zip(&if_false.slots).enumerate() {
            slots.push(self.emit_select(condition.slots[word / words_per_condition], if_true, if_false));
        }
        slots
    }

    /// Reads the bits of a scalar or a vector as another type. Lower components take the lower bits.
    fn bitcast(&mut self, operand: &Operand, result: &Layout) -> Result<Vec<Slot>> {
        let result = result.as_components().ok_or_else(wrong_types)?;
        let to_width = usize::from(result.scalar.bits);
        let from_width = usize::from(operand.scalars[0].scalar.bits);
        if to_width * result.count as usize != from_width * operand.scalars.len() {
            return Err(wrong_types());
        }

        if result.scalar.kind != ScalarKind::Float {
            self.note_floats(&operand.scalars);
        }

        // The slots stay as they are, unless scalars of less than a word are joined or split.
        if to_width == from_width || to_width.min(from_width) >= u32::BITS as usize {
            return Ok(slots_of_scalars(&operand.scalars));
        }

        let mut slots = Vec::new();
        for index in 0..result.count as usize {
            let first_bit = index * to_width;
            let sources = operand.scalars[first_bit / from_width..(first_bit + to_width).div_ceil(from_width)].to_vec();
            let source_count = sources.len();
            let rule = TaintRule::Move { data_inputs: source_count as u8 };
            let component = self.emit_per_lane(result.scalar, sources, rule, move |bits| {
                concatenate(&bits[..source_count], from_width) >> (first_bit % from_width)
            });
            slots.extend(component.slots());
        }
        Ok(slots)
    }
}

/// Which words of a value in registers belong to the member that a path of literal indices leads to.
fn words_of_member(layout: &Layout, path: &[u32]) -> Result<Range<usize>> {
    let mut offset = 0;
    let mut layout = layout;
    for &index in path {
        let member = layout.member(index).ok_or_else(wrong_types)?;
        offset += member.offset;
        layout = member.layout;
    }
    let first = (offset / WORD_BYTES) as usize;
    Ok(first..first + layout.words() as usize)
}

/// Picks components from two vectors, which are numbered as one.
fn swizzle(first: &Operand, second: &Operand, indices: &[u32]) -> Vec<Slot> {
    let both = [first.scalars.as_slice(), &second.scalars].concat();
    // SPIR-V writes 0xFFFFFFFF for a component whose value does not matter.
    indices.iter().flat_map(|&index| both.get(index as usize).unwrap_or(&both[0]).slots()).collect()
}

/// A matrix is held column by column, so its transpose is the same scalars taken row by row.
fn transpose(matrix: &Operand, rows: usize) -> Vec<Slot> {
    let mut slots = Vec::new();
    for row in 0..rows {
        for scalar in matrix.scalars.iter().skip(row).step_by(rows) {
            slots.extend(scalar.slots());
        }
    }
    slots
}

/// Joins fields of `width` bits each into one number, the first one lowest.
#[inline]
fn concatenate(fields: &[u64], width: usize) -> u64 {
    let mut bits = 0;
    for (index, field) in fields.iter().enumerate() {
        bits |= field << (index * width);
    }
    bits
}
