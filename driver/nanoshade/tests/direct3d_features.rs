//! What Direct3D 11 and 12 add to DXBC: ranges, root signatures, streams and optional features.

mod support;

use support::container::*;

#[test]
fn model_5_1_declares_ranges_in_spaces() {
    let source = "struct K { float4 scale; }; ConstantBuffer<K> constants[] : register(b20, space3);
        Texture2D early[3] : register(t1, space2), all[]; SamplerState s : register(s40);
        float4 main(uint i : I, float2 at : AT) : SV_Target {
            return all[NonUniformResourceIndex(i)].Sample(s, at) * constants[i + 1].scale + early[2][uint2(0, 0)];
        }";
    let shader = fxc("ps_5_1", source);
    // After the operand's token come the number of the range, its first and last registers, and at the end its space.
    let ranges = |opcode| {
        Vec::from_iter(shader.instructions(opcode).into_iter().map(|words| words[2..].to_vec()))
    };
    assert_eq!(ranges(89), [[0, 20, !0, 1, 3]]);
    assert_eq!(ranges(90), [[0, 40, 40, 0]]);
    assert_eq!(ranges(88), [[0, 0, !0, 0x5555, 0], [1, 1, 3, 0x5555, 2]]);
    shader.lists(&[
        " + 0].xyzw {nonuniform}, s0[40]",
        " + 21][0].xyzw,",
        "t1[3].xyzw",
        "t1,space2 3",
    ]);
    refusal("ps_5_0", source, "needs shader model 5.1");
    let clash = "Buffer<float> a[] : register(t1), b : register(t9); float main() : SV_Target { return a[0][0] + b[0]; }";
    refusal("ps_5_1", clash, "`a` is in a register that is already used");
}

fn with_root_signature(text: &str) -> String {
    format!(
        "Texture2D t : register(t3); [RootSignature(\"{text}\")] float4 main() : SV_Target {{ return t[uint2(0, 0)]; }}"
    )
}

#[test]
fn a_root_signature_is_serialised_as_version_1_1() {
    let text = "RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT | allow_stream_output), CBV(b1, space = 2, flags = DATA_STATIC), \
        DescriptorTable(SRV(t2, numDescriptors = unbounded), UAV(u1, offset = 4), visibility = SHADER_VISIBILITY_PIXEL), \
        RootConstants(num32BitConstants = 3, b4), StaticSampler(s5, filter = FILTER_COMPARISON_MIN_MAG_MIP_LINEAR, maxLOD = 2.f)";
    let shader = fxc("ps_5_0", &with_root_signature(text));
    let chunk = shader.chunk("RTS0").unwrap();
    let expected: [&[u32]; 8] = [
        &[2, 3, 24, 1, 140, 0x41],
        &[2, 0, 60, 0, 5, 72, 1, 0, 128],
        &[1, 2, 8],
        &[2, 80],
        &[0, !0, 2, 0, 0, !0],
        &[1, 1, 1, 0, 0, 4],
        &[4, 0, 3],
        &[0x95, 1, 1, 1, 0, 16, 4, 2, 0, 2f32.to_bits(), 5, 0, 0],
    ];
    assert_eq!(Vec::from_iter((0..chunk.len() / 4).map(|at| word(chunk, at))), expected.concat());
}

#[test]
fn a_wrong_root_signature_is_refused() {
    for (text, message) in [
        ("SRV(t3)", "does not bind `t`"),
        ("DescriptorTable(SRV(t3), visibility = SHADER_VISIBILITY_VERTEX)", "does not bind `t`"),
        ("DescriptorTable(SRV(t0, numDescriptors = 4), SRV(t3))", "`t3` of space 0 is bound twice"),
        ("DescriptorTable(SRV(t3), Sampler(s0))", "a table of samplers can have nothing else"),
        ("RootConstants(num32BitConstants = 65, b0)", "take 65 words, and the limit is 64"),
        ("CBV(t0)", "`CBV` cannot have `t0`"),
        ("CBV(b0, colour = 1)", "`CBV` cannot have `colour = 1`"),
        ("CBV(b0", "`CBV` has no closing bracket"),
        ("A(B(C(", "`(` cannot follow `C`"),
    ] {
        refusal("ps_5_1", &with_root_signature(text), message);
    }
}

#[test]
fn doubles_are_in_halves_of_registers_and_ask_for_their_features() {
    let source =
        |sum| format!("double2 d; float main(float x : X) : SV_Target {{ return {sum}; }}");
    let plain = fxc("ps_5_0", &source("d.y - x * 1.5L"));
    plain.lists(&[
        "enableDoublePrecisionFloatOps",
        "ftod r0.xy, v0.x",
        "d(1.5l, 1.5l)",
        "cb0[0].zwzw, -r0.xyxy",
        "dtof o0.x",
    ]);
    assert_eq!(
        [plain, fxc("ps_5_0", &source("d.x / d.y"))].map(|shader| shader.features()),
        [0x1, 0x21]
    );
    refusal("ps_4_1", &source("d.x + d.y"), "doubles need shader model 5");
}

