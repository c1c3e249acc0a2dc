//! Compute shaders of any size, in shapes that make a careless compiler slow.

/// A shape's name, the size that is measured, and its functions and statements at a size.
type Shape = (&'static str, u32, fn(u32) -> [String; 2]);

fn each(count: u32, line: impl Fn(u32) -> String) -> String {
    (0..count).map(|i| line(i) + "\n").collect()
}

fn only(body: String) -> [String; 2] {
    [String::new(), body]
}

/// Statements between the declarations of `count` variables and the sum of them.
fn among_variables(count: u32, middle: &str) -> [String; 2] {
    only(
        each(count, |i| format!("uint v{i} = x + {i}u;"))
            + middle
            + &each(count, |i| format!("x += v{i};")),
    )
}

pub const SHAPES: [Shape; 12] = [
    ("statements", 100_000, |n| only(each(n, |i| format!("x = (x * 5u) ^ {i}u;")))),
    ("terms", 100_000, |n| only(format!("x = x {};", each(n, |i| format!("+ (x ^ {i}u)"))))),
    ("table", 60_000, |n| {
        let values = each(n - 1, |i| format!("{}u,", 3 * i));
        only(format!(
            "uint a[{n}] = {{ {values} 1u }}; uint b[{n}] = a; b[words[1] % {n}u] = x; x = b[x % {n}u];"
        ))
    }),
    ("branches", 10_000, |n| {
        among_variables(n, &each(n, |i| format!("if (v{i} > words[1]) v{} ^= {i}u;", (i + 1) % n)))
    }),
    ("loops", 10_000, |n| {
        only(each(n, |i| {
            format!(
                "for (uint k = 0u; k < words[1]; k++) {{ x = (x * 5u) ^ {i}u; if (x < 9u) continue; if (x > 99u) break; x++; }}"
            )
        }))
    }),
    ("functions", 10_000, |n| {
        [
            each(n, |i| {
                format!(
                    "uint f{i}(uint a) {{ if (a < 9u) return a + 1u; return (a * 5u) ^ {i}u; }}"
                )
            }),
            each(n, |i| format!("x = f{i}(x);")),
        ]
    }),
    ("arms", 10_000, |n| {
        among_variables(
            n,
            &format!(
                "switch (int(words[1])) {{\n{}}}",
                each(n, |i| format!("case {i}: v{i} *= 5u; break;"))
            ),
        )
    }),
    ("lanes", 10_000, |n| {
        only(format!(
            "uvec2 v = uvec2(x, words[1]);\n{}x = v.x;",
            each(n, |i| format!("v.x = (v.x * v.y) ^ {i}u;"))
        ))
    }),
    ("exits", 10_000, |n| {
        among_variables(
            n,
            &format!(
                "while (x < words[1]) {{ x++;\n{}}}",
                each(n, |i| format!("v{i} += x; if (v{i} == words[2]) break;"))
            ),
        )
    }),
    ("returns", 10_000, |n| {
        [
            format!(
                "uint f(uint a) {{\n{}return a; }}",
                each(n, |i| format!("a = a * 5u + 1u; if (a == {i}u) return {i}u;"))
            ),
            "x = f(x);".into(),
        ]
    }),
    ("globals", 10_000, |n| {
        [
            each(n, |i| format!("uint g{i}; void f{i}(uint a) {{ g{i} += a; }}")),
            each(n, |i| format!("g{i} = x; f{i}(x); x ^= g{i};")),
        ]
    }),
    ("accesses", 10_000, |n| only(each(n, |i| format!("words[{}] = words[x & {i}u] + x;", i + 2)))),
];

/// The text of a shape at a size.
pub fn shader(shape: fn(u32) -> [String; 2], size: u32) -> String {
    let [functions, body] = shape(size);
    format!(
        "#version 450\nlayout(local_size_x = 1) in;\nlayout(binding = 0) buffer Words {{ uint words[]; }};\n\
         {functions}void main() {{\nuint x = words[0];\n{body}\nwords[0] = x;\n}}\n"
    )
}
