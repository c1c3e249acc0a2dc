// A return from a loop writes the output itself, so no flag is tested after the loop.
// target: ps_5_0
Buffer<float> heights; uint steps;
float main(float ray : RAY) : SV_Target {
    [loop] for (uint i = 0; i < (steps & 3); i++) {
        if (heights[i] > ray) return i;
    }
    return heights[4];
}
