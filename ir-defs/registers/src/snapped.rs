//! Interpolating on Direct3D's grid within a pixel.

use crate::internal::*;
use Scalar::{F32, I32};
use nanoshade_ir::{Interpolate, Position};

/// An input, or one lane of it, interpolated at some sixteenths of a pixel from the centre.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Snapped {
    /// The input.
    pub place: Place,
    /// Two integers from -8 to 7.
    pub sixteenths: Value,
    /// Which lane, if only one is wanted.
    pub lane: Option<Value>,
}

impl Snapped {
    fn at_centroid(&self) -> Interpolate {
        Interpolate { place: self.place, position: Position::Centroid, lane: self.lane }
    }
}

impl Operation for Snapped {
    fn typing(&self, p: &dyn Program) -> Typing {
        ensure(p.lanes(self.sixteenths) == 2, "expected two integers")?;
        self.at_centroid().typing(p)
    }
    fn effects(&self) -> Effects {
        self.at_centroid().effects()
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let in_pixels = |count| {
            Cells.primitive(
                Op::Mul,
                F32,
                &[Cells.converted(I32, F32, count), 0.0625f32.to_bits().into()],
            )
        };
        let offset = m.get(self.sixteenths).cells().map(in_pixels).collect();
        self.at_centroid().shifted(m, Position::shift_at(&offset))
    }
}
