//! The sizes of textures, as shader models 4 and 5 can also give them.

use crate::internal::*;
use nanoshade_ir::Measure;

/// What a [`Measure`] gives, converted to floats.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct FloatMeasure {
    /// What is asked.
    pub extent: nanoshade_ir::Extent,
    /// The texture.
    pub image: Value,
    /// The level whose size is asked.
    pub lod: Option<Value>,
    /// The floats.
    pub ty: TypeId,
}

impl FloatMeasure {
    /// The same question, for integers.
    pub fn measure(&self) -> Measure {
        Measure { extent: self.extent, image: self.image, lod: self.lod }
    }
}

impl Operation for FloatMeasure {
    fn typing(&self, p: &dyn Program) -> Typing {
        self.measure().typing(p)?;
        ensure(numeric(p, self.ty)?.scalar == Scalar::F32, "expected floats")
            .map(|()| self.ty.into())
    }
    fn effects(&self) -> Effects {
        self.measure().effects()
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        Ok(match self.measure().eval(m)? {
            Next::Value(sizes) => sizes
                .cells()
                .map(|size| Cells.converted(Scalar::I32, Scalar::F32, size))
                .collect::<Datum>()
                .into(),
            other => other,
        })
    }
}
