//! Hides the counter with which naga ends each loop after 2⁶⁴ iterations.
//!
//! No engine runs a loop that long, so the test of the counter is always false. As a constant it makes no step. It also
//! no longer steers the loop, so a loop that waits for another thread is still seen to repeat the same state.

use std::collections::HashSet;

use rspirv::dr::{Function, Instruction, Operand};
use rspirv::spirv::{Op, Word};

use super::{Editor, first_id};

const COUNTER_NAME: &str = "loop_bound";

impl Editor<'_> {
    /// `undeclared` are the named locals of the function that the source does not declare.
    pub(super) fn hide_loop_bounds(&mut self, function: &mut Function, undeclared: &HashSet<Word>) {
        let mut counters = undeclared.clone();
        counters.retain(|id| self.names[id] == COUNTER_NAME);
        if counters.is_empty() {
            return;
        }
        let is_about_counter =
            |instruction: &Instruction| first_id(instruction).is_some_and(|id| counters.contains(&id));
        self.builder.module_mut().debug_names.retain(|name| !is_about_counter(name));

        let bool_type = self.builder.type_bool();
        let never = self.builder.constant_false(bool_type);
        for block in &mut function.blocks {
            if let [load, .., branch] = &mut block.instructions[..]
                && load.class.opcode == Op::Load
                && is_about_counter(load)
                && branch.class.opcode == Op::BranchConditional
            {
                branch.operands[0] = Operand::IdRef(never);
            }
        }
    }
}
