//! The instructions on doubles, each of which is a pair of words with the low one first.

use crate::internal::*;
use Scalar::{Bool, F32, F64, I32, U32};

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Like(Op),
    Converts(Scalar, Scalar),
}

use Meaning::{Converts, Like};

macro_rules! instructions {
    ($($op:ident $name:literal $code:literal: $meaning:expr;)*) => {
        /// What a [`DoubleAlu`] computes.
        #[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum DoubleOp { $(#[doc = concat!("`", $name, "`")] $op,)* }

        const ROWS: &[(DoubleOp, &str, u32, Meaning)] = &[$((DoubleOp::$op, $name, $code, $meaning)),*];
    };
}

instructions! {
    Add "dadd" 191: Like(Op::Add);
    Sub "dadd" 191: Like(Op::Sub);
    Max "dmax" 192: Like(Op::NMax);
    Min "dmin" 193: Like(Op::NMin);
    Mul "dmul" 194: Like(Op::Mul);
    Eq "deq" 195: Like(Op::Eq);
    Ge "dge" 196: Like(Op::Ge);
    Lt "dlt" 197: Like(Op::Lt);
    Ne "dne" 198: Like(Op::Ne);
    Dtof "dtof" 201: Converts(F64, F32);
    Ftod "ftod" 202: Converts(F32, F64);
    Div "ddiv" 210: Like(Op::Div);
    Fma "dfma" 211: Like(Op::Fma);
    Dtoi "dtoi" 214: Converts(F64, I32);
    Dtou "dtou" 215: Converts(F64, U32);
    Itod "itod" 216: Converts(I32, F64);
    Utod "utod" 217: Converts(U32, F64);
}

impl DoubleOp {
    /// The instruction for an operation on doubles.
    pub fn like(op: Op) -> Option<Self> {
        ROWS.iter().find(|row| row.3 == Like(op)).map(|row| row.0)
    }

    /// The instruction for a conversion to or from a double.
    pub fn converting(from: Scalar, to: Scalar) -> Option<Self> {
        ROWS.iter().find(|row| row.3 == Converts(from, to)).map(|row| row.0)
    }

    /// Its name in assembly and its opcode. A difference is a sum whose second operand is negated.
    pub fn encoding(self) -> (&'static str, u32) {
        (ROWS[self as usize].1, ROWS[self as usize].2)
    }

    /// Whether it came with Direct3D 11.1, and is a feature of its own.
    pub fn is_extension(self) -> bool {
        self.encoding().1 >= Self::Div.encoding().1
    }

    /// How many operands it has, their scalar, and that of its result.
    fn signature(self) -> (usize, Scalar, Scalar) {
        match ROWS[self as usize].3 {
            Like(Op::Eq | Op::Ne | Op::Lt | Op::Ge) => (2, F64, Bool),
            Like(op) => (op.signature().operands.len(), F64, F64),
            Converts(from, to) => (1, from, to),
        }
    }
}

/// Arithmetic on one double, which shader model 5 has.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct DoubleAlu {
    /// The instruction.
    pub op: DoubleOp,
    /// Its operands.
    pub operands: Values,
}

fn in_words(scalar: Scalar) -> Numeric {
    if scalar == F64 { U32.times(2) } else { scalar.times(1) }
}

impl Operation for DoubleAlu {
    fn typing(&self, p: &dyn Program) -> Typing {
        let (count, from, to) = self.op.signature();
        let fits = |&operand: &Value| p.lanes(operand) == in_words(from).lanes;
        ensure(self.operands.len() == count, "it has the wrong number of operands")?;
        ensure(self.operands.iter().all(fits), "a double is two words, and any other number one")?;
        Ok(Typed::new(in_words(to)))
    }
    fn effects(&self) -> Effects {
        Effects::PURE
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let (_, from, to) = self.op.signature();
        let number = |&operand: &Value| match from {
            F64 => Op::PackDouble2x32.eval(U32.times(2), &[m.get(operand)])[0],
            _ => m.get(operand)[0],
        };
        let numbers: List<_> = self.operands.iter().map(number).collect();
        let result = Datum::of(match ROWS[self.op as usize].3 {
            Like(op) => Cells.primitive(op, F64, &numbers),
            Converts(..) => Cells.converted(from, to, numbers[0]),
        });
        Ok(if to == F64 { Op::UnpackDouble2x32.eval(F64.times(1), &[&result]) } else { result }
            .into())
    }
}
