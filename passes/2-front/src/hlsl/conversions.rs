//! The costs of implicit conversions, and casts.

use crate::internal::*;
use crate::limits::MAX_BROADCAST;

/// The ranks of HLSL's specification. Each is worse than several of the one before it.
fn scalar_cost(from: Number, to: Number) -> u32 {
    let [promotion, narrowing, sign, conversion, test] = [8, 12, 16, 20, 24].map(|rank| 1 << rank);
    let kind = match (from.scalar, to.scalar) {
        (old, new) if old == new => 0,
        (old, new) if old.kind() == new.kind() => {
            if old.bits() < new.bits() {
                promotion + old.bits().abs_diff(new.bits()) / 48 * 2
            } else {
                narrowing
            }
        }
        (old, new) if old.is_integer() && new.is_integer() => {
            if old.bits() == new.bits() {
                sign
            } else {
                2 * sign
            }
        }
        (_, Bool) => test,
        (_, new) => conversion * if new.bits() == 32 { 1 } else { 2 },
    };
    kind + 2 * u32::from(from.name != to.name)
        + match (from.narrow, to.narrow) {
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

/// Of two scalars, the one of the lower rank is converted to the other.
pub fn rank(scalar: Scalar) -> (bool, u32, bool) {
    (
        scalar.is_float(),
        if scalar == Bool { 0 } else { scalar.bits() },
        scalar.kind() == ScalarKind::Unsigned,
    )
}

/// The scalar in which arithmetic on another is done.
pub fn counted(scalar: Scalar) -> Scalar {
    if scalar == Bool { I32 } else { scalar }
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
    let scalar = std::cmp::max_by_key(left.scalar, right.scalar, |&scalar| rank(scalar));
    let narrow = [left, right].iter().all(|side| side.narrow || side.scalar != scalar);
    Some(Number { scalar, shape, narrow, name: left.name.filter(|_| left == right) })
}

/// How poor the implicit conversion between two different types is, if there is one.
pub fn cost(c: &Checker, from: Type, to: Type) -> Option<u32> {
    match (from, to) {
        (_, Type::Number(Number { name: Some(_), .. })) if from.number().is_some() => None,
        (Type::Number(from), Type::Number(to)) => {
            Some(shape_cost(from.shape, to.shape)? + scalar_cost(from, to))
        }
        (Type::Descriptor { is_sampler }, _) => c.is_in_heap(to, is_sampler).then_some(RESHAPE),
        (Type::Struct(_), _) if c.conversion_operator(from, to).is_some() => Some(TRUNCATE / 2),
        _ => c.regroups(from, to).then_some(RESHAPE),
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
        let [given, wanted] = [from, to].map(|ty| self.piece_count(ty));
        let is_enough = if must_fill { given == wanted } else { given >= wanted };
        (is_enough || (given == 1 && new.is_flat() && old.is_flat()))
            && (old.is_flat() && new.is_flat() || self.is_regrouped(from, to))
    }

    /// HLSL's `(type)term`.
    pub fn cast(&mut self, term: Term, to: Type, span: Span) -> Checked<Term> {
        if to == Type::Void {
            return Ok(Term::void(span));
        }
        let term =
            self.out_of_heap(term, to).and_then(|term| self.by_conversion_operator(term, to))?;
        match (term.ty, to) {
            _ if term.ty == to && !self.is_bare_literal(term) => return self.settled(term),
            (_, Type::Reference(_)) => return self.at_address(to, &[term], span),
            (Type::Reference(_), Type::Number(_)) => {
                return self
                    .address_of(term, Number::new(U64, Shape::Scalar), span)
                    .and_then(|address| self.cast(address, to, span));
            }
            _ => {}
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
        let is_zeroed =
            !new.has_objects && self.b.literal(value).is_some_and(|literal| literal.cell() == 0);
        if self.is_regrouped(term.ty, to) && !is_zeroed {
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
