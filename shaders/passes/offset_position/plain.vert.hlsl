// target: vs_4_0_level_9_1
float4 main(float4 p : POSITION) : SV_Position { return p * 2; }
