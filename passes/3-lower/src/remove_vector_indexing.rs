use nanopass::Access;
use nanoshade_ir::prelude::*;
use rustc_hash::FxHashSet;

/// Leaves no place inside a vector.
///
/// ```text
/// x = v[i];    =>    x = extract(v, i);
/// v[i] = x;    =>    v = insert(v, i, x);
/// ```
///
/// Every access to a private vector is then to all of it, so SSA can promote it. In memory that
/// other invocations use, touching the other lanes would be a race. There each lane gets a form
/// that reads or writes just that component. Atomics and interpolation take the lane as an operand.
#[derive(Default)]
pub struct RemoveVectorIndexing {
    /// A vector, and one of its lanes.
    lanes: Deferred<(Place, Value)>,
    /// Loading a whole vector from any other buffer races with nothing.
    written_buffers: Buffers,
}

needs!(pub Target: Core { If, ExtractLane, Insert, InsertLane, LoadComponent, StoreComponent, Atomic, Interpolate });
runs_after!(RemoveVectorIndexing: SwizzleOf);

impl<To: Target> Pass<To> for RemoveVectorIndexing {
    const IS_ON_DEMAND: bool = true;

    fn prepare(&mut self, source: InSource<&dyn Program>) -> nanopass::Result<()> {
        self.written_buffers = source.ask(written_buffers);
        Ok(())
    }

    /// A lane that is a constant is written as one.
    fn promise(_: &dyn Program, p: &dyn Program) -> Result<(), String> {
        let is_needless = |of: &InsertLane| known_lane(p, of.vector, of.lane).is_some();
        let found = p.find(|inst| p.op(inst).to().is_some_and(is_needless));
        nanopass::ensure(found.is_none(), "a constant lane is written as if it were computed")
    }
}

impl<To: Target> Rule<LaneOf, To> for RemoveVectorIndexing {
    fn lower(&mut self, LaneOf { vector, lane }: LaneOf, _: &mut Lowering<Self, To>) -> Place {
        self.lanes.defer((*vector, lane))
    }
}

impl<To: Target> Rule<Load, To> for RemoveVectorIndexing {
    fn lower(&mut self, load: Load, b: &mut Lowering<Self, To>) -> Value {
        let Some(&(vector, lane)) = self.lanes.get(load.place) else {
            return b.emit(load);
        };
        if self.is_read_by_lane(b.program(), vector) {
            return b.emit(LoadComponent { vector, lane });
        }
        let vector = b.load(vector);
        match known_lane(b.program(), vector, lane) {
            Some(lane) => b.extract(vector, lane.into()),
            None => b.emit(ExtractLane { vector, lane }),
        }
    }
}

impl<To: Target> Rule<Store, To> for RemoveVectorIndexing {
    fn lower(&mut self, Store { place, value }: Store, b: &mut Lowering<Self, To>) {
        let Some(&(vector, lane)) = self.lanes.get(place) else {
            return b.store(place, value);
        };
        let is_output =
            b.root(vector).is_some_and(|var| memory::direction(b.program(), var).is_some());
        if b.is_shared(vector) && is_output && b.literal(lane).is_none() {
            return store_by_cases(b, StoreComponent { vector, lane, value });
        }
        if b.is_shared(vector) || is_narrow_interface(b.program(), vector) {
            return b.emit(StoreComponent { vector, lane, value });
        }
        let old = b.load(vector);
        let new = match known_lane(b.program(), old, lane) {
            Some(lane) => b.emit(Insert { vector: old, lanes: List::from_slice(&[lane]), value }),
            None => b.emit(InsertLane { vector: old, lane, value }),
        };
        b.store(vector, new);
    }
}

impl<To: Target> Rule<LoadLanes, To> for RemoveVectorIndexing {
    fn lower(
        &mut self,
        LoadLanes { vector, lanes }: LoadLanes,
        b: &mut Lowering<Self, To>,
    ) -> Value {
        if !self.is_read_by_lane(b.program(), vector) {
            let whole = b.load(vector);
            return b.swizzle(whole, &lanes);
        }
        let lanes: Values = lanes.into_iter().map(|lane| b.constant(u32::from(lane))).collect();
        let parts: Values =
            lanes.into_iter().map(|lane| b.emit(LoadComponent { vector, lane })).collect();
        b.vector(&parts)
    }
}

