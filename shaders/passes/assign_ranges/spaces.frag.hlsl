// target: ps_5_1
Buffer<float> rest[], unused : register(t0), pair[2], placed : register(t2), apart : register(t2, space1);

float main(uint at : AT) : SV_Target {
    return rest[at & 1][0] + pair[1][0] + placed[0] + apart[0];
}
