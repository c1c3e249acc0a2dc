//! What is reported, where, and what is left of the tree.

use nanoshade_syntax::Language::{self, Glsl, Hlsl};

use crate::parse;
use crate::print::Printer;

#[track_caller]
fn reports(language: Language, text: &str, expected: &[&str]) {
    assert_eq!(parse(language, text).1, expected);
}

#[test]
fn directives() {
    for (text, expected) in [
        ("#error no  way", "1:2 #error no way"),
        ("#what", "1:2 expected a preprocessor directive, found `what`"),
        ("#if 1 +\n#endif", "1:8 expected an expression, found the end of the line"),
        ("#if 1 / 0\n#endif", "1:7 division by zero in a directive"),
        ("#if 0\n#else\n#else\n#endif", "3:2 `#else` follows `#else`"),
        ("#endif", "1:2 `#endif` has no `#if`"),
        ("\n#if 0\nx", "2:2 this conditional has no `#endif`"),
        ("int /* a", "1:5 this comment has no closing `*/`"),
        ("#define f(a, a)", "1:14 two parameters are named `a`"),
        ("#define f(a) #b", "1:14 `#` must be followed by a parameter of the macro"),
        ("#define f a ##", "1:13 `##` needs a token on each side"),
        ("#define a 1\n#define a  1\n#define a 2", "3:9 the macro `a` is redefined differently"),
        ("#define GL_x", "1:9 the macro name `GL_x` is reserved"),
        ("#define f(a)\nf(1, 2)", "2:1 the macro `f` takes 1 argument, but is given 2"),
        ("#define f(a)\nf(1", "2:1 the arguments of `f` have no closing `)`"),
        ("#include \"gone\"\n)", "1:10 cannot find the included file `gone`"),
        ("int a;\n#version 450", "2:2 `#version` must come before anything else"),
        ("#version 451", "1:10 expected a version of GLSL, from 100 to 460, found `451`"),
        ("#version 300", "1:13 expected `es` after version 300, found the end of the line"),
        ("#version 100\n#if a\n#endif", "2:5 `a` is not a macro, which in GLSL ES is an error"),
        ("#extension all : enable", "1:18 expected `warn` or `disable` for `all`, found `enable`"),
    ] {
        reports(Glsl, text, &[expected]);
    }
}

#[test]
fn arguments_keep_their_place_and_bodies_take_the_invocation() {
    let text = "#define f(a) int x = a;\n#define g int y = ?;\nf(1 + ?)\n  g\nint \\\n  ?;";
    let message = "expected an expression, found `?`";
    reports(
        Hlsl,
        text,
        &[&format!("3:7 {message}"), &format!("4:3 {message}"), "6:3 expected a name, found `?`"],
    );
}

#[test]
fn one_mistake_is_one_error() {
    for (text, expected) in [
        ("int a = 08;", "1:9 the number `08` has a digit that is not octal"),
        ("int a = 1.0q;", "1:9 the number `1.0q` has an unknown suffix"),
        ("int a = \u{a0}1;", "1:9 expected an expression, found the character U+00A0"),
        ("#version 400\nint sample;", "2:5 expected a name, found the reserved word `sample`"),
        ("struct S { int a; }\nvoid f() {}", "1:19 expected `;` after `}`"),
        ("uniform B { int a; }\nvoid f() {}", "1:20 expected `;` after `}`"),
        ("layout(a b) uniform B { int a; } b;", "1:10 expected `)`, found `b`"),
        ("void f() { int a[] = {1, 2; a; }", "1:27 expected `,` or `}`, found `;`"),
        ("void f() { int a[] = {{1 2}, {3}}; a; }", "1:26 expected `,` or `}`, found `2`"),
        ("void f() { for (int i = ; i; i) {} }", "1:25 expected an expression, found `;`"),
        ("void f() { if (a b) c; else d; }", "1:18 expected `)`, found `b`"),
        ("void f() { g(1; h(); }", "1:15 expected `,` or `)`, found `;`"),
        ("void f() { if (a) {", "1:19 this `{` has no `}`"),
        ("void f() { a; } b = 1; return; }\nint c;", "1:19 expected a name, found `=`"),
        (
            "void f() {\nvoid g() {}\nvoid h() {}",
            "2:6 a function cannot be defined inside another; is a `}` missing?",
        ),
    ] {
        reports(Glsl, text, &[expected]);
    }
}

#[test]
fn independent_errors_are_all_reported() {
    let text = "int a = ;\nvoid f(int 1) {\n  b = 2\n  if (c +) { d = *; } else e(,);\n}\nvoid g() { int h = ), i; j; }";
    let (unit, messages) = parse(Glsl, text);
    let places: Vec<_> = messages.iter().filter_map(|message| message.split(' ').next()).collect();
    assert_eq!(places, ["1:9", "2:12", "3:7", "4:10", "4:18", "4:30", "6:20"]);
    assert!(unit.complete);
    assert_eq!(
        Printer(&unit).items(&unit.items),
        "broken[a] broken[f e] fn void g() {broken[h i] j;}"
    );
}

#[test]
fn a_register_takes_one_slot() {
    reports(
        Hlsl,
        "T t : register(t0, t1);",
        &["1:20 expected a space such as `space1`, found `t1`"],
    );
}

#[test]
fn reporting_stops() {
    let (unit, messages) = parse(Glsl, &"int 1;".repeat(100));
    assert_eq!(
        (messages.len(), &*messages[20], unit.complete),
        (21, "stopping after 20 errors", false)
    );
}

/// Damage never panics or hangs, and a tree with a hole always has an error.
#[test]
fn every_cut_of_a_program_ends() {
    let text = "#define m( a , ... ) a ## 1 # a \n #if defined ( m ) \n struct S : B { vector < int , 2 > a [ 2 ] : A ; } ; \n #endif \n \
        layout ( a = 1 ) uniform U { int a ; } u ; technique T < int a = m( 1 ) ; > { pass { A = < b > ; } } \
        [ a ] int f ( int a = 1 ) { for ( int i ; ; ) if ( ( S ) a ) { a . b < int > ( ) ; } else do ; while ( a ? { 1 } : 2 ) ; }";
    let words: Vec<_> = text.split(' ').collect();
    for language in [Glsl, Hlsl] {
        for start in 0..words.len() {
            for end in [start + 1, start + 2, start + 7, usize::MAX] {
                let cut =
                    [&words[..start], words.get(end..).unwrap_or_default()].concat().join(" ");
                let (unit, messages) = parse(language, &cut);
                let whole = unit.complete && !Printer(&unit).items(&unit.items).contains("broken");
                assert!(whole || !messages.is_empty(), "{cut}");
            }
        }
    }
}
