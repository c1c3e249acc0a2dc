//! Has a texture give its size as floats, where that would only be converted.

use super::{Code, Combiner};
use crate::internal::*;
use crate::terms::{Arithmetic, Term};

impl Combiner {
    /// Asks again for floats, if a value is such a size. The first question then goes unused.
    pub(super) fn measure_floats(&mut self, b: &mut Code, size: Value) {
        let Some(&Measure { extent, image, lod }) = b.made_by(size) else { return };
        let readers = self.readers(&Term::of(b.program(), size));
        let is_texture = |image: &Image| image.dimension != Dimension::Buffer;
        if readers.all == readers.conversions && b.type_as(b.type_of(image)).is_some_and(is_texture)
        {
            let lanes = b.lanes(size);
            let ty = b.expect_emit(Scalar::F32.times(lanes));
            self.float_sizes.insert(size, b.emit(FloatMeasure { extent, image, lod, ty }));
        }
    }

    pub(super) fn float_size(&self, p: &dyn Program, conversion: &Arithmetic) -> Option<Term> {
        let size = &conversion.operands[0];
        let converts = conversion.is(AluOp::Itof) || conversion.is(AluOp::Utof);
        (converts && !conversion.saturate && size.is_plain()).then_some(())?;
        Some(Term::of(p, *self.float_sizes.get(&size.value()?)?).swizzled(&size.lanes))
    }
}
