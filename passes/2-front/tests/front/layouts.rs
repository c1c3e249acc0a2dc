//! The offsets and strides in buffers.

use crate::*;
use nanoshade_front::BufferLayout;

/// Each member's offset, then `[stride]` for an array, `/stride` for a matrix, and a struct's members in braces.
fn describe(module: &Module<OpenGl>, ty: TypeId) -> String {
    if let Some(record) = module.type_as::<Record>(ty) {
        let members: Vec<_> = record
            .members
            .iter()
            .map(|member| format!("{}{}", member.offset, describe(module, member.ty)))
            .collect();
        format!("{{{}}}", members.join(" "))
    } else if let Some(sequence) = module.type_as::<Sequence>(ty) {
        format!("[{}]{}", sequence.stride.unwrap(), describe(module, sequence.element))
    } else {
        module.type_as::<StoredMatrix>(ty).map_or(String::new(), |matrix| {
            format!("/{}{}", matrix.stride, if matrix.row_major { "r" } else { "" })
        })
    }
}

fn layout(options: &Options, declarations: &str, name: &str) -> String {
    let module = compile(options, &format!("{declarations}\nvoid main() {{}}"));
    describe(&module, global::<Buffer>(&module, name).ty)
}

#[test]
fn glsl_rules() {
    let members = "{ float a; vec3 b; float c; vec2 d[2]; S e; bool f; mat2x3 g; layout(row_major) mat2x3 h; }";
    for (rules, expected) in [
        ("uniform", "{0 16 28 32[16] 64{0 8} 80 96/16 128/16r}"),
        ("buffer", "{0 16 28 32[8] 48{0 8} 64 80/16 112/8r}"),
        ("layout(push_constant) uniform", "{0 16 28 32[8] 48{0 8} 64 80/16 112/8r}"),
        ("layout(scalar) buffer; buffer", "{0 4 16 20[8] 36{0 4} 48 52/12 76/8r}"),
    ] {
        assert_eq!(
            layout(
                &glsl(Stage::Vertex),
                &format!(
                    "#extension GL_EXT_scalar_block_layout : enable\nstruct S {{ float x; vec2 y; }}; {rules} B {members};"
                ),
                "B"
            ),
            expected
        );
    }
}

#[test]
fn glsl_offsets_and_alignments() {
    let block = "layout(row_major) buffer B { layout(offset = 8) float a; layout(align = 32) float b; mat2 c; layout(column_major) mat2 d; vec3 e[]; };";
    assert_eq!(layout(&glsl(Stage::Vertex), block, "B"), "{8 32 40/8r 56/8 80[16]}");
}

#[test]
fn hlsl_rules() {
    let text = "struct S { float x; float3 y; float z; }; StructuredBuffer<S> list;
        cbuffer B { float a; float2 b; float2 c; float d[2]; float e; S f; float g; float2x3 h; float i; row_major float2x3 j; };";
    let (vulkan, dx) =
        (hlsl(Stage::Vertex), Options { layout: BufferLayout::Dx, ..hlsl(Stage::Vertex) });
    assert_eq!(layout(&vulkan, text, "B"), "{0 4 16 32[16] 64 80{0 4 16} 112 128/16r 176 192/16}");
    assert_eq!(layout(&dx, text, "B"), "{0 4 16 32[16] 52 64{0 4 16} 84 96/16r 136 144/16}");
    assert_eq!(layout(&vulkan, text, "list"), "[32]{0 4 16}");
    assert_eq!(layout(&dx, text, "list"), "[20]{0 4 16}");
}

#[test]
fn overlapping_registers_of_direct3d_9_move() {
    let text = "float4x4 a : register(c0); float4 b : register(c3); float4 c : register(c4);";
    assert_eq!(layout(&hlsl(Stage::Vertex), text, "$Globals"), "{0/16r 80 64}");
}

#[test]
fn packoffset_and_registers_place_uniforms() {
    let text = "cbuffer B { float a : packoffset(c2.y); float2 b : packoffset(c0.z); };
        float x; float first() { return x; } float4 y : register(c1); float z;";
    assert_eq!(layout(&hlsl(Stage::Vertex), text, "B"), "{36 8}");
    assert_eq!(layout(&hlsl(Stage::Vertex), text, "$Globals"), "{32 16 36}");
}

#[test]
fn a_type_keeps_the_majority_of_its_declaration() {
    let text = "struct Early { float2x2 m; }; typedef float2x2 Open;
        #pragma pack_matrix(row_major)
        typedef float2x2 Rows; cbuffer A { Early a; Open b; }; StructuredBuffer<float2x2> list;
        #pragma pack_matrix(column_major)
        cbuffer B { Rows c; Open d; };";
    assert_eq!(layout(&hlsl(Stage::Vertex), text, "A"), "{0{0/16r} 32/16}");
    assert_eq!(layout(&hlsl(Stage::Vertex), text, "B"), "{0/16 32/16r}");
    assert_eq!(layout(&hlsl(Stage::Vertex), text, "list"), "[16]/8");
}
