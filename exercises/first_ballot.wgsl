// Which of 8 items are negative?
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> mask: u32;

@compute @workgroup_size(8)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  let mine: i32 = items[lane];
  let negative: bool = mine < 0;
  // TODO: Ask the whole wave.
  let bits: u32 = 0u;
  if lane == 0u { mask = bits; }
}
