// target: cs_5_0
#version 450
layout(local_size_x = 2) in;
layout(binding = 0) buffer Data { dvec2 v; int count; float f[2]; };
shared dvec2 sides[2];

void main() {
    uint me = gl_LocalInvocationIndex;
    dvec2 x = v;
    for (int round = 0; round < (count & 3); round++) x = -x.yx + double(round);
    sides[me] = x;
    sides[me][count & 1] = 2.5lf;
    barrier();
    f[me] = float(sides[1u - me].y > x.x ? abs(x.y) : x[me]);
}
