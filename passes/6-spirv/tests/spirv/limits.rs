//! The largest things that SPIR-V can hold.

use crate::*;

#[test]
fn an_instruction_has_at_most_65535_words() {
    let body = |count| {
        format!("%0 = constant 0u\n%a = construct array(u32, {count}), [{}]", "%0 ".repeat(count))
    };
    assert_eq!(emitted("compute", "", &body(65_532)).count(Op::ConstantComposite), 1);
    refused("compute", "", &body(65_533), "65535 words", "construct");
    let breaks: String = (0..33_000)
        .map(|n| format!("%{n} = constant {n}u if_phi %c then {{ break_with [%{n}] }}\n"))
        .collect();
    let body = format!("%c = undef bool\n%r = loop_phi results=[u32] body {{\n{breaks}}}");
    refused("compute", "", &body, "65535 words", "loop_phi");
}

#[test]
fn a_switch_has_at_most_16383_labels() {
    let body = |count| {
        let labels: String = (0..count).map(|label| format!("{label} ")).collect();
        format!("%s = undef i32\nswitch_phi %s, [([{labels}])]")
    };
    assert_eq!(emitted("compute", "", &body(16_383)).count(Op::Switch), 1);
    refused("compute", "", &body(16_384), "16383 labels", "switch_phi");
}

#[test]
fn the_deepest_nest_fits_a_main_thread() {
    let depth = nanopass::limits::NESTING - 2;
    for open in ["if_phi %c then {\n", "loop_phi body {\n"] {
        let body = format!(
            "%c = undef bool\n{}barrier shared\n{}",
            open.repeat(depth),
            "}\n".repeat(depth)
        );
        let compile =
            move || emit(&parse::<Ssa>(&text("Ssa", "compute", "", &body)), &Options::default());
        let thread = std::thread::Builder::new().stack_size(8 << 20).spawn(compile).unwrap();
        assert!(thread.join().unwrap().unwrap().len() > depth);
    }
}
