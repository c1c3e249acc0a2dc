// passes: simplify, remove_swizzles
#version 450
layout(binding = 0) uniform U { vec2 size; };
layout(location = 0) in vec4 colour;
layout(location = 0) out vec4 opaque;
layout(location = 1) out vec4 dimmed;

void main() {
    opaque = vec4(colour.rgb, 1);
    dimmed = vec4(colour.bgr * size.y, colour.a);
}
