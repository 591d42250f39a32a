// Copies one lane's item to the others, in two ways.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> from_five: array<i32>;
@group(0) @binding(2) var<storage, read_write> from_first: array<i32>;

@compute @workgroup_size(8)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  let mine: i32 = items[lane];
  let chosen: i32 = subgroupBroadcast(mine, 5u);
  from_five[lane] = chosen;
  if mine > 3 {
    let first: i32 = subgroupBroadcastFirst(mine);
    from_first[lane] = first;
  }
}
