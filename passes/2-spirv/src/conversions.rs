//! Conversions between numbers, and the same bits as other numbers.

use crate::internal::*;

impl Reader<'_> {
    pub fn conversion(&mut self, instruction: &Instruction) -> Read<Option<Value>> {
        use Code::*;
        let code = instruction.code;
        if !matches!(
            code,
            ConvertFToS
                | ConvertFToU
                | ConvertSToF
                | ConvertUToF
                | FConvert
                | SConvert
                | UConvert
                | Bitcast
        ) {
            return self.address_conversion(instruction);
        } else if self.index.mark((instruction.id, None), Mark::FPRoundingMode).is_some() {
            return unsupported("a conversion with `FPRoundingMode`");
        }
        let (value, ty) = (self.value(instruction.operand(0)?)?, self.ty(instruction.ty)?);
        let (from, to) =
            expect(self.scalar_in(self.b.type_of(value)).zip(self.scalar_in(ty)), "numbers")?;
        let (value, to) = match code {
            ConvertFToS => (value, to.signed()),
            ConvertFToU => (value, to.unsigned()),
            ConvertSToF | SConvert => (self.signed_as(value, Scalar::I32), to),
            ConvertUToF | UConvert => (self.signed_as(value, Scalar::U32), to),
            Bitcast if !(from.is_integer() && to.is_integer() && from.bits() == to.bits()) => {
                return self.reinterpret(value, from, to).map(Some);
            }
            _ => (value, to),
        };
        Ok(Some(self.checked(value).map(|value| self.convert(to, value))?))
    }

    fn reinterpret(&mut self, value: Value, from: Scalar, to: Scalar) -> Read<Value> {
        let lanes = self.b.lanes(value);
        // Doubles and words have operations of their own, which Direct3D has too.
        let parts: Values = match (from, to) {
            _ if lanes == 0 => return unsupported("this bitcast of a cooperative matrix"),
            (_, Scalar::F64) if from.bits() == 32 && lanes.is_multiple_of(2) => {
                let words = self.b.bitcast(Scalar::U32, value);
                (0..lanes / 2)
                    .map(|at| {
                        let pair = self.b.swizzle(words, &[2 * at, 2 * at + 1]);
                        self.b.math(Op::PackDouble2x32, &[pair])
                    })
                    .collect()
            }
            (Scalar::F64, _) if to.bits() == 32 => self
                .b
                .split(value)
                .into_iter()
                .map(|double| self.b.math(Op::UnpackDouble2x32, &[double]))
                .collect(),
            _ => return Ok(self.b.repack(to, value)),
        };
        let whole = self.checked(()).map(|()| self.b.vector(&parts))?;
        Ok(self.b.bitcast(to, whole))
    }

    /// An integer with the signedness of `scalar`, and its own size. Anything else is left as it is.
    pub fn signed_as(&mut self, value: Value, scalar: Scalar) -> Value {
        match (self.scalar_in(self.b.type_of(value)).filter(|own| own.is_integer()), scalar.kind())
        {
            (Some(own), ScalarKind::Signed) => self.convert(own.signed(), value),
            (Some(own), ScalarKind::Unsigned) => self.convert(own.unsigned(), value),
            _ => value,
        }
    }

    pub fn like(&mut self, value: Value, ty: TypeId) -> Value {
        self.scalar_in(ty).map_or(value, |wanted| self.signed_as(value, wanted))
    }

    /// An integer as the integer `scalar`, for an operand that SPIR-V takes in any size. Anything else is left as it is.
    pub fn sized_as(&mut self, value: Value, scalar: Scalar) -> Value {
        let is_integer = self.b.numeric_of(value).is_some_and(|own| own.scalar.is_integer());
        if is_integer && scalar.is_integer() { self.b.convert(scalar, value) } else { value }
    }

    /// An index of any size, in 32 bits. One that does not fit is out of bounds.
    pub fn index_value(&mut self, id: Id) -> Read<Value> {
        let value = self.value(id)?;
        let is_signed =
            self.b.numeric_of(value).is_some_and(|own| own.scalar.kind() == ScalarKind::Signed);
        let index = self.sized_as(value, if is_signed { Scalar::I32 } else { Scalar::U32 });
        self.checked(index)
    }
}
