// target: ps_5_0
min16float2 main(min16float2 a : A, min16int b : B) : SV_Target {
    return b > 3 ? a : 0;
}
