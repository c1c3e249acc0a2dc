//! Calls.

use super::{access, conversions};
use crate::internal::*;

/// Checks a call's arguments, and gives the callee's results.
fn check_call(
    p: &dyn Program,
    function: Func,
    arguments: &[Value],
    references: &[Place],
    outputs: usize,
) -> Typing {
    let function = p.function(function);
    ensure(
        p.types_of(arguments) == p.types_of(&p.block(function.body).params),
        "the arguments do not fit",
    )?;
    let fits = |(&given, &wanted): (&Place, &Place)| p.type_at(given) == p.type_at(wanted);
    let counted = references.len() + outputs == function.references.len();
    ensure(
        counted && references.iter().zip(&function.references).all(fits),
        "the references do not fit",
    )?;
    Ok(function.results.clone().into())
}

/// Calls a function. Its references are the caller's own places, not copies.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Values)]
pub struct Call {
    /// The callee.
    pub function: Func,
    /// A value for each of its parameters.
    pub arguments: Values,
    /// A place for each of its references.
    #[form(named)]
    pub references: Box<[Place]>,
}

impl Operation for Call {
    fn typing(&self, p: &dyn Program) -> Typing {
        check_call(p, self.function, &self.arguments, &self.references, 0)
    }
    fn effects(&self) -> Effects {
        Effects::ANY
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let references = self.references.iter().map(|&place| m.address(place).clone()).collect();
        Ok(Next::Call(self.function, m.all(&self.arguments), references))
    }
    fn resume(&self, _: &mut Machine, left: Left) -> Eval {
        Ok(left.values.into())
    }
}

/// Where an `out` or `inout` argument goes: a place that holds values of type `ty`.
#[derive(Field, Clone, Copy, PartialEq, Eq, Hash)]
pub struct OutputArgument {
    /// The caller's place.
    pub place: Place,
    /// The type of its values.
    pub ty: TypeId,
    /// For `inout`, what the callee's variable starts with.
    pub initial: Option<Value>,
    /// Whether the callee gets the place itself, so that nothing is copied in or out.
    pub in_place: bool,
}

/// A call with `out` or `inout` arguments. The callee's last references are fresh variables, which
/// are coerced and copied to `outputs`, in order, when it returns.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Values)]
pub struct CallWithOutputs {
    /// The callee.
    pub function: Func,
    /// A value for each of its parameters.
    pub arguments: Box<[Value]>,
    /// A place for each of its first references.
    #[form(named)]
    pub references: Box<[Place]>,
    /// Where each of its last references is copied to.
    #[form(named)]
    pub outputs: Box<[OutputArgument]>,
}

/// The callee and the arguments of either form of call.
pub fn called(p: &dyn Program, inst: Inst) -> Option<(Func, &[Value])> {
    let op = p.op(inst);
    let plain = op.to::<Call>().map(|call| (call.function, &call.arguments[..]));
    plain.or_else(|| op.to::<CallWithOutputs>().map(|call| (call.function, &call.arguments[..])))
}

impl CallWithOutputs {
    /// Each output, with the type of the callee's parameter.
    pub fn typed_outputs(&self, p: &dyn Program) -> Vec<(OutputArgument, TypeId)> {
        let params = p.function(self.function).references.iter().skip(self.references.len());
        self.outputs.iter().copied().zip(params.map(|&param| p.type_at(param))).collect()
    }
}

impl Operation for CallWithOutputs {
    fn typing(&self, p: &dyn Program) -> Typing {
        for (output, param) in self.typed_outputs(p) {
            ensure(p.has_values(param), "an output must be a value")?;
            ensure(
                output.initial.is_none_or(|value| p.type_of(value) == param),
                "an initial value does not fit",
            )?;
            ensure(
                !output.in_place || (p.type_at(output.place) == param && output.initial.is_none()),
                "an output that is not copied must fit as it is",
            )?;
            conversions::can_coerce(p, param, output.ty)?;
            access::can_hold(p, p.type_at(output.place), output.ty)?;
        }
        check_call(p, self.function, &self.arguments, &self.references, self.outputs.len())
    }
    fn effects(&self) -> Effects {
        Effects::ANY
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let mut references: Vec<_> =
            self.references.iter().map(|&place| m.address(place).clone()).collect();
        for (output, param) in self.typed_outputs(m.program) {
            if output.in_place {
                references.push(m.address(output.place).clone());
                continue;
            }
            let fresh = m.memory.allocate(m.program.bytes(param))?;
            if let Some(value) = output.initial {
                storage::write(m.program, m.memory, &fresh, param, m.get(value))?;
            }
            references.push(fresh);
        }
        Ok(Next::Call(self.function, m.all(&self.arguments), references))
    }
    fn resume(&self, m: &mut Machine, left: Left) -> Eval {
        let p = m.program;
        for ((output, param), address) in
            self.typed_outputs(p).into_iter().zip(&left.references[self.references.len()..])
        {
            if output.in_place {
                continue;
            }
            let value = conversions::coerce(
                p,
                &storage::read(p, m.memory, address, param)?,
                param,
                output.ty,
            );
            m.memory.release(address.region);
            access::write(m, output.place, &value)?;
        }
        Ok(left.values.into())
    }
}
