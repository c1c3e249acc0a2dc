#version 450
buffer Later { uint later; };
layout(binding = 0) buffer Named { uint named; };
void main() { named = later + 1u; }
