#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform Lights { vec4 lights[8]; int count; };

void main() {
    float sum = 0.0;
    for (int i = 0; i < count; i++) {
        float reach = distance(uv, lights[i].xy);
        if (reach > lights[i].z)
            continue;
        sum += lights[i].w / reach;
        if (sum > 1.0)
            break;
    }
    colour = vec4(sum);
}
