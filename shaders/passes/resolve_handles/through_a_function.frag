#version 450
// The image is loaded once, before the branch, and must be loaded again inside it.
layout(binding = 0) uniform texture2D images[2];
layout(binding = 1) uniform sampler plain;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
vec4 twice(texture2D image) {
    vec4 sum = textureLod(sampler2D(image, plain), uv, 0.0);
    if (sum.a < 0.5) sum += textureLod(sampler2D(image, plain), 2.0 * uv, 0.0);
    return sum;
}
void main() { colour = twice(images[1]); }
