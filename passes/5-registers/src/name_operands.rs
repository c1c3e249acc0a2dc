use crate::internal::*;

/// Turns constants, swizzles and places into what a machine's operands can be.
///
/// ```text
/// vec4(1, 2, 3, 4).zx       =>    immediate [3, 1]
/// vec3(v.z, v.x, v.x)       =>    pick v, [2, 0, 0]
/// load(table[i + 3])        =>    read indexed(table, [(3, plus=i)])
/// ```
///
/// An operand has a swizzle and an index of its own, so only lanes from different values cost a move.
#[derive(Default, Pass)]
pub struct NameOperands;

needs!(pub Target: nanopass::Ir { Immediate, Pick, Join, Indexed, Read, Write, Undef } holds { Load, Numeric });

/// The lanes as one operand, if they are all constant or all of one value. Undefined ones fit any.
fn operand<To: Target>(b: &mut Builder<To>, scalar: Scalar, lanes: &[Lane]) -> Option<Value> {
    let first = lanes.iter().find(|lane| !matches!(lane, Lane::Undefined));
    let Some(&first) = first else {
        let ty = b.expect_emit(scalar.times(lanes.len() as u8));
        return Some(b.emit(Undef { ty }));
    };
    let filled = lanes.iter().map(|&lane| if let Lane::Undefined = lane { first } else { lane });
    let Lane::Of(value, _) = first else {
        let constant = |lane| match lane {
            Lane::Constant(literal) => Some(Literal::new(scalar, literal.bits())),
            _ => None,
        };
        let lanes = filled.map(constant).collect::<Option<_>>()?;
        return Some(b.emit(Immediate { lanes }));
    };
    let own = |lane| match lane {
        Lane::Of(other, lane) if other == value => Some(lane),
        _ => None,
    };
    let lanes: List<_> = filled.map(own).collect::<Option<_>>()?;
    let is_whole = b.numeric_of(value) == Some(scalar.times(lanes.len() as u8))
        && lanes == all_lanes(b.lanes(value));
    Some(if is_whole { value } else { b.emit(Pick { value, lanes, scalar }) })
}

/// A value of these lanes, from as few parts as their order allows.
fn assemble<To: Target>(b: &mut Builder<To>, scalar: Scalar, mut lanes: &[Lane]) -> Value {
    let mut parts = Values::new();
    while let Some((part, rest)) = (1..=lanes.len())
        .rev()
        .find_map(|count| Some((operand(b, scalar, &lanes[..count])?, &lanes[count..])))
    {
        parts.push(part);
        lanes = rest;
    }
    if let [only] = parts[..] { only } else { b.emit(Join { parts }) }
}

/// Some lanes of a value, with their bits taken as `scalar` or else as its own.
pub(crate) fn pick<To: Target>(
    b: &mut Builder<To>,
    value: Value,
    lanes: &[u8],
    scalar: Option<Scalar>,
) -> Value {
    let (Some(ty), all) = (b.numeric_of(value), lanes_of(b.program(), value)) else {
        return b.expected("numbers");
    };
    let picked: List<_> = lanes.iter().map(|&lane| all[usize::from(lane)]).collect();
    assemble(b, scalar.unwrap_or(ty.scalar), &picked)
}

/// The lanes of several values as one, of the first's scalar.
pub(crate) fn join<To: Target>(b: &mut Builder<To>, parts: &[Value]) -> Value {
    let lanes: List<_> = parts.iter().flat_map(|&part| lanes_of(b.program(), part)).collect();
    like(b, parts[0], &lanes)
}

/// A value of these lanes, with the scalar of `model`.
fn like<To: Target>(b: &mut Builder<To>, model: Value, lanes: &[Lane]) -> Value {
    match b.numeric_of(model) {
        Some(ty) => assemble(b, ty.scalar, lanes),
        None => b.expected("numbers"),
    }
}

pub(crate) fn immediate<To: Target>(
    b: &mut Builder<To>,
    literal: impl Into<Literal>,
    lanes: u8,
) -> Value {
    b.emit(Immediate { lanes: List::from_elem(literal.into(), lanes.into()) })
}