impl<To: Target> Rule<StoreLanes, To> for RemoveVectorIndexing {
    fn lower(
        &mut self,
        StoreLanes { vector, lanes, value }: StoreLanes,
        b: &mut Lowering<Self, To>,
    ) {
        if !b.is_shared(vector) && !is_narrow_interface(b.program(), vector) {
            let old = b.load(vector);
            let new = b.emit(Insert { vector: old, lanes, value });
            return b.store(vector, new);
        }
        for (lane, value) in lanes.into_iter().zip(b.split(value)) {
            let lane = b.constant(u32::from(lane));
            b.emit(StoreComponent { vector, lane, value });
        }
    }
}

impl<To: Target> Rule<Atomic, To> for RemoveVectorIndexing {
    fn lower(&mut self, atomic: Atomic, b: &mut Lowering<Self, To>) -> Value {
        match self.lanes.get(atomic.place) {
            Some(&(vector, lane)) => b.emit(Atomic { place: vector, lane: Some(lane), ..atomic }),
            None => b.emit(atomic),
        }
    }
}

impl<To: Target> Rule<Interpolate, To> for RemoveVectorIndexing {
    fn lower(&mut self, interpolate: Interpolate, b: &mut Lowering<Self, To>) -> Value {
        match self.lanes.get(interpolate.place) {
            Some(&(vector, lane)) => {
                b.emit(Interpolate { place: vector, lane: Some(lane), ..interpolate })
            }
            None => b.emit(interpolate),
        }
    }
}

impl RemoveVectorIndexing {
    fn is_read_by_lane(&self, p: &dyn Program, place: Place) -> bool {
        let is_written =
            || buffer_of(p, place).is_none_or(|buffer| self.written_buffers.0.contains(&buffer));
        p.is_shared(place) && is_written() || is_narrow_interface(p, place)
    }
}

/// Whether a vector of numbers smaller than a word is in a buffer, an input or an output. A device that can only
/// store such numbers cannot take a vector of them apart.
fn is_narrow_interface(p: &dyn Program, vector: Place) -> bool {
    let is_interface =
        |var| p.variable_as::<Buffer>(var).is_some() || p.variable_as::<Varying>(var).is_some();
    p.numeric(p.type_at(vector)).is_some_and(|of| of.scalar.bits() < 32)
        && p.root(vector).is_some_and(is_interface)
}

#[derive(Default)]
struct Buffers(FxHashSet<BufferKind>);

impl nanopass::WithoutIds for Buffers {}

fn written_buffers(p: &dyn Program) -> Buffers {
    let mut written = Buffers::default();
    p.walk_all(&mut |inst| {
        if let Access::Place(place) = p.op(inst).effects().writes {
            written.0.extend(buffer_of(p, place));
        }
    });
    written
}

fn buffer_of(p: &dyn Program, place: Place) -> Option<BufferKind> {
    p.variable_as::<Buffer>(p.root(place)?).map(|buffer| buffer.kind)
}

/// A lane that is a constant, and in range.
fn known_lane(p: &dyn Program, vector: Value, lane: Value) -> Option<u8> {
    u8::try_from(p.literal(lane)?.bits()).ok().filter(|&lane| lane < p.lanes(vector))
}

/// Mesa turns a store to a computed lane of an output into one to the whole vector, which races.
fn store_by_cases<To: Target>(b: &mut Builder<To>, store: StoreComponent) {
    for known in 0..b.numeric(b.type_at(store.vector)).map_or(0, |ty| u32::from(ty.lanes)) {
        let (is_it, lane) = (b.math_with(Op::Eq, store.lane, known), b.constant(known));
        let then = b.nested(|b| b.emit(StoreComponent { lane, ..store }));
        b.when(is_it, then);
    }
}
