//! Subgroup operations.

use crate::internal::*;
use crate::opcodes;
use spirv::{GroupOperation, Scope};

fn operation(reach: Reach) -> u32 {
    (match reach {
        Reach::All => GroupOperation::Reduce,
        Reach::Inclusive => GroupOperation::InclusiveScan,
        Reach::Exclusive => GroupOperation::ExclusiveScan,
        Reach::Cluster(_) => GroupOperation::ClusteredReduce,
    }) as u32
}

instruction!(Subgroup, |e, Subgroup { op, operands }| {
    use SubgroupOp::*;
    let (code, capability) = opcodes::subgroup(*op);
    e.out.require(capability);
    let mut ids = e.ids(operands)?;
    match *op {
        Broadcast(number) | QuadBroadcast(number) | QuadSwap(number) => ids.push(e.uint(number)),
        Rotate(Some(cluster)) => ids.push(e.uint(cluster)),
        BallotBitCount(reach) => ids.insert(0, operation(reach)),
        _ => {}
    }
    e.out.require(Capability::GroupNonUniform);
    if !matches!(op, QuadAll | QuadAny) {
        ids.insert(0, e.uint(Scope::Subgroup as u32));
    }
    e.apply(code, &[], &ids)
});

instruction!(Scan, |e, &Scan { op, reach, value }| {
    let code = opcodes::scan(op, e.numeric_of(value)?.scalar);
    let code =
        code.ok_or_else(|| e.ill_formed("this operation cannot combine a subgroup's values"))?;
    let mut ids = vec![e.uint(Scope::Subgroup as u32), operation(reach), e.id(value)?];
    if let Reach::Cluster(size) = reach {
        e.out.require(Capability::GroupNonUniformClustered);
        ids.push(e.uint(size));
    } else {
        e.out.require(Capability::GroupNonUniformArithmetic);
    }
    e.apply(code, &[], &ids)
});
