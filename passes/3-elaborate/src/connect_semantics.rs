use crate::scalars::{Scalars, composed, scalars_of};
use nanoshade_ir::prelude::*;
use nanoshade_language_ir::{Adaptation, Receive, Send, Wire};

/// Copies the parameters of an entry point from and to the variables of their semantics.
///
/// ```text
/// float2x2 m : M    =>    m = float2x2(M0.x, M1.x, M0.y, M1.y);
/// ```
///
/// fxc gives each register of an array or a matrix a semantic of its own, lets two inputs share one,
/// and means some system values otherwise than Vulkan does.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct ConnectSemantics;

needs!(pub Target: Scalars { ElementOf, Interpolate });

/// The bits of a float that are below its exponent.
const FRACTION: u32 = 0x007f_ffff;

impl<To: Target> Rule<Receive, To> for ConnectSemantics {
    fn lower(&mut self, receive: Receive, b: &mut Lowering<Self, To>) -> Value {
        let mut scalars = Vec::new();
        for vertex in receive.each_vertex() {
            let (vertex, mut own) = (vertex.map(|vertex| b.constant(vertex)), Vec::new());
            for wire in &receive.wires {
                let mut lanes = Vec::new();
                for place in vectors(b, wire, vertex) {
                    let vector = match receive.position.filter(|_| wire.is_interpolated) {
                        Some(position) => b.emit(Interpolate { place, position, lane: None }),
                        None => b.load(place),
                    };
                    lanes.extend(b.split(vector));
                }
                own.extend(
                    wire.components
                        .iter()
                        .zip(lanes)
                        .enumerate()
                        .map(|(at, (&component, lane))| (component, adapted(b, wire, at, lane))),
                );
            }
            own.sort_by_key(|&(component, _)| component);
            own.dedup_by_key(|&mut (component, _)| component);
            scalars.extend(own.into_iter().map(|(_, scalar)| scalar));
        }
        composed(b, receive.ty, &scalars)
    }
}

impl<To: Target> Rule<Send, To> for ConnectSemantics {
    fn lower(&mut self, Send { value, wires, vertex }: Send, b: &mut Lowering<Self, To>) {
        let scalars = scalars_of(b, value);
        for wire in &wires {
            let mut carried = wire.components.iter().enumerate();
            for place in vectors(b, wire, vertex) {
                let Some(Numeric { scalar, lanes }) = b.numeric(b.type_at(place)) else {
                    return b.expected("numbers");
                };
                let lane = |(at, &component): (usize, &u32)| {
                    let converted = b.convert(scalar, scalars[component as usize]);
                    adapted(b, wire, at, converted)
                };
                let lanes: Values = carried.by_ref().take(lanes.into()).map(lane).collect();
                let vector = b.vector(&lanes);
                b.store(place, vector);
            }
        }
    }
}

/// The scalars and vectors of a wire that carry its components.
fn vectors<To: Target>(b: &mut Builder<To>, wire: &Wire, vertex: Option<Value>) -> Vec<Place> {
    fn collect<To: Target>(
        b: &mut Builder<To>,
        place: Place,
        wanted: &mut usize,
        found: &mut Vec<Place>,
    ) {
        let ty = b.type_at(place);
        let Some(count) = b
            .array(ty)
            .and_then(|(_, length)| length.count())
            .or(b.matrix(ty).map(|matrix| matrix.columns.into()))
        else {
            *wanted = wanted.saturating_sub(b.component_count(ty) as usize);
            return found.push(place);
        };
        for index in 0..count {
            if *wanted > 0 {
                let part = b.expect_nth(place, index);
                collect(b, part, wanted, found);
            }
        }
    }
    let (place, mut found) = (
        vertex.map_or(wire.variable.into(), |vertex| b.expect_element(wire.variable, vertex)),
        Vec::new(),
    );
    collect(b, place, &mut wire.components.len(), &mut found);
    found
}

/// The component number `at` of a wire, as the other side has it.
fn adapted<To: Target>(b: &mut Builder<To>, wire: &Wire, at: usize, value: Value) -> Value {
    match wire.adaptation {
        Some(Adaptation::Face) => {
            let (is_front, front, back) =
                (b.convert(Scalar::Bool, value), b.constant(1.0), b.constant(-1.0));
            b.select(is_front, front, back)
        }
        Some(Adaptation::ReciprocalW) if at == 3 => {
            let one = b.constant(1.0);
            b.math(Op::Div, &[one, value])
        }
        Some(Adaptation::AllBits) => b.math_with(Op::Mul, value, u32::MAX),
        // No tessellator enforces `pow2` or `maxtessfactor`, so the shader's own code does.
        Some(kind @ (Adaptation::Factors | Adaptation::LineFactors)) => {
            let Patches { max_factor, pow2, .. } = b.shader_header().patches.unwrap_or_default();
            let factor = if pow2 && (kind, at) != (Adaptation::LineFactors, 0) {
                next_power_of_two(b, value)
            } else {
                value
            };
            max_factor.map_or(factor, |limit| {
                let limit = b.constant(limit);
                b.math(Op::NMin, &[factor, limit])
            })
        }
        Some(Adaptation::ReciprocalW) | None => value,
    }
}

/// Rounds a factor above 1 up. Any other stays as it is, so one that culls its patch still does.
fn next_power_of_two<To: Target>(b: &mut Builder<To>, factor: Value) -> Value {
    let bits = b.bitcast(Scalar::U32, factor);
    let carried = b.math_with(Op::Add, bits, FRACTION);
    let exponent = b.math_with(Op::And, carried, !FRACTION);
    let (rounded, one) = (b.bitcast(Scalar::F32, exponent), b.constant(1.0));
    let is_above_one = b.math(Op::Gt, &[factor, one]);
    b.select(is_above_one, rounded, factor)
}
