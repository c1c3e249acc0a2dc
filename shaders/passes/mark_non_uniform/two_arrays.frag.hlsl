// target: ps_5_1
Texture2D same[4], differs[4];
uint which;

float4 main(uint own : OWN) : SV_Target {
    return same[which & 3][uint2(0, 0)] + differs[NonUniformResourceIndex(own & 3)][uint2(0, 0)];
}
