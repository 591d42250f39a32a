//! What the window says of the engine, and of the wave sizes that a kernel can have.

use lanescope_core::base::limits::Limits;

use super::*;

const STORE: &str = "@group(0) @binding(0) var<storage, read_write> o: array<u32>;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) { o[t] = t; }";

const WAVE_OF_64: &str = "RWStructuredBuffer<uint> o;
[WaveSize(64)] [numthreads(64, 1, 1)] void main(uint t : SV_GroupIndex) { o[t] = WaveActiveSum(1u); }";

#[test]
fn a_capture_of_the_untouched_kernel_says_so_and_a_simulation_says_neither() {
    let window = Window::with(&[("k.wgsl", STORE)], captured());
    window.assert_shows("untouched");
    assert!(!window.shows("rewritten"));

    let window = Window::with(&[("k.wgsl", STORE)], simulated(8));
    assert!(!window.shows("untouched") && !window.shows("rewritten"));
}

#[test]
fn a_capture_of_the_rewritten_kernel_says_so_with_the_reason() {
    let endless = STORE.replace("o[t] = t;", "var i = t * 2u; while i != 1u { i += 2u; } o[t] = i;");
    let limits = Limits { iterations: 50, ..Limits::default() };
    let mut window = Window::with(&[("k.wgsl", &endless)], Options { limits, ..captured() });
    let reason = "The output of `main` is from Lanescope's rewritten kernel, since ";
    window.assert_shows("⚠ rewritten");
    window.assert_shows(reason);

    window.click("Dismiss");
    assert!(!window.shows(reason));
    window.click("GPU capture");
    window.assert_shows("⚠ rewritten");
    window.assert_shows(reason);
}

#[test]
fn a_capture_of_version_1_is_not_taken_for_untouched() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/version_1/captured.lanes");
    let window = Window::open(FilePath::Disk(path.into()), Options::default());
    window.assert_shows("⚠ rewritten");
    window.assert_shows("An earlier Lanescope saved this trace");
}

#[test]
fn a_wave_size_that_a_kernel_cannot_have_gives_way_and_is_not_offered() {
    let mut window = Window::with(&[("k.wgsl", STORE), ("wide.hlsl", WAVE_OF_64)], simulated(8));
    window.choose(Purpose::Open, "wide.hlsl");
    window.assert_shows("Simulated · wave 64");
    window.assert_shows("[WaveSize] rules out wave 8");
    assert_eq!(window.output("o")[0], 64);
    window.click("Value");
    assert!(!window.shows("Not checked"));
    assert!(window.node("(32)").accesskit_node().is_disabled());

    window.click("Simulated · wave 64");
    assert!(window.node("Simulate wave 32").accesskit_node().is_disabled());
    window.click("Simulate wave 64");
    window.edit("wide.hlsl", &WAVE_OF_64.replace("Size(64)", "Size(16)"));
    assert_eq!(window.output("o")[0], 16);
}

#[test]
fn a_shader_with_several_entry_points_offers_each() {
    let source = "@group(0) @binding(0) var<storage, read_write> o: array<u32>;
        @compute @workgroup_size(1) fn one() { o[0] = 1u; }
        @compute @workgroup_size(1) fn two() { o[0] = 2u; }";
    let mut window = Window::with(&[("k.wgsl", source)], simulated(8));
    window.assert_shows("Run one");
    window.click("Run two");
    assert_eq!(window.output("o")[0], 2);
}
