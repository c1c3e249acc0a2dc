//! What a Vulkan driver and an application are told, which no interpreter can judge.

mod support;

use serde_json::{Value, json};
use support::{Folder, assert_has};

/// The assembly of a shader called `name`, through each pipeline.
#[track_caller]
fn assemblies(name: &str, text: &str) -> [String; 3] {
    let folder = Folder::with(&[(name, text)]);
    ["", "-O", "-O --pipeline lowered"]
        .map(|flags| folder.assembly(&format!("compile {name} {flags}")))
}

fn reflection(folder: &Folder, name: &str) -> Value {
    folder.ok(&format!("compile {name} --reflect r.json"));
    serde_json::from_slice(&folder.read("r.json")).unwrap()
}

#[test]
fn hlsl_discards_by_demoting_where_a_derivative_follows() {
    let shader = |last: &str| {
        format!(
            "Texture2D t; SamplerState s;
        float4 main(float2 at : AT) : SV_Target {{ clip(at.x); return {last}; }}"
        )
    };
    for text in assemblies("a.frag.hlsl", &shader("t.Sample(s, at)")) {
        assert_has(&text, &["OpDemoteToHelperInvocation"], &["OpKill"]);
    }
    for text in assemblies("a.frag.hlsl", &shader("at.xyxy")) {
        assert_has(&text, &["OpKill"], &["OpExtension"]);
    }
}

#[test]
fn an_offset_is_a_constant_or_an_error() {
    let shader = |rounds: &str| {
        format!(
            "Texture2D t; SamplerState s; int rounds;
        float4 main(float2 at : AT) : SV_Target {{
            float4 sum = 0;
            for (int x = 1; x < {rounds}; x++) sum += t.Sample(s, at, int2(x, 0));
            return sum;
        }}"
        )
    };
    for text in assemblies("a.frag.hlsl", &shader("4")) {
        assert_eq!(text.matches("ConstOffset").count(), 3, "{text}");
    }
    Folder::with(&[("a.frag.hlsl", &shader("rounds"))]).fails("compile a.frag.hlsl", "offset");
}

#[test]
fn a_loop_that_waits_for_another_invocation_stays() {
    let shader = |qualifier: &str| {
        format!(
            "#version 450\nlayout(local_size_x = 1) in;
        layout(binding = 0) {qualifier} buffer B {{ uint ready, done; }};
        void main() {{ while (ready == 0u) {{}} done = 1u; }}"
        )
    };
    for qualifier in ["volatile", "coherent"] {
        for text in assemblies("a.comp", &shader(qualifier)) {
            assert_has(&text, &["OpLoopMerge"], &[]);
        }
    }
}

#[test]
fn a_coordinate_is_not_moved_into_the_branch_that_samples() {
    let shader = "#version 450
        layout(binding = 0) uniform sampler2D t;
        layout(location = 0) in vec2 at; layout(location = 0) out vec4 colour;
        void main() { vec2 bent = sin(at); colour = vec4(0); if (at.x > 0.5) colour = texture(t, bent); }";
    for text in assemblies("a.frag", shader) {
        assert!(text.find(" Sin ").unwrap() < text.find("OpBranchConditional").unwrap(), "{text}");
    }
}

#[test]
fn the_sampled_image_is_non_uniform_however_its_index_came() {
    for body in [
        "nonuniformEXT int i = id; colour = texture(all[i], vec2(0));",
        "colour = read(id);",
        "colour = texture(all[id], vec2(0)) + texture(all[nonuniformEXT(id)], vec2(1));",
        "int i = 0; if (id > 2) i = nonuniformEXT(id); colour = texture(all[i + 1], vec2(0));",
    ] {
        let shader = format!(
            "#version 450\n#extension GL_EXT_nonuniform_qualifier : require
            layout(binding = 0) uniform sampler2D all[];
            layout(location = 0) flat in int id; layout(location = 0) out vec4 colour;
            vec4 read(nonuniformEXT int i) {{ return texture(all[i], vec2(0)); }}
            void main() {{ {body} }}"
        );
        for text in assemblies("a.frag", &shader) {
            let (_, last) = text.rsplit_once("OpImageSampleImplicitLod %v4float ").unwrap();
            let image = last.split(' ').next().unwrap();
            assert_has(&text, &[&format!("OpDecorate {image} NonUniform")], &[]);
        }
    }
}

