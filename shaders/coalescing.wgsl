// Each lane loads twice: beside its neighbours, then far from them.
override STRIDE: u32 = 8u;

@group(0) @binding(0) var<storage, read> items: array<u32>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;

@compute @workgroup_size(32)
fn main(@builtin(local_invocation_index) thread: u32) {
  let near: u32 = items[thread];
  let far: u32 = items[thread * STRIDE];
  sums[thread] = near + far;
}
