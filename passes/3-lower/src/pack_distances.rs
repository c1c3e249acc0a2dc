use nanoshade_ir::prelude::*;

/// Packs clip and cull distances four to a vector.
///
/// ```text
/// out float d[6];  d[i] = x;    =>    out vec4 d[2];  d[i >> 2][i & 3] = x;
/// ```
///
/// Register targets pass them in `vec4` registers. Array values are gone, so whole-array copies and
/// arguments arrive here as single elements, and removing vector indexing then turns each lane into
/// an extract or an insert.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct PackDistances;

needs!(pub Target: Core { Sequence, PackedDistances, ElementOf, LaneOf });
runs_after!(PackDistances: Array, Call, Signature);

impl<To: Target> Rule<Distances, To> for PackDistances {
    fn lower(&mut self, distances: Distances, b: &mut Lowering<Self, To>) -> Var {
        let Distances { direction, kind, ty, per_vertex } = distances;
        let count = b.words(distances.one_vertex(b.program())) as u32;
        let ty =
            distance_array(b, Scalar::F32.times(4), count.div_ceil(4), per_vertex.then_some(ty));
        b.emit(PackedDistances { direction, kind, ty, count, per_vertex })
    }
}

impl<To: Target> Rule<ElementOf, To> for PackDistances {
    fn lower(&mut self, ElementOf { base, index }: ElementOf, b: &mut Lowering<Self, To>) -> Place {
        let is_packed =
            b.root(base).and_then(|root| b.variable_as::<PackedDistances>(root)).is_some();
        let picks_vertex =
            b.array(b.type_at(base)).is_some_and(|(element, _)| b.array(element).is_some());
        if !is_packed || picks_vertex {
            return b.emit(ElementOf { base, index });
        }
        let (index, lane) = (b.math_with(Op::Shr, index, 2), b.math_with(Op::And, index, 3));
        let vector = b.emit(ElementOf { base, index });
        b.expect_lane(vector, lane)
    }
}

/// An array of `length` of `element`, for each vertex of the array type `vertices` if there is one.
pub(crate) fn distance_array<I: Core + Has<Sequence>>(
    b: &mut Builder<I>,
    element: Numeric,
    length: u32,
    vertices: Option<TypeId>,
) -> TypeId {
    let element = b.emit(element);
    let one = b.emit(Sequence { element, length: Length::Fixed(length), stride: None });
    let vertices = vertices.and_then(|ty| b.array(ty)).map(|(_, length)| length.clone());
    vertices.map_or(one, |length| b.emit(Sequence { element: one, length, stride: None }))
}
