//! Operations, scalars, widths and kinds of place that an IR lacks.

use nanopass::{ir, pass};
use nanoshade_ir::{irs::*, prelude::*};
use nanoshade_register_ir::irs::*;

fn a_vector_as_an_array(
    b: &mut Builder<Source>,
    vector: PlaceOf<kind::Vector>,
    any: Place,
    index: Value,
) {
    b.emit(LaneOf { vector, lane: index });
    if let Some(base) = b.place_of(any) {
        b.emit(ElementOf { base, index });
    }
    #[cfg(feature = "mistakes")]
    //~ expected `PlaceOf<Array>`, found `PlaceOf<Vector>`
    b.emit(ElementOf { base: vector, index });
    #[cfg(feature = "mistakes")]
    //~ expected `PlaceOf<Array>`, found `Place`
    b.emit(ElementOf { base: any, index });
}

ir!(NoDivision: NoJumps, forms - { Div });

fn dividing(b: &mut Builder<NoDivision>, x: Value, any: Op) {
    b.emit(op::Mul(x, x));
    b.try_emit(Math { op: any, operands: Values::from_slice(&[x, x]) });
    #[cfg(feature = "mistakes")]
    //~ the IR `NoDivision` has no `Div`
    b.emit(op::Div(x, x));
    #[cfg(feature = "mistakes")]
    //~ the IR `NoDivision` lacks some of `Op`, and this may be any `Op`
    b.math(Op::Div, &[x, x]);
}

#[derive(Default, Pass)]
struct Idle;

fn leaving_a_division() {
    pass!(Idle: NoDivision => NoJumps);
    #[cfg(feature = "mistakes")]
    //~ the pass `Idle` has no rule for `Div`
    pass!(Idle: NoJumps => NoDivision);
}

fn making_a_double(b: &mut Builder<NoDoubles>, x: Value, any: Literal) {
    b.convert(scalar::F32, x);
    #[cfg(feature = "mistakes")]
    //~ the IR `NoDoubles` has no `F64`
    b.convert(scalar::F64, x);
    #[cfg(feature = "mistakes")]
    //~ the IR `NoDoubles` lacks some of `Scalar`, and this may be any `Scalar`
    b.constant(any);
}

ir!(NoVectors: NoJumps, types - { Vec2, Vec3, Vec4 });

fn making_a_vector(b: &mut Builder<NoVectors>, x: Value) {
    b.emit(scalar::F32);
    #[cfg(feature = "mistakes")]
    //~ the IR `NoVectors` has no `Vec3`
    b.emit(Vec3(Scalar::F32));
    #[cfg(feature = "mistakes")]
    //~ the IR `NoVectors` lacks some of `Width`, and this may be any `Width`
    b.vector(&[x, x]);
}

fn a_plain_local(b: &mut Builder<Ssa>, array: nanopass::TypeOf<kind::Array>, any: TypeId) {
    b.emit(InMemory { ty: array });
    #[cfg(feature = "mistakes")]
    //~ the IR `Ssa` has no form `Local`
    b.emit(Local { ty: any });
    #[cfg(feature = "mistakes")]
    //~ expected `TypeOf<Array>`, found `TypeId`
    b.emit(InMemory { ty: any });
}

fn a_buffer_place(before: &mut Builder<BasicMath>, after: &mut Builder<Addressed>, place: Offset) {
    before.emit(place.clone());
    #[cfg(feature = "mistakes")]
    //~ the IR `Addressed` has no `BufferPlace`
    after.emit(place);
}

fn past_shader_model_4(later: &mut Builder<Sm41>, b: &mut Builder<Sm4>, gather: Gather) {
    later.emit(gather.clone());
    #[cfg(feature = "mistakes")]
    //~ the IR `Sm4` has no form `Gather`
    b.emit(gather);
}

fn past_ps_2_0(later: &mut Builder<Ps3>, b: &mut Builder<Ps2>, sample: Sample) {
    later.emit(sample.clone());
    #[cfg(feature = "mistakes")]
    //~ the IR `Ps2` has no `ExplicitLevel`
    b.emit(sample);
}
