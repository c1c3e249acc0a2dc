//! The first tutorial's mistake, against what the page says that it prints.

#![allow(dead_code)]

include!("../src/masks.rs");

mod mistaken {
    use super::*;

    #[derive(Default, Pass)]
    pub struct ExpandMasks;

    rules!(ExpandMasks => NoStructs: Below => |Below(x, y), b| {
        let (less, ty) = (b.math(Op::Lt, &[x, y]), b.numeric_of(x).unwrap());
        b.convert(ty.scalar, less)
    };);
}

#[test]
fn the_page_shows_the_counterexample() {
    let passes = || {
        pass!(MinByMasks: NoStructs => Masked)
            .then(pass!(mistaken::ExpandMasks: Masked => NoStructs))
    };
    let panic = std::panic::catch_unwind(|| assert_equivalent(passes(), 200)).unwrap_err();
    let block = format!("```text\n{}\n```", panic.downcast::<String>().unwrap().trim());
    assert!(include_str!("../../tutorial.md").replace('\r', "").contains(&block), "{block}");
}
