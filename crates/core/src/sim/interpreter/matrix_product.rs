//! Multiplies cooperative matrices. Lane `c` holds column `c` of each, so only `a` is read from other lanes.

use super::Interpreter;
use crate::analysis::TaintCause;
use crate::kernel::{Location, MatrixProduct, Shuffle};
use crate::sim::program::{Register, WaveAction};
use crate::sim::registers::RegisterFile;
use crate::sim::taint::Taint;
use crate::values::lanes::{Lane, LaneMask};
use crate::values::scalar::{Number, ScalarKind};

/// The registers of the three tiles of `a × b + c`. Each has one for every row.
struct Factors<'a> {
    a: &'a [Register],
    b: &'a [Register],
    c: &'a [Register],
}

impl Interpreter<'_, '_> {
    pub(super) fn multiply_tiles(&mut self, action: &WaveAction, location: Location) {
        let Some(MatrixProduct { a, b, result, .. }) = action.product else { return };
        let (a_rows, rest) = action.operand.split_at(a.rows as usize);
        let (b_rows, c_rows) = rest.split_at(b.rows as usize);
        let factors = Factors { a: a_rows, b: b_rows, c: c_rows };

        // A column of `a` is missing if the lane that holds it is not active.
        let active = self.wave.registers.active;
        let mut missing = Taint::NONE;
        if let Some(lane) = (LaneMask::first(a.columns) & !active).lowest() {
            let taint = self.add_undefined_source(TaintCause::InactiveLane(Shuffle::Broadcast), active, location);
            missing = taint.with_wanted_lane(Some(lane.0));
        }

        let registers = &mut self.wave.registers;
        if result.scalar.kind == ScalarKind::Float {
            let multiply_add = |sum: f64, a: f64, b: f64| sum + a * b;
            factors.multiply(registers, &action.result, Number::to_f64, multiply_add, |sum| {
                result.scalar.encode_float(sum)
            });
        } else {
            let multiply_add = |sum: u64, a: u64, b: u64| sum.wrapping_add(a.wrapping_mul(b));
            let widen = |number: Number| number.to_integer() as u64;
            factors.multiply(registers, &action.result, widen, multiply_add, |sum| sum & result.scalar.mask());
        }
        if missing != Taint::NONE || !action.operand.iter().all(|&operand| registers.is_defined(operand)) {
            factors.spread_taints(registers, &action.result, missing);
        }
    }
}

impl Factors<'_> {
    /// Computes in the wide type `T`, so that a sum of floats is rounded once.
    fn multiply<T: Copy>(
        &self,
        registers: &mut RegisterFile,
        result: &[Register],
        widen: impl Fn(Number) -> T,
        multiply_add: impl Fn(T, T, T) -> T,
        narrow: impl Fn(T) -> u64,
    ) {
        let read = |registers: &RegisterFile, register: Register, lane| {
            widen(register.scalar.with_bits(registers.get(register, lane)))
        };
        let depth = self.b.len();
        let mut a = Vec::with_capacity(self.a.len() * depth);
        for &row in self.a {
            a.extend((0..depth).map(|column| read(registers, row, Lane::new(column))));
        }

        let mut column = Vec::with_capacity(depth);
        for lane in registers.active.lanes() {
            column.clear();
            column.extend(self.b.iter().map(|&row| read(registers, row, lane)));
            for ((row, &addend), &out) in a.chunks(depth).zip(self.c).zip(result) {
                let terms = row.iter().zip(&column);
                let sum = terms.fold(read(registers, addend, lane), |sum, (&a, &b)| multiply_add(sum, a, b));
                registers.set(out, lane, narrow(sum));
            }
        }
    }

    /// An element is undefined if anything in its row of `a`, in its column of `b` or at its place in `c` is.
    fn spread_taints(&self, registers: &mut RegisterFile, result: &[Register], missing: Taint) {
        let of_row = |&row: &Register| {
            let taints = (0..self.b.len()).map(|column| registers.scalar_taint(row, Lane::new(column)));
            taints.fold(missing, Taint::combine)
        };
        let row_taints: Vec<Taint> = self.a.iter().map(of_row).collect();
        for lane in registers.active.lanes() {
            let of_column =
                self.b.iter().map(|&row| registers.scalar_taint(row, lane)).fold(Taint::NONE, Taint::combine);
            for ((&of_row, &addend), &out) in row_taints.iter().zip(self.c).zip(result) {
                let taint = of_row.combine(of_column).combine(registers.scalar_taint(addend, lane));
                registers.set_scalar_taint(out, lane, taint);
            }
        }
    }
}
