//! SPIR-V as input: our own, glslang's, and what is not valid.

mod support;

use nanoshade::generate::{Config, Random, sketch, tree_from_seed};
use nanoshade::{MemoryIncludes, Options, Report, Shader, SourceFile};
use proptest::strategy::ValueTree;
use std::process::Command;

fn open(name: &str, bytes: &[u8], options: &Options) -> Result<Shader, Report> {
    let file = SourceFile::read_from(name, bytes)?;
    Shader::new(name, &file.text, options, &mut MemoryIncludes::default())
}

/// Runs a tool on a file, and gives the file that it writes.
fn tool(command: &[&str], name: &str, input: &[u8]) -> Option<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), input).unwrap();
    let output = Command::new(command[0])
        .args(&command[1..])
        .args([name, "-o", "out"])
        .current_dir(&folder)
        .output()
        .unwrap();
    output.status.success().then(|| std::fs::read(folder.path().join("out")).unwrap())
}

/// Generated GLSL for Vulkan, each after its file name. Vulkan has no arrays of arrays of textures.
fn shaders(count: u64) -> impl Iterator<Item = (String, String)> {
    let sketches = (0..2 * count)
        .map(sketch)
        .filter(|of| !of.is_hlsl && !of.is_old && !of.text.contains("grid["))
        .map(|of| (format!("a.{}", of.stage), of.text));
    sketches.chain(
        (0..count / 4).map(|seed| {
            ("a.comp".into(), tree_from_seed(&Config::portable(), seed).current().glsl())
        }),
    )
}

fn assert_agree(name: &str, text: &str, spirv: &[u8]) {
    let options = Options::default();
    let checked = open("a.spv", spirv, &options)
        .and_then(|other| open(name, text.as_bytes(), &options)?.check_against(&other));
    checked.unwrap_or_else(|report| panic!("{text}{report}"));
}

#[test]
fn what_glslang_writes_agrees_with_our_front_end() {
    let mut count = 0;
    for (position, (name, text)) in shaders(80).enumerate() {
        let Some(spirv) =
            tool(&["glslangValidator", "--target-env", "vulkan1.1"], &name, text.as_bytes())
        else {
            continue;
        };
        let optimized = (position % 2 == 0).then(|| {
            tool(
                &[
                    "spirv-opt",
                    "--merge-return",
                    "--inline-entry-points-exhaustive",
                    "--ssa-rewrite",
                    "--merge-blocks",
                ],
                "a.spv",
                &spirv,
            )
        });
        assert_agree(&name, &text, &optimized.flatten().unwrap_or(spirv));
        count += 1;
    }
    assert!(count > 80, "{count}");
}

