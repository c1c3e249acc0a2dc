//! What Vulkan's extensions add: results in the interpreter, layouts, precisions and messages.

use super::*;

const SIZED: &str = "#extension GL_EXT_shader_explicit_arithmetic_types : require
    #extension GL_EXT_integer_dot_product : require
    #extension GL_EXT_bfloat16 : require\n";
const REFERENCES: &str = "#extension GL_EXT_buffer_reference2 : require
    #extension GL_EXT_buffer_reference_uvec2 : require
    #extension GL_ARB_gpu_shader_int64 : require\n";

/// Checks the `uint` that each expression gives.
#[track_caller]
fn assert_words(globals: &str, cases: &[(&str, u32)]) {
    let stores: String =
        (0..).zip(cases).map(|(at, (case, _))| format!("o[{at}] = uint({case});\n")).collect();
    let text = format!("{globals}\nbuffer Out {{ uint o[]; }};\nvoid main() {{ {stores} }}");
    for (&(case, expected), found) in
        cases.iter().zip(words(&glsl(Stage::Compute), &text, &[], cases.len()))
    {
        assert_eq!(found, expected, "{case}");
    }
}

#[track_caller]
fn assert_refused(stage: Stage, text: &str, wanted: &str) {
    let (module, messages) = attempt(&glsl(stage), text);
    assert!(module.is_none() && messages[0].contains(wanted), "{messages:?}");
}

#[test]
fn sized_numbers_wrap_round_and_promote() {
    assert_words(
        SIZED,
        &[
            ("uint8_t(200) + uint8_t(100)", 44),
            ("uint8_t(200) + 100", 300),
            ("int8_t(-1) + uint8_t(0)", 255),
            ("int8_t(-1) + int16_t(0)", u32::MAX),
            ("-16s >> 2", -4i32 as u32),
            ("(0xffffffffu + 1ul) >> 32", 1),
            ("2048.0hf + 1.0hf", 2048),
            ("2048.0hf + 1", 2049),
            ("max(uint8_t(3), uint8_t(4)) * uint8_t(64)", 0),
            ("float(bfloat16_t(257.0))", 256),
        ],
    );
}

#[test]
fn bits_are_counted_and_packed_at_every_size() {
    assert_words(
        SIZED,
        &[
            ("bitCount(int8_t(-1))", 8),
            ("bitCount(0xf0000000ful)", 8),
            ("findLSB(1ul << 40)", 40),
            ("findLSB(0ul)", u32::MAX),
            ("findMSB(0x100000002ul)", 32),
            ("findMSB(-2l)", 0),
            ("findMSB(-1l)", u32::MAX),
            ("pack32(u8vec4(1, 2, 3, 4))", 0x0403_0201),
            ("unpack16(0x12345678u).y", 0x1234),
            ("unpack8(-2).x", -2i32 as u32),
            ("packFloat2x16(f16vec2(1, -2))", 0xc000_3c00),
            ("unpackUint2x32(0x500000006ul).y", 5),
            ("dotPacked4x8EXT(0xff01, 0x0203u)", 1),
            ("dotAccSatEXT(u8vec2(2), u8vec2(3), 0xfffffffeu)", u32::MAX),
        ],
    );
}

#[test]
fn a_reference_moves_by_its_aligned_size() {
    let globals = format!(
        "{REFERENCES} layout(buffer_reference) buffer Wide;
        layout(buffer_reference, buffer_reference_align = 4) buffer Three {{ uint a, b, c; }};
        layout(buffer_reference) buffer Wide {{ Wide next; uint x; }};
        uint stored() {{ Three t = Three(64ul); t[1].a = 7; return Three(68ul).c; }}"
    );
    assert_words(
        &globals,
        &[
            ("uint64_t(Three(100ul) + 2)", 124),
            ("uint64_t(Wide(96ul) - 1)", 80),
            ("Three(124ul) - Three(100ul)", 2),
            ("uvec2(Three(uvec2(0xfffffffcu, 1))[1]).y", 2),
            ("stored()", 7),
        ],
    );
}

#[test]
fn an_empty_list_is_zeros() {
    let globals = "#extension GL_EXT_null_initializer : require
        layout(constant_id = 0) const int N = 3;
        struct S { vec2 v; bool b; };
        shared uint counts[4] = {};
        uint local() { S all[3] = {}; uint some[N] = {}; return uint(all[2].v.y) + uint(all[1].b) + some[2] + 5; }";
    assert_words(globals, &[("counts[3] + 1", 1), ("local()", 5)]);
}

#[test]
fn small_numbers_and_references_have_their_own_alignments() {
    let offsets = |layout: &str, members: &str| {
        let text = format!(
            "{SIZED}{REFERENCES}#extension GL_EXT_scalar_block_layout : require
            layout(buffer_reference) buffer R {{ int x; }};
            struct Bytes {{ uint8_t a, b, c; }}; struct Long {{ uint64_t a; uint b; }};
            layout({layout}) buffer B {{ {members} }} b; void main() {{}}"
        );
        let module = compile(&glsl(Stage::Compute), &text);
        let record = module.type_as::<Record>(global::<Buffer>(&module, "b").ty).unwrap();
        record.members.iter().map(|member| member.offset).collect::<Vec<_>>()
    };
    assert_eq!(
        offsets("std430", "uint8_t a; Bytes b[2]; f16vec3 c; uint16_t d; R r;"),
        [0, 1, 8, 14, 16]
    );
    assert_eq!(offsets("std140", "uint8_t a; uint16_t b[2]; Bytes c; int8_t d;"), [0, 16, 48, 64]);
    assert_eq!(offsets("scalar", "uint8_t a; f16vec3 b; Long c; uint d; R r;"), [0, 2, 8, 20, 24]);
}

