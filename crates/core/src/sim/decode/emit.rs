//! Appends instructions to the program that is being decoded.

use super::Decoder;
use crate::sim::definedness::{MAX_INPUTS, TaintRule};
use crate::sim::program::{Action, Instruction, PerLaneAction, Position, Register, Select, Slot};
use crate::values::scalar::{Scalar, ScalarKind};

impl Decoder<'_> {
    /// Appends an instruction at the current source line.
    pub(super) fn emit(&mut self, action: Action) {
        self.program.instructions.push(Instruction { action, location: self.location, site: None });
    }

    /// The position that the next instruction will have.
    pub(super) fn next_position(&self) -> Position {
        self.program.instructions.len() as Position
    }

    /// Appends a select on one word, and returns the slot of its result.
    pub(super) fn emit_select(&mut self, condition: Slot, if_true: Slot, if_false: Slot) -> Slot {
        let out = self.new_slot();
        self.emit(Action::Select(Select { out, condition, if_true, if_false }));
        out
    }

    /// Appends an instruction that calls `function` in each lane, on the bits of the `inputs`.
    ///
    /// Returns the register of the result, which has the type `result`.
    pub(super) fn emit_per_lane(
        &mut self,
        result: Scalar,
        inputs: Vec<Register>,
        rule: TaintRule,
        function: impl Fn(&[u64]) -> u64 + Send + Sync + 'static,
    ) -> Register {
        let slots = self.new_slots(result.words());
        let out = Register { low: slots.start, high: slots.end - 1, scalar: result };
        let action = PerLaneAction { function: Box::new(function), out, inputs: inputs.clone(), rule };
        self.emit(Action::PerLane(Box::new(action)));
        self.inspect(self.operation, inputs, out);
        out
    }

    /// Like [`Self::emit_per_lane`], for a function of floats. It is computed in double precision and rounded once.
    ///
    /// If `result` is an integer or a bool, the function returns that as a whole number.
    pub(super) fn emit_float_function(
        &mut self,
        result: Scalar,
        inputs: Vec<Register>,
        function: impl Fn(&[f64]) -> f64 + Send + Sync + 'static,
    ) -> Register {
        let input_types: Vec<Scalar> = inputs.iter().map(|input| input.scalar).collect();
        self.emit_per_lane(result, inputs, TaintRule::Whole, move |bits| {
            let mut values = [0.0; MAX_INPUTS];
            for ((value, &bits), scalar) in values.iter_mut().zip(bits).zip(&input_types) {
                *value = scalar.with_bits(bits).to_f64();
            }
            let value = function(&values);
            if result.kind == ScalarKind::Float { result.encode_float(value) } else { value as i64 as u64 }
        })
    }
}
