//! Implicit conversions.

use crate::internal::*;

/// What it costs overload resolution to keep the number of components, to add some or to drop some.
/// Changes of their type cost more than adding some, and less than dropping some.
pub const RESHAPE: u32 = 1;
pub const BROADCAST: u32 = 1 << 4;
pub const TRUNCATE: u32 = 1 << 28;

impl Checker<'_> {
    /// How poor the implicit conversion between two types is, if there is one.
    pub fn conversion_cost(&self, from: Type, to: Type) -> Option<u32> {
        match (from, to) {
            (Type::Image(_, one), Type::Image(_, other)) if self.types.same(from, to) => {
                Some((one.narrow != other.narrow).into())
            }
            _ if self.types.same(from, to) => Some(0),
            (
                Type::Sampler { compares, shape },
                Type::Sampler { compares: wanted, shape: other },
            ) => (compares == wanted && (shape.is_none() || other.is_none())).then_some(1),
            _ => self.dialect.conversion_cost(self, from, to),
        }
    }

    /// Checks an implicit conversion, and warns if it drops components.
    pub fn allow_conversion(&mut self, from: Type, to: Type, span: Span) -> Checked {
        match self.conversion_cost(from, to) {
            None => {
                return fail!(
                    self,
                    span,
                    "cannot convert `{}` to `{}`",
                    self.show(from),
                    self.show(to)
                );
            }
            Some(TRUNCATE..) if !self.options.hlsl.dxc.hides_truncations => {
                let message =
                    format!("implicit truncation of `{}` to `{}`", self.show(from), self.show(to));
                self.diagnostics.warning(span, message);
            }
            Some(_) => {}
        }
        Ok(())
    }

    /// A term's value, implicitly converted.
    pub fn convert(&mut self, term: Term, to: Type) -> Checked<Value> {
        let term =
            self.out_of_heap(term, to).and_then(|term| self.by_conversion_operator(term, to))?;
        let value = self.read(term)?;
        self.allow_conversion(term.ty, to, term.span)?;
        if term.ty != to && self.is_regrouped(term.ty, to) {
            let whole = self.regroup(&[Term::value(term.ty, value, term.span)], to, term.span)?;
            return self.read(whole);
        }
        let fits = !to.is_object() || self.b.type_of(value) == self.lower(to);
        require!(
            self,
            fits,
            term.span,
            "this `{}` can only be used where it is written",
            self.show(to)
        );
        Ok(self.reshape(value, term.ty, to))
    }

    /// Whether a conversion is one that the IR cannot make, since there are objects or bit-fields in it.
    pub fn is_regrouped(&self, from: Type, to: Type) -> bool {
        self.policy.has_resource_variables
            && !self.types.same(from, to)
            && !(from.is_object() && to.is_object())
            && [from, to]
                .iter()
                .any(|&ty| self.types.facts(ty).has_objects || self.types.facts(ty).has_bit_fields)
    }

    /// Writes a conversion that is known to exist.
    pub fn reshape(&mut self, value: Value, from: Type, to: Type) -> Value {
        let value = self.meeting(value, to);
        match (from, to) {
            _ if from == to || to.is_object() => value,
            (Type::Number(from), Type::Number(to))
                if !from.shape.is_grid() && !to.shape.is_grid() =>
            {
                let kept = self.first_lanes(value, from.shape.count().min(to.shape.count()));
                let converted = self.convert_lanes(to.scalar, kept);
                if from.shape.count() == 1 {
                    self.b.splat(converted, to.shape.count())
                } else {
                    converted
                }
            }
            // To the IR the first column of an HLSL matrix is a vector, and no corner.
            (
                Type::Number(from),
                Type::Number(Number { scalar, shape: Shape::Matrix(rows @ 2.., 1), .. }),
            ) if from.shape.is_grid() => {
                let columns = self.b.emit(Transpose { matrix: value });
                let column = self.b.extract(columns, 0);
                let kept = self.first_lanes(column, rows);
                self.b.convert(scalar, kept)
            }
            _ => {
                let ty = self.lower(to);
                self.b.coerce(ty, value)
            }
        }
    }

    /// The kind of integer that a term is used as.
    pub fn integer_scalar(&mut self, term: Term, what: &str) -> Checked<Scalar> {
        match term.ty.scalar() {
            Some(scalar @ (I32 | U32)) => Ok(scalar),
            Some(narrow) if narrow.is_integer() && narrow.bits() < 32 => Ok(narrow.widened()),
            Some(_) if self.policy.converts_any_scalar => Ok(I32),
            _ => fail!(self, term.span, "{what} must be an integer, not `{}`", self.show(term.ty)),
        }
    }

    /// A term's value as the test of a branch or a loop.
    pub fn condition(&mut self, term: Term) -> Checked<Value> {
        let fits = term
            .ty
            .scalar()
            .is_some_and(|scalar| scalar == Bool || self.policy.converts_any_scalar);
        let wanted = if self.policy.converts_any_scalar { "a scalar" } else { "a `bool`" };
        require!(
            self,
            fits,
            term.span,
            "a condition must be {wanted}, not `{}`",
            self.show(term.ty)
        );
        self.convert(term, Bool.into())
    }
}
