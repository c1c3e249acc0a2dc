//! `abs(x)`  =>  `size = x;  if (x <= 0) size = 0 - x;`

use nanoshade::prelude::*;

ir! {
    /// Nothing takes an absolute value.
    pub NoAbs: NoStructs, forms - { Abs }
}

#[derive(Default, Pass)]
struct BranchOnSigns;

impl Rule<op::Abs, NoAbs> for BranchOnSigns {
    fn lower(&mut self, op::Abs(x): op::Abs, b: &mut Lowering<Self, NoAbs>) -> Value {
        let sizes: Values = b.split(x).into_iter().map(|lane| size_of(b, lane)).collect();
        b.vector(&sizes)
    }
}

fn size_of(b: &mut Builder<NoAbs>, x: Value) -> Value {
    let Some(ty) = b.numeric_of(x) else { return b.expected("a number") };
    let (size, zero) = (b.local_with("size", x), b.constant(Literal::new(ty.scalar, 0)));
    let then = b.nested(|b| {
        let opposite = b.emit(op::Sub(zero, x));
        b.store(size, opposite);
    });
    let condition = b.emit(op::Le(x, zero));
    b.when(condition, then);
    b.load(size)
}

/// The pass, between its two IRs.
pub fn branch_on_signs() -> Step<NoStructs, NoAbs> {
    pass!(BranchOnSigns: NoStructs => NoAbs)
}

#[test]
fn branches_keep_meaning() {
    assert_equivalent(branch_on_signs(), 200);
}
