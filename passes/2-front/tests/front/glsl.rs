//! What GLSL programs compute.

use crate::*;

#[track_caller]
fn gives(globals: &str, body: &str, expected: &[f32]) {
    assert_floats(&glsl(Stage::Compute), globals, body, expected);
}

#[test]
fn operands_are_read_from_left_to_right() {
    let globals = "float pair(float a, float b) { return a * 10 + b; }";
    gives(
        globals,
        "float x = 1; o[0] = x + (x = 5); o[1] = pair(x, x = 2); o[2] = max(x, x = 1); int i = 3; o[i++] = i;",
        &[6., 52., 2., 4.],
    );
}

#[test]
fn logic_and_choice_skip_a_side() {
    let globals = "int calls = 0; bool yes() { calls++; return true; } void two() { calls += 2; }";
    gives(
        globals,
        "bool b = yes() || yes(); b = !b && yes(); o[0] = b ? calls++ : 0.5; b ? two() : two(); o[1] = calls;",
        &[0.5, 3.],
    );
}

#[test]
fn constructors_fill_truncate_and_pad() {
    let body = "mat3 m = mat3(mat2(1, vec2(2, 3), 4)); o[0] = m[1][0]; o[1] = m[2][2]; o[2] = mat2(7)[0][1];
        o[3] = ivec2(vec3(1.9, -2.9, 5)).y; o[4] = vec3(true, mat2(8)).y; o[5] = float(m);";
    gives("", body, &[3., 1., 0., -2., 8., 1.]);
}

#[test]
fn products_follow_linear_algebra() {
    let body = "mat3x2 m = mat3x2(1, 2, 3, 4, 5, 6); vec2 v = m * vec3(1, 0, 2); vec3 w = ivec2(1, 2) * m; v *= mat2(0, 1, 1, 0);
        o[0] = v.x; o[1] = w.z; o[2] = (2 * m - 1)[1][1]; o[3] = (m * transpose(m))[0][1]; o[4] = outerProduct(v, w)[2][1];";
    gives("", body, &[14., 17., 7., 44., 187.]);
}

#[test]
fn constants_size_arrays_and_label_cases() {
    let globals = "struct S { int n; vec2 v; }; const S s[] = {{1, {2, 3}}, S(4, vec2(5, 6))};
        const int N = int(max(s[1].v.y, 2)) + s.length();";
    let body = "float a[N]; o[0] = a.length(); int i = 1; o[1] = s[i].v.x; switch (i + 7) { case N: o[2] = 1; default: o[2] += 2; }";
    gives(globals, body, &[8., 5., 3.]);
}

#[test]
fn a_constant_table_lives_in_one_variable() {
    let text = "const int t[] = {4, 5, 6}; buffer B { int i; }; void main() { i = t[i] + t[i + 1] + t[2]; }";
    let module = compile(&glsl(Stage::Compute), text);
    assert_eq!(
        module
            .globals()
            .iter()
            .filter(|&&var| module.variable_as::<Private>(var).is_some())
            .count(),
        1
    );
    assert_eq!(words(&glsl(Stage::Compute), text, &[1], 1), [17]);
}

#[test]
fn overloads_prefer_exact_matches_and_outputs_convert() {
    let globals = "float f(int a) { return 1; } float f(float a) { return 2; } void g(out int a, inout float b) { a = 3; b *= 2; }
        float abs(bool b) { return 9; }";
    gives(
        globals,
        "o[0] = f(1); o[1] = f(1u); o[3] = 4; g(o[2], o[3]); o[4] = abs(true) + abs(-1);",
        &[1., 2., 3., 8., 10.],
    );
}

#[test]
fn built_ins_with_outputs() {
    let body = "o[0] = modf(-2.25, o[1]); int e; o[2] = frexp(12.0, e); o[3] = e; uint c, high, low;
        o[4] = uaddCarry(~0u, 3u, c); o[5] = c; umulExtended(1u << 31, 6u, high, low); o[6] = high; o[7] = mix(vec2(1), vec2(2), bvec2(false, true)).y;";
    gives("", body, &[-0.25, -2., 0.75, 4., 2., 1., 3., 2.]);
}

#[test]
fn loops_run_their_steps_and_conditions() {
    let body = "for (int i = 0; bool go = i < 5; i++) { if (i == 1) continue; if (i == 3) break; o[0] += 1; }
        do { o[1]++; continue; } while (o[1] < 3); while (true) { if (++o[2] > 1) break; }";
    gives("", body, &[2., 3., 2.]);
}

#[test]
fn specialisation_constants_stay_symbolic() {
    let globals =
        "layout(constant_id = 3) const int N = 2; const int M = N * 3; const float HALF = M / 2.0;
        layout(local_size_x_id = 4) in; shared float a[M + gl_WorkGroupSize.x];";
    gives(globals, "o[0] = a.length(); o[1] = HALF;", &[7., 3.]);
    let module = compile(&glsl(Stage::Compute), &format!("{globals} void main() {{}}"));
    assert!(matches!(
        module.array(global::<Shared>(&module, "a").ty),
        Some((_, Length::Specialized(_)))
    ));
    assert!(matches!(
        module.header.modes[..],
        [Mode::LocalSize(Length::Specialized(_), Length::Fixed(1), _)]
    ));
}

#[test]
fn atomics_know_their_sign_and_buffers_hold_bools() {
    let text = "buffer B { int s; uint u; bool b; uint rest[]; }; layout(local_size_x = 4) in;
        void main() { atomicMin(s, -1); atomicMin(u, ~0u); atomicAdd(rest[0], 2u); atomicCompSwap(rest[1], 0u, rest.length()); if (gl_LocalInvocationIndex == 0) b = b == true; }";
    assert_eq!(words(&glsl(Stage::Compute), text, &[5, 5, 7], 5), [!0, 5, 1, 8, 61]);
}

#[test]
fn a_lookup_unpacks_its_coordinate() {
    let text = "uniform sampler2DShadow s; out float c; void main() { c = textureProjOffset(s, vec4(1, 2, 3, 4), -ivec2(1, 2)); }";
    for (stage, has_lod) in [(Stage::Fragment, false), (Stage::Vertex, true)] {
        let module = compile(&glsl(stage), text);
        let sample = forms::<Sample>(&module).remove(0);
        assert_eq!(module.made_by::<Swizzle>(sample.coordinate).unwrap().lanes[..], [0, 1, 3]);
        assert_eq!(module.literal(sample.compare.unwrap()), Some(3.0.into()));
        assert_eq!(
            module.literal(module.made_by::<Construct>(sample.offset.unwrap()).unwrap().parts[1]),
            Some((-2).into())
        );
        assert_eq!((sample.projective, sample.lod.is_some()), (true, has_lod));
    }
}

#[test]
fn an_image_takes_its_format_through_calls() {
    let text = "layout(r32ui) uniform uimage2D counts; void bump(uimage2D i) { imageAtomicAdd(i, ivec2(0), 1u); }
        void twice(uimage2D i) { bump(i); bump(i); } void main() { twice(counts); }";
    assert_eq!(forms::<TexelAtomic>(&compile(&glsl(Stage::Compute), text)).len(), 1);
}