#[test]
fn coherence_reaches_the_variable() {
    let member = "struct Views { globallycoherent RWTexture2D<float> seen; }; Views views;
        [numthreads(1, 1, 1)] void main() { views.seen[uint2(0, 0)] = 1; }";
    let parameter = "RWTexture2D<float> seen;
        void put(globallycoherent RWTexture2D<float> view) { view[uint2(0, 0)] = 1; }
        [numthreads(1, 1, 1)] void main() { put(seen); }";
    for text in [member, parameter].iter().flat_map(|shader| assemblies("a.comp.hlsl", shader)) {
        assert_has(&text, &["seen Coherent"], &[]);
    }
}

#[test]
fn each_stream_gets_its_vertices() {
    let shader = "#version 450
        layout(points) in; layout(points, max_vertices = 2) out;
        layout(location = 0, stream = 0) out float first; layout(location = 1, stream = 2) out float other;
        void main() { first = 1; EmitStreamVertex(0); other = 2; EmitStreamVertex(2); EndStreamPrimitive(2); }";
    for text in assemblies("a.geom", shader) {
        assert_has(
            &text,
            &["%other Stream 2", "OpEmitStreamVertex %uint_2", "OpEndStreamPrimitive %uint_2"],
            &[],
        );
    }
    Folder::with(&[("a.geom", shader)]).fails("compile a.geom --target gs_4_0", "stream");
}

#[test]
fn an_entry_point_lists_only_the_resources_that_it_uses() {
    let shader = "#version 450\nlayout(local_size_x = 1) in;
        layout(binding = 0) buffer Used { uint word; } used; layout(binding = 1) buffer Idle { uint word; } idle;
        layout(constant_id = 3) const int spare = 1;
        void main() { used.word = 1u; }";
    let folder = Folder::with(&[("a.comp", shader)]);
    let text = folder.assembly("compile a.comp --spirv-version 1.5");
    assert_has(&text, &["\"main\" %used OpExecutionMode", "SpecId 3"], &[]);
    assert_has(&folder.assembly("compile a.comp -O"), &["Binding 0"], &["Binding 1", "SpecId"]);
}

#[test]
fn push_constants_claim_no_bytes_before_their_first_member() {
    let shader = "#version 450
        layout(push_constant) uniform P { layout(offset = 64) vec4 tint; };
        layout(location = 0) out vec4 colour; void main() { colour = tint; }";
    for text in assemblies("a.frag", shader) {
        assert_has(&text, &["0 Offset 64"], &["Offset 0"]);
    }
}

#[test]
fn a_block_of_varyings_stays_a_block() {
    let shader = "#version 450
        layout(location = 2) out Surface { vec3 normal; flat int material; } surface;
        void main() { surface.normal = vec3(1); surface.material = 2; gl_Position = vec4(0); }";
    for text in assemblies("a.vert", shader) {
        assert_has(&text, &["%Surface Block", "%surface Location 2", "%Surface 1 Flat"], &[]);
    }
}

#[test]
fn an_array_of_resources_in_a_struct_is_one_binding() {
    let shader = "struct Views { Texture2D<float> layers[3]; RWBuffer<float> sink; };
        [[vk::binding(4)]] Views views;
        [numthreads(1, 1, 1)] void main() { views.sink[0] = views.layers[2][uint2(0, 0)]; }";
    let found = reflection(&Folder::with(&[("a.comp.hlsl", shader)]), "a.comp.hlsl");
    let bound = found["resources"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| json!([one["binding"], one["count"]]));
    assert_eq!(Vec::from_iter(bound), [json!([4, 3]), json!([5, 1])]);
}

#[test]
fn varyings_with_no_location_need_linking_or_a_flag() {
    let folder = Folder::with(&[
        (
            "a.vert",
            "#version 450\nout vec2 at; out vec3 normal; void main() { at = vec2(1); normal = vec3(2); }",
        ),
        (
            "a.frag",
            "#version 450\nin vec3 normal; in vec2 at; out vec4 colour; void main() { colour = vec4(normal, at.x); }",
        ),
    ]);
    for name in ["a.vert", "a.frag"] {
        folder.fails(
            &format!("compile {name}"),
            "`--link`, or number them in order with `--auto-map-locations`",
        );
        folder.fails(&format!("glslc {name}"), "-fauto-map-locations");
    }
    assert_has(
        &folder.assembly("compile a.frag --auto-map-locations"),
        &["%normal Location 0"],
        &[],
    );
    assert_has(&folder.assembly("glslc a.frag -fauto-map-locations"), &["%normal Location 0"], &[]);
    folder.ok("compile --link a.vert a.frag");
    assert_has(&folder.shell("spirv-dis a.frag.spv"), &["%normal Location 1"], &[]);
}

