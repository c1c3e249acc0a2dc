//! The arithmetic of shader models 4 and 5: each instruction's opcode and meaning, in one row.
//!
//! Registers have no types, so an instruction takes its operands' bits as it likes. A `bool` is all
//! ones or all zeros to an instruction, though the interpreter holds it as one or zero.

use crate::internal::*;
use Scalar::{F32, I32, U32};

/// A constant as an instruction sees it.
pub fn machine_word(literal: nanoshade_ir::Literal) -> u32 {
    if literal == true.into() { u32::MAX } else { literal.bits() }
}

/// An operand, with what its instruction does to it first, at no cost.
#[derive(Field, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Modified {
    /// The operand.
    pub value: Value,
    /// Whether a float loses its sign.
    pub absolute: bool,
    /// Whether it is then negated.
    pub negate: bool,
}

impl From<Value> for Modified {
    fn from(value: Value) -> Self {
        Self { value, absolute: false, negate: false }
    }
}

impl std::ops::Neg for Modified {
    type Output = Self;
    fn neg(self) -> Self {
        Self { negate: !self.negate, ..self }
    }
}

impl Modified {
    /// Its words, for an instruction that takes `scalar`s.
    pub fn eval(self, m: &Machine, scalar: Scalar) -> Datum {
        let is_bool = m.program.numeric_of(self.value).is_some_and(|ty| ty.scalar == Scalar::Bool);
        let modify = |cell: Cell| {
            let apply = |is_applied, op, scalar, cell| {
                if is_applied { Cells.primitive(op, scalar, &[cell]) } else { cell }
            };
            let cell = apply(self.absolute, Op::Abs, F32, apply(is_bool, Op::Neg, I32, cell));
            apply(self.negate, Op::Neg, if scalar == F32 { F32 } else { I32 }, cell)
        };
        m.get(self.value).cells().map(modify).collect()
    }
}

/// Which of an instruction's destinations gets the result. Any other is `null`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slots {
    /// It has one.
    Only,
    /// The first of two.
    First,
    /// The second of two.
    Second,
}

#[derive(Clone, Copy)]
enum Meaning {
    /// As an operation on this scalar.
    Like(Op, Scalar),
    Converts(Scalar, Scalar),
    /// A function of this many operands, lane by lane.
    Lanes(usize, Scalar, fn(&[Cell]) -> Cell),
}

use Meaning::{Converts, Lanes, Like};

impl Meaning {
    fn operands(self) -> (usize, Scalar) {
        match self {
            Like(op, scalar) => (op.signature().operands.len(), scalar),
            Converts(from, _) => (1, from),
            Lanes(count, scalar, _) => (count, scalar),
        }
    }

    fn typing(self, p: &dyn Program, ty: TypeId, operands: &[Modified]) -> Typing {
        let ((count, scalar), result) = (self.operands(), numeric(p, ty)?);
        ensure(operands.len() == count, "it has the wrong number of operands")?;
        let lanes = numeric(p, p.type_of(operands[0].value))?.lanes;
        for operand in operands {
            ensure(numeric(p, p.type_of(operand.value))?.lanes == lanes, "the lanes differ")?;
            ensure(!operand.absolute || scalar == F32, "only a float has that modifier")?;
        }
        let is_dot = matches!(self, Like(Op::Dot, _));
        ensure(result.lanes == if is_dot { 1 } else { lanes }, "the result's lanes differ")?;
        ensure(!is_dot || lanes > 1, "expected vectors").map(|()| ty.into())
    }

