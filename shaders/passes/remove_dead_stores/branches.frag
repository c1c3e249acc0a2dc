// No path reads the last store to the array.
#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 o;
void main() {
  float a[2] = float[](v.x, v.y);
  if (v.z > 0.5) { o = vec4(a[int(v.w) & 1]); a[int(v.x) & 1] = 3.0; } else o = v;
}
