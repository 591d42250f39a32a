// Scans and a reduction in which each of 8 lanes has 1 to 4 items.
override OPERATOR: u32 = 0u; // add, multiply, min, max, and, or, xor
override ITEMS: u32 = 4u;
override NATIVE: u32 = 1u;

@group(0) @binding(0) var<storage, read> items: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> scans: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> total: u32;

@compute @workgroup_size(8)
fn inclusive(@builtin(subgroup_invocation_id) lane: u32) {
  let mine: vec4u = own_items(lane);
  let within: vec4u = scan_items(mine);
  let before: u32 = scan_lanes(within[ITEMS - 1u], lane);
  let scan: vec4u = prepend(before, within);
  scans[lane] = scan;
}

@compute @workgroup_size(8)
fn exclusive(@builtin(subgroup_invocation_id) lane: u32) {
  let mine: vec4u = own_items(lane);
  let within: vec4u = scan_items(mine);
  let start: u32 = scan_lanes(within[ITEMS - 1u], lane);
  let moved: vec4u = vec4u(identity(), within.xyz);
  let prefixes: vec4u = prepend(start, moved);
  scans[lane] = prefixes;
}

@compute @workgroup_size(8)
fn reduction(@builtin(subgroup_invocation_id) lane: u32) {
  let mine: vec4u = own_items(lane);
  let folded: u32 = scan_items(mine)[ITEMS - 1u];
  let whole: u32 = reduce_lanes(folded);
  if lane == 0u { total = whole; }
}

// The first ITEMS components; the rest are zero and go unused.
fn own_items(lane: u32) -> vec4u {
  return items[lane] * vec4u(vec4u(0u, 1u, 2u, 3u) < vec4u(ITEMS));
}

fn combine(a: u32, b: u32) -> u32 {
  return array(
    a + b, a * b, min(a, b), max(a, b), a & b, a | b, a ^ b,
  )[OPERATOR];
}

// The operator's identity, such as 0 for add.
fn identity() -> u32 {
  return array(0u, 1u, ~0u, 0u, ~0u, 0u, 0u)[OPERATOR];
}

// Inclusive scan of the items of one lane.
fn scan_items(own: vec4u) -> vec4u {
  var result: vec4u = own;
  for (var i: u32 = 1u; i < ITEMS; i++) {
    result[i] = combine(result[i - 1u], own[i]);
  }
  return result;
}

// Combines one value with each item of a lane.
fn prepend(first: u32, own: vec4u) -> vec4u {
  var result: vec4u;
  for (var i: u32 = 0u; i < ITEMS; i++) {
    result[i] = combine(first, own[i]);
  }
  return result;
}

// Exclusive scan of one value per lane.
fn scan_lanes(value: u32, lane: u32) -> u32 {
  // WGSL has native scans only for add and multiply.
  if NATIVE == 1u && OPERATOR == 0u {
    return subgroupExclusiveAdd(value);
  }
  if NATIVE == 1u && OPERATOR == 1u {
    return subgroupExclusiveMul(value);
  }
  var upto: u32 = value;
  for (var d: u32 = 1u; d < 8u; d *= 2u) {
    let below: u32 = subgroupShuffleUp(upto, d);
    if lane >= d { upto = combine(below, upto); }
  }
  return select(identity(), subgroupShuffleUp(upto, 1u), lane > 0u);
}

// Reduction of one value per lane.
fn reduce_lanes(value: u32) -> u32 {
  if NATIVE == 1u {
    switch OPERATOR {
      case 0u: { return subgroupAdd(value); }
      case 1u: { return subgroupMul(value); }
      case 2u: { return subgroupMin(value); }
      case 3u: { return subgroupMax(value); }
      case 4u: { return subgroupAnd(value); }
      case 5u: { return subgroupOr(value); }
      default: { return subgroupXor(value); }
    }
  }
  var block: u32 = value;
  for (var d: u32 = 1u; d < 8u; d *= 2u) {
    block = combine(block, subgroupShuffleXor(block, d));
  }
  return block;
}
