//! Writes the probes, which append a record to the thread's stream at each site. [`crate::record`] has the layout.
//!
//! Each thread has a stream of its own, so a probe needs no atomic and no branch, and relies on no other lane.
//!
//! A probe must not write past the end of its stream, and does not test for that either. It writes at
//! `min(cursor, limit)`, and each stream has some spare chunks after its limit. The cursor goes on counting, so the
//! host learns how much capacity the thread would have needed. A run of probes with no branch between them, called
//! a burst, computes the minimum only once:
//!
//! ```text
//! start = min(cursor, limit)
//! records[start]          = (site 4, mask, x, _)
//! records[start + 1 * 32] = (site 5, mask, y, _)
//! cursor += 2 * 32
//! ```

use lanescope_core::kernel::SiteId;
use rspirv::spirv::{BuiltIn, FunctionControl, Op, Word};

use super::bindings::BufferIndex;
use super::builder::{Builder, Burst};
use super::control_flow::{HelperCall, TypedId};
use super::generated::{Helper, Private};
use crate::control::{self, StreamHeader};
use crate::record::{self, BAND_THREADS, CHUNK_WORDS, MAX_BURST_CHUNKS};

/// Inlined probes run a little faster than calls, but the time that NVIDIA's driver takes to compile them grows
/// steeply with their number. A kernel with more sites than this keeps the calls.
const MAX_INLINED_PROBES: usize = 256;

/// The cursor of a runaway kernel is held at this value, so that it never wraps round.
const MAX_CURSOR: u32 = 1 << 31;

