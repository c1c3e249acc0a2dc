//! What a source may say: calls, entry points and includes.

mod support;

use serde_json::Value;
use support::{Folder, assert_has};

/// `depth` functions, each of which calls the one before it twice.
fn doubling(depth: usize) -> String {
    let helper = |n| {
        format!(
            "float f{n}(image2D i, float x) {{ return f{0}(i, x) * f{0}(i, x + 1.0); }}\n",
            n - 1
        )
    };
    format!(
        "#version 450\n#extension GL_EXT_shader_image_load_formatted : require
        layout(binding = 0, r32f) uniform image2D picture; layout(location = 0) out float o;
        float f0(image2D i, float x) {{ return imageLoad(i, ivec2(x)).x; }}
        {} void main() {{ o = f{depth}(picture, gl_FragCoord.x); }}",
        (1..=depth).map(helper).collect::<String>()
    )
}

#[test]
fn output_grows_with_the_source_however_deep_a_resource_is_passed() {
    for flags in ["--pipeline default", "-O"] {
        let [short, long] = [30, 60].map(|depth| {
            Folder::with(&[("a.frag", &doubling(depth))])
                .assembly(&format!("compile a.frag {flags}"))
                .len()
        });
        assert!(long < short * 5 / 2, "{flags}: {short}, {long}");
    }
}

const STAGES: &str = r#"cbuffer C : register(b0) { float4 tint; }
    [shader("vertex")] float4 vs(float4 p : P) : SV_Position { return p * tint; }
    float4 ps() : SV_Target { return sin(tint); }
    [numthreads(2, 1, 1)] void cs() {}"#;

#[test]
fn one_module_has_several_entry_points() {
    let folder = Folder::with(&[("a.hlsl", STAGES)]);
    for flags in ["-g", "-O", "--pipeline lowered --spirv-version 1.6"] {
        let text = folder.assembly(&format!(
            "compile a.hlsl --entry vs --entry ps:frag --entry cs --reflect r.json {flags}"
        ));
        assert_has(
            &text,
            &[
                "Vertex %vs \"vs\"",
                "Fragment %ps \"ps\"",
                "GLCompute %cs \"cs\"",
                "%cs LocalSize 2 1 1",
            ],
            &[],
        );
        let reflected: Vec<Value> = serde_json::from_slice(&folder.read("r.json")).unwrap();
        assert_eq!(
            Vec::from_iter(reflected.iter().map(|one| &one["stage"])),
            ["vertex", "fragment", "compute"]
        );
    }
    folder.fails("compile a.hlsl --entry vs --entry vs", "already has a vertex shader called `vs`");
    folder.fails("compile a.hlsl --entry vs --entry vs --target vs_5_0", "only SPIR-V");
}

#[test]
fn an_include_is_found_in_another_letter_case_if_only_one_file_matches() {
    let folder = Folder::with(&[
        ("a.hlsl", "#include \"LIB\\macros.FXH\"\n[numthreads(WIDTH, 1, 1)] void main() {}"),
        ("Lib/Macros.fxh", "#define WIDTH 7"),
    ]);
    assert_has(&folder.assembly("compile a.hlsl"), &["LocalSize 7 1 1"], &[]);
    folder.write("Lib/MACROS.fxh", "#define WIDTH 8");
    if folder.names("Lib").len() == 2 {
        folder.fails("compile a.hlsl", "macros.FXH");
    }
}

#[test]
fn an_error_shows_the_macros_and_includes_that_led_to_it() {
    let folder = Folder::with(&[
        ("a.comp", "#version 450\n#include \"outer.h\"\nvoid main() {}"),
        ("outer.h", "#define INNER missing\n#define OUTER INNER\n#include \"inner.h\""),
        ("inner.h", "int f() { return OUTER; }"),
    ]);
    let said = folder.run("compile a.comp").said;
    assert_has(&said, &["inner.h:1:", "outer.h:1:", "outer.h:2:", "outer.h:3:", "a.comp:2:"], &[]);
}
