// Exclusive prefix sum by an up-sweep and a down-sweep.
override START: i32 = 0;

@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> sums: array<i32>;

var<workgroup> tree: array<i32, 8>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) thread: u32) {
  tree[thread] = items[thread];
  for (var d: u32 = 1u; d < 8u; d *= 2u) {
    workgroupBarrier();
    if (thread + 1u) % (2u * d) == 0u {
      tree[thread] += tree[thread - d];
    }
  }
  if thread == 7u { tree[thread] = START; }
  for (var d: u32 = 4u; d > 0u; d /= 2u) {
    if (thread + 1u) % (2u * d) == 0u {
      let left: i32 = tree[thread - d];
      tree[thread - d] = tree[thread];
      tree[thread] += left;
    }
    workgroupBarrier();
  }
  sums[thread] = tree[thread];
}
