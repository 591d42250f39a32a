// Sums and products within each part of a wave, one part at a time.
override LANES: u32 = 32u;

@group(0) @binding(0) var<storage, read> parts: array<vec4u>;
@group(0) @binding(1) var<storage, read> items: array<i32>;
@group(0) @binding(2) var<storage, read_write> inclusive_sum: array<i32>;
@group(0) @binding(3) var<storage, read_write> exclusive_sum: array<i32>;
@group(0) @binding(4)
var<storage, read_write> inclusive_product: array<i32>;
@group(0) @binding(5)
var<storage, read_write> exclusive_product: array<i32>;

@compute @workgroup_size(LANES)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  let part: u32 = parts[lane].x;
  let mine: i32 = items[lane];
  var left: u32 = subgroupBallot(true).x;
  while left != 0u {
    let turn: u32 = subgroupShuffle(part, firstTrailingBit(left));
    left &= ~subgroupBallot(part == turn).x;
    if part == turn {
      inclusive_sum[lane] = subgroupInclusiveAdd(mine);
      exclusive_sum[lane] = subgroupExclusiveAdd(mine);
      inclusive_product[lane] = subgroupInclusiveMul(mine);
      exclusive_product[lane] = subgroupExclusiveMul(mine);
    }
  }
}