fn index(p: &dyn Program, value: Value) -> Index {
    let sum = p.made_by::<Math>(value).filter(|math| math.op == Op::Add);
    let split = |sum: &Math| {
        // A machine's base cannot be negative.
        let base = |at: usize| constant(p, sum.operands[at]).filter(|&base| base < 1 << 16);
        [0, 1]
            .into_iter()
            .find_map(|at| Some(Index { base: base(at)?, plus: Some(sum.operands[1 - at]) }))
    };
    match constant(p, value) {
        Some(base) => Index { base, plus: None },
        None => sum.and_then(split).unwrap_or(Index { base: 0, plus: Some(value) }),
    }
}

fn indexed<To: Target>(
    b: &mut Builder<To>,
    variable: Var,
    indices: impl Iterator<Item = Value>,
) -> Place {
    let indices = indices.map(|value| index(b.program(), value)).collect();
    b.emit(Indexed { variable, indices })
}

fn fixed_lane<To: Target>(b: &mut Builder<To>, vector: Place, lane: Value) -> List<u8> {
    let count = b.numeric(b.type_at(vector)).map_or(0, |ty| ty.lanes);
    let lane = constant(b.program(), lane).filter(|&lane| lane < count.into());
    if lane.is_none() {
        b.fail("Direct3D cannot index the components of a shared output at run time");
    }
    lane.into_iter().map(|lane| lane as u8).collect()
}

fn read<To: Target>(b: &mut Builder<To>, place: Place, lanes: Option<List<u8>>) -> Value {
    match b.numeric(b.type_at(place)) {
        Some(ty) => {
            b.emit(Read { place, lanes: lanes.unwrap_or(all_lanes(ty.lanes)), scalar: ty.scalar })
        }
        None => b.expect_emit(Load { place }),
    }
}

macro_rules! operands {
    ($($form:ident $fields:tt, |$b:ident| $rule:expr;)*) => {$(
        impl<To: Target> Rule<$form, To> for NameOperands {
            fn lower(&mut self, $form $fields: $form, $b: &mut Lowering<Self, To>) -> <$form as nanopass::Form>::Output {
                let $b: &mut Builder<To> = $b;
                $rule
            }
        }
    )*};
}

operands! {
    Constant { literal }, |b| immediate(b, literal, 1);
    // Direct3D has no specialisation, so a constant keeps its default.
    Specialized { spec }, |b| immediate(b, spec.default().unwrap_or(Literal::new(spec.scalar(), 0)), 1);
    NonUniform { value }, |_b| value;
    Bitcast { scalar, value }, |b| pick(b, value, &all_lanes(b.lanes(value)), Some(scalar));
    Extract { value, index }, |b| pick(b, value, &[index as u8], None);
    Swizzle { vector, lanes }, |b| pick(b, vector, &lanes, None);
    Construct { parts, .. }, |b| join(b, &parts);
    Insert { vector, lanes, value }, |b| {
        let mut all = lanes_of(b.program(), vector);
        lanes.iter().zip(lanes_of(b.program(), value)).for_each(|(&at, lane)| all[usize::from(at)] = lane);
        like(b, vector, &all)
    };
    Offset { variable, offset, descriptor }, |b| indexed(b, variable, descriptor.into_iter().chain([offset]));
    Slot { variable, indices }, |b| indexed(b, variable, indices.into_iter());
    Load { place }, |b| read(b, place, None);
    LoadComponent { vector, lane }, |b| {
        let lanes = fixed_lane(b, vector, lane);
        read(b, vector, Some(lanes))
    };
    Store { place, value }, |b| b.emit(Write { place, lanes: all_lanes(b.lanes(value)), value });
    StoreComponent { vector, lane, value }, |b| {
        let lanes = fixed_lane(b, vector, lane);
        b.emit(Write { place: vector, lanes, value })
    };
}

refuses! { NameOperands:
    Subgroup => "subgroup operations need shader model 6";
    Scan => "subgroup operations need shader model 6";
    SubgroupBarrier => "subgroup operations need shader model 6";
}
