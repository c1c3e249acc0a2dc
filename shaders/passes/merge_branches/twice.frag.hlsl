// The second branch uses a result of the first.
// target: ps_5_0
Buffer<float> near, far;
float main(float depth : DISTANCE) : SV_Target {
    float x;
    if (depth > 1) x = far[0]; else x = near[0];
    if (depth > 1) x *= far[1];
    return ddx(x);
}
