#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
// Each thread folds the values of a linked list.
layout(local_size_x = 4) in;
layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 16) buffer Node { Node next; uint value; };
layout(binding = 0) readonly buffer Heads { Node heads[]; };
layout(binding = 1) writeonly buffer Target { uint target[]; };

void main() {
    uint folded = 0;
    for (Node node = heads[gl_LocalInvocationIndex]; uvec2(node) != uvec2(0); node = node.next) {
        folded = folded * 10 + node.value;
    }
    target[gl_LocalInvocationIndex] = folded;
}
