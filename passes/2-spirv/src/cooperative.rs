//! Cooperative matrices. Their arithmetic and conversions share the opcodes of numbers, and are read with those.

use crate::internal::*;
use spirv::CooperativeMatrixOperands as Flag;

impl Reader<'_> {
    pub fn cooperative_type(&mut self, ty: &Instruction) -> Read<TypeId> {
        let scalar = self.numeric(ty.operand(0)?)?.scalar;
        let [scope, rows, columns] = [1, 2, 3].map(|at| self.length(ty.operand(at)?));
        let role = *expect(MatrixUse::ALL.get(self.fixed(ty, 4)? as usize), "the use of a matrix")?;
        Ok(self.b.emit(CooperativeMatrix {
            scalar,
            rows: rows?,
            columns: columns?,
            role,
            scope: scope?,
        }))
    }

    pub fn is_cooperative(&self, ty: TypeId) -> bool {
        self.b.type_as::<CooperativeMatrix>(ty).is_some()
    }

    /// The scalar of numbers, or of a cooperative matrix.
    pub fn scalar_in(&self, ty: TypeId) -> Option<Scalar> {
        let of_matrix = || self.b.type_as::<CooperativeMatrix>(ty).map(|matrix| matrix.scalar);
        self.b.numeric(ty).map(|of| of.scalar).or_else(of_matrix)
    }

    /// Numbers, or a cooperative matrix, with each component converted.
    pub fn convert(&mut self, scalar: Scalar, value: Value) -> Value {
        match self.b.type_as::<CooperativeMatrix>(self.b.type_of(value)).cloned() {
            None => self.b.convert(scalar, value),
            Some(matrix) if matrix.scalar == scalar => value,
            Some(matrix) => {
                let ty = self.b.emit(CooperativeMatrix { scalar, ..matrix });
                self.b.emit(CooperativeFrom { ty, value })
            }
        }
    }

    pub fn cooperative(&mut self, instruction: &Instruction) -> Read<Option<Value>> {
        Ok(Some(match instruction.code {
            Code::CooperativeMatrixLoadKHR => {
                let (ty, memory) = (self.ty(instruction.ty)?, self.matrix_memory(instruction, 1)?);
                self.b.emit(CooperativeLoad { ty, memory })
            }
            Code::CooperativeMatrixLengthKHR => {
                self.ty(instruction.operand(0)?).map(|ty| self.b.emit(CooperativeLength { ty }))?
            }
            Code::CooperativeMatrixMulAddKHR => self.multiply_add(instruction)?,
            _ => return Ok(None),
        }))
    }

    pub fn store_matrix(&mut self, store: &Instruction) -> Read {
        let (matrix, memory) = (self.value(store.operand(1)?)?, self.matrix_memory(store, 2)?);
        self.b.emit(CooperativeStore { matrix, memory });
        Ok(())
    }

    /// Where a load or a store goes, whose layout is the operand `at`.
    fn matrix_memory(&mut self, instruction: &Instruction, at: usize) -> Read<MatrixMemory> {
        let (access, _) = self.memory_operands(instruction.from(at + 2))?;
        let start = self.accessed(instruction.operand(0)?, access)?.place()?;
        let (layout @ (0 | 1), Some(&stride)) =
            (self.fixed(instruction, at)?, instruction.operands.get(at + 1))
        else {
            return unsupported(
                "a cooperative matrix that is not in rows or columns with a stride",
            );
        };
        Ok(MatrixMemory { start, stride: self.index_value(stride)?, column_major: layout == 1 })
    }

    fn multiply_add(&mut self, instruction: &Instruction) -> Read<Value> {
        let flags = Flag::from_bits_retain(instruction.operands.get(3).copied().unwrap_or(0));
        let signs = [
            (0, Flag::MATRIX_A_SIGNED_COMPONENTS_KHR),
            (1, Flag::MATRIX_B_SIGNED_COMPONENTS_KHR),
            (2, Flag::MATRIX_C_SIGNED_COMPONENTS_KHR),
        ];
        let [left, right, addend] = signs.map(|(at, flag)| {
            let value = self.value(instruction.operand(at)?)?;
            Read::Ok(
                self.signed_as(value, if flags.contains(flag) { Scalar::I32 } else { Scalar::U32 }),
            )
        });
        let (left, right, addend, ty) = (left?, right?, addend?, self.ty(instruction.ty)?);
        let saturates = flags.contains(Flag::SATURATING_ACCUMULATION_KHR);
        let changes_sign = flags.contains(Flag::MATRIX_C_SIGNED_COMPONENTS_KHR)
            != flags.contains(Flag::MATRIX_RESULT_SIGNED_COMPONENTS_KHR);
        let [given, wanted] = [self.b.type_of(addend), ty].map(|ty| {
            self.scalar_in(ty).map(|of| if of.is_integer() { of.unsigned() } else { of })
        });
        if given != wanted || saturates && changes_sign {
            return unsupported(
                "a product of cooperative matrices with another type than its addend",
            );
        }
        Ok(self.b.emit(CooperativeMulAdd { left, right, addend, saturates }))
    }
}
