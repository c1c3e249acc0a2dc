//! What a container of DXBC declares: signatures, resources, features and the tessellator's state.

mod support;

use support::Folder;
use support::container::*;

fn hull(attributes: &str, factors: &str) -> String {
    format!(
        "struct P {{ float4 p : P; }};
        struct K {{ float e[4] : SV_TessFactor; float i[2] : SV_InsideTessFactor; float h : H; uint n : N; float2 a[2] : A; }};
        void f(out K k) {{ k = (K)1; float e[4] = {{ {factors} }}; k.e = e; k.i[1] = 33; }}
        [domain(\"quad\")] [outputtopology(\"triangle_cw\")] [outputcontrolpoints(3)] [patchconstantfunc(\"f\")] {attributes}
        P main(InputPatch<P, 5> unused) {{ return (P)0; }}
        [domain(\"quad\")] float4 domain(K k, const OutputPatch<P, 3> unused) : SV_Position {{ return k.h; }}"
    )
}

#[test]
fn every_stage_packs_a_struct_as_fxc_does() {
    let source = "struct Inner { float first : First; };
        struct V {
            float4 p : SV_Position; float3 n : Normal; float2 uv : UV; float emptiest : E;
            float2 a[2] : A; float3x2 m : M; Inner inner;
            float2 c1 : SV_ClipDistance1; float3 c0 : SV_ClipDistance0; float u : SV_CullDistance;
            uint layer : SV_RenderTargetArrayIndex; uint after : After;
        };
        V vs() { return (V)1; }
        [maxvertexcount(1)] void gs(point V v[1], inout PointStream<V> s) { s.Append(v[0]); }
        float4 ps(V v) : SV_Target { return v.u; }";
    let expected = "SV_Position0:0.xyzw#1 Normal0:1.xyz UV0:2.xy E0:2.z A0:3.xy A1:4.xy M0:5.xyz M1:6.xyz First0:7.x \
        SV_ClipDistance1:8.xy#2 SV_CullDistance0:8.z#3 SV_ClipDistance0:9.xyz#2 SV_RenderTargetArrayIndex0:10.x#4 After0:11.x";
    for (target, tag) in [
        ("vs_5_0 /Evs", "OSGN"),
        ("gs_4_0 /Egs", "ISGN"),
        ("gs_4_0 /Egs", "OSGN"),
        ("ps_4_0 /Eps", "ISGN"),
    ] {
        assert_eq!(fxc(target, source).signature(tag), expected, "{target} {tag}");
    }
}

#[test]
fn a_stream_carries_a_matrix_by_its_columns() {
    let source = "struct V { float2x2 m : M; };
        [maxvertexcount(1)] void main(point float4 p[1] : P, inout PointStream<V> s) { V v = { 1, 2, 3, 4 }; s.Append(v); }";
    fxc("gs_4_0", source)
        .lists(&["mov o0.xy, l(1.000000, 3.000000,", "mov o1.xy, l(2.000000, 4.000000,"]);
}

#[test]
fn the_primitive_id_is_where_both_stages_expect_it() {
    let source = "struct V { float4 p : SV_Position; uint id : SV_PrimitiveID; uint kind : KIND; };
        [maxvertexcount(1)] void gs(point float4 p[1] : P, uint id : SV_PrimitiveID, inout PointStream<V> s) { V v = { p[0], id, 3 }; s.Append(v); }
        float4 ps(V v, bool front : SV_IsFrontFace, out int mask : sv_coverage) : SV_TARGET { mask = 1; return v.id; }";
    let (gs, ps) = (fxc("gs_5_0 /Egs", source), fxc("ps_5_0 /Eps", source));
    assert_eq!(gs.signature("ISGN"), "P0:0.xyzw SV_PrimitiveID0:-1.x#7");
    assert_eq!(gs.signature("OSG5"), "SV_Position0:0.xyzw#1 SV_PrimitiveID0:1.x#7 KIND0:2.x");
    assert_eq!(ps.signature("ISGN"), gs.signature("OSG5") + " SV_IsFrontFace0:3.x#9");
    gs.lists(&["dcl_output_sgv o1.x, primitive_id"]);
    ps.lists(&["SV_TARGET 0 xyzw 0 TARGET float", "sv_coverage 0 x N/A NONE uint"]);
}

#[test]
fn a_pixel_shaders_position_keeps_its_old_name_and_its_interpolation() {
    let old = fxc("ps_4_0 /Gec", "float4 main(float4 p : POSITION) : COLOR { return p; }");
    assert_eq!(old.signature("ISGN"), "SV_Position0:0.xyzw#1");
    fxc("ps_4_1", "float4 main(sample float4 p : SV_Position) : SV_Target { return p; }")
        .lists(&["linear noperspective sample v0"]);
    fxc("ps_5_0", "float main(float4 p : SV_Position) : SV_DepthLessEqual { return p.z; }")
        .lists(&["linear noperspective centroid v0", "oDepthLE"]);
}

#[test]
fn glsls_built_ins_link_whatever_locations_a_stage_declares() {
    let vertex = glsl("vs_4_0", "layout(location = 0) out vec2 a; layout(location = 5) out vec4 b; out float gl_ClipDistance[5];
        void main() { gl_Position = b = vec4(1); a = vec2(1); gl_ClipDistance[4] = 1; }");
    let pixel = glsl("ps_4_0", "layout(location = 0) flat in int a[3]; layout(location = 0) out vec4 c; in float gl_ClipDistance[5];
        void main() { c = vec4(a[a[0]], gl_FrontFacing, gl_Layer, gl_ClipDistance[a[1]]); }");
    let distances = "SV_ClipDistance0:13.xyzw#2 SV_ClipDistance1:14.x#2";
    assert!(vertex.signature("OSGN").ends_with(distances));
    assert_eq!(
        pixel.signature("ISGN"),
        format!(
            "TEXCOORD0:1.x TEXCOORD1:2.x TEXCOORD2:3.x SV_IsFrontFace0:4.x#9 {distances} SV_RenderTargetArrayIndex0:15.x#4"
        )
    );
    let ranges = pixel.instructions(91);
    assert_eq!(Vec::from_iter(ranges.iter().map(|range| &range[2..])), [[1, 3]]);
}

#[test]
fn indexed_arrays_that_share_registers_are_one_range() {
    let pixel = glsl("ps_4_0", "layout(location = 0) flat in int a[3]; layout(location = 1, component = 1) flat in int b[3];
        layout(location = 0) out vec4 c; void main() { c = vec4(a[b[0]] + b[a[0]]); }");
    assert_eq!(Vec::from_iter(pixel.instructions(91).iter().map(|range| &range[2..])), [[1, 4]]);
}

#[test]
fn patch_constants_go_beside_the_factors() {
    let source = hull("[partitioning(\"integer\")]", "1, 2, 3, 4");
    let (hull, domain) = (fxc("hs_5_0", &source), fxc("ds_5_0 /Edomain", &source));
    assert_eq!(
        hull.signature("PCSG"),
        "SV_TessFactor0:0.x#11 H0:0.y SV_TessFactor1:1.x#11 N0:1.y SV_TessFactor2:2.x#11 SV_TessFactor3:3.x#11 \
        SV_InsideTessFactor0:4.x#12 SV_InsideTessFactor1:5.x#12 A0:6.xy A1:7.xy"
    );
    assert_eq!(hull.signature("PCSG"), domain.signature("PCSG"));
    assert_eq!(hull.signature("OSGN"), domain.signature("ISGN"));
    hull.lists(&["dcl_input_control_point_count 5 dcl_output_control_point_count 3"]);
    domain.lists(&["dcl_input_control_point_count 3", "vpc0.yyyy"]);
}

#[test]
fn factors_are_rounded_and_then_clamped_on_every_target() {
    let source = hull("[partitioning(\"pow2\")] [maxtessfactor(23.5)]", "-3, 4.5, 16, 17");
    let dxbc = fxc("hs_5_0", &source);
    assert_eq!(dxbc.instructions(152)[0][1], 23.5f32.to_bits());
    dxbc.lists(&[
        "partitioning_pow2",
        "o0.x, l(-3.000000)",
        "o1.x, l(8.000000)",
        "o2.x, l(16.000000)",
        "o3.x, l(23.500000)",
        "o5.x, l(23.500000)",
    ]);

    let folder = Folder::with(&[("a.hlsl", &source), ("b.hlsl", &source.replace("23.5", "65"))]);
    folder.ok("compile a.hlsl --stage tesc -O -o a.spv");
    let spirv = folder.read("a.spv");
    let has = |float: f32| spirv.as_chunks().0.contains(&float.to_le_bytes());
    assert_eq!(
        [-3.0, 8.0, 16.0, 23.5, 4.5, 17.0, 33.0].map(has),
        [true, true, true, true, false, false, false]
    );
    folder.fails("compile b.hlsl --stage tesc", "`maxtessfactor` takes a constant from 1 to 64");
}

#[test]
fn a_geometry_shader_declares_its_patch() {
    let source = "struct V { float4 p : SV_Position; };
        [maxvertexcount(1)] void main(InputPatch<V, 3> v, inout PointStream<V> s) { s.Append(v[2]); }";
    assert_eq!(fxc("gs_5_0", source).instructions(93)[0][0] >> 11 & 63, 10);
}

#[test]
fn a_texture_declares_its_range_lanes_samples_and_register() {
    let source = "typedef snorm float2 Pair; struct Group { Texture2D plain; Texture3D<unorm float3> held; };
        Group g; Buffer<Pair> b : register(t7); Texture2DMS<float, 4> ms;
        RWTexture1DArray<vector<unorm float, 4> > u[2]; ConsumeStructuredBuffer<float> queue;
        float4 first(Texture3D<float3> t) { return t.Load(0).x; }
        float4 main() : SV_Target { u[1][uint2(0, 0)] = 1; return first(g.held) + g.plain.Load(0) + b[0].x + ms.Load(0, 1) + queue.Consume(); }";
    let shader = fxc("ps_5_0", source);
    assert_eq!(
        ["g.plain", "g.held", "b", "ms", "u", "queue"].map(|name| shader.binding(name)),
        [
            [2, 5, 4, !0, 12],
            [2, 1, 8, !0, 8],
            [2, 2, 1, !0, 5],
            [2, 5, 6, 4, 0],
            [4, 1, 3, !0, 12],
            [10, 6, 1, 4, 0]
        ]
    );
    let declared = |words: &Vec<u32>| (words[0] >> 16 & 127, words[3]);
    assert_eq!(
        Vec::from_iter(shader.instructions(88).iter().map(declared)),
        [(0, 0x5555), (0, 0x1111), (4, 0x5555), (0, 0x2222)]
    );
    assert_eq!(shader.instructions(156)[0][3], 0x1111);
    let old = fxc(
        "ps_4_0",
        "Texture2D<float> t : register(t3); float main() : SV_Target { return t.Load(0); }",
    );
    assert_eq!(old.binding("t"), [2, 5, 4, !0, 1]);
}

#[test]
fn a_tbuffer_is_a_typed_buffer_of_vectors() {
    let source = "tbuffer T : register(t2) { float4 rows[4]; float2 skipped; float2 pair; };
        float4 main(uint i : I) : SV_Position { return rows[i] * pair.y; }";
    let shader = fxc("vs_4_0", source);
    assert_eq!((shader.binding("T"), shader.features()), ([1, 0, 0, 0, 1], 0));
    assert_eq!(shader.instructions(88)[0][2..], [2, 0x6666]);
    assert_eq!((shader.instructions(45).len(), shader.instructions(165).len()), (2, 0));
    shader.lists(&["tbuffer T", "l(4, 0, 0, 0), t2"]);
    Folder::with(&[("a.hlsl", source)]).ok("check a.hlsl --target vs_4_0");
}

#[test]
fn optional_features_are_declared_just_where_they_are_needed() {
    let compute = |declaration: &str, code: &str| {
        format!("{declaration}; [numthreads(1, 1, 1)] void main() {{ {code}; }}")
    };
    for (target, source, flags) in [
        ("cs_4_0", compute("RWByteAddressBuffer b", "b.Store(0, 1)"), 0),
        (
            "ps_4_0",
            "ByteAddressBuffer b; uint main() : SV_Target { return b.Load(0); }".into(),
            0x2,
        ),
        ("cs_5_0", compute("RWByteAddressBuffer b", "b.Store(0, 1)"), 0),
        ("cs_5_0", compute("RWByteAddressBuffer b : register(u8)", "b.Store(0, 1)"), 0x8),
        ("cs_5_0", compute("RWBuffer<float> b", "b[0] = b[1]"), 0),
        ("cs_5_0", compute("RWBuffer<float2> b", "b[0] = 1"), 0),
        ("cs_5_0", compute("RWBuffer<float2> b", "b[0] = b[1]"), 0x800),
        ("cs_5_0", compute("RWBuffer<unorm float> b", "b[0] = b[1]"), 0x800),
        (
            "vs_5_0",
            "RWBuffer<uint> b; uint main() : SV_ViewportArrayIndex { b[0] = 1; return 1; }".into(),
            0x2004,
        ),
    ] {
        assert_eq!(fxc(target, &source).features(), flags, "{source}");
    }
    let image = "layout(local_size_x = 1) in; layout(rgba8, binding = 0) uniform image2D i;
        void main() { imageStore(i, ivec2(0), imageLoad(i, ivec2(1))); }";
    assert_eq!(glsl("cs_5_0", image).features(), 0x800);
}

#[test]
fn each_model_refuses_what_a_later_one_brings() {
    let pixel = |before: &str, parameters: &str, value: &str| {
        format!("{before}\nfloat4 main({parameters}) : SV_Target {{ return {value}; }}")
    };
    let geometry = |parameters: &str| {
        format!(
            "struct V {{ float4 p : P; }};\n[maxvertexcount(1)] void main({parameters}, inout PointStream<V> s) {{ s.Append(v[0]); }}"
        )
    };
    for (stage, source, what, first) in [
        (
            "ps",
            "\nfloat main() : SV_DepthGreaterEqual { return 0; }".into(),
            "`SV_DepthGreaterEqual`",
            "5.0",
        ),
        ("ps", pixel("", "uint c : SV_Coverage", "c"), "`SV_Coverage` as an input", "5.0"),
        (
            "ps",
            "\nuint main() : SV_Coverage { return 1; }".into(),
            "`SV_Coverage` as an output",
            "4.1",
        ),
        ("ps", pixel("", "uint i : SV_SampleIndex", "i"), "`SV_SampleIndex`", "4.1"),
        ("ps", pixel("", "sample float c : C", "c"), "at each `sample`", "4.1"),
        ("ps", pixel("\n[earlydepthstencil]", "", "1"), "`earlydepthstencil`", "5.0"),
        (
            "ps",
            pixel("\nTexture2DMS<float> t;", "", "t.Load(0, 0)"),
            "number of samples, which",
            "4.1",
        ),
        (
            "ps",
            pixel("Texture2DMS<float, 2> t;", "uint i : I", "t.Load(0, i)"),
            "not a constant",
            "4.1",
        ),
        (
            "ps",
            pixel("Texture2DArray t; SamplerComparisonState s;", "", "t.SampleCmp(s, 0, 0)"),
            "an array of textures",
            "4.1",
        ),
        (
            "vs",
            "Texture2DMS<float, 2> t;\nfloat main() : A { return t.Load(0, 0); }".into(),
            "outside a pixel shader",
            "4.1",
        ),
        ("gs", geometry("point V v[1], uint i : SV_GSInstanceID"), "`SV_GSInstanceID`", "5.0"),
        ("gs", geometry("InputPatch<V, 3> v"), "an `InputPatch`", "5.0"),
    ] {
        let (folder, last) =
            (Folder::with(&[("a.fx", &source)]), if first == "5.0" { "4_1" } else { "4_0" });
        let said = folder.run(&format!("fxc a.fx /T{stage}_{last}")).said;
        assert!(
            said.starts_with("a.fx:2:")
                && said.contains(&format!("{what} needs shader model {first}")),
            "{said}"
        );
        folder.ok(&format!("fxc a.fx /T{stage}_{}", first.replace('.', "_")));
    }
}

#[test]
fn model_4_shifts_by_one_count_at_a_time() {
    let source = "uint3 main(uint3 v : V, uint3 n : N) : A { return (v << n) >> 2; }";
    for (target, left) in [("vs_4_1", 3), ("vs_5_0", 1)] {
        let shader = fxc(target, source);
        assert_eq!((shader.instructions(41).len(), shader.instructions(85).len()), (left, 1));
    }
}

#[test]
fn an_interface_that_cannot_be_is_refused_at_its_place() {
    for (source, message) in [
        (
            "double4 main() : SV_Position { return 1; }",
            "a.hlsl:1:9: error: the system value `SV_POSITION` cannot be a `double4`",
        ),
        (
            "void main([[vk::index(1)]] out float c : C) { c = 1; }",
            "`vk::index` only applies to a render target",
        ),
    ] {
        let folder = Folder::with(&[("a.hlsl", source)]);
        for flags in ["--stage vert", "--target vs_5_0", "--target vs_3_0"] {
            folder.fails(&format!("compile a.hlsl {flags}"), message);
        }
    }
    let distances = "void main(out float3 a : SV_ClipDistance0, out float3 b : SV_ClipDistance1, out float2 c : SV_CullDistance) { a = b = 1; c = 1; }";
    Folder::with(&[("a.fx", distances)])
        .fails("fxc a.fx /Tvs_4_0", "the distances need 3 registers, and the limit is 2");
}

#[test]
fn a_header_names_its_array_as_fxc_does() {
    let folder = Folder::with(&[("a.fx", "float4 Paint() : SV_Target { return 1; }")]);
    for (target, name) in
        [("ps_2_0", "g_ps20_Paint"), ("ps_3_0", "g_ps30_Paint"), ("ps_4_0", "g_Paint")]
    {
        folder.ok(&format!("fxc a.fx /T{target} /EPaint /Fha.h"));
        assert!(folder.text("a.h").contains(&format!("const BYTE {name}[] =")));
    }
}

#[test]
fn a_constant_array_is_in_the_immediate_constant_buffer() {
    let source = "static const int2 a[3] = { 1, 2, 3, 4, 5, 6 }; static const int b[2] = { 7, 8 };
        int4 main(uint i : I) : P { return int4(a[i], b[i], 0); }";
    let shader = fxc("vs_4_0", source);
    let code = shader.chunk("SHDR").unwrap();
    let words: Vec<_> = (2..24).map(|at| word(code, at)).collect();
    assert_eq!(words, [0x1835, 22, 1, 2, 0, 0, 3, 4, 0, 0, 5, 6, 0, 0, 7, 0, 0, 0, 8, 0, 0, 0]);
    shader.lists(&["icb[r0.x + 0].xy", "icb[r0.x + 3].x"]);
}

#[test]
fn model_4_gives_each_thread_a_share_of_shared_memory() {
    let source = |threads| {
        format!(
            "RWStructuredBuffer<float4> o; groupshared float4 a[{threads}], b[{threads}];
            [numthreads({threads}, 1, 1)] void main(uint i : SV_GroupIndex) {{
                a[i] = o[i]; b[i] = 1; GroupMemoryBarrierWithGroupSync(); o[i] = a[0] + b[1];
            }}"
        )
    };
    let shader = fxc("cs_4_0", &source(512));
    shader
        .lists(&["dcl_tgsm_structured g0, 32, 512", "g0.xyzw, vThreadIDInGroupFlattened.x, l(16)"]);
    Folder::with(&[("a.hlsl", &source(516))]).fails(
        "fxc /Tcs_4_0 a.hlsl",
        "32 bytes of shared memory for each thread, and the limit is 16",
    );
}

#[test]
fn a_phase_that_only_copies_its_points_is_left_out() {
    let has_phase = |result: &str| {
        let source = format!(
            "struct V {{ float4 p : P; }}; struct F {{ float e[2] : SV_TessFactor; }}; F f() {{ return (F)2; }}
            [domain(\"isoline\")] [partitioning(\"integer\")] [outputtopology(\"line\")] [outputcontrolpoints(2)] [patchconstantfunc(\"f\")]
            V main(InputPatch<V, 2> v, uint i : SV_OutputControlPointID) {{ V o = {{ {result} }}; return o; }}"
        );
        !fxc("hs_5_0", &source).instructions(114).is_empty()
    };
    assert_eq!(
        ["v[i].p", "v[i].p.yxzw", "v[1 - i].p", "-v[i].p"].map(has_phase),
        [false, true, true, true]
    );
}

#[test]
fn a_patch_reads_its_rows_in_place() {
    let source = |patch: &str| {
        format!(
            "struct V {{ float4 rows[3] : R; }}; struct F {{ float e[2] : SV_TessFactor; }}; uint2 k;
            F f(InputPatch<V, 2> v) {{ return (F){patch}; }}
            [domain(\"isoline\")] [partitioning(\"integer\")] [outputtopology(\"line\")] [outputcontrolpoints(2)] [patchconstantfunc(\"f\")]
            V main(InputPatch<V, 2> v, uint i : SV_OutputControlPointID) {{ return v[i]; }}"
        )
    };
    let chosen = source("v[k.x & 1].rows[k.y & 1].z");
    let shader = fxc("hs_5_0", &chosen);
    shader.lists(&["dcl_indexrange vicp[2][0].xyzw, 3", "vicp[r0.y + 0][r0.x + 0].z"]);
    support::Folder::with(&[("a.fx", &chosen)]).ok("check a.fx --target hs_5_0");
    // The invocation's own point needs no arithmetic on its index.
    shader.lists(&["mov r0.x, vOutputControlPointID mov o0.xyzw, v[r0.x + 0][0].xyzw mov o1.xyzw, v[r0.x + 0][1].xyzw"]);
}

#[test]
fn the_edges_of_a_quad_that_have_one_factor_are_instances_of_one_phase() {
    let hull = |edges: &str| {
        format!(
            "struct P {{ float4 at : AT; }}; float factor;
            struct F {{ float e[4] : SV_TessFactor; float i[2] : SV_InsideTessFactor; }};
            F f() {{ F all = {{ {edges}, 1, 1 }}; return all; }}
            [domain(\"quad\")] [partitioning(\"integer\")] [outputtopology(\"triangle_cw\")] [outputcontrolpoints(1)] [patchconstantfunc(\"f\")]
            P main(InputPatch<P, 1> v) {{ return v[0]; }}"
        )
    };
    let phases = |edges| fxc("hs_5_0", &hull(edges)).instructions(115).len();
    assert_eq!(["factor.xxxx", "factor.xxx, 2", "(factor * 2).xxxx"].map(phases), [2, 1, 1]);
    // The tessellator drops a patch unless each edge has a factor above zero.
    let test = format!(
        "[vertex shader]\nfloat4 main() : AT {{ return 1; }}\n[hull shader]\n{}\n[domain shader]
        struct P {{ float4 at : AT; }}; struct F {{ float e[4] : SV_TessFactor; float i[2] : SV_InsideTessFactor; }};
        [domain(\"quad\")] float4 main(F f, float2 uv : SV_DomainLocation, OutputPatch<P, 1> p) : SV_Position {{ return float4(uv * 2 - 1, 0, p[0].at.w); }}
        \n[pixel shader]\nfloat4 main() : SV_Target {{ return 1; }}\n[test]
        uniform 0 float 0\nclear rtv 0 0 0 0 0\ndraw 1 control point patch list 1\nprobe (9, 9) f32(0, 0, 0, 0)
        uniform 0 float 2\ndraw 1 control point patch list 1\nprobe (9, 9) f32(1, 1, 1, 1)",
        hull("factor.xxxx")
    );
    let said =
        support::Folder::with(&[("a.shader_test", &test)]).ok("test --target ps_5_0 a.shader_test");
    assert!(said.contains("1 passed"), "{said}");
}

#[test]
fn each_phase_of_a_hull_shader_writes_a_view_once() {
    let source = "RWBuffer<uint> log : register(u1); struct P { float4 p : P; };
        void f(out float e[2] : SV_TessFactor) { e[0] = e[1] = 1; log[9] = 7; }
        [domain(\"isoline\")] [partitioning(\"integer\")] [outputtopology(\"line\")] [outputcontrolpoints(2)] [patchconstantfunc(\"f\")]
        P main(uint id : SV_OutputControlPointID) { uint old; InterlockedAdd(log[0], 1, old); log[id + 1] = old; return (P)old; }";
    let listing = fxc("hs_5_0", source).listing;
    let (points, patch) = listing.split_once("hs_fork_phase").unwrap();
    let counts =
        |phase: &str| ["atomic_iadd", "store_uav_typed"].map(|name| phase.matches(name).count());
    assert_eq!([counts(points), counts(patch)], [[1, 1], [0, 1]]);
}
