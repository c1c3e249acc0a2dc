// Both exits of the loop are breaks again, and what follows them needs no choice.
// target: ps_5_0
Buffer<float> heights; uint steps;
float main(float ray : RAY) : SV_Target {
    [loop] for (uint i = 0; i < (steps & 3); i++) {
        if (heights[i] > ray) break;
        ray -= 0.25;
    }
    return ray;
}