impl Builder<'_> {
    /// Opens the thread's stream, lets `write_code` write code with probes, and closes the stream.
    /// `workgroup_position` is the position of this workgroup among those that are recorded.
    ///
    /// Where the condition `owns_stream` fails, the thread starts at the stream's limit and leaves its header alone. So
    /// it writes only to the spare chunks, which nobody reads.
    pub fn with_probes(
        &mut self,
        workgroup_position: Word,
        owns_stream: Option<Word>,
        write_code: impl FnOnce(&mut Self),
    ) {
        let debug_info = &self.kernel.debug_info;
        let first_stream = self.asm.uint_op_imm(Op::IMul, workgroup_position, debug_info.threads());
        let thread = self.thread_index();
        let stream = self.asm.uint_op(Op::IAdd, &[first_stream, thread]);
        let base = self.asm.uint_op_imm(Op::IMul, stream, StreamHeader::WORDS);
        let first_header = control::first_stream_header(debug_info);
        let header_field = |field: u32| BufferIndex::Relative { base, offset: first_header + field };

        let mut start = self.read_control(header_field(StreamHeader::START));
        let limit = self.read_control(header_field(StreamHeader::LIMIT));
        if let Some(owns_stream) = owns_stream {
            start = self.asm.uint_op(Op::Select, &[owns_stream, start, limit]);
        }
        self.store_private(Private::Cursor, start);
        self.store_private(Private::StreamLimit, limit);

        self.as_owner(owns_stream, |builder| {
            builder.report_built_in(BuiltIn::SubgroupId, header_field(StreamHeader::WAVE));
            builder.report_built_in(BuiltIn::SubgroupLocalInvocationId, header_field(StreamHeader::LANE));
            builder.report_built_in(BuiltIn::SubgroupSize, header_field(StreamHeader::WAVE_SIZE));
        });

        self.probing = true;
        write_code(self);
        self.probing = false;

        let end = self.load_private(Private::Cursor);
        self.as_owner(owns_stream, |builder| builder.write_control(header_field(StreamHeader::END), end));
    }

    fn as_owner(&mut self, owns_stream: Option<Word>, write_code: impl FnOnce(&mut Self)) {
        match owns_stream {
            Some(condition) => self.if_then(condition, write_code),
            None => write_code(self),
        }
    }

    fn report_built_in(&mut self, built_in: BuiltIn, destination: BufferIndex) {
        let value = self.device_built_in(built_in);
        self.write_control(destination, value);
    }

    /// Records a site. All sites with the same number of words share one function that does the stores.
    pub fn probe(&mut self, site: SiteId) {
        let sites = &self.kernel.debug_info.sites;
        let uint = self.asm.uint_type();
        let position = self.reserve_chunks(record::chunk_count(&sites[site], self.device.mask_words()));
        let site_number = self.asm.uint_constant(site.index() as u32);

        let mut arguments = vec![position, site_number];
        for &value in &self.kernel.site_values[site.index()] {
            let id = self.id_of(value);
            for component in self.extract_scalars(id, self.layout_of(value)) {
                arguments.extend(self.scalar_to_words(component));
            }
        }
        let arguments: Vec<TypedId> = arguments.into_iter().map(|id| TypedId { id, ty: uint }).collect();

        let inlining =
            if sites.len() <= MAX_INLINED_PROBES { FunctionControl::NONE } else { FunctionControl::DONT_INLINE };
        let call = HelperCall { helper: Helper::Probe, inlining, return_type: None, arguments: &arguments };
        self.call_helper(call, |builder, parameters| {
            let [position, site_number, values @ ..] = parameters else { unreachable!("both are passed above") };
            builder.store_record(*position, *site_number, values);
            None
        });
    }

    fn store_record(&mut self, position: Word, site_number: Word, values: &[Word]) {
        let active_mask = self.active_mask();
        // Lavapipe compiles a loop over the lanes for each word that is stored, but leaves out undefined ones. wgpu's
        // SPIR-V front end cannot read an `OpUndef` in a function.
        let padding = if self.is_portable() { self.asm.uint_constant(0) } else { self.asm.uint_op(Op::Undef, &[]) };

        let mut words = vec![site_number];
        for index in 0..self.device.mask_words() {
            words.push(self.asm.uint_op(Op::CompositeExtract, &[active_mask, index]));
        }
        words.extend_from_slice(values);
        words.resize(words.len().next_multiple_of(CHUNK_WORDS as usize), padding);

        for (index, chunk) in words.chunks(CHUNK_WORDS as usize).enumerate() {
            self.write_chunk(BufferIndex::Relative { base: position, offset: index as u32 * BAND_THREADS }, chunk);
        }
    }

    /// Adds a record that is `chunks` long to the current burst or to a new one, and returns where the record goes.
    fn reserve_chunks(&mut self, chunks: u32) -> Word {
        if self.burst.is_some_and(|burst| burst.chunks + chunks > MAX_BURST_CHUNKS) {
            self.end_burst();
        }
        let burst = self.burst.unwrap_or_else(|| self.begin_burst());
        self.burst = Some(Burst { start: burst.start, chunks: burst.chunks + chunks });
        self.asm.uint_op_imm(Op::IAdd, burst.start, burst.chunks * BAND_THREADS)
    }

    fn begin_burst(&mut self) -> Burst {
        let cursor = self.load_private(Private::Cursor);
        let limit = self.load_private(Private::StreamLimit);
        Burst { start: self.uint_min(cursor, limit), chunks: 0 }
    }

    /// Moves the cursor past the current burst, if there is one. This must come before every branch and every call.
    pub fn end_burst(&mut self) {
        if let Some(burst) = self.burst.take() {
            let cursor = self.load_private(Private::Cursor);
            let advanced = self.asm.uint_op_imm(Op::IAdd, cursor, burst.chunks * BAND_THREADS);
            self.store_private(Private::Cursor, advanced);
        }
    }

    /// Keeps the cursor from wrapping round. Only a loop can take it that far, so this is needed only in loops.
    pub fn saturate_cursor(&mut self) {
        let cursor = self.load_private(Private::Cursor);
        let max_cursor = self.asm.uint_constant(MAX_CURSOR);
        let saturated = self.uint_min(cursor, max_cursor);
        self.store_private(Private::Cursor, saturated);
    }
}
