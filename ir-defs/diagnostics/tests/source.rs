//! Places, decoding, the sink and rendering.

use nanoshade_diagnostics::{Diagnostic, Diagnostics, SourceMap, Span, decode};

fn place(sources: &SourceMap, span: u32) -> Option<String> {
    sources.location(Span(span)).map(|location| location.to_string())
}

fn render(text: &str, offset: u32) -> String {
    let mut sources = SourceMap::new();
    sources.add("f", text);
    sources.render(&Diagnostic::error(Span(offset + 1), "bad"), false)
}

#[test]
fn spans_name_their_file_line_and_column() {
    let mut sources = SourceMap::new();
    sources.add("a", "x\r\ny\rz\né!");
    let second = sources.add("b", "w");
    assert_eq!(sources.start(second), Span(12));
    let places = [1, 4, 6, 10, 11, 12].map(|span| place(&sources, span).unwrap());
    assert_eq!(places, ["a:1:1", "a:2:1", "a:3:1", "a:4:2", "a:4:3", "b:1:1"]);
    assert_eq!([0, 14].map(|span| place(&sources, span)), [None, None]);
}

#[test]
fn renumbering_starts_on_the_next_line_and_keeps_the_last_name() {
    let mut sources = SourceMap::new();
    sources.add("a", "1\n2\n3\n4\n");
    sources.renumber(Span(2), 50, Some("b"));
    sources.renumber(Span(6), 7, None);
    let places = [1, 3, 5, 7].map(|span| place(&sources, span).unwrap());
    assert_eq!(places, ["a:1:1", "b:50:1", "b:51:1", "b:7:1"]);
}

#[test]
fn decoding_follows_the_byte_order_mark() {
    assert_eq!(decode(b"\xef\xbb\xbfa\xc3\xa9"), "aé");
    assert_eq!(decode(b"\xff\xfea\0\xe9\0"), "aé");
    assert_eq!(decode(b"\xfe\xff\0a\0\xe9"), "aé");
    assert_eq!(decode(b"/*\xe9*/"), "/*\u{fffd}*/");
}

#[test]
fn the_sink_drops_repeats_and_stops_at_its_limits() {
    let mut diagnostics = Diagnostics::new();
    (1..500).for_each(|span| diagnostics.warning(Span(span), "odd"));
    assert!(!diagnostics.has_errors());
    (2..500).for_each(|span| diagnostics.error(Span(span / 2), "bad"));
    assert!(diagnostics.has_errors() && diagnostics.is_full());
    let all: Vec<_> = diagnostics.into_iter().collect();
    assert_eq!(all.len(), 122);
    assert_eq!(all[100].message, "only 100 warnings are shown");
    assert_eq!(all[120].span, Span(20));
    assert_eq!(all[121].message, "stopping after 20 errors");
}

#[test]
fn the_token_is_underlined() {
    assert_eq!(render("a <<= 1.5f;", 2), "f:1:3: error: bad\n  |\n1 | a <<= 1.5f;\n  |   ^^^\n");
    assert!(render("a <<= 1.5f;", 6).ends_with("|       ^^^^\n"));
    assert_eq!(render("ab", 2), "f:1:3: error: bad\n  |\n1 | ab\n  |   ^\n");
    assert!(render("", 0).starts_with("f:1:1: error: bad\n"));
}

#[test]
fn long_lines_are_clipped_and_control_characters_replaced() {
    let side = "é ".repeat(50_000);
    let text = render(&format!("{side}here \x1b[2J\u{9b}{side}"), side.len() as u32);
    assert!(text.starts_with("f:1:100001: error: bad\n  |\n1 | ...é é"), "{text}");
    assert!(text.contains("here \u{fffd}[2J\u{fffd}é") && text.ends_with(" ^^^^\n"), "{text}");
    assert!(text.len() < 500);
}

#[test]
fn notes_and_spans_with_no_place() {
    let mut sources = SourceMap::new();
    sources.add("f", "x");
    let warning = Diagnostic::warning(Span::NONE, "odd").note(Span(1), "here");
    assert_eq!(
        sources.render(&warning, false),
        "warning: odd\nf:1:1: note: here\n  |\n1 | x\n  | ^\n"
    );
    assert!(sources.render(&warning, true).contains("\x1b["));
}
