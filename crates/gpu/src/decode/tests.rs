//! Decodes records that are written out here, so that no device is needed.

use std::sync::Arc;

use lanescope_core::kernel::{
    Barrier, Coherence, Column, FrameId, Location, Loop, MemoryOrder, Role, Scope, Site, SiteKind,
};
use lanescope_core::trace::StepIndex;
use lanescope_core::values::layout::Layout;
use lanescope_core::values::scalar::Scalar;

use super::*;
use crate::packing;
use crate::record::Chunk;

/// The sites 0 to 3 of the test kernel record one word each. These two are different.
const BARRIER: u32 = 4;
const VECTOR: u32 = 5;

/// How many chunks each stream can hold.
const CAPACITY: u32 = 8;

/// A site that records a vector that is `words` long, or nothing.
fn site(kind: SiteKind, words: u32) -> Site {
    let mut columns = Vec::new();
    if words > 0 {
        columns.push(Column { role: Role::Value, layout: Layout::vector(Scalar::U32, words).into(), word: 0 });
    }
    Site {
        kind,
        at: Location::default(),
        frame: FrameId(0),
        columns,
        dependencies: Vec::new(),
        coherence: Coherence::default(),
    }
}

/// One band of threads after a run, as the worker reads it back.
struct Band {
    debug_info: DebugInfo,
    mask_words: u32,
    headers: Vec<StreamHeader>,
    chunks: Vec<Chunk>,
    /// The position of the first of `chunks` in the record buffer.
    start: u32,
}

impl Band {
    /// Lays out the words that each thread wrote. The threads fill waves of `wave_size` lanes in order.
    fn new(wave_size: u32, streams: &[&[Chunk]]) -> Self {
        let barrier = Barrier { waits_for: Some(Scope::Workgroup), ordering: MemoryOrder::NONE };
        let mut sites = vec![site(SiteKind::Return, 1); 4];
        sites.extend([site(SiteKind::Barrier(barrier), 0), site(SiteKind::Return, 3)]);

        let mut headers = Vec::new();
        let mut chunks = vec![[0xdead; 4]; 32 * (CAPACITY as usize + 1)];
        for (thread, stream) in (0..).zip(streams) {
            headers.push(StreamHeader {
                start: thread,
                limit: thread + 32 * CAPACITY,
                end: thread + 32 * stream.len() as u32,
                wave: thread / wave_size,
                lane: thread % wave_size,
                wave_size,
            });
            for (index, chunk) in stream.iter().enumerate() {
                chunks[thread as usize + 32 * index] = *chunk;
            }
        }
        Self { debug_info: DebugInfo { sites, ..DebugInfo::default() }, mask_words: 1, headers, chunks, start: 0 }
    }

    /// Makes a thread's stream full after `chunks` chunks.
    fn with_capacity(mut self, thread: usize, chunks: u32) -> Self {
        self.headers[thread].limit = self.headers[thread].start + 32 * chunks;
        self
    }

    fn decode(&self) -> Result<Steps, Contradiction> {
        let debug_info = Arc::new(self.debug_info.clone());
        let recording = Recording { debug_info, pass: PassId(0), workgroups: 0..1, mask_words: self.mask_words };
        Decoder::new(&recording).decode(0, &self.headers, Records { chunks: &self.chunks, start: self.start })
    }

    /// A line for each step, with its wave, its site, its lanes, and a row for each of its words.
    fn describe(&self, steps: &Steps) -> Vec<String> {
        let mut lines = Vec::new();
        for index in 0..steps.len() {
            let step = steps.get(StepIndex::new(index), &self.debug_info, self.headers[0].wave_size);
            let rows: Vec<&[u32]> = (0..step.site.words()).map(|word| step.row(word)).collect();
            lines.push(format!("wave {} site {} lanes {} {rows:?}", step.wave.number, step.site_id, step.active));
        }
        lines
    }

    fn steps(&self) -> Vec<String> {
        self.describe(&self.decode().unwrap())
    }

    fn contradiction(&self) -> Contradiction {
        self.decode().unwrap_err()
    }
}

/// The example of the module's documentation.
fn branch_example() -> Band {
    Band::new(
        4,
        &[
            &[[0, 0b111, 0, 0], [2, 0b101, 20, 0], [3, 0b111, 20, 0]],
            &[[0, 0b111, 1, 0], [1, 0b010, 10, 0], [3, 0b111, 11, 0]],
            &[[0, 0b111, 0, 0], [2, 0b101, 20, 0], [3, 0b111, 22, 0]],
        ],
    )
}

