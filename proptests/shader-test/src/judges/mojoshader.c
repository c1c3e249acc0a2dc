/* Prints MojoShader's GLSL for a file of Direct3D 9 bytecode, and then its inputs and constants. */
#include <mojoshader/mojoshader.h>
#include <stdio.h>

static const char *const USAGES[] = {
    "POSITION", "BLENDWEIGHT", "BLENDINDICES", "NORMAL", "PSIZE", "TEXCOORD", "TANGENT",
    "BINORMAL", "TESSFACTOR",  "POSITIONT",    "COLOR",  "FOG",   "DEPTH",    "SAMPLE",
};

/* Shader model 3 hands on FOG like any other semantic, and MojoShader makes it one number. So it is renamed. */
static void rename_fog(unsigned *tokens, size_t count) {
    enum { DCL = 31, COMMENT = 0xfffe, FOG = 11, SAMPLE = 13 };
    int is_pixel = tokens[0] >> 16 == 0xffff;
    for (size_t at = 1; at + 2 < count && (tokens[0] & 0xff00) == 0x300;) {
        unsigned opcode = tokens[at] & 0xffff, is_output = (tokens[at + 2] >> 28 & 7) == 6;
        if (opcode == DCL && (tokens[at + 1] & 31) == FOG && (is_pixel || is_output)) tokens[at + 1] += SAMPLE - FOG;
        at += 1 + (opcode == COMMENT ? tokens[at] >> 16 : tokens[at] >> 24 & 15);
    }
}

int main(int count, char **arguments) {
    static unsigned tokens[1 << 20];
    FILE *file = count == 2 ? fopen(arguments[1], "rb") : NULL;
    if (!file) return 2;
    size_t size = fread(tokens, 1, sizeof tokens, file);
    rename_fog(tokens, size / 4);
    const unsigned char *bytes = (const unsigned char *)tokens;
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
