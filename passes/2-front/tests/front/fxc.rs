//! What a shader model changes.

use crate::errors::assert_errors;
use crate::*;
use nanoshade_front::ShaderModel;

fn fxc(stage: Stage) -> Options {
    let mut options = hlsl(stage);
    options.hlsl.shader_model = Some(ShaderModel::Sm5_0);
    options
}

#[test]
fn only_a_shader_model_refuses_these() {
    let cases = [
        ("static int §auto;", "`auto` is a reserved word"),
        (
            "int §f(int i) { if (i) return 1; } static int j = f(1);",
            "not all paths through this function return a value",
        ),
        ("§half h;", "a uniform can only be a `half` with `--backwards-compatible`"),
        ("void main() { [loop] [§unroll] for (;;) break; }", "`loop` conflicts with `unroll`"),
        ("static uint i = §WaveGetLaneIndex();", "`WaveGetLaneIndex` needs shader model 6.0"),
        (
            "struct S { int i; }; §ConstantBuffer<S> b;",
            "a buffer with a type argument needs shader model 5.1",
        ),
        (
            "cbuffer B { float a : packoffset(c1); float §b; };",
            "`b` needs a `packoffset` or a `register`, as `a` has",
        ),
    ];
    assert_errors(&fxc(Stage::Vertex), &cases);
    for (text, _) in cases {
        let main = if text.contains("main") { "" } else { "void main() {}" };
        compile(&hlsl(Stage::Vertex), &(text.replace('§', "") + main));
    }
}

#[test]
fn floats_saturate_when_they_become_integers() {
    let body = "float x = o[0] + 1e20; o[0] = (int)-x; o[1] = (uint)-x; o[2] = (uint)x;";
    assert_floats(&fxc(Stage::Compute), "", body, &[-2147483648., 0., 4294967296.]);
}

#[test]
fn a_remainder_comes_from_the_rounded_quotient() {
    let body = "o[0] = 0.15 % 0.05; o[1] = -7.0 % 4; o[2] = fmod(7, -4); o[3] = (float2x2(1, 2, 3, 5) % 2)._22;";
    assert_floats(&fxc(Stage::Compute), "", body, &[0., -3., 3., 1.]);
}

#[test]
fn an_index_is_evaluated_before_its_array() {
    let globals =
        "static int n; float2 pair() { return float2(10, 20) + n; } int next() { return n++; }";
    assert_floats(&fxc(Stage::Compute), globals, "o[0] = pair()[next()];", &[11.]);
    assert_floats(&hlsl(Stage::Compute), globals, "o[0] = pair()[next()];", &[10.]);
}

#[test]
fn the_rules_of_the_documented_errors_hold() {
    for (text, message) in [
        ("void f() : COLOR {}", "cannot have a semantic"),
        ("int f(int a); int f(int a = 1) { return a; }", "in its first declaration"),
        ("struct S { int f(); }; int S::f();", "needs a body"),
        (
            "struct S { int i; static int f() { return 1; } }; static S s; static int i = s.f();",
            "a static method",
        ),
        (
            "int f() { while (true) { for (;;) break; } return 1; } static int i = f();",
            "never ends",
        ),
        ("globallycoherent Texture2D t;", "only a writable view"),
        (
            "static float2x3 a; static float3x2 b; static float2x2 c = a + b;",
            "neither of these matrices",
        ),
        ("void f(out float4 a) { a = 0; } void g() { float2 b; f(b); }", "no overload"),
    ] {
        let text = format!("{text} void main() {{}}");
        let (_, messages) = attempt(&fxc(Stage::Vertex), &text);
        assert!(messages.iter().any(|said| said.contains(message)), "{text}: {messages:?}");
        compile(&hlsl(Stage::Vertex), &text);
    }
}

#[test]
fn overloads_rank_from_extension_through_conversion_to_truncation() {
    for (argument, better, worse) in [
        ("float", "float", "float1"),
        ("float", "float1", "float2"),
        ("float", "float2", "double"),
        ("float", "double", "half"),
        ("float", "half", "int"),
        ("int", "int4", "uint"),
        ("int", "uint", "float"),
        ("half", "float", "double"),
        ("float4", "half4", "float2"),
        ("float4", "int4", "float3"),
        ("float4", "float2", "int2"),
    ] {
        let globals =
            format!("float f({worse} x) {{ return 1; }} float f({better} x) {{ return 2; }}");
        for options in [fxc(Stage::Compute), hlsl(Stage::Compute)] {
            assert_floats(&options, &globals, &format!("{argument} a = 0; o[0] = f(a);"), &[2.]);
        }
    }
}
