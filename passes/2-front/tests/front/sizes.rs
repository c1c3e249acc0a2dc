//! Long input, and input past the limits.

use crate::*;

#[test]
fn long_chains_need_no_stack() {
    let terms = vec!["x"; 30_000];
    for (operator, expected) in [(" + ", 30_000.), (", ", 1.)] {
        assert_floats(
            &glsl(Stage::Compute),
            "",
            &format!("int x = 1; o[0] = ({});", terms.join(operator)),
            &[expected],
        );
    }
    assert_floats(
        &glsl(Stage::Compute),
        "",
        &format!("bool x = true; o[0] = float({});", terms.join(" && ")),
        &[1.],
    );
}

#[test]
fn refusals_name_their_limits() {
    let doubling: String =
        (0..40).map(|level| format!("struct S{} {{ S{level} a, b; }};", level + 1)).collect();
    for (options, text, limit) in [
        (glsl(Stage::Vertex), "float a[100000][100000];".into(), "268435456 components"),
        (glsl(Stage::Vertex), format!("float a{};", "[1]".repeat(100)), "64 levels of nesting"),
        (
            glsl(Stage::Vertex),
            format!("struct S0 {{ int i; }}; {doubling}"),
            "16384 fields at all levels",
        ),
        (glsl(Stage::Vertex), "uniform B { float a[200000000]; };".into(), "1073741824 bytes"),
        (glsl(Stage::Vertex), "out float a[100000];".into(), "4096 locations"),
        (glsl(Stage::Vertex), "out float gl_ClipDistance[9];".into(), "8"),
        (hlsl(Stage::Vertex), "static const float f = ((float[200000000])0)[1];".into(), "1048576"),
    ] {
        let messages = attempt(&options, &format!("{text} void main() {{}}")).1;
        assert!(
            matches!(&messages[..], [only] if only.ends_with(&format!("the limit is {limit}"))),
            "{messages:?}"
        );
    }
}