#[test]
fn an_operation_is_relaxed_just_if_no_operand_has_full_precision() {
    let is_relaxed = |expression: &str| {
        let text = format!(
            "#version 320 es
            precision mediump float; in float m; in highp float h; out float o; uniform sampler2D low;
            const highp float BIG = 1e9; const float SMALL = 2.0;
            float half_of(highp float x) {{ return x; }}
            void main() {{ o = {expression}; }}"
        );
        let module = compile(&glsl(Stage::Fragment), &text);
        let is_product = |inst| module.op(inst).to::<Math>().is_some_and(|math| math.op == Op::Mul);
        module.is_relaxed(module.find(is_product).unwrap())
    };
    for relaxed in [
        "m * m",
        "m * 2.0",
        "m * SMALL",
        "m * sin(m)",
        "m * half_of(h)",
        "m * texture(low, vec2(h)).x",
        "m * m + h",
    ] {
        assert!(is_relaxed(relaxed), "{relaxed}");
    }
    for full in [
        "m * h",
        "m * BIG",
        "m * (BIG + 1.0)",
        "m * (m + h)",
        "m * uintBitsToFloat(uint(m))",
        "m * gl_FragCoord.x",
    ] {
        assert!(!is_relaxed(full), "{full}");
    }
}

#[test]
fn captured_outputs_follow_each_other_and_give_the_stride() {
    let text = "layout(xfb_buffer = 1, xfb_offset = 4, location = 0) out B { vec3 a; double b; };
        layout(location = 3) out vec4 free; void main() {}";
    let module = compile(&glsl(Stage::Vertex), text);
    let captured = |name| {
        global::<Varying>(&module, name)
            .port
            .decorations
            .into_iter()
            .find(|said| matches!(said, Decoration::Captured(..)))
    };
    assert_eq!(
        ["a", "b", "free"].map(captured),
        [Some(Decoration::Captured(1, 24, 4)), Some(Decoration::Captured(1, 24, 16)), None]
    );
}

#[test]
fn a_message_has_its_escapes_read() {
    let text = "#extension GL_EXT_debug_printf : require\nvoid main() { debugPrintfEXT(\"a\\t%d\\x21\" \"\\n\", 1); }";
    assert_eq!(&*forms::<Print>(&compile(&glsl(Stage::Compute), text))[0].format, "a\t%d!\n");
}

#[test]
fn misuse_is_named() {
    let enabled =
        |extension: &str, rest: &str| format!("#extension GL_{extension} : require\n{rest}");
    for (stage, extension, rest, wanted) in [
        (
            Stage::Compute,
            "EXT_shader_16bit_storage",
            "buffer B { float16_t h; }; void main() { h = h + h; }",
            "arithmetic on floats of 16 bits",
        ),
        (
            Stage::Compute,
            "EXT_shader_explicit_arithmetic_types",
            "void main() { int8_t b = 1; }",
            "cannot convert `int` to `int8_t`",
        ),
        (
            Stage::Compute,
            "EXT_shader_explicit_arithmetic_types",
            "void main() { 65536us; }",
            "does not fit in 16 bits",
        ),
        (
            Stage::Compute,
            "EXT_buffer_reference",
            "layout(buffer_reference) buffer R { int x; }; void main() { R r; r + 1; }",
            "GL_EXT_buffer_reference2",
        ),
        (
            Stage::Compute,
            "EXT_buffer_reference",
            "layout(buffer_reference) buffer R; void main() { R r; r.x; }",
            "not declared yet",
        ),
        (
            Stage::Compute,
            "KHR_memory_scope_semantics",
            "buffer B { uint x; }; void main() { atomicLoad(x, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease); }",
            "cannot have these semantics",
        ),
        (
            Stage::Compute,
            "KHR_cooperative_matrix",
            "void main() { coopmat<float, gl_ScopeSubgroup, 4, 4, gl_MatrixUseA> a; coopMatMulAdd(a, a, a); }",
            "for A, B and the accumulator",
        ),
        (
            Stage::RayGeneration,
            "EXT_ray_tracing",
            "void main() { executeCallableEXT(0, 3); }",
            "no payload is declared at location 3",
        ),
        (
            Stage::ClosestHit,
            "EXT_ray_tracing",
            "hitAttributeEXT vec2 at; void main() { at.x = 1; }",
            "cannot write to an input",
        ),
        (
            Stage::Miss,
            "EXT_ray_tracing",
            "void main() { terminateRayEXT; }",
            "a miss shader cannot use `terminateRayEXT`",
        ),
        (
            Stage::Mesh,
            "EXT_mesh_shader",
            "layout(max_vertices = 3, triangles) out; void main() {}",
            "max_primitives",
        ),
        (
            Stage::Vertex,
            "ARB_enhanced_layouts",
            "layout(xfb_offset = 0) out vec2 a; layout(xfb_offset = 4) out float b; void main() {}",
            "overlaps",
        ),
        (
            Stage::Compute,
            "EXT_spirv_intrinsics",
            "spirv_instruction(id = 1) int f(spirv_literal int x); void main() { int y = 1; f(y); }",
            "must be a scalar constant",
        ),
    ] {
        assert_refused(stage, &enabled(extension, rest), wanted);
    }
}

#[test]
fn a_built_in_block_keeps_its_stream() {
    let text = "layout(points) in; layout(points, max_vertices = 1) out; layout(stream = 1) out gl_PerVertex { vec4 gl_Position; };
        void main() { gl_Position = vec4(1); EmitStreamVertex(1); }";
    assert_eq!(
        global::<Varying>(&compile(&glsl(Stage::Geometry), text), "gl_Position").port.decorations,
        [Decoration::Stream(1)]
    );
}