const BRANCH_STEPS: [&str; 4] = [
    "wave 0 site 0 lanes 0-2 [[0, 1, 0]]",
    "wave 0 site 1 lanes 1 [[10]]",
    "wave 0 site 2 lanes 0,2 [[20, 20]]",
    "wave 0 site 3 lanes 0-2 [[20, 11, 22]]",
];

#[test]
fn the_sides_of_a_branch_come_in_program_order() {
    assert_eq!(branch_example().steps(), BRANCH_STEPS);
}

#[test]
fn lanes_that_never_reconverged_keep_steps_of_their_own() {
    let band = Band::new(4, &[&[[3, 0b01, 7, 0]], &[[3, 0b10, 8, 0]]]);
    assert_eq!(band.steps(), ["wave 0 site 3 lanes 0 [[7]]", "wave 0 site 3 lanes 1 [[8]]"]);
}

#[test]
fn an_iteration_ends_before_the_next_starts_and_a_loop_before_what_follows_it() {
    // The sites 0 to 2 are a loop. After site 1, lane 0 breaks, lane 1 continues, and lane 2 goes on.
    let all = [1, 0b111, 0, 0];
    let mut band = Band::new(4, &[&[all, [3, 0b001, 0, 0]], &[all, [0, 0b010, 0, 0]], &[all, [2, 0b100, 0, 0]]]);
    band.debug_info.loops.push(Loop { at: Location::default(), sites: SiteId(0)..SiteId(3) });
    let expected = ["wave 0 site 2 lanes 2 [[0]]", "wave 0 site 0 lanes 1 [[0]]", "wave 0 site 3 lanes 0 [[0]]"];
    assert_eq!(band.steps()[1..], expected);
}

/// Two waves of one lane, which each run a site, a barrier and two more sites.
fn two_waves() -> Band {
    let stream = |value| [[0, 1, value, 0], [BARRIER, 1, 0, 0], [1, 1, value, 0], [2, 1, value, 0]];
    Band::new(1, &[&stream(5), &stream(6)])
}

const TWO_WAVES_STEPS: [&str; 8] = [
    "wave 0 site 0 lanes 0 [[5]]",
    "wave 0 site 4 lanes 0 []",
    "wave 1 site 0 lanes 0 [[6]]",
    "wave 1 site 4 lanes 0 []",
    "wave 0 site 1 lanes 0 [[5]]",
    "wave 0 site 2 lanes 0 [[5]]",
    "wave 1 site 1 lanes 0 [[6]]",
    "wave 1 site 2 lanes 0 [[6]]",
];

#[test]
fn waves_take_turns_at_barriers() {
    assert_eq!(two_waves().steps(), TWO_WAVES_STEPS);
}

#[test]
fn a_record_of_two_chunks_with_a_wide_mask_becomes_a_row_for_each_word() {
    // The device has put thread 0 in lane 40, and thread 1 in lane 1.
    let mut band = Band::new(64, &[&[[VECTOR, 2, 256, 1], [2, 3, 0, 0]], &[[VECTOR, 2, 256, 4], [5, 6, 0, 0]]]);
    band.mask_words = 2;
    band.headers[0].lane = 40;
    assert_eq!(band.steps(), ["wave 0 site 5 lanes 1,40 [[4, 1], [5, 2], [6, 3]]"]);
    assert_eq!(band.decode().unwrap().waves[0].threads, [1, 0]);
}

#[test]
fn a_thread_without_records_is_in_its_wave_but_in_no_step() {
    let band = Band::new(4, &[&[], &[[0, 0b10, 9, 0]]]);
    assert_eq!(band.steps(), ["wave 0 site 0 lanes 1 [[9]]"]);
    assert_eq!(band.decode().unwrap().waves[0].lanes, LaneMask(0b11));
}

#[test]
fn streams_are_found_in_a_later_part_of_the_record_buffer() {
    let mut band = branch_example();
    band.start = 1000;
    for header in &mut band.headers {
        header.start += 1000;
        header.limit += 1000;
        header.end += 1000;
    }
    assert_eq!(band.steps(), BRANCH_STEPS);
}

#[test]
fn a_stream_that_is_exactly_full_loses_nothing() {
    assert_eq!(branch_example().with_capacity(1, 3).steps(), BRANCH_STEPS);
}

#[test]
fn an_overflow_ends_the_steps_where_a_lane_has_no_more_records() {
    // Once lane 1 has run out, nothing shows whether its next step came before site 2.
    assert_eq!(branch_example().with_capacity(1, 2).steps(), BRANCH_STEPS[..2]);
    assert!(branch_example().with_capacity(1, 0).steps().is_empty());
}

#[test]
fn an_overflow_in_the_middle_of_a_record_drops_that_record() {
    let band = Band::new(4, &[&[[0, 1, 7, 0], [VECTOR, 1, 1, 2], [3, 0, 0, 0]]]);
    assert_eq!(band.with_capacity(0, 2).steps(), ["wave 0 site 0 lanes 0 [[7]]"]);
}

