//! `sign(x)`  =>  `s = 0;  if (x > 0) s = 1; else if (x < 0) s = -1;`

use nanoshade::prelude::*;

ir! {
    /// Nothing takes a sign.
    pub NoSigns: NoStructs, forms - { Sign }
}

#[derive(Default, Pass)]
struct BranchOnSigns;

impl Rule<op::Sign, NoSigns> for BranchOnSigns {
    fn lower(&mut self, op::Sign(x): op::Sign, b: &mut Lowering<Self, NoSigns>) -> Value {
        let signs: Values = b.split(x).into_iter().map(|lane| sign(b, lane)).collect();
        b.vector(&signs)
    }
}

fn sign(b: &mut Builder<NoSigns>, x: Value) -> Value {
    let ty = b.emit(scalar::I32);
    let result = b.local("sign", ty);
    b.set(result, 0);
    let then = b.nested(|b| b.set(result, 1));
    let otherwise = b.nested(|b| {
        let (is_negative, then) = (b.emit_with(op::Lt, x, 0), b.nested(|b| b.set(result, -1)));
        b.when(is_negative, then);
    });
    let condition = b.emit_with(op::Gt, x, 0);
    b.emit(If { condition, hint: None, then, otherwise });
    let (sign, ty) = (b.load(result), b.numeric_of(x).expect("the typing rule holds"));
    b.convert(ty.scalar, sign)
}

/// The pass, between its two IRs.
pub fn branch_on_signs() -> Step<NoStructs, NoSigns> {
    pass!(BranchOnSigns: NoStructs => NoSigns)
}

#[test]
fn branches_keep_meaning() {
    assert_equivalent(branch_on_signs(), 200);
}
