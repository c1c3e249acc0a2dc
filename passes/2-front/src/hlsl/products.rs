//! `mul` and `dot`.
//!
//! The IR holds each HLSL matrix transposed, so `mul(a, b)` is its `b * a`.

use super::conversions::{counted, rank};
use crate::internal::*;

/// The sum of the products of the lanes of two vectors, which may be integers.
pub fn dot(b: &mut Writer, x: &[Value]) -> Value {
    let lanes = b.lanes(x[0]);
    if lanes > 1 && b.numeric_of(x[0]).is_some_and(|of| of.scalar.is_float()) {
        return b.math(Op::Dot, x);
    }
    let products = b.math(Op::Mul, x);
    (1..lanes.into()).fold(b.extract(products, 0), |sum, lane| {
        let product = b.extract(products, lane);
        b.math(Op::Add, &[sum, product])
    })
}

pub fn mul(c: &mut Checker, site: &mut Site) -> Checked<Term> {
    let (left, right, span) = (c.next_argument(site)?, c.next_argument(site)?, site.span);
    let (Type::Number(one), Type::Number(other)) = (left.ty, right.ty) else {
        return fail!(c, span, "no overload of `mul` takes {}", c.show_arguments(&[left, right]));
    };
    // A vector is a row on the left, and a column on the right.
    let ((rows, width), (height, columns)) = match (one.shape, other.shape) {
        (Shape::Scalar, _) | (_, Shape::Scalar) => {
            return c.binary(ast::BinaryOp::Multiply, left, right, span);
        }
        (left, right) => (
            if let Shape::Matrix(rows, columns) = left {
                (rows, columns)
            } else {
                (1, left.count())
            },
            if let Shape::Matrix(rows, columns) = right {
                (rows, columns)
            } else {
                (right.count(), 1)
            },
        ),
    };
    let (scalar, inner) = (
        counted(std::cmp::max_by_key(one.scalar, other.scalar, |&scalar| rank(scalar))),
        width.min(height),
    );
    let trimmed = |of: Number, shape| {
        Number::new(scalar, if of.shape.is_matrix() { shape } else { Shape::Vector(inner) })
    };
    let (one, other) =
        (trimmed(one, Shape::Matrix(rows, inner)), trimmed(other, Shape::Matrix(inner, columns)));
    let (left, right) = (c.convert(left, one.into())?, c.convert(right, other.into())?);
    let result = Number::new(
        scalar,
        match (one.shape.is_matrix(), other.shape.is_matrix()) {
            (true, true) => Shape::Matrix(rows, columns),
            (false, false) => Shape::Scalar,
            _ => Shape::Vector(rows * columns),
        },
    );
    if matches!(scalar, F32 | F16) && (one.shape.is_grid() || other.shape.is_grid()) {
        return Ok(Term::value(result, c.b.emit(Product { left: right, right: left }), span));
    }
    let by_column =
        if other.shape.is_grid() { c.b.emit(Transpose { matrix: right }) } else { right };
    let mut cells = Values::new();
    for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
        let pair = [line(&mut c.b, left, rows, row), line(&mut c.b, by_column, columns, column)];
        cells.push(dot(&mut c.b, &pair));
    }
    let ty = c.lower(result);
    Ok(Term::value(
        result,
        if result.shape.is_grid() {
            c.b.emit(Compose { ty, parts: cells })
        } else {
            c.b.vector(&cells)
        },
        span,
    ))
}

/// One of the `count` lines that a value is made of.
fn line(b: &mut Writer, value: Value, count: u8, index: u8) -> Value {
    if count == 1 { value } else { b.extract(value, index.into()) }
}
