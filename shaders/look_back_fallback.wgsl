// A look-back that never waits. Workgroup i scans tile order[i].
@group(0) @binding(0) var<storage, read> items: array<u32>;
@group(0) @binding(1) var<storage, read> order: array<u32>;
@group(0) @binding(2) var<storage, read_write> sums: array<u32>;
@group(0) @binding(3) var<storage, read_write> status: array<atomic<u32>>;

// A status is sum * 10 + stage, so that one atomic holds both.
const EMPTY: u32 = 0u;  // Nothing is known yet.
const TOTAL: u32 = 1u;  // The sum is that of the tile.
const PREFIX: u32 = 2u; // The sum includes all earlier tiles.

// A tile's status. If it has none, the whole wave sums the tile.
fn status_of(tile: u32, lane: u32) -> u32 {
  let seen: u32 = subgroupBroadcastFirst(atomicLoad(&status[tile]));
  if seen != EMPTY { return seen; }
  let theirs: u32 = items[tile * 8u + lane];
  let rescued: u32 = subgroupAdd(theirs);
  return rescued * 10u + TOTAL;
}

@compute @workgroup_size(8)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(subgroup_invocation_id) lane: u32,
) {
  let tile: u32 = order[group.x];
  let mine: u32 = items[tile * 8u + lane];
  let within: u32 = subgroupInclusiveAdd(mine);
  let total: u32 = subgroupAdd(mine);
  if lane == 0u { atomicAdd(&status[tile], total * 10u + TOTAL); }
  var carry: u32;
  for (var back: u32 = tile; back > 0u; back--) {
    let found: u32 = status_of(back - 1u, lane);
    carry += found / 10u;
    if found % 10u == PREFIX { break; }
  }
  let rest: u32 = carry * 10u + PREFIX - TOTAL;
  if lane == 0u { atomicAdd(&status[tile], rest); }
  sums[tile * 8u + lane] = carry + within;
}
