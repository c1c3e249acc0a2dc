//! Messages, and their places.

use crate::*;

/// Each case is a shader with `§` before the place of its only error, and that error's message.
#[track_caller]
pub fn assert_errors(options: &Options, cases: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (marked, message) in cases {
        let before = marked.split_once('§').unwrap().0;
        let (line, column) =
            (before.split('\n').count(), before.rsplit('\n').next().unwrap().len() + 1);
        let main = if marked.contains("main") { "" } else { "\nvoid main() {}" };
        let messages = attempt(options, &(marked.replace('§', "") + main)).1;
        if messages != [format!("{line}:{column}: error: {message}")] {
            wrong.push(format!("{marked}\n  gives {messages:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn glsl_errors() {
    assert_errors(
        &glsl(Stage::Fragment),
        &[
            ("int i = §1.0;", "cannot convert `float` to `int`"),
            ("vec2 v = vec2(1) §+ vec3(1);", "`+` cannot be applied to `vec2` and `vec3`"),
            ("vec3 v = §vec3(1, 2);", "`vec3` needs 3 components, and gets 2"),
            ("float f = vec2(1).§z;", "`vec2` has no member `z`"),
            ("float a[2]; float f = a[1 §+ 1];", "the index 2 is out of range: the last is 1"),
            ("int n = 2; float a[§n];", "the length of an array must be a constant"),
            ("float f = §dot(1, true);", "no overload of `dot` takes `(int, bool)`"),
            (
                "void f(int a, float b); void f(float a, int b); void main() { §f(1, 1); }",
                "the call of `f` with `(int, int)` is ambiguous",
            ),
            ("void f(); void main() { §f(); }", "`f` is declared but never defined"),
            (
                "void main() { vec2 v; v.§xx = v; }",
                "cannot write to a swizzle that repeats a component",
            ),
            ("uniform B { int i; }; void main() { §i++; }", "cannot write to a uniform"),
            (
                "buffer B { writeonly int i; int j; }; void main() { j = §i; }",
                "this is `writeonly`, so it cannot be read",
            ),
            ("void main() { if (§1) {} }", "a condition must be a `bool`, not `int`"),
            ("void main() { switch (1) { case 1: §case 1: break; } }", "this label is repeated"),
            ("void main() { §continue; }", "`continue` must be in a loop"),
            ("void main() { §barrier(); }", "a fragment shader cannot use `barrier`"),
            ("void main() { int i; float §i; }", "`i` is already declared"),
            ("int §vec2;", "`vec2` is reserved as the name of a type"),
            ("in int §i;", "an integer input of a fragment shader must be `flat`"),
            (
                "layout(location = 0) in mat2 m; layout(location = 1) in float §f;",
                "location 1 is already taken",
            ),
            (
                "layout(§binding = 0) in float f;",
                "`binding` does not apply to an `in` variable of a fragment shader",
            ),
            (
                "uniform B { layout(offset = 4) vec2 §v; };",
                "`v` cannot be at offset 4: the next that suits its type is 8",
            ),
            (
                "uniform sampler2D s; ivec2 i; vec4 c = textureOffset(s, vec2(0), §i);",
                "a texel's offset must be a constant",
            ),
            (
                "uniform sampler3D s; vec4 c = texture(s, §vec2(0));",
                "argument 2 of `texture` must be `vec3`, not `vec2`",
            ),
            ("#version 300 es\nconst highp float f = §1;", "cannot convert `int` to `float`"),
            (
                "#version 120\nint i = 3 §% 2;",
                "GLSL 120 does not have `%` and operators on bits; that needs version 130",
            ),
        ],
    );
}

#[test]
fn hlsl_errors() {
    assert_errors(
        &hlsl(Stage::Fragment),
        &[
            ("static float3 v = §float2(1, 2);", "cannot convert `float2` to `float3`"),
            ("static float2x2 m = §{1, 2, 3};", "`float2x2` needs 4 components, and gets 3"),
            (
                "struct S { float3 v; }; static S s = §(S)float2(1, 2);",
                "cannot cast `float2` to `S`",
            ),
            ("static int i = 1.0 §& 1;", "`&` cannot be applied to `float` and `int`"),
            (
                "StructuredBuffer<int> b; void main() { b§[0] = 1; }",
                "cannot write to read-only memory",
            ),
            (
                "Texture2D<int2> t; void main() { t.§Store(0); }",
                "`Texture2D<int2>` has no method `Store`",
            ),
            (
                "void f(float x) { EvaluateAttributeCentroid(§x); } void main(float x : X) { f(x); }",
                "`EvaluateAttributeCentroid` is only supported on an input parameter of the entry point",
            ),
            (
                "interface I { int f(); }; static I i; static int j = i.§f();",
                "calls through an interface are not supported",
            ),
            ("void main(float §x) {}", "an input of the entry point needs a semantic"),
            (
                "float §main() : SV_Position { return 0; }",
                "an output of a fragment shader cannot have the semantic `SV_POSITION` here",
            ),
            (
                "cbuffer B { float4 a : packoffset(c0); float §b : packoffset(c0.w); };",
                "`b` overlaps `a`",
            ),
        ],
    );
}

#[test]
fn what_is_missing_is_named() {
    assert_errors(
        &glsl(Stage::Vertex),
        &[
            (
                "§uint64_t u;",
                "GLSL 460 does not have `uint64_t`; that needs `GL_EXT_shader_explicit_arithmetic_types_int64`",
            ),
            ("#extension §GL_ARM_tensors : require", "extension not supported: GL_ARM_tensors"),
            (
                "int i = §sparseTexelsResidentARB(1);",
                "GLSL 460 does not have `sparseTexelsResidentARB`; that needs `GL_ARB_sparse_texture2`",
            ),
        ],
    );
    assert_errors(
        &hlsl(Stage::Vertex),
        &[
            ("§uint16_t u;", "the type `uint16_t` needs `-enable-16bit-types`"),
            ("static int i = §errorf(1);", "`errorf` is not supported"),
        ],
    );
}

#[test]
fn independent_errors_are_all_reported_once() {
    let text = "Missing m; uniform B { Absent a; } b;\nvoid main() { m.x = b.a; int i = one + two; i = one; if (i) { break; } }";
    assert_eq!(
        attempt(&glsl(Stage::Vertex), text).1,
        [
            "1:1: error: `Missing` is not declared",
            "1:24: error: `Absent` is not declared",
            "2:34: error: `one` is not declared",
            "2:40: error: `two` is not declared",
            "2:63: error: `break` must be in a loop or a `switch`",
        ]
    );
}

#[test]
fn surprises_get_warnings() {
    assert_eq!(
        attempt(&hlsl(Stage::Vertex), "const float k;\nvoid main() { float2 v = k.xxx; }").1,
        ["2:28: warning: implicit truncation of `float3` to `float2`"]
    );
}

#[test]
fn a_mistake_in_the_source_is_not_blamed_on_the_compiler() {
    let messages = attempt(&glsl(Stage::Vertex), "vec2 v; vec4 v = vec4(0); void main() {}").1;
    assert_eq!(messages, ["1:14: error: `v` is already declared"]);
}
