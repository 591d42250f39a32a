#version 450
// Marks each workgroup's place in a grid of 4 by 4 by 4.
layout(local_size_x = 1) in;
layout(binding = 0) writeonly buffer Target { uint target[]; };

void main() {
    uvec3 place = gl_WorkGroupID;
    target[place.x + 4 * place.y + 16 * place.z] = 1000 + place.x + 10 * place.y + 100 * place.z;
}
