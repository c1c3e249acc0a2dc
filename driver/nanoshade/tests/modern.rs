//! Rays, meshes, pointers and cooperative matrices, run on a driver.
//!
//! A test is skipped on a device that lacks what it needs, unless `NANOSHADE_SKIP_NOTHING` is set.

mod support;

use nanoshade::{MemoryIncludes, Options, Pipeline};
use nanoshade_vulkan::{
    Binding, Buffer, Capability, Component, Descriptor, Device, Error, Format, Geometry, HitGroup,
    ImageInfo, Instance, MeshDraw, Numbers, Program, Session, Shape, Stages, Targets, Trace,
    Viewport,
};

type Outcome<T = ()> = Result<T, Error>;

const STAGES: [(&str, Stages); 10] = [
    ("comp", Stages::COMPUTE),
    ("frag", Stages::FRAGMENT),
    ("task", Stages::TASK_EXT),
    ("mesh", Stages::MESH_EXT),
    ("rgen", Stages::RAYGEN_KHR),
    ("rint", Stages::INTERSECTION_KHR),
    ("rahit", Stages::ANY_HIT_KHR),
    ("rchit", Stages::CLOSEST_HIT_KHR),
    ("rmiss", Stages::MISS_KHR),
    ("rcall", Stages::CALLABLE_KHR),
];

fn compile(name: &str, text: &str, options: &Options) -> Vec<u32> {
    nanoshade::compile(name, text, options, &mut MemoryIncludes::default()).unwrap().spirv
}

/// A session, and one way to compile for it.
struct Bench<'a> {
    session: Session<'a>,
    options: Options,
}

/// Runs `test` through each pipeline, with and without optimising.
fn on_device(needs: &[Capability], test: impl Fn(&mut Bench) -> Outcome) {
    let device = Device::new().unwrap();
    if let Err(lack) = needs.iter().try_for_each(|&need| device.require(need)) {
        return support::skip(&format!("{}: {lack}", device.name()));
    }
    if !support::has_current_spirv_tools() {
        return;
    }
    for (pipeline, optimize) in
        Pipeline::ALL.into_iter().flat_map(|one| [(one, false), (one, true)])
    {
        println!("pipeline {pipeline}, optimised: {optimize}");
        let mut options = Options::default();
        (options.pipeline, options.optimize) = (Some(pipeline), optimize);
        test(&mut Bench { session: device.session(), options }).unwrap();
    }
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_ne_bytes()).collect()
}

/// Bindings 0, 1 and so on of set 0.
fn bindings<const N: usize>(descriptors: [Descriptor; N]) -> Vec<Binding> {
    let bind =
        |(binding, one)| Binding { set: 0, binding, stages: Stages::ALL, descriptors: vec![one] };
    (0..).zip(descriptors).map(bind).collect()
}

