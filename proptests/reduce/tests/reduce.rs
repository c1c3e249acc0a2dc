//! Reducing text.

use std::collections::HashSet;

fn reduce(text: &str, mut test: impl FnMut(&str) -> bool) -> String {
    nanoshade_reduce::reduce(text, |text| Ok::<_, ()>(test(text))).unwrap()
}

#[test]
fn a_block_and_an_argument_come_out_of_what_holds_them() {
    let text = "if (a) { b(); } else { for (;;) { x = min(f(1), bug(2 + y)); } }";
    let test = |text: &str| text.contains("x = ") && text.contains("bug(") && text.contains(");");
    assert_eq!(reduce(text, test), "x = bug();\n");
}

#[test]
fn a_directive_keeps_its_own_line() {
    let text = "#version 450\r\nint a; // one\r\nint b;\r\n#define X 1\r\nint c;";
    let test =
        |text: &str| ["#version 450", "b;", "#define X"].iter().all(|part| text.contains(part));
    assert_eq!(reduce(text, test), "#version 450\nb;\n#define X\n");
}

#[test]
fn one_statement_in_thousands_takes_few_tests_and_none_twice() {
    let text: String = (0..4000).map(|n| format!("x = f({n});\n")).collect();
    let mut seen = HashSet::new();
    let reduced = reduce(&format!("void main() {{\n{text}}}"), |text| {
        assert!(seen.insert(text.to_owned()));
        text.contains("f(1234)")
    });
    assert_eq!(reduced, "f(1234)\n");
    assert!(seen.len() < 100, "{}", seen.len());
}

#[test]
fn broken_text_is_reduced_too() {
    let text = "é ) { [ \"a ] /* } ( \u{fffd} bug";
    for end in (0..=text.len()).filter(|&end| text.is_char_boundary(end)) {
        assert!(reduce(&text[..end], |text| text.contains('é')).len() <= end.min(3));
    }
    assert_eq!(reduce(&format!("{}bug", "(".repeat(5000)), |text| text.contains("bug")), "bug\n");
}

#[test]
fn an_error_ends_the_work() {
    assert_eq!(nanoshade_reduce::reduce("a; b;", |_| Err("stop")), Err("stop"));
}
