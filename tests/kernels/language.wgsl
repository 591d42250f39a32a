// What WGSL written for browsers uses.
enable subgroups;

struct Settings { turn: mat2x2f, basis: mat3x3f, bias: vec3i, scale: i32 }
struct Pair { key: u32, value: vec2f }

@id(7) override STEP: u32;
override WIDTH = 2u;
override FLIP = false;

@group(0) @binding(3) var<uniform> settings: Settings;
@group(2) @binding(5) var<storage, read_write> pairs: array<Pair>;
@group(0) @binding(0) var<storage, read_write> results: array<vec4i>;
@group(1) @binding(1) var<storage, read_write> counters: array<atomic<u32>, 3>;
var<workgroup> rounds: u32;
var<workgroup> tile: array<array<u32, 3>, 2>;
var<private> calls = 10;

fn bump(total: ptr<function, i32>, by: i32) {
    *total += by;
    calls++;
}

fn scaled(pair: Pair) -> Pair {
    let turned = settings.turn * pair.value;
    return Pair(pair.key * STEP, turned);
}

@compute @workgroup_size(WIDTH, 2)
fn main(
    @builtin(local_invocation_index) t: u32,
    @builtin(local_invocation_id) local: vec3u,
    @builtin(global_invocation_id) global: vec3u,
    @builtin(subgroup_invocation_id) lane: u32,
) {
    let index = global.y * WIDTH + global.x;
    if t == 0 { rounds = 3; }
    let untouched = tile[local.y][local.x];
    let count = workgroupUniformLoad(&rounds);
    var total = settings.bias[local.x];
    for (var i = 0u; i < count; i++) {
        switch i {
            case 0, 2: { bump(&total, settings.scale); }
            default: { total *= 2; }
        }
    }
    let slot = &pairs[index];
    *slot = scaled(*slot);
    let basis = settings.basis;
    let picked = i32(basis[local.x][local.y]);
    results[index] = vec4(total, select(calls, -calls, FLIP), picked, i32(untouched + arrayLength(&pairs)));
    if t == 5 { return; }
    let first = subgroupElect() == (lane == 0);
}

@compute @workgroup_size(1)
fn count() {
    atomicAdd(&counters[0], 5);
    atomicMax(&counters[1], 9);
    let swap = atomicCompareExchangeWeak(&counters[2], 4, 6);
    atomicSub(&counters[0], swap.old_value);
}
