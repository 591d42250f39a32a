// Lays pieces end to end.
@group(0) @binding(0) var<storage, read> lengths: array<u32>;
@group(0) @binding(1) var<storage, read_write> starts: array<u32>;
@group(0) @binding(2) var<storage, read_write> ends: array<u32>;

@compute @workgroup_size(1)
fn main() {
  var n: u32 = min(arrayLength(&lengths), arrayLength(&starts));
  n = min(n, arrayLength(&ends));
  var offset: u32;
  for (var i: u32 = 0u; i < n; i++) {
    starts[i] = offset;
    offset += lengths[i];
    ends[i] = offset;
  }
}
