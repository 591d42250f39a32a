// Halves even items and triples odd ones, then halves until below 4.
@group(0) @binding(0) var<storage, read> items: array<u32>;
@group(0) @binding(1) var<storage, read_write> results: array<u32>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) thread: u32) {
  var value: u32 = items[thread];
  if value % 2u == 0u {
    value /= 2u;
  } else {
    value *= 3u;
  }
  while value >= 4u {
    value /= 2u;
  }
  results[thread] = value;
}
