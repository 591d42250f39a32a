// An inclusive prefix sum in one pass, by decoupled look-back. Each workgroup takes a tile of 256 items.
@group(0) @binding(0) var<storage, read> items: array<u32>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;
// A status is a sum times 4, plus what kind of sum it is.
@group(0) @binding(2) var<storage, read_write> status: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read_write> next_tile: atomic<u32>;

const TOTAL: u32 = 1u;
const PREFIX: u32 = 2u;

var<workgroup> own_tile: u32;
var<workgroup> totals: array<u32, 64>;
var<workgroup> carry: u32;

fn look_back(tile: u32, total: u32) -> u32 {
    atomicStore(&status[tile], total * 4u + TOTAL);
    var before: u32 = 0u;
    var back: u32 = tile;
    while back > 0u {
        let found: u32 = atomicLoad(&status[back - 1u]);
        before += found / 4u;
        if found % 4u == PREFIX { break; }
        if found % 4u == TOTAL { back--; }
    }
    atomicStore(&status[tile], (before + total) * 4u + PREFIX);
    return before;
}

@compute @workgroup_size(256)
fn main(
    @builtin(local_invocation_index) thread: u32,
    @builtin(subgroup_invocation_id) lane: u32,
    @builtin(subgroup_id) wave: u32,
    @builtin(num_subgroups) waves: u32,
) {
    if thread == 0u { own_tile = atomicAdd(&next_tile, 1u); }
    let tile: u32 = workgroupUniformLoad(&own_tile);
    let mine: u32 = items[tile * 256u + thread];
    var sum: u32 = subgroupInclusiveAdd(mine);
    let of_wave: u32 = subgroupAdd(mine);
    if lane == 0u { totals[wave] = of_wave; }
    workgroupBarrier();

    var total: u32 = 0u;
    for (var other: u32 = 0u; other < waves; other++) {
        if other == wave { sum += total; }
        total += totals[other];
    }
    if thread == 0u { carry = look_back(tile, total); }
    sums[tile * 256u + thread] = workgroupUniformLoad(&carry) + sum;
}
