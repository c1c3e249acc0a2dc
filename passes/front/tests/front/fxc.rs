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
fn an_index_is_evaluated_before_its_array() {
    let globals =
        "static int n; float2 pair() { return float2(10, 20) + n; } int next() { return n++; }";
    assert_floats(&fxc(Stage::Compute), globals, "o[0] = pair()[next()];", &[11.]);
    assert_floats(&hlsl(Stage::Compute), globals, "o[0] = pair()[next()];", &[10.]);
}
