//! A position in memory that has become a row of words, or of vectors of four words.

use super::Target;
use nanoshade_ir::prelude::*;

/// What a position is counted from.
#[derive(Clone, Copy)]
pub enum Start {
    /// A buffer, which is a row of `element`s.
    Buffer { variable: Var, descriptor: Option<Value>, kind: BufferKind, element: Numeric },
    /// A [`Pointee`].
    Address(Place),
}

/// The position is `16 * vectors + 4 * words + bytes + constant`, in bytes. Whole words are kept apart so that
/// a buffer can have more than 4 GB, and whole vectors so that their lanes stay constant.
#[derive(Clone, Copy)]
pub struct Position {
    pub start: Start,
    vectors: Option<Value>,
    words: Option<Value>,
    bytes: Option<Value>,
    constant: u32,
    /// The bytes between the lanes of a vector in a matrix, where they may not be in a row.
    pub lane_step: Option<u32>,
}

fn add<To: Target>(b: &mut Builder<To>, sum: Option<Value>, term: Value) -> Value {
    sum.map_or(term, |sum| b.offset_by(sum, term))
}

fn add_constant<To: Target>(b: &mut Builder<To>, sum: Option<Value>, constant: u32) -> Value {
    let constant = b.constant(constant);
    add(b, sum, constant)
}

/// A count of things of `from` bytes, as a count of things of `to` bytes.
fn rescale<To: Target>(b: &mut Builder<To>, count: Value, from: u32, to: u32) -> Value {
    match from.cmp(&to) {
        std::cmp::Ordering::Equal => count,
        std::cmp::Ordering::Greater => b.math_with(Op::Mul, count, from / to),
        std::cmp::Ordering::Less => b.math_with(Op::Shr, count, (to / from).ilog2()),
    }
}

impl Position {
    pub fn at(start: Start) -> Self {
        Self { start, vectors: None, words: None, bytes: None, constant: 0, lane_step: None }
    }

    fn is_in_vectors(self) -> bool {
        matches!(self.start, Start::Buffer { element, .. } if element.lanes == 4)
    }

    /// Whether it may be written, so that a small number must be touched without its neighbours.
    pub fn is_storage(self) -> bool {
        matches!(self.start, Start::Address(_) | Start::Buffer { kind: BufferKind::Storage(_), .. })
    }

    #[must_use]
    pub fn plus(self, bytes: u32) -> Self {
        Self { constant: self.constant.wrapping_add(bytes), ..self }
    }

    /// `index` times `step` bytes further on.
    #[must_use]
    pub fn indexed<To: Target>(mut self, b: &mut Builder<To>, index: Value, step: u32) -> Self {
        if let Some(bytes) = b.literal(index).and_then(|index| index.bits().checked_mul(step)) {
            return self.plus(bytes);
        }
        let (sum, unit) = match step {
            _ if self.is_in_vectors() && step.is_multiple_of(16) => (&mut self.vectors, 16),
            _ if step.is_multiple_of(4) => (&mut self.words, 4),
            _ => (&mut self.bytes, 1),
        };
        let index = b.convert(Scalar::U32, index);
        let term = rescale(b, index, step, unit);
        *sum = Some(add(b, *sum, term));
        self
    }

    /// The position of one lane of the vector that starts here.
    #[must_use]
    pub fn lane<To: Target>(self, b: &mut Builder<To>, lane: Value, scalar: Scalar) -> Self {
        Self { lane_step: None, ..self.indexed(b, lane, self.step(scalar)) }
    }

    fn nth(self, lane: u32, scalar: Scalar) -> Self {
        Self { lane_step: None, ..self.plus(lane * self.step(scalar)) }
    }

    fn step(self, scalar: Scalar) -> u32 {
        self.lane_step.unwrap_or(scalar.bytes())
    }

    /// The one number here, in memory that is no row of vectors.
    pub fn place<To: Target>(self, b: &mut Builder<To>, scalar: Scalar) -> Place {
        let (size, unit) = (scalar.bytes(), scalar.bytes().min(4));
        let words = self.words.map(|words| rescale(b, words, 4, unit));
        let bytes = self.bytes.map(|bytes| rescale(b, bytes, 1, unit));
        let sum = bytes.map(|bytes| add(b, words, bytes)).or(words);
        let units = add_constant(b, sum, self.constant / unit);
        let offset = rescale(b, units, unit, size);
        match self.start {
            Start::Buffer { element, .. } if element.scalar == scalar => self.element(b, offset),
            _ => {
                let base = self.whole(b);
                b.emit(ScalarAt { scalar, base, offset })
            }
        }
    }

