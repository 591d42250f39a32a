// A stable sort of 2 tiles of 32 pairs, by one digit per round.
struct Pair { key: u32, value: u32 }
struct Round { shift: u32 }

@group(0) @binding(0) var<uniform> params: Round;
@group(0) @binding(1) var<storage, read_write> pairs: array<Pair>;
@group(0) @binding(2) var<storage, read_write> tiles: array<Pair>;
@group(0) @binding(3) var<storage, read_write> moved: array<Pair>;
// The same counts, as [digit][tile] and as [tile][digit].
@group(0) @binding(4) var<storage, read_write> by_digit: array<u32, 32>;
@group(0) @binding(5) var<storage, read_write> by_group: array<u32, 32>;

var<workgroup> tile: array<Pair, 32>;
var<workgroup> histogram: array<atomic<u32>, 16>;

fn digit_of(key: u32) -> u32 {
  return (key >> params.shift) & 15u;
}

// Exclusive prefix sum of 4 items per lane.
fn scan(v: vec4u) -> vec4u {
  return subgroupExclusiveAdd(v.x + v.y + v.z + v.w)
    + vec4u(0u, v.x, v.x + v.y, v.x + v.y + v.z);
}

@compute @workgroup_size(8)
fn local_sort(
  @builtin(workgroup_id) group: vec3u,
  @builtin(subgroup_invocation_id) lane: u32,
) {
  let own: vec4u = lane * 4u + vec4u(0u, 1u, 2u, 3u);
  var keys: vec4u;
  var values: vec4u;
  for (var i: u32 = 0u; i < 4u; i++) {
    keys[i] = pairs[group.x * 32u + own[i]].key;
    values[i] = pairs[group.x * 32u + own[i]].value;
  }
  for (var b: u32 = 0u; b < 4u; b++) {
    let bits: vec4u = (keys >> vec4u(params.shift + b)) & vec4u(1u);
    let ones: vec4u = scan(bits);
    let zeros: u32 = 32u - subgroupAdd(dot(bits, vec4u(1u)));
    let to: vec4u = select(own - ones, zeros + ones, vec4<bool>(bits));
    for (var i: u32 = 0u; i < 4u; i++) {
      tile[to[i]] = Pair(keys[i], values[i]);
    }
    workgroupBarrier();
    for (var i: u32 = 0u; i < 4u; i++) {
      keys[i] = tile[own[i]].key;
      values[i] = tile[own[i]].value;
    }
    workgroupBarrier();
  }
  for (var i: u32 = 0u; i < 4u; i++) {
    tiles[group.x * 32u + own[i]] = Pair(keys[i], values[i]);
  }
}

@compute @workgroup_size(32)
fn count_digits(
  @builtin(workgroup_id) group: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let digit: u32 = digit_of(tiles[group.x * 32u + thread].key);
  atomicAdd(&histogram[digit], 1u);
  workgroupBarrier();
  if thread < 16u {
    let count: u32 = atomicLoad(&histogram[thread]);
    by_digit[thread * 2u + group.x] = count;
    by_group[group.x * 16u + thread] = count;
  }
}

// Turns both tables of counts into tables of offsets.
@compute @workgroup_size(8)
fn offsets(@builtin(subgroup_invocation_id) lane: u32) {
  var goals: vec4u;
  var sources: vec4u;
  for (var i: u32 = 0u; i < 4u; i++) {
    goals[i] = by_digit[lane * 4u + i];
    sources[i] = by_group[lane * 4u + i];
  }
  goals = scan(goals);
  sources = scan(sources);
  for (var i: u32 = 0u; i < 4u; i++) {
    by_digit[lane * 4u + i] = goals[i];
    by_group[lane * 4u + i] = sources[i];
  }
}

@compute @workgroup_size(8)
fn scatter(
  @builtin(workgroup_id) group: vec3u,
  @builtin(global_invocation_id) id: vec3u,
) {
  for (var at: u32 = id.x * 4u; at < id.x * 4u + 4u; at++) {
    let pair: Pair = tiles[at];
    let digit: u32 = digit_of(pair.key);
    let rank: u32 = at - by_group[group.x * 16u + digit];
    moved[by_digit[digit * 2u + group.x] + rank] = pair;
  }
}

@compute @workgroup_size(32)
fn copy(@builtin(global_invocation_id) id: vec3u) {
  pairs[id.x] = moved[id.x];
}