#[test]
fn a_minimum_precision_is_in_the_interface() {
    let shader = fxc(
        "ps_5_0",
        "min16float2 k; float2 main(min16float2 a : A, min16uint b : B) : SV_Target { return a * b + k; }",
    );
    let inputs = shader.chunk("ISG1").unwrap();
    assert_eq!(([word(inputs, 9), word(inputs, 17)], shader.features()), ([1, 5], 0x10));
    assert!(shader.chunk("OSG1").is_some() && shader.chunk("ISGN").is_none());
    shader.lists(&[
        "min16float2 k;",
        "enableMinimumPrecision",
        "dcl_input_ps constant v1.x {min16u}",
    ]);
}

#[test]
fn optional_features_are_declared() {
    let ordered =
        "RasterizerOrderedTexture2D<uint> t : register(u1); void main() { t[uint2(0, 0)]++; }";
    let clamped = "Texture2D t; SamplerState s; float4 main(float3 at : A) : SV_Target { return t.Sample(s, at.xy, 0, at.z); }";
    for (source, features, listed) in [
        (ordered, 0x1000, "dcl_uav_typed_texture2d_rov"),
        (clamped, 0x100, "sample_cl_s o0.xyzw, null, v0.xyyy, t0.xyzw, s0, v0.z"),
        ("uint main() : SV_StencilRef { return 3; }", 0x200, "mov oStencilRef, l(3)"),
        (
            "float main(float x : X) : SV_Target { return EvaluateAttributeSnapped(x, int2(3, 14)); }",
            0,
            "eval_snapped o0.x, v0.x, l(3, -2,",
        ),
    ] {
        let shader = fxc("ps_5_0", source);
        assert_eq!(shader.features(), features, "{source}");
        shader.lists(&[listed]);
    }
    refusal("vs_5_0", ordered, "only a pixel shader can use it");
}

#[test]
fn the_inner_coverage_is_one_bit() {
    let shader =
        fxc("ps_5_0", "uint main(uint all : SV_InnerCoverage) : SV_Target { return all ? 5 : 7; }");
    assert_eq!(shader.features(), 0x400);
    shader.lists(&["dcl_input vInnerCoverage", "movc o0.x, vInnerCoverage.x, l(5), l(7)"]);
    refusal(
        "ps_4_1",
        "uint main(uint all : SV_InnerCoverage) : SV_Target { return all; }",
        "shader model 5",
    );
}

#[test]
fn the_rasteriser_says_how_many_samples_there_are() {
    let source = "uint main() : SV_Target { return GetRenderTargetSampleCount()[0]; }";
    fxc("ps_4_1", source).lists(&["sampleinfo_uint o0.x, rasterizer.x"]);
    refusal("ps_4_0", source, "shader model 4.1");
}

#[test]
fn a_read_of_a_tiled_resource_gives_its_status_too() {
    let with = |read: &str, result: &str| {
        format!(
            "Texture2D t; RWTexture2D<float> u; SamplerState s; ByteAddressBuffer raw; StructuredBuffer<float> rows;
            float4 main(float3 at : A) : SV_Target {{ uint status; float4 texel = {read}; return {result}; }}"
        )
    };
    for (read, name) in [
        ("t.Sample(s, at.xy, 0, at.z, status)", "sample_cl_s"),
        ("t.SampleLevel(s, at.xy, 1, 0, status)", "sample_l_s"),
        ("t.Gather(s, at.xy, 0, status)", "gather4_s"),
        ("t.Load(at, 0, status)", "ld_s"),
        ("u.Load(at.xy, status)", "ld_uav_typed_s"),
        ("raw.Load(at.x, status)", "ld_raw_s"),
        ("rows.Load(at.x, status)", "ld_structured_s"),
    ] {
        for result in
            ["CheckAccessFullyMapped(status) ? texel : 7", "CheckAccessFullyMapped(status)"]
        {
            let shader = fxc("ps_5_0", &with(read, result));
            assert_eq!(shader.features(), 0x100);
            let after = |name| {
                Vec::from_iter(
                    shader
                        .listing
                        .split_once(name)
                        .unwrap()
                        .1
                        .split([' ', ','])
                        .filter(|word| !word.is_empty()),
                )
            };
            let (read, check) = (after(name), after("check_access_fully_mapped"));
            let (register, component) = read[1].split_once('.').unwrap();
            assert_eq!(read[1], check[1], "{}", shader.listing);
            assert!(!read[0].strip_prefix(register).is_some_and(|mask| mask.contains(component)));
        }
    }
    // Its two ends may be in different tiles.
    let wide = fxc("ps_5_0", &with("raw.Load4(at.x, status)", "CheckAccessFullyMapped(status)"));
    assert_eq!(wide.listing.matches("ld_raw_s").count(), 2);
}

