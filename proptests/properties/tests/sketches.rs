//! The sketches themselves.

use nanoshade_generate::sketch;
use nanoshade_ir::run::run;
use nanoshade_properties::Sample;

#[test]
fn every_sketch_compiles_and_most_have_a_meaning() {
    let (mut failures, mut meaningful, count) = (Vec::new(), 0, 1500);
    for seed in 0..count {
        let sample = Sample::of_sketch(sketch(seed), seed);
        match sample.translate() {
            Ok(module) => meaningful += u64::from(run(&module, &sample.inputs(&module)).is_ok()),
            Err(failure) => failures.push(failure.reason),
        }
    }
    assert!(failures.is_empty(), "{}", failures.concat());
    assert!(meaningful > count * 8 / 10, "{meaningful} of {count}");
}
