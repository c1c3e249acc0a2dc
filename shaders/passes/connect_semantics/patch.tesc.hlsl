struct Point { float x : X; bool flag : FLAG; };
struct Factors { float edges[2] : SV_TessFactor; };
Factors factors(OutputPatch<Point, 2> points) { Factors f = { points[0].x, points[1].x }; return f; }
[domain("isoline")] [partitioning("integer")] [outputtopology("line")]
[outputcontrolpoints(2)] [patchconstantfunc("factors")]
Point main(InputPatch<Point, 2> points, uint id : SV_OutputControlPointID) { return points[1 - id]; }
