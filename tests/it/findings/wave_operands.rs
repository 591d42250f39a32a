//! Wave operations whose operands their language does not allow.

use super::shader::{Shader, glsl, hlsl, wgsl};

const KIND: &str = "undefined-wave-operation";

fn glsl_stores(expression: &str) -> Shader {
    let extensions = ["ballot", "shuffle", "shuffle_relative", "clustered", "quad"]
        .map(|name| format!("#extension GL_KHR_shader_subgroup_{name} : require"));
    glsl(&extensions.join("\n"), &format!("result[t] = uint({expression}); // !"))
}

#[test]
fn a_lane_or_a_mask_that_must_be_uniform_is_checked() {
    glsl_stores("subgroupBroadcast(t, lane ^ 1u)").fails(KIND).replace("Broadcast", "Shuffle").is_clean();
    glsl_stores("subgroupQuadBroadcast(t, lane & 1u)").fails(KIND).replace("lane & 1u", "lane / 4u & 1u").is_clean();
    glsl_stores("subgroupInverseBallot(uvec4(t))").fails(KIND).replace("uvec4(t)", "uvec4(group + 5u)").is_clean();
}

#[test]
fn only_wgsl_wants_a_uniform_delta() {
    wgsl("", "out[t] = subgroupShuffleXor(t, lane & 1u); // !").fails(KIND).replace("lane & 1u", "1u").is_clean();
    wgsl("", "out[t] = subgroupShuffleUp(t, lane); // !").fails(KIND);
    glsl_stores("subgroupShuffleXor(t, lane & 1u) + subgroupShuffleUp(t, lane)").is_clean();
    hlsl("", "output[t] = WaveReadLaneAt(t, lane ^ 1);").is_clean();
}

#[test]
fn a_cluster_must_fit_in_the_wave() {
    glsl_stores("subgroupClusteredAdd(t, 16)").fails(KIND).replace("t, 16", "t, 4").is_clean();
}

#[test]
fn a_search_in_an_empty_ballot_is_a_finding_only_if_it_is_used() {
    glsl_stores("subgroupBallotFindLSB(subgroupBallot(t == 9u))").fails(KIND);
    glsl_stores("subgroupBallotFindMSB(subgroupBallot(t == 9u)) * subgroupBallotBitCount(subgroupBallot(t == 9u))")
        .is_clean();
}

#[test]
fn a_capture_shows_a_lane_that_is_not_uniform() {
    let shader = glsl_stores("subgroupBroadcast(t, lane ^ 1u)");
    assert!(shader.captured_findings().contains(&shader.marked(KIND, "error")));
}
