// Decoupled look-back: each workgroup waits for the totals of those before it. `sums` gets the inclusive sums of 1, 2, 3…
const OWN = 1u;
const INCLUSIVE = 2u;
override TICKETS = false;

@group(0) @binding(0) var<storage, read_write> states: array<atomic<u32>>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;
@group(0) @binding(2) var<storage, read_write> tickets: atomic<u32>;
var<workgroup> position: u32;
var<workgroup> before: u32;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) id: vec3u) {
    if t == 0 {
        position = id.x;
        if TICKETS { position = atomicAdd(&tickets, 1); }
    }
    let part = workgroupUniformLoad(&position);
    if t == 0 {
        let own = part * 64 + 36;
        atomicStore(&states[part], (own << 2) | OWN);
        var sum = 0u;
        for (var other = part; other > 0;) {
            let state = atomicLoad(&states[other - 1]);
            if state == 0 { continue; }
            sum += state >> 2;
            other = select(other - 1, 0, (state & 3) == INCLUSIVE);
        }
        atomicStore(&states[part], ((sum + own) << 2) | INCLUSIVE);
        before = sum;
    }
    workgroupBarrier();
    sums[part * 8 + t] = before + part * 8 * (t + 1) + (t + 1) * (t + 2) / 2;
}
