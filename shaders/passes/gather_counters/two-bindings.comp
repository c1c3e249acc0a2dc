#version 430
layout(local_size_x = 4) in;
layout(binding = 1, offset = 8) uniform atomic_uint hits[2];
layout(binding = 1, offset = 0) uniform atomic_uint total;
layout(binding = 0) uniform atomic_uint left;
void count(atomic_uint counter) { atomicCounterIncrement(counter); }
void main() {
    count(total);
    count(hits[gl_LocalInvocationIndex & 1u]);
    atomicCounterDecrement(left);
}
