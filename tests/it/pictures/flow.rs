//! What pictures of the Flow view say.

use super::drawing::{Point, is_near};
use super::views::{WAVE_SIZES, arrow_sources, draw_wave, strings};

#[test]
fn the_arrows_of_a_shuffle_lead_from_each_source_down_to_the_lane_that_read_it() {
    let body = "let mine = 100u + lane;
        let other = (lane * 3u + 1u) % SIZE;
        let got = subgroupShuffle(mine, other);
        out[lane] = got;";
    for size in WAVE_SIZES {
        let drawing = draw_wave(size, body, "");
        let source = |lane: usize| (lane * 3 + 1) % size;
        let operand = drawing.find("mine");
        let result = drawing.find("got = subgroupShuffle(mine, other)");

        assert_eq!(drawing.cells(operand, 0..size), strings(100..100 + size));
        assert_eq!(drawing.cells(result, 0..size), strings((0..size).map(|lane| 100 + source(lane))));
        assert_eq!(arrow_sources(&drawing, size), (0..size).map(|lane| vec![source(lane)]).collect::<Vec<_>>());
        for arrow in &drawing.arrows {
            assert!(operand.y < arrow.from.y && arrow.from.y < arrow.to.y && arrow.to.y < result.y, "{arrow:?}");
            let is_head = |tip: &Point| is_near(tip.x, arrow.to.x) && arrow.to.y < tip.y && tip.y < result.y;
            assert!(drawing.tips.iter().any(is_head), "{arrow:?} has no head");
        }
    }
}

#[test]
fn a_lane_that_reads_past_the_wave_has_no_value_and_no_arrow() {
    let body = "let mine = 10u + lane;
        let got = subgroupShuffleUp(mine, 3u);
        if lane >= 3u { out[lane] = got; }";
    let drawing = draw_wave(8, body, "");
    let result = drawing.find("got = subgroupShuffleUp(mine, 3u)");
    assert!(drawing.find("shuffle up 3").y < result.y);
    assert_eq!(drawing.cells(result, 0..8), ["?", "?", "?", "10", "11", "12", "13", "14"]);
    assert_eq!(arrow_sources(&drawing, 8), [&[][..], &[], &[], &[0], &[1], &[2], &[3], &[4]]);
}

#[test]
fn a_scan_in_a_branch_has_values_and_arrowheads_only_in_the_active_lanes() {
    let body = "if lane % 3u != 1u {
          let one = lane % 5u;
          let sum = subgroupInclusiveAdd(one);
          out[lane] = sum;
        }";
    for size in WAVE_SIZES {
        let active: Vec<usize> = (0..size).filter(|lane| lane % 3 != 1).collect();
        let mut expected = vec![String::new(); size];
        let mut sum = 0;
        for &lane in &active {
            sum += lane % 5;
            expected[lane] = sum.to_string();
        }

        let drawing = draw_wave(size, body, "");
        let result = drawing.find("sum = subgroupInclusiveAdd(one)");
        assert_eq!(drawing.cells(result, 0..size), expected);

        // The heads that point at the results are the lowest. Those above them lie on the bracket.
        let lowest = drawing.tips.iter().map(|tip| tip.y).fold(0.0, f32::max);
        let heads = drawing.tips.iter().filter(|tip| is_near(tip.y, lowest));
        assert_eq!(heads.map(|&tip| drawing.lane_columns().of(tip)).collect::<Vec<_>>(), active);
        assert!(drawing.find("one").y < lowest && lowest < result.y);
    }
}

#[test]
fn a_ballot_has_each_bit_under_its_lane() {
    let body = "let votes = subgroupBallot(lane % 3u == 0u);
        out[lane] = votes.x;";
    for size in WAVE_SIZES {
        let drawing = draw_wave(size, body, "");
        let bits = strings((0..size).map(|lane| u32::from(lane % 3 == 0)));
        assert_eq!(drawing.cells(drawing.find("votes = subgroupBallot(lane % 3u == 0u)"), 0..size), bits);
    }
}

#[test]
fn a_picture_of_some_lanes_keeps_their_numbers_and_has_the_chosen_base() {
    let drawing = draw_wave(32, "out[lane] = lane * 7u;", "--lanes 20..24 --base hex");
    assert_eq!(drawing.row_contents(drawing.find("lane")), ["20", "21", "22", "23"]);
    assert_eq!(drawing.row_contents(drawing.find("out[lane] = lane * 7u")), ["8C", "93", "9A", "A1"]);
    assert_eq!(drawing.cells(drawing.find("out[lane] = lane * 7u"), [20, 23]), ["8C", "A1"]);
}
