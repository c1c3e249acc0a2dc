//! The compiler inside other people's builds and programs.

mod support;

use nanoshade::{Includes, Options};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use support::Folder;

fn using(header: &str) -> String {
    format!(
        "#version 450
#include \"{header}\"
layout(location = 0) out vec4 colour;
void main() {{
    float kept[2] = float[](gl_FragCoord.x, 1.0);
    colour = vec4(shade(kept[int(gl_FragCoord.y)]));
}}
"
    )
}

const SHADE: &str = "float shade(float x) {\n    return sin(x);\n}\n";

#[test]
fn touching_a_header_rebuilds_just_its_users() {
    let project = r#"
        cmake_minimum_required(VERSION 3.20)
        project(shaders NONE)
        foreach(name a b c)
          set(source "${CMAKE_SOURCE_DIR}/${name}.frag")
          if(name STREQUAL a)
            set(flags compile --depfile ${name}.d)
          else()
            set(flags glslc -MD -MF ${name}.d)
          endif()
          add_custom_command(OUTPUT ${name}.spv DEPENDS "${source}" DEPFILE ${name}.d VERBATIM
            COMMAND $ENV{N} ${flags} "${source}" -o ${name}.spv COMMENT "made ${name}")
        endforeach()
        add_custom_target(all_shaders ALL DEPENDS a.spv b.spv c.spv)"#;
    let folder = Folder::with(&[
        ("my project/CMakeLists.txt", project),
        ("my project/a.frag", &using("odd one/outer.h")),
        ("my project/b.frag", &using("odd one\\inner.h")),
        ("my project/c.frag", &using("other.h")),
        ("my project/odd one/outer.h", "#include \"inner.h\""),
        ("my project/odd one/inner.h", SHADE),
        ("my project/other.h", SHADE),
    ]);
    folder.shell("cmake -G Ninja -S 'my project' -B build");
    let made_after = |change: &str| {
        let log = folder.shell(&format!("sleep 0.05 && {change} && ninja -C build"));
        ["a", "b", "c"]
            .into_iter()
            .filter(|name| log.contains(&format!("made {name}")))
            .collect::<String>()
    };
    assert_eq!(made_after("true"), "abc");
    assert_eq!(made_after("true"), "");
    assert_eq!(made_after("touch my*/odd*/inner*"), "ab");
    assert_eq!(made_after("touch my*/odd*/outer.h"), "a");
    assert_eq!(made_after("touch my*/other.h"), "c");
}

#[test]
fn a_depfile_has_a_rule_for_each_output() {
    let folder = Folder::with(&[
        ("a.frag", &using("h $#")),
        ("b.frag", &using("h")),
        ("h $#", SHADE),
        ("h", SHADE),
    ]);
    folder.ok("compile a.frag b.frag -DX --out-dir out --depfile rules");
    assert_eq!(
        folder.text("rules"),
        "out/a.frag.spv: a.frag h\\ $$\\#\nout/b.frag.spv: b.frag h\n"
    );
    let rule = "rule c\n  command = ./n compile a.frag --depfile a.d\n  depfile = a.d\nbuild a.frag.spv: c\n";
    folder.write("build.ninja", rule);
    assert!(folder.shell("ln -s $N n && ninja >log && ninja").contains("no work to do"));
    assert!(folder.shell("sleep 0.05 && touch 'h $#' && ninja").contains("[1/1]"));
    folder.fails("compile b.frag --depfile h", "would replace an input");
    assert_eq!(folder.text("h"), SHADE);
}

#[test]
fn messages_come_as_lines_of_json() {
    let folder = Folder::with(&[("a\"b.frag", "int x;\nint x;\nvoid main() {}")]);
    let ran = folder.run("compile a\"b.frag gone.frag --message-format json");
    let lines: Vec<Value> =
        ran.said.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let note = json!({ "file": "a\"b.frag", "line": 1, "column": 5, "message": "the first declaration is here" });
    let error = json!({
        "severity": "error", "file": "a\"b.frag", "line": 2, "column": 5,
        "message": "`x` is already declared", "notes": [note],
    });
    assert_eq!((ran.status, lines.len(), &lines[0]), (1, 2, &error));
    assert_eq!((&lines[1]["file"], &lines[1]["line"]), (&json!("gone.frag"), &Value::Null));
}

