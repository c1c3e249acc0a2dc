//! The costs of implicit conversions, and casts.

use crate::internal::*;
use crate::limits::MAX_BROADCAST;

/// The ranks of HLSL's specification. Each is worse than several of the one before it.
fn scalar_cost(from: Number, to: Number) -> u32 {
    let [promotion, narrowing, sign, conversion, test] = [8, 12, 16, 20, 24].map(|rank| 1 << rank);
    let kind = match (from.scalar, to.scalar) {
        (old, new) if old == new => 0,
        (F32, F64) => promotion,
        (F64, F32) => narrowing,
        (I32 | U32, I32 | U32) => sign,
        (_, Bool) => test,
        _ => conversion,
    };
    kind + match (from.narrow, to.narrow) {
        (true, false) => promotion,
        (false, true) => narrowing,
        _ => 0,
    }
}

fn shape_cost(from: Shape, to: Shape) -> Option<u32> {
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

/// The type in which HLSL combines two numbers, component by component.
pub fn common_number(left: Number, right: Number) -> Option<Number> {
    let shape = match (left.shape, right.shape) {
        (Shape::Scalar, shape) | (shape, Shape::Scalar) => shape,
        (one, other) | (other, one) if one.count() == 1 => other,
        (Shape::Matrix(a, b), Shape::Matrix(c, d)) => Shape::Matrix(a.min(c), b.min(d)),
        (one, other) if one.count() <= other.count() => one,
        (_, other) => other,
    };
    shape_cost(left.shape, shape).and(shape_cost(right.shape, shape))?;
    let scalar = left.scalar.max(right.scalar);
    let narrow = [left, right].iter().all(|side| side.narrow || side.scalar != scalar);
    Some(Number { scalar, shape, narrow })
}

/// How poor the implicit conversion between two different types is, if there is one.
pub fn cost(c: &Checker, from: Type, to: Type) -> Option<u32> {
    match from.number().zip(to.number()) {
        Some((from, to)) => Some(shape_cost(from.shape, to.shape)? + scalar_cost(from, to)),
        None => c.regroups(from, to).then_some(RESHAPE),
    }
}

impl Checker<'_> {
    /// Whether HLSL can cast one type to another. A matrix of several rows is only cut to a corner.
    pub fn can_cast(&self, from: Type, to: Type) -> bool {
        let (old, new) = (self.types.facts(from), self.types.facts(to));
        let [source, target] = [from, to].map(|ty| ty.number().map(|number| number.shape));
        if let Some((source, target)) = source.zip(target) {
            return shape_cost(source, target).is_some();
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
}
