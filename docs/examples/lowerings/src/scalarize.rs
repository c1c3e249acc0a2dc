//! `v = a + b`  =>  `v[0] = a[0] + b[0];  v[1] = a[1] + b[1]`. Memory keeps its layout.

use nanoshade::prelude::*;

ir! {
    /// No value is a vector.
    pub Scalars: NoJumps, types - { Vec2, Vec3, Vec4 } + { StoredVector },
    forms - { Insert, ExtractLane, InsertLane }
}

#[derive(Default, Pass)]
struct Scalarize;

refuses!(Scalarize: Sample, Gather, QueryLod, Fetch, Measure, Subgroup,
    WriteTexel, TexelAtomic, Interpolate,
    Repack, IntegerDot, Pointee, DriverCall, RayQuery, Print, Intrinsic, CooperativeLoad, CooperativeStore => "this needs vectors";);

// A vector becomes a bundle of scalars, which the rules for its users take apart.
rules! { Scalarize => Scalars:
    Numeric => |Numeric { scalar, lanes }, b| match lanes {
        1 => b.emit(scalar),
        _ => b.emit(StoredVector { scalar, lanes }),
    };
    Select, Convert, Bitcast, NonUniform, Derivative, Scan, MaskedDifferences => |form, b| b.distribute(form);
    Math => |Math { op, operands }, b| {
        let operands: Vec<_> = operands.iter().map(|&operand| b.parts_or_whole(operand)).collect();
        let Some(first) = b.numeric_of(operands[0][0]) else { return b.expected("numbers") };
        let lanes = op.compute(&mut **b, first.scalar.times(operands[0].len() as u8), &operands);
        vector(b, lanes)
    };
    Construct => |form, b| vector(b, form.parts.iter().flat_map(|&part| b.parts_or_whole(part)).collect());
    Extract => |Extract { value, index }, b| b.parts_or_whole(value)[index as usize];
    Swizzle => |form, b| vector(b, form.lanes.iter().map(|&at| b.parts_or_whole(form.vector)[at as usize]).collect());
    Insert => |form, b| {
        let mut lanes = b.parts_or_whole(form.vector);
        form.lanes.iter().zip(b.parts_or_whole(form.value)).for_each(|(&at, new)| lanes[at as usize] = new);
        vector(b, lanes)
    };
    ExtractLane => |ExtractLane { vector, lane }, b| {
        let lanes = b.parts_or_whole(vector);
        (1..).zip(&lanes[1..]).fold(lanes[0], |other, (at, &own)| if_lane(b, lane, at, own, other))
    };
    InsertLane => |form, b| {
        let lanes = (0..).zip(b.parts_or_whole(form.vector));
        let lanes = lanes.map(|(at, old)| if_lane(b, form.lane, at, form.value, old)).collect();
        vector(b, lanes)
    };
    Load => |Load { place }, b| {
        let Some(stored) = b.type_as::<StoredVector>(b.result_types()[0]) else { return b.load(place) };
        let lanes: Values = (0..stored.lanes.into()).map(|at: u32| b.constant(at)).collect();
        let lanes = lanes.iter().map(|&lane| b.emit(LoadComponent { vector: place, lane })).collect();
        vector(b, lanes)
    };
    Store => |Store { place, value }, b| {
        let Some(parts) = b.parts(value) else { return b.store(place, value) };
        for (at, value) in (0u32..).zip(parts) {
            let lane = b.constant(at);
            b.emit(StoreComponent { vector: place, lane, value });
        }
    };
}

fn vector(b: &mut Lowering<Scalarize, Scalars>, lanes: Values) -> Value {
    if let [only] = lanes[..] { only } else { b.bundle(lanes).result() }
}

fn if_lane(b: &mut Builder<Scalars>, lane: Value, at: u32, then: Value, otherwise: Value) -> Value {
    let is_chosen = b.emit_with(op::Eq, lane, at);
    b.select(is_chosen, then, otherwise)
}

/// The pass, between its two IRs.
pub fn scalarize() -> Step<NoJumps, Scalars> {
    pass!(Scalarize: NoJumps => Scalars).partial()
}

#[test]
fn scalars_keep_meaning() {
    assert_equivalent(scalarize(), 200);
}
