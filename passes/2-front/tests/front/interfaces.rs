//! Bindings, locations, built-ins and modes.

use crate::*;
use nanoshade_front::Shifts;

/// Each resource, as `name set.binding`.
fn bindings(module: &Module<OpenGl>) -> String {
    let binding = |&var: &Var| {
        let Binding { set, binding } =
            match module.variable_as::<Buffer>(var).map(|buffer| buffer.kind) {
                Some(BufferKind::Uniform(binding) | BufferKind::Storage(binding)) => binding,
                _ => module.variable_as::<Resource>(var)?.binding,
            };
        Some(format!("{} {set}.{binding}", module.name(var)))
    };
    module.globals().iter().filter_map(binding).collect::<Vec<_>>().join(", ")
}

fn link(module: &Module<OpenGl>, name: &str) -> Link {
    global::<Varying>(module, name).port.link
}

fn links(module: &Module<OpenGl>, name: &str) -> Vec<Result<Link, u32>> {
    let link = |leaf| match leaf {
        Leaf::Port(port) => Ok(port.link),
        Leaf::Distances(_, first) => Err(first),
    };
    global::<Signature>(module, name).leaves.into_iter().map(link).collect()
}

#[test]
fn missing_bindings_and_locations_avoid_later_ones() {
    let module = compile(&glsl(Stage::Vertex), "uniform sampler2D a; layout(binding = 0) uniform B { int i; }; layout(set = 1) uniform sampler c;
        in mat2 m; layout(location = 1) in float f; in float g; void main() {}");
    assert_eq!(bindings(&module), "a 0.1, B 0.0, c 1.0");
    assert_eq!(["m", "f", "g"].map(|name| link(&module, name)), [2, 1, 4].map(Link::Location));
}

#[test]
fn registers_share_or_give_way() {
    let text = "Texture2D free; cbuffer B : register(b0) { int i; }; Texture2D t : register(t0);
        Texture2D u : register(t2); SamplerState s : register(s2); RWBuffer<int> far : register(u0, space3);
        [[vk::binding(1)]] Texture2D named : register(t7); void main() {}";
    let (module, messages) = attempt(&hlsl(Stage::Vertex), text);
    assert_eq!(
        bindings(&module.unwrap()),
        "free 0.3, B 0.0, t 0.4, u 0.2, s 0.2, far 3.0, named 0.1"
    );
    assert_eq!(
        messages,
        [
            "1:64: warning: `t` gets binding 4, because `B` has binding 0; `--shift` moves a class of registers"
        ]
    );
    let shifted = Options { shifts: Shifts { t: 16, ..Shifts::default() }, ..hlsl(Stage::Vertex) };
    assert_eq!(
        bindings(&compile(&shifted, text)),
        "free 0.3, B 0.0, t 0.16, u 0.18, s 0.2, far 3.0, named 0.1"
    );
}

#[test]
fn block_members_are_separate_variables() {
    let module = compile(&glsl(Stage::Fragment), "struct S { mat2 m; float f; };
        layout(location = 2) in B { vec2 a[2]; flat int b; layout(location = 9) S c; centroid float d; } block; void main() { block.b; }");
    assert_eq!(["a", "b", "d"].map(|name| link(&module, name)), [2, 4, 12].map(Link::Location));
    assert_eq!(links(&module, "c"), [9, 11].map(|location| Ok(Link::Location(location))));
    let member = Decoration::Member("B".into(), "block".into());
    assert_eq!(global::<Varying>(&module, "b").port.decorations, [Decoration::Flat, member]);
}

#[test]
fn later_text_sizes_arrays() {
    let module = compile(&glsl(Stage::Geometry), "in vec2 uv[]; layout(lines) in; layout(points, max_vertices = 1) out; invariant gl_Position;
        void main() { gl_ClipDistance[0] = gl_in[1].gl_ClipDistance[4]; gl_ClipDistance[2] = uv.length(); gl_Position = vec4(0); EmitVertex(); }");
    assert_eq!(module.words(global::<Varying>(&module, "uv").ty), 4);
    let distances = module.globals().iter().filter_map(|&var| module.variable_as::<Distances>(var));
    assert_eq!(
        distances.map(|one| (one.direction, module.words(one.ty))).collect::<Vec<_>>(),
        [(Direction::Out, 3), (Direction::In, 10)]
    );
    assert_eq!(global::<Varying>(&module, "gl_Position").port.decorations, [Decoration::Invariant]);
    assert_eq!(
        module.header.modes,
        [Mode::InputLines, Mode::OutputPoints, Mode::OutputVertices(1), Mode::Invocations(1)]
    );
}

#[test]
fn tessellation_has_patches_and_vertices() {
    let module = compile(&glsl(Stage::TessControl), "layout(vertices = 3) out; patch out float p; out float v[];
        void main() { v[gl_InvocationID] = gl_in[0].gl_PointSize; barrier(); gl_TessLevelInner[0] = p; }");
    let shape = |name| {
        let varying = global::<Varying>(&module, name);
        (
            module.words(varying.ty),
            varying.per_vertex,
            varying.port.decorations.contains(&Decoration::Patch),
        )
    };
    assert_eq!(
        ["p", "v", "gl_PointSize", "gl_TessLevelInner"].map(shape),
        [(1, false, true), (3, true, false), (32, true, false), (2, false, true)]
    );
}

#[test]
fn semantics_become_built_ins_locations_and_distances() {
    let text = "struct V { float late : SV_ClipDistance1; float4 p : SV_Position; float3x2 m : M; uint id : ID; float2 early : SV_ClipDistance0; };
        float4 pixel(V v, out float depth : SV_DepthLessEqual) : SV_Target2 { depth = 0; return 1; } V main(uint i : SV_VertexID) { return (V)i; }";
    let expected = |position| {
        [Err(2), Ok(Link::BuiltIn(position)), Ok(Link::Location(0)), Ok(Link::Location(3)), Err(0)]
    };
    let vertex = compile(&hlsl(Stage::Vertex), text);
    assert_eq!(links(&vertex, "result"), expected(BuiltIn::Position));
    assert_eq!(links(&vertex, "i"), [Ok(Link::BuiltIn(BuiltIn::VertexIndex))]);
    let pixel = compile(&Options { entry: "pixel".into(), ..hlsl(Stage::Fragment) }, text);
    assert_eq!(links(&pixel, "v"), expected(BuiltIn::FragCoord));
    assert!(
        matches!(&global::<Signature>(&pixel, "v").leaves[3], Leaf::Port(port) if port.decorations.contains(&Decoration::Flat))
    );
    assert_eq!(
        [link(&pixel, "result"), link(&pixel, "depth")],
        [Link::Location(2), Link::BuiltIn(BuiltIn::FragDepth)]
    );
    assert_eq!(pixel.header.modes, [Mode::DepthLess]);
}

#[test]
fn the_source_can_give_the_stage() {
    let stage =
        |language, text| attempt(&Options::new(language), text).0.map(|module| module.header.stage);
    assert_eq!(
        stage(Language::Glsl, "#pragma shader_stage(fragment)\nvoid main() {}"),
        Some(Stage::Fragment)
    );
    assert_eq!(stage(Language::Hlsl, "[shader(\"vertex\")] void main() {}"), Some(Stage::Vertex));
    assert_eq!(stage(Language::Glsl, "void main() {}"), None);
}
