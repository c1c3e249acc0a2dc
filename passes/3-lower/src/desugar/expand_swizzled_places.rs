use nanoshade_ir::prelude::*;

/// Moves swizzles out of places, and into the loads and stores that use them.
///
/// ```text
/// v.wzyx.yw = a;     =>    store_lanes v, [2, 0], a
/// v.zxy[i] = x;      =>    v[uvec3(2, 0, 1)[i]] = x;
/// m._m01_m10 = a;    =>    m[0][1] = a.x;  m[1][0] = a.y;
/// ```
///
/// Every place that is left is one run of memory, which a target can point at.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct ExpandSwizzledPlaces {
    swizzles: Deferred<SwizzleOf>,
}

needs!(pub Target: Core { ElementOf, LaneOf, ExtractLane, LoadLanes, StoreLanes, Interpolate });

impl<To: Target> Rule<SwizzleOf, To> for ExpandSwizzledPlaces {
    fn lower(&mut self, SwizzleOf { base, lanes }: SwizzleOf, _: &mut Lowering<Self, To>) -> Place {
        let combined = match self.swizzles.get(base) {
            Some(inner) => SwizzleOf {
                base: inner.base,
                lanes: lanes.iter().map(|&lane| inner.lanes[usize::from(lane)]).collect(),
            },
            None => SwizzleOf { base, lanes },
        };
        self.swizzles.defer(combined)
    }
}

impl<To: Target> Rule<LaneOf, To> for ExpandSwizzledPlaces {
    fn lower(&mut self, place: LaneOf, b: &mut Lowering<Self, To>) -> Place {
        let Some(SwizzleOf { base, lanes }) = self.swizzles.get(place.vector) else {
            return b.emit(place);
        };
        let lane = match b.literal(place.lane).and_then(|lane| lanes.get(lane.bits() as usize)) {
            Some(&lane) => b.constant(u32::from(lane)),
            None => {
                let table: Values = lanes.iter().map(|&lane| b.constant(u32::from(lane))).collect();
                let vector = b.vector(&table);
                b.emit(ExtractLane { vector, lane: place.lane })
            }
        };
        component(b, *base, lane)
    }
}

impl<To: Target> Rule<Load, To> for ExpandSwizzledPlaces {
    fn lower(&mut self, load: Load, b: &mut Lowering<Self, To>) -> Value {
        let Some(SwizzleOf { base, lanes }) = self.swizzles.get(load.place).cloned() else {
            return b.emit(load);
        };
        if b.matrix(b.type_at(base)).is_none() {
            return b.emit(LoadLanes { vector: base, lanes });
        }
        let parts: Values =
            components(b, base, &lanes).into_iter().map(|cell| b.load(cell)).collect();
        b.vector(&parts)
    }
}

impl<To: Target> Rule<Store, To> for ExpandSwizzledPlaces {
    fn lower(&mut self, store: Store, b: &mut Lowering<Self, To>) {
        let Some(SwizzleOf { base, lanes }) = self.swizzles.get(store.place).cloned() else {
            return b.emit(store);
        };
        if b.matrix(b.type_at(base)).is_none() {
            return b.emit(StoreLanes { vector: base, lanes, value: store.value });
        }
        for (lane, cell) in (0..).zip(components(b, base, &lanes)) {
            let value = b.extract(store.value, lane);
            b.store(cell, value);
        }
    }
}

impl<To: Target> Rule<Interpolate, To> for ExpandSwizzledPlaces {
    fn lower(&mut self, whole: Interpolate, b: &mut Lowering<Self, To>) -> Value {
        let Some(SwizzleOf { base, lanes }) = self.swizzles.get(whole.place) else {
            return b.emit(whole);
        };
        let lane =
            |b: &mut Lowering<Self, To>, place| b.emit(Interpolate { place, lane: None, ..whole });
        let parts: Values =
            components(b, *base, lanes).into_iter().map(|place| lane(b, place)).collect();
        let vector = b.vector(&parts);
        whole.lane.map_or(vector, |lane| b.emit(ExtractLane { vector, lane }))
    }
}

/// Component `index` of a vector, or of a matrix counted column by column.
fn component<To: Target>(b: &mut Builder<To>, base: Place, index: Value) -> Place {
    let Some(Matrix { rows, .. }) = b.matrix(b.type_at(base)) else {
        return b.expect_lane(base, index);
    };
    let [column, lane] = [Op::Div, Op::Rem].map(|op| b.math_with(op, index, rows.into()));
    let vector = b.expect_element(base, column);
    b.expect_lane(vector, lane)
}

fn components<To: Target>(b: &mut Builder<To>, base: Place, lanes: &[u8]) -> List<Place> {
    let indices: Values = lanes.iter().map(|&lane| b.constant(u32::from(lane))).collect();
    indices.into_iter().map(|index| component(b, base, index)).collect()
}
