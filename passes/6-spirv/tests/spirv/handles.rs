//! Images and samplers that pass through control flow.

use crate::*;

const GLOBALS: &str = "!t = image(f32, d2)
    $all = resource (set=0, binding=0), descriptors(!t, 4)
    $other = resource (set=0, binding=1), !t
    $sampler = resource (set=0, binding=2), sampler
    $index = varying in, i32, (location(0))
    $colour = varying out, f32x4, (location(0))";

/// Code in which `flow` makes `%image` from `%a`, `%b` and `%none`, and that is then sampled.
fn body(flow: &str) -> String {
    format!(
        "%i = load $index\n%c = lt [%i, %i]\n%uv = undef f32x2\n%s = load $sampler
        &a = element_of $all, %i\n%a = load &a\n%b = load $other\n%none = undef !t
        {flow}
        %texture = combine %image, %s
        if_phi %c then {{
            %texel = sample %texture, %uv
            store $colour, %texel
        }}"
    )
}

fn repeat(next: &str, inside: &str, result: &str) -> String {
    format!(
        "%image = loop_phi initial=[%a], results=[!t] body(%p: !t) {{
            {inside}
            if_phi %c then {{ break_with [{result}] }}
            yield {next}
        }} continuing(%q: !t) {{ yield %q }}"
    )
}

#[test]
fn a_phi_of_one_handle_is_that_handle() {
    for flow in [
        "%image = if_phi %c, results=[!t] then { yield %a } otherwise { yield %none }".into(),
        "%image = if_phi %c, results=[!t] then { %x = load $other yield %x } otherwise { yield %none }".into(),
        "%image, %unused = if_phi %c, results=[!t, !t] then { yield %a, %a } otherwise { yield %a, %b }".into(),
        repeat("%p", "%n = measure levels, %p", "%p"),
        repeat("%b", "", "%a"),
    ] {
        assert_eq!(emitted("fragment", GLOBALS, &body(&flow)).count(Op::Phi), 0);
    }
}

#[test]
fn a_choice_between_handles_is_refused_where_it_is_used() {
    let inner_index = "%j = neg [%i] &x = element_of $all, %j %x = load &x yield %x";
    for (flow, culprit) in [
        (
            "%image = if_phi %c, results=[!t] then { yield %a } otherwise { yield %b }".into(),
            "sample",
        ),
        (
            format!(
                "%image = if_phi %c, results=[!t] then {{ {inner_index} }} otherwise {{ yield %none }}"
            ),
            "sample",
        ),
        (repeat("%b", "", "%p"), "sample"),
        (
            repeat(
                "%b",
                "%n = measure levels, %p %z = lt [%n, %n] if_phi %z then { break_with [%a] }",
                "%a",
            ),
            "measure",
        ),
    ] {
        refused("fragment", GLOBALS, &body(&flow), "cannot choose between images", culprit);
    }
    refused("fragment", GLOBALS, &body("%image = undef !t"), "before it is set", "sample");
    let variable = body("$v = in_memory !t\nstore $v, %a\n%image = load $v");
    refused("fragment", GLOBALS, &variable, "cannot copy images", "store");
}

#[test]
fn non_uniform_reaches_the_sampled_image() {
    use Capability::*;
    for flow in [
        "%image = non_uniform %a",
        "%j = non_uniform %i\n&x = element_of $all, %j\n%image = load &x",
    ] {
        let shader = emitted("fragment", GLOBALS, &body(flow));
        shader.needs(&[
            SampledImageArrayDynamicIndexing,
            ShaderNonUniform,
            SampledImageArrayNonUniformIndexing,
        ]);
        for op in [Op::AccessChain, Op::SampledImage] {
            let mark = [shader.all(op)[0][1], Decoration::NonUniform as u32];
            assert!(shader.all(Op::Decorate).contains(&&mark[..]), "{op:?}");
        }
    }
}