    fn eval(self, m: &Machine, ty: TypeId, operands: &[Modified], saturate: bool) -> Eval {
        let (_, scalar) = self.operands();
        let data: List<_> = operands.iter().map(|operand| operand.eval(m, scalar)).collect();
        let lanes = data[0].len();
        let lane = |lane: usize| data.iter().map(|datum| datum[lane]).collect::<List<_>>();
        let mut result = match self {
            Like(op, _) => op.eval(scalar.times(lanes as u8), &data.iter().collect::<List<_>>()),
            Converts(from, to) => {
                // The machine gives the nearest integer for a float past the range, and zero for a NaN.
                let convert = |cell: Cell| match (cell, from, to) {
                    (Cell::Known(bits), F32, I32) => {
                        (f32::from_bits(bits as u32) as i32 as u32).into()
                    }
                    (Cell::Known(bits), F32, U32) => (f32::from_bits(bits as u32) as u32).into(),
                    _ => Cells.converted(from, to, cell),
                };
                data[0].cells().map(convert).collect()
            }
            Lanes(.., compute) => (0..lanes).map(|at| compute(&lane(at))).collect(),
        };
        if saturate {
            result = Op::Saturate.eval(F32.times(result.len() as u8), &[&result]);
        }
        if m.program.numeric(ty).is_some_and(|ty| ty.scalar == Scalar::Bool) {
            result = result.cells().map(|word| storage::as_held(Scalar::Bool, word)).collect();
        }
        Ok(result.into())
    }
}

fn words(op: Op, left: Cell, right: Cell) -> Cell {
    Cells.primitive(op, U32, &[left, right])
}

fn low_bits(count: Cell) -> Cell {
    words(Op::Sub, words(Op::Shl, 1.into(), count), 1.into())
}

