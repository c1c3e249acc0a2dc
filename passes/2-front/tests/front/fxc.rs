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
