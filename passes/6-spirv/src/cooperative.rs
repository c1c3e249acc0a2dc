//! Cooperative matrices.

use crate::internal::*;
use crate::opcodes::{self, Opcode};
use spirv::{CooperativeMatrixOperands as Flag, MemoryAccess};

declaration!(CooperativeMatrix, Id, |e, matrix| {
    e.out.require(Capability::CooperativeMatrixKHR);
    if matrix.scalar == Scalar::Bf16 {
        e.out.require(Capability::BFloat16CooperativeMatrixKHR);
    }
    e.require_constants_of(matrix.scalar);
    let mut operands = vec![e.numeric(matrix.scalar.times(1))];
    for length in [&matrix.scope, &matrix.rows, &matrix.columns] {
        operands.push(e.spec(&length.spec().ok_or_else(|| e.ill_formed("a matrix has no size"))?)?);
    }
    operands.push(e.uint(matrix.role as u32));
    Ok(e.out.ty(Code::TypeCooperativeMatrixKHR, &operands))
});

instruction!(CooperativeLoad, |e, form| {
    let chain = e.chain(form.memory.start)?;
    let operands = e.matrix_operands(&chain, form.memory, MemoryAccess::MAKE_POINTER_VISIBLE)?;
    e.apply(Code::CooperativeMatrixLoadKHR, &[], &operands)
});

instruction!(CooperativeStore, |e, form| {
    let chain = e.writable(form.memory.start)?;
    let mut operands =
        e.matrix_operands(&chain, form.memory, MemoryAccess::MAKE_POINTER_AVAILABLE)?;
    operands.insert(1, e.id(form.matrix)?);
    e.out.effect(Code::CooperativeMatrixStoreKHR, &operands);
    Ok(())
});

instruction!(CooperativeMulAdd, |e, &CooperativeMulAdd { left, right, addend, saturates }| {
    let is_signed =
        |value| e.component_of(value).is_some_and(|scalar| scalar.kind() == ScalarKind::Signed);
    let mut flags = Flag::empty();
    flags.set(Flag::MATRIX_A_SIGNED_COMPONENTS_KHR, is_signed(left));
    flags.set(Flag::MATRIX_B_SIGNED_COMPONENTS_KHR, is_signed(right));
    flags.set(
        Flag::MATRIX_C_SIGNED_COMPONENTS_KHR | Flag::MATRIX_RESULT_SIGNED_COMPONENTS_KHR,
        is_signed(addend),
    );
    flags.set(Flag::SATURATING_ACCUMULATION_KHR, saturates);
    e.apply(
        Code::CooperativeMatrixMulAddKHR,
        &[left, right, addend],
        Some(flags.bits()).filter(|&bits| bits != 0).as_slice(),
    )
});

instruction!(CooperativeMath, |e, CooperativeMath { op, operands }| {
    let scalars: List<_> = operands.iter().map(|&operand| e.component_of(operand)).collect();
    match (&scalars[..], scalars[0].map(|scalar| opcodes::math(*op, scalar))) {
        ([_, None], _) => e.apply(Code::MatrixTimesScalar, operands, &[]),
        (_, Some(Opcode::Core(code))) => e.apply(code, operands, &[]),
        _ => Err(e.ill_formed("a cooperative matrix has no such operation")),
    }
});

instruction!(CooperativeFrom, |e, &CooperativeFrom { ty, value }| {
    let to = e
        .program
        .type_as::<CooperativeMatrix>(ty)
        .ok_or_else(|| e.ill_formed("expected a cooperative matrix"))?;
    let (mut id, whole) = (e.id(value)?, e.ty(ty)?);
    let mut from = match e.component_of(value) {
        None if e.constants.has(id) => {
            return Ok(e.out.constant(Code::ConstantComposite, whole, &[id]));
        }
        None => return Ok(e.out.value(Code::CompositeConstruct, whole, &[id])),
        Some(from) if from == to.scalar => return Ok(id),
        Some(from) => from,
    };
    // Only an unsigned number can be the result of filling with zeros.
    if (from.kind(), to.scalar.kind()) == (ScalarKind::Unsigned, ScalarKind::Signed)
        && from.bits() < to.scalar.bits()
    {
        from = to.scalar.unsigned();
        let between = nanopass::Visit::visit(e, &CooperativeMatrix { scalar: from, ..to.clone() })?;
        id = e.out.value(Code::UConvert, between, &[id]);
    }
    Ok(e.out.value(opcodes::conversion(from, to.scalar), whole, &[id]))
});

instruction!(CooperativeLength, |e, form| {
    let ty = e.ty(form.ty)?;
    e.apply(Code::CooperativeMatrixLengthKHR, &[], &[ty])
});

impl Emitter<'_> {
    /// The scalar of a value, if it is a cooperative matrix.
    fn component_of(&self, value: Value) -> Option<Scalar> {
        self.program
            .type_as::<CooperativeMatrix>(self.program.type_of(value))
            .map(|matrix| matrix.scalar)
    }

    fn matrix_operands(
        &mut self,
        chain: &crate::places::Chain,
        memory: MatrixMemory,
        coherence: MemoryAccess,
    ) -> Result<Ids> {
        use StorageClass::*;
        if !matches!(chain.root.class, Workgroup | StorageBuffer | PhysicalStorageBuffer) {
            return Err(
                self.error("a cooperative matrix must be in a storage buffer or a shared variable")
            );
        }
        let mut operands = Ids::from_slice(&[
            self.pointer(chain, None)?.0,
            self.uint(memory.column_major.into()),
            self.id(memory.stride)?,
        ]);
        operands.extend(self.memory_operands(chain, false, coherence));
        Ok(operands)
    }
}
