//! Divides integers by shifts and subtraction, one bit of the quotient in each round of a loop.

use nanoshade::prelude::*;

ir! {
    /// Nothing divides.
    pub NoDivision: NoJumps, forms - { Div }
}

#[derive(Default, Pass)]
struct LongDivision;

impl Rule<op::Div, NoDivision> for LongDivision {
    fn lower(&mut self, op::Div(x, y): op::Div, b: &mut Lowering<Self, NoDivision>) -> Value {
        match b.numeric_of(x).map(|ty| ty.scalar) {
            Some(Scalar::U32) => unsigned(b, x, y),
            Some(Scalar::I32) => signed(b, x, y),
            _ => b.refuse("only integers of 32 bits can be divided"),
        }
    }
}

/// Divides the sizes, and negates the quotient if the signs differ.
fn signed(b: &mut Builder<NoDivision>, x: Value, y: Value) -> Value {
    let [dividend, divisor] = [x, y].map(|value| {
        let size = b.emit(op::Abs(value));
        b.bitcast(scalar::U32, size)
    });
    let size = unsigned(b, dividend, divisor);
    let (size, signs) = (b.bitcast(scalar::I32, size), b.emit(op::Xor(x, y)));
    let (is_negative, negated) = (b.emit_with(op::Lt, signs, 0), b.emit(op::Neg(size)));
    b.select(is_negative, negated, size)
}

/// For `bit` from 31 down: if `rest >> bit >= divisor`, then `rest -= divisor << bit`.
fn unsigned(b: &mut Builder<NoDivision>, dividend: Value, divisor: Value) -> Value {
    let (zero, count) = (b.constants(0u32, b.lanes(dividend)), b.constant(32u32));
    let rest = b.local_with("rest", dividend);
    let quotient = b.local_with("quotient", zero);
    let bits = b.local_with("bits", count);

    b.open(&[]);
    let (left, old_rest, old_quotient) = (b.load(bits), b.load(rest), b.load(quotient));
    let bit = b.emit_with(op::Sub, left, 1);
    let shift = b.splat(bit, b.lanes(dividend));
    let (high, multiple) = (b.emit(op::Shr(old_rest, shift)), b.emit(op::Shl(divisor, shift)));
    let (fits, less) = (b.emit(op::Ge(high, divisor)), b.emit(op::Sub(old_rest, multiple)));
    let (doubled, digit) = (b.emit_with(op::Shl, old_quotient, 1), b.convert(scalar::U32, fits));
    let (new_rest, new_quotient) = (b.select(fits, less, old_rest), b.emit(op::Or(doubled, digit)));
    b.store(rest, new_rest);
    b.store(quotient, new_quotient);
    b.store(bits, bit);
    let is_done = b.emit_with(op::Eq, bit, 0);
    let (body, continuing) = (b.close(&[is_done]), b.nested(|_| {}));

    b.emit(Until { hint: None, body, continuing });
    b.load(quotient)
}

/// The pass, between its two IRs.
pub fn long_division() -> Step<NoJumps, NoDivision> {
    pass!(LongDivision: NoJumps => NoDivision).partial()
}

#[test]
fn long_division_keeps_meaning() {
    assert_equivalent(long_division(), 200);
}
