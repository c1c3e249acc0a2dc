//! Programs of several files and stages.

use crate::*;

/// Links files that each start with their stage's extension. Each stage gets a `main` if it has none.
fn link(version: u32, files: &[&str]) -> Result<Vec<Module<OpenGl>>, String> {
    let (mut sources, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
    let add = |(position, file): (usize, &&str)| {
        let (extension, text) = file.split_at(4);
        let is_first = !files[..position].iter().any(|other| other.starts_with(extension));
        let has_main =
            files.iter().any(|other| other.starts_with(extension) && other.contains("main"));
        let main = match extension {
            _ if has_main || !is_first => "",
            "vert" => "void main() { gl_Position = vec4(0.0); }",
            _ => "void main() {}",
        };
        (sources.add(extension, format!("{text}\n{main}")), Stage::from_extension(extension))
    };
    let files: Vec<_> = files.iter().enumerate().map(add).collect();
    let mut options = Options::new(Language::Glsl);
    options.glsl.default_version = Some((version, matches!(version, 100 | 300)));
    let modules = nanoshade_front::link(
        &files,
        &options,
        &mut MemoryIncludes::default(),
        &mut sources,
        &mut diagnostics,
    );
    modules.iter().flatten().for_each(|module| nanopass::check(&**module).unwrap());
    let modules = modules.ok_or_else(|| diagnostics.iter().next().unwrap().message.clone())?;
    let (linked, _) = nanoshade_elaborate::link(modules).map_err(|error| error.message)?;
    Ok(linked
        .into_iter()
        .map(|stage| nanoshade_pipelines::elaborate(Box::new(stage), &mut Vec::new()).unwrap())
        .collect())
}

fn location(module: &Module<OpenGl>, name: &str) -> (u32, u32) {
    let Port { link: Link::Location(location), decorations } = global::<Varying>(module, name).port
    else {
        panic!("{name} is built in")
    };
    (
        location,
        decorations
            .iter()
            .find_map(
                |one| if let Decoration::Component(first) = one { Some(*first) } else { None },
            )
            .unwrap_or(0),
    )
}

#[test]
fn inputs_take_the_locations_of_the_outputs_with_their_names() {
    let stages = link(150, &[
        "frag in B { vec2 uv; } b; in float late; in vec4 orphan; out vec4 c; void main() { c = vec4(b.uv, late, 1); }",
        "vert out mat3 skipped; out float late; out B { vec2 uv; };",
    ]).unwrap();
    for stage in &stages {
        assert_eq!([location(stage, "late"), location(stage, "uv")], [(3, 0), (4, 0)]);
    }
    global::<Private>(&stages[1], "orphan");
}

#[test]
fn narrow_outputs_share_locations_only_past_what_devices_have() {
    let program = |count| {
        link(
            150,
            &[
                &format!("vert out float a[{count}]; out vec2 b[4]; flat out float c;"),
                "frag in vec2 b[4]; flat in float c;",
            ],
        )
        .unwrap()
    };
    let places = |stages: Vec<_>| {
        stages.iter().map(|stage| [location(stage, "b"), location(stage, "c")]).collect::<Vec<_>>()
    };
    assert_eq!(places(program(27)), [[(27, 0), (31, 0)]; 2]);
    assert_eq!(places(program(28)), [[(0, 1), (28, 0)]; 2]);
}

#[test]
fn uniforms_have_one_offset_and_resources_one_binding() {
    let stages = link(420, &[
        "vert uniform float a; uniform vec3 b; uniform sampler2D s; uniform vec4 grown[]; vec4 f() { return grown[1]; }",
        "frag uniform vec2 c; uniform vec3 b; uniform vec4 grown[]; vec4 f() { return grown[4]; } layout(binding = 0) uniform sampler2D s;",
    ]).unwrap();
    assert_eq!(
        ["b", "grown", "c"].map(|name| global::<Uniform>(&stages[1], name).offset),
        [16, 32, 112]
    );
    for stage in &stages {
        assert_eq!(
            (
                global::<Uniform>(stage, "b").binding.binding,
                global::<Resource>(stage, "s").binding.binding
            ),
            (1, 0)
        );
        assert_eq!(stage.array(global::<Uniform>(stage, "grown").ty).unwrap().1.count(), Some(5));
    }
}

#[test]
fn the_files_of_a_stage_share_functions_globals_structs_and_blocks() {
    let shared = "struct S { int n; }; buffer B { int o[]; }; int calls";
    let stages = link(430, &[
        &format!("comp {shared}; int table[]; S twice(S s); layout(local_size_x = 1) in; void main() {{ table[0] = 5; o[0] = twice(S(4)).n; o[2] = calls; }}"),
        &format!("comp {shared} = 10; int table[3]; S twice(S s) {{ calls++; o[1] = table[0] + table.length(); return S(2 * s.n); }}"),
    ]).unwrap();
    let id = (BufferKind::Storage(Binding::default()), 0);
    let outcome =
        run(&*stages[0], &Inputs { buffers: [(id, vec![0; 3])].into(), ..Inputs::default() })
            .unwrap();
    assert_eq!(outcome.buffers[&id], [8, 8, 11].map(Some));
}

const LINES: &str = "geom layout(lines) in; layout(points, max_vertices = 1) out;";

/// A version, the files, and part of the error, or nothing if they link.
#[rustfmt::skip]
const PROGRAMS: &[(u32, &[&str], &str)] = &[
    (110, &["vert uniform vec4 a;", "frag uniform vec3 a;"], "`a` is a `vec3` here, and a `vec4` elsewhere"),
    (120, &["vert uniform int a = 1;", "frag uniform int a;", "frag uniform int a = 2;"], "another initialiser"),
    (120, &["vert struct S { int a; }; uniform S s;", "frag struct S { int b; }; uniform S s;"], "with other members"),
    (110, &["vert float g = 1.0;", "vert float g = 2.0;"], "another initialiser"),
    (110, &["vert float g = 1.0;", "vert float g = 1.0;", "frag int g;"], ""),
    (110, &["vert float g;", "vert uniform float g;"], "another storage qualifier"),
    (110, &["vert void f() {}", "vert void f() {}"], "already defined"),
    (110, &["vert float a[3];", "vert float a[]; void f() { a[3] = 0.0; }"], "out of range"),
    (110, &["vert void main() {}"], "must write `gl_Position`"),
    (140, &["vert void main() {}"], ""),
    (110, &["frag void f(); void main() { if (sin(0.0) > 0.5) f(); }"], ""),
    (110, &["frag void f(); void main() { if (sin(0.0) < 0.5) f(); }"], "never defined"),
    (120, &["vert centroid varying float v;", "vert varying float v;"], "differ in `centroid`"),
    (110, &["vert", "frag varying vec4 v; void main() { gl_FragColor = v; }"], "has no output called `v`"),
    (110, &["vert", "frag void main() { gl_FragColor = gl_Color + gl_TexCoord[1]; }"], ""),
    (130, &["vert out vec2 v;", "frag in vec3 v;"], "a `vec3` here"),
    (130, &["vert flat out float v;", "frag in float v;"], "differ in `flat`"),
    (440, &["vert flat out float v;", "frag in float v;"], ""),
    (130, &["vert invariant out float v;", "frag in float v;"], "differ in `invariant`"),
    (130, &["vert invariant out float v;", "frag in float v; invariant v;"], ""),
    (410, &["vert layout(location = 2) out float a;", "frag layout(location = 2) in float b; float f() { return b; }"], ""),
    (410, &["vert layout(location = 2) out float a;", "frag layout(location = 3) in float a; float f() { return a; }"], "at location 3"),
    (150, &["vert out B { float a, b; };", "frag in B { float b, a; };"], "differ in their members"),
    (150, &["vert out B { float a; } b[2];", "frag in B { float a; } b;"], "array lengths"),
    (150, &["vert out B { float a[2]; };", "frag in B { float a[]; }; float f() { return a[1]; }"], ""),
    (150, &["vert out B { float a; } x;", "vert out B { float a; } y;"], "instance names"),
    (150, &["vert uniform B { float a; } x;", "vert uniform B { float a; } y;", "frag uniform B { float a; };"], ""),
    (150, &["vert uniform B { mat2 m; };", "frag layout(row_major) uniform B { mat2 m; };"], "differ in their layout"),
    (420, &["vert layout(binding = 1) uniform B { int a; };", "frag layout(binding = 2) uniform B { int a; };"], "differ in `binding`"),
    (150, &[LINES], "needs a vertex shader"),
    (150, &["vert", LINES, "geom layout(points) in;"], "contradicts"),
    (150, &["vert", "geom in vec4 v[3];", LINES], "must have 2 elements"),
    (150, &["vert out gl_PerVertex { vec4 gl_Position; };", LINES, "geom vec4 f() { return gl_in[0].gl_Position; }"], "declare it alike"),
    (150, &["frag layout(origin_upper_left) in vec4 gl_FragCoord;", "frag float f() { return gl_FragCoord.x; }"], "declare it alike"),
    (400, &["vert", "geom layout(points) in; layout(line_strip, max_vertices = 1) out; void main() { EmitStreamVertex(1); }"], "emits `points`"),
    (400, &["vert", "tesc layout(vertices = 1) out;"], "needs a tessellation evaluation shader"),
    (430, &["comp"], "local_size_x"),
    (430, &["vert", "comp"], "with other stages"),
    (130, &["vert void main() { gl_Position = gl_ClipVertex = vec4(gl_ClipDistance[0] = 1.0); }"], "both `gl_ClipVertex`"),
    (450, &["vert void main() { gl_ClipDistance[4] = gl_CullDistance[3] = 1.0; }"], "together"),
    (100, &["vert"], "needs a fragment shader"),
    (100, &["vert", "frag #version 110"], "with desktop GLSL"),
    (100, &["vert", "frag invariant gl_FragCoord;"], "if `gl_Position` is"),
    (100, &["vert invariant gl_Position;", "frag invariant gl_FragCoord;"], ""),
    (100, &["vert uniform float f;", "frag uniform lowp float f; lowp float g() { return f; }"], ""),
    (100, &["vert uniform float f; float g() { return f; }", "frag uniform lowp float f; lowp float g() { return f; }"], "another precision"),
    (300, &["vert uniform float f;", "frag uniform lowp float f;"], "another precision"),
];

#[test]
fn programs_link_or_say_why_not() {
    let wrong: Vec<_> = PROGRAMS
        .iter()
        .filter_map(|&(version, files, part)| match link(version, files) {
            Ok(_) if part.is_empty() => None,
            Err(error) if !part.is_empty() && error.contains(part) => None,
            other => Some(format!("{version} {files:?}: {:?}", other.err())),
        })
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn narrow_outputs_share_locations_only_when_they_must() {
    for (length, expected) in [(15, (15, 0)), (17, (0, 2))] {
        let lists = format!("vec2 a[{length}], b[{length}];");
        let fragment = format!("frag in {lists} out vec2 c; void main() {{ c = a[1] + b[2]; }}");
        for stage in link(150, &[&format!("vert out {lists}"), &fragment]).unwrap() {
            assert_eq!(location(&stage, "b"), expected);
        }
    }
}
