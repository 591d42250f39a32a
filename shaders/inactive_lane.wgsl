// Adds to each positive item the other item of its pair.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> sums: array<i32>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) thread: u32) {
  let mine: i32 = items[thread];
  if mine > 0 {
    let other: i32 = subgroupShuffleXor(mine, 1u);
    sums[thread] = mine + other;
  }
}
