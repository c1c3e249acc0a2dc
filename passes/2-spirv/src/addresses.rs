//! Pointers to physical storage. Each is a `u32x2`, and becomes a place only where it is accessed, since that is
//! where SPIR-V gives its alignment.

use crate::internal::*;
use crate::sharing::Access;
use crate::types::Layout;

/// The way from an address to a part of what is there.
struct Path {
    /// The bytes of each step, with the index that multiplies them unless that is a constant.
    moves: Vec<(u32, Option<Id>)>,
    /// Whether it ends at a column of a row-major matrix, whose lanes are further apart than its type says.
    is_scattered: bool,
}

impl Reader<'_> {
    /// Whether a type is a pointer to physical storage.
    pub fn is_address(&self, ty: Id) -> bool {
        matches!(self.pointee(ty), Ok(Some((StorageClass::PhysicalStorageBuffer, _))))
    }

    /// Whether an instruction is an access chain in physical storage. It is only read where it is used.
    pub fn is_address_chain(&self, instruction: &Instruction) -> bool {
        use Code::*;
        matches!(
            instruction.code,
            AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain
        ) && self.is_address(instruction.ty)
    }

    /// The address that a pointer starts from, the type that is there, and the indices that follow.
    fn unchain(&mut self, id: Id) -> Read<(Value, Id, Vec<Id>)> {
        let instruction = self.index.get(id)?;
        let is_chain = self.is_address_chain(instruction);
        if is_chain && matches!(instruction.code, Code::AccessChain | Code::InBoundsAccessChain) {
            let (address, ty, mut indices) =
                self.deeper(|this| this.unchain(instruction.operand(0)?))?;
            indices.extend(instruction.from(1));
            return Ok((address, ty, indices));
        }
        let base = if is_chain { self.index.get(instruction.operand(0)?)? } else { instruction };
        let pointee = self.pointee(base.ty)?.filter(|_| self.is_address(base.ty));
        let (_, ty) = expect(pointee, "a pointer to physical storage")?;
        let address = self.deeper(|this| this.value(base.id))?;
        if !is_chain {
            return Ok((address, ty, Vec::new()));
        }
        let stride = expect(self.index.mark((base.ty, None), Mark::ArrayStride), "a stride")?;
        let element = self.value(instruction.operand(1)?)?;
        Ok((self.advance(address, element, stride)?, ty, instruction.from(2).into()))
    }

    fn path(&mut self, ty: Id, indices: &[Id]) -> Read<Path> {
        let (mut ty, mut moves) = (self.laid_out((ty, Layout::BUFFER))?, Vec::new());
        let mut lane_stride = None;
        for &id in indices {
            let b = &mut self.b;
            let stride;
            (ty, stride) = if let Some(record) = b.type_as::<Record>(ty).cloned() {
                let member = self.integer(id).and_then(|at| record.members.get(at as usize));
                let member = expect(member, "a member")?;
                moves.push((member.offset, None));
                ty = member.ty;
                continue;
            } else if let Some(sequence) = b.type_as::<Sequence>(ty) {
                (sequence.element, sequence.pitch(b.program()))
            } else if let Some(&matrix) = b.type_as::<StoredMatrix>(ty) {
                lane_stride = Some(matrix.steps().1);
                (b.emit(matrix.matrix().column()), matrix.steps().0)
            } else {
                let Numeric { scalar, .. } = expect(b.numeric(ty), "a composite")?;
                (b.emit(scalar), lane_stride.unwrap_or(scalar.bytes()))
            };
            let fixed = self.integer(id).and_then(|index| index.checked_mul(stride));
            moves.push(
                fixed
                    .filter(|&bytes| bytes < 1 << 31)
                    .map_or((stride, Some(id)), |bytes| (bytes, None)),
            );
        }
        let scattered = lane_stride.zip(self.b.numeric(ty).filter(|of| of.lanes > 1));
        let is_scattered = scattered.is_some_and(|(stride, of)| stride != of.scalar.bytes());
        self.checked(Path { moves, is_scattered })
    }

    /// The place that an access through a pointer to physical storage reaches.
    pub fn at_address(&mut self, id: Id, access: Access) -> Read<Pointer> {
        let (address, block, indices) = self.unchain(id)?;
        // The access promises the alignment of its own address. That of the start follows only as far as the
        // way between them keeps it.
        let moves = self.path(block, &indices)?.moves;
        let bits = moves
            .iter()
            .fold(access.alignment.unwrap_or(1).max(1), |bits, (bytes, _)| bits | bytes);
        let ty = self.laid_out((block, Layout::BUFFER))?;
        let qualifiers = self.qualifiers(id, block, access.sharing)?.into();
        let start =
            self.b.emit(Pointee { ty, address, alignment: 1 << bits.trailing_zeros(), qualifiers });
        let start = self.checked(Pointer::Place(start))?;
        indices.iter().try_fold(start, |base, &index| self.step(base, index, false))
    }

    /// An access chain as a number.
    pub fn chain_address(&mut self, id: Id) -> Read<Value> {
        let (mut address, block, indices) = self.unchain(id)?;
        let Path { moves, is_scattered: false } = self.path(block, &indices)? else {
            return unsupported("the address of a column of a row-major matrix");
        };
        for (bytes, index) in moves {
            let count = match index {
                Some(index) => self.value(index)?,
                None if bytes == 0 => continue,
                None => self.b.constant(1),
            };
            address = self.advance(address, count, bytes)?;
        }
        Ok(address)
    }

    /// `address + count * stride`, for a signed count. It needs 64-bit integers only if the count is one.
    fn advance(&mut self, address: Value, count: Value, stride: u32) -> Read<Value> {
        let count = self.signed_as(count, Scalar::I32);
        let scalar = self.b.numeric_of(count).filter(|of| of.lanes == 1 && of.scalar.is_integer());
        let (scalar, b) = (expect(scalar, "an index")?.scalar, &mut self.b);
        let bytes = if scalar == Scalar::I64 {
            let bytes = b.math_with(Op::Mul, count, stride);
            b.repack(Scalar::U32, bytes)
        } else if stride < 1 << 31 {
            let count = b.convert(Scalar::I32, count);
            let halves = [Op::Mul, Op::MulHigh].map(|op| b.math_with(op, count, stride));
            let bytes = b.vector(&halves);
            b.convert(Scalar::U32, bytes)
        } else {
            return unsupported("a stride or an offset of 2 GiB");
        };
        let sum = b.math(Op::Add, &[address, bytes]);
        let [low, before, high] =
            [(sum, 0), (address, 0), (sum, 1)].map(|(of, at)| b.extract(of, at));
        let wraps = b.math(Op::Lt, &[low, before]);
        let carry = b.convert(Scalar::U32, wraps);
        let high = b.math(Op::Add, &[high, carry]);
        let sum = b.vector(&[low, high]);
        self.checked(sum)
    }

    /// Conversions between pointers and integers. Any other bitcast treats a pointer as its two words.
    pub fn address_conversion(&mut self, instruction: &Instruction) -> Read<Option<Value>> {
        if !matches!(instruction.code, Code::ConvertUToPtr | Code::ConvertPtrToU) {
            return Ok(None);
        }
        let value = self.value(instruction.operand(0)?)?;
        let (value, to) =
            (self.signed_as(value, Scalar::U32), self.numeric(instruction.ty)?.scalar);
        let from = expect(self.b.numeric_of(value), "numbers")?.scalar;
        Ok(Some(match instruction.code {
            Code::ConvertUToPtr if from.bits() == 64 => self.b.repack(Scalar::U32, value),
            Code::ConvertUToPtr => {
                let words = [self.b.convert(Scalar::U32, value), self.b.constant(0u32)];
                self.checked(()).map(|()| self.b.vector(&words))?
            }
            _ if to.bits() == 64 => self.b.repack(to, value),
            _ => {
                let low = self.b.extract(value, 0);
                self.b.convert(to, low)
            }
        }))
    }
}
