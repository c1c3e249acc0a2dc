// Only the first shift has a count for each lane.
// target: vs_4_0
uint2 main(uint2 v : V, uint2 n : N) : SHIFTED { return (v << (n & 7)) >> 2; }
