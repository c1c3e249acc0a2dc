//! Subgroup operations.

use crate::internal::*;
use spirv::{GroupOperation, MemorySemantics as Memory, Scope};

fn operation(reach: Reach) -> u32 {
    (match reach {
        Reach::All => GroupOperation::Reduce,
        Reach::Inclusive => GroupOperation::InclusiveScan,
        Reach::Exclusive => GroupOperation::ExclusiveScan,
        Reach::Cluster(_) => GroupOperation::ClusteredReduce,
    }) as u32
}

instruction!(Subgroup, |e, Subgroup { op, operands }| {
    use Capability::{GroupNonUniformBallot as Ballots, GroupNonUniformQuad as Quads};
    use Capability::{
        GroupNonUniformShuffle as Shuffles, GroupNonUniformShuffleRelative as Relative,
        GroupNonUniformVote as Votes,
    };
    use SubgroupOp::*;
    let (code, capability) = match op {
        Elect => (Code::GroupNonUniformElect, Capability::GroupNonUniform),
        All => (Code::GroupNonUniformAll, Votes),
        Any => (Code::GroupNonUniformAny, Votes),
        AllEqual => (Code::GroupNonUniformAllEqual, Votes),
        Broadcast(_) => (Code::GroupNonUniformBroadcast, Ballots),
        BroadcastFirst => (Code::GroupNonUniformBroadcastFirst, Ballots),
        Ballot => (Code::GroupNonUniformBallot, Ballots),
        InverseBallot => (Code::GroupNonUniformInverseBallot, Ballots),
        BallotBitExtract => (Code::GroupNonUniformBallotBitExtract, Ballots),
        BallotBitCount(_) => (Code::GroupNonUniformBallotBitCount, Ballots),
        BallotFindLsb => (Code::GroupNonUniformBallotFindLSB, Ballots),
        BallotFindMsb => (Code::GroupNonUniformBallotFindMSB, Ballots),
        Shuffle => (Code::GroupNonUniformShuffle, Shuffles),
        ShuffleXor => (Code::GroupNonUniformShuffleXor, Shuffles),
        ShuffleUp => (Code::GroupNonUniformShuffleUp, Relative),
        ShuffleDown => (Code::GroupNonUniformShuffleDown, Relative),
        QuadBroadcast(_) => (Code::GroupNonUniformQuadBroadcast, Quads),
        QuadSwap(_) => (Code::GroupNonUniformQuadSwap, Quads),
    };
    e.out.require(capability);
    let mut ids = e.ids(operands)?;
    match *op {
        Broadcast(number) | QuadBroadcast(number) | QuadSwap(number) => ids.push(e.uint(number)),
        BallotBitCount(reach) => ids.insert(0, operation(reach)),
        _ => {}
    }
    ids.insert(0, e.uint(Scope::Subgroup as u32));
    e.apply(code, &[], &ids)
});

instruction!(Scan, |e, &Scan { op, reach, value }| {
    use Scalar::*;
    let code = match (op, e.numeric_of(value)?.scalar) {
        (Op::Add, F32 | F64) => Code::GroupNonUniformFAdd,
        (Op::Add, _) => Code::GroupNonUniformIAdd,
        (Op::Mul, F32 | F64) => Code::GroupNonUniformFMul,
        (Op::Mul, _) => Code::GroupNonUniformIMul,
        (Op::Min, F32 | F64) => Code::GroupNonUniformFMin,
        (Op::Min, I32) => Code::GroupNonUniformSMin,
        (Op::Min, _) => Code::GroupNonUniformUMin,
        (Op::Max, F32 | F64) => Code::GroupNonUniformFMax,
        (Op::Max, I32) => Code::GroupNonUniformSMax,
        (Op::Max, _) => Code::GroupNonUniformUMax,
        (Op::And, Bool) => Code::GroupNonUniformLogicalAnd,
        (Op::And, _) => Code::GroupNonUniformBitwiseAnd,
        (Op::Or, Bool) => Code::GroupNonUniformLogicalOr,
        (Op::Or, _) => Code::GroupNonUniformBitwiseOr,
        (Op::Xor, Bool) => Code::GroupNonUniformLogicalXor,
        (Op::Xor, _) => Code::GroupNonUniformBitwiseXor,
        _ => return Err(e.ill_formed("this operation cannot combine a subgroup's values")),
    };
    let mut ids = vec![e.uint(Scope::Subgroup as u32), operation(reach), e.id(value)?];
    if let Reach::Cluster(size) = reach {
        e.out.require(Capability::GroupNonUniformClustered);
        ids.push(e.uint(size));
    } else {
        e.out.require(Capability::GroupNonUniformArithmetic);
    }
    e.apply(code, &[], &ids)
});

instruction!(SubgroupBarrier, |e, form| {
    let mut memory = Memory::ACQUIRE_RELEASE;
    memory.set(Memory::WORKGROUP_MEMORY, form.shared);
    memory.set(Memory::UNIFORM_MEMORY, form.buffers);
    memory.set(Memory::IMAGE_MEMORY, form.images);
    e.out.require(Capability::GroupNonUniform);
    let (scope, memory) = (e.uint(Scope::Subgroup as u32), e.uint(memory.bits()));
    if form.wait {
        e.out.effect(Code::ControlBarrier, &[scope, scope, memory]);
    } else {
        e.out.effect(Code::MemoryBarrier, &[scope, memory]);
    }
    Ok(())
});
