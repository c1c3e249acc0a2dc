// The primitive is not copied.
// target: gs_4_0
struct V { float4 p : SV_Position; };
[maxvertexcount(1)]
void main(triangle V v[3], uint id : SV_PrimitiveID, inout PointStream<V> points) { points.Append(v[id % 3]); }
