//! What invocations do together, and the instructions that have no result.

use crate::internal::*;
use spirv::{GroupOperation, MemorySemantics as Memory, Scope};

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
                self.value(id).map(|value| {
                    wanted.map_or(value, |wanted| self.signed_as(value, wanted.scalar))
                })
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
                let (pointer, value) =
                    (self.pointer(instruction.operand(0)?)?, self.value(instruction.operand(1)?)?);
                self.store(pointer, value)?
            }
            Code::CopyMemory => {
                let (to, from) = (
                    self.pointer(instruction.operand(0)?)?,
                    self.pointer(instruction.operand(1)?)?,
                );
                let (_, pointee) = expect(
                    self.pointee(self.index.get(instruction.operand(0)?)?.ty)?,
                    "a pointer",
                )?;
                let value = self.ty(pointee).and_then(|ty| self.load(from, ty))?;
                self.store(to, value)?
            }
            Code::ImageWrite => self.write_texel(instruction)?,
            Code::ControlBarrier => self.barrier(
                Some(self.fixed(instruction, 0)?),
                self.fixed(instruction, 1)?,
                self.fixed(instruction, 2)?,
            ),
            Code::MemoryBarrier => {
                self.barrier(None, self.fixed(instruction, 0)?, self.fixed(instruction, 1)?)
            }
            Code::EmitVertex | Code::EmitStreamVertex => {
                stream(self).map(|stream| self.b.emit(EmitVertex { stream }))?
            }
            Code::EndPrimitive | Code::EndStreamPrimitive => {
                stream(self).map(|stream| self.b.emit(EndPrimitive { stream }))?
            }
            Code::DemoteToHelperInvocation => self.b.emit(Discard),
            // The first has been done for its value. With the mode of an interlock, the whole shader is in it.
            Code::AtomicStore
            | Code::BeginInvocationInterlockEXT
            | Code::EndInvocationInterlockEXT => {}
            code => return unsupported(format_args!("`Op{code:?}`")),
        }
        Ok(())
    }

    fn barrier(&mut self, waits_for: Option<u32>, scope: u32, memory: u32) {
        let (memory, subgroup) = (Memory::from_bits_retain(memory), Scope::Subgroup as u32);
        let shared = memory.intersects(Memory::WORKGROUP_MEMORY);
        let (buffers, images) = (
            memory.intersects(Memory::UNIFORM_MEMORY | Memory::ATOMIC_COUNTER_MEMORY),
            memory.intersects(Memory::IMAGE_MEMORY),
        );
        let (wait, orders) = (waits_for.is_some(), shared || buffers || images);
        if waits_for == Some(subgroup) || (!wait && scope == subgroup) {
            self.b.emit(SubgroupBarrier { wait, shared: shared || !orders, buffers, images });
            if scope == subgroup {
                return;
            }
        }
        let wait = wait && waits_for != Some(subgroup);
        if wait || orders {
            let device = orders
                && ![Scope::Workgroup, Scope::Subgroup, Scope::Invocation]
                    .iter()
                    .any(|&near| near as u32 == scope);
            self.b.emit(Barrier { wait, device, shared, buffers, images });
        }
    }
}
