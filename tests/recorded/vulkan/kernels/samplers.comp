#version 450
// Samples row 1 of a picture of 4 by 4 texels, from well left of it to well right of it.
layout(local_size_x = 16) in;
layout(binding = 0) uniform texture2D picture;
layout(binding = 1) uniform sampler separate;
layout(binding = 2) uniform sampler2D combined;
layout(binding = 3) uniform sampler2D immutable;
layout(binding = 4) writeonly buffer Target { float target[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    vec2 place = vec2(float(i) - 6.0 + 0.75, 1.5) / 4.0;
    target[i] = textureLod(sampler2D(picture, separate), place, 0.0).r;
    target[16 + i] = textureLod(combined, place, 0.0).r;
    target[32 + i] = textureLod(immutable, place, 0.0).r;
}