#[test]
fn no_wave_passes_a_barrier_that_an_overflowed_wave_was_not_seen_to_reach() {
    let expected = [TWO_WAVES_STEPS[0], TWO_WAVES_STEPS[2], TWO_WAVES_STEPS[3]];
    assert_eq!(two_waves().with_capacity(0, 1).steps(), expected);
}

#[test]
fn an_overflow_does_not_excuse_a_contradiction_in_another_wave() {
    let band = Band::new(1, &[&[[0, 1, 0, 0]], &[[99, 1, 0, 0]]]);
    assert_eq!(band.with_capacity(0, 0).contradiction(), Contradiction::UnknownSite(SiteId(99)));
}

#[test]
fn lanes_that_disagree_about_their_steps_are_refused() {
    let cases: [(&str, &[&[Chunk]]); 7] = [
        ("different masks", &[&[[0, 0b11, 0, 0]], &[[0, 0b10, 0, 0]]]),
        ("different sites", &[&[[0, 0b11, 0, 0]], &[[1, 0b11, 0, 0]]]),
        ("opposite orders", &[&[[0, 0b11, 0, 0], [1, 0b11, 0, 0]], &[[1, 0b11, 0, 0], [0, 0b11, 0, 0]]]),
        ("a lane that has ended", &[&[[0, 0b11, 0, 0], [1, 0b11, 0, 0]], &[[0, 0b11, 0, 0]]]),
        ("a lane without a thread", &[&[[0, 0b101, 0, 0]], &[]]),
        ("a mask without its own lane", &[&[[0, 0b10, 0, 0]], &[[0, 0b10, 0, 0]]]),
        ("an empty mask", &[&[[0, 0, 0, 0]]]),
    ];
    for (case, streams) in cases {
        assert_eq!(Band::new(4, streams).contradiction(), Contradiction::NoStepIsReady, "{case}");
    }
}

#[test]
fn lanes_that_disagree_only_in_a_later_word_of_the_mask_are_refused() {
    let mut band = Band::new(64, &[&[[0, 0b11, 0, 7]], &[[0, 0b11, 1, 7]]]);
    band.mask_words = 2;
    assert_eq!(band.contradiction(), Contradiction::NoStepIsReady);
}

#[test]
fn the_first_site_past_the_kernels_last_is_refused() {
    assert_eq!(Band::new(4, &[&[[6, 1, 0, 0]]]).contradiction(), Contradiction::UnknownSite(SiteId(6)));
}

#[test]
fn a_stream_that_ends_inside_a_record_without_being_full_is_refused() {
    let head = [VECTOR, 0b11, 1, 2];
    let rest = [3, 0, 0, 0];
    assert_eq!(Band::new(4, &[&[head], &[head, rest]]).contradiction(), Contradiction::IncompleteRecord);
    assert_eq!(Band::new(4, &[&[head, rest], &[head]]).contradiction(), Contradiction::IncompleteRecord);
}

#[test]
fn impossible_headers_are_refused() {
    let with_header = |header: StreamHeader| {
        let mut band = branch_example();
        band.headers[2] = header;
        band.contradiction()
    };
    let valid = branch_example().headers[2];

    let outside = Contradiction::LaneOutsideWave { thread: 2 };
    assert_eq!(with_header(StreamHeader { lane: 4, ..valid }), outside);
    assert_eq!(with_header(StreamHeader { lane: 128, wave_size: 256, ..valid }), outside);
    assert_eq!(with_header(StreamHeader { end: valid.start, lane: 0, wave_size: 0, ..valid }), outside);
    assert_eq!(with_header(StreamHeader { lane: 0, ..valid }), Contradiction::LaneIsTaken { thread: 2 });

    let misplaced = Contradiction::MisplacedStream { thread: 2 };
    assert_eq!(with_header(StreamHeader { end: 0, ..valid }), misplaced);
    assert_eq!(with_header(StreamHeader { end: 9999, limit: 9999, ..valid }), misplaced);
}

#[test]
fn steps_survive_packing_unless_the_blob_is_cut_short() {
    let pack = |band: Band| bytemuck::pod_collect_to_vec(&packing::pack(band.decode().unwrap()).unwrap());
    let mut blobs = [pack(branch_example()), pack(Band::new(4, &[&[]])), pack(two_waves())];
    let unpacked = packing::unpack(&blobs).unwrap();
    assert_eq!(two_waves().describe(&unpacked), [&BRANCH_STEPS[..], &TWO_WAVES_STEPS].concat());

    blobs[2].pop();
    assert!(packing::unpack(&blobs).is_err());
}
