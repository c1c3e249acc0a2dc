//! Constants, and arithmetic on scalars and vectors.

use super::expect;
use crate::internal::*;

/// A scalar constant.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value, any(Scalar))]
pub struct Constant {
    /// Its type and value.
    pub literal: Literal,
}

impl Operation for Constant {
    pure!();
    fn typing(&self, _: &dyn Program) -> Typing {
        Ok(Typed::new(self.literal.scalar().times(1)))
    }
    fn eval(&self, _: &mut Machine) -> Eval {
        Ok(self.literal.datum().into())
    }
}

/// A specialisation constant, or an expression of them.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value, any(Scalar))]
pub struct Specialized {
    /// The constant or the expression.
    pub spec: Arc<Spec>,
}

impl Operation for Specialized {
    pure!();
    fn typing(&self, _: &dyn Program) -> Typing {
        Ok(Typed::new(self.spec.default().ok_or("the expression has no value")?.scalar().times(1)))
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        // With no host, a front end is asking for a constant, which this is not.
        let world = m.host::<Host>()?.world();
        Ok(Datum::of(self.spec.compute(&|id, default| world.constant(id, default))).into())
    }
}

/// The value of a variable that nothing has set.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Undef {
    /// The type of the result.
    pub ty: TypeId,
}

impl Operation for Undef {
    pure!();
    fn typing(&self, _: &dyn Program) -> Typing {
        Ok(self.ty.into())
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        Ok(Datum::undefined(m.program.component_count(self.ty) as usize).into())
    }
}

/// An operator or a built-in function on scalars and vectors, written by its own name: `add`.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value, any(Op, Scalar, Width))]
pub struct Math {
    /// What is done.
    #[form(mnemonic)]
    pub op: Op,
    /// As its [`signature`](Op::signature) says.
    pub operands: Values,
}

impl Operation for Math {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        let types = self.operands.iter().map(|&operand| expect::numeric(p, operand));
        let types = types.collect::<Result<List<_>, _>>()?;
        let result = self.op.result(&types).ok_or("the operands do not fit")?;
        Ok(if result == types[0] { p.type_of(self.operands[0]).into() } else { Typed::new(result) })
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let operands: List<_> = self.operands.iter().map(|&operand| m.get(operand)).collect();
        let ty = expect::column(m, self.operands[0])?;
        let mut result = self.op.eval(ty, &operands);
        // The specifications leave these powers undefined. With no host a constant is folded, to what other compilers give.
        if self.op == Op::Pow && m.host::<Host>().is_ok() {
            for (lane, (base, power)) in
                result.iter_mut().zip(operands[0].cells().zip(operands[1].cells()))
            {
                let is = |op, number| Cells.primitive(op, ty.scalar, &[number, 0.into()]);
                *lane = Cells.only_if(
                    Cells.choose([is(Op::Gt, power), is(Op::Ge, base), is(Op::Gt, base)]),
                    *lane,
                );
            }
        }
        Ok(result.into())
    }
}

/// Each lane of `then` where that of `condition` is true, and of `otherwise` where it is false.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Select {
    /// Bools.
    pub condition: Value,
    /// For the lanes where it is true.
    pub then: Value,
    /// For the others.
    pub otherwise: Value,
}

impl Operation for Select {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        let chosen = expect::numeric(p, self.then)?;
        expect::exactly(p, self.otherwise, chosen)?;
        expect::exactly(p, self.condition, Scalar::Bool.times(chosen.lanes))?;
        Ok(p.type_of(self.then).into())
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let operands = [self.condition, self.then, self.otherwise].map(|operand| m.get(operand));
        let lanes = (0..operands[0].len()).map(|lane| Cells.choose(operands.map(|of| of[lane])));
        Ok(lanes.collect::<Datum>().into())
    }
}

/// The same numbers as another scalar. Floats are cut towards zero; anything but zero is true.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value, any(Scalar))]
pub struct Convert {
    /// That of the result.
    pub scalar: Scalar,
    /// A scalar or a vector.
    pub value: Value,
}

impl Operation for Convert {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        Ok(Typed::new(self.scalar.times(expect::numeric(p, self.value)?.lanes)))
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let from = expect::column(m, self.value)?.scalar;
        Ok(m.get(self.value)
            .cells()
            .map(|cell| Cells.converted(from, self.scalar, cell))
            .collect::<Datum>()
            .into())
    }
}

/// The same bits as another scalar.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value, any(Scalar))]
pub struct Bitcast {
    /// That of the result.
    pub scalar: Scalar,
    /// A scalar or a vector.
    pub value: Value,
}

impl Operation for Bitcast {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        let from = expect::numeric(p, self.value)?;
        ensure(from.scalar != Scalar::Bool && self.scalar != Scalar::Bool, "a bool has no bits")?;
        ensure(from.scalar.bits() == self.scalar.bits(), "the sizes differ")?;
        Ok(Typed::new(self.scalar.times(from.lanes)))
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        Ok(m.get(self.value).clone().into())
    }
}

/// Its operand, marked as an index of descriptors that may differ between invocations.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct NonUniform {
    /// The index.
    pub value: Value,
}

impl Operation for NonUniform {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        ensure(
            p.numeric_of(self.value).is_some() || p.is_opaque(p.type_of(self.value)),
            "expected an index or a resource",
        )?;
        Ok(p.type_of(self.value).into())
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        Ok(m.get(self.value).clone().into())
    }
}
