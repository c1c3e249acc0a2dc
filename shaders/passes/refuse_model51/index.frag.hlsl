// target: ps_5_0
// refused: an array of resources needs a constant index before shader model 5.1
Buffer<float> all[2];

float main(uint at : AT) : SV_Target {
    return all[at & 1][0];
}
