//! What each version of GLSL has, and what brings it to the others.

use crate::*;
use Stage::*;

/// The errors of `text`, as one file of a stage, under `#version` and any extensions: `"150 ARB_x"`.
fn errors(stage: Stage, version: &str, text: &str) -> Vec<String> {
    let (extensions, version): (Vec<_>, Vec<_>) =
        version.split(' ').partition(|word| word.contains('_'));
    let extensions: String =
        extensions.iter().map(|name| format!("#extension GL_{name} : require\n")).collect();
    let (mut sources, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
    let file = sources.add("s", format!("#version {}\n{extensions}{text}", version.join(" ")));
    nanoshade_front::check(
        file,
        &glsl(stage),
        &mut MemoryIncludes::default(),
        &mut sources,
        &mut diagnostics,
    );
    diagnostics.iter().map(|one| one.message.clone()).collect()
}

/// A stage, some text, the versions that take it, one that does not, and part of the error there.
#[rustfmt::skip]
const RULES: &[(Stage, &str, &[&str], &str, &str)] = &[
    (Vertex, "float f = 1;", &["120"], "110", "cannot convert `int`"),
    (Vertex, "uint u = 1;", &["400", "150 ARB_gpu_shader5"], "330", "cannot convert `int`"),
    (Vertex, "float f() { return 1; }", &["420", "130 ARB_shading_language_420pack"], "410", "conversions in `return`"),
    (Vertex, "void f(float a, int b); void f(float a, float b); void g() { f(1, 1); }", &["400"], "330", "ambiguous"),
    (Vertex, "float f = 1.0f;", &["120", "300 es"], "100", "the suffix `f`"),
    (Vertex, "int uint, mat2x3, case;", &["110"], "130", "reserved"),
    (Vertex, "float f = intBitsToFloat(1);", &["330", "120 ARB_shader_bit_encoding"], "150", "intBitsToFloat"),
    (Vertex, "int packed;", &["140"], "130", "reserved"),
    (Vertex, "int image2D;", &["120"], "130", "reserved"),
    (Vertex, "mat2 m = mat2(mat3(1.0));", &["120", "100"], "110", "made from matrices"),
    (Vertex, "void f(int i) { switch (i) { default: break; } }", &["130"], "120", "`switch`"),
    (Vertex, "void f(float x) { x.xx; }", &["420"], "410", "swizzles of scalars"),
    (Vertex, "vec2 v = {1.0, 2.0};", &["420"], "310 es", "in braces"),
    (Vertex, "const float f = (1.0, 2.0);", &["120", "100"], "300 es", "must be a constant"),
    (Vertex, "float a[(1, 2)];", &["110"], "120", "must be a constant"),
    (Vertex, "void f(float x) { const float y = x; }", &["420"], "330", "must be a constant"),
    (Vertex, "void f(float a[2], float b[2]) { a = b; }", &["120"], "100", "whole"),
    (Vertex, "void f(out float a[2]) {}", &["100"], "110", "written whole"),
    (Vertex, "float a[]; void f() { a[3] = 1.0; }", &["110"], "300 es", "no length"),
    (Vertex, "float a[]; int f() { return a.length(); }", &["430"], "420", "no declared length"),
    (Vertex, "float a[2][3];", &["430", "120 ARB_arrays_of_arrays"], "420", "arrays of arrays"),
    (Vertex, "uniform sampler2D s[2]; vec4 f(int i) { return texture2D(s[i], vec2(0.0)); }", &["120", "400"], "330", "computed indices"),
    (Vertex, "uniform B { vec4 v; } b[2]; vec4 f(int i) { return b[i].v; }", &["400"], "300 es", "computed indices"),
    (Vertex, "uniform float u = 1.0;", &["120"], "300 es", "initialisers of uniforms"),
    (Vertex, "struct A { struct B { int i; } b; }; B b;", &["110"], "120", "inside a struct"),
    (Vertex, "void f() { float g(); g(); } float g() { return 1.0; }", &["110"], "120", "inside a function"),
    (Vertex, "void f(); void f();", &["110", "300 es"], "100", "repeated declarations"),
    (Vertex, "int sin(int x) { return x; }", &["100", "460"], "300 es", "overloads of built-in"),
    (Vertex, "float sin(float x) { return x; }", &["110"], "100", "cannot be declared again"),
    (Vertex, "attribute vec4 a; varying vec4 v;", &["100", "330"], "300 es", "`attribute`"),
    (Vertex, "in vec4 a;", &["130", "120 ARB_explicit_attrib_location"], "120", "`in` and `out`"),
    (Vertex, "varying int i;", &["130"], "120", "of integers"),
    (Vertex, "out int i;", &["130"], "300 es", "must be `flat`"),
    (Vertex, "struct S { vec4 v; }; out S s;", &["150", "300 es"], "140", "structs"),
    (Vertex, "in vec4 a[2];", &["150"], "300 es", "arrays"),
    (Vertex, "out flat int i;", &["420"], "410", "in this order"),
    (Vertex, "layout(location = 0) layout(location = 1) in vec4 a;", &["420"], "330", "more than one `layout`"),
    (Vertex, "layout(location = 1 + 1) in vec4 a;", &["440"], "430", "not literals"),
    (Vertex, "layout(location = 0) out vec4 v;", &["410", "150 ARB_separate_shader_objects"], "330", "between stages"),
    (Vertex, "layout(binding = 0) uniform sampler2D s;", &["420", "310 es"], "410", "`binding`"),
    (Vertex, "uniform B { vec4 v; } b;", &["150"], "140", "instances"),
    (Vertex, "layout(std430) uniform B { vec4 v; };", &["450 EXT_scalar_block_layout"], "450", "`std430` on `uniform`"),
    (Vertex, "highp float f;", &["130", "100"], "120", "`highp`"),
    (Vertex, "uniform sampler3D s;", &["110"], "300 es", "needs a precision"),
    (Vertex, "double d = 1.0lf;", &["400", "150 ARB_gpu_shader_fp64"], "330", "`double`"),
    (Vertex, "vec4 f() { return gl_Vertex * gl_ModelViewMatrix; }", &["130", "450 compatibility", "150 ARB_compatibility"], "150", "`compatibility` profile"),
    (Vertex, "int i = gl_MaxLights;", &["120"], "140", "`gl_MaxLights`"),
    (Vertex, "int f() { return gl_InstanceID; }", &["140", "300 es", "120 ARB_draw_instanced"], "130", "`gl_InstanceID`"),
    (Vertex, "float f = round(0.5);", &["130"], "120", "`round`"),
    (Vertex, "int i = abs(-1);", &["130", "110"], "120", "cannot convert `float`"),
    (Vertex, "int i = mix(1, 2, true);", &["450", "330 EXT_shader_integer_mix"], "440", "cannot convert `float`"),
    (Vertex, "int f() { return subgroupAdd(1); }", &["450 KHR_shader_subgroup_arithmetic"], "450 KHR_shader_subgroup_vote", "`GL_KHR_shader_subgroup_arithmetic`"),
    (Fragment, "void f() { gl_FragColor = vec4(1.0); }", &["100", "410", "460 compatibility"], "420", "`gl_FragColor`"),
    (Fragment, "float f;", &["110"], "100", "needs a precision"),
    (Fragment, "void f() { precision lowp float; float x; } lowp float y; int i;", &["100"], "110", "`lowp`"),
    (Fragment, "uniform sampler2D s; void f() { texture2DLod(s, vec2(0.0), 0.0); }", &["110 ARB_shader_texture_lod"], "110", "`texture2DLod`"),
    (Fragment, "void f() { dFdx(1.0); }", &["100 OES_standard_derivatives"], "100", "`GL_OES_standard_derivatives`"),
    (Fragment, "invariant in highp vec4 v;", &["130"], "300 es", "`invariant` inputs"),
    (Fragment, "in vec4 v; void f() { interpolateAtCentroid(v.xy); }", &["440"], "430", "swizzles of the input"),
    (Fragment, "layout(pixel_center_integer) in vec4 gl_FragCoord;", &["150"], "140", "`gl_FragCoord`"),
    (Fragment, "uniform samplerCubeShadow s; void f() { textureLod(s, vec4(0), 0); }", &["450 EXT_texture_shadow_lod"], "450", "shadow sampler"),
    (Fragment, "uniform image2D i;", &["450 EXT_shader_image_load_formatted"], "450", "no format"),
    (Geometry, "layout(invocations = 2) in;", &["400"], "150", "`invocations`"),
    (Geometry, "layout(points, points) in;", &["420"], "150", "repeated layout"),
    (TessControl, "layout(vertices = 3) out;", &["400", "320 es", "150 ARB_tessellation_shader"], "330", "`vertices`"),
    (Compute, "layout(local_size_x = 2) in;", &["430", "310 es"], "420", "`local_size_x`"),
];

#[test]
fn each_rule_holds_from_its_version_or_extension_on() {
    let mut wrong = Vec::new();
    for &(stage, text, having, lacking, part) in RULES {
        let refused = having.iter().map(|version| (version, errors(stage, version, text)));
        wrong.extend(
            refused
                .filter(|(_, errors)| !errors.is_empty())
                .map(|(version, errors)| format!("{version}: {text}: {errors:?}")),
        );
        let errors = errors(stage, lacking, text);
        if !errors.first().is_some_and(|first| first.contains(part)) {
            wrong.push(format!("{lacking}: {text}: {errors:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// What no version allows: a stage, a version, some text and part of its error.
#[rustfmt::skip]
const FAULTS: &[(Stage, &str, &str, &str)] = &[
    (Vertex, "120", "float a[]; void f() { a[3] = 1.0; } float a[3];", "the index 3 is out of range"),
    (Vertex, "120", "float a[]; int a[3];", "an array of another type"),
    (Vertex, "120", "float a[2]; float a[2];", "already declared"),
    (Vertex, "120", "void f() { gl_TexCoord[8] = vec4(0); }", "the limit is 8"),
    (Vertex, "120", "varying vec4 v; void f() { v = vec4(0); } invariant v;", "after it is used"),
    (Vertex, "130", "flat varying float f;", "declared with `varying`"),
    (Vertex, "150", "uniform B { sampler2D s; };", "a block cannot hold"),
    (Vertex, "150", "uniform B { vec4 v; } b[];", "needs a length"),
    (Vertex, "420", "uniform atomic_uint c;", "needs a `binding`"),
    (Vertex, "420", "layout(binding = 0) uniform atomic_uint a[2]; layout(binding = 0, offset = 4) uniform atomic_uint b;", "overlaps `a`"),
    (Vertex, "420", "struct S { atomic_uint c; };", "cannot hold an `atomic_uint`"),
    (Vertex, "120", "struct S { sampler2D t; }; uniform S a, b; bool f() { return a == b; }", "cannot be applied"),
    (Vertex, "440", "layout(location = 0, component = 1) out double d;", "from component 1"),
    (Vertex, "440", "layout(location = 0) out dvec3 d; layout(location = 1) out double e;", "already taken"),
    (Vertex, "100 ARB_gpu_shader5", "", "it is for desktop GLSL"),
    (Vertex, "100", "void f();\n#extension GL_OES_texture_3D : enable", "before all declarations"),
    (Vertex, "100", "highp int f(); lowp int f() { return 1; }", "other precisions"),
    (Fragment, "130", "out vec4 c; void f() { c = gl_FragColor = vec4(0); }", "an output of its own"),
    (Fragment, "130", "void f() { gl_FragData[0] = gl_FragColor = vec4(0); }", "both `gl_FragColor` and `gl_FragData`"),
    (Fragment, "400", "in double d;", "must be `flat`"),
    (Geometry, "150", "in vec4 a[2], b[3];", "must have 2 elements"),
    (Geometry, "150", "in vec4 a[]; int n = a.length(); layout(lines) in;", "until a layout"),
    (Geometry, "400", "layout(stream = 1) out B { layout(stream = 2) vec4 v; };", "the stream of its block"),
    (TessControl, "400", "out vec4 v[]; void f() { v[0] = vec4(0); }", "`gl_InvocationID`"),
];

#[test]
fn faults_are_refused_with_their_reasons() {
    for &(stage, version, text, part) in FAULTS {
        let errors = errors(stage, version, text);
        assert!(errors.first().is_some_and(|first| first.contains(part)), "{text}: {errors:?}");
    }
}
