//! `nanoshade glslang`.

mod support;

use support::{Folder, assert_has};

const VERTEX: &str = "#version 450\n#include \"tint.h\"\nvoid main() { gl_Position = vec4(TINT); }";
const FRAGMENT: &str =
    "#version 450\nlayout(location = 0) out vec4 colour;\nvoid main() { colour = vec4(1); }";

fn folder() -> Folder {
    Folder::with(&[
        ("a.vert", VERTEX),
        ("b.frag.glsl", FRAGMENT),
        ("tint.h", "#define TINT 0.5\n"),
        ("bad.frag", "#version 450\nvoid main() { missing; }"),
    ])
}

#[test]
fn each_stage_has_an_output_named_after_it() {
    let folder = folder();
    assert_eq!(folder.ok("glslang -V a.vert b.frag.glsl"), "a.vert\nb.frag.glsl\n");
    folder.ok("glslc a.vert -o expected");
    folder.shell("$N glslang -V --stdin -S vert -I. -o - <a.vert >streamed");
    folder.shell("ln -s $N glslang && ./glslang -V a.vert -o short");
    folder.shell("ln -s $N glslangValidator && ./glslangValidator -V a.vert -o long");
    for name in ["vert.spv", "streamed", "short", "long"] {
        assert_eq!(folder.read(name), folder.read("expected"), "{name}");
    }
    assert_has(&folder.shell("spirv-dis frag.spv"), &["OpEntryPoint Fragment"], &[]);
}

#[test]
fn mesons_command_gives_a_header_and_a_depfile() {
    let folder = folder();
    let said =
        folder.ok("glslang --quiet --target-env vulkan1.3 --vn code --depfile a.d a.vert -o a.h");
    assert_eq!((&*said, &*folder.text("a.d")), ("", "a.h: a.vert tint.h\n"));
    folder.ok("glslang --target-env vulkan1.3 -x a.vert -o a.inc");
    folder.ok("glslang --target-env vulkan1.3 a.vert");
    folder.write(
        "main.c",
        "#include <stdint.h>\n#include <stdio.h>\n#include \"a.h\"\n#include \"a.h\"
        uint32_t list[] = {\n#include \"a.inc\"\n};
        int main() { fwrite(code, 1, sizeof code, stdout); fwrite(list, 1, sizeof list, stdout); }",
    );
    folder.shell("cc main.c && ./a.out >twice");
    assert_eq!(folder.read("twice"), folder.read("vert.spv").repeat(2));
    assert_eq!(folder.read("vert.spv")[4..8], [0, 6, 1, 0]);
    // Mesa takes the third field for the version.
    assert!(folder.ok("glslang --quiet --version").split(':').nth(2).unwrap().starts_with("16."));
}

#[test]
fn a_failed_compile_has_status_2_and_writes_nothing() {
    let folder = folder();
    folder.write("vert.spv", "old");
    let ran = folder.run("glslang -V a.vert bad.frag --depfile a.d");
    assert_eq!((ran.status, &*ran.said), (2, ""));
    assert_has(&ran.out, &["bad.frag:2", "`missing`", "SPIR-V is not generated"], &[]);
    assert!(folder.text("vert.spv") == "old" && !folder.path("a.d").exists());
    assert_has(&folder.run("glslang -V -s bad.frag").out, &[], &["missing"]);
}

#[test]
fn wrong_usage_has_status_1_and_names_its_cause() {
    let folder = folder();
    for (flags, cause) in [
        ("-V -R", "-R"),
        ("-V --hlsl-offsets", "--hlsl-offsets"),
        ("-V --vn a[];int", "--vn"),
        ("-V --stb frag", "needs a number"),
        ("-V -E", "-E"),
        ("-o x", "-V"),
        ("--target-env spirv1.3", "-V"),
        ("-V absent.frag", "absent.frag"),
        ("-V tint.h", "no stage"),
        ("-V -S", "needs a value"),
    ] {
        folder.fails(&format!("glslang a.vert {flags}"), cause);
    }
    assert_ne!(folder.run("glslang -V a.vert b.frag.glsl -o both").status, 0);
    assert_ne!(folder.run("glslang -V a.vert -o tint.h").status, 0);
    assert_eq!(folder.names("").len(), 4);
}

#[test]
fn without_a_client_files_are_checked_as_opengls() {
    let folder = folder();
    folder.write(
        "old.frag",
        "#version 120\nuniform vec4 u; vec4 f(); void main() { gl_FragColor = u + f(); }",
    );
    assert_eq!(folder.ok("glslang old.frag"), "");
    assert_eq!(folder.run("glslang -l old.frag").status, 3);
    assert_eq!(folder.run("glslang old.frag bad.frag").status, 2);
    assert!(!folder.path("frag.spv").exists());
}

#[test]
fn the_files_of_one_stage_are_linked() {
    let main = "#version 450\nfloat f(); void main() { gl_Position = vec4(f()); }";
    let folder =
        Folder::with(&[("a.vert", main), ("b.vert", "#version 450\nfloat f() { return 42.0; }")]);
    assert_has(&folder.assembly("glslang -V a.vert b.vert"), &["%float 42"], &[]);
}

#[test]
fn macros_and_the_preamble_take_effect_in_order() {
    let folder = Folder::with(&[("a.vert", "#version 450\n[A] [B] [C] [D] __VERSION__")]);
    let text = folder
        .shell("$N glslang -E -DA -DB=2 -UB -UC --D C=3 '-P#define D C' --glsl-version 460 a.vert");
    assert_eq!(text, "#version 460\n[] [B] [3] [3] 460\n");
}

#[test]
fn an_entry_point_can_be_renamed() {
    let folder = folder();
    folder.write("c.txt", "float4 paint() : SV_Target { return 1; }");
    assert_has(&folder.assembly("glslang -V a.vert -e start"), &["\"start\""], &[]);
    assert_has(&folder.assembly("glslang -V -D -S frag c.txt -e paint"), &["\"paint\""], &[]);
    let text = folder.assembly("glslang -V -D -S frag c.txt -e other --source-entrypoint paint");
    assert_has(&text, &["\"other\""], &[]);
}

#[test]
fn debugging_information_can_be_added_or_stripped() {
    let folder = folder();
    assert_has(&folder.assembly("glslang -V b.frag.glsl -gVS"), &["OpLine", "OpName"], &[]);
    assert_has(&folder.assembly("glslang -V b.frag.glsl -g0"), &["OpStore"], &["OpLine", "OpName"]);
    assert_has(&folder.run("glslang -H b.frag.glsl").out, &["OpEntryPoint"], &["b.frag.glsl"]);
}

#[test]
fn shifts_can_be_for_a_stage_or_a_set() {
    let shader = "#version 450
        layout(binding = 1) uniform texture2D near; layout(set = 2, binding = 1) uniform texture2D far;
        uniform sampler how; uniform sampler2D both;
        layout(location = 0) out vec4 colour;
        void main() { colour = texture(sampler2D(near, how), vec2(0)) + texture(both, vec2(0)); }";
    let text = Folder::with(&[("a.frag", shader)]).assembly(
        "glslang -V --amb --stb 70 2 --stb 10 --ssb frag 20 --ssb vert 30 --scsb 40 --rsb 5 a.frag",
    );
    let bindings = ["%near Binding 11", "%far Binding 71", "%how Binding 20", "%both Binding 40"];
    assert_has(&text, &bindings, &[]);
    assert_has(&text, &["%near DescriptorSet 5", "%far DescriptorSet 2"], &[]);
}