#[test]
fn what_only_reflection_can_tell_needs_it() {
    let folder = Folder::with(&[
        (
            "a.frag",
            "#version 330\nuniform float gain = 2.5; out vec4 colour; void main() { colour = vec4(gain); }",
        ),
        ("a.frag.hlsl", "float gain = 2.5; float4 main() : SV_Target { return gain; }"),
        ("unused.frag.hlsl", "float gain = 2.5; float4 main() : SV_Target { return 1; }"),
        ("a.comp.hlsl", "[WaveSize(16, 64, 32)] [numthreads(1, 1, 1)] void main() {}"),
        ("odd.comp.hlsl", "[WaveSize(24)] [numthreads(1, 1, 1)] void main() {}"),
    ]);
    for name in ["a.frag", "a.frag.hlsl"] {
        folder.fails(&format!("compile {name}"), "`compile --reflect`");
        assert_eq!(reflection(&folder, name)["resources"][0]["block"]["initial"][0]["value"], 2.5);
    }
    folder.ok("compile unused.frag.hlsl");
    folder.fails("compile a.comp.hlsl", "`compile --reflect`");
    assert_eq!(reflection(&folder, "a.comp.hlsl")["subgroup_sizes"], json!([16, 64]));
    folder.fails("compile odd.comp.hlsl --reflect r.json", "power of two");
}

#[test]
fn an_attribute_that_would_change_the_result_is_refused() {
    let shader = "float4 plane; [clipplanes(plane)] float4 main() : SV_Position { return 1; }";
    Folder::with(&[("a.vert.hlsl", shader)]).fails("compile a.vert.hlsl", "is not supported");
}

#[test]
fn ir_text_that_vulkan_would_reject_is_refused() {
    let body = "\nfunction @main() entry {\n}";
    for (start, message) in [
        ("(compute, modes=[local_size(0, 1, 1)])", "workgroup"),
        ("(geometry)", "needs modes"),
        ("(vertex, modes=[early_fragment_tests])", "vertex"),
    ] {
        let text = format!("nanoshade-ir 1 Ssa {start}{body}");
        Folder::with(&[("a.ir", &text)]).fails("compile a.ir", message);
    }
}

/// With a phi of each variable for each arm, the output would grow with the square of the input.
#[test]
fn variables_that_many_arms_leave_alone_stay_in_memory() {
    let each = |line: fn(u32) -> String| (0..400).map(line).collect::<String>();
    let text = format!(
        "#version 450\nlayout(binding = 0) buffer B {{ int x; }};\nvoid main() {{ {} switch (x) {{ {} }} {} }}",
        each(|i| format!("int v{i} = x + {i};")),
        each(|i| format!("case {i}: v{i} *= 5; break;")),
        each(|i| format!("x += v{i};")),
    );
    let folder = Folder::with(&[("a.comp", &text)]);
    folder.ok("compile a.comp -o a.spv");
    assert!(folder.read("a.spv").len() < 10 * text.len());
    folder.ok("check a.comp");
}

#[test]
fn hlsl_has_the_marks_and_modes_that_dxc_gives() {
    for text in assemblies("a.vert.hlsl", "int main(int i : I) : I { return i; }") {
        assert_eq!(text.matches(" Flat").count(), 1, "{text}");
    }
    let geometry = "struct P { float4 at : SV_Position; };
        [maxvertexcount(1)] void main(point P p[1], inout PointStream<P> s) { s.Append(p[0]); }";
    for text in assemblies("a.geom.hlsl", geometry) {
        assert_has(&text, &["Invocations 1"], &[]);
    }
}

/// As a parameter and a result, its fields are more than a function may have parameters.
#[test]
fn a_large_struct_goes_in_and_out_of_a_call() {
    let each = |line: fn(u32) -> String| (0..150).map(line).collect::<String>();
    let text = format!(
        "#version 450\nlayout(binding = 0) buffer B {{ int x; }};\nstruct S {{ {} }};
        void f(inout S s) {{ {} }}\nvoid main() {{ S s = S({} x); {} x = s.a7; }}",
        each(|i| format!("int a{i};")),
        each(|i| format!("s.a{i} = s.a{i} * 3 + s.a{};", i / 2)),
        "x, ".repeat(149),
        "f(s);".repeat(12),
    );
    let folder = Folder::with(&[("a.comp", &text)]);
    assert_has(&folder.assembly("compile a.comp"), &["OpFunctionCall"], &[]);
    folder.ok("check --pipeline default a.comp");
}
