//! Each shape of control flow, with its results and the code that it costs.

use crate::*;
use nanoshade_ir::irs::VulkanOffsets;

#[test]
fn an_empty_side_has_no_block() {
    let shader = kernel::<Ssa>(
        "%small = lt [%x, %3]
        %result = if_phi %small, results=[u32], hint=flatten then { %a = add [%x, %9] yield %a } otherwise { yield %x }",
    );
    assert_eq!(shader.agreed(&COUNTING), [9, 10, 11, 3, 4, 5, 6, 7]);
    assert_eq!((shader.count(Op::Label), shader.count(Op::Phi)), (3, 1));
    assert_eq!(shader.all(Op::SelectionMerge)[0][1], spirv::SelectionControl::FLATTEN.bits());
}

#[test]
fn both_sides_may_be_empty() {
    let shader = kernel::<Ssa>(
        "%small = lt [%x, %3]
        if_phi %small
        %result, %same = if_phi %small, results=[u32, u32] then { yield %1, %x } otherwise { yield %2, %x }",
    );
    assert_eq!(shader.agreed(&COUNTING), [1, 1, 1, 2, 2, 2, 2, 2]);
    assert_eq!((shader.count(Op::Label), shader.count(Op::Phi)), (3, 1));
}

#[test]
fn a_conditional_jump_is_one_branch() {
    let shader = kernel::<Ssa>(
        "%result = loop_phi initial=[%0, %0], results=[u32], hint=keep body(%i: u32, %sum: u32) {
            %more = lt [%i, %x]
            if_phi %more otherwise { break_with [%sum] }
            %skip = eq [%i, %2]
            if_phi %skip then { continue_with [%i, %sum] }
            %added = add [%sum, %i]
            yield %i, %added
        } continuing(%j: u32, %kept: u32) {
            %next = add [%j, %1]
            yield %next, %kept
        }",
    );
    assert_eq!(shader.agreed(&COUNTING), [0, 0, 1, 1, 4, 8, 13, 19]);
    assert_eq!((shader.count(Op::SelectionMerge), shader.count(Op::Phi)), (0, 3));
    assert_eq!(shader.all(Op::LoopMerge)[0][2], spirv::LoopControl::DONT_UNROLL.bits());
}

#[test]
fn loop_parameters_change_together() {
    let shader = kernel::<VulkanOffsets>(
        "%count, %result, %other = until_phi initial=[%0, %4, %9] body(%i: u32, %a: u32, %b: u32) {
            %done = ge [%i, %x]
            yield %done, %i, %a, %b
        } continuing(%j: u32, %first: u32, %second: u32) {
            %next = add [%j, %1]
            yield %next, %second, %first
        }",
    );
    assert_eq!(shader.agreed(&COUNTING), [4, 9, 4, 9, 4, 9, 4, 9]);
    assert_eq!(shader.count(Op::Phi), 3);
}

#[test]
fn a_loop_may_never_repeat() {
    let shader = kernel::<Ssa>(
        "%result = loop_phi initial=[%x], results=[u32] body(%a: u32) {
            %small = lt [%a, %4]
            if_phi %small then { break_with [%9] } otherwise { break_with [%a] }
        } continuing(%b: u32) { yield %b }",
    );
    assert_eq!(shader.agreed(&COUNTING), [9, 9, 9, 9, 4, 5, 6, 7]);
}

#[test]
fn a_switch_falls_through_its_default() {
    let shader = kernel::<Ssa>(
        "%result = switch_phi %x, initial=[%1], [
            ([5u, 1u] body(%a: u32) { %a2 = mul [%a, %2] yield %a2 }),
            ([], default body(%b: u32) { %b2 = mul [%b, %3] yield %b2 }),
            ([0u] body(%c: u32) { %c2 = mul [%c, %5] break_with [%c2] }),
            ([3u] body(%d: u32) { yield %7 })]",
    );
    assert_eq!(shader.agreed(&COUNTING), [5, 30, 15, 7, 15, 30, 15, 15]);
}

#[test]
fn a_switch_with_no_default_keeps_its_values() {
    let shader = kernel::<Ssa>(
        "%kept = switch_phi %x, initial=[%x], []
        %result = switch_phi %x, initial=[%kept], [([2u] body(%a: u32) { yield %9 })]",
    );
    assert_eq!(shader.agreed(&COUNTING), [0, 1, 9, 3, 4, 5, 6, 7]);
}

const FRAGMENT: &str = "$front = varying in, bool, (built_in(front_facing))
    $out = varying out, f32, (location(0))";

fn fragment(body: &str) -> Emitted {
    emitted("fragment", FRAGMENT, &format!("%c = load $front\n%one = constant 1.0\n{body}"))
}

#[test]
fn nothing_follows_a_discard() {
    let shader = fragment(
        "%v = if_phi %c, results=[f32] then { discard\n%dead = neg [%one] yield %dead } otherwise { yield %one }
        store $out, %v
        if_phi %c then { discard } otherwise { discard }
        store $out, %one",
    );
    let counts = [Op::Kill, Op::Store, Op::Phi, Op::FNegate, Op::Return].map(|op| shader.count(op));
    assert_eq!(counts, [3, 1, 0, 0, 0]);
}

#[test]
fn a_loop_may_never_end() {
    assert_eq!(fragment("loop_phi\nstore $out, %one").count(Op::Store), 0);
    let killed = "%r = loop_phi initial=[%one], results=[f32] body(%a: f32) { discard yield %a } continuing(%b: f32) { yield %b }";
    assert_eq!(fragment(killed).count(Op::Unreachable), 1);
    let body = "%r = until_phi initial=[%one] body(%a: f32) { discard yield %c, %a } continuing(%b: f32) { yield %b }";
    assert_eq!(
        emitted_as::<VulkanOffsets>(
            "fragment",
            FRAGMENT,
            &format!("%c = load $front %one = constant 1.0 {body}")
        )
        .count(Op::Kill),
        1
    );
}

#[test]
fn a_continuing_block_always_reaches_its_back_edge() {
    for inside in [
        "discard",
        "if_phi %c then { discard }",
        "loop_phi",
        "%r = loop_phi results=[f32] body { if_phi %c then { break_with [%one] } otherwise { continue_with [] } }",
        "loop_phi body { discard\nbreak_with [] }",
    ] {
        let shader = fragment(&format!(
            "loop_phi initial=[%one] body(%a: f32) {{ if_phi %c then {{ break_with [] }} }} continuing {{
                {inside}
                %b = neg [%one]
                yield %b
            }}"
        ));
        assert_eq!(shader.count(Op::FunctionCall), usize::from(inside.contains("discard")));
    }
}
