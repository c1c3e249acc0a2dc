//! `nanoshade glslc`.

mod support;

use support::{Folder, assert_has};

const TINTED: &str = "#version 450
#include \"tint.h\"
layout(location = 0) out vec4 colour;
void main() { colour = vec4(sqrt(gl_FragCoord.x) * TINT); }
";
const TRUNCATING: &str = "float2 paint(float4 at : SV_Position) : SV_Target { return at; }";

fn folder() -> Folder {
    let header = "#ifndef TINT\n#define TINT 0.1\n#endif\n";
    Folder::with(&[
        ("a.frag", TINTED),
        ("b.glsl", TINTED),
        ("tint.h", header),
        ("c.txt", TRUNCATING),
    ])
}

#[test]
fn outputs_have_the_names_that_glslc_gives() {
    let folder = folder();
    folder.ok("compile a.frag -o expected");
    folder.ok("glslc a.frag");
    folder.ok("glslc -c a.frag -fshader-stage=fragment b.glsl");
    folder.ok("glslc -c a.frag -ojoined");
    folder.shell("$N glslc -fshader-stage=frag - -o - <a.frag >streamed");
    folder.shell("ln -s $N glslc && ./glslc a.frag -o linked");
    for name in ["a.spv", "a.frag.spv", "b.spv", "joined", "streamed", "linked"] {
        assert_eq!(folder.read(name), folder.read("expected"), "{name}");
    }
    folder.fails("glslc -c b.glsl -fshader-stage=frag", "stage");
    folder.fails("glslc -c a.frag ./a.frag", "would both be written");
    folder.fails("glslc a.frag -o tint.h", "would replace an input");
}

#[test]
fn a_link_named_fxc_is_fxc() {
    let listing = folder().shell("ln -s $N fxc && ./fxc /T ps_4_0 /E paint c.txt");
    assert!(listing.contains("ps_4_0"));
}

#[test]
fn every_format_holds_the_same_words() {
    let folder = folder();
    folder.ok("glslc a.frag");
    folder.ok("glslc a.frag -mfmt=c -o c.inc");
    folder.ok("glslc a.frag -mfmt=num -o num.inc");
    folder.write(
        "main.c",
        "#include <stdio.h>
        unsigned a[] =\n#include \"c.inc\"\n, b[] = {\n#include \"num.inc\"\n};
        int main() { fwrite(a, 1, sizeof a, stdout); fwrite(b, 1, sizeof b, stdout); }",
    );
    folder.shell("cc main.c && ./a.out >twice");
    assert_eq!(folder.read("twice"), folder.read("a.spv").repeat(2));
}

#[test]
fn assembly_gives_the_same_words_again() {
    let constants = r#"#version 450
        layout(local_size_x = 1) in; // "quoted" \ é
        layout(constant_id = 0) const float f = 0.1;
        layout(constant_id = 1) const int i = -3;
        layout(binding = 0) buffer B { float x[8]; double d[3]; int n; };
        const float inf = uintBitsToFloat(0xff800000u), nan = uintBitsToFloat(0x7fc00001u);
        void main() {
            x = float[](f, inf, nan, 1e-44, -0.0, 3.4028235e38, 1e-30, sqrt(x[0]));
            d = double[](0.1lf, -5e-324lf, 1e300lf);
            n = i * -2147483647;
        }"#;
    let folder = Folder::with(&[("a.comp", constants)]);
    for flags in ["-O0", "-O -g"] {
        folder.shell(&format!("$N glslc {flags} a.comp && $N glslc {flags} -S a.comp"));
        folder.shell("spirv-as --preserve-numeric-ids a.comp.spvasm -o again");
        assert_eq!(folder.read("again")[20..], folder.read("a.spv")[20..]);
    }
}

#[test]
fn macros_are_empty_unless_they_have_text() {
    let folder = folder();
    assert!(folder.ok("glslc -E -DTINT=7 a.frag").contains("* 7)"));
    assert!(folder.ok("glslc -E -D TINT a.frag").contains("*)"));
}

#[test]
fn warnings_can_be_hidden_or_fatal() {
    let (folder, command) =
        (folder(), "glslc -x hlsl -fshader-stage=frag -fentry-point=paint c.txt");
    folder.fails(&format!("{command} -Werror"), "truncat");
    assert!(!folder.path("a.spv").exists());
    let ran = folder.run(command);
    assert!(ran.status == 0 && ran.said.contains("warning"));
    folder.ok(&format!("{command} -w"));
}

