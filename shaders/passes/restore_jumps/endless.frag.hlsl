// Only a return leaves the loop, so the code after it goes.
// target: ps_5_0
Buffer<float> heights;
float main(float ray : RAY) : SV_Target {
    uint i = 0;
    [loop] while (true) {
        if (++i > 3) return ray;
        ray += heights[i];
    }
    return heights[4];
}
