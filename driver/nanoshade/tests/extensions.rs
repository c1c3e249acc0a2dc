//! Each of Vulkan's extensions gives valid SPIR-V that asks for what it needs and no more, through every pipeline.

mod support;

use support::{Folder, assert_has, has_current_spirv_tools};

/// Compiles a shader in each way, and checks what its assembly has and lacks. No pass may change what it does.
#[track_caller]
fn check(name: &str, extensions: &str, body: &str, wanted: &[&str], unwanted: &[&str]) {
    let enabled: String = extensions
        .split_whitespace()
        .map(|name| format!("#extension GL_{name} : require\n"))
        .collect();
    let folder = Folder::with(&[(name, &format!("#version 460\n{enabled}{body}"))]);
    folder.ok(&format!("check -O {name}"));
    if has_current_spirv_tools() {
        for flags in ["", " -O", " --pipeline lowered", " --pipeline lowered -O"] {
            assert_has(&folder.assembly(&format!("compile {name}{flags}")), wanted, unwanted);
        }
    }
}

#[test]
fn numbers_that_are_only_stored_need_no_arithmetic() {
    let body = "layout(binding = 0) buffer B { f16vec2 h; u8vec4 b; int16_t s; float f; };
        void main() { h = f16vec2(f, 1); f = float(h.y) + float(b.z); s = int16_t(uint(b.x)); b.w = uint8_t(7); }";
    let wanted = ["StorageBuffer16BitAccess", "StorageBuffer8BitAccess"];
    let folder = Folder::with(&[(
        "a.comp",
        &format!(
            "#version 460\n#extension GL_EXT_shader_16bit_storage : require\n#extension GL_EXT_shader_8bit_storage : require\n{body}"
        ),
    )]);
    for flags in ["", " -O"] {
        assert_has(
            &folder.assembly(&format!("compile a.comp{flags}")),
            &wanted,
            &["Capability Float16", "Capability Int8", "Capability Int16"],
        );
    }
}

#[test]
fn sized_arithmetic_dots_and_atomics() {
    let extensions = "EXT_shader_explicit_arithmetic_types EXT_integer_dot_product EXT_shader_atomic_int64 EXT_shader_atomic_float EXT_bfloat16";
    let body = "layout(binding = 0) buffer B { uint64_t big; float sum; bfloat16_t brain; i8vec4 v; int16_t rest[]; };
        layout(binding = 1) uniform U { uint8_t k; f16mat2 m; };
        void main() {
            atomicMax(big, uint64_t(k) << 40); atomicAdd(sum, float((m * m[1]).x) + float(brain));
            rest[rest.length() - 1] = int16_t(dotEXT(v, u8vec4(k))) * -3s;
        }";
    check(
        "a.comp",
        extensions,
        body,
        &["Int64Atomics", "OpAtomicFAddEXT", "OpSUDot", "BFloat16KHR", "OpConstant %short -3"],
        &[],
    );
}

#[test]
fn a_reference_says_its_alignment() {
    let body = "layout(buffer_reference, buffer_reference_align = 8) buffer Node { Node next; uint a, b; };
        layout(push_constant) uniform P { Node first; };
        void main() { Node n = first.next; n.b = n.a; }";
    check(
        "a.comp",
        "EXT_buffer_reference",
        body,
        &["PhysicalStorageBuffer64", "Aligned 4"],
        &["Capability Int64"],
    );
}

