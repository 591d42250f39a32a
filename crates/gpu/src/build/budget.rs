//! Limits loops, so that an endless kernel ends with a finding and does not hang the device.
//!
//! Each thread has one budget of iterations for all its loops. The loop that finds the budget empty notes its own
//! number. From then on, every function returns when it reaches the header of a loop, and at last the entry point
//! reports the number to the host.

use rspirv::spirv::{Op, Word};

use super::bindings::BufferIndex;
use super::builder::Builder;
use super::generated::Private;
use crate::control;

/// How many iterations the loop that tests for a driver's cap runs, if nothing ends it early.
const TEST_ITERATIONS: u32 = 3;

impl Builder<'_> {
    pub fn fill_budget(&mut self) {
        let budget = self.read_control(BufferIndex::Constant(control::BUDGET));
        self.store_private(Private::Budget, budget);
        let zero = self.asm.uint_constant(0);
        self.store_private(Private::ExhaustedLoop, zero);
    }

    /// Takes one iteration off the budget, without a branch. `loop_number` counts the module's loops from 1.
    pub fn count_iteration(&mut self, loop_number: u32) {
        let zero = self.asm.uint_constant(0);
        let one = self.asm.uint_constant(1);
        let budget = self.load_private(Private::Budget);
        let exhausted_loop = self.load_private(Private::ExhaustedLoop);

        // if (budget == 0 && exhausted_loop == 0) exhausted_loop = loop_number;
        let either = self.asm.uint_op(Op::BitwiseOr, &[budget, exhausted_loop]);
        let runs_out_here = self.asm.bool_op(Op::IEqual, &[either, zero]);
        let loop_number = self.asm.uint_constant(loop_number);
        let exhausted_loop = self.asm.uint_op(Op::Select, &[runs_out_here, loop_number, exhausted_loop]);
        self.store_private(Private::ExhaustedLoop, exhausted_loop);

        // budget -= min(budget, 1);
        let cost = self.uint_min(budget, one);
        let remaining = self.asm.uint_op(Op::ISub, &[budget, cost]);
        self.store_private(Private::Budget, remaining);
    }

    /// Writes the test that follows the `OpLoopMerge` of a loop. It returns from the function, because a break would
    /// reach code that uses values which the loop had not yet defined.
    pub fn return_if_budget_is_exhausted(&mut self, return_type: Option<Word>) {
        let test = self.asm.new_id();
        self.asm.fall_through_to(test);
        let is_exhausted = self.is_budget_exhausted();

        let merge = self.begin_if(is_exhausted);
        match return_type {
            Some(ty) => {
                let zero = self.asm.null_constant(ty);
                self.asm.emit(Op::ReturnValue, &[zero]);
            }
            None => self.asm.emit(Op::Return, &[]),
        }
        self.asm.label(merge);

        if self.probing {
            self.saturate_cursor();
        }
    }

    fn is_budget_exhausted(&mut self) -> Word {
        let zero = self.asm.uint_constant(0);
        let exhausted_loop = self.load_private(Private::ExhaustedLoop);
        self.asm.bool_op(Op::INotEqual, &[exhausted_loop, zero])
    }

    /// Tells the host which loop exhausted this thread's budget, if one did.
    pub fn report_exhausted_budget(&mut self) {
        let is_exhausted = self.is_budget_exhausted();
        self.if_then(is_exhausted, |builder| {
            let loop_number = builder.load_private(Private::ExhaustedLoop);
            builder.report_stopped_loop(loop_number);
        });
    }

    /// Tells the host if the driver has ended loops early: see [`crate::Capabilities::iteration_cap`].
    ///
    /// The driver's cap counts for the whole wave, so lanes that take turns can reach it while each is within its
    /// budget. Past the cap, every loop ends after one iteration, which a short loop at the end of the kernel detects.
    /// It cannot tell which loop reached the cap, and reports the last one.
    pub fn report_driver_cap(&mut self) {
        if self.device.iteration_cap().is_none() || self.loops.is_empty() {
            return;
        }

        // The count depends on a buffer, because the driver would unroll a loop whose count it knows.
        let budget = self.read_control(BufferIndex::Constant(control::BUDGET));
        let zero = self.asm.uint_constant(0);
        let test_iterations = self.asm.uint_constant(TEST_ITERATIONS);
        let expected = self.uint_min(budget, test_iterations);

        self.store_private(Private::TestIterations, zero);
        self.for_loop(zero, expected, 1, |builder, _| {
            let count = builder.load_private(Private::TestIterations);
            let incremented = builder.asm.uint_op_imm(Op::IAdd, count, 1);
            builder.store_private(Private::TestIterations, incremented);
        });

        let actual = self.load_private(Private::TestIterations);
        let last_loop = self.asm.uint_constant(self.loops.len() as u32);
        let ended_early = self.asm.bool_op(Op::INotEqual, &[actual, expected]);
        self.if_then(ended_early, |builder| builder.report_stopped_loop(last_loop));
    }

    /// Writes the number of a loop to the control buffer, unless a number is there already.
    fn report_stopped_loop(&mut self, loop_number: Word) {
        let stopped_loop = BufferIndex::Constant(control::STOPPED_LOOP);
        let earlier = self.read_control(stopped_loop);
        let zero = self.asm.uint_constant(0);
        let is_first = self.asm.bool_op(Op::IEqual, &[earlier, zero]);
        let reported = self.asm.uint_op(Op::Select, &[is_first, loop_number, earlier]);
        self.write_control(stopped_loop, reported);
    }
}
