// The softmax of the scores.
@group(0) @binding(0) var<storage, read> scores: array<f32>;
@group(0) @binding(1) var<storage, read_write> shares: array<f32>;

@compute @workgroup_size(1)
fn main() {
  let n: u32 = min(arrayLength(&scores), arrayLength(&shares));
  var top: f32 = scores[0];
  for (var i: u32 = 1u; i < n; i++) { top = max(top, scores[i]); }
  var total: f32;
  for (var i: u32 = 0u; i < n; i++) { total += exp(scores[i] - top); }
  for (var i: u32 = 0u; i < n; i++) {
    shares[i] = exp(scores[i] - top) / total;
  }
}
