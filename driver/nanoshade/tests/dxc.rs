//! `nanoshade dxc`: DXC's flags, and its bindings, locations and layouts.

mod support;

use support::{Folder, assert_has, has_current_spirv_tools};

const PIXEL: &str = "float4 main(float4 c : COLOR) : SV_Target { return c * SCALE; }";

/// The assembly of valid SPIR-V, as one line.
#[track_caller]
fn assembly(flags: &str, text: &str) -> String {
    let folder = Folder::with(&[("a.hlsl", text)]);
    folder.shell(&format!(
        "$N dxc -spirv {flags} a.hlsl -Fo a.spv && spirv-val --target-env vulkan1.3 --scalar-block-layout a.spv"
    ));
    Vec::from_iter(folder.shell("spirv-dis a.spv").split_whitespace()).join(" ") + " "
}

/// Checks a shader for Vulkan 1.3, with and without optimising.
#[track_caller]
fn check(flags: &str, text: &str, wanted: &[&str]) {
    if has_current_spirv_tools() {
        for level in ["-Od", "-O3"] {
            assert_has(
                &assembly(&format!("-fspv-target-env=vulkan1.3 {level} {flags}"), text),
                wanted,
                &[],
            );
        }
    }
}

#[test]
fn flags_have_both_spellings_and_come_from_files() {
    let folder =
        Folder::with(&[("a.hlsl", PIXEL), ("flags", "-spirv -T ps_6_0\r\n-D \"SCALE=1 + 1\"")]);
    folder.shell(
        "$N dxc -spirv -T ps_6_0 -E main -D 'SCALE=1 + 1' a.hlsl -Fo one && $N dxc /spirv /Tps_6_0 '/DSCALE=1 + 1' a.hlsl /Fotwo
         ln -s $N dxc && ./dxc @flags a.hlsl -Fo three && cmp one two && cmp one three",
    );
}

#[test]
fn it_writes_no_dxil() {
    let folder = Folder::with(&[("a.hlsl", PIXEL)]);
    let ran = folder.run("dxc -T ps_6_0 a.hlsl -Fo a.dxil");
    assert!(ran.status != 0 && ran.said.contains("writes no DXIL"), "{}", ran.said);
    assert_eq!(folder.names(""), ["a.hlsl"]);
}

#[test]
fn it_writes_headers_rules_and_preprocessed_text() {
    let folder = Folder::with(&[
        ("a.hlsl", &format!("#include \"k.h\"\n{PIXEL}")),
        ("in c/k.h", "#define SCALE 7"),
    ]);
    folder.shell("$N dxc -spirv -T ps_6_0 -I 'in c' a.hlsl -Fo a.spv -Fh a.h -Vn pixel -MD -MF a.d && $N dxc -P -Fi a.i -I 'in c' a.hlsl");
    assert_has(
        &folder.text("a.h"),
        &["const unsigned char pixel[] = {\n  0x03, 0x02, 0x23, 0x07"],
        &[],
    );
    assert_has(&folder.text("a.d"), &["a.spv: a.hlsl", "in\\ c/k.h"], &[]);
    assert_has(&folder.text("a.i"), &["c * 7"], &["SCALE"]);
}

#[test]
fn a_failure_leaves_the_output_alone() {
    let folder = Folder::with(&[
        ("a.hlsl", "float2 main(float4 c : C) : SV_Target { return c; }"),
        ("a.spv", "old"),
    ]);
    folder.fails("dxc -spirv -T ps_6_0 -WX a.hlsl -Fo a.spv", "-WX");
    assert_eq!(folder.text("a.spv"), "old");
    folder.ok("dxc -spirv -T ps_6_0 -WX -Wno-conversion a.hlsl -Fo a.spv");
}

