//! Each verdict, on pairs of small shaders.

use nanoshade_front::Language;
use nanoshade_ir::Stage;
use nanoshade_ir::run::Input;
use nanoshade_properties::Sample;
use nanoshade_prove::{Prover, Verdict, assert_proved};

fn compare(stage: Stage, globals: &str, bodies: [&str; 2]) -> Verdict {
    let text = |body| {
        format!(
            "#version 450\n#extension GL_KHR_shader_subgroup_arithmetic : require\n{globals}\nvoid main() {{ {body} }}"
        )
    };
    let [before, after] =
        bodies.map(|body| Sample::new(Language::Glsl, stage, text(body)).translate().unwrap());
    Prover::new().unwrap().compare(&before, &after)
}

fn compute(before: &str, after: &str) -> Verdict {
    let globals =
        "layout(local_size_x = 2) in;  layout(binding = 0) uniform U { uint x, y; float f; };
        layout(binding = 1) buffer B { uint total; uint w[]; };  shared uint s[2];
        #define me gl_LocalInvocationIndex";
    compare(Stage::Compute, globals, [before, after])
}

fn fragment(before: &str, after: &str) -> Verdict {
    compare(
        Stage::Fragment,
        "layout(location = 0) in float x;  layout(location = 0) out float y;",
        [before, after],
    )
}

#[track_caller]
fn assert_refuted(verdict: Verdict) {
    assert!(matches!(verdict, Verdict::Refuted(_)), "{verdict}");
}

#[test]
fn arithmetic_is_proved_by_the_solver() {
    assert_eq!(compute("w[me] = x + y;", "w[me] = (x ^ y) + 2u * (x & y);"), Verdict::Proved);
    assert_eq!(fragment("y = x + x;", "y = x * 2.0;"), Verdict::Proved);
}

#[test]
fn one_input_in_four_billion_is_found() {
    let Verdict::Refuted(found) = compute("w[me] = 1u;", "w[me] = uint(x * 0x9e3779b9u != 1u);")
    else {
        panic!()
    };
    let words = found.case.given.iter().filter(|(input, _)| matches!(input, Input::Word(..)));
    assert_eq!(
        Vec::from_iter(words.map(|(_, &bits)| (bits as u32).wrapping_mul(0x9e37_79b9))),
        [1]
    );
}

#[test]
fn a_signed_zero_is_found() {
    assert_refuted(fragment("y = x + 0.0;", "y = x;"));
}

#[test]
fn the_second_may_be_more_defined_and_never_less() {
    let (plain, guarded) = ("w[me] = x / y;", "w[me] = y == 0u ? 7u : x / y;");
    assert_eq!(compute(plain, guarded), Verdict::Proved);
    assert_refuted(compute(guarded, plain));
}

#[test]
fn a_loop_that_the_inputs_end_is_only_bounded() {
    let sum = "uint n = 0u; for (uint i = 0u; i < x; i++) n += 2u; w[me] = n;";
    assert_eq!(compute(sum, "w[me] = 2u * x;"), Verdict::Bounded(4));
    assert_eq!(compute(sum, "w[me] = x == 9u ? 0u : 2u * x;"), Verdict::Bounded(4));
    assert_refuted(compute(sum, "w[me] = x == 3u ? 0u : 2u * x;"));
}

#[test]
fn a_short_loop_is_followed_to_its_end() {
    assert_eq!(
        compute(
            "uint i = 0u; for (; i < 9u; i++) if (i == x) break; w[me] = i;",
            "w[me] = min(x, 9u);"
        ),
        Verdict::Proved
    );
}

#[test]
fn a_new_endless_loop_is_not_excused_by_the_bound() {
    let verdict = compute("w[me] = x;", "while (x == 5u) { w[me] = 1u; } w[me] = x;");
    assert!(matches!(verdict, Verdict::Refuted(_) | Verdict::Unknown(_)), "{verdict}");
}

#[test]
fn memory_does_not_move_across_a_barrier() {
    let original = "s[me] = x; barrier(); w[me] = s[1u - me];";
    assert_eq!(
        compute(original, "s[me] = y; s[me] = x; barrier(); w[me] = s[~me + 2u];"),
        Verdict::Proved
    );
    assert_refuted(compute(
        original,
        "s[me] = x; uint early = s[1u - me]; barrier(); w[me] = early;",
    ));
}

#[test]
fn an_atomic_is_not_a_load_and_a_store() {
    assert_eq!(compute("atomicAdd(total, x + x);", "atomicAdd(total, x << 1);"), Verdict::Proved);
    assert_refuted(compute("atomicAdd(total, x);", "total += x;"));
}

#[test]
fn what_other_invocations_see_is_not_taken_for_what_this_one_does() {
    assert_refuted(fragment("y = dFdx(x);", "y = dFdy(x);"));
    assert_ne!(
        compute(
            "uint all = subgroupAdd(me); if (me == 0u) w[0] = all;",
            "if (me == 0u) w[0] = subgroupAdd(me);"
        ),
        Verdict::Proved
    );
    assert_ne!(
        compute(
            "uint all = subgroupAdd(me); if (me == 0u) w[0] = all;",
            "uint all = subgroupAdd(0u); if (me == 0u) w[0] = all;"
        ),
        Verdict::Proved
    );
    assert_ne!(
        fragment("float d = dFdx(x); y = x > 0.0 ? d : 0.0;", "y = x > 0.0 ? dFdx(x) : 0.0;"),
        Verdict::Proved
    );
}

#[test]
fn the_stock_pipelines_are_proved_on_generated_shaders() {
    assert_proved(nanoshade_pipelines::lowered(false), 40);
    assert_proved(nanoshade_pipelines::default(true), 40);
}