#[test]
fn rules_name_the_output_and_all_that_was_read() {
    let folder = folder();
    assert_eq!(folder.ok("glslc -M a.frag"), "a.frag.spv: a.frag tint.h\n");
    folder.ok("glslc -c -MD a.frag -o out");
    assert_eq!(folder.text("out.d"), "out: a.frag tint.h\n");
    folder.ok("glslc -c -MD -MF rule -MT goal a.frag");
    assert_eq!(folder.text("rule"), "goal: a.frag tint.h\n");
}

#[test]
fn what_is_not_implemented_is_wrong_usage() {
    let folder = folder();
    for flags in [
        "-fbogus",
        "-std=450compatibility",
        "-fubo-binding-base vert",
        "-fresource-set-binding t0 1",
        "-flimit=MaxLights",
        "--target-spv=spv1.7",
        "-x c",
        "-MF x",
        "-S -mfmt=c",
        "b.glsl",
        "-o",
    ] {
        assert_eq!(folder.run(&format!("glslc a.frag {flags}")).status, 2, "{flags}");
    }
    assert!(!folder.path("a.spv").exists());
}

#[test]
fn each_version_follows_its_own_rules() {
    let resources = "#version 450
        layout(local_size_x = 1) in;
        layout(binding = 0) buffer B { uint count; float data[]; };
        layout(binding = 1) uniform samplerBuffer texels;
        layout(push_constant) uniform P { int at; };
        shared float kept;
        void main() { kept = texelFetch(texels, at).x; data[atomicAdd(count, 1u)] = kept * textureSize(texels); }";
    let voting = "#version 450\n#extension GL_KHR_shader_subgroup_basic : enable
        layout(local_size_x = 1) in; layout(binding = 0) buffer B { bool first; }; void main() { first = subgroupElect(); }";
    let folder = Folder::with(&[("a.comp", resources), ("b.comp", voting)]);
    for (flags, environment, minor) in [
        ("--target-env=vulkan", "vulkan1.0", 0),
        ("--target-env=vulkan1.1", "vulkan1.1", 3),
        ("--target-spv=spv1.4 --target-env=vulkan1.1", "vulkan1.1spv1.4", 4),
        ("--target-env=vulkan1.2", "vulkan1.2", 5),
        ("--target-env=vulkan1.3", "vulkan1.3", 6),
    ] {
        folder.shell(&format!(
            "$N glslc {flags} a.comp && spirv-val --target-env {environment} a.spv"
        ));
        assert_eq!(folder.read("a.spv")[4..8], [0, minor, 1, 0]);
    }
    folder.fails("glslc --target-env=vulkan1.0 b.comp", "need SPIR-V 1.3");
    folder.ok("glslc b.comp");
}

#[test]
fn bindings_are_demanded_or_assigned_as_glslc_does() {
    let shader = "#version 450
        uniform sampler2D idle, first; layout(binding = 0) uniform sampler2D named;
        layout(location = 0) out vec4 colour;
        void main() { colour = texture(first, vec2(0)) + texture(named, vec2(0)); }";
    let folder = Folder::with(&[("a.frag", shader)]);
    folder.fails("glslc a.frag", "-fauto-bind-uniforms");
    assert_has(&folder.assembly("glslc a.frag -fauto-bind-uniforms"), &["%first Binding 1"], &[]);
}

#[test]
fn hlsl_gets_the_bindings_and_offsets_of_glslc() {
    let shader = "cbuffer Lights : register(b1) { float levels[2]; float gain; };
        Texture2D<float> picture : register(t1); Texture2D<float> unnamed;
        float4 main() : SV_Target { return gain * picture[uint2(0, 0)] * unnamed[uint2(0, 0)]; }";
    let text = Folder::with(&[("a.hlsl", shader)]).assembly("glslc -fshader-stage=frag a.hlsl");
    assert_has(&text, &["%picture Binding 1", "%unnamed Binding 0", "1 Offset 20"], &["Binding 2"]);
}

