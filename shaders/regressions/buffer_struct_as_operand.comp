// A struct from a buffer loses its layout and gets real bools before it is an operand.
// glslang 12 emits invalid SPIR-V for the constructor and for the `?:`.
// buffer: 7 0
// expect: 7 0 1 0
#version 450
layout(local_size_x = 1) in;
struct Inner { bvec2 flags; };
struct Outer { Inner inner; };
layout(std430, binding = 0) buffer Storage { Inner given; uvec2 result; };
void main() {
  Outer outer = Outer(given);
  Inner chosen = result.x == 0u ? given : Inner(bvec2(false));
  result = uvec2(outer.inner.flags) & uvec2(chosen.flags);
}
