// buffer: 3 1 4 1 5 9 2 6
// expect: 3 4 8 9 14 23 25 31
#version 450
layout(local_size_x = 8) in;
layout(std430, binding = 0) buffer Numbers { uint values[]; } numbers;

shared uint sums[8];

void main() {
    uint me = gl_LocalInvocationIndex;
    sums[me] = numbers.values[me];
    for (uint reach = 1u; reach < 8u; reach *= 2u) {
        barrier();
        uint behind = me >= reach ? sums[me - reach] : 0u;
        barrier();
        sums[me] += behind;
    }
    numbers.values[me] = sums[me];
}
