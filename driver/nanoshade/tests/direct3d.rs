//! DXBC, as vkd3d and a user of fxc's flags meet it.

mod support;

use nanoshade::ir::{Op, Operand, Scalar};
use nanoshade::{Checked, MemoryIncludes, Options, Shader};
use std::process::Command;
use support::Folder;

const TINT: &str = "cbuffer Paint : register(b2) { float3 unused; float gain; row_major float2x3 m[2]; };
Texture2D idle, picture; SamplerState filtering : register(s3);
float4 main(float4 p : SV_Position, float2 a : A, float3 b : B, float2 c : C, uint d : D) : SV_Target1 {
    return picture.Sample(filtering, a + c) * gain * p.w;
}";

fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// vkd3d verifies the checksum, and says what it cannot make sense of.
fn translate(folder: &Folder, file: &str) {
    let mut command = Command::new("vkd3d-compiler");
    let ran = folder.start(command.args(["--buffer-uav=storage-buffer", "-o", "out.spv", file]));
    assert_eq!((ran.status, &*ran.said), (0, ""), "{file}");
    let spirv: Vec<_> =
        folder.read("out.spv").as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    nanoshade_vulkan::validate(&spirv).unwrap();
}

#[test]
fn registers_packing_and_layout_are_those_of_fxc() {
    let listing = words(&Folder::with(&[("a.fx", TINT)]).ok("fxc /Tps_4_0 a.fx"));
    for part in [
        "float3 unused; // Offset: 0 Size: 12 [unused] // float gain; // Offset: 12 Size: 4 //",
        "row_major float2x3 m[2]; // Offset: 16 Size: 60 [unused]",
        "filtering sampler NA NA s3 1 // picture texture float4 2d t0 1 // Paint cbuffer NA NA cb2 1",
        "A 0 xy 1 NONE float xy // C 0 zw 1 NONE float zw // B 0 xyz 2 NONE float // D 0 x 3 NONE uint //",
        "dcl_input_ps_siv linear noperspective v0.w, position",
        "dcl_output o1.xyzw",
        ", v0.wwww ret",
    ] {
        assert!(listing.contains(part), "{part}\n{listing}");
    }
}

