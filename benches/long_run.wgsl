// A trace of any length with something in it for every view: shared memory, a shuffle, a scan, atomics, a local array,
// and keys that are scattered. Each round makes 72 steps in a workgroup of four waves of 32 lanes.
override ROUNDS = 100u;

@group(0) @binding(0) var<storage, read_write> keys: array<u32, 1024>;
@group(0) @binding(1) var<storage, read_write> counts: array<atomic<u32>, 16>;
var<workgroup> tile: array<u32, 128>;

@compute @workgroup_size(128)
fn main(@builtin(local_invocation_index) thread: u32) {
    var recent: array<u32, 4>;
    for (var round = 0u; round < ROUNDS; round++) {
        let slot = (thread * 37u + round * 101u) % 1024u;
        let key = keys[slot];
        atomicAdd(&counts[key % 16u], 1u);
        tile[thread] = key;
        workgroupBarrier();
        let other = tile[thread ^ 64u];
        let beside = subgroupShuffleXor(other, 1u);
        let sum = subgroupInclusiveAdd(beside);
        recent[round % 4u] = sum;
        keys[slot] = (sum + round) % 65536u;
        workgroupBarrier();
        storageBarrier();
    }
}