#[test]
fn our_own_output_reads_back_with_its_meaning_and_its_reflection() {
    for (position, (name, text)) in shaders(120).enumerate() {
        let mut options = Options::default();
        (options.reflect, options.pipeline) = (true, Some(nanoshade::Pipeline::ALL[position % 2]));
        let Ok(first) = open(&name, text.as_bytes(), &options).unwrap().compile() else { continue };
        if position % 2 == 0 {
            assert_agree(&name, &text, &first.bytes());
        }
        options.pipeline = None;
        let second = open("a.spv", &first.bytes(), &options)
            .and_then(Shader::compile)
            .unwrap_or_else(|report| panic!("{text}{report}"));
        let third = open("a.spv", &second.bytes(), &options).and_then(Shader::compile).unwrap();
        // A use that does nothing may go on the way.
        let [second, third] = [second, third].map(|of| {
            of.reflection.unwrap().to_json().replace(r#""used": false"#, r#""used": true"#)
        });
        assert_eq!(second, third, "{text}");
    }
}

const WHITE: &str =
    "#version 450\nlayout(location = 0) out vec4 y;  void main() { y = vec4(1.0); }";

#[test]
fn a_difference_from_the_other_shader_is_an_error() {
    let options = Options::default();
    let grey = open("a.frag", WHITE.replace("1.0", "0.5").as_bytes(), &options)
        .and_then(Shader::compile)
        .unwrap()
        .bytes();
    let report = open("a.frag", WHITE.as_bytes(), &options)
        .unwrap()
        .check_against(&open("a.spv", &grey, &options).unwrap())
        .unwrap_err();
    assert!(report.to_string().contains("was 1.0, and is now 0.5"), "{report}");
}

#[test]
fn either_order_of_bytes_is_read() {
    let options = Options::default();
    let compiled = open("a.frag", WHITE.as_bytes(), &options).and_then(Shader::compile).unwrap();
    let swapped: Vec<_> = compiled.spirv.iter().flat_map(|word| word.to_be_bytes()).collect();
    let [one, other] =
        [compiled.bytes(), swapped].map(|bytes| open("a.spv", &bytes, &options).unwrap().text());
    assert_eq!(one, other);
}

/// Shaders with today's features: a file name, the extensions, the text, and what the SPIR-V must still say after it has
/// been read and written again.
#[rustfmt::skip]
const FEATURES: &[(&str, &str, &str, &[&str])] = &[
    ("sizes.comp", "EXT_shader_explicit_arithmetic_types", "
        layout(constant_id = 0) const int16_t bias = -3s;
        layout(binding = 0) buffer B { int64_t l; uint64_t ul; f16vec2 h; u8vec4 b; int16_t s; uint16_t us; int8_t c; uint w; };
        void main() {
            l = l * c + s - 5000000000l + bias;  ul = (ul >> (us & 63us)) + us;  w = pack32(b) + packFloat2x16(h);
            h = max(h, 0.5hf) * float16_t(c);  b = unpack8(uint(ul)) - b.wzyx;  c = int8_t(us) >> 2;
        }", &["OpCapability Int64", "OpSpecConstant %short -3"]),
    ("stored.comp", "EXT_shader_16bit_storage EXT_shader_8bit_storage", "
        layout(binding = 0) buffer B { float16_t h; int16_t s; uint8_t b; int i; };
        void main() { i = int(s) + int(uint(b));  h = float16_t(float(h) * 2.0); }", &["StorageBuffer8BitAccess"]),
    ("brain.comp", "EXT_bfloat16 EXT_shader_explicit_arithmetic_types", "
        layout(binding = 0) buffer B { bfloat16_t x, y; };
        void main() { x = bfloat16_t(float(y) + 1.0);  y = bfloat16_t(1.5); }", &["BFloat16KHR"]),
    ("dots.comp", "EXT_integer_dot_product EXT_shader_explicit_arithmetic_types", "
        layout(binding = 0) buffer B { ivec4 v; uvec4 u; i16vec2 s; int a, b; uint c; };
        void main() { a = dotPacked4x8EXT(a, c) + dotEXT(u, v) + dotEXT(s, s);  b = dotPacked4x8AccSatEXT(b, b, a);  c = dotEXT(u, u); }",
        &["OpSUDot", "OpSDotAccSat", "OpUDot"]),
    ("atomics.comp", "KHR_memory_scope_semantics EXT_shader_atomic_int64 EXT_shader_atomic_float ARB_gpu_shader_int64", "
        layout(binding = 0) buffer B { int64_t l; float f; uint u, v; };
        void main() {
            atomicMin(l, -7l);  atomicAdd(f, 1.0);
            v = atomicLoad(u, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire);
            atomicStore(u, 3u, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
        }", &["OpAtomicSMin %long", "OpAtomicFAddEXT", "%uint_1 %uint_66", "%uint_2 %uint_68"]),
    ("model.comp", "KHR_memory_scope_semantics", "
        #pragma use_vulkan_memory_model
        layout(binding = 0) workgroupcoherent buffer A { uint a; };  layout(binding = 1) nonprivate buffer B { uint b; };
        layout(binding = 2, r32ui) devicecoherent uniform uimage2D image;
        void main() {
            a = b;  barrier();  imageStore(image, ivec2(0), uvec4(a));
            memoryBarrier(gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease | gl_SemanticsMakeAvailable);
        }", &["Logical Vulkan", "MakePointerAvailable|NonPrivatePointer %uint_2", " NonPrivatePointer\n", "MakeTexelAvailable|NonPrivateTexel %uint_1", "%uint_1 %uint_8260"]),
    ("list.comp", "EXT_buffer_reference2 ARB_gpu_shader_int64", "
        layout(buffer_reference) buffer Node;
        layout(buffer_reference, buffer_reference_align = 8) buffer Node { Node next; vec2 value; };
        layout(binding = 0) buffer B { Node first; uint64_t number; vec2 sum; };
        vec2 get(Node node) { return node.value; }
        void main() { Node at = first;  for (int i = 0; i < 3; i++) { sum += get(at + i);  at = at.next; }  Node(number).next = at; }",
        &["PhysicalStorageBuffer64", "Aligned 8"]),
    ("a.rgen", "EXT_ray_tracing", "
        struct Hit { vec3 colour; bool done; };  struct Ray { Hit hits[2]; };
        layout(location = 0) rayPayloadEXT Ray ray;  layout(location = 1) callableDataEXT float data;
        layout(binding = 0) uniform accelerationStructureEXT scene;  layout(binding = 1) buffer B { vec3 colour; };
        layout(shaderRecordEXT) buffer Record { uvec2 other; uint mask; };
        void main() {
            ray = Ray(Hit[](Hit(vec3(0), false), Hit(vec3(1), true)));  data = 1.0;
            traceRayEXT(scene, 0, mask, 0, 0, 0, vec3(gl_LaunchIDEXT), 0.0, vec3(1), 9.0, 0);
            traceRayEXT(accelerationStructureEXT(other), 0, mask, 0, 0, 0, vec3(0), 0.0, vec3(1), 9.0, 0);
            executeCallableEXT(2, 1);  colour = ray.hits[mask & 1].colour * data;
        }", &["OpConvertUToAccelerationStructureKHR", "OpExecuteCallableKHR", "ShaderRecordBufferKHR"]),
    ("a.rint", "EXT_ray_tracing", "
        hitAttributeEXT vec2 where;
        void main() { where = gl_ObjectRayOriginEXT.xy;  if (reportIntersectionEXT(gl_RayTmaxEXT, 1)) where.x = gl_RayTmaxEXT; }", &["OpReportIntersectionKHR"]),
    ("a.rahit", "EXT_ray_tracing", "
        hitAttributeEXT vec2 where;  layout(location = 0) rayPayloadInEXT vec3 point;
        void main() { if (where.x < 0.5) ignoreIntersectionEXT;  point = gl_ObjectToWorldEXT * vec4(where, 0, 1);  terminateRayEXT; }",
        &["OpIgnoreIntersectionKHR", "OpTerminateRayKHR", "BuiltIn ObjectToWorldKHR"]),
    ("old.rchit", "NV_ray_tracing", "
        layout(location = 3) rayPayloadNV float a;  layout(location = 5) rayPayloadInNV vec2 b;
        layout(binding = 0) uniform accelerationStructureNV scene;
        void main() { a = b.x;  traceNV(scene, 0, 1, 0, 0, 0, vec3(0), 0.0, vec3(1), gl_HitTNV, 3);  b.y = a; }", &["OpTraceNV"]),
    ("query.comp", "EXT_ray_query", "
        layout(binding = 0) uniform accelerationStructureEXT scene;  layout(binding = 1) buffer B { vec3 point; };
        void main() {
            rayQueryEXT query;  rayQueryInitializeEXT(query, scene, 0, 255, point, 0.0, vec3(1), 9.0);
            while (rayQueryProceedEXT(query)) if (rayQueryGetIntersectionTEXT(query, false) > 0.5) rayQueryConfirmIntersectionEXT(query);
            point = rayQueryGetIntersectionObjectToWorldEXT(query, true)[3];
        }", &["OpRayQueryGetIntersectionObjectToWorldKHR"]),
    ("a.task", "EXT_mesh_shader", "
        struct Work { uint first; };  taskPayloadSharedEXT Work work;
        void main() { work.first = gl_WorkGroupID.x;  EmitMeshTasksEXT(2, 1, 1); }", &["OpEmitMeshTasksEXT"]),
    ("a.mesh", "EXT_mesh_shader", "
        layout(triangles, max_vertices = 3, max_primitives = 1) out;  taskPayloadSharedEXT uint first;
        layout(location = 0) perprimitiveEXT out vec2 flat_colour[];
        void main() {
            SetMeshOutputsEXT(3, 1);  gl_MeshVerticesEXT[1].gl_Position = vec4(first);  flat_colour[0] = vec2(1);
            gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);  gl_MeshPrimitivesEXT[0].gl_CullPrimitiveEXT = first > 3;
        }", &["OutputPrimitivesEXT 1", "PerPrimitiveEXT"]),
    ("matrices.comp", "KHR_cooperative_matrix KHR_memory_scope_semantics EXT_shader_explicit_arithmetic_types", "
        layout(local_size_x = 32) in;  layout(constant_id = 0) const uint N = 8;
        layout(binding = 0) buffer I { int8_t bytes[256]; };  layout(binding = 1) buffer O { float sums[256]; };
        void main() {
            coopmat<int8_t, gl_ScopeSubgroup, N, N, gl_MatrixUseA> a;  coopMatLoad(a, bytes, 0, 8, gl_CooperativeMatrixLayoutColumnMajor);
            coopmat<uint8_t, gl_ScopeSubgroup, N, N, gl_MatrixUseB> b = coopmat<uint8_t, gl_ScopeSubgroup, N, N, gl_MatrixUseB>(200);
            coopmat<int, gl_ScopeSubgroup, N, N, gl_MatrixUseAccumulator> c = coopmat<int, gl_ScopeSubgroup, N, N, gl_MatrixUseAccumulator>(1);
            c = coopMatMulAdd(a, b, c) * 3 - c;
            for (int i = 0; i < c.length(); i++) c[i] += i;
            coopMatStore(coopmat<float, gl_ScopeSubgroup, N, N, gl_MatrixUseAccumulator>(c), sums, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
        }", &["MatrixASignedComponentsKHR|MatrixCSignedComponentsKHR", "OpCooperativeMatrixLengthKHR"]),
    ("ends.frag", "EXT_demote_to_helper_invocation EXT_terminate_invocation", "
        layout(location = 0) in float x;  layout(location = 0) out float y;  layout(binding = 0) buffer B { float z; };
        void main() { if (x < 0.2) demote;  if (x > 0.8) terminateInvocation;  z = x;  y = helperInvocationEXT() ? 0.0 : x; }",
        &["OpDemoteToHelperInvocation", "OpTerminateInvocation", "OpIsHelperInvocationEXT"]),
    ("interlock.frag", "ARB_fragment_shader_interlock ARB_shader_stencil_export EXT_fragment_shading_rate EXT_fragment_shader_barycentric", "
        layout(sample_interlock_ordered) in;  layout(location = 0) pervertexEXT in float x[];  layout(binding = 0) coherent buffer B { float z; };
        void main() {
            gl_FragStencilRefARB = gl_ShadingRateEXT;
            beginInvocationInterlockARB();  z = x[2] * gl_BaryCoordEXT.z;  endInvocationInterlockARB();
        }", &["StencilRefReplacingEXT", "PerVertexKHR", "OpBeginInvocationInterlockEXT"]),
    ("sparse.frag", "ARB_sparse_texture2", "
        layout(binding = 0) uniform sampler2D image;  layout(location = 0) out vec4 y;
        void main() { if (!sparseTexelsResidentARB(sparseTextureARB(image, gl_FragCoord.xy, y)) && !sparseTexelsResidentARB(sparseTexelFetchARB(image, ivec2(1), 0, y))) discard; }",
        &["OpImageSparseSampleImplicitLod", "OpImageSparseFetch"]),
    ("debug.comp", "EXT_debug_printf ARB_shader_clock EXT_shader_realtime_clock ARB_gpu_shader_int64", r#"
        void main() { debugPrintfEXT("%lu and %v2u", clockARB(), clockRealtime2x32EXT()); }"#, &["\"%lu and %v2u\"", "OpReadClockKHR"]),
    ("lanes.comp", "KHR_shader_subgroup_rotate KHR_shader_subgroup_vote EXT_shader_quad_control EXT_null_initializer", "
        layout(local_size_x = 8) in;  layout(binding = 0) buffer B { uint x[8]; };  shared uint zeros[8] = {};
        void main() {
            uint me = gl_LocalInvocationIndex;
            x[me] = subgroupRotate(me, 1) + subgroupClusteredRotate(x[me], 1, 4) + uint(subgroupQuadAny(me == 1)) + zeros[me];
        }", &["OpGroupNonUniformRotateKHR", "OpGroupNonUniformQuadAnyKHR", "OpConstantNull"]),
    ("captured.vert", "", "
        layout(location = 0, xfb_buffer = 1, xfb_offset = 8, xfb_stride = 64) out Block { float a; dvec2 b; } block;
        void main() { block.a = 1.0;  block.b = dvec2(2); }", &["XfbBuffer 1", "XfbStride 64", "Offset 8", "Offset 16"]),
    ("heap.comp", "EXT_descriptor_heap EXT_nonuniform_qualifier", "
        layout(descriptor_heap) uniform texture2D textures[];  layout(descriptor_heap) uniform sampler samplers[];
        layout(descriptor_heap) buffer B { vec4 colour; uint which; } buffers[];
        void main() { buffers[1].colour = textureLod(sampler2D(textures[buffers[2].which & 3], samplers[0]), vec2(0.5), 0.0); }",
        &["SamplerHeapEXT", "OpBufferPointerEXT"]),
    ("vendor.comp", "EXT_spirv_intrinsics EXT_shader_explicit_arithmetic_types", r#"
        spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4467], 4462, 16);
        spirv_instruction(extensions = ["SPV_VALVE_mixed_float_dot_product"], capabilities = [6912], id = 6916)
        float mixed(f16vec2 a, f16vec2 b, float sum);
        layout(binding = 0) buffer B { f16vec2 h; float sum; };
        void main() { sum = mixed(h, h.yx, sum); }"#, &["RoundingModeRTE 16", "OpFDot2MixAcc32VALVE"]),
];

fn feature_text(extensions: &str, body: &str) -> String {
    let lines =
        extensions.split_whitespace().map(|name| format!("#extension GL_{name} : require\n"));
    format!("#version 460\n{}{body}\n", lines.collect::<String>())
}

/// Compiles a module again, and gives the assembly of the result, which is valid.
fn written_again(spirv: &[u8]) -> String {
    let compiled = open("a.spv", spirv, &Options::default()).and_then(Shader::compile);
    let compiled = compiled.unwrap_or_else(|report| panic!("{report}"));
    nanoshade_vulkan::validate(&compiled.spirv).unwrap();
    String::from_utf8(tool(&["spirv-dis"], "a.spv", &compiled.bytes()).unwrap()).unwrap()
}

#[test]
fn each_of_todays_features_reads_back_with_its_meaning() {
    if !support::has_current_spirv_tools() {
        return;
    }
    for &(name, extensions, body, wanted) in FEATURES {
        let text = feature_text(extensions, body);
        for (position, pipeline) in nanoshade::Pipeline::ALL.into_iter().enumerate() {
            println!("{name} through {pipeline}");
            let mut options = Options::default();
            options.pipeline = Some(pipeline);
            let first = open(name, text.as_bytes(), &options).and_then(Shader::compile);
            let first = first.unwrap_or_else(|report| panic!("{report}")).bytes();
            assert_agree(name, &text, &first);
            let assembly = written_again(&first);
            for wanted in wanted.iter().filter(|_| position == 0) {
                assert!(assembly.contains(wanted), "{name} lacks {wanted:?}:\n{assembly}");
            }
        }
    }
}

#[test]
fn only_what_was_relaxed_stays_relaxed() {
    let text = "#version 310 es\nlayout(location = 0) in mediump float x;  layout(location = 1) in highp float z;
        layout(location = 0) out highp vec2 y;  void main() { y = vec2(x * x, z + z); }";
    let first = open("a.frag", text.as_bytes(), &Options::default()).and_then(Shader::compile);
    let assembly = written_again(&first.unwrap().bytes());
    let is_relaxed = |definition| {
        let line = assembly.lines().find(|line| line.contains(definition)).unwrap();
        assembly.contains(&format!(
            "OpDecorate {} RelaxedPrecision",
            line.split_whitespace().next().unwrap()
        ))
    };
    assert_eq!(["%x = ", "OpFMul", "%z = ", "OpFAdd"].map(is_relaxed), [true, true, false, false]);
}

/// A compute shader from assembly. `%x` and `%y` point to two 64-bit integers in a buffer.
fn assembled(annotations: &str, globals: &str, code: &str) -> Vec<u8> {
    let text = format!(
        r#"OpCapability Shader  OpCapability Int64  OpCapability PhysicalStorageBufferAddresses
        OpMemoryModel PhysicalStorageBuffer64 GLSL450
        OpEntryPoint GLCompute %main "main" %buffer  OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %B Block  OpMemberDecorate %B 0 Offset 0  OpMemberDecorate %B 1 Offset 8
        OpDecorate %buffer DescriptorSet 0  OpDecorate %buffer Binding 0  {annotations}
        %void = OpTypeVoid  %function = OpTypeFunction %void  %int = OpTypeInt 32 1  %long = OpTypeInt 64 0
        %0i = OpConstant %int 0  %1i = OpConstant %int 1
        %B = OpTypeStruct %long %long  %to_B = OpTypePointer StorageBuffer %B  %to_long = OpTypePointer StorageBuffer %long
        %buffer = OpVariable %to_B StorageBuffer  {globals}
        %main = OpFunction %void None %function  %start = OpLabel
        %x = OpAccessChain %to_long %buffer %0i  %y = OpAccessChain %to_long %buffer %1i
        {code}  OpReturn  OpFunctionEnd"#
    );
    tool(&["spirv-as", "--target-env", "vulkan1.2"], "a.spvasm", text.as_bytes()).unwrap()
}

fn assert_assembly_means(spirv: &[u8], statements: &str) {
    let body = format!(
        "layout(binding = 0) buffer B {{ uint64_t x, y; }};  void main() {{ {statements} }}"
    );
    assert_agree("a.comp", &feature_text("ARB_gpu_shader_int64", &body), spirv);
    written_again(spirv);
}

#[test]
fn a_pointer_into_physical_storage_is_its_address() {
    let spirv = assembled(
        "OpDecorate %row ArrayStride 8  OpMemberDecorate %S 0 Offset 0  OpMemberDecorate %S 1 Offset 16  OpDecorate %at_S ArrayStride 48",
        "%4i = OpConstant %int 4  %row = OpTypeArray %long %4i  %S = OpTypeStruct %long %row
        %at_S = OpTypePointer PhysicalStorageBuffer %S  %at_long = OpTypePointer PhysicalStorageBuffer %long",
        "%a = OpLoad %long %x  %b = OpLoad %long %y  %i = OpSConvert %int %b  %p = OpConvertUToPtr %at_S %a
        %q = OpPtrAccessChain %at_S %p %i  OpBranch %next  %next = OpLabel
        %r = OpAccessChain %at_long %q %1i %b  %c = OpConvertPtrToU %long %r  OpStore %x %c",
    );
    assert_assembly_means(&spirv, "x += uint64_t(int64_t(int(y)) * 48l) + 16ul + y * 8ul;");
}

#[test]
fn an_access_promises_no_more_alignment_than_it_did() {
    let spirv = assembled(
        "",
        "%at_B = OpTypePointer PhysicalStorageBuffer %B  %at_long = OpTypePointer PhysicalStorageBuffer %long",
        "%a = OpLoad %long %x  %p = OpConvertUToPtr %at_B %a  %q = OpAccessChain %at_long %p %1i
        %b = OpLoad %long %q Aligned 16  %r = OpAccessChain %at_long %p %0i  OpStore %r %b Aligned 8",
    );
    let assembly = written_again(&spirv);
    assert_eq!(assembly.matches("Aligned 8").count(), 2, "{assembly}");
}

#[test]
fn an_array_may_be_empty_until_it_is_specialised() {
    let spirv = assembled(
        "OpDecorate %n SpecId 0",
        "%n = OpSpecConstant %int 1  %less = OpSpecConstantOp %int ISub %n %1i  %row = OpTypeArray %long %less
        %to_row = OpTypePointer Workgroup %row  %shared = OpVariable %to_row Workgroup",
        "",
    );
    assert!(written_again(&spirv).contains("OpSpecConstantOp %int ISub"));
}

#[test]
fn a_switch_compares_all_64_bits() {
    let spirv = assembled(
        "",
        "%far = OpConstant %long 4294967296",
        "%a = OpLoad %long %x  %b = OpBitwiseAnd %long %a %far  OpSelectionMerge %end None
        OpSwitch %b %end 0 %low 4294967296 %high
        %low = OpLabel  OpStore %y %a  OpBranch %end  %high = OpLabel  OpStore %y %far  OpBranch %end  %end = OpLabel",
    );
    assert_assembly_means(&spirv, "y = (x & 4294967296ul) == 0ul ? x : 4294967296ul;");
}

#[test]
fn what_is_not_supported_is_named_at_its_instruction() {
    let shared = "%to_shared = OpTypePointer Workgroup %B  %one = OpVariable %to_shared Workgroup  %two = OpVariable %to_shared Workgroup";
    let rows = [
        (
            "",
            "",
            "%a = OpLoad %long %x  %b = OpBitReverse %long %a",
            "`BitReverse` on U64",
            "OpBitReverse",
        ),
        (
            "OpExecutionMode %main RoundingModeRTZ 32",
            "",
            "",
            "the execution mode RoundingModeRTZ",
            "OpExecutionMode",
        ),
        ("", shared, "", "more than one shared block with an explicit layout", "OpVariable"),
        ("", "", "OpNop !0x0001fff0", "the opcode 65520", "Op65520"),
    ];
    for (annotations, globals, code, what, instruction) in rows {
        let spirv = assembled(annotations, globals, &format!("{code}  OpNop"));
        let said = open("a.spv", &spirv, &Options::default()).err().unwrap().to_string();
        assert!(
            said.contains(&format!("{what} is not supported")) && said.contains(instruction),
            "{said}"
        );
    }
}

#[test]
fn a_damaged_module_is_refused_or_compiled_and_never_blamed_on_the_compiler() {
    let (options, mut random, mut refused) = (Options::default(), Random(1), 0);
    let features = FEATURES
        .iter()
        .map(|&(name, extensions, body, _)| (name.into(), feature_text(extensions, body)));
    for (name, text) in shaders(40).chain(features) {
        let Ok(compiled) = open(&name, text.as_bytes(), &options).and_then(Shader::compile) else {
            continue;
        };
        for _ in 0..40 {
            let (mut words, count) = (compiled.spirv.clone(), compiled.spirv.len() as u32);
            let (at, other) =
                (random.between(1, count - 1) as usize, words[random.below(count) as usize]);
            words[at] = random.pick(&[
                other,
                other,
                words[at].wrapping_add(1),
                words[at] ^ 1 << 16,
                0,
                u32::MAX,
            ]);
            let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
            if let Err(report) = open("a.spv", &bytes, &options).and_then(Shader::compile) {
                assert!(!report.to_string().contains("internal error"), "{report}");
                refused += 1;
            }
        }
    }
    assert!(refused > 500, "{refused}");
}