#[test]
fn every_stage_translates() {
    let vertex = "struct V { float4 p : SV_Position; float2 t : T; };";
    let patch = "struct P { float e[3] : SV_TessFactor; float i : SV_InsideTessFactor; };";
    for (target, code) in [
        ("vs_4_0", "float4 k[9]; V main(uint i : SV_VertexID, out float d : SV_ClipDistance) { V v = (V)0; v.p = k[i]; d = v.p.x; return v; }"),
        ("ps_4_1", "Texture2D t; SamplerState s; float4 main(V v, out float z : SV_Depth) : SV_Target { z = 0.5; return t.Gather(s, v.t) + t.Load(int3(v.t, 1)); }"),
        ("gs_4_0", "[maxvertexcount(3)] void main(triangle V v[3], inout TriangleStream<V> s) { for (int i = 0; i < 3; i++) s.Append(v[i]); }"),
        ("ds_5_0", "[domain(\"tri\")] V main(P p, float3 w : SV_DomainLocation, const OutputPatch<V, 3> v) { V o = v[0]; o.p += v[1].p * w.y; return o; }"),
        ("hs_5_0", "P f(InputPatch<V, 3> v) { P p = (P)2; p.i = v[1].t.x; return p; }
            [domain(\"tri\")] [partitioning(\"integer\")] [outputtopology(\"triangle_cw\")] [outputcontrolpoints(3)] [patchconstantfunc(\"f\")]
            V main(InputPatch<V, 3> v, uint i : SV_OutputControlPointID) { return v[i]; }"),
        ("cs_5_0", "RWStructuredBuffer<V> b; RWTexture2D<uint> t; [numthreads(2, 1, 1)] void main(uint2 i : SV_DispatchThreadID) { b[i.x].t = 1; InterlockedAdd(t[i], 1); }"),
    ] {
        let folder = Folder::with(&[("a.hlsl", &format!("{vertex}\n{patch}\n{code}"))]);
        folder.ok(&format!("compile a.hlsl --target {target}"));
        folder.ok(&format!("check a.hlsl --target {target}"));
        translate(&folder, "a.hlsl.cso");
    }
}

#[test]
fn the_checksum_is_right_wherever_the_last_block_ends() {
    let folder = Folder::with(&[]);
    let lengths = (1..=16).map(|count| {
        folder.write("a.fx", format!("float4 main() : {} {{ return 1; }}", "NAME".repeat(count)));
        folder.ok("fxc -T vs_4_0 -Fo a.cso a.fx");
        translate(&folder, "a.cso");
        folder.read("a.cso").len() % 64
    });
    assert_eq!(lengths.collect::<std::collections::HashSet<_>>().len(), 16);
}

#[test]
fn fxc_writes_a_header_with_the_same_bytes() {
    let folder = Folder::with(&[("a.fx", TINT)]);
    let ran = folder.run("fxc a.fx /nologo /WX /Ges /Zi /Zpc /Qstrip_reflect /T ps_4_0 /Emain /Foa.cso /Fha.h /Fda.pdb /VnTint");
    assert!(ran.status == 0 && ran.said.contains("a.pdb is not written"), "{}", ran.said);
    assert_eq!(folder.names(""), ["a.cso", "a.fx", "a.h"]);
    let header = String::from_utf8(folder.read("a.h")).unwrap();
    let numbers = header
        .split_once("const BYTE Tint[] =")
        .unwrap()
        .1
        .split(|letter: char| !letter.is_ascii_digit());
    assert_eq!(
        Vec::from_iter(numbers.filter_map(|number| number.parse::<u8>().ok())),
        folder.read("a.cso")
    );
    assert!(!folder.read("a.cso").windows(4).any(|tag| tag == b"RDEF"));
}

#[test]
fn fxc_refuses_what_it_would_get_wrong() {
    let folder = Folder::with(&[("a.fx", "float4 v; float2 main() : A { return N * v; }")]);
    for (flags, message) in [
        ("/Tvs_4_0 /Gx", "`/Gx` is neither a file nor a flag"),
        ("/Tfx_4_0", "the effect profile `fx_4_0` is not supported"),
        ("/Tgs_4_0_level_9_1", "`gs_4_0_level_9_1` is not supported"),
        ("/Tvs_4_0 /Vna;b", "needs a name in C"),
        ("/DN", "needs a Direct3D profile"),
    ] {
        let ran = folder.run(&format!("fxc a.fx {flags}"));
        assert!(ran.status == 2 && ran.said.contains(message), "{}", ran.said);
    }
    folder.fails("fxc a.fx /Tvs_4_0 /DN=2 /WX /Foa.cso", "/WX makes a warning an error");
    assert_eq!(folder.names(""), ["a.fx"]);
    assert!(words(&folder.ok("fxc a.fx /DN=2 /P-")).replace(' ', "").contains("return2*v;"));
}

#[test]
fn a_shader_past_a_limit_gets_the_count_and_the_limit() {
    let array =
        "float4 main(uint i : I) : SV_Target { float4 a[5000]; a[i] = 1; return a[i * i]; }";
    let inputs = "float4 main(float4 a[17] : A) : SV_Position { return a[16]; }";
    let folder = Folder::with(&[("array.hlsl", array), ("inputs.hlsl", inputs)]);
    folder.fails(
        "compile array.hlsl --target ps_5_0",
        "needs 5001 temporary registers, and the limit is 4096",
    );
    folder.fails("compile inputs.hlsl --target vs_4_0", "needs 17 registers, and the limit is 16");
    folder.ok("compile inputs.hlsl --target vs_4_1");
}

#[test]
fn halves_are_converted_exactly_without_their_instructions() {
    let halves = [0, 1, 0x3ff, 0x400, 0x3c00, 0x7bff, 0x7c00, 0x8001, 0xfc00];
    let floats = [1e-9, 3e-8, 6.1e-5, 1.000_488_3, 1.001_464_8, 65_519.0, 65_520.0, -1e30f32];
    let inputs: String =
        halves.into_iter().chain(floats.map(f32::to_bits)).map(|word| format!("{word} ")).collect();
    let shader = format!("// buffer: {inputs}
        RWByteAddressBuffer b; [numthreads(17, 1, 1)] void main(uint i : SV_GroupIndex) {{
            b.Store(4 * i, i < 9 ? asuint(f16tof32(b.Load(4 * i))) : f32tof16(asfloat(b.Load(4 * i))));
        }}");
    Folder::with(&[("a.hlsl", &shader)]).ok("check a.hlsl --target cs_4_0");
}

/// The generator uses few of the operations, so each is tried here on each scalar that it takes.
#[test]
fn every_operation_keeps_its_meaning() {
    use nanoshade::nanopass::Keyword;
    for (&op, scalar) in
        Op::ALL.iter().flat_map(|op| op.signature().scalars.iter().map(move |&scalar| (op, scalar)))
    {
        let signature = op.signature();
        let first = signature.operands[0].given(scalar.times(3));
        let types: Vec<_> = signature
            .operands
            .iter()
            .chain([&signature.result])
            .map(|of: &Operand| of.given(first))
            .collect();
        if types.iter().any(|ty| ty.scalar == Scalar::Bool || ty.scalar.bits() != 32) {
            continue;
        }
        let (mut text, mut body) =
            (String::from("nanoshade-ir 1 Source (vertex)\n"), String::new());
        for (at, ty) in types.iter().enumerate() {
            let direction = if at + 1 == types.len() { "out" } else { "in" };
            text += &format!("$v{at} = varying {direction}, {}, (location({at}))\n", ty.keyword());
            body.extend((direction == "in").then(|| format!("%{at} = load $v{at}\n")));
        }
        let operands: String = (1..types.len()).map(|at| format!("%{} ", at - 1)).collect();
        text += &format!(
            "function @main() entry {{\n{body}%r = {} [{operands}]\nstore $v{}, %r\n}}",
            op.keyword(),
            types.len() - 1
        );
        let mut options = Options::default();
        options.target =
            if op == Op::PackHalf2x16 || op == Op::UnpackHalf2x16 { "vs_4_0" } else { "vs_5_0" }
                .parse()
                .unwrap();
        let open =
            || Shader::new("op.ir", &text, &options, &mut MemoryIncludes::default()).unwrap();
        assert!(matches!(open().check().unwrap(), Checked::Equivalent), "{text}");
        open().compile().unwrap();
    }
}