impl Bench<'_> {
    /// Compiles each shader, given by its extension and the text that follows `shared`.
    fn program(
        &mut self,
        shared: &str,
        shaders: &[(&str, &str)],
        constants: &[(u32, u32)],
    ) -> Outcome<Program> {
        let mut modules = Vec::new();
        for &(extension, text) in shaders {
            let text = format!("#version 460\n{shared}\n{text}");
            let spirv = compile(&format!("test.{extension}"), &text, &self.options);
            nanoshade_vulkan::validate(&spirv)?;
            modules.push((STAGES.iter().find(|row| row.0 == extension).unwrap().1, spirv));
        }
        let modules = Vec::from_iter(modules.iter().map(|(stage, spirv)| (*stage, &spirv[..])));
        let constants = Vec::from_iter(constants.iter().map(|&(id, word)| (id, bytes(&[word]))));
        self.session.specialized_program(&modules, &constants)
    }

    fn buffer(&mut self, words: &[u32]) -> Outcome<Buffer> {
        self.session.buffer(&bytes(words))
    }

    fn words(&mut self, buffer: Buffer) -> Outcome<Vec<u32>> {
        let words = self.session.bytes(buffer)?.as_chunks().0.iter();
        Ok(words.map(|&word| u32::from_ne_bytes(word)).collect())
    }

    /// The scene for rays that go along z from `(x, 0.25, 0)`:
    ///
    /// | x | what the ray meets |
    /// | --- | --- |
    /// | 0.5 | an opaque triangle at z = 2 |
    /// | 4.5 | triangles at z = 1 and z = 3, which are not opaque |
    /// | 8.5 | the second of two boxes, from z = 4 to z = 8 |
    /// | 12.5 | a triangle that the mask 1 hides |
    fn scene(&mut self) -> Outcome<Descriptor> {
        let triangle = |z| [[0.0, 0.0, z], [2.0, 0.0, z], [0.0, 2.0, z]];
        let placed = |x, custom_index, geometry| {
            let mut instance = Instance { custom_index, ..Instance::new(geometry) };
            instance.transform[0][3] = x;
            instance
        };
        let boxes = vec![[[0.0, 5.0, 4.0], [1.0, 6.0, 8.0]], [[0.0, 0.0, 4.0], [1.0, 1.0, 8.0]]];
        let layers = Geometry::Triangles(vec![triangle(1.0), triangle(3.0)]);
        let instances = [
            placed(0.0, 10, Geometry::Triangles(vec![triangle(2.0)])),
            Instance { is_opaque: false, ..placed(4.0, 20, layers) },
            Instance { hit_group: 1, ..placed(8.0, 30, Geometry::Boxes(boxes)) },
            Instance { mask: 2, ..placed(12.0, 40, Geometry::Triangles(vec![triangle(2.0)])) },
        ];
        Ok(Descriptor::Scene(self.session.scene(&instances)?))
    }
}

