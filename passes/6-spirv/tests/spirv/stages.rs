//! The interface and the modes of each stage.

use crate::*;
use Capability::*;
use spirv::ExecutionMode;

const GEOMETRY: &str = "geometry, modes=[triangles, output_line_strip, output_vertices(3)]";
const CONTROL: &str = "tess_control, modes=[output_vertices(3)]";
const EVALUATION: &str =
    "tess_evaluation, modes=[quads, spacing_fractional_odd, vertex_order_cw, point_mode]";

/// Each row is `direction name type`.
fn built_ins(rows: &str) -> String {
    let declare = |(n, row): (usize, &str)| {
        let [direction, name, ty] = row.splitn(3, ' ').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        format!("$v{n} = varying {direction}, {ty}, (built_in({name}))\n")
    };
    rows.split("; ").enumerate().map(declare).collect()
}

#[test]
fn each_built_in_has_its_capabilities() {
    let rows: [(&str, &str, &[Capability]); 13] = [
        (
            "vertex",
            "out position f32x4; out point_size f32; in vertex_index i32; in instance_index i32",
            &[],
        ),
        (
            "vertex",
            "in base_vertex i32; in base_instance i32; in draw_index i32",
            &[DrawParameters],
        ),
        ("vertex", "in view_index i32; out shading_rate i32", &[MultiView, FragmentShadingRateKHR]),
        ("vertex", "out layer i32; out viewport_index i32", &[ShaderViewportIndexLayerEXT]),
        (
            CONTROL,
            "in invocation_id i32; in patch_vertices i32; out tess_level_outer array(f32, 4)",
            &[Tessellation],
        ),
        (
            EVALUATION,
            "in tess_coord f32x3; in tess_level_inner array(f32, 2); out point_size f32",
            &[Tessellation, TessellationPointSize],
        ),
        (
            GEOMETRY,
            "out point_size f32; out viewport_index i32; out layer i32",
            &[Geometry, GeometryPointSize, MultiViewport],
        ),
        (
            "fragment",
            "in frag_coord f32x4; in point_coord f32x2; in helper_invocation bool; in sample_mask array(i32, 1)",
            &[],
        ),
        (
            "fragment",
            "in primitive_id i32; in layer i32; in viewport_index i32",
            &[Geometry, MultiViewport],
        ),
        ("fragment", "in sample_id i32; in sample_position f32x2", &[SampleRateShading]),
        (
            "fragment",
            "in bary_coord f32x3; in bary_coord_no_persp f32x3",
            &[FragmentBarycentricKHR],
        ),
        (
            "fragment",
            "in shading_rate i32; out sample_mask array(i32, 1)",
            &[FragmentShadingRateKHR],
        ),
        (
            "compute",
            "in num_workgroups u32x3; in workgroup_id u32x3; in local_invocation_id u32x3; in global_invocation_id u32x3",
            &[],
        ),
    ];
    for (header, variables, capabilities) in rows {
        let loads: String =
            (0..variables.split("; ").count()).map(|n| format!("%{n} = load $v{n}\n")).collect();
        emitted(header, &built_ins(variables), &loads).needs(capabilities);
    }
}

#[test]
fn a_fragment_shader_interpolates_and_writes_depth() {
    let shader = emitted(
        "fragment, modes=[depth_greater]",
        r#"$uv = varying in, f32x2, (location(0), decorations=[sample, no_perspective, component(2), semantic("UV")])
        $id = varying in, u32, (location(1))
        $corners = varying in, array(f32, 3), (location(2)), per_vertex
        $second = varying out, f32x4, (location(0), decorations=[index(1), flat])
        $depth = varying out, f32, (built_in(frag_depth))"#,
        "%1 = constant 1
        %a = interpolate $uv, centroid
        %b = interpolate $uv, offset(%a)
        %c = interpolate $uv, sample(%1), lane=%1
        %d = derivative x, %c
        %e = derivative width, %d, grain=fine
        store $depth, %e",
    );
    shader.needs(&[
        SampleRateShading,
        InterpolationFunction,
        DerivativeControl,
        FragmentBarycentricKHR,
    ]);
    let modes: Vec<_> = shader
        .all(Op::ExecutionMode)
        .iter()
        .filter_map(|mode| ExecutionMode::from_u32(mode[1]))
        .collect();
    assert_eq!(
        modes,
        [
            ExecutionMode::OriginUpperLeft,
            ExecutionMode::DepthReplacing,
            ExecutionMode::DepthGreater
        ]
    );
    assert_eq!(shader.decorations(Decoration::Flat).len(), 1);
    assert_eq!(shader.decorations(Decoration::Component), [[2]]);
    assert_eq!(shader.decorations(Decoration::Index), [[1]]);
}

#[test]
fn a_geometry_shader_reads_each_vertex() {
    let shader = emitted(
        GEOMETRY,
        "$from = varying in, array(f32x4, 3), (built_in(position)), per_vertex
        $to = varying out, f32x4, (built_in(position), decorations=[invariant])
        $clip = distances in, clip, array(array(f32, 2), 3), per_vertex
        $cull = distances out, cull, array(f32, 2)",
        "%1 = constant 1
        &p = element_of $from, %1
        %p = load &p
        store $to, %p
        &d = element_of $clip, %1
        %d = load &d
        store $cull, %d
        emit_vertex
        end_primitive",
    );
    shader.needs(&[Geometry, ClipDistance, CullDistance]);
    assert!(
        shader
            .all(Op::ExecutionMode)
            .iter()
            .any(|mode| mode[1..] == [ExecutionMode::Invocations as u32, 1])
    );
}

#[test]
fn a_patch_waits_without_shared_memory() {
    let globals = built_ins("out tess_level_inner array(f32, 2)");
    let shader =
        emitted(CONTROL, &globals, "barrier wait, shared\nbarrier shared\nbarrier buffers");
    assert_eq!([Op::ControlBarrier, Op::MemoryBarrier].map(|op| shader.count(op)), [1, 1]);
    assert_eq!(shader.decorations(Decoration::Patch).len(), 1);
}

#[test]
fn a_depth_that_is_only_declared_replaces_nothing() {
    let shader = emitted("fragment", &built_ins("out frag_depth f32"), "");
    assert_eq!(shader.count(Op::ExecutionMode), 1);
}
