// Each register has a column, so each lane of the result is one dot product.
// target: vs_4_0
float4x2 projection;
float2 main(float4 p : POSITION) : TEXCOORD { return mul(p, projection); }
