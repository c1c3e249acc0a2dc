//! The command, as a user meets it.

mod support;

use std::fs;
use std::path::Path;
use support::Folder;

const WHITE: &str =
    "#version 450\nlayout(location = 0) out vec4 colour;\nvoid main() { colour = vec4(1.0); }\n";
const DOUBLE: &str = "#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B { int n; float x; } b;
void main() { b.n *= 2; b.x *= 2.0; }
";

#[test]
fn success_is_silent_and_names_the_output_after_the_input() {
    let folder = Folder::with(&[("src/a.frag", WHITE)]);
    assert_eq!(folder.ok("compile src/a.frag"), "");
    assert_eq!(folder.names(""), ["a.frag.spv", "src"]);
    assert_eq!(folder.read("a.frag.spv")[..4], [3, 2, 0x23, 7]);
}

#[test]
fn errors_show_their_places_and_leave_the_old_output() {
    let broken = WHITE.replace("colour = vec4(1.0);", "\n  colour = missing;\n  int n = true;\n");
    let folder = Folder::with(&[("a.frag", &broken), ("a.spv", "old")]);
    let ran = folder.run("compile a.frag -o a.spv");
    assert_eq!(ran.status, 1);
    for part in ["a.frag:4:12: error", "  colour = missing;", "a.frag:5:", "  int n = true;"] {
        assert!(ran.said.contains(part), "{}", ran.said);
    }
    assert_eq!(folder.read("a.spv"), b"old");
    assert_eq!(folder.names(""), ["a.frag", "a.spv"]);
}

#[test]
fn one_bad_file_does_not_stop_the_others() {
    let folder = Folder::with(&[("a.frag", "#version 450\nvoid"), ("b.frag", WHITE)]);
    folder.fails(
        "compile a.frag b.frag c.frag --out-dir out/spv",
        "c.frag: error: cannot read the file",
    );
    assert_eq!(folder.names("out/spv"), ["b.frag.spv"]);
}

#[test]
fn outputs_may_not_collide_or_replace_an_input() {
    let folder = Folder::with(&[("a/x.frag", WHITE), ("b/x.frag", WHITE)]);
    folder.fails("compile a/x.frag b/x.frag --out-dir out", "would both be written to");
    folder.fails("compile a/x.frag -o ./a/x.frag", "would replace an input");
    assert_eq!(folder.names(""), ["a", "b"]);
    assert_eq!(folder.read("a/x.frag"), WHITE.as_bytes());
}

#[test]
fn wrong_usage_has_status_two() {
    let folder = Folder::with(&[("a.frag", WHITE), ("b.frag", WHITE)]);
    for arguments in [
        "compile",
        "compile a.frag b.frag -o x",
        "compile a.frag --pipeline none",
        "compile a.frag --shift q=1",
        "frobnicate",
    ] {
        assert_eq!(folder.run(arguments).status, 2, "{arguments}");
    }
}

#[test]
fn flags_give_the_stage_language_macros_and_includes() {
    let source = "#include <colour.h>\nfloat4 paint() : SV_Target { return COLOUR * SCALE; }";
    let folder = Folder::with(&[
        ("paint.txt", source),
        ("lib/colour.h", "#define COLOUR float4(1, 0, 0, 1)"),
    ]);
    let text =
        folder.ok("opt paint.txt --lang hlsl --stage frag --entry paint -I lib -DSCALE=0.25");
    assert!(
        text.starts_with("nanoshade-ir 1 Source (fragment") && text.contains("constant 0.25"),
        "{text}"
    );
}

