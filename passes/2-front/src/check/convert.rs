//! Implicit conversions and casts.

use crate::internal::*;
use crate::limits::MAX_BROADCAST;

/// What it costs overload resolution to keep the number of components, to add some or to drop some.
pub const RESHAPE: u32 = 8;
const BROADCAST: u32 = 1 << 8;
const TRUNCATE: u32 = 1 << 16;

fn hlsl_scalar_cost(from: Number, to: Number) -> u32 {
    let kind = match (from.scalar, to.scalar) {
        (from, to) if from == to => 0,
        (I32 | U32, I32 | U32) => 2,
        (_, Bool) => 6,
        (F32, F64) => 2,
        _ => 4,
    };
    kind + u32::from(from.narrow != to.narrow)
}

fn hlsl_shape_cost(from: Shape, to: Shape) -> Option<u32> {
    let fits = match (from, to) {
        _ if from == to => return Some(0),
        _ if from.count() == 1 && to.count() > 1 => return Some(BROADCAST),
        (Shape::Matrix(rows, columns), Shape::Matrix(new_rows, new_columns)) => {
            rows >= new_rows && columns >= new_columns
        }
        _ if from.is_grid() || matches!(to, Shape::Matrix(2.., _)) => {
            from.count() == to.count() || to.count() == 1
        }
        _ => from.count() >= to.count(),
    };
    fits.then_some(if from.count() > to.count() { TRUNCATE } else { RESHAPE })
}

impl Checker<'_> {
    /// Whether GLSL converts one scalar to another without being asked.
    pub fn promotes(&self, from: Scalar, to: Scalar) -> bool {
        match (from, to) {
            (I32 | U32, F32) => self.has(Feature::ConversionsToFloat),
            (I32 | U32 | F32, F64) => true,
            (I32, U32) => self.has(Feature::ConversionsToUint),
            _ => from == to,
        }
    }

    /// How poor the implicit conversion between two types is, if there is one.
    pub fn conversion_cost(&self, from: Type, to: Type) -> Option<u32> {
        match (from, to) {
            _ if self.types.same(from, to) => Some(0),
            (Type::Number(from), Type::Number(to)) if self.is_hlsl() => {
                Some(hlsl_shape_cost(from.shape, to.shape)? + hlsl_scalar_cost(from, to))
            }
            (Type::Number(from), Type::Number(to)) => {
                // From a float to a double is best, and from an integer to a double is worst.
                let cost = match (from.scalar, to.scalar) {
                    (F32, F64) => 1,
                    (_, F64) => 3,
                    _ => 2,
                };
                (from.shape == to.shape && self.promotes(from.scalar, to.scalar)).then_some(cost)
            }
            (
                Type::Sampler { compares, shape },
                Type::Sampler { compares: wanted, shape: other },
            ) => (compares == wanted && (shape.is_none() || other.is_none())).then_some(1),
            _ if self.is_hlsl() => self.regroups(from, to).then_some(2 * RESHAPE),
            _ => None,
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
            Some(TRUNCATE..) => {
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

    /// Whether HLSL can cast one type to another. A matrix of several rows is only cut to a corner.
    pub fn can_cast(&self, from: Type, to: Type) -> bool {
        let (old, new) = (self.types.facts(from), self.types.facts(to));
        let [source, target] = [from, to].map(|ty| ty.number().map(|number| number.shape));
        if let Some((source, target)) = source.zip(target) {
            return hlsl_shape_cost(source, target).is_some();
        }
        let must_fill =
            source.is_some_and(Shape::is_grid) || matches!(target, Some(Shape::Matrix(2.., _)));
        let is_enough = if must_fill {
            old.components == new.components
        } else {
            old.components >= new.components
        };
        (is_enough || (old.components == 1 && new.is_flat() && old.is_flat()))
            && (old.is_flat() && new.is_flat() || self.is_regrouped(from, to))
    }

    /// Whether a conversion is one that the IR cannot make, since there are objects in it.
    fn is_regrouped(&self, from: Type, to: Type) -> bool {
        self.is_hlsl()
            && !(from.is_object() && to.is_object())
            && [from, to].iter().any(|&ty| self.types.facts(ty).has_objects)
    }

    /// HLSL's `(type)term`.
    pub fn cast(&mut self, term: Term, to: Type, span: Span) -> Checked<Term> {
        if to == Type::Void {
            return Ok(Term::void(span));
        }
        if term.ty == to && !self.is_untyped(term) {
            return self.settled(term);
        }
        let (value, old, new) = (self.read(term)?, self.types.facts(term.ty), self.types.facts(to));
        require!(
            self,
            self.can_cast(term.ty, to),
            span,
            "cannot cast `{}` to `{}`",
            self.show(term.ty),
            self.show(to)
        );
        if self.is_regrouped(term.ty, to) {
            return self.regroup(&[Term::value(term.ty, value, term.span)], to, span);
        }
        require!(
            self,
            new.components <= old.components.max(MAX_BROADCAST),
            span,
            "the cast makes too many components: the limit is {MAX_BROADCAST}"
        );
        Ok(Term::value(to, self.reshape(value, term.ty, to), span))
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

    /// The kind of integer that a term is used as. HLSL takes any scalar for one.
    pub fn integer_scalar(&mut self, term: Term, what: &str) -> Checked<Scalar> {
        match term.ty.scalar() {
            Some(scalar @ (I32 | U32)) => Ok(scalar),
            Some(_) if self.is_hlsl() => Ok(I32),
            _ => fail!(self, term.span, "{what} must be an integer, not `{}`", self.show(term.ty)),
        }
    }

    /// A term's value as the test of a branch or a loop.
    pub fn condition(&mut self, term: Term) -> Checked<Value> {
        let fits = term.ty.scalar().is_some_and(|scalar| scalar == Bool || self.is_hlsl());
        let wanted = if self.is_hlsl() { "a scalar" } else { "a `bool`" };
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

/// The type in which HLSL combines two numbers, component by component.
pub fn common_number(left: Number, right: Number) -> Option<Number> {
    let shape = match (left.shape, right.shape) {
        (Shape::Scalar, shape) | (shape, Shape::Scalar) => shape,
        (one, other) | (other, one) if one.count() == 1 => other,
        (Shape::Matrix(a, b), Shape::Matrix(c, d)) => Shape::Matrix(a.min(c), b.min(d)),
        (one, other) if one.count() <= other.count() => one,
        (_, other) => other,
    };
    hlsl_shape_cost(left.shape, shape).and(hlsl_shape_cost(right.shape, shape))?;
    let scalar = left.scalar.max(right.scalar);
    let narrow = [left, right].iter().all(|side| side.narrow || side.scalar != scalar);
    Some(Number { scalar, shape, narrow })
}
