/* Loads an effect with MojoShader, and prints what it has. Then it applies the first pass of each technique,
   after setting the integers that the arguments give as NAME VALUE, and prints the shaders' code and constants. */
#define MOJOSHADER_EFFECT_SUPPORT
#include <mojoshader/mojoshader.h>
#include <stdio.h>
#include <stdlib.h>

static void *bound[2];
static float floats[2][1024];
static int integers[2][64];
static unsigned char flags[2][16];

static void *compile(const char *name, const unsigned char *code, const unsigned size, const MOJOSHADER_swizzle *swizzles,
                     const unsigned swizzle_count, const MOJOSHADER_samplerMap *maps, const unsigned map_count) {
    return (void *)MOJOSHADER_parse("d3d", name, code, size, NULL, 0, NULL, 0, NULL, NULL, NULL);
}
static void ignore() {}
static MOJOSHADER_parseData *parsed(void *shader) { return shader; }
static void bind(void *vertex, void *pixel) { bound[0] = vertex, bound[1] = pixel; }
static void get_bound(void **vertex, void **pixel) { *vertex = bound[0], *pixel = bound[1]; }
static void map(float **vf, int **vi, unsigned char **vb, float **pf, int **pi, unsigned char **pb) {
    *vf = floats[0], *vi = integers[0], *vb = flags[0], *pf = floats[1], *pi = integers[1], *pb = flags[1];
}
static const char *no_error() { return ""; }

static void show(const MOJOSHADER_effect *effect, const MOJOSHADER_effectValue *value) {
    MOJOSHADER_symbolType type = value->type.parameter_type;
    if (value->name) printf(" %s:%s type %d[%u] =", value->name, value->semantic ? value->semantic : "", type, value->type.elements);
    for (unsigned at = 0; at < value->value_count; at++) {
        if (type >= MOJOSHADER_SYMTYPE_SAMPLER && type <= MOJOSHADER_SYMTYPE_SAMPLERCUBE) {
            printf(" state %d", value->valuesSS[at].type);
            show(effect, &value->valuesSS[at].value);
        } else if (type >= MOJOSHADER_SYMTYPE_PIXELSHADER) {
            printf(" shader");
        } else if (type >= MOJOSHADER_SYMTYPE_STRING) {
            const char *text = effect->objects[value->valuesI[at]].string.string;
            printf(" '%s'", text ? text : "");
        } else if (at % 4 < value->type.columns) {
            type == MOJOSHADER_SYMTYPE_BOOL || type == MOJOSHADER_SYMTYPE_INT ? printf(" %d", value->valuesI[at])
                                                                              : printf(" %g", value->valuesF[at]);
        }
    }
}

static void end_line(const MOJOSHADER_effect *effect, const MOJOSHADER_effectAnnotation *annotations, unsigned count) {
    for (unsigned at = 0; at < count; at++) printf(" <"), show(effect, &annotations[at]), printf(" >");
    printf("\n");
}

int main(int count, char **arguments) {
    static unsigned char bytes[1 << 22];
    size_t size = fread(bytes, 1, sizeof bytes, stdin);
    MOJOSHADER_effectShaderContext context = {compile, ignore, ignore, parsed, bind, get_bound, map, ignore, no_error};
    MOJOSHADER_effect *effect = MOJOSHADER_compileEffect(bytes, size, NULL, 0, NULL, 0, &context);
    for (int at = 0; at < effect->error_count; at++) fprintf(stderr, "%s\n", effect->errors[at].error);
    if (effect->error_count > 0) return 1;
    for (const MOJOSHADER_effectParam *one = effect->params; one < effect->params + effect->param_count; one++) {
        printf("parameter"), show(effect, &one->value), end_line(effect, one->annotations, one->annotation_count);
    }
    for (int at = 1; at + 1 < count; at += 2) {
        int value = atoi(arguments[at + 1]);
        MOJOSHADER_effectSetRawValueName(effect, arguments[at], &value, 0, sizeof value);
    }
    for (MOJOSHADER_effectTechnique *one = effect->techniques; one < effect->techniques + effect->technique_count; one++) {
        printf("technique %s", one->name), end_line(effect, one->annotations, one->annotation_count);
        for (MOJOSHADER_effectPass *pass = one->passes; pass < one->passes + one->pass_count; pass++) {
            printf("pass %s", pass->name);
            for (unsigned at = 0; at < pass->state_count; at++) printf(" state %d", pass->states[at].type), show(effect, &pass->states[at].value);
            end_line(effect, pass->annotations, pass->annotation_count);
        }
        unsigned passes;
        MOJOSHADER_effectStateChanges changes;
        MOJOSHADER_effectSetTechnique(effect, one), MOJOSHADER_effectBegin(effect, &passes, 0, &changes);
        if (passes > 0) MOJOSHADER_effectBeginPass(effect, 0), MOJOSHADER_effectEndPass(effect);
        for (int stage = 0; stage < 2; stage++) {
            const float *c0 = floats[stage];
            if (bound[stage]) printf("code: %s\nc0: %g %g %g %g\n", parsed(bound[stage])->output, c0[0], c0[1], c0[2], c0[3]);
        }
        MOJOSHADER_effectEnd(effect);
    }
    return 0;
}
