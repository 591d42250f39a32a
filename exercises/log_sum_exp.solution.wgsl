// The logarithm of the sum of 8 exponentials.
@group(0) @binding(0) var<storage, read> scores: array<f32>;
@group(0) @binding(1) var<storage, read_write> result: f32;

@compute @workgroup_size(8)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  let score: f32 = scores[lane];
  let top: f32 = subgroupMax(score);
  let total: f32 = subgroupAdd(exp(score - top));
  if lane == 0u { result = top + log(total); }
}
