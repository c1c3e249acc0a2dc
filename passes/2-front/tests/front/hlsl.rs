//! What HLSL programs compute.

use crate::*;

#[track_caller]
fn gives(globals: &str, body: &str, expected: &[f32]) {
    assert_floats(&hlsl(Stage::Compute), globals, body, expected);
}

#[test]
fn both_sides_run_before_2021() {
    let (globals, body) = (
        "static int n; bool count() { return ++n; }",
        "count() || count(); true ? count() : count(); o[0] = n;",
    );
    gives(globals, body, &[4.]);
    assert_floats(&Options { hlsl_2021: true, ..hlsl(Stage::Compute) }, globals, body, &[2.]);
}

#[test]
fn numbers_broadcast_truncate_and_promote() {
    let body = "float3 v = 2; float2 w = v + int4(1, 2, 3, 4); o[0] = w.y; o[1] = true + true; o[2] = -7.5 % 2; o[3] = 1 << 33;
        o[4] = (bool2(true, false) ? w : 9).y; o[5] = -1 < 1u; o[6] = -2147483648;";
    gives("", body, &[4., 2., -1.5, 2., 9., 0., -2147483648.]);
}

#[test]
fn matrices_are_indexed_by_row() {
    let body = "float2x3 m = {1, 2, 3, 4, 5, 6}; o[0] = m[1].x; o[1] = m._13; m._m00_m11 = float2(7, 8); o[2] = ((float2x2)m)[1][1];
        float2x1 column = (float2x1)m; o[3] = column[1][0]; o[4] = (m > 4 ? m : -m)._21; o[5] = all(m) + any(m == 6);";
    gives("", body, &[4., 3., 8., 4., -4., 2.]);
}

#[test]
fn mul_takes_every_shape() {
    let body = "float2x3 m = {1, 2, 3, 4, 5, 6}; int2x2 i = {1, 2, 3, 4};
        o[0] = mul(m, float3(1, 0, 2)).y; o[1] = mul(float2(1, 2), m).z; o[2] = mul(i, m)._23; o[3] = mul(i, i)._21;
        o[4] = mul(float2x1(1, 2), float1x3(3, 4, 5))._23; o[5] = mul(int2(1, 2), int2(3, 4)); o[6] = mul(float1x2(1, 2), m)._12;";
    gives("", body, &[16., 15., 33., 15., 10., 11., 12.]);
}

#[test]
fn lists_and_casts_flatten() {
    let globals = "struct S { int a; float2 b; }; typedef float Three[3];";
    let body = "S s[] = {1.5, 2, float2(3, 4), {5, 6}}; o[0] = s[0].a; o[1] = s[1].a; o[2] = ((Three)s[1])[2]; o[3] = ((S)7).b.y; o[4] = s.Length;";
    gives(globals, body, &[1., 4., 6., 7., 2.]);
}

#[test]
fn statics_start_in_order_and_keep_their_values() {
    let globals = "static float zero[2]; static float a = 2; static float b = a * 3 + zero[1];
        float next(float first) { static float n = first; return n++; }";
    gives(globals, "o[0] = b; o[1] = next(5); o[2] = next(50);", &[6., 5., 6.]);
}

#[test]
fn overloads_defaults_and_outputs() {
    let globals = "float f(half x) { return 1; } float f(float x) { return 2; } float f(float2 x) { return 3; }
        float g(float a, float b = 2 * 2); float g(float a, float b) { return a + b; } void h(inout int x) { x *= 2; }";
    gives(
        globals,
        "half x = 0; o[0] = f(x); o[1] = f(1); o[2] = f(int2(1, 2)); o[3] = g(1); o[4] = 2.75; h(o[4]);",
        &[1., 2., 3., 5., 4.],
    );
}

#[test]
fn a_loop_variable_outlives_its_loop() {
    gives("", "for (int i = 0; i < 2; i++) {} for (int i = 0; i < 3; i++) {} o[0] = i;", &[3.]);
}

