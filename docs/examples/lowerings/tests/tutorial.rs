//! The tutorial on control flow, against its code and against what its mistake prints.

use nanoshade::prelude::*;
use nanoshade_lowerings_example::branch_on_signs::NoAbs;

fn page() -> String {
    include_str!("../../../tutorial-control-flow.md").replace('\r', "")
}

#[test]
fn the_page_shows_the_code_that_is_built() {
    for paragraph in include_str!("../src/branch_on_signs.rs").replace('\r', "").split("\n\n") {
        assert!(page().contains(paragraph.trim()), "{paragraph}");
    }
}

#[derive(Default, Pass)]
struct BranchOnSigns;

rules!(BranchOnSigns => NoAbs: op::Abs => |op::Abs(x), b| {
    let sizes: Values = b.split(x).into_iter().map(|lane| mistaken_size_of(b, lane)).collect();
    b.vector(&sizes)
};);

fn mistaken_size_of(b: &mut Builder<NoAbs>, x: Value) -> Value {
    let ty = b.numeric_of(x).unwrap();
    let (stored, zero) = (b.type_of(x), b.constant(Literal::new(ty.scalar, 0)));
    let size = b.local("size", stored);
    let then = b.nested(|b| {
        let opposite = b.emit(op::Sub(zero, x));
        b.store(size, opposite);
    });
    let condition = b.emit(op::Le(x, zero));
    b.when(condition, then);
    b.load(size)
}

#[test]
fn the_page_shows_the_counterexample_to_its_mistake() {
    let property = || assert_equivalent(pass!(BranchOnSigns: NoStructs => NoAbs), 200);
    let printed = *std::panic::catch_unwind(property).unwrap_err().downcast::<String>().unwrap();
    assert!(page().contains(&format!("```text\n{}\n```", printed.trim())), "{printed}");
}
