// Hands out a slot to each positive item.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> taken: atomic<u32>;
@group(0) @binding(2) var<storage, read_write> count: atomic<u32>;

@compute @workgroup_size(16)
fn main(
  @builtin(local_invocation_index) thread: u32,
  @builtin(subgroup_invocation_id) lane: u32,
) {
  if items[thread] > 0 {
    let rank: u32 = subgroupExclusiveAdd(1u);
    let wanted: u32 = subgroupAdd(1u);
    var reserved: u32;
    if rank == 0u { reserved = atomicAdd(&count, wanted); }
    let slot: u32 = subgroupBroadcastFirst(reserved) + rank;
    atomicOr(&taken, 1u << slot);
  }
}
