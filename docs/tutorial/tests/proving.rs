//! The mistake of the tutorial on proving, against what the page says of it.

use nanoshade::prelude::*;
use nanoshade::prove::{Prover, Verdict};
use nanoshade::{MemoryIncludes, Options, Shader};

/// What the page's pass becomes when its mask is 31.
#[derive(Default, Pass)]
struct CountBitsByHalves;

rules!(CountBitsByHalves => NoStructs: Constant => |Constant { literal }, b| {
    b.constant(if literal == Literal::U32(63) { Literal::U32(31) } else { literal })
};);

#[test]
fn check_misses_the_mistake_and_prove_finds_it() {
    let page = include_str!("../../tutorial-proving.md").replace('\r', "");
    let shader = page.split("```glsl\n").nth(1).unwrap().split("```").next().unwrap();
    let passes =
        my_shade::bit_counts::count_bits().then(pass!(CountBitsByHalves: NoStructs => NoStructs));
    let both = Step::new("count_bits_by_halves", move |module| passes.run(module));
    let mut options = Options::default();
    options.extras = Extras::default().with(both);
    let open = |text: &str| {
        Shader::new("weight.comp", text, &options, &mut MemoryIncludes::default()).unwrap()
    };

    assert!(open(shader).check().is_ok());
    let verdict = open(shader).prove(&Prover::new().unwrap(), |_| {}).unwrap().verdict();
    let Verdict::Refuted(found) = &verdict else { panic!("{verdict}") };
    let inputs =
        String::from_iter(found.case.to_string().lines().map(|line| format!("  {line}\n")));
    assert!(page.contains(&format!("weight.comp: {verdict}\n{inputs}")), "{verdict}\n{inputs}");
    assert!(open(&open(shader).with_case(&found.case)).check().is_err());
}

#[test]
fn a_form_of_the_user_is_proved_by_its_own_eval() {
    assert_proved(my_shade::masks::masks(), 5);
}