#[test]
fn intrinsics_that_differ_from_glsl() {
    let body = "o[0] = fmod(-5, 3); o[1] = sign(-0.5); o[2] = ldexp(3, 2); o[3] = f16tof32(f32tof16(float2(1, 1.5))).y; o[4] = firstbithigh(8u);
        o[5] = lit(0.5, 2, 3).z; o[6] = saturate(float2x2(0, 0, 0.25, 3))._21; o[7] = asfloat(0x40000000); sincos(0, o[8], o[9]);";
    gives("", body, &[-2., -1., 12., 1.5, 3., 8., 0.25, 2., 0., 1.]);
}

#[test]
fn raw_buffers_are_addressed_by_byte() {
    let text = "RWByteAddressBuffer b; void put(RWByteAddressBuffer to, uint at, uint x) { to.Store(at, x); }
        [numthreads(1, 1, 1)] void main() { b.Store2(8, b.Load2(0).yx); uint old, size; b.InterlockedAdd(0, 10, old); b.GetDimensions(size);
        put(b, 16, old + size); b.Store(20, b.Load<float>(24) * 2); }";
    assert_eq!(
        words(&hlsl(Stage::Compute), text, &[1, 2, 0, 0, 0, 0, 1f32.to_bits()], 6),
        [11, 2, 2, 1, 257, 2f32.to_bits()]
    );
}

#[test]
fn a_buffer_holds_matrices_by_column_unless_told() {
    let text = "struct S { int2x2 a; row_major int2x2 b; }; RWStructuredBuffer<S> s;
        [numthreads(1, 1, 1)] void main() { S one = {1, 2, 3, 4, 5, 6, 7, 8}; s[0] = one; }";
    assert_eq!(words(&hlsl(Stage::Compute), text, &[], 8), [1, 3, 2, 4, 5, 6, 7, 8]);
}

#[test]
fn texels_are_assigned_like_variables() {
    let text = "RWTexture2D<uint> t; [numthreads(1, 1, 1)] void main() { t[int2(1, 2)] = 3; t[int2(1, 2)] += 4; InterlockedAdd(t[int2(1, 2)], 5); }";
    let outcome =
        run(&*compile(&hlsl(Stage::Compute), text), &Inputs { seed: Some(1), ..Inputs::default() })
            .unwrap();
    assert_eq!(
        outcome.texels.iter().map(|(at, texel)| (&at[1..], texel.1[0].bits())).collect::<Vec<_>>(),
        [(&[1, 2][..], Some(12))]
    );
}

#[test]
fn only_code_that_runs_must_suit_the_stage() {
    let text =
        "Texture2D t; SamplerState s; float4 pixel() { clip(1); return ddx(t.Sample(s, 0)); }
        float4 main() : SV_Position { return 0; } float4 other() : SV_Position { return pixel(); }";
    assert_eq!(attempt(&hlsl(Stage::Vertex), text).1, [""; 0]);
    assert_eq!(
        attempt(&Options { entry: "other".into(), ..hlsl(Stage::Vertex) }, text).1,
        [
            "1:47: error: a vertex shader cannot use `clip`",
            "1:69: error: a vertex shader cannot use `Sample`",
            "1:63: error: a vertex shader cannot use `ddx`",
        ]
    );
}

#[test]
fn a_load_takes_a_constant_offset() {
    let text =
        "Texture2D t; float4 main() : SV_Target { return t.Load(int3(1, 2, 0), int2(3, -4)); }";
    let module = compile(&hlsl(Stage::Fragment), text);
    let offset = forms::<Fetch>(&module).remove(0).offset.unwrap();
    let lanes = &module.made_by::<Construct>(offset).unwrap().parts;
    assert_eq!(
        [lanes[0], lanes[1]].map(|lane| module.literal(lane)),
        [Some(3.into()), Some((-4).into())]
    );
}
