//! Input at a limit parses, and input past it is refused by name.

use nanoshade_syntax::Language::{Glsl, Hlsl};
use nanoshade_syntax::limits::*;

use crate::{parse, parse_with};

fn on_a_large_stack(test: fn()) {
    std::thread::Builder::new().stack_size(64 << 20).spawn(test).unwrap().join().unwrap();
}

#[track_caller]
fn refused(text: &str, files: &[(&str, &str)], expected: &str) {
    let (unit, messages) = parse_with(Hlsl, text, files);
    assert!(!unit.complete);
    assert!(matches!(&messages[..], [only] if only.contains(expected)), "{messages:?}");
}

/// `shape` is the text around the nest, and what each level adds on each side.
#[track_caller]
fn nests(shape: [&str; 5], limit: usize) {
    let [start, open, inner, close, end] = shape;
    let text = |depth| [start, &open.repeat(depth), inner, &close.repeat(depth), end].concat();
    assert_eq!(parse(Hlsl, &text(limit)).1, [""; 0], "{open}");
    refused(&text(limit + 1), &[], &format!("deeper than the limit of {limit}"));
}

#[test]
fn statements() {
    on_a_large_stack(|| {
        for (open, close) in
            [("{", "}"), ("if (a) {", "}"), ("if (a) {} else ", ""), ("for (;;)", "")]
        {
            nests(["void f() {", open, "a;", close, "}"], MAX_STATEMENT_DEPTH);
        }
        nests(["", "struct {", "", "} a;", ""], MAX_STATEMENT_DEPTH);
    });
}

#[test]
fn expressions() {
    on_a_large_stack(|| {
        let levels = [
            ("(", ")"),
            ("!", ""),
            ("a ? b :", ""),
            ("a =", ""),
            ("f(", ")"),
            ("{", "}"),
            ("", ".x"),
            ("a[", "]"),
        ];
        for (open, close) in levels {
            nests(["int a = ", open, "a", close, ";"], MAX_EXPRESSION_DEPTH);
        }
        nests(["", "T<", "int", "> ", "a;"], MAX_EXPRESSION_DEPTH);
        nests(["#if ", "(", "1", ")", "\n#endif"], MAX_EXPRESSION_DEPTH);
        nests(["#define f(x) x\n", "f(", ";", ")", ""], MAX_EXPANSION_DEPTH);
    });
}

#[test]
fn a_long_chain_needs_no_stack() {
    assert_eq!(parse(Glsl, &format!("int a = 1{};", " + b * c".repeat(100_000))).1, [""; 0]);
}

#[test]
fn macros_that_explode() {
    let doubling: String = (0..40).map(|n| format!("#define m{} m{n} m{n}\n", n + 1)).collect();
    let expected = format!("limit of {MAX_EXPANSION_TOKENS} tokens");
    refused(&format!("#define m0 {}\n{doubling}m40", "x".repeat(1 << 16)), &[], &expected);
    let pasting =
        format!("#define p(x) x##x\n#define q(x) p(x)\n{}a{}", "q(".repeat(40), ")".repeat(40));
    refused(&pasting, &[], &expected);
}

#[test]
fn includes_and_size() {
    refused("#include <a>", &[("a", "#include <a>")], "limit of 200; does `a` include itself?");
    refused(&"#include <a>\n".repeat(MAX_INCLUDES + 1), &[("a", "")], "limit of 50000");
    let comment = format!("/*{}*/", " ".repeat(MAX_SOURCE_BYTES / 64));
    refused(&"#include <a>\n".repeat(64), &[("a", &comment)], "limit of 32 MiB");
    refused(&"#pragma a\n".repeat(MAX_PASSED_DIRECTIVES + 1), &[], "limit of 100000");
}