#[test]
fn the_memory_model_moves_coherence_to_each_access() {
    let body = "#pragma use_vulkan_memory_model
        layout(binding = 0) workgroupcoherent buffer B { uint flag, data; };
        layout(binding = 1, r32ui) coherent uniform uimage2D image;
        shared uint zeroed = {};
        void main() {
            data = zeroed + imageLoad(image, ivec2(0)).x;
            controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
            atomicStore(flag, 1, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
        }";
    let wanted = [
        "MakePointerAvailable",
        "MakeTexelVisible",
        "OpAtomicStore",
        "VulkanMemoryModelDeviceScope",
        "OpConstantNull",
    ];
    check(
        "a.comp",
        "KHR_memory_scope_semantics EXT_null_initializer",
        body,
        &wanted,
        &["Coherent"],
    );
}

#[test]
fn cooperative_matrices_of_a_specialised_size() {
    let body = "layout(local_size_x = 4) in; layout(constant_id = 0) const uint N = 4;
        layout(binding = 0) buffer B { vec4 data[]; };
        #define Of(use) coopmat<float, gl_ScopeSubgroup, N, N, use>
        void main() {
            Of(gl_MatrixUseA) a; Of(gl_MatrixUseB) b = Of(gl_MatrixUseB)(2); Of(gl_MatrixUseAccumulator) sums[2] = Of(2)[](Of(2)(0), Of(2)(1));
            coopMatLoad(a, data, 0, 1, gl_CooperativeMatrixLayoutRowMajor);
            for (int i = 0; i < a.length(); i++) a[i] += 1;
            coopMatStore(-coopMatMulAdd(a, b, sums[1]) * 0.5, data, 4, 1, gl_CooperativeMatrixLayoutColumnMajor);
        }";
    check(
        "a.comp",
        "KHR_cooperative_matrix",
        body,
        &["OpCooperativeMatrixMulAddKHR", "OpCooperativeMatrixLengthKHR", "OpMatrixTimesScalar"],
        &[],
    );
}

#[test]
fn payloads_keep_their_structs() {
    let body = "struct Hit { vec3 colour; bool done; }; struct Path { Hit hits[2]; uint depth; };
        layout(location = 0) rayPayloadInEXT Path path; layout(location = 1) rayPayloadEXT Hit next; hitAttributeEXT vec2 at;
        layout(binding = 0) uniform accelerationStructureEXT scene; layout(shaderRecordEXT) buffer Record { float far; };
        void trace(accelerationStructureEXT where) {
            if (path.depth < 2) traceRayEXT(where, gl_RayFlagsOpaqueEXT, 255, 0, 0, 0, gl_ObjectToWorldEXT * vec4(at, 0, 1), 0, gl_WorldRayDirectionEXT, far, 1);
        }
        void main() { next = Hit(vec3(gl_HitTEXT), false); trace(scene); path.hits[path.depth & 1] = next; }";
    check(
        "a.rchit",
        "EXT_ray_tracing",
        body,
        &["OpTraceRayKHR", "%Hit = OpTypeStruct %v3float %bool", "ShaderRecordBufferKHR"],
        &[],
    );
}

#[test]
fn an_any_hit_shader_can_end_in_the_step_of_a_loop() {
    let body = "layout(location = 0) rayPayloadInEXT int count;
        void step() { if (++count > gl_PrimitiveID) ignoreIntersectionEXT; }
        void main() { for (; count < 9; step()) if (count == 5) terminateRayEXT; }";
    check(
        "a.rahit",
        "EXT_ray_tracing",
        body,
        &["OpIgnoreIntersectionKHR", "OpTerminateRayKHR"],
        &[],
    );
}

#[test]
fn a_ray_query_is_passed_by_reference() {
    let body = "layout(binding = 0) buffer B { uvec2 address; vec3 found; };
        void finish(rayQueryEXT query) { while (rayQueryProceedEXT(query)) rayQueryConfirmIntersectionEXT(query); }
        void main() {
            rayQueryEXT queries[2];
            rayQueryInitializeEXT(queries[1], accelerationStructureEXT(address), 0, 255, vec3(0), 0, vec3(1), 9);
            finish(queries[1]);
            found = rayQueryGetIntersectionObjectToWorldEXT(queries[1], true)[3];
        }";
    check(
        "a.comp",
        "EXT_ray_query",
        body,
        &["OpConvertUToAccelerationStructureKHR", "OpRayQueryGetIntersectionObjectToWorldKHR"],
        &[],
    );
}

#[test]
fn task_and_mesh_shaders() {
    let payload = "struct Work { uint first; }; taskPayloadSharedEXT Work work;";
    let body = format!("{payload} void main() {{ work.first = 3; EmitMeshTasksEXT(2, 1, 1); }}");
    check(
        "a.task",
        "EXT_mesh_shader",
        &body,
        &["OpEmitMeshTasksEXT %uint_2 %uint_1 %uint_1 %work"],
        &[],
    );
    let body = format!(
        "{payload} layout(local_size_x = 3) in; layout(triangles, max_vertices = 3, max_primitives = 1) out;
        layout(location = 0) out V {{ vec2 uv; }} vertices[]; layout(location = 1) perprimitiveEXT out vec3 normals[];
        void main() {{
            uint me = gl_LocalInvocationIndex;
            SetMeshOutputsEXT(3, 1);
            gl_MeshVerticesEXT[me].gl_Position = vec4(work.first); gl_MeshVerticesEXT[me].gl_ClipDistance[1] = 1; vertices[me].uv = vec2(me);
            normals[0][me] = 1;
            if (me == 0) {{ gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2); gl_MeshPrimitivesEXT[0].gl_CullPrimitiveEXT = false; }}
        }}"
    );
    check(
        "a.mesh",
        "EXT_mesh_shader",
        &body,
        &["OutputPrimitivesEXT 1", "OpDecorate %normals PerPrimitiveEXT", "CullPrimitiveEXT"],
        &[],
    );
}

