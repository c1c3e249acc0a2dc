//! What only OpenGL has, and doubles.

use crate::*;
use nanoshade_ir::run::{Event, Wire};

fn old(stage: Stage, change: impl FnOnce(&mut Glsl)) -> Options {
    let mut options = Options { stage: Some(stage), ..Options::new(Language::Glsl) };
    change(&mut options.glsl);
    options
}

/// What the first invocation puts on some wires, when the default block holds its initial values.
fn outputs(options: &Options, text: &str, wires: &[Wire]) -> Vec<Option<f64>> {
    let (module, mut block) = (compile(options, text), vec![0; 256]);
    module.header.initial.iter().for_each(|one| block[one.offset as usize / 4] = one.value.bits());
    let buffers = [((BufferKind::Uniform(Binding::default()), 0), block)].into();
    let outcome = run(&*module, &Inputs { buffers, ..Inputs::default() }).unwrap();
    let Event::Outputs(found) = &outcome.invocations[0][0] else { panic!("nothing is handed on") };
    wires.iter().map(|&wire| found.get(&(0, wire)).map(|value| value.number())).collect()
}

fn at(location: u32, component: u32) -> Wire {
    Wire::Location { location, component, index: 0 }
}

#[test]
fn depth_moves_to_vulkans_range_only_when_asked() {
    let text = "void main() { gl_Position = gl_ModelViewMatrix * vec4(1, 2, -3, 5); gl_FrontColor = gl_Position; }";
    let wires = [
        Wire::BuiltIn(BuiltIn::Position, 1),
        Wire::BuiltIn(BuiltIn::Position, 2),
        at(19, 2),
        at(19, 3),
    ];
    assert_eq!(outputs(&old(Stage::Vertex, |_| {}), text, &wires), [2.0, -3.0, 0.0, 1.0].map(Some));
    assert_eq!(
        outputs(&old(Stage::Vertex, |glsl| glsl.opengl = true), text, &wires),
        [2.0, 1.0, 0.0, 1.0].map(Some)
    );
}

#[test]
fn disabled_distances_clip_nothing() {
    let text = "#version 130\nvoid main() { gl_ClipDistance[0] = -1; gl_ClipDistance[1] = -2; gl_ClipDistance[3] = 4; }";
    let wires = [0, 1, 2, 3].map(|index| Wire::Distance(DistanceKind::Clip, index));
    assert_eq!(
        outputs(&old(Stage::Vertex, |glsl| glsl.clip_planes = Some(2)), text, &wires),
        [0.0, -2.0, 0.0, 4.0].map(Some)
    );
}

#[test]
fn a_fragments_colour_goes_to_each_draw_buffer_and_its_origin_moves() {
    let text = "#version 150\nlayout(origin_upper_left, pixel_center_integer) in vec4 gl_FragCoord; void main() { gl_FragColor = gl_FragCoord; }";
    let wires = [at(0, 0), at(0, 1), at(1, 1), at(2, 1)];
    let options = old(Stage::Fragment, |glsl| (glsl.opengl, glsl.draw_buffers) = (true, 2));
    assert_eq!(outputs(&options, text, &wires), [Some(0.0), Some(0.0), Some(0.0), None]);
    assert_eq!(global::<Uniform>(&compile(&options, text), "gl_FramebufferHeight").offset, 0);
}

#[test]
fn initialisers_of_uniforms_are_noted_at_their_offsets() {
    let module = compile(
        &glsl(Stage::Vertex),
        "uniform float a; uniform bool b[2] = bool[](false, true); uniform double c = 0.5; void main() {}",
    );
    assert_eq!(
        module.header.initial,
        [
            Initial { offset: 32, value: 1u32.into() },
            Initial { offset: 48, value: Literal::double(0.5) }
        ]
    );
}

#[test]
fn kinds_of_resource_that_name_one_binding_are_kept_apart() {
    let text = "layout(binding = 0) uniform sampler2D s; layout(binding = 0) uniform B { int i; }; layout(binding = 2) uniform atomic_uint c; void main() {}";
    let refusal = attempt(&glsl(Stage::Vertex), text).1.concat();
    assert!(
        refusal.starts_with("1:70: error: `B` cannot have binding 0, which `s` has"),
        "{refusal}"
    );
    let (module, messages) = attempt(&Options { is_reflected: true, ..glsl(Stage::Vertex) }, text);
    assert_eq!(messages, ["1:70: warning: `B` gets binding 1, because `s` has binding 0"]);
    assert_eq!(global::<Counter>(&module.unwrap(), "c").binding.binding, 2);
    let mut options = glsl(Stage::Vertex);
    options.glsl.opengl = true;
    let buffer = global::<Buffer>(&compile(&options, text), "B");
    assert_eq!(
        (buffer.kind, buffer.qualifiers),
        (BufferKind::Uniform(Binding { set: 0, binding: 1 }), vec![Qualifier::Unit(0)])
    );
}

#[test]
fn samplers_in_structs_are_resources_of_their_own() {
    let text = "struct A { sampler2D t[3]; float w; }; struct B { A a; samplerCube c; }; uniform B b[2]; void main() {}";
    let module = compile(&glsl(Stage::Vertex), text);
    assert_eq!(
        ["b[2].a.t[3]", "b[2].c"].map(|name| module.words(global::<Resource>(&module, name).ty)),
        [6, 2]
    );
    assert_eq!(
        module.components(global::<Uniform>(&module, "b").ty),
        [(Scalar::F32, 0), (Scalar::F32, 16)]
    );
}

#[test]
fn doubles_keep_what_floats_lose() {
    assert_floats(
        &glsl(Stage::Compute),
        "int pick(double x) { return 1; } int pick(float x) { return 2; } const dvec2 table[2] = dvec2[](dvec2(1, 2), dvec2(3, 4));",
        "double big = 16777216; o[0] = float(big + 1 - big); o[1] = float(0.1lf == 0.1); o[2] = pick(1); o[3] = pick(big);
        o[4] = float(table[1].y); o[5] = float((dmat2(2) * vec2(1, 3)).y); o[6] = unpackDouble2x32(1.0lf).y >> 20;",
        &[1.0, 0.0, 2.0, 1.0, 4.0, 6.0, 1023.0],
    );
}
