//! Arithmetic and linear algebra.

use crate::internal::*;
use crate::opcodes::{self, Opcode};

instruction!(Math, |e, Math { op, operands }| {
    let &first = operands.first().ok_or_else(|| e.ill_formed("an operation has no operands"))?;
    let of = e.numeric_of(first)?;
    if of.scalar == Scalar::Bf16 {
        e.out.require(Capability::BFloat16DotProductKHR);
    }
    let id = match (op, of.lanes) {
        (Op::Any | Op::All, 1) => return e.id(first),
        (Op::Dot, 1) if of.scalar == Scalar::Bf16 => {
            return Err(e.error("a product of two `bfloat16` needs vectors"));
        }
        (Op::Dot, 1) => e.apply(Code::FMul, operands, &[])?,
        _ => match e.scaling(*op, of, operands) {
            Some((vector, scalar)) => e.apply(Code::VectorTimesScalar, &[vector], &[scalar])?,
            None => e.math(opcodes::math(*op, of.scalar), of, operands)?,
        },
    };
    let may_fuse = matches!(
        op,
        Op::Neg | Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Rem | Op::Mod | Op::Dot | Op::Fma
    );
    Ok(if may_fuse && of.scalar.is_float() { e.precise(id) } else { id })
});

instruction!(Select, |e, form| e.apply(
    Code::Select,
    &[form.condition, form.then, form.otherwise],
    &[]
));

instruction!(IntegerDot, |e, &IntegerDot { left, right, addend }| {
    let (of, other) = (e.numeric_of(left)?, e.numeric_of(right)?);
    let signs = [of, other].map(|of| of.scalar.kind() == ScalarKind::Signed);
    // Of two that differ, the signed one comes first.
    let factors = if signs == [false, true] { [right, left] } else { [left, right] };
    e.out.require(Capability::DotProduct);
    e.out.require(match (of.scalar.bits(), of.lanes) {
        (_, 1) => Capability::DotProductInput4x8BitPacked,
        (8, 4) => Capability::DotProductInput4x8Bit,
        _ => Capability::DotProductInputAll,
    });
    let packing =
        (of.lanes == 1).then_some(spirv::PackedVectorFormat::PackedVectorFormat4x8Bit as u32);
    let operands: List<_> = factors.into_iter().chain(addend).collect();
    e.apply(opcodes::integer_dot(signs, addend.is_some()), &operands, packing.as_slice())
});

instruction!(Product, |e, &Product { left, right }| {
    let op = match (e.program.lanes(left), e.program.lanes(right)) {
        (0, 0) => Code::MatrixTimesMatrix,
        (0, 1) => Code::MatrixTimesScalar,
        (0, _) => Code::MatrixTimesVector,
        _ => Code::VectorTimesMatrix,
    };
    e.apply(op, &[left, right], &[]).map(|id| e.precise(id))
});

instruction!(OuterProduct, |e, form| {
    e.apply(Code::OuterProduct, &[form.column, form.row], &[]).map(|id| e.precise(id))
});

instruction!(Transpose, |e, &Transpose { matrix }| match e.program.matrix_of(matrix) {
    Some(shape) if !shape.scalar.is_float() => {
        let (id, ty) = (e.id(matrix)?, e.ty(e.result()?)?);
        Ok(e.rebuild_matrix(
            id,
            ty,
            Matrix { columns: shape.rows, rows: shape.columns, ..shape },
            true,
        ))
    }
    _ => e.apply(Code::Transpose, &[matrix], &[]),
});

instruction!(Determinant, |e, form| e.apply_extended(Glsl::Determinant, &[form.matrix]));

instruction!(Inverse, |e, form| e.apply_extended(Glsl::MatrixInverse, &[form.matrix]));

impl Emitter<'_> {
    /// The vector and the scalar, if this multiplies floats by a splat.
    fn scaling(&self, op: Op, of: Numeric, operands: &[Value]) -> Option<(Value, Id)> {
        let scaled = |vector, by: Value| match self.known.get(by.index()) {
            Some(&Known::Splat(scalar, _)) => Some((vector, scalar)),
            _ => None,
        };
        match (op, of.scalar, operands) {
            (Op::Mul, Scalar::F16 | Scalar::F32 | Scalar::F64, &[left, right]) => {
                scaled(left, right).or(scaled(right, left))
            }
            _ => None,
        }
    }

    fn math(&mut self, opcode: Opcode, of: Numeric, operands: &[Value]) -> Result<Id> {
        let (ty, mut ids) = (self.ty(self.result()?)?, self.ids(operands)?);
        Ok(match (opcode, &ids[..]) {
            (Opcode::Core(op), _) => self.out.value(op, ty, &ids),
            (Opcode::Extended(op), _) => self.out.extended(op, ty, &ids),
            (Opcode::Saturate, _) => {
                ids.extend(
                    [Literal::new(of.scalar, 0), Literal::one(of.scalar)]
                        .map(|bound| self.splat(bound, of.lanes)),
                );
                self.out.extended(Glsl::NClamp, ty, &ids)
            }
            (Opcode::SignedRemainder, &[a, b]) => {
                opcodes::signed_remainder(a, b, |op, operands| self.out.value(op, ty, operands))
            }
            (Opcode::SignedRemainder, _) => return Err(self.ill_formed("expected two operands")),
            (Opcode::HighHalf(op), _) => {
                let pair = self.out.ty(Code::TypeStruct, &[ty, ty]);
                let pair = self.out.value(op, pair, &ids);
                self.out.value(Code::CompositeExtract, ty, &[pair, 1])
            }
            (Opcode::Frexp(half), _) => {
                let halves = [of, Scalar::I32.times(of.lanes)].map(|half| self.numeric(half));
                let pair = self.out.ty(Code::TypeStruct, &halves);
                let pair = self.out.extended(Glsl::FrexpStruct, pair, &ids);
                self.out.value(Code::CompositeExtract, ty, &[pair, half])
            }
        })
    }

    /// Keeps a driver from fusing a new float operation with others, if the shader asks for that.
    fn precise(&mut self, id: Id) -> Id {
        if self.header.precise {
            self.out.decorate(id, spirv::Decoration::NoContraction, &[]);
        }
        id
    }
}
