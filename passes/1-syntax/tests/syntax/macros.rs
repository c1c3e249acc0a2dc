//! The preprocessor.

use std::fs;

use nanoshade_diagnostics::{Diagnostics, SourceMap};
use nanoshade_syntax::Language::{self, Glsl, Hlsl};
use nanoshade_syntax::{FileIncludes, Includes, MemoryIncludes, Options, preprocess};

use crate::messages;

struct Preprocessed {
    text: String,
    included: Vec<std::path::PathBuf>,
}

#[track_caller]
fn run(language: Language, name: &str, text: &str, includes: &mut dyn Includes) -> Preprocessed {
    let (mut sources, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
    let file = sources.add(name, text);
    let defines = [("GIVEN".into(), "1 + 2".into()), ("TWICE(x)".into(), "x x".into())];
    let options = Options { defines: &defines, extensions: &["GL_EXT_x"], ..Options::default() };
    let text = preprocess(language, file, &options, includes, &mut sources, &mut diagnostics);
    assert_eq!(messages(&sources, &diagnostics), [""; 0]);
    Preprocessed { text, included: sources.included().into() }
}

#[track_caller]
fn expands(language: Language, text: &str, expected: &str) {
    let result = run(language, "main", text, &mut MemoryIncludes::default());
    assert_eq!(result.text.trim_end().replace('\n', " "), expected);
}

#[test]
fn a_macro_is_hidden_in_its_own_expansion() {
    expands(Hlsl, "#define a a b\n#define b a b\na b", "a a b a b b");
    expands(Hlsl, "#define n n + 1\n#define id(x) x\nid(id(n))", "n + 1");
    expands(Hlsl, "#define id(x) x\nid(id)(1) id(id(2))", "id(1) 2");
    expands(Hlsl, "#define id(x) x\n#define open id(open\nopen)", "open");
}

#[test]
fn rescanning_takes_in_what_follows() {
    expands(Hlsl, "#define f(x) x g\n#define g(x) x f\nf(1)(2)(3);", "1 2 3 g;");
    expands(Hlsl, "#define f(x) [x]\n#define g f\ng\n(\n1\n) g + f", "[1] f + f");
    expands(
        Hlsl,
        "#define none\n#define f() 1\n#define id(x) x\nf none () id(f none ())",
        "f () 1",
    );
    expands(
        Hlsl,
        "#define c ,\n#define two(a, b) b a\n#define one(x) two(x)\none((1,2) c 3)",
        "3 (1,2)",
    );
    expands(Hlsl, "#define f (x)\n#define m -\nf -m", "(x) - -");
}

#[test]
fn pasting() {
    let cat = "#define cat(a, b, c) <a ## b ## c>\n#define x 1\n#define xy 2\n#define in(a) cat(a, a, )\n";
    expands(
        Hlsl,
        &format!("{cat}cat(x,y,) cat(,,x) cat(x,,y) cat(,,) in(x)"),
        "<2> <1> <2> <> <11>",
    );
    expands(
        Hlsl,
        &format!("{cat}cat(a b, c d, e) cat(1, ., 5f) cat(v, ., w)"),
        "<a bc de> <1.5f> <v.w>",
    );
    expands(Glsl, "#define op + ## =\na op 1", "a += 1");
}

#[test]
fn stringifying() {
    expands(
        Hlsl,
        "#define s(x) #x\n#define t(x) s(x)\ns( a  /**/ +\n\"\\n\" ) s() s(GIVEN) t(GIVEN)",
        r#""a + \"\\n\"" "" "GIVEN" "1 + 2""#,
    );
}

#[test]
fn variadics() {
    expands(Hlsl, "#define v(a, ...) a(__VA_ARGS__)\nv(f) v(g, 1, (2, 3))", "f() g(1, (2, 3))");
    expands(Hlsl, "#define v(a, rest...) f(a, ## rest)\nv(1) v(1, 2)", "f(1) f(1, 2)");
}

#[test]
fn conditions() {
    for truth in [
        "1 + 2 * 3 == 7 && 7 / -2 == -3 && -7 % 2 == -1",
        "-1 < 0 && -1 > 0u && -8 >> 1 == -4 && 1 << 40 > 0xffffffff && ~0 == -1",
        "(1 || 1 / 0) && !(0 && 1 % 0) && (0 ? 1 / 0 : 1) && (1 ? -1 : 0u) > 0",
        "defined GIVEN && defined(TWICE) && !defined none && none == 0 && GIVEN * 2 == 5",
        "(6 & 3 | 8 ^ 1) == 11 && 010 == 8 && 'a' == 97 && 1 << 64 == 0",
    ] {
        expands(Hlsl, &format!("#if {truth}\nyes\n#else\nno\n#endif"), "yes");
    }
    expands(Hlsl, "#define has defined(GIVEN)\n#if has\nyes\n#endif", "yes");
    expands(
        Hlsl,
        "#if 0\n#if 1\na\n#else\nb\n#endif\n#elif 1\nc\n#elif 1/0\nd\n#else\ne\n#endif",
        "c",
    );
    expands(
        Hlsl,
        "#undef GIVEN\n#ifndef GIVEN\nTWICE(\n#ifdef no\na\n#else\nb\n#endif\n)\n#endif",
        "b b",
    );
}

#[test]
fn text_as_people_save_it() {
    let text = "\u{feff}#def\\\nine a 1 \\\n 2 // é \\\n 3\n#if 0\n don't \" @ \0\n#what\n/*\n#endif */\n#endif\n/**/ # \na x\\\ny __LINE__";
    for newline in ["\n", "\r\n", "\r"] {
        expands(Glsl, &text.replace('\n', newline), "1 2 xy 13");
    }
}

#[test]
fn lines_and_files() {
    expands(
        Hlsl,
        "#define l __LINE__\nl __FILE__\n#line 40 \"a\\\\b\"\n\nl __FILE__",
        r#"2 "main" 41 "a\\b""#,
    );
    expands(Glsl, "#version 330\n#line 2 * 5 3\n__LINE__ __FILE__", "#version 330 10 3");
    expands(Glsl, "#line 10\n__LINE__ __FILE__", "11 0");
}

#[test]
fn predefined_macros() {
    let names = "__VERSION__ VULKAN GL_ES GL_core_profile GL_EXT_x";
    expands(
        Glsl,
        &format!("// a\n#version 310 es\n{names}"),
        "#version 310 es 310 100 1 GL_core_profile 1",
    );
    expands(Glsl, &format!("#version 450\n{names}"), "#version 450 450 100 GL_ES 1 1");
    expands(Hlsl, names, names);
}

#[test]
fn includes_from_memory() {
    let mut includes = MemoryIncludes::from_iter([
        ("d/a", "#pragma once\na\n#include \"b\"\n#include <b>"),
        ("d/b", "near"),
        ("b", "far"),
        ("g", "#ifndef G\n#define G\ng\n#endif"),
        ("h", "#ifndef G\n#endif\nh"),
    ]);
    let guarded = "#include <g>\n#include <h>\n".repeat(3);
    let text = format!(
        "#define A \"d/../d/a\"\n#include A\n#include \"d\\a\"\n{guarded}#undef G\n#include <g>"
    );
    let result = run(Hlsl, "main", &text, &mut includes);
    assert_eq!(result.text, "a\nnear\nfar\ng\nh\nh\nh\ng\n");
    assert_eq!(result.included, ["d/a", "d/b", "b", "g", "h"].map(std::path::Path::new));
}

#[test]
fn includes_from_files() {
    let root = tempfile::tempdir().unwrap();
    let library = root.path().join("library");
    fs::create_dir(&library).unwrap();
    let wide: Vec<u8> =
        "\u{feff}#pragma once\r\nwide".encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(library.join("a.h"), wide).unwrap();
    let mut includes = FileIncludes { directories: vec![library.clone()] };
    let main = root.path().join("main");
    let text = "#include <a.h>\n#include \"library\\..\\library\\a.h\"\n";
    let result = run(Hlsl, main.to_str().unwrap(), text, &mut includes);
    assert_eq!((&*result.text, result.included), ("wide\n", vec![library.join("a.h")]));
}
