//! Sums and products that wrap, which are findings only if something goes wrong after them.

use serde_json::{Value, json};

use super::shader::{Shader, THREADS, findings, wgsl};

const KIND: &str = "integer-overflow";

fn expecting(shader: &Shader, of_thread: impl Fn(u64) -> u64) -> Shader {
    let values: Vec<u64> = (0..THREADS.into()).map(of_thread).collect();
    shader.with_keys(json!({ "buffers": { "out": { "count": THREADS } }, "expect": { "out": values } }))
}

fn overflow_lines(report: &Value) -> Vec<Vec<u64>> {
    findings(report).into_iter().filter(|finding| finding.kind == KIND).map(|finding| finding.lines).collect()
}

#[track_caller]
fn blames_marked_lines(shader: &Shader) {
    assert_eq!(overflow_lines(&shader.simulate("")), [shader.marked(KIND, "warning").lines], "{}", shader.text);
}

#[track_caller]
fn fails_without_blame(shader: &Shader) {
    let report = shader.simulate("");
    assert!(report["expect"] == "fail" || !findings(&report).is_empty());
    assert!(overflow_lines(&report).is_empty(), "{}", report["findings"]);
}

#[test]
fn a_product_that_wraps_is_blamed_for_an_index_out_of_bounds() {
    let body = "let bytes = i32(t) * 200000000; // !\nlet page = bytes / 268435456;\nout[page] = 1u; // !";
    blames_marked_lines(&wgsl("", body));
}

#[test]
fn a_sum_that_wraps_is_blamed_for_a_wrong_output() {
    let middle = wgsl("", "let sum = (3000000000u + t) + 2000000000u; // !\nout[t] = sum / 2u; // !");
    let finding = expecting(&middle, |t| (5_000_000_000 + t) / 2).warns(KIND).first_finding();
    assert_eq!(finding["headline"], "`3000000000 + 2000000000` wraps to 705032704, and `out[0]` is wrong");
    expecting(&middle, |t| (705_032_704 + t) / 2).is_clean();
    middle.is_clean();
}

#[test]
fn a_difference_below_zero_is_blamed_unless_it_is_undone() {
    blames_marked_lines(&expecting(&wgsl("", "out[t] = (t - 4u) / 2u; // !"), |t| t.abs_diff(4) / 2));
    for undone in ["t - 4u + 4u", "u32(abs(i32(t - 4u)))", "(t - 4u) & 15u", "u32(t - 4u < 2u)"] {
        fails_without_blame(&expecting(&wgsl("", &format!("out[t] = {undone};")), |_| 99));
    }
    fails_without_blame(&wgsl("", "let left = t - 1u;\nout[left] = 1u;"));
}

#[test]
fn an_index_that_wraps_to_another_element_is_blamed() {
    let body =
        "var table = array(5u, 6u, 7u, 8u);\nlet at = t * 0x20000000u / 0x80000000u; // !\nout[t] = table[at]; // !";
    blames_marked_lines(&expecting(&wgsl("", body), |t| 5 + t / 4));
}

#[test]
fn waves_and_atomics_wrap_too() {
    blames_marked_lines(&expecting(&wgsl("", "out[t] = subgroupAdd(1000000000u + t) / 8u; // !"), |_| 1_000_000_000));

    let shared = "var<workgroup> total: atomic<u32>;";
    let body = "atomicAdd(&total, 400000000u); // !\nworkgroupBarrier();\nout[t] = atomicLoad(&total) / 16u; // !";
    blames_marked_lines(&expecting(&wgsl(shared, body), |_| 400_000_000));

    let buffer = "@group(0) @binding(1) var<storage, read_write> total: atomic<u32>;";
    let keys = json!({ "buffers": { "total": [0] }, "expect": { "total": [4_000_000_000u32] } });
    blames_marked_lines(&wgsl(buffer, "atomicAdd(&total, 400000000u); // !").with_keys(keys));
}

#[test]
fn a_wrapped_value_is_followed_into_a_later_pass() {
    let globals = "@group(0) @binding(1) var<storage, read_write> areas: array<u32>;";
    let body = "out[t] = areas[t] >> 16u; // !\nareas[t] = (t + 1u) * 65536u * 65536u; // !";
    let keys = json!({ "buffers": { "areas": { "count": 16 } }, "passes": [{}, {}], "expect": { "out": [65536] } });
    blames_marked_lines(&wgsl(globals, body).with_keys(keys));
}

#[test]
fn hashes_raise_nothing_even_where_the_output_is_wrong() {
    for hash in ["t * 2654435761u + 4000000000u", "(t * 2000000000u) ^ 99u"] {
        fails_without_blame(&expecting(&wgsl("", &format!("out[t] = {hash};")), |_| 1));
    }
    fails_without_blame(&wgsl("", "out[t * 2654435761u % 17u + 9u] = 1u;"));
}

#[test]
fn a_wrap_that_most_outputs_expect_is_meant() {
    let shader = wgsl("", "out[t] = (t + 9u) * 1000000000u + u32(t == 5u);");
    fails_without_blame(&expecting(&shader, |t| (t + 9) * 1_000_000_000 % (1 << 32)));
}
