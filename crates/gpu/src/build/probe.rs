//! Probes, and the budget on loops.
//!
//! Each thread writes a stream of its own, so a probe needs no atomic and no branch, and relies on no lane but its own.

use rspirv::spirv::{BuiltIn, FunctionControl, Op, StorageClass, Word};

use super::Builder;
use crate::control::{self, BAND, row};
use lanescope_core::kernel::SiteId;

const CURSOR: &str = "cursor";
const LIMIT: &str = "limit";
const BUDGET: &str = "budget";
/// One more than the number of the loop that found the budget empty; zero until one has.
const SPENT_IN: &str = "spent in";
const ROUNDS: &str = "rounds";
/// Keeps the cursor of a runaway kernel from wrapping round.
const FARTHEST: u32 = 1 << 31;

/// Copies of the probe run a little faster than calls, but the time that NVIDIA's driver takes to compile them grows
/// steeply with their number.
const MAX_COPIES: usize = 256;

/// Probes that follow each other with no branch between. They share one check against the limit.
#[derive(Clone, Copy)]
pub(super) struct Burst {
    start: Word,
    quads: u32,
}

impl Builder<'_> {
    /// A pointer to a word of the control buffer, or a quad of the record buffer.
    fn element(&mut self, buffer: Word, ty: Word, base: Option<Word>, offset: u32) -> Word {
        let index = match base {
            Some(base) => self.out.by(Op::IAdd, base, offset),
            None => self.out.uint(offset),
        };
        let (pointer, zero) = (self.out.pointer(StorageClass::StorageBuffer, ty), self.out.uint(0));
        self.out.value(Op::AccessChain, pointer, &[buffer, zero, index])
    }

    pub(super) fn read_control(&mut self, base: Option<Word>, offset: u32) -> Word {
        let uint = self.out.uint_type();
        let pointer = self.element(self.control, uint, base, offset);
        self.out.number(Op::Load, &[pointer])
    }

    pub(super) fn write_control(&mut self, base: Option<Word>, offset: u32, value: Word) {
        let uint = self.out.uint_type();
        let pointer = self.element(self.control, uint, base, offset);
        self.out.emit(Op::Store, &[pointer, value]);
    }

    pub(super) fn probe(&mut self, site: SiteId) {
        let quads = control::quads(&self.kernel.debug_info.sites[site], self.mask_words());
        let (uint, mut words) = (self.out.uint_type(), vec![self.room_for(quads), self.out.uint(site.0)]);
        for &value in &self.kernel.recorded[site.index()] {
            let id = self.id(value);
            for (part, scalar) in self.scalars(id, &self.kernel.values[value].layout) {
                words.extend(self.split(part, scalar));
            }
        }
        let arguments: Vec<(Word, Word)> = words.into_iter().map(|word| (word, uint)).collect();
        let copied = self.kernel.debug_info.sites.len() <= MAX_COPIES;
        let inlining = if copied { FunctionControl::NONE } else { FunctionControl::DONT_INLINE };
        self.helper("probe".into(), inlining, None, &arguments, |builder, parameters| {
            let (active, quad_type, zero) =
                (builder.active_lanes(), builder.out.uint_vector_type(4), builder.out.uint(0));
            let mask: Vec<Word> = (0..builder.mask_words())
                .map(|word| builder.out.number(Op::CompositeExtract, &[active, word]))
                .collect();
            let record = [&parameters[1..2], &mask, &parameters[2..], &[zero; 3]].concat();
            for (words, nth) in record.chunks_exact(4).zip(0..) {
                let quad = builder.out.value(Op::CompositeConstruct, quad_type, words);
                let pointer = builder.element(builder.records, quad_type, Some(parameters[0]), nth * BAND);
                builder.out.emit(Op::Store, &[pointer, quad]);
            }
            None
        });
    }

    /// Where the next record goes.
    fn room_for(&mut self, quads: u32) -> Word {
        if self.burst.is_some_and(|burst| burst.quads + quads > control::BURST) {
            self.end_burst();
        }
        let burst = self.burst.unwrap_or_else(|| {
            let (cursor, limit) = (self.get(CURSOR), self.get(LIMIT));
            Burst { start: self.least(cursor, limit), quads: 0 }
        });
        self.burst = Some(Burst { quads: burst.quads + quads, ..burst });
        self.out.by(Op::IAdd, burst.start, burst.quads * BAND)
    }

    /// Comes before the end of a block, and before a call.
    pub(super) fn end_burst(&mut self) {
        if let Some(burst) = self.burst.take() {
            let cursor = self.get(CURSOR);
            let cursor = self.out.by(Op::IAdd, cursor, burst.quads * BAND);
            self.set(CURSOR, cursor);
        }
    }

    /// Runs `body` as a thread of the `slot`-th recording workgroup.
    pub(super) fn record(&mut self, slot: Word, body: impl FnOnce(&mut Self)) {
        let first = self.out.by(Op::IMul, slot, self.kernel.debug_info.threads());
        let thread = self.thread_index();
        let thread = self.out.number(Op::IAdd, &[first, thread]);
        let (base, rows) = (Some(self.out.by(Op::IMul, thread, row::WORDS)), control::rows(&self.kernel.debug_info));
        for (name, field) in [(CURSOR, row::START), (LIMIT, row::LIMIT)] {
            let value = self.read_control(base, rows + field);
            self.set(name, value);
        }
        for (built_in, field) in [
            (BuiltIn::SubgroupId, row::WAVE),
            (BuiltIn::SubgroupLocalInvocationId, row::LANE),
            (BuiltIn::SubgroupSize, row::WAVE_SIZE),
        ] {
            let value = self.built_in(built_in);
            self.write_control(base, rows + field, value);
        }
        self.probing = true;
        body(self);
        self.probing = false;
        let end = self.get(CURSOR);
        self.write_control(base, rows + row::END, end);
    }

    pub(super) fn start_budget(&mut self) {
        let budget = self.read_control(None, control::BUDGET);
        self.set(BUDGET, budget);
        let zero = self.out.uint(0);
        self.set(SPENT_IN, zero);
    }

    /// Takes one iteration of a loop off the budget. `number` counts the loops from 1.
    pub(super) fn count_iteration(&mut self, number: u32) {
        let zero = self.out.uint(0);
        let one = self.out.uint(1);
        let left = self.get(BUDGET);
        let spent_in = self.get(SPENT_IN);
        let both = self.out.number(Op::BitwiseOr, &[left, spent_in]);
        let runs_out = self.out.test(Op::IEqual, &[both, zero]);
        let number = self.out.uint(number);
        let spent_in = self.out.number(Op::Select, &[runs_out, number, spent_in]);
        self.set(SPENT_IN, spent_in);
        let taken = self.least(left, one);
        let left = self.out.number(Op::ISub, &[left, taken]);
        self.set(BUDGET, left);
    }

    fn budget_is_spent(&mut self) -> Word {
        let zero = self.out.uint(0);
        let spent_in = self.get(SPENT_IN);
        self.out.test(Op::INotEqual, &[spent_in, zero])
    }

    pub(super) fn report_spent_budget(&mut self) {
        let spent = self.budget_is_spent();
        self.when(spent, |builder| {
            let number = builder.get(SPENT_IN);
            builder.report_stop(number);
        });
    }

    /// Follows a loop's merge instruction. With the budget gone, the function returns, as does each caller at its
    /// next loop. A return, unlike a break, leaves every value of the kernel defined where it is used.
    pub(super) fn return_if_spent(&mut self, result: Option<Word>) {
        let check = self.out.id();
        self.out.emit(Op::Branch, &[check]);
        self.out.emit(Op::Label, &[check]);
        let spent = self.budget_is_spent();
        let merge = self.open_if(spent);
        match result.map(|ty| self.out.null(ty)) {
            Some(nothing) => self.out.emit(Op::ReturnValue, &[nothing]),
            None => self.out.emit(Op::Return, &[]),
        }
        self.out.emit(Op::Label, &[merge]);
        if self.probing {
            let (cursor, farthest) = (self.get(CURSOR), self.out.uint(FARTHEST));
            let cursor = self.least(cursor, farthest);
            self.set(CURSOR, cursor);
        }
    }

    fn report_stop(&mut self, number: Word) {
        let (earlier, zero) = (self.read_control(None, control::STOPPED_LOOP), self.out.uint(0));
        let first = self.out.test(Op::IEqual, &[earlier, zero]);
        let stopped = self.out.number(Op::Select, &[first, number, earlier]);
        self.write_control(None, control::STOPPED_LOOP, stopped);
    }

    /// A device's cap on loops counts for the whole wave, so lanes that take turns can reach it within their budgets.
    /// Past the cap every loop ends after one round, which a short loop at the end finds out.
    pub(super) fn check_loop_cap(&mut self) {
        if self.device.iteration_cap().is_none() || self.loops.is_empty() {
            return;
        }
        // The driver must not know how many rounds there are, or it would unroll them.
        let (budget, zero, three) = (self.read_control(None, control::BUDGET), self.out.uint(0), self.out.uint(3));
        let rounds = self.least(budget, three);
        self.set(ROUNDS, zero);
        self.count(zero, rounds, 1, |builder, _| {
            let done = builder.get(ROUNDS);
            let done = builder.out.by(Op::IAdd, done, 1);
            builder.set(ROUNDS, done);
        });
        let (done, last_loop) = (self.get(ROUNDS), self.out.uint(self.loops.len() as u32));
        let capped = self.out.test(Op::INotEqual, &[done, rounds]);
        self.when(capped, |builder| builder.report_stop(last_loop));
    }
}
