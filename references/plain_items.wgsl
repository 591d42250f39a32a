// Scans and a reduction, one item after another.
override OPERATOR: u32 = 0u; // add, multiply, min, max, and, or, xor
override ITEMS: u32 = 4u;

@group(0) @binding(0) var<storage, read> items: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> scans: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> total: u32;

fn combine(a: u32, b: u32) -> u32 {
  return array(a + b, a * b, min(a, b), max(a, b), a & b, a | b, a ^ b)[OPERATOR];
}

fn identity() -> u32 {
  return array(0u, 1u, ~0u, 0u, ~0u, 0u, 0u)[OPERATOR];
}

fn scan(is_inclusive: bool) {
  var so_far: u32 = identity();
  for (var i: u32 = 0u; i < min(arrayLength(&items), arrayLength(&scans)); i++) {
    scans[i] = vec4u();
    for (var j: u32 = 0u; j < ITEMS; j++) {
      let next: u32 = combine(so_far, items[i][j]);
      scans[i][j] = select(so_far, next, is_inclusive);
      so_far = next;
    }
  }
}

@compute @workgroup_size(1)
fn inclusive() { scan(true); }

@compute @workgroup_size(1)
fn exclusive() { scan(false); }

@compute @workgroup_size(1)
fn reduction() {
  total = identity();
  for (var i: u32 = 0u; i < arrayLength(&items); i++) {
    for (var j: u32 = 0u; j < ITEMS; j++) { total = combine(total, items[i][j]); }
  }
}