#[test]
fn model_5_has_an_instruction_for_msad4() {
    let source = "uint4 main(uint3 w : W) : SV_Target { return msad4(w.x, w.yz, 1); }";
    let [old, new] = ["ps_4_0", "ps_5_0"].map(|target| fxc(target, source));
    assert_eq!([old.features(), new.features()], [0, 0x40]);
    new.lists(&["enable11_1ShaderExtensions", "msad o0.xyzw, v0.xxxx, r0.xyzw, l(1, 1, 1, 1)"]);
    let test = include_str!("../../../shaders/tests/hlsl/differences.shader_test");
    let folder = support::Folder::with(&[("a.fx", source), ("a.shader_test", test)]);
    folder.ok("check a.fx --target ps_5_0");
    assert!(folder.ok("test --target ps_4_0 a.shader_test").contains("1 passed"));
}

#[test]
fn one_instruction_gives_both_its_results() {
    let test = "[pixel shader]
        float angle; uint2 n;
        float4 main() : SV_Target {
            uint count = n.x + 1;
            return float4(float2(sin(angle), cos(angle)) * 2, count / n.y + 0.5, count % n.y);
        }
        [test]
        uniform 0 float 0
        uniform 1 uint 16
        uniform 2 uint 5
        draw quad
        probe (0, 0) f32(0, 2, 3.5, 2)"
        .replace("\n        ", "\n");
    let shader = fxc("ps_5_0", test.split(['[', ']']).nth(2).unwrap());
    assert_eq!(
        [77, 78].map(|opcode| shader.instructions(opcode).len()),
        [1, 1],
        "{}",
        shader.listing
    );
    let folder = support::Folder::with(&[("a.shader_test", &test)]);
    assert!(folder.ok("test --target ps_5_0 a.shader_test").contains("1 passed"));
}

#[test]
fn each_stream_has_registers_of_its_own() {
    let with = |second: &str| {
        format!(
            "struct A {{ float4 p : SV_Position; float2 t : T; }}; struct B {{ float x : X; float4 p : SV_Position; }};
            void put(inout PointStream<A> to, A a) {{ to.Append(a); }}
            [maxvertexcount(3)]
            void main(point A v[1], inout PointStream<A> a, inout {second}<B> b, inout PointStream<A> c) {{
                put(c, v[0]); B own = {{ 3, v[0].t.xyxy }}; b.Append(own); b.RestartStrip(); put(a, (A)1);
            }}"
        )
    };
    let shader = fxc("gs_5_0", &with("PointStream"));
    assert_eq!(
        shader.signature("OSG5"),
        "SV_Position0:0.xyzw#1 T0:1.xy X0:0.x SV_Position0:1.xyzw#1 SV_Position0:0.xyzw#1 T0:1.xy"
    );
    let streams = (0..6).map(|at| word(shader.chunk("OSG5").unwrap(), 2 + 7 * at));
    assert_eq!(Vec::from_iter(streams), [0, 0, 1, 1, 2, 2]);
    shader.lists(&[
        "dcl_stream m1 dcl_outputtopology pointlist dcl_output o0.x dcl_output_siv o1.xyzw, position dcl_stream m2",
        "mov o0.xyzw, v[0][0].xyzw mov o1.xy, v[0][1].xyxx emit_stream m2 mov o0.x, l(3.000000) mov o1.xyzw, v[0][1].xyxy emit_stream m1 cut_stream m1",
    ]);
    refusal("gs_5_0", &with("LineStream"), "each must be a `PointStream`");
    refusal("gs_4_0", &with("PointStream"), "a second stream needs shader model 5");
}

#[test]
fn a_stream_that_is_not_used_only_takes_a_number() {
    let source = "struct A { float4 p : SV_Position; }; struct Wrapped { TriangleStream<A> inner; };
        [maxvertexcount(3)]
        void main(InputPatch<A, 8> v, inout LineStream<A> idle, inout Wrapped to[1]) { to[0].inner.Append(v[7]); }";
    fxc("gs_5_0", source).lists(&[
        "dcl_inputprimitive patch8",
        "dcl_stream m1 dcl_outputtopology trianglestrip",
        "mov o0.xyzw, v[7][0].xyzw emit_stream m1",
    ]);
    refusal("gs_5_0", &source.replace("to[1]", "to[2]"), "a stream must be alone");
}

#[test]
fn a_loop_that_chooses_resources_is_unrolled_before_model_5_1() {
    let source = "Texture2D maps[2];
        float4 main(int3 at : AT) : SV_Target {
            float4 sum = 0;
            for (uint outer = 0; outer < 100; outer++)
                for (int light = 0; light < 40; light++)
                    if (light < 2 && sum.x < 5) sum += maps[light].Load(at + outer); else sum *= sum;
            return sum;
        }";
    for (profile, loops, loads) in [("ps_4_0", 1, 2), ("ps_5_0", 1, 2), ("ps_5_1", 2, 1)] {
        let shader = fxc(profile, source);
        assert_eq!([48, 45].map(|opcode| shader.instructions(opcode).len()), [loops, loads]);
    }
}
