//! The commands for people who write passes.

mod support;

use std::process::Command;
use support::Folder;

const SHADER: &str = "#version 450
layout(location = 0) in float x;
layout(location = 0) out float y;
float half_of(float v) { return v * 0.5; }
void main() {
    y = 1.0;
    y += x;
    if (x > 2.0) { y = min(sin(half_of(x)), y); }
    y = -y;
}
";

fn said(arguments: &str) -> String {
    let ran = Folder::with(&[("a.frag", SHADER)]).run(arguments);
    assert_eq!(ran.status, 0, "{}", ran.said);
    ran.said
}

fn titles(text: &str) -> Vec<&str> {
    let titles = text.lines().filter_map(|line| line.strip_prefix("=== a.frag: after "));
    titles.map(|title| title.split(' ').next().unwrap()).collect()
}

#[test]
fn a_diff_has_only_the_lines_that_the_pass_changed() {
    let text = said("compile a.frag --print-after expand_updates");
    assert_eq!(titles(&text), ["expand_updates"]);
    let marked = |sign| text.lines().filter_map(|line| line.strip_prefix(sign)).collect::<String>();
    assert!(marked('-').contains("update $y") && marked('+').contains("= load $y"), "{text}");
    assert!(text.contains("= neg [") && !marked('+').contains("neg"), "{text}");
}

#[test]
fn changed_leaves_out_the_passes_that_changed_nothing() {
    let (all, changed) = (
        said("compile a.frag --print-after all"),
        said("opt a.frag --pass inline --print-after changed"),
    );
    assert!(
        titles(&all).contains(&"expand_loops") && titles(&all).ends_with(&["remove_dead_code"])
    );
    assert_eq!(titles(&changed), ["front_end", "expand_updates", "lower_returns", "inline"]);
    assert_eq!(Folder::with(&[]).run("compile a.frag --print-after nothing").status, 2);
}

#[test]
fn a_listing_is_the_same_program_with_other_numbers() {
    let folder = Folder::with(&[("a.frag", SHADER)]);
    let ran = folder.run("opt a.frag --pass build_ssa --print-after build_ssa");
    let after =
        ran.said.lines().skip(1).filter(|line| !line.starts_with('-')).map(|line| &line[1..]);
    folder.write("a.ir", ran.out.lines().take(1).chain(after).collect::<Vec<_>>().join("\n"));
    assert_eq!(folder.ok("opt a.ir"), ran.out);
}

#[test]
fn times_cover_the_whole_compile() {
    let table = said("compile a.frag --time-passes -O");
    let names: Vec<_> =
        table.lines().skip(2).map(|line| line.rsplit(' ').next().unwrap()).collect();
    assert!(names.starts_with(&["front_end"]) && names.ends_with(&["back_end", "total"]));
    assert!(names.contains(&"move_code"), "{table}");
}

#[test]
fn the_graph_has_each_shared_pass_once() {
    let dot = Folder::with(&[]).ok("passes --dot");
    let edge = r#""NoReturns" -> "NoViews" [label="resolve_views\n- ViewOf"]"#;
    assert_eq!(dot.matches(edge).count(), 1, "{dot}");
    assert_eq!(dot.matches(r#""NoViews" -> "#).count(), 2, "each pipeline inlines in its own way");
    assert!(dot.contains(r#""Hlsl" -> "BoundHlsl""#) && dot.contains(r#""Glsl" -> "BoundGlsl""#));
}

fn reduce(folder: &Folder, file: &str, test: &str, flags: &[&str]) -> support::Ran {
    let nanoshade = env!("CARGO_BIN_EXE_nanoshade");
    let mut command = Command::new(nanoshade);
    folder.start(
        command.args(["reduce", file, "--test", test]).args(flags).env("NANOSHADE", nanoshade),
    )
}

#[test]
fn reduce_keeps_what_the_test_wants_and_the_shaders_includes() {
    let source =
        SHADER.replace("float half_of(float v) { return v * 0.5; }", "#include \"half.h\"");
    let folder =
        Folder::with(&[("my dir/a.frag", &source), ("my dir/half.h", "#define half_of\n")]);
    let ran = reduce(&folder, "my dir/a.frag", r#""$NANOSHADE" opt {} | grep -q '= sin '"#, &[]);
    assert_eq!((ran.status, &*ran.said), (0, ""));
    assert_eq!(folder.names("my dir"), ["a.frag", "half.h", "reduced.a.frag"]);
    let reduced = String::from_utf8(folder.read("my dir/reduced.a.frag")).unwrap();
    assert!(reduced.contains("sin(") && reduced.len() < 80, "{reduced}");
}

#[test]
fn reduce_refuses_a_test_that_fails_or_hangs_and_spares_the_input() {
    let folder = Folder::with(&[("a.frag", SHADER)]);
    for (test, flags, message) in [
        ("grep -q cos", &[][..], "the test does not succeed on a.frag itself"),
        ("sleep 100; true", &["--timeout", "1"], "the test does not succeed on a.frag itself"),
        ("true", &["-o", "./a.frag"], "would replace an input"),
    ] {
        let ran = reduce(&folder, "a.frag", test, flags);
        assert!(ran.status == 1 && ran.said.contains(message), "{}", ran.said);
    }
    assert_eq!(folder.names(""), ["a.frag"]);
}

#[test]
fn shader_text_cannot_end_the_pages_script() {
    let source = format!("{SHADER}// </script><!-- /* data */\n");
    let folder = Folder::with(&[("a.frag", &source), ("plain.frag", SHADER)]);
    let [odd, plain] = ["a", "plain"].map(|name| folder.ok(&format!("explore {name}.frag -o -")));
    assert_eq!(odd.matches('<').count(), plain.matches('<').count());
    assert!(odd.contains(r"// \u003c/script>\u003c!-- /* data */"));
    folder.fails("explore a.frag -o a.frag", "would replace an input");
}