#[test]
fn it_defines_its_macros() {
    let text = "static_assert(__HLSL_VERSION == YEAR && __SHADER_TARGET_MAJOR == 6 && __SHADER_TARGET_MINOR == 3, \"\");
        static_assert(__SHADER_TARGET_STAGE == __SHADER_STAGE_COMPUTE && __spirv__ && __hlsl_dx_compiler, \"\");
        [numthreads(1, 1, 1)] void main() {}";
    let folder = Folder::with(&[("a.hlsl", text)]);
    folder.ok("dxc -spirv -T cs_6_3 -DYEAR=2021 a.hlsl -Fo a.spv");
    folder.fails("dxc -spirv -T cs_6_3 -DYEAR=2018 a.hlsl -Fo a.spv", "a.hlsl:1");
}

#[test]
fn bindings_are_those_of_dxc() {
    let text = "Texture2D loose; cbuffer C : register(b1) { float k; } Texture2D t : register(t1); Texture2D far : register(t1, space2);
        [[vk::binding(0)]] SamplerState s; float global;
        float4 main() : SV_Target { return (loose.Sample(s, k) + t.Sample(s, k) + far.Sample(s, k)) * global; }";
    let wanted = [
        "%C_0 Binding 1 ",
        "%t Binding 1 ",
        "%loose Binding 2 ",
        "%_Globals_0 Binding 3 ",
        "%far DescriptorSet 2 ",
    ];
    assert_has(&assembly("-T ps_6_0 -Od", text), &wanted, &[]);
    let wanted = [
        "%t Binding 11 ",
        "%far Binding 1 ",
        "%C_0 Binding 21 ",
        "%loose Binding 1 ",
        "%_Globals_0 Binding 7 ",
    ];
    assert_has(
        &assembly(
            "-T ps_6_0 -Od -fvk-t-shift 10 0 -fvk-b-shift 20 all -fvk-bind-globals 7 0",
            text,
        ),
        &wanted,
        &[],
    );
}

#[test]
fn each_layout_has_its_offsets() {
    let text = "struct S { float a; float2 b; float3 c; float d[2]; }; RWStructuredBuffer<S> all;
        [numthreads(1, 1, 1)] void main() { all[0].d[1] = 1; }";
    for (flag, [b, c, d]) in [
        ("", [4, 16, 28]),
        ("-fvk-use-gl-layout", [8, 16, 28]),
        ("-fvk-use-dx-layout", [4, 12, 24]),
        ("-fvk-use-scalar-layout", [4, 12, 24]),
    ] {
        let wanted = [format!("1 Offset {b} "), format!("2 Offset {c} "), format!("3 Offset {d} ")];
        assert_has(
            &assembly(&format!("-T cs_6_0 {flag}"), text),
            &wanted.each_ref().map(String::as_str),
            &[],
        );
    }
}

#[test]
fn a_base_is_padded_and_wide_vectors_are_aligned() {
    let text =
        "struct Base { float a; }; struct S : Base { float b; double2 c; }; ConstantBuffer<S> s;
        float4 main() : SV_Target { return s.a + s.b + s.c.x; }";
    assert_has(&assembly("-T ps_6_0", text), &["1 Offset 16 ", "2 Offset 32 "], &[]);
    let text = "struct S { float a; int64_t3 b; }; StructuredBuffer<S> s; float4 main() : SV_Target { return s[0].b.x; }";
    assert_has(&assembly("-T ps_6_0", text), &["1 Offset 32 "], &[]);
}

#[test]
fn bindings_that_would_differ_from_those_of_dxc_are_refused() {
    let text = "Texture2D many[4]; struct Pair { Texture2D t; SamplerState s; } pair;
        float4 main() : SV_Target { return many[1].Sample(pair.s, 0); }";
    Folder::with(&[("a.hlsl", text)])
        .fails("dxc -spirv -T ps_6_0 a.hlsl", "global struct of resources");
}

#[test]
fn an_extension_that_is_not_listed_is_refused() {
    let folder =
        Folder::with(&[("a.hlsl", "float4 main(uint v : SV_ViewID) : SV_Target { return v; }")]);
    folder.fails(
        "dxc -spirv -T ps_6_1 -fspv-extension=SPV_KHR_ray_query a.hlsl -Fo a.spv",
        "SPV_KHR_multiview",
    );
}

#[test]
fn a_library_has_each_of_its_stages() {
    let text = "struct Payload { float3 colour; }; struct Spot { float2 at; };
        RaytracingAccelerationStructure scene; RWTexture2D<float4> image;
        [shader(\"raygeneration\")] void start() {
            RayDesc ray = { float3(DispatchRaysIndex().xy, 0), 0, float3(0, 0, 1), 9 }; Payload p = (Payload)0;
            TraceRay(scene, RAY_FLAG_NONE, 255, 0, 1, 0, ray, p); CallShader(0, p); image[DispatchRaysIndex().xy] = float4(p.colour, 1);
        }
        [shader(\"intersection\")] void cross_it() { Spot s = { ObjectRayOrigin().xy }; ReportHit(RayTMin(), 0, s); }
        [shader(\"anyhit\")] void any_hit(inout Payload p, Spot s) { p.colour.x++; if (s.at.x < 0) IgnoreHit(); }
        [shader(\"closesthit\")] void hit(inout Payload p, BuiltInTriangleIntersectionAttributes a) { p.colour = mul(ObjectToWorld3x4(), a.barycentrics.xyxy); }
        [shader(\"miss\")] void miss(inout Payload p) { p.colour = WorldRayDirection(); }
        [shader(\"callable\")] void called(inout Payload p) { p.colour *= 2; }";
    let wanted = [
        "RayGenerationKHR",
        "IntersectionKHR",
        "AnyHitKHR",
        "ClosestHitKHR",
        "MissKHR",
        "CallableKHR",
        "OpIgnoreIntersectionKHR",
    ];
    check("-T lib_6_3", text, &wanted);
}

#[test]
fn meshes_and_their_amplification() {
    let text = "struct Payload { uint count; }; groupshared Payload payload;
        struct Vertex { float4 position : SV_Position; float2 uv : UV; }; struct Face { bool culled : SV_CullPrimitive; uint id : ID; };
        [numthreads(1, 1, 1)] void amplify() { payload.count = 3; DispatchMesh(1, 1, 1, payload); }
        [numthreads(3, 1, 1)] [outputtopology(\"triangle\")]
        void mesh(uint i : SV_GroupIndex, in payload Payload p, out vertices Vertex v[3], out indices uint3 t[1], out primitives Face f[1]) {
            SetMeshOutputCounts(p.count, 1); v[i].position = i; v[i].uv = 1; t[0] = uint3(0, 1, 2); f[0].culled = false; f[0].id = 7;
        }";
    check("-T as_6_5 -E amplify", text, &["OpEmitMeshTasksEXT", "TaskPayloadWorkgroupEXT"]);
    check(
        "-T ms_6_5 -E mesh",
        text,
        &["OutputVertices 3", "PrimitiveTriangleIndicesEXT", "CullPrimitiveEXT", "PerPrimitiveEXT"],
    );
}

#[test]
fn heaps_queries_and_wide_atomics() {
    let text = "RaytracingAccelerationStructure scene;
        [numthreads(8, 1, 1)] void main(uint i : SV_DispatchThreadID) {
            RWStructuredBuffer<uint64_t> sums = ResourceDescriptorHeap[0]; Texture2D t = ResourceDescriptorHeap[NonUniformResourceIndex(i)];
            SamplerState s = SamplerDescriptorHeap[1]; RayQuery<RAY_FLAG_FORCE_OPAQUE> q; RayDesc ray = { t.SampleLevel(s, 0, 0).xyz, 0, 1, 1, 1, 9 };
            q.TraceRayInline(scene, 0, 255, ray); while (q.Proceed()) {}
            if (q.CommittedStatus() == COMMITTED_TRIANGLE_HIT) InterlockedMax(sums[0], WaveActiveSum(uint64_t(q.CommittedRayT())));
        }";
    check(
        "-T cs_6_6",
        text,
        &["Int64Atomics", "OpRayQueryProceedKHR", "RuntimeDescriptorArray", "NonUniform "],
    );
}

#[test]
fn addresses_and_inline_spirv() {
    let text = "struct Node { uint value; vk::BufferPointer<Node> next; }; struct Push { uint64_t address; vk::BufferPointer<Node> first; };
        [[vk::push_constant]] Push push; [[vk::ext_instruction(/* Sin */ 13, \"GLSL.std.450\")]] float sine(float x);
        [numthreads(1, 1, 1)] void main() {
            vk::RawBufferStore<float>(push.address, sine(vk::RawBufferLoad<float>(push.address + 8, 8)));
            push.first.Get().next.Get().value = 1;
        }";
    check("-T cs_6_0", text, &["PhysicalStorageBuffer64", "Aligned 8", " Sin "]);
}

#[test]
fn a_template_that_never_ends_meets_a_limit() {
    let text = "template<int N> struct D { static const int v = D<N + 1>::v; };
        float4 main() : SV_Target { return D<0>::v; }";
    Folder::with(&[("a.hlsl", text)]).fails("dxc -spirv -T ps_6_0 a.hlsl", "the limit of 256");
}

#[test]
fn a_hull_shader_hands_on_distances() {
    let text = "struct Point { float4 at : SV_Position; float2 clip : SV_ClipDistance0; };
        struct Patch { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; };
        Patch factors(OutputPatch<Point, 3> points) { return (Patch)points[1].clip.y; }
        [domain(\"tri\")] [partitioning(\"integer\")] [outputtopology(\"triangle_cw\")] [outputcontrolpoints(3)] [patchconstantfunc(\"factors\")]
        Point main(InputPatch<Point, 3> points, uint i : SV_OutputControlPointID) { return points[i]; }";
    check("-T hs_6_0", text, &["BuiltIn ClipDistance"]);
    Folder::with(&[("a.hlsl", text)]).ok("check -O --dxc=-Ths_6_0 a.hlsl");
}
