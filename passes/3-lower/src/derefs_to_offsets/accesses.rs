//! The forms that touch memory. In a buffer, each reaches its numbers by their position.

use super::layout::Layout;
use super::words::Position;
use super::{DerefsToOffsets, Target};
use nanoshade_ir::prelude::*;

impl<To: Target> Rule<Load, To> for DerefsToOffsets {
    fn lower(&mut self, load: Load, b: &mut Lowering<Self, To>) -> Value {
        match self.leaf(b, load.place, None) {
            Some((position, ty)) => position.load(b, ty),
            None => b.emit(load),
        }
    }
}

impl<To: Target> Rule<LoadComponent, To> for DerefsToOffsets {
    fn lower(&mut self, load: LoadComponent, b: &mut Lowering<Self, To>) -> Value {
        match self.leaf(b, load.vector, Some(load.lane)) {
            Some((position, ty)) => position.load(b, ty),
            None => b.emit(load),
        }
    }
}

impl<To: Target> Rule<Store, To> for DerefsToOffsets {
    fn lower(&mut self, store: Store, b: &mut Lowering<Self, To>) {
        match self.leaf(b, store.place, None) {
            Some((position, _)) => position.store(b, store.value),
            None => b.emit(store),
        }
    }
}

impl<To: Target> Rule<StoreComponent, To> for DerefsToOffsets {
    fn lower(&mut self, store: StoreComponent, b: &mut Lowering<Self, To>) {
        match self.leaf(b, store.vector, Some(store.lane)) {
            Some((position, _)) => position.store(b, store.value),
            None => b.emit(store),
        }
    }
}

impl<To: Target> Rule<Atomic, To> for DerefsToOffsets {
    fn lower(&mut self, atomic: Atomic, b: &mut Lowering<Self, To>) -> Value {
        let Some((position, ty)) = self.leaf(b, atomic.place, atomic.lane) else {
            return b.emit(atomic);
        };
        let scalar = if ty.scalar.is_index() { Scalar::U32 } else { ty.scalar };
        let (place, value) = (position.place(b, scalar), b.bitcast(scalar, atomic.value));
        let comparator = atomic.comparator.map(|comparator| b.bitcast(scalar, comparator));
        let old = b.emit(Atomic { place, value, lane: None, comparator, ..atomic });
        b.bitcast(ty.scalar, old)
    }
}

impl<To: Target> Rule<ArrayLength, To> for DerefsToOffsets {
    fn lower(&mut self, length: ArrayLength, b: &mut Lowering<Self, To>) -> Value {
        match self.in_buffer(length.place).map(|(position, ty)| (position, self.layouts.get(ty))) {
            Some((position, Some(&Layout::Array { step, .. }))) => position.remaining(b, step),
            _ => b.emit(length),
        }
    }
}

impl<To: Target> Rule<CooperativeLoad, To> for DerefsToOffsets {
    fn lower(
        &mut self,
        CooperativeLoad { ty, memory }: CooperativeLoad,
        b: &mut Lowering<Self, To>,
    ) -> Value {
        let memory = self.matrix_memory(b, memory);
        b.emit(CooperativeLoad { ty, memory })
    }
}

impl<To: Target> Rule<CooperativeStore, To> for DerefsToOffsets {
    fn lower(
        &mut self,
        CooperativeStore { matrix, memory }: CooperativeStore,
        b: &mut Lowering<Self, To>,
    ) {
        let memory = self.matrix_memory(b, memory);
        b.emit(CooperativeStore { matrix, memory });
    }
}

impl<To: Target> Rule<Intrinsic, To> for DerefsToOffsets {
    fn lower(&mut self, mut intrinsic: Intrinsic, b: &mut Lowering<Self, To>) -> Values {
        for argument in &mut intrinsic.arguments {
            let Argument::Reference(place) = argument else { continue };
            *place = match self.leaf(b, *place, None) {
                Some((position, Numeric { scalar, lanes: 1 })) if position.is_storage() => position.place(b, scalar),
                _ if self.chains.get(*place).is_none() => *place,
                _ => b.refuse("the `lowered` pipeline passes only one number of a storage buffer or an array to an intrinsic by reference"),
            };
        }
        b.emit(intrinsic)
    }
}

impl DerefsToOffsets {
    /// The position and type of a scalar or vector in a buffer, or of one lane of it.
    fn leaf<To: Target>(
        &self,
        b: &mut Builder<To>,
        place: Place,
        lane: Option<Value>,
    ) -> Option<(Position, Numeric)> {
        let (position, ty) = self.in_buffer(place)?;
        let ty = b.numeric(ty)?;
        Some(
            lane.map_or((position, ty), |lane| {
                (position.lane(b, lane, ty.scalar), ty.scalar.times(1))
            }),
        )
    }

    fn matrix_memory<To: Target>(&self, b: &mut Builder<To>, memory: MatrixMemory) -> MatrixMemory {
        let Some((position, Numeric { scalar, lanes })) = self.leaf(b, memory.start, None) else {
            return memory;
        };
        let stride = b.math_with(Op::Mul, memory.stride, lanes.into());
        MatrixMemory { start: position.place(b, scalar), stride, ..memory }
    }
}