#[test]
fn files_as_people_save_them_give_the_same_bytes() {
    let folder = Folder::with(&[("clean.frag", WHITE)]);
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{WHITE}").encode_utf16().flat_map(order).collect::<Vec<_>>()
    };
    let variants = [
        WHITE.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{}", WHITE.trim_end()).into_bytes(),
        [WHITE.as_bytes(), b"// caf\xe9 \x93\xfa\x96\x7b\n"].concat(),
        // In Shift-JIS the last character ends in the byte of a backslash.
        WHITE
            .bytes()
            .flat_map(
                |byte| if byte == b'\n' { b" // \x8e\x91\x95\x5c\n".to_vec() } else { vec![byte] },
            )
            .collect(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    folder.ok("compile clean.frag");
    for bytes in variants {
        folder.write("saved.frag", bytes);
        folder.ok("compile saved.frag");
        assert_eq!(folder.read("saved.frag.spv"), folder.read("clean.frag.spv"));
    }
}

#[test]
fn ir_text_can_be_picked_up_at_any_rung() {
    let folder = Folder::with(&[("a.comp", DOUBLE)]);
    let halfway = folder.ok("opt a.comp --pass inline,split_matrices");
    assert!(halfway.starts_with("nanoshade-ir 1 NoMatrices"));
    folder.write("a.ir", &halfway);
    assert_eq!(folder.ok("opt a.ir"), halfway);
    folder.ok("compile a.ir a.comp --pipeline lowered");
    assert_eq!(folder.read("a.ir.spv"), folder.read("a.comp.spv"));
    folder.fails("opt a.ir --pass inline", "no pass `inline` comes at this point");
    folder.ok("compile a.ir --pipeline default");
    folder.write("a.ir", folder.ok("opt a.comp --pass lower_jumps"));
    folder.fails(
        "compile a.ir --pipeline default",
        "the IR `NoJumps` has no way to SPIR-V in the `default` pipeline",
    );
}

#[test]
fn run_prints_the_buffer_in_its_types() {
    let folder =
        Folder::with(&[("a.comp", &format!("// buffer: 1 1.5\n{DOUBLE}")), ("a.frag", WHITE)]);
    assert_eq!(folder.ok("run a.comp"), "b: 2 3.0\n");
    assert_eq!(folder.ok("run a.comp --buffer -4,0.25 --pipeline lowered"), "b: -8 0.5\n");
    folder.fails("run a.frag", "only a compute shader can be run");
}

#[test]
fn run_and_check_hold_a_shader_to_what_it_expects() {
    let folder =
        Folder::with(&[("a.comp", &format!("// buffer: 1 1.5\n// expect: _ 4.0\n{DOUBLE}"))]);
    folder.fails("run a.comp", "word 1: expected 4.0, found 3.0");
    folder.fails("check a.comp", "word 1: expected 4.0, found 3.0");
}

#[test]
fn run_reports_races_and_undefined_behaviour_at_their_places() {
    let uninitialised = DOUBLE.replace("b.n *= 2;", "bool c; if (c) b.n = 1;");
    let folder = Folder::with(&[
        ("race.comp", &DOUBLE.replace("x = 1", "x = 2")),
        ("undefined.comp", &uninitialised),
    ]);
    folder.fails("run race.comp", "race.comp:4:");
    folder.fails("run race.comp", "a data race");
    folder.fails("run undefined.comp", "undefined behaviour");
}

#[test]
fn a_target_with_no_flow_control_refuses_at_the_place() {
    let unbounded = DOUBLE.replace("b.n *= 2;", "\n  while (b.n < 9) b.n++;");
    let guarded = DOUBLE.replace("b.n *= 2;", "\n  if (b.n < 9)\n    b.n = 1;");
    let folder = Folder::with(&[("loop.comp", &unbounded), ("branch.comp", &guarded)]);
    folder.fails(
        "opt loop.comp --pass unroll_all_loops",
        "loop.comp:5:3: error: the target has no loops",
    );
    folder.fails("opt branch.comp --pass flatten_all_branches", "branch.comp:6:");
}

#[test]
fn passes_lists_what_each_removes_and_adds() {
    let text = Folder::with(&[]).ok("passes --pipeline lowered");
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(
        words.contains("lower_jumps NoSwitches -> NoJumps - Break Continue Loop + Until"),
        "{text}"
    );
}

#[test]
fn emitted_cases_are_the_same_for_a_seed_and_hold() {
    let folder = Folder::with(&[]);
    assert!(folder.ok("fuzz --seed 5 --cases 3 --emit all").ends_with("3 passed, 0 failed\n"));
    folder.ok("fuzz --seed 7 --cases 1 --emit one -j 1");
    assert_eq!(folder.names("all"), ["5.comp", "5.hlsl", "6.comp", "6.hlsl", "7.comp", "7.hlsl"]);
    assert_eq!(folder.read("all/7.hlsl"), folder.read("one/7.hlsl"));
    assert!(String::from_utf8(folder.read("one/7.comp")).unwrap().contains("// expect: "));
    folder.ok("check one/7.comp one/7.hlsl");
}

#[test]
fn programs_past_a_limit_are_refused_by_name() {
    let shader = |globals: String, body: &str| {
        DOUBLE.replace("void main() {", &format!("{globals}\nvoid main() {{ {body}"))
    };
    let calls: String =
        (1..40).map(|n| format!("void f{n}() {{ f{0}(); f{0}(); }}\n", n - 1)).collect();
    let structs: String =
        (1..40).map(|n| format!("struct S{n} {{ S{0} a, b; }};\n", n - 1)).collect();
    let macros: String = (1..40).map(|n| format!("#define M{n} M{0} M{0}\n", n - 1)).collect();
    let terms: String =
        (1..40).map(|n| format!("const int s{n} = s{0} + s{0};\n", n - 1)).collect();
    let folder = Folder::with(&[
        ("calls.comp", &shader(format!("void f0() {{ b.n++; }}\n{calls}"), "f39();")),
        ("structs.comp", &shader(format!("struct S0 {{ int x; }};\n{structs}"), "S39 s;")),
        ("array.comp", &shader(String::new(), "int a[100000][100000];")),
        ("nesting.comp", &shader(String::new(), &"if (b.n > 0) ".repeat(5000))),
        ("parentheses.comp", &shader(String::new(), &format!("b.n = {}1;", "(".repeat(100_000)))),
        ("macros.comp", &shader(format!("#define M0 ;\n{macros}"), "M39")),
        ("cycle.comp", &shader("#include \"cycle.h\"".into(), "")),
        ("cycle.h", "#include \"cycle.h\"\n"),
        (
            "terms.comp",
            &shader(format!("layout(constant_id = 0) const int s0 = 1;\n{terms}"), "int a[s39];"),
        ),
        ("samplers.frag.hlsl", "SamplerState s[2][]; void main() {}"),
        ("recursive.comp", &shader("void f() { f(); }".into(), "f();")),
    ]);
    folder.fails("compile --pipeline lowered calls.comp", "limit");
    folder.ok("compile -O calls.comp -o calls.spv");
    for name in ["structs", "array", "nesting", "parentheses", "macros", "cycle", "terms"] {
        folder.fails(&format!("compile {name}.comp"), "limit");
    }
    folder.fails("compile samplers.frag.hlsl", "only supported with fixed lengths");
    folder.fails("compile recursive.comp", "`f` is called recursively");
}

#[test]
fn the_library_needs_little_of_its_callers_stack() {
    let deep = DOUBLE.replace("b.n *= 2;", &format!("{}b.n++;", "if (b.n > 0) ".repeat(800)));
    let compile = move || {
        nanoshade::compile(
            "a.comp",
            &deep,
            &Default::default(),
            &mut nanoshade::MemoryIncludes::default(),
        )
    };
    let compiled = std::thread::Builder::new()
        .stack_size(128 << 10)
        .spawn(compile)
        .unwrap()
        .join()
        .unwrap()
        .unwrap();
    assert!(compiled.spirv.len() > 800 * 10);
}

#[test]
fn the_commands_in_the_readme_work() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let (readme, folder) = (fs::read_to_string(root.join("README.md")).unwrap(), Folder::with(&[]));
    for example in fs::read_dir(root.join("shaders/examples")).unwrap().map(Result::unwrap) {
        folder.write(
            &format!("shaders/examples/{}", example.file_name().display()),
            fs::read(example.path()).unwrap(),
        );
    }
    let commands = readme.lines().filter_map(|line| {
        line.trim()
            .strip_prefix("cargo run --release -- ")
            .or(line.trim().strip_prefix("nanoshade "))
    });
    let commands = commands
        .map(|line| line.split(" #").next().unwrap().trim())
        .filter(|line| line.contains("shaders/"));
    let outputs: Vec<_> = commands.map(|command| folder.ok(command)).collect();
    assert!(outputs.len() >= 3);
}
