/* Prints MojoShader's GLSL for a file of Direct3D 9 bytecode, and then its inputs and constants. */
#include <mojoshader/mojoshader.h>
#include <stdio.h>

static const char *const USAGES[] = {
    "POSITION", "BLENDWEIGHT", "BLENDINDICES", "NORMAL", "PSIZE", "TEXCOORD", "TANGENT",
    "BINORMAL", "TESSFACTOR",  "POSITIONT",    "COLOR",  "FOG",   "DEPTH",    "SAMPLE",
};

int main(int count, char **arguments) {
    static unsigned char bytes[1 << 22];
    FILE *file = count == 2 ? fopen(arguments[1], "rb") : NULL;
    if (!file) return 2;
    size_t size = fread(bytes, 1, sizeof bytes, file);
    const MOJOSHADER_parseData *shader = MOJOSHADER_parse("glsl120", "main", bytes, size, NULL, 0, NULL, 0, NULL, NULL, NULL);
    for (int at = 0; at < shader->error_count; at++) fprintf(stderr, "%s\n", shader->errors[at].error);
    if (shader->error_count > 0) return 1;
    fwrite(shader->output, 1, shader->output_len, stdout);
    for (int at = 0; at < shader->attribute_count && shader->shader_type == MOJOSHADER_TYPE_VERTEX; at++) {
        const MOJOSHADER_attribute *input = &shader->attributes[at];
        printf("// input %s %s%d\n", input->name, USAGES[input->usage], input->index);
    }
    /* Its own text for a constant is not always the same float. */
    for (int at = 0; at < shader->constant_count; at++) {
        const MOJOSHADER_constant *constant = &shader->constants[at];
        const float *f = constant->value.f;
        if (constant->type == MOJOSHADER_UNIFORM_FLOAT)
            printf("// constant c%d vec4(%.9e, %.9e, %.9e, %.9e)\n", constant->index, f[0], f[1], f[2], f[3]);
    }
    return 0;
}