#[test]
fn a_pipeline_traces_rays_through_all_six_stages() {
    let shared = "#extension GL_EXT_ray_tracing : require
        struct Hit { uint instance, primitive; float t; uint detail; };";
    let generation = "layout(binding = 0) uniform accelerationStructureEXT scene;
        layout(binding = 1) buffer Results { uvec4 results[]; };
        layout(location = 0) rayPayloadEXT Hit hit;
        layout(location = 1) callableDataEXT uint number;
        void main() {
            uint ray = gl_LaunchIDEXT.x;
            hit = Hit(0u, 0u, 0.0, gl_LaunchSizeEXT.x);
            traceRayEXT(scene, gl_RayFlagsNoneEXT, 1u, 0u, 0u, 1u, vec3(4 * ray + 0.5, 0.25, 0), 0.0, vec3(0, 0, 1), 50.0, 0);
            number = hit.instance;
            executeCallableEXT(ray & 1u, 1);
            results[ray] = uvec4(number, hit.primitive, round(hit.t), hit.detail);
        }";
    let intersection = "hitAttributeEXT vec2 where;
        void main() { where = gl_ObjectRayOriginEXT.xy; reportIntersectionEXT(5.0 + gl_PrimitiveID, 7u); }";
    let any_hit = "layout(location = 0) rayPayloadInEXT Hit hit;
        void main() { if (gl_PrimitiveID == 0) ignoreIntersectionEXT; hit.detail += 50000u; }";
    let closest_hit = "layout(location = 0) rayPayloadInEXT Hit hit;
        hitAttributeEXT vec2 where;
        layout(shaderRecordEXT, std430) buffer Record { uint bonus; };
        void main() {
            uint detail = bonus + uint(round(80.0 * where.x + 800.0 * where.y)) + (gl_HitKindEXT == 7u ? 70000u : 0u);
            hit = Hit(gl_InstanceCustomIndexEXT + gl_InstanceID, gl_PrimitiveID, gl_HitTEXT, hit.detail + detail);
        }";
    let miss = |instance| {
        format!("layout(location = 0) rayPayloadInEXT Hit hit;
        void main() {{ hit.instance = {instance}u; hit.t = gl_RayTmaxEXT; hit.primitive = uint(gl_WorldRayOriginEXT.x); }}")
    };
    let callable = |change| {
        format!("layout(location = 1) callableDataInEXT uint number; void main() {{ {change}; }}")
    };
    let shaders = [
        ("rgen", generation),
        ("rint", intersection),
        ("rahit", any_hit),
        ("rchit", closest_hit),
        ("rmiss", &miss(88)),
        ("rmiss", &miss(99)),
        ("rcall", &callable("number += 100u")),
        ("rcall", &callable("number *= 2u")),
    ];
    let hit = HitGroup { closest_hit: Some(3), ..HitGroup::default() };
    let hit_groups = &[
        HitGroup { any_hit: Some(2), record: bytes(&[1000]), ..hit.clone() },
        HitGroup { intersection: Some(1), record: bytes(&[2000]), ..hit },
    ];
    on_device(&[Capability::RayTracing], |bench| {
        let (program, results) = (bench.program(shared, &shaders, &[])?, bench.buffer(&[0; 16])?);
        let bindings = &bindings([bench.scene()?, Descriptor::StorageBuffer(results)]);
        let (push_constants, size) = (&[][..], [4, 1, 1]);
        bench.session.trace(&Trace {
            program,
            hit_groups,
            bindings,
            push_constants,
            size,
            depth: 1,
        })?;
        let expected = [[110, 0, 2, 1124], [42, 1, 3, 51124], [132, 1, 6, 72244], [198, 12, 50, 4]];
        assert_eq!(bench.words(results)?, expected.as_flattened());
        Ok(())
    });
}

#[test]
fn a_ray_query_confirms_triangles_and_generates_hits() {
    let shader = "#extension GL_EXT_ray_query : require
        layout(local_size_x = 4) in;
        layout(binding = 0) uniform accelerationStructureEXT scene;
        layout(binding = 1) buffer Results { uvec4 results[]; };
        void consider(rayQueryEXT query) {
            int primitive = rayQueryGetIntersectionPrimitiveIndexEXT(query, false);
            if (rayQueryGetIntersectionTypeEXT(query, false) == gl_RayQueryCandidateIntersectionAABBEXT)
                rayQueryGenerateIntersectionEXT(query, 5.0 + primitive);
            else if (primitive != 0)
                rayQueryConfirmIntersectionEXT(query);
        }
        void main() {
            uint ray = gl_LocalInvocationIndex;
            rayQueryEXT query;
            rayQueryInitializeEXT(query, scene, gl_RayFlagsNoneEXT, 1u, vec3(4 * ray + 0.5, 0.25, 0), 0.0, vec3(0, 0, 1), 50.0);
            while (rayQueryProceedEXT(query)) consider(query);
            uvec4 result = uvec4(rayQueryGetIntersectionTypeEXT(query, true), 0, 0, 0);
            if (result.x != gl_RayQueryCommittedIntersectionNoneEXT) {
                result.y = rayQueryGetIntersectionInstanceCustomIndexEXT(query, true);
                result.z = uint(round(rayQueryGetIntersectionTEXT(query, true)));
                result.w = uint(rayQueryGetIntersectionObjectToWorldEXT(query, true)[3].x);
            }
            if (result.x == gl_RayQueryCommittedIntersectionTriangleEXT)
                result.w += uint(round(dot(rayQueryGetIntersectionBarycentricsEXT(query, true), vec2(80, 800))));
            results[ray] = result;
        }";
    on_device(&[Capability::RayQuery], |bench| {
        let (program, results) =
            (bench.program("", &[("comp", shader)], &[])?, bench.buffer(&[9; 16])?);
        let bindings = bindings([bench.scene()?, Descriptor::StorageBuffer(results)]);
        bench.session.dispatch(program, &bindings, &[], [1; 3])?;
        let expected = [[1, 10, 2, 120], [1, 20, 3, 124], [2, 30, 6, 8], [0; 4]];
        assert_eq!(bench.words(results)?, expected.as_flattened());
        Ok(())
    });
}

#[test]
fn a_task_shader_launches_meshes_with_outputs_for_each_primitive() {
    let shared = "#extension GL_EXT_mesh_shader : require
        struct Work { uint row; uint tags[2]; };";
    let task = "layout(local_size_x = 2) in;
        taskPayloadSharedEXT Work work;
        void main() {
            uint row = gl_WorkGroupID.x, own = gl_LocalInvocationIndex;
            if (own == 0u) work.row = row;
            work.tags[own] = 100u * row + 10u * own + 10u;
            EmitMeshTasksEXT(2u - row, 1u, 1u);
        }";
    // A workgroup covers two pixels side by side with a triangle each. None is culled, since
    // `gl_CullPrimitiveEXT` crashes lavapipe 26.2.
    let mesh = "layout(local_size_x = 2) in;
        layout(triangles, max_vertices = 6, max_primitives = 2) out;
        taskPayloadSharedEXT Work work;
        layout(location = 0) flat out uint column[];
        layout(location = 1) perprimitiveEXT flat out uint tag[];
        void main() {
            uint own = gl_LocalInvocationIndex, group = gl_WorkGroupID.x;
            SetMeshOutputsEXT(6u, 2u);
            vec2 pixel = vec2(2u * group + own, work.row);
            for (uint corner = 0u; corner < 3u; corner++) {
                vec2 at = pixel + 1.4 * vec2(corner & 1u, corner >> 1);
                gl_MeshVerticesEXT[3u * own + corner].gl_Position = vec4(at / vec2(2, 1) - 1.0, 0, 1);
                column[3u * own + corner] = uint(pixel.x);
            }
            gl_PrimitiveTriangleIndicesEXT[own] = 3u * own + uvec3(0, 1, 2);
            gl_MeshPrimitivesEXT[own].gl_PrimitiveID = int(own) + 5;
            tag[own] = work.tags[group] + own;
        }";
    let fragment = "layout(location = 0) flat in uint column;
        layout(location = 1) perprimitiveEXT flat in uint tag;
        layout(location = 0) out uint colour;
        void main() { colour = 10000u * gl_PrimitiveID + 1000u * column + tag; }";
    on_device(&[Capability::TaskShader, Capability::MeshShader], |bench| {
        let program =
            bench.program(shared, &[("task", task), ("mesh", mesh), ("frag", fragment)], &[])?;
        let info = ImageInfo::new(Shape::TYPE_2D, Format::new(1, 32, Numbers::Uint), [4, 2, 1]);
        let image = bench.session.image(info)?;
        bench.session.draw_mesh(&MeshDraw {
            program,
            bindings: &[],
            groups: [2, 1, 1],
            rasterization: Default::default(),
            viewports: &[Viewport::default().width(4.0).height(2.0).max_depth(1.0)],
            targets: &Targets { colours: vec![Some(bench.session.view(image))], depth: None },
        })?;
        let expected = [50010, 61011, 52020, 63021, 50110, 61111, 0, 0];
        assert_eq!(bench.session.read(image, info.level(0))?, bytes(&expected));
        Ok(())
    });
}

#[test]
fn pointers_follow_a_list_and_step_through_an_array() {
    let shader = "#extension GL_EXT_buffer_reference2 : require
        #extension GL_EXT_buffer_reference_uvec2 : require
        #extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
        layout(local_size_x = 1) in;
        layout(buffer_reference) buffer Node;
        layout(buffer_reference, std430, buffer_reference_align = 8) buffer Node { Node next; uint value; };
        layout(buffer_reference, std430, buffer_reference_align = 4) buffer Word { uint value; };
        layout(push_constant) uniform Roots { Node head; uvec2 end, array; };
        layout(binding = 0) buffer Results { uint digits, count, last, behind; Node tail; };
        void bump(Word word, uint amount) { word.value += amount; }
        void main() {
            for (Node node = head; uvec2(node) != end; node = node.next) {
                digits = 10u * digits + node.value;
                node.value = ++count;
                tail = node;
            }
            Word first = Word(array), fourth = first + 3;
            last = first[4].value;
            bump(fourth, 1u);
            fourth -= 2;
            behind = uint(uint64_t(fourth) - uint64_t(first));
            atomicAdd(fourth.value, 5u);
            // The write through one pointer must reach the read through the other.
            Word(uint64_t(first) + 8ul).value = 7u;
            first.value = (fourth + 1).value;
        }";
    let halves = |address: u64| [address as u32, (address >> 32) as u32];
    on_device(&[Capability::BufferAddress, Capability::Int64], |bench| {
        let program = bench.program("", &[("comp", shader)], &[])?;
        // lavapipe loads through a null pointer even after a loop's exit, so the list ends in a real node.
        let sentinel = bench.buffer(&[0; 4])?;
        let end = bench.session.address(sentinel)?;
        bench.session.bytes(sentinel)?[..8].copy_from_slice(&end.to_ne_bytes());
        let (mut nodes, mut head) = (Vec::new(), end);
        for value in [4, 1, 3] {
            let node = bench.buffer(&[halves(head), [value, 0]].concat())?;
            head = bench.session.address(node)?;
            nodes.push(node);
        }
        let (array, results) = (bench.buffer(&[10, 20, 30, 40, 50])?, bench.buffer(&[0; 6])?);
        let roots = bytes(&[head, end, bench.session.address(array)?].map(halves).concat());
        let bindings = bindings([Descriptor::StorageBuffer(results)]);
        bench.session.dispatch(program, &bindings, &roots, [1; 3])?;
        let [low, high] = halves(bench.session.address(nodes[0])?);
        assert_eq!(bench.words(results)?, [314, 3, 50, 4, low, high]);
        assert_eq!(bench.words(array)?, [7, 25, 7, 41, 50]);
        for (node, position) in nodes.into_iter().zip([3, 2, 1]) {
            assert_eq!(bench.words(node)?[2], position);
        }
        Ok(())
    });
}

#[test]
fn cooperative_matrices_multiply_and_add() {
    let shader = "#extension GL_KHR_cooperative_matrix : require
        #extension GL_KHR_memory_scope_semantics : require
        #extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
        layout(local_size_x_id = 3) in;
        layout(constant_id = 0) const uint M = 1;
        layout(constant_id = 1) const uint N = 1;
        layout(constant_id = 2) const uint K = 1;
        layout(binding = 0) readonly buffer A { float16_t as[]; };
        layout(binding = 1) readonly buffer B { float16_t bs[]; };
        layout(binding = 2) buffer C { float cs[]; };
        #define SUM coopmat<float, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>
        void main() {
            coopmat<float16_t, gl_ScopeSubgroup, M, K, gl_MatrixUseA> a;
            coopmat<float16_t, gl_ScopeSubgroup, K, N, gl_MatrixUseB> b;
            SUM c, sum = SUM(1.0);
            for (uint part = 0u; part < 2u; part++) {
                coopMatLoad(a, as, part * K, 2u * K, gl_CooperativeMatrixLayoutRowMajor);
                coopMatLoad(b, bs, part * K, 2u * K, gl_CooperativeMatrixLayoutColumnMajor);
                sum = coopMatMulAdd(a, b, sum);
            }
            coopMatLoad(c, cs, 0u, N, gl_CooperativeMatrixLayoutRowMajor);
            sum = sum * 2.0 - c;
            for (int at = 0; at < sum.length(); at++) sum[at] = abs(sum[at]);
            coopMatStore(sum, cs, 0u, N, gl_CooperativeMatrixLayoutRowMajor);
        }";
    let needs = [Capability::CooperativeMatrix, Capability::Float16, Capability::MemoryModel];
    on_device(&needs, |bench| {
        let device = bench.session.device();
        let wanted =
            [Component::FLOAT16, Component::FLOAT16, Component::FLOAT32, Component::FLOAT32];
        let shape = device.matrix_shapes()?.into_iter().find(|shape| shape.components == wanted);
        let [m, n, k] = shape.expect("a product of halves that is summed in floats").size;
        let constants = [(0, m), (1, n), (2, k), (3, device.subgroup_size())];
        let program = bench.program("", &[("comp", shader)], &constants)?;

        // Small integers, so that every sum is exact.
        let (a, b) = (|at: u32| f64::from(at % 7) - 3.0, |at: u32| f64::from(at % 5) - 1.0);
        let encode = |bits, count, value: &dyn Fn(u32) -> f64| {
            let format = Format::new(1, bits, Numbers::Float);
            Vec::from_iter((0..count).flat_map(|at| format.encode([value(at); 4])))
        };
        let expected = |at: u32| {
            let (row, column) = (at / n * 2 * k, at % n * 2 * k);
            let product: f64 = (0..2 * k).map(|step| a(row + step) * b(column + step)).sum();
            (2.0 * (product + 1.0) - f64::from(at)).abs()
        };
        let buffers = [
            bench.session.buffer(&encode(16, m * 2 * k, &a))?,
            bench.session.buffer(&encode(16, n * 2 * k, &b))?,
            bench.session.buffer(&encode(32, m * n, &f64::from))?,
        ];
        bench.session.dispatch(
            program,
            &bindings(buffers.map(Descriptor::StorageBuffer)),
            &[],
            [1; 3],
        )?;
        assert_eq!(bench.session.bytes(buffers[2])?, encode(32, m * n, &expected));
        Ok(())
    });
}

#[test]
fn sized_types_work_in_atomics_dot_products_and_subgroups() {
    let shader = "#extension GL_EXT_shader_explicit_arithmetic_types : require
        #extension GL_EXT_shader_atomic_int64 : require
        #extension GL_EXT_shader_atomic_float : require
        #extension GL_EXT_integer_dot_product : require
        #extension GL_EXT_shader_subgroup_extended_types_int16 : require
        #extension GL_KHR_shader_subgroup_arithmetic : require
        layout(local_size_x = 4) in;
        layout(binding = 0) buffer B { uint64_t wide; float total; int dotted; uint8_t narrow[4]; uint16_t summed[2]; };
        void main() {
            uint own = gl_LocalInvocationIndex;
            atomicAdd(wide, 0x180000000ul);
            atomicAdd(total, 0.5 * own);
            narrow[own] += uint8_t(254);
            uint16_t sum = subgroupAdd(uint16_t(20000u + own));
            if (own == 0u) { summed[1] = sum; dotted = dotPacked4x8EXT(dotted, 0x01020304); }
        }";
    use Capability::*;
    let needs = [
        Int8,
        Int16,
        Int64,
        Int64Atomics,
        FloatAtomicAdd,
        IntegerDotProduct,
        SubgroupExtendedTypes,
    ];
    on_device(&needs, |bench| {
        let program = bench.program("", &[("comp", shader)], &[])?;
        let buffer = bench.buffer(&[1, 0, 0, 0xff02_fe05, 0x0403_0201, 9])?;
        bench.session.dispatch(
            program,
            &bindings([Descriptor::StorageBuffer(buffer)]),
            &[],
            [1; 3],
        )?;
        assert_eq!(bench.words(buffer)?, [1, 6, 3f32.to_bits(), 17, 0x0201_00ff, 14470 << 16 | 9]);
        Ok(())
    });
}
