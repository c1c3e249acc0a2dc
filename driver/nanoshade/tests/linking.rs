//! `compile --link`, `--reflect` and the flags for old GLSL.

mod support;

use serde_json::Value;
use support::Folder;

const VERTEX: &str = "uniform float scale; varying vec2 unused, uv; vec4 place();
void main() { uv = gl_MultiTexCoord0.xy * scale; gl_Position = place(); }";
const PLACE: &str = "vec4 place() { return ftransform(); }";
const FRAGMENT: &str =
    "uniform sampler2D map; uniform vec4 tint; uniform float scale; varying vec2 uv;
void main() { gl_FragColor = texture2D(map, uv) * tint * scale; }";

fn program() -> Folder {
    Folder::with(&[("a.vert", VERTEX), ("place.vert", PLACE), ("a.frag", FRAGMENT)])
}

fn json(folder: &Folder, name: &str) -> Value {
    serde_json::from_slice(&folder.read(name)).unwrap()
}

fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    list.as_array()
        .unwrap()
        .iter()
        .find(|one| one["name"] == name)
        .unwrap_or_else(|| panic!("no {name} in {list}"))
}

#[test]
fn a_program_has_an_output_for_each_stage_and_they_agree() {
    let folder = program();
    assert_eq!(
        folder
            .ok("compile --link --opengl a.frag a.vert place.vert --out-dir out --reflect r.json"),
        ""
    );
    assert_eq!(folder.names("out"), ["a.frag.spv", "a.vert.spv"]);
    let stages = json(&folder, "r.json");
    let (vertex, fragment) = (&stages[0], &stages[1]);
    assert_eq!(named(&vertex["outputs"], "uv")["location"], 1);
    assert_eq!(named(&fragment["inputs"], "uv")["location"], 1);
    let [one, other] =
        [vertex, fragment].map(|stage| named(&stage["resources"], "gl_DefaultUniformBlock"));
    assert_eq!(
        (&one["binding"], &named(&fragment["resources"], "map")["binding"]),
        (&other["binding"], &Value::from(1))
    );
}

#[test]
fn a_link_error_names_both_places_and_writes_nothing() {
    let folder = program();
    folder.write("a.frag", FRAGMENT.replace("float scale", "vec4 scale"));
    let ran = folder.run("compile --link a.vert place.vert a.frag --reflect r.json");
    assert_eq!(ran.status, 1);
    assert!(
        ran.said.contains("a.frag:1:") && ran.said.contains("a.vert:1:15: note"),
        "{}",
        ran.said
    );
    folder.fails("compile --link a.vert", "`place` is declared but never defined");
    folder.write("a.hlsl", "void main() {}");
    folder.fails("compile --link a.vert a.hlsl", "only GLSL can be linked");
    assert_eq!(folder.names(""), ["a.frag", "a.hlsl", "a.vert", "place.vert"]);
}

#[test]
fn one_shader_is_reflected_as_an_object_and_never_over_an_input() {
    let folder = program();
    folder.ok("compile a.frag --auto-map-locations --reflect r.json");
    assert_eq!(named(&json(&folder, "r.json")["outputs"], "gl_FragColor")["location"], 0);
    folder.fails("compile a.frag --auto-map-locations --reflect a.frag", "would replace an input");
    folder.fails(
        "compile a.frag --auto-map-locations --reflect a.frag.spv",
        "would both be written to",
    );
}

#[test]
fn flags_give_the_version_and_the_state() {
    let folder = Folder::with(&[
        ("new.frag", "out vec4 c; void main() { c = vec4(1u); }"),
        ("old.frag", FRAGMENT),
    ]);
    folder.fails("compile new.frag", "GLSL 110 does not have `in` and `out` variables");
    folder.ok("compile new.frag --glsl-version 330");
    folder.fails("compile new.frag --glsl-version 300es", "needs a precision");
    folder.fails("compile new.frag --glsl-version 300", "there is no GLSL 300");
    folder.ok("compile old.frag --auto-map-locations --draw-buffers 3 --reflect r.json");
    assert_eq!(json(&folder, "r.json")["outputs"].as_array().unwrap().len(), 3);
    folder.write("clip.vert", "void main() { gl_Position = gl_Vertex; }");
    assert!(folder.ok("opt clip.vert --clip-planes 0,2").contains("enabled=5"));
}
