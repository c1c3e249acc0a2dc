RWStructuredBuffer<float> o;
float scale;
float3 shift;
[numthreads(1, 1, 1)] void main() { o[0] = shift.y * scale; }