#[test]
fn what_fragments_can_ask() {
    let extensions = "EXT_demote_to_helper_invocation ARB_fragment_shader_interlock ARB_shader_stencil_export EXT_fragment_shader_barycentric ARB_sparse_texture_clamp EXT_debug_printf";
    let body = "layout(sample_interlock_unordered) in; layout(location = 0) pervertexEXT in uint ids[]; layout(location = 0) out vec4 colour;
        layout(binding = 0) uniform sampler2D sparse;
        void main() {
            if (!sparseTexelsResidentARB(sparseTextureClampARB(sparse, gl_BaryCoordEXT.xy, 1.0, colour))) demote;
            beginInvocationInterlockARB(); gl_FragStencilRefARB = int(ids[2]); endInvocationInterlockARB();
            if (!helperInvocationEXT()) debugPrintfEXT(\"%v4f\", colour);
        }";
    let wanted = [
        "OpImageSparseSampleImplicitLod",
        "MinLod",
        "OpDemoteToHelperInvocation",
        "SampleInterlockUnorderedEXT",
        "StencilRefReplacingEXT",
        "PerVertexKHR",
        "NonSemantic.DebugPrintf",
    ];
    check("a.frag", extensions, body, &wanted, &[]);
}

#[test]
fn intrinsics_are_written_as_they_are_given() {
    let body = "spirv_execution_mode(extensions = [\"SPV_KHR_float_controls\"], capabilities = [4464], 4459, 32);
        spirv_instruction(set = \"GLSL.std.450\", id = 35) float split(float x, spirv_by_reference float whole);
        spirv_instruction(id = 81) float lane(vec2 v, spirv_literal int index);
        spirv_decorate(11, 29) in uint gl_Index;
        layout(binding = 0) buffer B { vec2 v; };
        void main() { float whole = 0; v.x = split(lane(v, 1), whole); v.y = whole + gl_Index; }";
    check(
        "a.comp",
        "EXT_spirv_intrinsics",
        body,
        &["DenormPreserve 32", " Modf ", "OpCompositeExtract", "BuiltIn LocalInvocationIndex"],
        &[],
    );
}

#[test]
fn medium_precision_is_kept_apart_from_full() {
    let text = "#version 320 es\nlayout(location = 0) in highp float h; layout(location = 0) out highp vec2 o;
        void main() { mediump float m = h; o = vec2(sin(m), sin(h)); }";
    let assembly = Folder::with(&[("a.frag", text)]).assembly("compile -O a.frag");
    assert_eq!(
        [" Sin ", "RelaxedPrecision"].map(|part| assembly.matches(part).count()),
        [2, 1],
        "{assembly}"
    );
}

#[test]
fn spirv_for_opengl_has_loose_uniforms_and_no_sets() {
    let text = "#version 450\nlayout(location = 3) uniform vec4 shift; layout(binding = 0) uniform B { float z; };
        layout(binding = 0) uniform sampler2D map;
        void main() { gl_Position = shift * gl_VertexID + z * gl_InstanceID + texture(map, vec2(GL_SPIRV)); }";
    let folder = Folder::with(&[("a.vert", text)]);
    let assembly = folder.shell("$N glslc --target-env=opengl a.vert -o a.spv && spirv-val --target-env opengl4.5 a.spv && spirv-dis a.spv");
    assert_has(
        &assembly,
        &["%shift Location 3", "BuiltIn VertexId", "BuiltIn InstanceId", "%map Binding 0"],
        &["DescriptorSet"],
    );
}

#[test]
fn direct3d_names_the_feature_that_it_lacks() {
    for (extension, body, feature) in [
        (
            "EXT_buffer_reference",
            "layout(buffer_reference) buffer R { int x; }; layout(binding = 0) buffer B { R r; }; void main() { r.x = 1; }",
            "buffer references",
        ),
        ("EXT_debug_printf", "void main() { debugPrintfEXT(\"a\"); }", "debug messages"),
        ("EXT_ray_query", "void main() { rayQueryEXT q; rayQueryProceedEXT(q); }", "ray queries"),
        (
            "EXT_shader_explicit_arithmetic_types",
            "layout(binding = 0) buffer B { uint8_t b; }; void main() { b++; }",
            "numbers of 8, 16 and 64 bits",
        ),
    ] {
        let folder = Folder::with(&[(
            "a.comp",
            &format!("#version 460\n#extension GL_{extension} : require\n{body}"),
        )]);
        folder.fails("compile --target cs_5_0 a.comp -o a.dxbc", feature);
    }
}

#[test]
fn a_fragment_knows_its_density() {
    let body = "layout(location = 0) out ivec3 density;
        void main() { density = ivec3(gl_FragSizeEXT, gl_FragInvocationCountEXT); }";
    let wanted = ["SPV_EXT_fragment_invocation_density", "FragSize", "BuiltIn FragInvocationCount"];
    check("a.frag", "EXT_fragment_invocation_density", body, &wanted, &[]);
}
