//! Arithmetic, conversions and linear algebra. In SPIR-V the opcode says whether integers are signed, and in
//! the IR their type does.

use crate::internal::*;
use opcodes::Opcode;
use std::sync::LazyLock;

/// The emitter's table backwards: what each opcode is, and the scalars that it is written for.
static OPERATIONS: LazyLock<FxHashMap<Opcode, Vec<(Op, Scalar)>>> = LazyLock::new(|| {
    let mut table = FxHashMap::<_, Vec<_>>::default();
    for &op in Op::ALL {
        for &scalar in op
            .signature()
            .scalars
            .iter()
            .filter(|scalar| scalar.is_portable() || **scalar == Scalar::Bool)
        {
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
        let first =
            expect(operands.first().and_then(|&first| self.b.numeric_of(first)), "numbers")?;
        let &(op, scalar) =
            rows.iter().find(|(_, scalar)| *scalar == first.scalar).unwrap_or(&rows[0]);
        let typed = operands.iter().zip(op.signature().operands);
        let operands: Values = typed
            .map(|(&value, wanted)| {
                self.signed_as(value, wanted.given(scalar.times(first.lanes)).scalar)
            })
            .collect();
        Ok(Some(self.b.math(op, &operands)))
    }

    /// The operands of an instruction that has `N`, with any integers as `scalar`.
    fn operands<const N: usize>(&mut self, ids: &[Id], scalar: Scalar) -> Read<[Value; N]> {
        let values: [Value; N] =
            expect(self.values(ids)?[..].try_into().ok(), "another number of operands")?;
        Ok(values.map(|value| self.signed_as(value, scalar)))
    }

    /// A struct of two results, each with the signedness of its field.
    fn pair(&mut self, instruction: &Instruction, halves: [Value; 2]) -> Read<Value> {
        let ty = self.ty(instruction.ty)?;
        let fields = halves
            .into_iter()
            .zip(self.b.fields(ty).unwrap_or_default())
            .map(|(half, field)| self.like(half, field))
            .collect();
        Ok(self.b.emit(MakeStruct { ty, fields }))
    }

    pub fn arithmetic(&mut self, instruction: &Instruction) -> Read<Option<Value>> {
        use Scalar::{I32, U32};
        let (code, ids) = (instruction.code, &instruction.operands[..]);
        Ok(Some(match code {
            Code::ConvertFToS
            | Code::ConvertFToU
            | Code::ConvertSToF
            | Code::ConvertUToF
            | Code::FConvert
            | Code::Bitcast => {
                let ([value], ty) = (
                    self.operands(ids, if code == Code::ConvertSToF { I32 } else { U32 })?,
                    self.ty(instruction.ty)?,
                );
                let (from, to) =
                    expect(self.b.numeric_of(value).zip(self.b.numeric(ty)), "numbers")?;
                match code {
                    Code::ConvertFToS => self.b.convert(I32, value),
                    Code::ConvertFToU => self.b.convert(U32, value),
                    Code::Bitcast if from.lanes != to.lanes => self.regroup(value, to)?,
                    Code::Bitcast if from.scalar.is_float() || to.scalar.is_float() => {
                        self.b.bitcast(to.scalar, value)
                    }
                    _ => self.b.convert(to.scalar, value),
                }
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

    /// The same bits, as doubles for words or as words for doubles.
    fn regroup(&mut self, value: Value, to: Numeric) -> Read<Value> {
        let parts: Values = if to.scalar == Scalar::F64 {
            let words = self.b.bitcast(Scalar::U32, value);
            (0..to.lanes)
                .map(|at| {
                    let pair = self.b.swizzle(words, &[2 * at, 2 * at + 1]);
                    self.b.math(Op::PackDouble2x32, &[pair])
                })
                .collect()
        } else {
            self.b
                .split(value)
                .into_iter()
                .map(|double| self.b.math(Op::UnpackDouble2x32, &[double]))
                .collect()
        };
        let whole = self.checked(()).map(|()| self.b.vector(&parts))?;
        Ok(self.b.bitcast(to.scalar, whole))
    }

    pub fn extended(&mut self, instruction: &Instruction) -> Read<Option<Value>> {
        let (set, ids) =
            (self.index.get(instruction.operand(0)?)?.string(0).0, instruction.from(2));
        if set.starts_with("NonSemantic.") && set != "NonSemantic.DebugPrintf" {
            return Ok(None);
        } else if set != "GLSL.std.450" {
            return unsupported(format_args!("the instruction set `{set:.40}`"));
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
                let second = self.like(halves[1], self.b.type_at(place));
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
