// One `mova` serves both rows.
// target: vs_2_0
row_major float2x4 bones[4];
float4 main(float which : BLENDINDICES) : POSITION {
  int bone = clamp(which, 0, 3);
  return bones[bone][0] + bones[bone][1];
}
