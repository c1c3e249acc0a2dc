// target: cs_4_0
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int i; uint u; int found[4]; };

void main() {
    found = int[](bitCount(u), findLSB(i), findMSB(i), findMSB(u));
    u = bitfieldReverse(u);
}
