//! Passes that are wrong only about what today's Vulkan adds.

use crate::mistakes::mistake;
use crate::operands::change;
use nanopass::{Inst, Key};
use nanoshade_ir::prelude::*;

change! {
    LostOrder: |atomic: Atomic| { order: None };
    FloatMinAsMax: |atomic: Atomic| { op: if atomic.op == AtomicOp::FloatMin { AtomicOp::FloatMax } else { atomic.op } };
    CandidateForCommitted: |query: RayQuery| { committed: false };
    AlwaysRowMajor: |load: CooperativeLoad| { memory: MatrixMemory { column_major: false, ..load.memory } };
    UntrueAlignment: |pointee: Pointee| { alignment: 2 * pointee.alignment };
    LostCoherentAddress: |pointee: Pointee| { qualifiers: Box::default() };
    IgnoreForTerminate: |call: DriverCall| { op: if call.op == DriverOp::TerminateRay { DriverOp::IgnoreIntersection } else { call.op } };
    TerminateForDemote: |call: DriverCall| { op: if call.op == DriverOp::Demote { DriverOp::TerminateInvocation } else { call.op } };
}

mistake! {
    /// A byte is stored by reading its word and writing that back, which is right but for the race.
    ByteStoreAsWord { ScalarAt }, |store: Store, b| {
        let byte = store.place.def().and_then(|def| b.definition(def)).and_then(|inst| b.op(inst).to::<ScalarAt>().copied());
        if let Some(ScalarAt { base, offset, .. }) = byte.filter(|byte| byte.scalar.bits() == 8) {
            let offset = b.math_with(Op::Shr, offset, 2);
            let word = b.emit(ScalarAt { scalar: Scalar::U32, base, offset });
            let old = b.load(word);
            b.store(word, old);
        }
        b.emit(store)
    }
}

mistake! {
    /// Every product may have less precision.
    RelaxedProduct {}, |math: Math, b| {
        let is_product = math.op == Op::Mul;
        let value = b.emit(math);
        if is_product {
            let last = Inst::from_index(b.inst_count() - 1);
            b.relax(last);
        }
        value
    }
}

mistake! {
    /// A long integer is compared by its low word.
    LongLessAsWord {}, |math: Math, b| {
        let is_long = b.numeric_of(math.operands[0]).is_some_and(|ty| ty.scalar == Scalar::U64);
        if !is_long || !matches!(math.op, Op::Lt | Op::Le | Op::Gt | Op::Ge) {
            return b.emit(math);
        }
        let words = [0, 1].map(|at| b.convert(Scalar::U32, math.operands[at]));
        b.math(math.op, &words)
    }
}

mistake! {
    /// A signed byte is widened with zeros.
    ByteWithoutSign {}, |convert: Convert, b| {
        let is_byte = b.numeric_of(convert.value).is_some_and(|ty| ty.scalar == Scalar::I8);
        let value = if is_byte { b.bitcast(Scalar::U8, convert.value) } else { convert.value };
        b.convert(convert.scalar, value)
    }
}

mistake! {
    /// The sum after a dot product wraps.
    DotWithoutSaturation { IntegerDot }, |dot: IntegerDot, b| {
        let product = b.emit(IntegerDot { addend: None, ..dot });
        dot.addend.map_or(product, |addend| b.math(Op::Add, &[product, addend]))
    }
}

mistake! {
    /// Shared memory starts with anything in it.
    LostZeros { Shared }, |shared: ZeroedShared, b| b.emit(Shared { ty: shared.ty })
}

mistake! {
    /// What is stored to a payload is taken for dead, since the shader itself may never read it.
    DeadPayloadStore {}, |store: Store, b| {
        let payload = b.root(store.place).and_then(|var| b.variable_as::<Payload>(var));
        if payload.is_none_or(|payload| !payload.class.is_outgoing()) {
            b.emit(store)
        }
    }
}
