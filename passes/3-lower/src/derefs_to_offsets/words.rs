//! A position in a buffer that has become an array of words, or of vectors of four words.

use super::Target;
use nanoshade_ir::prelude::*;

/// The position is `4 * vectors + words + constant`, in words.
#[derive(Clone, Copy)]
pub struct Position {
    variable: Var,
    pub descriptor: Option<Value>,
    /// A uniform buffer is an array of vectors. Keeping whole vectors apart leaves lanes constant.
    in_vectors: bool,
    vectors: Option<Value>,
    words: Option<Value>,
    constant: u32,
    /// The words between the lanes of a vector in a matrix, where they may not be in a row.
    pub lane_step: Option<u32>,
}

fn add<To: Target>(b: &mut Builder<To>, sum: Option<Value>, term: Value) -> Value {
    sum.map_or(term, |sum| b.offset_by(sum, term))
}

fn add_constant<To: Target>(b: &mut Builder<To>, sum: Option<Value>, constant: u32) -> Value {
    let constant = b.constant(constant);
    add(b, sum, constant)
}

impl Position {
    pub fn start_of(variable: Var, in_vectors: bool) -> Self {
        Self {
            variable,
            descriptor: None,
            in_vectors,
            vectors: None,
            words: None,
            constant: 0,
            lane_step: None,
        }
    }

    #[must_use]
    pub fn plus(self, words: u32) -> Self {
        Self { constant: self.constant.wrapping_add(words), ..self }
    }

    /// `index` times `step` words further on.
    #[must_use]
    pub fn indexed<To: Target>(mut self, b: &mut Builder<To>, index: Value, step: u32) -> Self {
        if let Some(index) = b.literal(index) {
            return self.plus(index.bits().wrapping_mul(step));
        }
        let (sum, step) = if self.in_vectors && step.is_multiple_of(4) {
            (&mut self.vectors, step / 4)
        } else {
            (&mut self.words, step)
        };
        let index = b.convert(Scalar::U32, index);
        let term = if step == 1 { index } else { b.math_with(Op::Mul, index, step) };
        *sum = Some(add(b, *sum, term));
        self
    }

    /// The position of one lane of the vector that starts here.
    #[must_use]
    pub fn lane<To: Target>(self, b: &mut Builder<To>, lane: Value, scalar: Scalar) -> Self {
        self.indexed(b, lane, self.step(scalar))
    }

    fn step(self, scalar: Scalar) -> u32 {
        self.lane_step.unwrap_or(scalar.words())
    }

    /// The position of the two words of one lane of a vector of doubles.
    fn double(self, lane: u32) -> Self {
        Self { lane_step: None, ..self.plus(lane * self.step(Scalar::F64)) }
    }

    /// The word here, in a buffer of words.
    pub fn place<To: Target>(self, b: &mut Builder<To>) -> Place {
        let offset = add_constant(b, self.words, self.constant);
        self.element(b, offset)
    }

    pub fn load<To: Target>(self, b: &mut Builder<To>, ty: Numeric) -> Value {
        if ty.scalar == Scalar::F64 {
            let double = |lane| {
                let words = self.double(lane).load(b, Scalar::U32.times(2));
                b.math(Op::PackDouble2x32, &[words])
            };
            let lanes: Values = (0..ty.lanes.into()).map(double).collect();
            return b.vector(&lanes);
        }
        let step = self.step(ty.scalar);
        let (first, span) = (self.constant % 4, u32::from(ty.lanes - 1) * step);
        let words = if self.in_vectors && self.words.is_none() && first + span < 4 {
            let offset = add_constant(b, self.vectors, self.constant / 4);
            let place = self.element(b, offset);
            let vector = b.load(place);
            b.swizzle(
                vector,
                &(0..ty.lanes).map(|lane| first as u8 + lane * step as u8).collect::<List<_>>(),
            )
        } else if self.in_vectors && ty.lanes == 1 {
            let word = add_constant(b, self.words, self.constant);
            let (vector, lane) = (b.math_with(Op::Shr, word, 2), b.math_with(Op::And, word, 3));
            let offset = add(b, self.vectors, vector);
            let place = self.element(b, offset);
            let vector = b.load(place);
            b.emit(ExtractLane { vector, lane })
        } else if ty.lanes == 1 {
            let place = self.place(b);
            b.load(place)
        } else {
            let word = |lane| self.plus(lane * step).load(b, Scalar::U32.times(1));
            let lanes: Values = (0..ty.lanes.into()).map(word).collect();
            b.vector(&lanes)
        };
        b.bitcast(ty.scalar, words)
    }

    pub fn store<To: Target>(self, b: &mut Builder<To>, value: Value) {
        if b.numeric_of(value).is_some_and(|ty| ty.scalar == Scalar::F64) {
            for (lane, double) in (0..).zip(b.split(value)) {
                let words = b.math(Op::UnpackDouble2x32, &[double]);
                self.double(lane).store(b, words);
            }
            return;
        }
        let words = b.bitcast(Scalar::U32, value);
        for (lane, word) in (0..).zip(b.split(words)) {
            let place = self.plus(lane * self.step(Scalar::U32)).place(b);
            b.store(place, word);
        }
    }

    /// How many elements of `step` words fit between here and the buffer's end.
    pub fn remaining<To: Target>(self, b: &mut Builder<To>, step: u32) -> Value {
        let Self { variable, descriptor, .. } = self;
        let place = descriptor.map_or(variable.into(), |index| {
            b.emit(Slot { variable, indices: Values::from_slice(&[index]) })
        });
        let words = b.emit(ArrayLength { place });
        let words = b.math_with(Op::Sub, words, self.constant);
        b.math_with(Op::Div, words, step)
    }

    fn element<To: Target>(self, b: &mut Builder<To>, offset: Value) -> Place {
        b.emit(Offset { variable: self.variable, offset, descriptor: self.descriptor })
    }
}
