//! Verdicts on pairs of small shaders with the extensions of today's Vulkan.

use nanopass::Module;
use nanoshade_front::Language;
use nanoshade_ir::Stage;
use nanoshade_ir::irs::Source;
use nanoshade_ir::run::{Inputs, run};
use nanoshade_properties::Sample;
use nanoshade_prove::{Prover, Verdict};

const HEAD: &str = "#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_bfloat16 : require
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_integer_dot_product : require
#extension GL_ARB_shader_clock : require
#extension GL_KHR_memory_scope_semantics : require";

const BUFFERS: &str = "
layout(buffer_reference, buffer_reference_align = 4) buffer Row { uint at[]; };
layout(binding = 0) uniform U { uint x, y; float f; u8vec4 four; uint64_t q; Row p, r; };
layout(binding = 1) buffer B { uint64_t total; uint word; float real; uint8_t first; uint8_t bytes[]; };";

fn translate(stage: Stage, globals: &str, body: &str) -> Module<Source> {
    let text = format!("{HEAD}\n{globals}\n{BUFFERS}\nvoid main() {{ {body} }}");
    Sample::new(Language::Glsl, stage, text).translate().unwrap()
}

fn compare(stage: Stage, globals: &str, bodies: [&str; 2]) -> Verdict {
    let [before, after] = bodies.map(|body| translate(stage, globals, body));
    Prover::new().unwrap().compare(&before, &after)
}

fn compute(before: &str, after: &str) -> Verdict {
    compare(Stage::Compute, "", [before, after])
}

#[track_caller]
fn assert_refuted(verdict: Verdict) {
    assert!(matches!(verdict, Verdict::Refuted(_)), "{verdict}");
}

#[track_caller]
fn assert_unproved(verdict: Verdict) {
    assert!(matches!(verdict, Verdict::Refuted(_) | Verdict::Unknown(_)), "{verdict}");
}

#[test]
fn bytes_are_followed_through_memory() {
    let stored = "bytes[x] = four.y; word = bytes[y];";
    assert_eq!(
        compute(stored, "word = x == y ? four.y : bytes[y]; bytes[x] = four.y;"),
        Verdict::Proved
    );
    assert_refuted(compute(stored, "word = bytes[y]; bytes[x] = four.y;"));
    assert_refuted(compute(
        "word = four.z;",
        "word = four.z == 201 && four.w == 77 ? 0u : uint(four.z);",
    ));
}

#[test]
fn to_write_a_neighbour_back_is_not_to_leave_it_alone() {
    assert_unproved(compute(
        "bytes[0] = four.x;",
        "bytes[0] = four.x; first = first + uint8_t(0);",
    ));
}

#[test]
fn an_array_of_bytes_may_end_inside_a_word() {
    assert_unproved(compute("word = bytes.length();", "word = bytes.length() | 3;"));
}

#[test]
fn packing_and_integer_dots_are_arithmetic() {
    assert_eq!(compute("word = unpack8(x).z;", "word = x >> 16 & 255u;"), Verdict::Proved);
    assert_refuted(compute("word = unpack8(x).z;", "word = x >> 16 & 127u;"));
    let sum = "word = dotPacked4x8EXT(x, 0x0101u);";
    assert_eq!(compute(sum, "word = (x & 255u) + (x >> 8 & 255u);"), Verdict::Proved);
    assert_refuted(compute(sum, "word = x + (x >> 8) & 255u;"));
}

#[test]
fn a_bfloat16_is_the_top_of_a_float() {
    let widened = "real = float(uintBitsToBFloat16EXT(uint16_t(x & 0x3fffu)));";
    assert_eq!(compute(widened, "real = uintBitsToFloat((x & 0x3fffu) << 16);"), Verdict::Proved);
    assert_refuted(compute("real = float(bfloat16_t(f));", "real = float(float16_t(f));"));
}

#[test]
fn a_long_atomic_has_all_its_bits() {
    assert_eq!(compute("atomicAdd(total, q + q);", "atomicAdd(total, q << 1);"), Verdict::Proved);
    assert_unproved(compute(
        "word = uint(atomicAdd(total, q) >> 32);",
        "atomicAdd(total, q); word = 0u;",
    ));
}

