//! Small numbers that are packed into larger ones.

use super::expect;
use crate::internal::*;

/// The same bits as scalars of another size. The first lane is in the lowest bits.
#[derive(Form, Clone, Copy, PartialEq, Eq, Hash)]
#[form(Value, any(Scalar, Width))]
pub struct Repack {
    /// That of the result.
    pub scalar: Scalar,
    /// A scalar or a vector.
    pub value: Value,
}

/// Lanes of `from`, as lanes of `to`.
fn repack(from: Scalar, to: Scalar, lanes: &[Cell]) -> Datum {
    let (from, to) = (from.unsigned(), to.unsigned());
    let shift = |op, scalar, cell, bits: u32| Cells.primitive(op, scalar, &[cell, bits.into()]);
    if from.bits() > to.bits() {
        let starts = (0..from.bits()).step_by(to.bits() as usize);
        let parts = |&lane| {
            starts
                .clone()
                .map(move |start| Cells.converted(from, to, shift(Op::Shr, from, lane, start)))
        };
        return lanes.iter().flat_map(parts).collect();
    }
    let whole = |parts: &[Cell]| {
        let placed = (0..).zip(parts).map(|(at, &part)| {
            shift(Op::Shl, to, Cells.converted(from, to, part), at * from.bits())
        });
        placed.reduce(|all, part| Cells.primitive(Op::Or, to, &[all, part])).unwrap_or_default()
    };
    lanes.chunks((to.bits() / from.bits()) as usize).map(whole).collect()
}

impl Operation for Repack {
    pure!();

    fn typing(&self, p: &dyn Program) -> Typing {
        let from = expect::numeric(p, self.value)?;
        ensure(from.scalar != Scalar::Bool && self.scalar != Scalar::Bool, "a bool has no bits")?;
        ensure(
            from.scalar.bits() != self.scalar.bits(),
            "between scalars of one size it is a `bitcast`",
        )?;
        let (bits, each) = (from.scalar.bits() * u32::from(from.lanes), self.scalar.bits());
        ensure(
            bits.is_multiple_of(each) && bits <= 4 * each,
            "the bits do not make one to four lanes",
        )?;
        Ok(Typed::new(self.scalar.times((bits / each) as u8)))
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        Ok(repack(expect::column(m, self.value)?.scalar, self.scalar, m.get(self.value)).into())
    }
}

/// The dot product of two vectors of integers, which wraps. An `i32` or a `u32` stands for its four bytes. The
/// result has at least 32 bits, and is signed if either operand is.
#[derive(Form, Clone, Copy, PartialEq, Eq, Hash)]
#[form(Value, any(Scalar))]
pub struct IntegerDot {
    /// A vector, or a word.
    pub left: Value,
    /// Another of the same size.
    pub right: Value,
    /// Is added last, and that sum stops at the ends of its type.
    pub addend: Option<Value>,
}

impl IntegerDot {
    /// The scalar of the result, for operands of these.
    pub fn scalar(left: Scalar, right: Scalar) -> Scalar {
        if left.kind() == ScalarKind::Signed { left.widened() } else { right.widened() }
    }
}

/// A sum of integers that stops at the ends of their type.
pub(super) fn saturating_add(scalar: Scalar, left: Cell, right: Cell) -> Cell {
    let apply = |op, left, right| Cells.primitive(op, scalar, &[left, right]);
    let sum = apply(Op::Add, left, right);
    let ones = u64::MAX >> (64 - scalar.bits());
    let (most, least) =
        if scalar.kind() == ScalarKind::Signed { (ones >> 1, ones ^ ones >> 1) } else { (ones, 0) };
    let rising = Cells.choose([apply(Op::Lt, sum, left), Cell::Known(most), sum]);
    let falling = Cells.choose([apply(Op::Gt, sum, left), Cell::Known(least), sum]);
    Cells.choose([apply(Op::Lt, right, 0.into()), falling, rising])
}

impl Operation for IntegerDot {
    pure!();

    fn typing(&self, p: &dyn Program) -> Typing {
        let (left, right) = (expect::numeric(p, self.left)?, expect::numeric(p, self.right)?);
        let fits = |of: Numeric| of.scalar.is_integer() && (of.lanes > 1 || of.scalar.is_index());
        let are_alike = (left.scalar.bits(), left.lanes) == (right.scalar.bits(), right.lanes);
        ensure(
            fits(left) && fits(right) && are_alike,
            "expected words, or vectors of integers of one size",
        )?;
        let result = Self::scalar(left.scalar, right.scalar).times(1);
        expect::optional(p, self.addend, result).map(|()| Typed::new(result))
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        let (left, right) = (expect::column(m, self.left)?, expect::column(m, self.right)?);
        let result = Self::scalar(left.scalar, right.scalar);
        let lanes = |value, ty: Numeric| {
            let byte = if ty.scalar == Scalar::I32 { Scalar::I8 } else { Scalar::U8 };
            let (scalar, lanes) = if ty.lanes == 1 {
                (byte, repack(ty.scalar, byte, m.get(value)))
            } else {
                (ty.scalar, m.get(value).clone())
            };
            lanes.0.into_iter().map(move |lane| Cells.converted(scalar, result, lane))
        };
        let apply = |op, left, right| Cells.primitive(op, result, &[left, right]);
        let products = lanes(self.left, left)
            .zip(lanes(self.right, right))
            .map(|(left, right)| apply(Op::Mul, left, right));
        let sum = products.reduce(|sum, product| apply(Op::Add, sum, product)).unwrap_or_default();
        Ok(Datum::of(
            self.addend.map_or(sum, |addend| saturating_add(result, sum, m.get(addend)[0])),
        )
        .into())
    }
}

/// To each sum, adds how far the bytes of a word of the source are from those of the reference that are not zero.
#[derive(Form, Clone, Copy, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct MaskedDifferences {
    /// One or more `u32`s.
    pub reference: Value,
    /// As many again.
    pub source: Value,
    /// As many again. They wrap.
    pub sums: Value,
}

impl MaskedDifferences {
    /// The result for one lane.
    pub fn lane([reference, source, sum]: [Cell; 3]) -> Cell {
        let apply = |op, left, right| Cells.primitive(op, Scalar::U32, &[left, right]);
        [0, 8, 16, 24].into_iter().fold(sum, |sum, shift: u32| {
            let [own, other] = [reference, source]
                .map(|word| apply(Op::And, apply(Op::Shr, word, shift.into()), 255.into()));
            let distance = apply(Op::Sub, apply(Op::Max, own, other), apply(Op::Min, own, other));
            Cells.choose([apply(Op::Ne, own, 0.into()), apply(Op::Add, sum, distance), sum])
        })
    }
}

impl Operation for MaskedDifferences {
    pure!();

    fn typing(&self, p: &dyn Program) -> Typing {
        let ty = p.type_of(self.sums);
        let are_alike = p.type_of(self.reference) == ty && p.type_of(self.source) == ty;
        let are_words = expect::numeric(p, self.sums)?.scalar == Scalar::U32;
        ensure(are_alike && are_words, "expected `u32`s of one width").map(|()| ty.into())
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        let operands = [self.reference, self.source, self.sums].map(|operand| m.get(operand));
        let lane = |at| Self::lane(operands.map(|lanes| lanes[at]));
        Ok((0..operands[0].len()).map(lane).collect::<Datum>().into())
    }
}
