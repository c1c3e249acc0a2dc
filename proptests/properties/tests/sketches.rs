//! The sketches themselves.

use nanoshade_generate::{Sketch, modern_sketch, sketch};
use nanoshade_ir::run::run;
use nanoshade_properties::Sample;

#[track_caller]
fn assert_all_compile_and_most_have_a_meaning(draw: fn(u64) -> Sketch, count: u64) {
    let (mut failures, mut meaningful) = (Vec::new(), 0);
    for seed in 0..count {
        let sample = Sample::of_sketch(draw(seed), seed);
        match sample.translate() {
            Ok(module) => meaningful += u64::from(run(&module, &sample.inputs(&module)).is_ok()),
            Err(failure) => failures.push(failure.reason),
        }
    }
    assert!(failures.is_empty(), "{}", failures.concat());
    assert!(meaningful > count * 8 / 10, "{meaningful} of {count}");
}

#[test]
fn every_sketch_compiles_and_most_have_a_meaning() {
    assert_all_compile_and_most_have_a_meaning(sketch, 1500);
}

#[test]
fn every_modern_sketch_compiles_and_most_have_a_meaning() {
    assert_all_compile_and_most_have_a_meaning(modern_sketch, 1000);
}
