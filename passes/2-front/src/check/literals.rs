//! Floats with no suffix. They have 64 bits until they meet a type, so `0.1` is exact as a `double`.
//!
//! Such a literal is checked as a `float`, and its exact value is kept aside for the first conversion.
//! An integer of HLSL with no suffix likewise takes the size of what it is combined with.

use crate::internal::*;

/// What a value that is made of such literals would be with 64 bits.
#[derive(Clone, Copy)]
pub enum Exact {
    /// This in each lane.
    Number(f64),
    /// The same for an integer.
    Integer(i64),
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
        matches!(self.exact(term), Some(Exact::Number(_) | Exact::Choice(..)))
    }

    /// Whether a term is made of literals with no suffix, of either kind.
    pub fn is_bare_literal(&self, term: Term) -> bool {
        self.exact(term).is_some()
    }

    /// The term for an integer with no suffix, which is a `scalar` unless it meets another.
    pub fn untyped_integer(&mut self, scalar: Scalar, number: i64, span: Span) -> Term {
        let value = self.b.constant(Literal::from_cell(scalar, number as u64));
        self.literals.insert(value, Exact::Integer(number));
        Term::value(scalar, value, span)
    }

    /// Gives the literals among some operands the type of the others, if that is narrower or wider than a word.
    pub fn adapt_literals(&mut self, terms: &mut [Term]) {
        if self.literals.is_empty() || self.is_fxc() {
            return;
        }
        let typed = terms
            .iter()
            .filter(|&&term| !self.is_bare_literal(term))
            .filter_map(|term| term.ty.number());
        let common = typed
            .map(|number| number.shaped(Shape::Scalar))
            .reduce(|one, other| self.dialect.common_number(one, other).unwrap_or(one));
        let Some(common) = common.filter(|common| common.scalar != Bool) else { return };
        for term in terms {
            let (Some(exact), Type::Number(own)) = (self.exact(*term), term.ty) else { continue };
            let is_plain =
                [own, common].iter().all(|number| number.scalar.bits() == 32 && !number.narrow);
            if is_plain || (own.scalar.is_float() && !common.scalar.is_float()) {
                continue;
            }
            let ty: Type = common.of(common.scalar).shaped(own.shape).into();
            let number = match exact {
                Exact::Number(number) => Literal::double(number),
                Exact::Integer(number) => Literal::from_cell(I64, number as u64),
                Exact::Choice(..) => continue,
            };
            let Some(literal) = number.convert(common.scalar) else { continue };
            *term = Term::value(ty, self.b.constants(literal, own.shape.count()), term.span);
        }
    }

    /// An operation on such integers alone.
    fn on_integers(&mut self, op: Op, operands: &[Term], span: Span) -> Option<Term> {
        let wide = |&term: &Term| match self.exact(term)? {
            Exact::Integer(number) if term.ty.scalar().is_some() => {
                Some(Literal::from_cell(I64, number as u64))
            }
            _ => None,
        };
        let result = op
            .fold(&operands.iter().map(wide).collect::<Option<List<_>>>()?)
            .filter(|result| result.scalar() == I64)?;
        let number = result.cell() as i64;
        let scalar = if i32::try_from(number).is_ok() {
            I32
        } else if u32::try_from(number).is_ok() {
            U32
        } else {
            I64
        };
        Some(self.untyped_integer(scalar, number, span))
    }

    /// The numbers of scalar literals, if at least one of them is such a float. The others are integers.
    fn untyped_numbers<const N: usize>(&self, terms: [Term; N]) -> Option<[f64; N]> {
        terms.iter().find(|&&term| self.is_untyped(term))?;
        let number = |term: Term| match (self.exact(term), term.held, term.ty.scalar()?) {
            (Some(Exact::Number(number)), ..) => Some(number),
            (None | Some(Exact::Integer(_)), Held::Value(value), I32 | U32) => {
                self.b.literal(value).map(Literal::number)
            }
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
        if self.policy.has_wide_literals
            && let Some(result) = self.on_integers(op, &operands, span)
        {
            return Some(result);
        }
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
            None | Some(Exact::Integer(_)) => return value,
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
