//! Small shaders that ask for more than a limit allows.

/// The name that they are saved under, by which one includes itself.
pub const FILE: &str = "refused.comp";

fn shader(globals: &str, body: &str) -> String {
    let buffer = "layout(binding = 0) buffer B { uint x; };";
    format!(
        "#version 450\nlayout(local_size_x = 1) in; {buffer}\n{globals}\nvoid main() {{ {body} }}"
    )
}

/// `first`, and then a line for each level up to `last`, made from its number and the one before.
fn levels(first: &str, last: u32, line: fn(u32, u32) -> String) -> String {
    (1..=last).fold(first.to_owned(), |text, level| text + "\n" + &line(level, level - 1))
}

/// Each one's title and text.
pub fn shaders() -> [(&'static str, String); 7] {
    let nested = |open: &str, inside: &str, close: &str| {
        [&open.repeat(100_000), inside, &close.repeat(100_000)].concat()
    };
    let macros = levels("#define M0 x", 60, |new, old| format!("#define M{new} M{old} + M{old}"));
    let structs = |last| {
        levels("struct S0 { uint a; };", last, |new, old| {
            format!("struct S{new} {{ S{old} a, b; }};")
        })
    };
    [
        ("deep parentheses", shader("", &format!("x = {};", nested("(", "x", ")")))),
        ("deep branches", shader("", &nested("if (x > 0u) {", "x++;", "}"))),
        ("doubling macros", shader(&macros, "x = M60;")),
        ("doubling structs", shader(&structs(60), "S60 s;")),
        ("a huge array", shader("", "uint a[2000000000]; x = a[x];")),
        ("an include cycle", format!("#include \"{FILE}\"\n")),
        ("struct copies", shader(&structs(12), &format!("S12 s, t; {}", "s = t;".repeat(5_000)))),
    ]
}