#[test]
fn a_probe_for_an_extension_gets_the_words_that_it_looks_for() {
    let probe = "#version 450\n#extension GL_NV_cooperative_matrix2 : require\nvoid main() {}";
    Folder::with(&[("a.comp", probe)])
        .fails("glslc a.comp", "extension not supported: GL_NV_cooperative_matrix2");
}

#[test]
fn a_response_file_stands_for_its_words() {
    let folder = folder();
    folder.write("outer", "-E\r\n@inner 'a.frag'");
    folder.write("inner", r#"-DTINT="1 + 2"\ +3"#);
    assert!(folder.ok("glslc @outer").contains("* 1 + 2 +3)"));
    for text in ["@outer", "a.frag \"open", "@absent"] {
        folder.write("outer", text);
        assert_eq!(folder.run("glslc @outer").status, 2, "{text}");
    }
}

#[test]
fn the_version_and_the_limits_can_be_overridden() {
    let shader = "#version 330\nlayout(binding = 0) buffer B { ivec4 v; };
        void main() { v = ivec4(__VERSION__, gl_MaxDrawBuffers, gl_MaxComputeWorkGroupSize.yz); }";
    let folder = Folder::with(&[("a.vert", shader), ("limits", "MaxDrawBuffers 3")]);
    assert_eq!(folder.run("glslc a.vert").status, 1);
    let flags = "-std=460core -flimit-file limits -flimit='MaxComputeWorkGroupSizeY 77'";
    let text = folder.assembly(&format!("glslc a.vert {flags}"));
    assert_has(&text, &["%int_460 %int_3 %int_77 %int_64"], &[]);
}

#[test]
fn each_class_of_resource_has_its_own_base() {
    let shader = "#version 450
        uniform texture2D picture; uniform sampler how; layout(r32f) uniform image2D canvas;
        layout(binding = 0) uniform N { float n; } named; uniform U { float u; } open; buffer S { float s; } stored;
        void main() { stored.s = texture(sampler2D(picture, how), vec2(named.n, open.u)).x + imageLoad(canvas, ivec2(0)).x; }";
    let text = Folder::with(&[("a.frag", shader)]).assembly(
        "glslc a.frag -fauto-bind-uniforms -ftexture-binding-base 10 -fsampler-binding-base 10 \
        -fimage-binding-base fragment 20 -fubo-binding-base 30 -fssbo-binding-base vert 40",
    );
    for (name, binding) in
        [("picture", 10), ("how", 11), ("canvas", 20), ("named", 30), ("open", 31), ("stored", 0)]
    {
        assert_has(&text, &[&format!("%{name} Binding {binding} ")], &[]);
    }
}

#[test]
fn registers_are_shifted_and_placed_as_glslc_does() {
    let shader = "StructuredBuffer<float> given : register(t1); RWStructuredBuffer<float> made : register(u2);
        Texture2D<float> picture : register(t3); Texture2D idle : register(t4);
        [numthreads(1, 1, 1)] void main() { made[0] = given[0] + picture[uint2(0, 0)]; }";
    let folder = Folder::with(&[("a.hlsl", shader)]);
    let bases = "-ftexture-binding-base 10 -fssbo-binding-base 20 -fuav-binding-base 30";
    for (flags, wanted) in [
        ("", ["%given_0 Binding 21", "%made_0 Binding 22", "%picture Binding 13"]),
        ("-fhlsl-iomap", ["%given_0 Binding 11", "%made_0 Binding 32", "%picture Binding 13"]),
        (
            "-fresource-set-binding t3 2 5",
            ["%picture DescriptorSet 2", "%picture Binding 15", "Binding 21"],
        ),
    ] {
        assert_has(&folder.assembly(&format!("glslc {flags} a.hlsl {bases}")), &wanted, &[]);
    }
    assert_has(&folder.assembly("glslc a.hlsl -O"), &[], &["Binding 4"]);
    assert_has(&folder.assembly("glslc a.hlsl -O -fpreserve-bindings"), &["Binding 4"], &[]);
    folder.fails("glslc a.hlsl -fhlsl-16bit-types", "-fhlsl-16bit-types");
}

#[test]
fn textures_can_take_over_from_their_samplers() {
    let glsl = "#version 450
        uniform sampler hows[2]; uniform texture2D picture, depths[2]; uniform samplerShadow compare;
        layout(location = 0) out vec4 colour;
        vec4 read(texture2D t, sampler s) { return texture(sampler2D(t, s), vec2(0)); }
        void main() {
            colour = read(picture, hows[1]) + texelFetch(sampler2D(picture, hows[0]), ivec2(0), 0);
            colour.x += texture(sampler2DShadow(depths[1], compare), vec3(0));
        }";
    let hlsl = "SamplerState how; Texture2D picture;
        float4 main() : SV_Target { uint w, h; picture.GetDimensions(w, h); return picture.Sample(how, w) + picture[uint2(0, h)]; }";
    let folder = Folder::with(&[("a.frag", glsl), ("a.frag.hlsl", hlsl)]);
    for file in ["a.frag", "a.frag -O", "a.frag.hlsl"] {
        let text = folder
            .assembly(&format!("glslc {file} -fauto-bind-uniforms -fauto-combined-image-sampler"));
        assert_has(&text, &["%picture Binding 0", "OpTypeSampledImage"], &["OpTypeSampler"]);
    }
}

#[test]
fn only_floats_get_the_operations_that_prefer_numbers() {
    let shader = "#version 450\nlayout(binding = 0) buffer B { vec2 x, y; int i, j; };
        void main() { x = clamp(min(x, y), max(x, 1.0), y); i = min(i, j); }";
    let folder = Folder::with(&[("a.comp", shader)]);
    assert_has(&folder.assembly("glslc a.comp"), &["FMin", "FMax", "FClamp"], &["NMin"]);
    let text = folder.assembly("glslc a.comp -O -fnan-clamp");
    assert_has(&text, &["NMin", "NMax", "NClamp", "SMin"], &["FMin", "FMax", "FClamp"]);
}

#[test]
fn inverting_y_is_negating_it_wherever_a_position_is_handed_on() {
    let vertex = "layout(location = 0) in vec4 at;
        void main() { gl_Position = at; if (at.x > 0.0) { FLIP; return; } gl_Position.y += gl_Position.y; FLIP; }";
    let geometry = "layout(points) in; layout(points, max_vertices = 2) out;
        void emit(float x) { gl_Position = gl_in[0].gl_Position + x; FLIP; EmitVertex(); }
        void main() { emit(1.0); emit(2.0); }";
    for (stage, text) in [("vert", vertex), ("geom", geometry)] {
        let file = |flip| format!("#version 450\n#define FLIP {flip}\n{text}");
        let folder = Folder::with(&[
            (&format!("plain.{stage}"), &file("")),
            (&format!("flipped.{stage}"), &file("gl_Position.y = -gl_Position.y")),
        ]);
        folder.assembly(&format!("glslc -finvert-y plain.{stage}"));
        folder.shell(&format!("$N check flipped.{stage} --against out.spv"));
        assert_eq!(folder.run(&format!("check plain.{stage} --against out.spv")).status, 1);
    }
}

#[test]
fn reading_a_write_only_buffer_warns_unless_the_shader_has_stored_to_it() {
    for (before, warns) in [("", true), ("w[0] = 2.0;", false)] {
        let text = format!(
            "#version 450\nlayout(binding = 0) writeonly buffer B {{ float w[]; }};\nvoid main() {{ {before} w[0] *= 3.0; }}"
        );
        let ran = Folder::with(&[("a.comp", &text)]).run("glslc a.comp");
        assert_eq!((ran.status, ran.said.contains("warning")), (0, warns), "{}", ran.said);
    }
}

#[test]
fn uniforms_for_opengl_are_numbered_as_glslc_numbers_them() {
    let text = "#version 450
        struct S { vec2 a; mat3 m[2]; };
        uniform sampler2D t; uniform mat4 m; uniform S s[2]; uniform float last; out vec4 o;
        void main() { o = last + m[0] + s[1].a.x + texture(t, vec2(0)); }";
    let command =
        "glslc a.frag --target-env=opengl -fauto-map-locations -fauto-bind-uniforms -S -o -";
    let assembly = Folder::with(&[("a.frag", text)]).ok(command);
    assert_has(&assembly, &["Location 1", "Location 2", "Location 8"], &["Location 3"]);
}

#[test]
fn a_doubled_sign_ends_a_skipped_group() {
    let text = "#version 450\n#ifdef A\n##else\nvoid main() {}\n#endif\n";
    Folder::with(&[("a.comp", text)]).ok("glslc a.comp");
}
