// Gathers items by a table, then spreads out the first four.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read> sources: array<u32>;
@group(0) @binding(2) var<storage, read_write> results: array<i32>;

@compute @workgroup_size(8)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  let mine: i32 = items[lane];
  let source: u32 = sources[lane];
  let gathered: i32 = subgroupShuffle(mine, source);
  let spread: i32 = subgroupShuffle(gathered, lane / 2u);
  results[lane] = spread;
}
