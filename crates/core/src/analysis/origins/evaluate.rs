//! Works out the indices and conditions that no step recorded, from the values that steps did record.
//!
//! They only choose among origins, and are never shown. What a device might have computed otherwise stays unknown.

use rspirv::spirv::{BuiltIn, GlslStd450Op as Glsl, Op};

use super::operands::{Route, route};
use super::thread::{Thread, Use};
use crate::kernel::dataflow::{Computation, Node, Opcode};
use crate::kernel::{Role, integer};
use crate::scenario::unflatten;
use crate::trace::EngineKind;
use crate::values::lanes::LaneMask;
use crate::values::scalar::{Number, Scalar, ScalarKind};

/// The longest chain of unnamed values that is worked out.
const MAX_DEPTH: usize = 200;

impl Thread<'_> {
    /// The bits of a scalar, if the trace tells them.
    pub fn number(&mut self, used: Use) -> Option<u64> {
        if let Some(known) = self.numbers.get(&used) {
            return *known;
        }
        if self.depth >= MAX_DEPTH || !self.spend() {
            return None;
        }
        self.depth += 1;
        let number = self.work_out(used);
        self.depth -= 1;
        if matches!(self.node(used.node), Node::Compute(_) | Node::Read(_)) && self.budget > 0 {
            self.numbers.insert(used, number);
        }
        number
    }

    fn work_out(&mut self, used: Use) -> Option<u64> {
        let scalar = used.scalar as usize;
        match self.node(used.node) {
            Node::Constant(numbers) => numbers.get(scalar).copied(),
            Node::BuiltIn(built_in) => {
                self.built_in(BuiltIn::from_u32(*built_in)?)?.get(scalar).map(|&word| word.into())
            }
            Node::Length(variable) => {
                Some(self.trace.tail_len(self.trace.steps.waves[self.wave].pass, *variable).into())
            }
            Node::Gather(runs) => self.number(super::operands::gathered(runs, used)?),
            Node::Step { site, .. } => {
                let step = self.trace.step(self.last_step(*site, used.time)?);
                let readings = step.values(Role::Value, self.lane);
                readings.get(scalar).filter(|reading| reading.defined).map(|reading| reading.number.bits)
            }
            Node::Read(part) => {
                let time = self.last_run(used.node, used.time)?;
                let [scalar] = self.scalars_read(part, used.scalar, time)[..] else { return None };
                let writers = self.writers(part.cell, scalar, time);
                let ([write], false) = (&writers.candidates[..], writers.unsure) else { return None };
                let Node::Write { value, .. } = self.node(write.node) else { return None };
                self.number(Use { node: (*value)?, ..*write })
            }
            Node::Compute(computation) => self.compute(computation, used),
            _ => None,
        }
    }

    fn built_in(&self, built_in: BuiltIn) -> Option<Vec<u32>> {
        let wave = &self.trace.steps.waves[self.wave];
        let pass = &self.trace.passes[wave.pass];
        let size = self.debug_info.workgroup_size;
        let thread = wave.thread(self.lane)?;
        let local = unflatten(thread, size);
        let workgroup = pass.workgroup_at(wave.workgroup);
        let all = LaneMask::first(self.trace.machine.wave_size);
        let below = LaneMask::first(self.lane.0);
        let own = LaneMask::only(self.lane);
        Some(match built_in {
            BuiltIn::LocalInvocationIndex => vec![thread],
            BuiltIn::LocalInvocationId => local.into(),
            BuiltIn::WorkgroupId => workgroup.into(),
            BuiltIn::NumWorkgroups => pass.workgroups.into(),
            BuiltIn::GlobalInvocationId => {
                (0..3).map(|axis| workgroup[axis].wrapping_mul(size[axis]).wrapping_add(local[axis])).collect()
            }
            BuiltIn::SubgroupSize => vec![self.trace.machine.wave_size],
            BuiltIn::SubgroupId => vec![wave.number],
            BuiltIn::SubgroupLocalInvocationId => vec![self.lane.0],
            BuiltIn::SubgroupEqMask => own.words().into(),
            BuiltIn::SubgroupLtMask => below.words().into(),
            BuiltIn::SubgroupLeMask => (below | own).words().into(),
            BuiltIn::SubgroupGtMask => (all & !(below | own)).words().into(),
            BuiltIn::SubgroupGeMask => (all & !below).words().into(),
            _ => return None,
        })
    }

    fn compute(&mut self, computation: &Computation, used: Use) -> Option<u64> {
        let Route { data, unsure: false, .. } = route(self, computation, used) else { return None };
        let mut operands = Vec::new();
        for (scalar, operand) in data {
            operands.push(scalar.with(self.number(operand)?));
        }
        let result = computation.scalar;
        let bits = match computation.opcode {
            Opcode::Core(number) => {
                let op = Op::from_u32(number)?;
                match float_result(op, &operands) {
                    Some(value) => self.rounded(value, result)?,
                    None => exact_result(op, &operands, result)?,
                }
            }
            Opcode::Glsl(number) => glsl_result(Glsl::from_u32(number)?, &operands)?,
        };
        Some(result.with(bits).bits)
    }

    /// The simulator rounds each result once. A device may fuse or reorder, which matters only if there is rounding.
    fn rounded(&self, value: f64, scalar: Scalar) -> Option<u64> {
        if scalar.kind != ScalarKind::Float {
            return None;
        }
        let bits = scalar.encode_float(value);
        let is_exact = scalar.bits < 64 && scalar.decode_float(bits) == value;
        (is_exact || self.trace.machine.engine == EngineKind::Sim).then_some(bits)
    }
}

fn signed(number: Number) -> i64 {
    number.scalar.sign_extend(number.bits)
}

