#version 450
#include "lighting.glsl"

layout(constant_id = 0) const int LIGHT_COUNT = 4;

layout(binding = 1) uniform Scene {
    vec3 ambient;
    Light lights[LIGHT_COUNT];
};
layout(binding = 2) uniform sampler2D albedo;

layout(location = 0) in Surface {
    vec3 position;
    vec3 normal;
    vec2 uv;
} surface;
layout(location = 0) out vec4 colour;

void main() {
    colour = texture(albedo, surface.uv);
    if (colour.a < 0.1) discard;

    vec3 total = ambient;
    for (int i = 0; i < LIGHT_COUNT; i++) {
        if (!lights[i].enabled) continue;
        total += shade(lights[i], surface.position, normalize(surface.normal));
    }
    colour.rgb *= total;
}