/// Declares a form for the instructions `$ops`, whose method `$meaning` gives their typing and their results.
macro_rules! arithmetic_form {
    ($(#[$doc:meta])* $form:ident, $ops:ident, $meaning:ident) => {
        $(#[$doc])*
        #[derive(Form, Clone, PartialEq, Eq, Hash)]
        #[form(Value)]
        pub struct $form {
            /// The instruction.
            pub op: $ops,
            /// What its result is taken as.
            pub ty: TypeId,
            /// Its operands.
            pub operands: List<Modified>,
            /// Whether a float result is clamped to 0..1.
            pub saturate: bool,
        }

        impl Operation for $form {
            fn typing(&self, p: &dyn Program) -> Typing {
                self.op.$meaning().typing(p, self.ty, &self.operands)
            }
            fn effects(&self) -> Effects {
                Effects::PURE
            }
            fn eval(&self, m: &mut Machine) -> Eval {
                self.op.$meaning().eval(m, self.ty, &self.operands, self.saturate)
            }
        }
    };
}
pub(crate) use arithmetic_form;

macro_rules! instructions {
    ($(#[$doc:meta])* $form:ident, $ops:ident { $($op:ident $name:literal $code:literal $($slots:ident)?: $meaning:expr;)* }) => {
        #[doc = concat!("What an [`", stringify!($form), "`] computes.")]
        #[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $ops { $(#[doc = concat!("`", $name, "`")] $op,)* }

        impl $ops {
            /// Its name in assembly, its opcode and its destination. A dot product is that of two lanes.
            pub fn encoding(self) -> (&'static str, u32, Slots) {
                match self { $(Self::$op => ($name, $code, [$(Slots::$slots,)? Slots::Only][0]),)* }
            }

            /// What it takes its operands as.
            pub fn scalar(self) -> Scalar {
                self.meaning().operands().1
            }

            fn meaning(self) -> Meaning {
                match self { $(Self::$op => $meaning,)* }
            }
        }

        arithmetic_form!($(#[$doc])* $form, $ops, meaning);
    };
}

instructions! {
    /// Arithmetic that shader model 4 has.
    Alu, AluOp {
        Mov "mov" 54: Lanes(1, F32, |x| x[0]);
        Movc "movc" 55: Lanes(3, F32, |x| Cells.choose([storage::as_held(Scalar::Bool, x[0]), x[1], x[2]]));
        Add "add" 0: Like(Op::Add, F32);
        Mul "mul" 56: Like(Op::Mul, F32);
        Mad "mad" 50: Like(Op::Fma, F32);
        Div "div" 14: Like(Op::Div, F32);
        Dot "dp" 15: Like(Op::Dot, F32);
        Min "min" 51: Like(Op::NMin, F32);
        Max "max" 52: Like(Op::NMax, F32);
        Eq "eq" 24: Like(Op::Eq, F32);
        Ne "ne" 57: Like(Op::Ne, F32);
        Lt "lt" 49: Like(Op::Lt, F32);
        Ge "ge" 29: Like(Op::Ge, F32);
        Frc "frc" 26: Like(Op::Fract, F32);
        RoundNe "round_ne" 64: Like(Op::Round, F32);
        RoundNi "round_ni" 65: Like(Op::Floor, F32);
        RoundPi "round_pi" 66: Like(Op::Ceil, F32);
        RoundZ "round_z" 67: Like(Op::Trunc, F32);
        Sqrt "sqrt" 75: Like(Op::Sqrt, F32);
        Rsq "rsq" 68: Like(Op::InverseSqrt, F32);
        Exp "exp" 25: Like(Op::Exp2, F32);
        Log "log" 47: Like(Op::Log2, F32);
        Sin "sincos" 77 First: Like(Op::Sin, F32);
        Cos "sincos" 77 Second: Like(Op::Cos, F32);
        Ftoi "ftoi" 27: Converts(F32, I32);
        Ftou "ftou" 28: Converts(F32, U32);
        Itof "itof" 43: Converts(I32, F32);
        Utof "utof" 86: Converts(U32, F32);
        Iadd "iadd" 30: Like(Op::Add, I32);
        Ineg "ineg" 40: Like(Op::Neg, I32);
        Imul "imul" 38 Second: Like(Op::Mul, I32);
        Imad "imad" 35: Lanes(3, I32, |x| words(Op::Add, words(Op::Mul, x[0], x[1]), x[2]));
        ImulHigh "imul" 38 First: Like(Op::MulHigh, I32);
        UmulHigh "umul" 81 First: Like(Op::MulHigh, U32);
        Udiv "udiv" 78 First: Like(Op::Div, U32);
        Urem "udiv" 78 Second: Like(Op::Rem, U32);
        Imin "imin" 37: Like(Op::Min, I32);
        Imax "imax" 36: Like(Op::Max, I32);
        Umin "umin" 84: Like(Op::Min, U32);
        Umax "umax" 83: Like(Op::Max, U32);
        Ieq "ieq" 32: Like(Op::Eq, I32);
        Ine "ine" 39: Like(Op::Ne, I32);
        Ilt "ilt" 34: Like(Op::Lt, I32);
        Ige "ige" 33: Like(Op::Ge, I32);
        Ult "ult" 79: Like(Op::Lt, U32);
        Uge "uge" 80: Like(Op::Ge, U32);
        Not "not" 59: Like(Op::Not, U32);
        And "and" 1: Like(Op::And, U32);
        Or "or" 60: Like(Op::Or, U32);
        Xor "xor" 87: Like(Op::Xor, U32);
        Ishl "ishl" 41: Like(Op::Shl, I32);
        Ishr "ishr" 42: Like(Op::Shr, I32);
        Ushr "ushr" 85: Like(Op::Shr, U32);
    }
}

instructions! {
    /// Arithmetic that shader model 5 adds.
    Alu5, AluOp5 {
        Countbits "countbits" 134: Like(Op::BitCount, U32);
        Bfrev "bfrev" 141: Like(Op::BitReverse, U32);
        FirstbitLo "firstbit_lo" 136: Like(Op::FindLsb, U32);
        FirstbitHi "firstbit_hi" 135: Lanes(1, U32, |x| x[0].word().map(|word| if word == 0 { !0 } else { word.leading_zeros() }).into());
        Ubfe "ubfe" 138: Lanes(3, U32, |x| words(Op::And, words(Op::Shr, x[2], x[1]), low_bits(x[0])));
        Bfi "bfi" 140: Lanes(4, U32, |x| {
            let changed = words(Op::Xor, words(Op::Shl, x[2], x[1]), x[3]);
            words(Op::Xor, words(Op::And, changed, words(Op::Shl, low_bits(x[0]), x[1])), x[3])
        });
        Msad "msad" 213: Lanes(3, U32, |x| nanoshade_ir::MaskedDifferences::lane([x[0], x[1], x[2]]));
        ToHalf "f32tof16" 130: Lanes(1, F32, |x| x[0].word().map(|word| half::f16::from_f32(f32::from_bits(word)).to_bits()).into());
        FromHalf "f16tof32" 131: Lanes(1, U32, |x| x[0].word().map(|word| half::f16::from_bits(word as u16).to_f32().to_bits()).into());
    }
}
