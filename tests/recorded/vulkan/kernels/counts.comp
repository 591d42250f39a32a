#version 450
// Writes the counts of an indirect dispatch, 16 bytes into their buffer.
layout(local_size_x = 1) in;
layout(binding = 0) buffer Counts { uint counts[]; };

void main() {
    counts[4] = counts[0] + 1;
    counts[5] = counts[0];
    counts[6] = 2;
}
