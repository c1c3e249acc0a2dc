// Both phases need the product, and each computes it.
// target: hs_5_0
struct V { float4 p : SV_Position; };
struct P { float edges[2] : SV_TessFactor; };
P patch(InputPatch<V, 2> v) { P p = (P)(v[0].p.x * v[1].p.y); return p; }
[domain("isoline")] [partitioning("integer")] [outputtopology("line")] [outputcontrolpoints(2)] [patchconstantfunc("patch")]
V main(InputPatch<V, 2> v, uint i : SV_OutputControlPointID) { V o = v[i]; o.p.w = v[0].p.x * v[1].p.y; return o; }
