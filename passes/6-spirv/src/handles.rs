//! Images and samplers as values. The IR has each in the block that uses it, as SPIR-V needs.

use crate::internal::*;

instruction!(Combine, |e, &Combine { image, sampler }| {
    if e.is_bare(e.program.type_of(image)) {
        return e.id(image);
    }
    let id = e.apply(Code::SampledImage, &[image, sampler], &[])?;
    Ok(e.inherit_non_uniform(id, &[image, sampler]))
});

instruction!(ImageOf, |e, &ImageOf { texture }| {
    if e.is_bare(e.result()?) {
        return e.id(texture);
    }
    let id = e.apply(Code::Image, &[texture], &[])?;
    Ok(e.inherit_non_uniform(id, &[texture]))
});

instruction!(NonUniform, |e, &NonUniform { value }| {
    let copy = e.apply(Code::CopyObject, &[value], &[])?;
    Ok(e.mark_non_uniform(copy, true))
});

impl Emitter<'_> {
    pub(crate) fn refuse_handles(&self, ty: TypeId) -> Result<()> {
        if self.program.is_opaque(self.program.innermost(ty)) {
            return Err(
                self.error("Vulkan cannot copy images or samplers into an array or a variable")
            );
        }
        Ok(())
    }

    fn inherit_non_uniform(&mut self, id: Id, operands: &[Value]) -> Id {
        let is_non_uniform =
            operands.iter().any(|operand| self.non_uniform.contains(&operand.def()));
        self.mark_non_uniform(id, is_non_uniform)
    }
}
