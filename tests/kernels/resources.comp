#version 450
// Every kind of resource, and loops that an optimiser turns into phis.
#include "helpers.h"

layout(local_size_x_id = 1) in;
layout(constant_id = 2) const uint BONUS = 1;
const uint DERIVED = BONUS * 2 + 1;

struct Item { uint key; vec3 position; };
layout(set = 0, binding = 4) uniform Settings { uint factor; layout(row_major) mat3x2 flatten; uint table[2]; };
layout(set = 1, binding = 0) buffer Items { Item items[]; };
layout(set = 1, binding = 7) buffer Results { uvec2 results[]; };
layout(set = 2, binding = 0, r32f) uniform imageBuffer sums;
layout(push_constant) uniform Pushed { uint offset; } pushed;
shared uint tile[gl_WorkGroupSize.x];

void main() {
    uint t = gl_LocalInvocationID.x;
    Item item = items[t];
    vec2 flattened = flatten * item.position;
    imageStore(sums, int(t), vec4(flattened.x + 100 * flattened.y));
    uint a = 0, b = 1;
    for (uint i = 0; i < item.key; i++) {
        if (i == 5) break;
        uint next = a + b;
        a = b;
        b = next;
    }
    switch (t) {
        case 0: a += 100;
        case 1: a += 1000; break;
        default: a += table[t % 2];
    }
    tile[t] = twice(a) * factor;
    barrier();
    results[t] = uvec2(tile[3 - t], b + DERIVED + pushed.offset + EXTRA);
}