#[test]
fn debuggers_get_the_source_lines_and_names() {
    let folder = Folder::with(&[("a.frag", &using("h")), ("h", SHADE)]);
    for flags in ["", "-O", "--pipeline lowered"] {
        let assembly = folder.shell(&format!(
            "$N compile -g {flags} a.frag -o a && spirv-val a && spirv-dis --raw-id a"
        ));
        let line_of = |op: &str| {
            let (_, line) = assembly[..assembly.find(op).unwrap()].rsplit_once("OpLine ").unwrap();
            let words: Vec<_> = line.split_whitespace().collect();
            let (_, name) = assembly.split_once(&format!("{} = OpString \"", words[0])).unwrap();
            format!("{}:{}", &name[..name.find('"').unwrap()], words[1])
        };
        assert_eq!([line_of(" Sin "), line_of("OpConvertFToS")], ["h:2", "a.frag:6"]);
        assert!(assembly.contains("return sin(x);") && assembly.contains("\"kept\""));
    }
    folder.ok("compile -g a.frag -o clean");
    folder.write("a.frag", format!("\u{feff}{}", using("h").replace('\n', "\r\n")));
    folder.ok("compile -g a.frag -o saved");
    assert_eq!(folder.read("saved"), folder.read("clean"));

    folder.write("h", format!("// {}\n{SHADE}", "\u{e9}".repeat(300_001)));
    assert!(
        folder
            .shell("$N compile -g a.frag -o a && spirv-val a && spirv-dis a")
            .contains("return sin(x);")
    );
}

#[test]
fn a_batch_has_a_progress_bar_on_a_terminal_only() {
    let folder = Folder::with(&[("a.frag", &using("h")), ("b.frag", &using("h")), ("h", SHADE)]);
    let shown = folder.shell("TERM=xterm script -qec '$N compile a.frag b.frag -j 1' /dev/null");
    assert!(shown.contains("] 1/2") && shown.ends_with("\r\x1b[K"), "{shown:?}");
    folder.ok("compile a.frag b.frag");
}

struct Generated;

impl Includes for Generated {
    fn find(&mut self, name: &str, _: bool, _: &Path) -> Option<PathBuf> {
        Some(name.into())
    }
    fn read(&mut self, path: &Path) -> std::io::Result<String> {
        Ok(SHADE.replace("sin", path.to_str().unwrap()))
    }
}

#[test]
fn threads_share_options_and_bring_their_own_includes() {
    let options = Options::default();
    let compile = |function: &str| {
        let compiled =
            nanoshade::compile("a.frag", &using(function), &options, &mut Generated).unwrap();
        assert_eq!(compiled.included(), [Path::new(function)]);
        compiled.spirv
    };
    let functions = ["sin", "cos", "tan", "exp"];
    let together = std::thread::scope(|scope| {
        functions
            .map(|function| scope.spawn(|| compile(function)))
            .map(|thread| thread.join().unwrap())
    });
    assert_eq!(together, functions.map(compile));
    assert_ne!(together[0], together[1]);
}

#[test]
fn a_name_that_make_would_misread_is_refused() {
    for name in ["a=b.h", "a;b.h", "a|b.h"] {
        let folder = Folder::with(&[("a.frag", &using(name)), (name, SHADE)]);
        folder.fails("compile a.frag --depfile a.d", "a depfile cannot name");
        assert!(!folder.path("a.d").exists());
    }
}

#[test]
fn an_output_keeps_its_mode_and_its_links() {
    let folder =
        Folder::with(&[("a.frag", &using("h")), ("h", SHADE), ("kept", ""), ("far/other", "")]);
    folder.shell("chmod 751 kept && ln -s far/next dangling && ln -s made far/next");
    folder.ok("compile a.frag -o kept");
    folder.ok("compile a.frag -o dangling");
    assert_eq!(
        folder.shell("stat -c %a kept && readlink dangling far/next"),
        "751\nfar/next\nmade\n"
    );
    assert_eq!(folder.read("far/made"), folder.read("kept"));
}