/// The result of arithmetic on floats, before it is rounded.
fn float_result(op: Op, operands: &[Number]) -> Option<f64> {
    Some(match (op, operands) {
        (Op::FAdd, [a, b]) => a.to_f64() + b.to_f64(),
        (Op::FSub, [a, b]) => a.to_f64() - b.to_f64(),
        (Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar, [a, b]) => a.to_f64() * b.to_f64(),
        (Op::FDiv, [a, b]) => a.to_f64() / b.to_f64(),
        (Op::FNegate, [a]) => -a.to_f64(),
        (Op::FConvert, [a]) => a.to_f64(),
        (Op::ConvertUToF, [a]) => a.bits as f64,
        (Op::ConvertSToF, [a]) => signed(*a) as f64,
        (Op::Dot, _) => {
            let (left, right) = operands.split_at(operands.len() / 2);
            left.iter().zip(right).map(|(a, b)| a.to_f64() * b.to_f64()).sum()
        }
        _ => return None,
    })
}

fn float_comparison(op: Op, a: f64, b: f64) -> Option<bool> {
    let unordered = a.is_nan() || b.is_nan();
    Some(match op {
        Op::FOrdEqual => a == b,
        Op::FOrdNotEqual => a != b && !unordered,
        Op::FOrdLessThan => a < b,
        Op::FOrdLessThanEqual => a <= b,
        Op::FOrdGreaterThan => a > b,
        Op::FOrdGreaterThanEqual => a >= b,
        Op::FUnordEqual => a == b || unordered,
        Op::FUnordNotEqual => a != b,
        Op::FUnordLessThan => a < b || unordered,
        Op::FUnordLessThanEqual => a <= b || unordered,
        Op::FUnordGreaterThan => a > b || unordered,
        Op::FUnordGreaterThanEqual => a >= b || unordered,
        _ => return None,
    })
}

/// The result of an operation that involves no rounding, unless SPIR-V leaves it open.
fn exact_result(op: Op, operands: &[Number], result: Scalar) -> Option<u64> {
    match (op, operands) {
        // The route has chosen the operand.
        (Op::Select | Op::VectorExtractDynamic | Op::VectorInsertDynamic, [chosen]) => Some(chosen.bits),
        (Op::Bitcast, [a]) if a.scalar.bits == result.bits => Some(a.bits),
        (Op::Any, _) => Some(operands.iter().any(|operand| operand.bits != 0).into()),
        (Op::All, _) => Some(operands.iter().all(|operand| operand.bits != 0).into()),
        (Op::IsNan, [a]) => Some(a.to_f64().is_nan().into()),
        (Op::IsInf, [a]) => Some(a.to_f64().is_infinite().into()),
        (Op::ConvertFToU | Op::ConvertFToS, [a]) => {
            let kind = if op == Op::ConvertFToS { ScalarKind::Int } else { ScalarKind::Uint };
            let (least, most) = Scalar { kind, ..result }.range();
            let whole = a.to_f64() as i128;
            (a.to_f64().is_finite() && (least..=most).contains(&whole)).then_some(whole as u64)
        }
        (Op::UDiv | Op::UMod | Op::SDiv | Op::SRem | Op::SMod, [_, b]) if b.bits == 0 => None,
        (Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic, [a, b])
            if b.bits >= a.scalar.bits.into() =>
        {
            None
        }
        (_, [a, b]) if a.scalar.kind == ScalarKind::Float => {
            float_comparison(op, a.to_f64(), b.to_f64()).map(u64::from)
        }
        (_, [a, b]) => integer::apply(op, a.scalar, a.bits, b.bits),
        (_, [a]) => integer::apply(op, a.scalar, a.bits, 0),
        _ => None,
    }
}

fn glsl_result(function: Glsl, operands: &[Number]) -> Option<u64> {
    // Which operand these give for a NaN is up to the device.
    if operands.iter().any(|operand| operand.to_f64().is_nan()) {
        return None;
    }
    let less = |a: Number, b: Number| match function {
        Glsl::UMin | Glsl::UMax | Glsl::UClamp => a.bits < b.bits,
        Glsl::SMin | Glsl::SMax | Glsl::SClamp => signed(a) < signed(b),
        _ => a.to_f64() < b.to_f64(),
    };
    let min = |a: Number, b: Number| if less(b, a) { b } else { a };
    let max = |a: Number, b: Number| if less(a, b) { b } else { a };
    Some(match (function, operands) {
        (Glsl::UMin | Glsl::SMin | Glsl::FMin | Glsl::NMin, &[a, b]) => min(a, b).bits,
        (Glsl::UMax | Glsl::SMax | Glsl::FMax | Glsl::NMax, &[a, b]) => max(a, b).bits,
        (Glsl::UClamp | Glsl::SClamp | Glsl::FClamp | Glsl::NClamp, &[a, low, high]) if !less(high, low) => {
            min(max(a, low), high).bits
        }
        (Glsl::SAbs, &[a]) => signed(a).unsigned_abs(),
        (Glsl::FindILsb, &[a]) if a.bits != 0 => a.bits.trailing_zeros().into(),
        (Glsl::FindUMsb, &[a]) if a.bits != 0 => a.bits.ilog2().into(),
        (Glsl::FindILsb | Glsl::FindUMsb, [_]) => u64::MAX,
        (Glsl::FAbs, &[a]) => a.scalar.encode_float(a.to_f64().abs()),
        (Glsl::Floor, &[a]) => a.scalar.encode_float(a.to_f64().floor()),
        (Glsl::Ceil, &[a]) => a.scalar.encode_float(a.to_f64().ceil()),
        (Glsl::Trunc, &[a]) => a.scalar.encode_float(a.to_f64().trunc()),
        _ => return None,
    })
}
