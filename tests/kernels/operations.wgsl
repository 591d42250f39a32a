// Every wave operation of WGSL, under a different set of active lanes in each round.
enable subgroups;

override HEIGHT: u32 = 2;

fn every(x: u32) {
    let s = i32(x) - 11;
    _ = subgroupElect();
    _ = subgroupAll(x > 2);
    _ = subgroupAny(x > 20);
    _ = subgroupBallot(x % 2 == 1);
    _ = subgroupBroadcastFirst(x);
    _ = subgroupBroadcast(x, 2);
    _ = subgroupShuffle(x, i32(x) % 9);
    _ = subgroupShuffle(s, x * x * x * x * x * x);
    _ = subgroupShuffleUp(x, 2u);
    _ = subgroupShuffleDown(x, 3u);
    _ = subgroupShuffleXor(x, 5u);
    _ = quadBroadcast(x, 1);
    _ = quadSwapX(x);
    _ = quadSwapY(x);
    _ = quadSwapDiagonal(x);
    _ = subgroupAdd(vec2(f32(x), f32(s)));
    _ = subgroupMul(x | 1);
    _ = subgroupMin(s);
    _ = subgroupMax(x);
    _ = subgroupAnd(x | 8);
    _ = subgroupOr(x);
    _ = subgroupXor(x);
    _ = subgroupInclusiveAdd(s);
    _ = subgroupInclusiveMul(x | 1);
    _ = subgroupExclusiveAdd(x);
    _ = subgroupExclusiveMul(x | 1);
}

@compute @workgroup_size(19, HEIGHT)
fn main(@builtin(local_invocation_index) t: u32) {
    if t % 11 == 10 { return; }
    for (var turn = 0u; turn < 4; turn++) {
        if turn == 1 && t % 3 == 0 { continue; }
        if turn == 2 && t % 4 == 1 { break; }
        if turn < 3 || t % 2 == 0 {
            if turn != 2 || t % 5 != 0 {
                every((t * 7 + turn * 5) % 23);
            }
        }
    }
}
