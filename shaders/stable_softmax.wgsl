// Turns 8 scores into shares that add up to 1.
@group(0) @binding(0) var<storage, read> scores: array<f32>;
@group(0) @binding(1) var<storage, read_write> shares: array<f32>;

@compute @workgroup_size(8)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  let score: f32 = scores[lane];
  let top: f32 = subgroupMax(score);
  let shifted: f32 = score - top;
  let weight: f32 = exp(shifted);
  let total: f32 = subgroupAdd(weight);
  shares[lane] = weight / total;
}
