// One prefix sum for each part of a wave, by pointer jumping.
@group(0) @binding(0) var<storage, read> parts: array<vec4u>;
@group(0) @binding(1) var<storage, read> items: array<i32>;
@group(0) @binding(2) var<storage, read_write> inclusive: array<i32>;
@group(0) @binding(3) var<storage, read_write> exclusive: array<i32>;

@compute @workgroup_size(16)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  let part: u32 = parts[lane].x;
  // The nearest lower lane of the same part, or -1.
  var link: i32 = firstLeadingBit(i32(extractBits(part, 0u, lane)));
  let mine: i32 = items[lane];
  var sum: i32 = mine;
  while subgroupBallot(link >= 0).x != 0u {
    let below: i32 = subgroupShuffle(sum, u32(link));
    let next: i32 = subgroupShuffle(link, u32(link));
    if link >= 0 {
      sum += below;
      link = next;
    }
  }
  inclusive[lane] = sum;
  exclusive[lane] = sum - mine;
}
