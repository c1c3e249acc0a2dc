use nanoshade::prelude::*;

/// All ones in each lane where the first integer is less than the second, and zero elsewhere.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Below(Value, Value);

impl Operation for Below {
    fn typing(&self, p: &dyn Program) -> Typing {
        let is_integer = p.numeric_of(self.0).is_some_and(|ty| ty.scalar.is_integer());
        ensure(is_integer && p.type_of(self.0) == p.type_of(self.1), "expected like integers")?;
        Ok(p.type_of(self.0).into())
    }
    fn effects(&self) -> Effects {
        Effects::PURE
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let ty = m.program.numeric_of(self.0).expect("the typing rule holds");
        let less = Op::Lt.eval(ty, &[m.get(self.0), m.get(self.1)]);
        let ones = u64::MAX >> (64 - ty.scalar.bits());
        Ok(less.iter().map(|lane| lane.map(|truth: u64| truth * ones)).collect::<Datum>().into())
    }
}

ir!(pub Masked: NoStructs, forms + { Below });

#[derive(Default, Pass)]
struct MinByMasks;
impl<To: Core + Has<Below>> Rule<Math, To> for MinByMasks {
    fn lower(&mut self, math: Math, b: &mut Lowering<Self, To>) -> Value {
        let is_integer = b.numeric_of(math.operands[0]).is_some_and(|ty| ty.scalar.is_integer());
        let (Op::Min, &[x, y], true) = (math.op, &math.operands[..], is_integer) else {
            return b.emit(math);
        };
        let (mask, differing) = (b.emit(Below(x, y)), b.math(Op::Xor, &[x, y]));
        let flips = b.math(Op::And, &[differing, mask]);
        b.math(Op::Xor, &[y, flips])
    }
}

#[derive(Default, Pass)]
struct ExpandMasks;
impl<To: Core> Rule<Below, To> for ExpandMasks {
    fn lower(&mut self, Below(x, y): Below, b: &mut Lowering<Self, To>) -> Value {
        let (less, ty) = (b.math(Op::Lt, &[x, y]), b.numeric_of(x).expect("the typing rule holds"));
        let one_or_zero = b.convert(ty.scalar, less);
        b.math(Op::Neg, &[one_or_zero])
    }
}

pub fn masks() -> Pipeline<NoStructs, NoStructs> {
    pass!(MinByMasks: NoStructs => Masked).then(pass!(ExpandMasks: Masked => NoStructs))
}

#[test]
fn masks_keep_meaning() {
    assert_equivalent(masks(), 200);
}
