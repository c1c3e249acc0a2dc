// Each row of the array is an input of its own, so the read chooses among them.
// target: gs_4_0
struct V { float4 rows[2] : ROW; };
struct O { float4 p : SV_Position; };
[maxvertexcount(1)]
void main(triangle V v[3], uint id : SV_PrimitiveID, inout PointStream<O> points) { O o = { v[id % 3].rows[id & 1] }; points.Append(o); }
