//! Rewrites of arithmetic that hold on ordinary numbers, and not on all.

use crate::mistakes::mistake;
use nanoshade_ir::prelude::*;

/// Defines a pass that rewrites some `Math` of one scalar. `$x` is its first operand and `$y` its last.
macro_rules! rewrite {
    ($(#[$doc:meta])* $pass:ident: $op:ident of $scalar:ident, |$b:ident, $x:ident, $y:pat_param| $body:expr) => {
        mistake! {
            $(#[$doc])*
            $pass {}, |math: Math, $b| {
                let ($x, $y) = (math.operands[0], math.operands[math.operands.len() - 1]);
                let is_meant = math.op == Op::$op && $b.numeric_of($x).is_some_and(|ty| ty.scalar == Scalar::$scalar);
                let mut rewritten = || -> Option<Value> { $body };
                if let Some(value) = is_meant.then(&mut rewritten).flatten() { value } else { $b.emit(math) }
            }
        }
    };
}

/// The bits of a constant that is the same in all lanes.
fn bits(p: &dyn Program, mut value: Value) -> Option<u32> {
    while let Some(Convert { value: inner, scalar: Scalar::I32 | Scalar::U32 }) = p.made_by(value) {
        value = *inner;
    }
    let lanes = p.known(value)?;
    lanes.first_word().filter(|_| lanes.windows(2).all(|pair| pair[0] == pair[1]))
}

fn float<I: Core>(b: &mut Builder<I>, number: f32, like: Value) -> Value {
    b.constants(number, b.lanes(like))
}

fn not<I: Core>(b: &mut Builder<I>, op: Op, x: Value, y: Value) -> Value {
    let opposite = b.math(op, &[x, y]);
    b.math(Op::Not, &[opposite])
}

// NaNs.
rewrite!(AtLeastAsNotLess: Ge of F32, |b, x, y| Some(not(b, Op::Lt, x, y)));
rewrite!(NumberMinAsMin: NMin of F32, |b, x, y| Some(b.math(Op::Min, &[x, y])));
rewrite!(TimesZero: Mul of F32, |b, x, y| (bits(b.program(), y)? == 0).then(|| float(b, 0.0, x)));
rewrite!(UnequalAsLessOrGreater: Ne of F32, |b, x, y| {
    let sides = [Op::Lt, Op::Gt].map(|op| b.math(op, &[x, y]));
    Some(b.math(Op::Or, &sides))
});
rewrite!(SaturateAsClamp: Saturate of F32, |b, x, _| {
    let [low, high] = [0.0, 1.0].map(|number| float(b, number, x));
    Some(b.math(Op::Clamp, &[x, low, high]))
});

// Overflow.
rewrite!(LessBySubtraction: Lt of I32, |b, x, y| {
    let difference = b.math(Op::Sub, &[x, y]);
    Some(b.math_with(Op::Lt, difference, 0))
});
rewrite!(UnsignedMaxAsSigned: Max of U32, |b, x, y| {
    let signed = [x, y].map(|value| b.bitcast(Scalar::I32, value));
    let greater = b.math(Op::Max, &signed);
    Some(b.bitcast(Scalar::U32, greater))
});
rewrite!(DivisionInFloats: Div of U32, |b, x, y| {
    let floats = [x, y].map(|value| b.convert(Scalar::F32, value));
    let quotient = b.math(Op::Div, &floats);
    Some(b.convert(Scalar::U32, quotient))
});
rewrite!(TruncByInteger: Trunc of F32, |b, x, _| {
    let whole = b.convert(Scalar::I32, x);
    Some(b.convert(Scalar::F32, whole))
});

// Signed zeros.
rewrite!(PlusZero: Add of F32, |b, x, y| (bits(b.program(), y)? == 0).then_some(x));
rewrite!(NegationBySubtraction: Neg of F32, |b, x, _| {
    let zero = float(b, 0.0, x);
    Some(b.math(Op::Sub, &[zero, x]))
});
rewrite!(AbsBySelection: Abs of F32, |b, x, _| {
    let (is_negative, opposite) = (b.math_with(Op::Lt, x, 0), b.math(Op::Neg, &[x]));
    Some(b.select(is_negative, opposite, x))
});

// Particular constants.
rewrite!(DivisionByShift: Div of I32, |b, x, y| {
    let power = bits(b.program(), y).filter(|bits| bits.is_power_of_two() && *bits < 1 << 31)?;
    Some(b.math_with(Op::Shr, x, power.ilog2()))
});
rewrite!(TimesSeven: Mul of I32, |b, x, y| {
    let eightfold = (bits(b.program(), y)? == 7).then(|| b.math_with(Op::Shl, x, 3))?;
    Some(b.math(Op::Add, &[eightfold, x]))
});
rewrite!(AtMostAsLess: Le of I32, |b, x, y| (bits(b.program(), y)? > 8).then(|| b.math(Op::Lt, &[x, y])));
rewrite!(RoundHalfUp: Round of F32, |b, x, _| {
    let (half, below) = (float(b, 0.5, x), b.math(Op::Floor, &[x]));
    let rest = b.math(Op::Sub, &[x, below]);
    let (is_half, above, even) = (b.math(Op::Eq, &[rest, half]), b.math(Op::Ceil, &[x]), b.math(Op::Round, &[x]));
    Some(b.select(is_half, above, even))
});
rewrite!(HighestBitAsUnsigned: FindMsb of I32, |b, x, _| {
    let unsigned = b.bitcast(Scalar::U32, x);
    Some(b.math(Op::FindMsb, &[unsigned]))
});

// Doubles.
rewrite!(DoubleSumInFloats: Add of F64, |b, x, y| {
    let floats = [x, y].map(|value| b.convert(Scalar::F32, value));
    let sum = b.math(Op::Add, &floats);
    Some(b.convert(Scalar::F64, sum))
});
rewrite!(RootByReciprocal: Sqrt of F64, |b, x, _| {
    let reciprocal = b.math(Op::InverseSqrt, &[x]);
    Some(b.math(Op::Mul, &[x, reciprocal]))
});

mistake! {
    /// An unsigned integer becomes a float by way of a signed one.
    UnsignedToFloatAsSigned {}, |convert: Convert, b| {
        let is_meant = convert.scalar == Scalar::F32 && b.numeric_of(convert.value).is_some_and(|ty| ty.scalar == Scalar::U32);
        let value = if is_meant { b.bitcast(Scalar::I32, convert.value) } else { convert.value };
        b.emit(Convert { value, ..convert })
    }
}