#[test]
fn two_addresses_may_be_the_same_or_not() {
    let copy = "p.at[0] = x; word = r.at[0];";
    assert_eq!(compute(copy, "p.at[0] = y; p.at[0] = x; word = r.at[0];"), Verdict::Proved);
    assert_unproved(compute(copy, "word = r.at[0]; p.at[0] = x;"));
    assert_unproved(compute(copy, "p.at[0] = x; word = x;"));
    // The interpreter takes these two for one.
    assert_unproved(compute("word = Row(0ul).at[0];", "word = Row(31ul << 32).at[0];"));
    assert_unproved(compute(
        "uint a = p.at[0]; barrier(); word = a;",
        "barrier(); word = p.at[0];",
    ));
}

#[test]
fn two_calls_may_get_different_answers() {
    let both = "uint64_t a = clockARB(), b = clockARB(); total =";
    assert_refuted(compute(&format!("{both} a;"), &format!("{both} b;")));
}

#[test]
fn a_payload_is_seen_by_calls_and_at_any_end() {
    let rays = "#extension GL_EXT_ray_tracing : require\n";
    let hit = |bodies| compare(Stage::AnyHit, &format!("{rays}rayPayloadInEXT uint load;"), bodies);
    assert_eq!(
        hit(["load = x + x; terminateRayEXT;", "load = x << 1; terminateRayEXT;"]),
        Verdict::Proved
    );
    assert_refuted(hit(["load = x; terminateRayEXT;", "load = y; terminateRayEXT;"]));

    let globals = format!("{rays}layout(location = 0) callableDataEXT uint64_t load;");
    let calling = |bodies: [(&str, &str); 2]| {
        let [before, after] =
            bodies.map(|(first, last)| format!("{first}; executeCallableEXT(0, 0); {last};"));
        compare(Stage::Miss, &globals, [&before, &after])
    };
    let plain = ("load = q", "total = load");
    assert_eq!(calling([plain, ("load = ~~q", "total = load")]), Verdict::Proved);
    assert_refuted(calling([plain, ("load = q", "total = q")]));
    assert_refuted(calling([plain, ("load = q", "total = uint(load)")]));
    // The shader that is called may write buffers.
    assert_unproved(calling([("word = x", "total = word"), ("word = x", "total = x")]));
}

#[test]
fn a_reported_hit_may_shorten_the_ray() {
    let both = "float far = gl_RayTmaxEXT; reportIntersectionEXT(f, 0u); real =";
    let bodies = [&*format!("{both} gl_RayTmaxEXT;"), &format!("{both} far;")];
    assert_refuted(compare(Stage::Intersection, "#extension GL_EXT_ray_tracing : require", bodies));
}

#[test]
fn one_step_on_a_huge_type_stops_at_a_limit() {
    let payload = "#extension GL_EXT_ray_tracing : require\nlayout(location = 0) callableDataEXT uint a[9000000];";
    let matrices = "#extension GL_KHR_cooperative_matrix : require\nlayout(local_size_x = 4) in;
        #define M(use) coopmat<float, gl_ScopeSubgroup, 600, 600, use>(f)";
    for (stage, globals, body) in [
        (Stage::Miss, payload, "executeCallableEXT(0, 0);"),
        (
            Stage::Compute,
            matrices,
            "coopMatStore(coopMatMulAdd(M(0), M(1), M(2)), bytes, 0, 0, 0);",
        ),
    ] {
        let program = translate(stage, globals, body);
        let fault = run(&program, &Inputs::generated(&program, 0)).unwrap_err();
        assert!(fault.to_string().contains("payloads and matrices"), "{fault}");
        assert!(matches!(compare(stage, globals, [body; 2]), Verdict::Unknown(_)));
    }
}

#[test]
fn a_fragment_may_be_a_helper_from_its_start() {
    let globals = "#extension GL_EXT_demote_to_helper_invocation : require\nlayout(location = 0) out float y2;";
    assert_unproved(compare(
        Stage::Fragment,
        globals,
        ["y2 = float(helperInvocationEXT());", "y2 = 0.0;"],
    ));
}

#[test]
fn precision_may_be_gained_and_never_lost() {
    let [exact, relaxed] =
        ["", "mediump"].map(|precision| format!("{precision} float a = f; real = a * a;"));
    assert_eq!(compute(&relaxed, &exact), Verdict::Proved);
    assert_refuted(compute(&exact, &relaxed));
}

#[test]
fn a_cooperative_matrix_is_unknown() {
    let globals = "#extension GL_KHR_cooperative_matrix : require";
    let length = "coopmat<float, gl_ScopeSubgroup, 4, 4, gl_MatrixUseA> m; word = m.length();";
    let verdict = compare(Stage::Compute, globals, [length, "word = 4u;"]);
    assert!(matches!(verdict, Verdict::Unknown(_)), "{verdict}");
}
