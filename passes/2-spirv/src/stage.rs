//! What invocations do together, and the instructions that have no result.

use crate::internal::*;
use spirv::GroupOperation;

/// The operations that have no operand for a scope. Most are from before Vulkan 1.1.
const UNSCOPED: [(Code, SubgroupOp); 8] = [
    (Code::GroupNonUniformQuadAllKHR, SubgroupOp::QuadAll),
    (Code::GroupNonUniformQuadAnyKHR, SubgroupOp::QuadAny),
    (Code::SubgroupAllKHR, SubgroupOp::All),
    (Code::SubgroupAnyKHR, SubgroupOp::Any),
    (Code::SubgroupAllEqualKHR, SubgroupOp::AllEqual),
    (Code::SubgroupBallotKHR, SubgroupOp::Ballot),
    (Code::SubgroupFirstInvocationKHR, SubgroupOp::BroadcastFirst),
    (Code::SubgroupReadInvocationKHR, SubgroupOp::Shuffle),
];

impl Reader<'_> {
    pub fn collective(&mut self, instruction: &Instruction) -> Read<Option<Value>> {
        let grains = [None, Some(Grain::Fine), Some(Grain::Coarse)];
        let mut derivatives = [Axis::X, Axis::Y, Axis::Width]
            .into_iter()
            .flat_map(|axis| grains.map(|grain| (axis, grain)));
        if let Some((axis, grain)) =
            derivatives.find(|&(axis, grain)| opcodes::derivative(axis, grain) == instruction.code)
        {
            let value = self.value(instruction.operand(0)?)?;
            return Ok(Some(self.b.emit(Derivative { axis, value, grain })));
        }
        let scalars = [Scalar::F32, Scalar::I32, Scalar::U32, Scalar::Bool];
        let mut scans = Scan::OPS.into_iter().flat_map(|op| scalars.map(|scalar| (op, scalar)));
        if let Some((op, scalar)) = scans.find(|&(op, scalar)| {
            op.signature().scalars.contains(&scalar)
                && opcodes::scan(op, scalar) == Some(instruction.code)
        }) {
            let value =
                self.value(instruction.operand(2)?).map(|value| self.signed_as(value, scalar))?;
            return Ok(Some(self.b.emit(Scan { op, reach: self.reach(instruction)?, value })));
        }
        use SubgroupOp::*;
        // The operand after the value is part of the operation, if it is a constant.
        let (lane, mut ids) =
            (instruction.operands.get(2).and_then(|&id| self.integer(id)), instruction.from(1));
        let plain = [
            Elect,
            All,
            Any,
            AllEqual,
            BroadcastFirst,
            Ballot,
            InverseBallot,
            BallotBitExtract,
            BallotFindLsb,
            BallotFindMsb,
            Shuffle,
            ShuffleXor,
            ShuffleUp,
            ShuffleDown,
        ];
        let op = match (instruction.code, lane) {
            (Code::GroupNonUniformBroadcast, None) => Shuffle,
            (Code::GroupNonUniformBroadcast, Some(lane)) => Broadcast(lane),
            (Code::GroupNonUniformQuadBroadcast, _) => QuadBroadcast(self.fixed(instruction, 2)?),
            (Code::GroupNonUniformQuadSwap, _) => QuadSwap(self.fixed(instruction, 2)?),
            (Code::GroupNonUniformRotateKHR, _) => Rotate(
                (instruction.operands.len() > 3).then(|| self.fixed(instruction, 3)).transpose()?,
            ),
            (code, _) if let Some(&(_, op)) = UNSCOPED.iter().find(|row| row.0 == code) => {
                ids = instruction.from(0);
                op
            }
            (Code::GroupNonUniformBallotBitCount, _) => {
                ids = instruction.from(2);
                BallotBitCount(self.reach(instruction)?)
            }
            (code, _) => match plain.into_iter().find(|&op| opcodes::subgroup(op).0 == code) {
                Some(op) => op,
                None => return Ok(None),
            },
        };
        let typed = ids.iter().zip(op.types().0);
        let operands = typed
            .map(|(&id, wanted)| {
                self.value(id)
                    .map(|value| wanted.map_or(value, |wanted| self.sized_as(value, wanted.scalar)))
            })
            .collect::<Read<_>>()?;
        Ok(Some(self.b.emit(Subgroup { op, operands })))
    }

    fn reach(&self, instruction: &Instruction) -> Read<Reach> {
        Ok(match GroupOperation::from_u32(instruction.operand(1)?) {
            Some(GroupOperation::Reduce) => Reach::All,
            Some(GroupOperation::InclusiveScan) => Reach::Inclusive,
            Some(GroupOperation::ExclusiveScan) => Reach::Exclusive,
            Some(GroupOperation::ClusteredReduce) => Reach::Cluster(self.fixed(instruction, 3)?),
            _ => return unsupported("a partitioned operation"),
        })
    }

    pub fn effect(&mut self, instruction: &Instruction) -> Read {
        let stream = |this: &Self| {
            (!instruction.operands.is_empty())
                .then(|| this.fixed(instruction, 0))
                .transpose()
                .map(|stream| stream.filter(|&stream| stream > 0))
        };
        match instruction.code {
            Code::Store => {
                let (access, _) = self.memory_operands(instruction.from(2))?;
                let (pointer, value) = (
                    self.accessed(instruction.operand(0)?, access)?,
                    self.value(instruction.operand(1)?)?,
                );
                self.store(pointer, value)?
            }
            Code::CopyMemory => {
                let [target, source] = self.copy_operands(instruction)?;
                let (to, from) = (
                    self.accessed(instruction.operand(0)?, target)?,
                    self.accessed(instruction.operand(1)?, source)?,
                );
                let (_, pointee) = expect(
                    self.pointee(self.index.get(instruction.operand(0)?)?.ty)?,
                    "a pointer",
                )?;
                let value = self.ty(pointee).and_then(|ty| self.load(from, ty))?;
                self.store(to, value)?
            }
            Code::ImageWrite => self.write_texel(instruction)?,
            Code::CooperativeMatrixStoreKHR => self.store_matrix(instruction)?,
            Code::ControlBarrier | Code::MemoryBarrier => self.barrier(instruction)?,
            Code::EmitVertex | Code::EmitStreamVertex => {
                stream(self).map(|stream| self.b.emit(EmitVertex { stream }))?
            }
            Code::EndPrimitive | Code::EndStreamPrimitive => {
                stream(self).map(|stream| self.b.emit(EndPrimitive { stream }))?
            }
            // The first has been read with the other atomics, and the second is a hint.
            Code::AtomicStore | Code::AssumeTrueKHR => {}
            code => return unsupported(format_args!("`Op{code:?}`")),
        }
        Ok(())
    }
}
