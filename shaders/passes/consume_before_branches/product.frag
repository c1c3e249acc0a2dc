// Only the product is kept through the loop. The maximum needs the loop's result, and stays.
// target: ps_5_0
#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 o;
layout(binding = 0) uniform sampler2D t;
void main() {
    vec4 a = texture(t, v.xy), b = texture(t, v.zw), c = v;
    for (int i = 0; i < 100 && c.x < 9.0; i++) c = c * c + 1.0;
    o = max(a * b, c);
}