    pub fn load<To: Target>(self, b: &mut Builder<To>, ty: Numeric) -> Value {
        if ty.scalar.bits() == 32 {
            let words = self.load_words(b, ty.lanes);
            return b.bitcast(ty.scalar, words);
        }
        let lane = |lane| self.nth(lane, ty.scalar).load_sized(b, ty.scalar);
        let lanes: Values = (0..ty.lanes.into()).map(lane).collect();
        b.vector(&lanes)
    }

    /// Loads one number that is smaller or larger than a word.
    fn load_sized<To: Target>(self, b: &mut Builder<To>, scalar: Scalar) -> Value {
        if scalar.bits() == 64 {
            let words = self.load_words(b, 2);
            return match scalar {
                Scalar::F64 => b.math(Op::PackDouble2x32, &[words]),
                _ => b.repack(scalar, words),
            };
        }
        if self.is_storage() {
            let place = self.place(b, scalar);
            return b.load(place);
        }
        let byte = add_constant(b, self.bytes, self.constant);
        let (whole, rest) = (b.math_with(Op::Shr, byte, 2), b.math_with(Op::And, byte, 3));
        let word = Self { bytes: None, constant: 0, ..self }.indexed(b, whole, 4).load_words(b, 1);
        let shift = b.math_with(Op::Mul, rest, 8);
        let shifted = b.math(Op::Shr, &[word, shift]);
        let bits = b.convert(scalar.unsigned(), shifted);
        b.bitcast(scalar, bits)
    }

    fn load_words<To: Target>(self, b: &mut Builder<To>, lanes: u8) -> Value {
        let (constant, step) = (self.constant / 4, self.step(Scalar::U32) / 4);
        let (first, span) = (constant % 4, u32::from(lanes - 1) * step);
        if self.is_in_vectors() && self.words.is_none() && first + span < 4 {
            let offset = add_constant(b, self.vectors, constant / 4);
            let place = self.element(b, offset);
            let vector = b.load(place);
            b.swizzle(
                vector,
                &(0..lanes).map(|lane| first as u8 + lane * step as u8).collect::<List<_>>(),
            )
        } else if self.is_in_vectors() && lanes == 1 {
            let word = add_constant(b, self.words, constant);
            let (vector, lane) = (b.math_with(Op::Shr, word, 2), b.math_with(Op::And, word, 3));
            let offset = add(b, self.vectors, vector);
            let place = self.element(b, offset);
            let vector = b.load(place);
            b.emit(ExtractLane { vector, lane })
        } else if lanes == 1 {
            let place = self.place(b, Scalar::U32);
            b.load(place)
        } else {
            let word = |lane| self.nth(lane, Scalar::U32).load_words(b, 1);
            let lanes: Values = (0..lanes.into()).map(word).collect();
            b.vector(&lanes)
        }
    }

    pub fn store<To: Target>(self, b: &mut Builder<To>, value: Value) {
        let Some(Numeric { scalar, .. }) = b.numeric_of(value) else {
            return b.fail_internally("expected numbers");
        };
        let value = if scalar.bits() == 32 { b.bitcast(Scalar::U32, value) } else { value };
        for (lane, number) in (0..).zip(b.split(value)) {
            let position = self.nth(lane, scalar);
            if scalar.bits() == 64 {
                let words = match scalar {
                    Scalar::F64 => b.math(Op::UnpackDouble2x32, &[number]),
                    _ => b.repack(Scalar::U32, number),
                };
                position.store(b, words);
            } else {
                let place =
                    position.place(b, if scalar.bits() == 32 { Scalar::U32 } else { scalar });
                b.store(place, number);
            }
        }
    }

    /// How many elements of `step` bytes fit between here and the buffer's end.
    pub fn remaining<To: Target>(self, b: &mut Builder<To>, step: u32) -> Value {
        let Start::Buffer { element, .. } = self.start else { return b.expected("a buffer") };
        let (place, unit) = (self.whole(b), element.scalar.bytes());
        let all = b.emit(ArrayLength { place });
        let rest = b.math_with(Op::Sub, all, self.constant / unit);
        b.math_with(Op::Div, rest, step / unit)
    }

    fn whole<To: Target>(self, b: &mut Builder<To>) -> Place {
        match self.start {
            Start::Buffer { variable, descriptor: None, .. } => variable.into(),
            Start::Buffer { variable, descriptor: Some(index), .. } => {
                b.emit(Slot { variable, indices: Values::from_slice(&[index]) })
            }
            Start::Address(place) => place,
        }
    }

    fn element<To: Target>(self, b: &mut Builder<To>, offset: Value) -> Place {
        match self.start {
            Start::Buffer { variable, descriptor, .. } => {
                b.emit(Offset { variable, offset, descriptor })
            }
            Start::Address(_) => b.expected("a buffer"),
        }
    }
}
