use crate::pack_distances::distance_array;
use nanoshade_ir::prelude::*;

/// Turns each access to packed distances back into accesses to an array of floats, in place.
///
/// ```text
/// out vec4 d[2];  d[k] = v;    =>    out float d[6];  d[4*k] = v.x;  ...  if (4*k + 3 < 6) d[4*k + 3] = v.w;
/// ```
///
/// Vulkan's built-in is a float array. Undoing the packing last lets a real driver check all that
/// was done with it. The last vector may have lanes past the array's end, which are never touched.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct UnpackDistances {
    vectors: Deferred<Vector>,
}

/// Four distances, from `first` on, of the `count` that a vertex has.
struct Vector {
    variable: Var,
    vertex: Values,
    first: Value,
    count: u32,
}

needs!(pub Target: Core { Sequence, Distances, Slot, Undef, IfPhi, LoadComponent, StoreComponent, Interpolate });
runs_after!(UnpackDistances: ElementOf);

impl<To: Target> Rule<PackedDistances, To> for UnpackDistances {
    fn lower(&mut self, packed: PackedDistances, b: &mut Lowering<Self, To>) -> Var {
        let PackedDistances { direction, kind, ty, count, per_vertex } = packed;
        let ty = distance_array(b, Scalar::F32.times(1), count, per_vertex.then_some(ty));
        b.emit(Distances { direction, kind, ty, per_vertex })
    }
}

impl<To: Target> Rule<Slot, To> for UnpackDistances {
    fn lower(&mut self, slot: Slot, b: &mut Lowering<Self, To>) -> Place {
        let (Some(distances), Some((&index, vertex))) =
            (b.variable_as::<Distances>(slot.variable), slot.indices.split_last())
        else {
            return b.emit(slot);
        };
        let count = b.words(distances.one_vertex(b.program())) as u32;
        let index = b.convert(Scalar::U32, index);
        let first = b.math_with(Op::Mul, index, 4);
        self.vectors.defer(Vector { variable: slot.variable, vertex: vertex.into(), first, count })
    }
}

impl<To: Target> Rule<Load, To> for UnpackDistances {
    fn lower(&mut self, load: Load, b: &mut Lowering<Self, To>) -> Value {
        let Some(vector) = self.vectors.get(load.place) else { return b.emit(load) };
        let lanes = [0, 1, 2, 3].map(|lane| match vector.find(b, lane) {
            Lane::Inside(index) => vector.load(b, index),
            Lane::Outside => {
                let ty = b.emit(Scalar::F32.times(1));
                b.emit(Undef { ty })
            }
            Lane::Either(index) => {
                let index = b.math_with(Op::Min, index, vector.count - 1);
                vector.load(b, index)
            }
        });
        b.vector(&lanes)
    }
}

impl<To: Target> Rule<Store, To> for UnpackDistances {
    fn lower(&mut self, store: Store, b: &mut Lowering<Self, To>) {
        let Some(vector) = self.vectors.get(store.place) else { return b.emit(store) };
        for (lane, value) in (0..).zip(b.split(store.value)) {
            match vector.find(b, lane) {
                Lane::Inside(index) => vector.store(b, index, value),
                Lane::Outside => {}
                Lane::Either(index) => {
                    let condition = b.math_with(Op::Lt, index, vector.count);
                    let (then, otherwise) =
                        (b.nested(|b| vector.store(b, index, value)), b.nested(|_| {}));
                    b.emit(IfPhi { condition, results: List::new(), hint: None, then, otherwise });
                }
            }
        }
    }
}

impl<To: Target> Rule<LoadComponent, To> for UnpackDistances {
    fn lower(&mut self, load: LoadComponent, b: &mut Lowering<Self, To>) -> Value {
        let Some(vector) = self.vectors.get(load.vector) else { return b.emit(load) };
        let index = b.offset_by(vector.first, load.lane);
        vector.load(b, index)
    }
}

impl<To: Target> Rule<StoreComponent, To> for UnpackDistances {
    fn lower(&mut self, store: StoreComponent, b: &mut Lowering<Self, To>) {
        let Some(vector) = self.vectors.get(store.vector) else { return b.emit(store) };
        let index = b.offset_by(vector.first, store.lane);
        vector.store(b, index, store.value);
    }
}

impl<To: Target> Rule<Interpolate, To> for UnpackDistances {
    fn lower(&mut self, interpolate: Interpolate, b: &mut Lowering<Self, To>) -> Value {
        let Some((vector, lane)) = self.vectors.get(interpolate.place).zip(interpolate.lane) else {
            return b.emit(interpolate);
        };
        let index = b.offset_by(vector.first, lane);
        let place = vector.place(b, index);
        b.emit(Interpolate { place, lane: None, ..interpolate })
    }
}

/// Where a lane is, next to the array's end.
enum Lane {
    Inside(Value),
    Outside,
    /// It is outside in the last vector, and which vector this is depends on the run.
    Either(Value),
}

impl Vector {
    fn find<To: Target>(&self, b: &mut Builder<To>, lane: u32) -> Lane {
        let index = b.math_with(Op::Add, self.first, lane);
        match b.literal(index) {
            Some(index) if index.bits() >= self.count => Lane::Outside,
            None if lane >= self.count => Lane::Outside,
            None if lane > (self.count - 1) % 4 => Lane::Either(index),
            _ => Lane::Inside(index),
        }
    }

    fn place<To: Target>(&self, b: &mut Builder<To>, index: Value) -> Place {
        b.emit(Slot {
            variable: self.variable,
            indices: self.vertex.iter().copied().chain([index]).collect(),
        })
    }

    fn load<To: Target>(&self, b: &mut Builder<To>, index: Value) -> Value {
        let place = self.place(b, index);
        b.load(place)
    }

    fn store<To: Target>(&self, b: &mut Builder<To>, index: Value, value: Value) {
        let place = self.place(b, index);
        b.store(place, value);
    }
}
