//! Two runs are lined up thread by thread, whatever waves the threads are in.

use lanescope_core::analysis::align;
use lanescope_core::figure::threads::{OtherRun, by_thread};
use lanescope_core::figure::{Grid, Item, Scene, ViewOptions};
use lanescope_core::trace::LaneOrder;
use lanescope_core::values::lanes::{Lane, LaneMask};

use super::*;

/// A scan within each wave. Its loop runs twice at wave 4, and three times at wave 8.
const WAVE_SCAN: &str = "@group(0) @binding(0) var<storage, read_write> o: array<u32, 8>;
@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) t: u32, @builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_size) size: u32) {
  var sum = t + 1u;
  for (var d = 1u; d < size; d *= 2u) {
    let below = subgroupShuffleUp(sum, d);
    if lane >= d { sum += below; }
  }
  let tenfold = t * 10u;
  o[t] = sum;
}";

fn scan(options: &Options) -> Arc<Trace> {
    Arc::new(trace_of(&[("k.wgsl", WAVE_SCAN)], options))
}

#[test]
fn threads_fall_back_into_step_after_a_loop_of_another_length() {
    let wide = scan(&at_wave(8));
    let narrow = scan(&at_wave(4));
    let alignment = align(&wide, &narrow, 0.0);
    let differing = |line: u32| alignment.differences[0][at_line(&wide, line).step().unwrap().index.index()];
    assert_eq!(differing(6), LaneMask::first(8), "no twin has a third iteration");
    assert_eq!(differing(9), LaneMask::NONE);
    assert_eq!(differing(10), LaneMask::range(4..8));

    let session = at_line(&wide, 10);
    for thread in 0..8 {
        let twin = alignment.twin(&session.step().unwrap(), Lane(thread), &narrow).unwrap();
        let step = narrow.step(twin.step);
        assert_eq!((step.site.at.line, step.wave.number, twin.lane), (10, thread / 4, Lane(thread % 4)));
    }

    // Seen from the narrow run, the values after the loop agree, but the twins got there by a longer way.
    let reverse = align(&narrow, &wide, 0.0);
    let after_loop = at_line(&narrow, 9).step().unwrap().index;
    assert!(reverse.differs_at(after_loop) && reverse.differences[0][after_loop.index()].is_empty());
}

#[test]
fn a_thread_has_one_column_in_both_runs() {
    let wide = scan(&at_wave(8));
    let step = at_line(&wide, 10).step().unwrap().index;
    let options = ViewOptions::default();
    let scene = Scene::new(&wide, step, &options, Grid::fit(800.0, 8, 1.0));

    // Interleaved, the waves hold the threads 0, 2, 4, 6 and 1, 3, 5, 7.
    for (order, expected, summary) in [
        (
            LaneOrder::Linear,
            "1 3 6 10 5 11 18 26",
            "4 of 8 threads differ: thread 4 has 15 here, and 5 in the other run.",
        ),
        (
            LaneOrder::Interleaved,
            "1 2 4 6 9 12 16 20",
            "7 of 8 threads differ: thread 1 has 3 here, and 2 in the other run.",
        ),
    ] {
        let narrow = scan(&Options { lane_order: Some(order), ..at_wave(4) });
        let other = OtherRun { trace: &narrow, alignment: &align(&wide, &narrow, 0.0) };
        assert_eq!(other.summary(&scene.step), summary);

        // With no space to spare, the figure has the current step alone.
        let figure = by_thread(&scene, &other, 0.0);
        let mut columns = vec![Vec::new(); 8];
        for item in &figure.items {
            if let Item::Text(text) = item
                && text.anchor[0] > scene.grid.left
            {
                columns[((text.anchor[0] - scene.grid.left) / scene.grid.pitch) as usize].push(text);
            }
        }
        for column in &mut columns {
            column.sort_by(|above, below| below.anchor[1].total_cmp(&above.anchor[1]));
        }
        let row_from_bottom =
            |row: usize| columns.iter().map(|texts| &*texts[row].content).collect::<Vec<_>>().join(" ");
        assert_eq!(row_from_bottom(1), "1 3 6 10 15 21 28 36");
        assert_eq!(row_from_bottom(0), expected);
    }
}
