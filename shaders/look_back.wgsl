// Inclusive prefix sum of 4 tiles of 8 items, one workgroup each.
@group(0) @binding(0) var<storage, read> items: array<u32>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;
@group(0) @binding(2)
var<storage, read_write> status: array<atomic<u32>>;

// A status is sum * 10 + stage, so that one atomic holds both.
const EMPTY: u32 = 0u;  // Nothing is known yet.
const TOTAL: u32 = 1u;  // The sum is that of the tile.
const PREFIX: u32 = 2u; // The sum includes all earlier tiles.

// Polls a tile's status twice, then sums the tile itself.
fn status_of(tile: u32) -> u32 {
  for (var tries: u32 = 0u; tries < 2u; tries++) {
    let published: u32 = atomicLoad(&status[tile]);
    if published != EMPTY { return published; }
  }
  var sum: u32;
  for (var i: u32 = 0u; i < 8u; i++) { sum += items[tile * 8u + i]; }
  return sum * 10u + TOTAL;
}

@compute @workgroup_size(8)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(subgroup_invocation_id) lane: u32,
) {
  let tile: u32 = group.x;
  let mine: u32 = items[tile * 8u + lane];
  let within: u32 = subgroupInclusiveAdd(mine);
  let total: u32 = subgroupAdd(mine);
  var carry: u32;
  if lane == 0u {
    atomicAdd(&status[tile], total * 10u + TOTAL);
    for (var back: u32 = tile; back > 0u; back--) {
      let found: u32 = status_of(back - 1u);
      carry += found / 10u;
      if found % 10u == PREFIX { break; }
    }
    atomicAdd(&status[tile], carry * 10u + PREFIX - TOTAL);
  }
  sums[tile * 8u + lane] = subgroupBroadcastFirst(carry) + within;
}
