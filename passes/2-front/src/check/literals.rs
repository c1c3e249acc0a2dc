//! Floats with no suffix. They have 64 bits until they meet a type, so `0.1` is exact as a `double`.
//!
//! Such a literal is checked as a `float`, and its exact value is kept aside for the first conversion.

use crate::internal::*;

/// What a value that is made of such literals would be with 64 bits.
#[derive(Clone, Copy)]
pub enum Exact {
    /// This in each lane.
    Number(f64),
    /// The first if the condition holds, and otherwise the second.
    Choice(Value, [f64; 2]),
}

impl Checker<'_> {
    /// The term for a literal, given both of its roundings.
    pub fn untyped_float(&mut self, single: f32, double: f64, span: Span) -> Term {
        let value = self.b.constant(single);
        self.literals.insert(value, Exact::Number(double));
        Term::value(F32, value, span)
    }

    fn exact(&self, term: Term) -> Option<Exact> {
        let Held::Value(value) = term.held else { return None };
        self.literals.get(&value).copied()
    }

    pub fn is_untyped(&self, term: Term) -> bool {
        self.exact(term).is_some()
    }

    /// The numbers of scalar literals, if at least one of them is such a float. The others are integers.
    fn untyped_numbers<const N: usize>(&self, terms: [Term; N]) -> Option<[f64; N]> {
        terms.iter().find(|&&term| self.is_untyped(term))?;
        let number = |term: Term| match (self.exact(term), term.held, term.ty.scalar()?) {
            (Some(Exact::Number(number)), ..) => Some(number),
            (None, Held::Value(value), I32 | U32) => self.b.literal(value).map(Literal::number),
            _ => None,
        };
        terms.into_iter().map(number).collect::<Option<List<_>>>()?[..].try_into().ok()
    }

    /// Arithmetic or a comparison on literals alone, which is done with 64 bits.
    pub fn on_untyped<const N: usize>(
        &mut self,
        op: Op,
        operands: [Term; N],
        span: Span,
    ) -> Option<Term> {
        // A remainder must come from the quotient as a float rounds it.
        let op = Some(op).filter(|&op| op != Op::Rem)?;
        Some(match op.fold(&self.untyped_numbers(operands)?.map(Literal::double))? {
            exact @ Literal::F64(_) => {
                self.untyped_float(exact.number() as f32, exact.number(), span)
            }
            other => Term::value(other.scalar(), self.b.constant(other), span),
        })
    }

    /// A choice between two literals, which is itself one.
    pub fn choose_untyped(
        &mut self,
        condition: Value,
        sides: [Term; 2],
        span: Span,
    ) -> Option<Term> {
        let numbers = self.untyped_numbers(sides)?;
        if let Some(Literal::Bool(holds)) = self.known_scalar(condition) {
            let [then, otherwise] = numbers;
            let chosen = if holds { then } else { otherwise };
            return Some(self.untyped_float(chosen as f32, chosen, span));
        }
        let [then, otherwise] = numbers.map(|number| self.b.constant(number as f32));
        let value = self.b.select(condition, then, otherwise);
        self.literals.insert(value, Exact::Choice(condition, numbers));
        Some(Term::value(F32, value, span))
    }

    /// The same for sides whose code waits in blocks, as long as it has no effect.
    pub fn choose_untyped_sides(
        &mut self,
        condition: Value,
        sides: [Pending; 2],
        span: Span,
    ) -> Option<Term> {
        let mut insts = sides.iter().flat_map(|&(block, _)| &self.b.block(block).insts);
        let are_constants = insts.all(|&inst| self.b.op(inst).to::<Constant>().is_some());
        are_constants.then(|| self.choose_untyped(condition, sides.map(|(_, term)| term), span))?
    }

    /// A swizzle of a literal, as in `0.1.xx`, is still one.
    pub fn swizzle_untyped(&mut self, of: Term, swizzle: Value) {
        self.literals.extend(self.exact(of).map(|exact| (swizzle, exact)));
    }

    /// A value that is about to become part of a `ty`. A literal stops being one here, and is written
    /// with 64 bits if `ty` has doubles.
    pub fn meeting(&mut self, value: Value, ty: Type) -> Value {
        let exact = self.literals.remove(&value);
        let wide = match exact.filter(|_| self.types.facts(ty).has_doubles()) {
            None => return value,
            Some(Exact::Number(number)) => self.b.constant(Literal::double(number)),
            Some(Exact::Choice(condition, sides)) => {
                let [then, otherwise] =
                    sides.map(|number| self.b.constant(Literal::double(number)));
                self.b.select(condition, then, otherwise)
            }
        };
        let lanes = self.b.lanes(value);
        self.b.splat(wide, lanes)
    }
}
