//! Arithmetic and linear algebra. In SPIR-V the opcode says whether integers are signed, and in
//! the IR their type does.

use crate::internal::*;
use opcodes::Opcode;
use std::sync::LazyLock;

/// The emitter's table backwards: what each opcode is, and the scalars that it is written for.
static OPERATIONS: LazyLock<FxHashMap<Opcode, Vec<(Op, Scalar)>>> = LazyLock::new(|| {
    let mut table = FxHashMap::<_, Vec<_>>::default();
    for &op in Op::ALL {
        for &scalar in op.signature().scalars {
            table.entry(opcodes::math(op, scalar)).or_default().push((op, scalar));
        }
    }
    table
});

/// Each comparison that holds for a NaN, and the one that it is the opposite of.
const UNORDERED: [(Code, Op); 4] = [
    (Code::FUnordLessThan, Op::Ge),
    (Code::FUnordLessThanEqual, Op::Gt),
    (Code::FUnordGreaterThan, Op::Le),
    (Code::FUnordGreaterThanEqual, Op::Lt),
];

impl Reader<'_> {
    fn math(&mut self, opcode: Opcode, ids: &[Id]) -> Read<Option<Value>> {
        let Some(rows) = OPERATIONS.get(&opcode) else { return Ok(None) };
        let operands = self.values(ids)?;
        let ty = self.b.type_of(*expect(operands.first(), "operands")?);
        let first = expect(self.scalar_in(ty), "numbers")?;
        let is_alike = |scalar: Scalar| {
            scalar.is_integer() && first.is_integer() && scalar.bits() == first.bits()
        };
        let row =
            rows.iter().find(|row| row.1 == first).or(rows.iter().find(|row| is_alike(row.1)));
        let Some(&(op, scalar)) = row else {
            return unsupported(format_args!("`{:?}` on {first:?}", rows[0].0));
        };
        let mut typed = Values::new();
        for (&value, &wanted) in operands.iter().zip(op.signature().operands) {
            let scalar = wanted.given(scalar.times(1)).scalar;
            typed.push(match wanted {
                Operand::Just(Scalar::I32, _) => self.sized_as(value, scalar),
                Operand::Like(_) => {
                    let exponent = self.signed_as(value, scalar);
                    if self.scalar_in(self.b.type_of(exponent)) == Some(Scalar::I64) {
                        return unsupported("an exponent of 64 bits");
                    }
                    self.sized_as(exponent, scalar)
                }
                _ => self.signed_as(value, scalar),
            });
        }
        Ok(Some(match self.is_cooperative(ty) {
            true => self.b.emit(CooperativeMath { op, operands: typed }),
            false => self.b.math(op, &typed),
        }))
    }

    /// The dot product of integers, whose factors are signed or not.
    fn integer_dot(
        &mut self,
        instruction: &Instruction,
        signs: [bool; 2],
        saturates: bool,
    ) -> Read<Value> {
        let wanted = self.numeric(instruction.ty)?.scalar;
        if saturates && wanted.bits() < 32 {
            return unsupported("a dot product that saturates at under 32 bits");
        }
        let sized = |of: Scalar, is_signed| if is_signed { of.signed() } else { of.unsigned() };
        let [left, right] = [0, 1].map(|at| {
            let mut factor = self.value(instruction.operand(at)?)?;
            factor = self.signed_as(factor, sized(wanted, signs[at]));
            // The IR's sum has 64 bits only if its factors do.
            if wanted.bits() == 64 {
                if self.b.lanes(factor) == 1 {
                    factor = self.b.repack(sized(Scalar::U8, signs[at]), factor);
                }
                factor = self.b.convert(sized(wanted, signs[at]), factor);
            }
            self.checked(factor)
        });
        let addend = saturates.then(|| self.value(instruction.operand(2)?)).transpose()?;
        let addend = addend.map(|addend| self.signed_as(addend, sized(wanted, signs[0])));
        let sum = self.b.emit(IntegerDot { left: left?, right: right?, addend });
        self.checked(sum).map(|sum| self.sized_as(sum, wanted))
    }

    /// The operands of an instruction that has `N`, with any integers as `scalar`.
    fn operands<const N: usize>(&mut self, ids: &[Id], scalar: Scalar) -> Read<[Value; N]> {
        let values: [Value; N] =
            expect(self.values(ids)?[..].try_into().ok(), "another number of operands")?;
        Ok(values.map(|value| self.signed_as(value, scalar)))
    }

    /// A struct of two results, each with the integer type of its field.
    pub fn pair(&mut self, instruction: &Instruction, halves: [Value; 2]) -> Read<Value> {
        let ty = self.ty(instruction.ty)?;
        let fields = halves
            .into_iter()
            .zip(self.b.fields(ty).unwrap_or_default())
            .map(|(half, field)| {
                self.b.numeric(field).map_or(half, |of| self.sized_as(half, of.scalar))
            })
            .collect();
        Ok(self.b.emit(MakeStruct { ty, fields }))
    }

    pub fn arithmetic(&mut self, instruction: &Instruction) -> Read<Option<Value>> {
        use Scalar::{I32, U32};
        let (code, ids) = (instruction.code, &instruction.operands[..]);
        Ok(Some(match code {
            Code::SDot | Code::SDotAccSat => {
                self.integer_dot(instruction, [true, true], code != Code::SDot)?
            }
            Code::UDot | Code::UDotAccSat => {
                self.integer_dot(instruction, [false, false], code != Code::UDot)?
            }
            Code::SUDot | Code::SUDotAccSat => {
                self.integer_dot(instruction, [true, false], code != Code::SUDot)?
            }
            Code::MatrixTimesScalar
                if self.index.get(instruction.ty)?.code == Code::TypeCooperativeMatrixKHR =>
            {
                let operands = self.values(ids)?;
                self.b.emit(CooperativeMath { op: Op::Mul, operands })
            }
            Code::BitCount => {
                let (count, scalar) =
                    (self.math(Opcode::Core(code), ids)?, self.numeric(instruction.ty)?.scalar);
                return self
                    .checked(count)
                    .map(|count| count.map(|count| self.sized_as(count, scalar)));
            }
            Code::VectorTimesScalar => {
                let [vector, scalar] = self.operands(ids, I32)?;
                let lanes = expect(
                    Some(self.b.lanes(vector))
                        .filter(|&lanes| lanes > 1 && self.b.lanes(scalar) == 1),
                    "a vector and a scalar",
                )?;
                let scalar = self.b.splat(scalar, lanes);
                self.b.math(Op::Mul, &[vector, scalar])
            }
            Code::MatrixTimesScalar
            | Code::MatrixTimesVector
            | Code::VectorTimesMatrix
            | Code::MatrixTimesMatrix => {
                self.operands(ids, I32).map(|[left, right]| self.b.emit(Product { left, right }))?
            }
            Code::OuterProduct => self
                .operands(ids, I32)
                .map(|[column, row]| self.b.emit(OuterProduct { column, row }))?,
            Code::Transpose => {
                self.operands(ids, I32).map(|[matrix]| self.b.emit(Transpose { matrix }))?
            }
            // Vulkan leaves both undefined for a negative operand, and they agree on the others.
            Code::SRem | Code::SMod => {
                self.operands::<2>(ids, I32).map(|operands| self.b.math(Op::Rem, &operands))?
            }
            _ if let Some(&(_, opposite)) = UNORDERED.iter().find(|row| row.0 == code) => {
                let opposite = self
                    .operands::<2>(ids, I32)
                    .map(|operands| self.b.math(opposite, &operands))?;
                self.b.math(Op::Not, &[opposite])
            }
            Code::FOrdNotEqual | Code::FUnordEqual => {
                let operands = self.operands::<2>(ids, I32)?;
                let sides = [Op::Lt, Op::Gt].map(|op| self.b.math(op, &operands));
                let differs = self.b.math(Op::Or, &sides);
                if code == Code::FOrdNotEqual { differs } else { self.b.math(Op::Not, &[differs]) }
            }
            Code::IAddCarry | Code::ISubBorrow => {
                let [left, right] = self.operands(ids, U32)?;
                let result = self
                    .b
                    .math(if code == Code::IAddCarry { Op::Add } else { Op::Sub }, &[left, right]);
                let wraps = self.b.math(
                    Op::Lt,
                    &if code == Code::IAddCarry { [result, left] } else { [left, right] },
                );
                let carry = self.b.convert(U32, wraps);
                self.pair(instruction, [result, carry])?
            }
            Code::UMulExtended | Code::SMulExtended => {
                let operands =
                    self.operands::<2>(ids, if code == Code::UMulExtended { U32 } else { I32 })?;
                let halves = [Op::Mul, Op::MulHigh].map(|op| self.b.math(op, &operands));
                self.pair(instruction, halves)?
            }
            _ => return self.math(Opcode::Core(code), ids),
        }))
    }

    pub fn extended(&mut self, instruction: &Instruction) -> Read<Option<Value>> {
        let (set, ids) =
            (self.index.get(instruction.operand(0)?)?.string(0).0, instruction.from(2));
        if set == "NonSemantic.DebugPrintf" {
            return self.print(instruction).map(|()| None);
        } else if set.starts_with("NonSemantic.") {
            return Ok(None);
        } else if set != "GLSL.std.450" {
            return self.in_foreign_set(instruction, &set);
        }
        let code = expect(Glsl::from_u32(instruction.operand(1)?), "an extended instruction")?;
        let first = |this: &mut Self| this.value(instruction.operand(2)?);
        Ok(Some(match code {
            Glsl::Determinant => first(self).map(|matrix| self.b.emit(Determinant { matrix }))?,
            Glsl::MatrixInverse => first(self).map(|matrix| self.b.emit(Inverse { matrix }))?,
            Glsl::Round => return self.math(Opcode::Extended(Glsl::RoundEven), ids),
            Glsl::Modf | Glsl::ModfStruct | Glsl::Frexp | Glsl::FrexpStruct => {
                let value = first(self)?;
                let halves = if matches!(code, Glsl::Frexp | Glsl::FrexpStruct) {
                    [Op::Significand, Op::Exponent].map(|op| self.b.math(op, &[value]))
                } else {
                    let whole = self.b.math(Op::Trunc, &[value]);
                    [self.b.math(Op::Sub, &[value, whole]), whole]
                };
                let Some(&pointer) = ids.get(1) else {
                    return self.pair(instruction, halves).map(Some);
                };
                let place = self.place(pointer)?;
                let scalar = expect(self.b.numeric(self.b.type_at(place)), "numbers")?.scalar;
                let second = self.sized_as(halves[1], scalar);
                self.b.write(place, second);
                halves[0]
            }
            Glsl::InterpolateAtCentroid | Glsl::InterpolateAtSample | Glsl::InterpolateAtOffset => {
                let position = match code {
                    Glsl::InterpolateAtCentroid => Position::Centroid,
                    Glsl::InterpolateAtSample => self
                        .operands(instruction.from(3), Scalar::I32)
                        .map(|[sample]| Position::Sample(sample))?,
                    _ => Position::Offset(self.value(instruction.operand(3)?)?),
                };
                let (place, lane) =
                    self.place(instruction.operand(2)?).map(|place| self.without_lane(place))?;
                self.b.emit(Interpolate { place, position, lane })
            }
            _ => self
                .math(Opcode::Extended(code), ids)?
                .map_or_else(|| unsupported(format_args!("`{code:?}`")), Ok)?,
        }))
    }
}
