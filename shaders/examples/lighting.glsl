#pragma once

struct Light {
    vec3 position;
    float radius;
    vec3 colour;
    bool enabled;
};

vec3 shade(Light light, vec3 position, vec3 normal) {
    vec3 toLight = light.position - position;
    float range = length(toLight);
    if (range > light.radius) return vec3(0.0);
    return light.colour * max(dot(normal, toLight / range), 0.0) * (1.0 - range / light.radius);
}
