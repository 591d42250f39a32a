// Little but loads from shared memory. Lane n of each wave starts at the element `starts[n]`, and all lanes move on
// together, so every load has the same conflicts. ELEMENT is defined as `u32` or a vector of them.
alias Element = ELEMENT;

struct Parameters { rounds: u32, never: u32 }
@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read> starts: array<u32, 32>;
@group(0) @binding(2) var<storage, read_write> out: Element;

const LENGTH = 1024u;
var<workgroup> tile: array<Element, LENGTH + 8u>;

@compute @workgroup_size(256)
fn main(@builtin(local_invocation_index) thread: u32) {
    for (var i = thread; i < LENGTH + 8u; i += 256u) {
        tile[i] = Element(i);
    }
    workgroupBarrier();

    let start = starts[thread % 32u];
    var sum = Element();
    for (var round = 0u; round < parameters.rounds; round++) {
        let at = (start + round) % LENGTH;
        sum ^= tile[at] ^ tile[at + 1u] ^ tile[at + 2u] ^ tile[at + 3u];
        sum += tile[at + 4u] ^ tile[at + 5u] ^ tile[at + 6u] ^ tile[at + 7u];
    }
    // The compiler cannot tell that this is false, so it must keep the loads.
    if all(sum == Element(parameters.never)) {
        out = sum;
    }
}
